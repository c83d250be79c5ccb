use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::container::{self, Array};
use crate::shared::LINE;
use crate::{Element, Problem, Stored};

/// Collects what a model stores. Names need only be distinct within one [`Stored::store`].
#[derive(Debug)]
pub struct Writer {
    prefix: String,
    values: BTreeMap<String, Value>,
    arrays: BTreeMap<String, Array>,
    /// The first mistake, kept for the end so that `store` has no errors to pass on.
    mistake: Option<String>,
}

impl Writer {
    pub(crate) fn new() -> Self {
        Self {
            prefix: String::new(),
            values: BTreeMap::new(),
            arrays: BTreeMap::new(),
            mistake: None,
        }
    }

    /// Stores something small, such as settings, as JSON. Its floats must be finite.
    pub fn value(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        match serde_json::to_value(value) {
            Ok(mut json) => {
                // A hash map inside must not decide the order of the bytes.
                json.sort_all_objects();
                if self.values.insert(self.full_name(name), json).is_some() {
                    self.refuse(name, "it is stored twice");
                }
            }
            Err(cause) => self.refuse(name, &cause.to_string()),
        }
    }

    /// Stores numbers as a tensor of one dimension.
    pub fn array<T: Element>(&mut self, name: &str, values: &[T]) {
        self.insert(name, values, false);
    }

    /// The same for [`Reader::shared`](crate::Reader::shared). If the numbers fill whole cache lines,
    /// they start on one.
    pub fn shared<T: Element>(&mut self, name: &str, values: &[T]) {
        self.insert(name, values, size_of_val(values).is_multiple_of(LINE));
    }

    fn insert<T: Element>(&mut self, name: &str, values: &[T], is_lined: bool) {
        let array = Array {
            dtype: T::DTYPE,
            len: values.len(),
            bytes: T::encode(values),
            is_lined,
        };
        if self.arrays.insert(self.full_name(name), array).is_some() {
            self.refuse(name, "it is stored twice");
        }
    }

    /// Stores many strings, such as a vocabulary: their joined UTF-8, and the length of each.
    pub fn strings(&mut self, name: &str, strings: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut text = String::new();
        let mut lengths = Vec::new();
        for string in strings {
            let string = string.as_ref();
            let Ok(length) = u32::try_from(string.len()) else {
                return self.refuse(name, "a string is longer than 4 GiB");
            };
            text.push_str(string);
            lengths.push(length);
        }
        self.array(&format!("{name}.text"), text.as_bytes());
        self.array(&format!("{name}.lengths"), &lengths);
    }

    /// Stores a part of the model, with `name.` before each of the part's own names.
    pub fn part(&mut self, name: &str, part: &impl Stored) {
        let outer = self.prefix.len();
        self.prefix.extend([name, "."]);
        part.store(self);
        self.prefix.truncate(outer);
    }

    pub(crate) fn finish(self) -> Result<Vec<u8>, Problem> {
        match self.mistake {
            Some(mistake) => Err(Problem::Unstorable(mistake)),
            None => container::assemble(self.values, self.arrays),
        }
    }

    fn full_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn refuse(&mut self, name: &str, why: &str) {
        let mistake = format!("`{}`: {why}", self.full_name(name));
        self.mistake.get_or_insert(mistake);
    }
}
