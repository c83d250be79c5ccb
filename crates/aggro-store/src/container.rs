//! The layout of a file: safetensors, one metadata entry, and a checksum tensor.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use crate::shared::LINE;
use crate::{Element, Problem, Shared};

/// The version of the format that this release writes, and the latest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The only metadata key: several would be written in a hash table's order.
const METADATA_KEY: &str = "aggro-profile";
/// How the JSON header opens. It tells a cut file of ours from a foreign one.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"aggro-profile":"#;
/// Safetensors begins with the length of its header, as a `u64`.
const HEADER_START: usize = size_of::<u64>();
const CHECKSUM_NAME: &str = "__checksum__";
const CHECKSUM_BYTES: usize = size_of::<u128>();

#[derive(Serialize, Deserialize)]
struct Configuration {
    format_version: u32,
    #[serde(default)]
    values: BTreeMap<String, Value>,
}

/// An array on its way into a file.
#[derive(Debug)]
pub(crate) struct Array {
    pub dtype: Dtype,
    pub len: usize,
    pub bytes: Vec<u8>,
    /// It fills whole cache lines, and is to start on one.
    pub is_lined: bool,
}

/// A file whose version and checksum were found good.
#[derive(Debug)]
pub(crate) struct Container<'a> {
    values: BTreeMap<String, Value>,
    layout: Layout,
    bytes: &'a [u8],
    /// The same bytes, if arrays may go on pointing into them.
    file: Option<&'a Shared<u8>>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8], file: Option<&'a Shared<u8>>) -> Result<Self, Problem> {
        if !has_signature(bytes) {
            return Err(Problem::Foreign);
        }
        let layout = Layout::of(bytes)?;
        let configuration = layout.configuration()?;
        // Before the checksum, which a later format may compute in another way.
        if configuration.format_version > FORMAT_VERSION {
            return Err(Problem::Newer(configuration.format_version));
        }
        let place = layout.checksum_place()?;
        if bytes[place.clone()] != checksum_around(bytes, place) {
            return Err(damaged("its checksum does not match"));
        }
        Ok(Self {
            values: configuration.values,
            layout,
            bytes,
            file,
        })
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn has_values_under(&self, prefix: &str) -> bool {
        let next = self.values.range(prefix.to_owned()..).next();
        next.is_some_and(|(name, _)| name.starts_with(prefix))
    }

    pub fn array(&self, name: &str) -> Option<(Dtype, &'a [u8])> {
        let (dtype, place) = self.layout.find(name)?;
        Some((dtype, &self.bytes[place]))
    }

    /// An array with no copy, where that is possible.
    pub fn view<T: Element>(&self, name: &str) -> Option<Shared<T>> {
        self.file?.view(self.layout.find(name)?.1)
    }
}

pub(crate) fn has_signature(bytes: &[u8]) -> bool {
    bytes
        .get(HEADER_START..)
        .is_some_and(|header| header.starts_with(SIGNATURE))
}

pub(crate) fn assemble(
    values: BTreeMap<String, Value>,
    mut arrays: BTreeMap<String, Array>,
) -> Result<Vec<u8>, Problem> {
    let blank_checksum = Array {
        dtype: Dtype::U8,
        len: CHECKSUM_BYTES,
        bytes: vec![0; CHECKSUM_BYTES],
        is_lined: false,
    };
    arrays.insert(CHECKSUM_NAME.to_owned(), blank_checksum);
    let configuration = Configuration {
        format_version: FORMAT_VERSION,
        values,
    };
    let configuration = serde_json::to_string(&configuration).map_err(unstorable)?;
    // The widest numbers come first, as in any safetensors file, so that each lies aligned.
    let mut arrays = Vec::from_iter(arrays);
    arrays.sort_by_key(|(_, array)| Reverse((array.is_lined, array.dtype)));
    let (mut tensors, mut size) = (Vec::new(), 0);
    for (name, array) in &arrays {
        let tensor = TensorInfo {
            dtype: array.dtype,
            shape: vec![array.len],
            data_offsets: (size, size + array.bytes.len()),
        };
        size = tensor.data_offsets.1;
        tensors.push((name.clone(), tensor));
    }
    let metadata = HashMap::from([(METADATA_KEY.to_owned(), configuration)]);
    let header = Metadata::new(Some(metadata), tensors).map_err(unstorable)?;
    let mut header = serde_json::to_vec(&header).map_err(unstorable)?;
    let alignment = if arrays[0].1.is_lined {
        LINE
    } else {
        HEADER_START
    };
    let data_start = (HEADER_START + header.len()).next_multiple_of(alignment);
    header.resize(data_start - HEADER_START, b' ');

    let mut bytes = Vec::with_capacity(data_start + size);
    bytes.extend((header.len() as u64).to_le_bytes());
    bytes.extend(header);
    for (_, array) in arrays {
        bytes.extend(array.bytes);
    }
    let place = Layout::of(&bytes)
        .map_err(|_| unstorable("its settings are too large"))?
        .checksum_place()?;
    let checksum = checksum_around(&bytes, place.clone());
    bytes[place].copy_from_slice(&checksum);
    Ok(bytes)
}

/// Where the tensors lie. Safetensors has checked that they fill the file exactly.
#[derive(Debug)]
struct Layout {
    header: Metadata,
    data_start: usize,
}

impl Layout {
    fn of(bytes: &[u8]) -> Result<Self, Problem> {
        let (header_len, header) = SafeTensors::read_metadata(bytes)
            .map_err(|cause| damaged(format_args!("it is cut short or altered: {cause}")))?;
        Ok(Self {
            header,
            data_start: HEADER_START + header_len,
        })
    }

    fn configuration(&self) -> Result<Configuration, Problem> {
        let metadata = self.header.metadata().as_ref();
        let json = metadata.and_then(|entries| entries.get(METADATA_KEY));
        serde_json::from_str(json.ok_or(Problem::Foreign)?).map_err(damaged)
    }

    fn find(&self, name: &str) -> Option<(Dtype, Range<usize>)> {
        let tensor = self.header.info(name)?;
        let (start, end) = tensor.data_offsets;
        Some((tensor.dtype, self.data_start + start..self.data_start + end))
    }

    fn checksum_place(&self) -> Result<Range<usize>, Problem> {
        let (_, place) = self
            .find(CHECKSUM_NAME)
            .ok_or_else(|| damaged("it has no checksum"))?;
        Ok(place)
    }
}

/// XXH3-128 of every byte outside `place`.
fn checksum_around(bytes: &[u8], place: Range<usize>) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = Xxh3::new();
    hasher.update(&bytes[..place.start]);
    hasher.update(&bytes[place.end..]);
    hasher.digest128().to_le_bytes()
}

fn damaged(cause: impl ToString) -> Problem {
    Problem::Damaged(cause.to_string())
}

fn unstorable(cause: impl ToString) -> Problem {
    Problem::Unstorable(cause.to_string())
}
