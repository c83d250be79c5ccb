//! An encoder's weights by name, from one file or from shards.

#[cfg(feature = "pytorch")]
mod pytorch;
mod safetensors;
mod shard;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::shard::Shard;
use crate::source::is_plain_name;
use crate::{Config, Error, Family, Files};

const PYTORCH_FILE: &str = "pytorch_model.bin";

type Opener = fn(&Path) -> Result<Box<dyn Shard>, Error>;

/// Each format's file, the best first. Its shards are listed in that name with `.index.json`.
const FORMATS: &[(&str, Opener)] = &[
    ("model.safetensors", safetensors::open),
    #[cfg(feature = "pytorch")]
    (PYTORCH_FILE, pytorch::open),
];

/// The weights as transformers saves them, with or without a task's head. They stay on the disk
/// until they are asked for.
pub struct Weights {
    /// The one file, or the index of the shards.
    path: PathBuf,
    shards: Vec<(PathBuf, Box<dyn Shard>)>,
    family: Family,
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

impl Weights {
    /// Opens model.safetensors or its shards, or else pytorch_model.bin or its shards.
    pub fn open(files: &Files, config: &Config) -> Result<Self, Error> {
        for (file, open) in FORMATS {
            let Some((path, shards)) = find(files, file)? else {
                continue;
            };
            let shards = shards
                .into_iter()
                .map(|path| open(&path).map(|shard| (path, shard)));
            let weights = Self {
                path,
                shards: shards.collect::<Result<_, _>>()?,
                family: config.family,
            };
            // More layers than the configuration has would load, and be wrong.
            let layers = config.num_hidden_layers;
            let next = format!("encoder.layer.{layers}.output.dense.weight");
            if weights.locate(&next).is_some() {
                let why = format!("it has more layers than the {layers} in config.json");
                return Err(Error::damaged(weights.path, why));
            }
            return Ok(weights);
        }
        #[cfg(not(feature = "pytorch"))]
        if files.has(PYTORCH_FILE)? || files.has(&index_name(PYTORCH_FILE))? {
            return Err(Error::PytorchNotBuilt(files.source().to_string()));
        }
        Err(files.missing(&format!("model.safetensors or {PYTORCH_FILE}")))
    }

    /// A tensor by its name in transformers' bare encoder, such as
    /// `encoder.layer.0.output.LayerNorm.weight`. Its values are finite, and as many as the shape
    /// has. A vector has one row. Nothing is allocated for a size that the file does not bear out.
    pub fn tensor(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Error> {
        let missing = || Error::damaged(&self.path, format!("{name} is missing"));
        let (path, shard, stored) = self.locate(name).ok_or_else(missing)?;
        let damaged = |why: &str| Error::damaged(path, format!("{name} {why}"));
        let found = shard.shape(&stored).ok_or_else(missing)?;
        if found != shape && (shape[0], found) != (1, &shape[1..]) {
            return Err(damaged(&format!(
                "has the shape {found:?}, but config.json implies {shape:?}"
            )));
        }
        let values = shard.values(&stored).map_err(|cause| match cause.kind() {
            std::io::ErrorKind::InvalidData | std::io::ErrorKind::UnexpectedEof => {
                damaged(&format!("cannot be read: {cause}"))
            }
            _ => Error::read(path, cause),
        })?;
        // A fold does not stop at the first miss, so it vectorises.
        if values
            .iter()
            .fold(true, |all, value| all & value.is_finite())
        {
            Ok(values)
        } else {
            Err(damaged("holds a value that is not a number"))
        }
    }

    /// The shard that has a tensor, and its name there.
    fn locate(&self, name: &str) -> Option<(&Path, &dyn Shard, String)> {
        let older = name
            .replace("Norm.weight", "Norm.gamma")
            .replace("Norm.bias", "Norm.beta");
        let prefixes = self.family.prefixes().into_iter();
        prefixes
            .flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{older}")])
            .find_map(|name| {
                let mut shards = self.shards.iter();
                let (path, shard) = shards.find(|(_, shard)| shard.shape(&name).is_some())?;
                Some((path.as_path(), shard.as_ref(), name))
            })
    }
}

fn index_name(file: &str) -> String {
    format!("{file}.index.json")
}

/// The file or its index, and the files that hold the tensors.
fn find(files: &Files, file: &str) -> Result<Option<(PathBuf, Vec<PathBuf>)>, Error> {
    if let Some(path) = files.find(file)? {
        return Ok(Some((path.clone(), vec![path])));
    }
    let Some(index) = files.text(&index_name(file))? else {
        return Ok(None);
    };
    let names: BTreeSet<_> = index.json::<Index>()?.weight_map.into_values().collect();
    if let Some(name) = names.iter().find(|name| !is_plain_name(name)) {
        let why = format!("its shard {name:?} is not a plain file name");
        return Err(Error::damaged(index.path, why));
    }
    let shards = names
        .iter()
        .map(|name| files.find(name)?.ok_or_else(|| files.missing(name)));
    Ok(Some((index.path, shards.collect::<Result<_, _>>()?)))
}

impl fmt::Debug for Weights {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Weights")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
