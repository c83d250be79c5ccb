use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::container::Container;
use crate::{Element, Error, Problem, Shared, Stored};

/// Parts are restored by recursion, so a forged file of blends within blends could otherwise
/// overflow the stack. Trained models nest about ten deep.
const DEEPEST_PART: usize = 32;

/// Gives back what a [`Writer`](crate::Writer) stored, by the same names.
///
/// Each method fails with [`Problem::Invalid`] when the name is missing or holds another type.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    container: &'a Container<'a>,
    prefix: String,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(container: &'a Container<'a>) -> Self {
        Self {
            container,
            prefix: String::new(),
            depth: 0,
        }
    }

    /// Reads a JSON value.
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let json = self.container.value(&self.full_name(name));
        let json = json.ok_or_else(|| self.missing(name))?;
        T::deserialize(json).map_err(|cause| self.invalid(format_args!("`{name}`: {cause}")))
    }

    /// Reads a JSON value that earlier files, or other models, lack.
    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let json = self.container.value(&self.full_name(name));
        json.map(|_| self.value(name)).transpose()
    }

    /// Reads an array of numbers.
    pub fn array<T: Element>(&self, name: &str) -> Result<Vec<T>, Error> {
        self.bytes_of::<T>(name).map(T::decode)
    }

    /// Reads an array with no copy, if the file came from [`load`](crate::load).
    pub fn shared<T: Element>(&self, name: &str) -> Result<Shared<T>, Error> {
        let bytes = self.bytes_of::<T>(name)?;
        let view = self.container.view(&self.full_name(name));
        Ok(
            view.unwrap_or_else(|| match bytemuck::try_cast_slice::<u8, T>(bytes) {
                Ok(values) if cfg!(target_endian = "little") => values.into(),
                _ => T::decode(bytes).into(),
            }),
        )
    }

    /// Whether there is an array of this name.
    pub fn has_array(&self, name: &str) -> bool {
        self.container.array(&self.full_name(name)).is_some()
    }

    /// Reads a list of strings.
    pub fn strings(&self, name: &str) -> Result<Vec<String>, Error> {
        let broken = || self.invalid(format_args!("`{name}` is not a list of strings"));
        let text = self.bytes_of::<u8>(&format!("{name}.text"))?;
        let mut rest = str::from_utf8(text).map_err(|_| broken())?;
        let lengths = self.array::<u32>(&format!("{name}.lengths"))?;
        let mut strings = Vec::with_capacity(lengths.len());
        for length in lengths {
            let (string, after) = rest.split_at_checked(length as usize).ok_or_else(broken)?;
            strings.push(string.to_owned());
            rest = after;
        }
        if rest.is_empty() {
            Ok(strings)
        } else {
            Err(broken())
        }
    }

    /// Restores a part of the model. Parts may lie within parts, up to 32 deep.
    pub fn part<T: Stored>(&self, name: &str) -> Result<T, Error> {
        if self.depth == DEEPEST_PART {
            return Err(self.invalid(format_args!("parts nest more than {DEEPEST_PART} deep")));
        }
        T::restore(&Self {
            container: self.container,
            prefix: format!("{}{name}.", self.prefix),
            depth: self.depth + 1,
        })
    }

    /// Restores a part that earlier files, or other models, lack. It must hold a JSON value.
    pub fn optional_part<T: Stored>(&self, name: &str) -> Result<Option<T>, Error> {
        let is_there = self
            .container
            .has_values_under(&self.full_name(&format!("{name}.")));
        is_there.then(|| self.part(name)).transpose()
    }

    /// The error for contents that make no sense together, such as sizes that disagree.
    pub fn invalid(&self, why: impl Display) -> Error {
        let message = match self.prefix.strip_suffix('.') {
            Some(part) => format!("in `{part}`, {why}"),
            None => why.to_string(),
        };
        Problem::Invalid(message).into()
    }

    fn bytes_of<T: Element>(&self, name: &str) -> Result<&'a [u8], Error> {
        match self.container.array(&self.full_name(name)) {
            Some((dtype, bytes)) if dtype == T::DTYPE => Ok(bytes),
            Some((dtype, _)) => {
                Err(self.invalid(format_args!("`{name}` holds {dtype}, not {}", T::DTYPE)))
            }
            None => Err(self.missing(name)),
        }
    }

    fn full_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn missing(&self, name: &str) -> Error {
        self.invalid(format_args!("`{name}` is missing"))
    }
}
