//! Weights by name, from a pretrained checkpoint or from a model file.

use std::path::Path;

use aggro_store::Reader;
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

use crate::Error;

/// Gives weights by their field paths in our networks. Nothing is allocated for a size that the
/// file does not bear out.
pub(crate) trait Checkpoint {
    type Error;

    /// Finite values, as many as the shape has. A vector has one row.
    fn values(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Self::Error>;
}

impl Checkpoint for Reader<'_> {
    type Error = aggro_store::Error;

    fn values(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Self::Error> {
        fitting(self, name, self.array(name)?, shape)
    }
}

/// Checks an array from a model file.
pub(crate) fn fitting(
    from: &Reader<'_>,
    name: &str,
    values: Vec<f32>,
    [rows, columns]: [usize; 2],
) -> Result<Vec<f32>, aggro_store::Error> {
    if rows.checked_mul(columns) == Some(values.len()) && are_finite(&values) {
        Ok(values)
    } else {
        Err(from.invalid(format!("{name} does not fit the network")))
    }
}

/// Does not stop at the first miss, so that it vectorises.
fn are_finite(values: &[f32]) -> bool {
    values
        .iter()
        .fold(true, |all, value| all & value.is_finite())
}

/// Each step of our field paths, and what transformers calls it.
const THEIR_NAMES: [(&str, &str); 10] = [
    ("words", "embeddings.word_embeddings.weight"),
    ("positions", "embeddings.position_embeddings.weight"),
    ("segments", "embeddings.token_type_embeddings.weight"),
    ("embedding_norm", "embeddings.LayerNorm"),
    ("layers", "encoder.layer"),
    ("attention_output", "attention.output.dense"),
    ("attention_norm", "attention.output.LayerNorm"),
    ("intermediate", "intermediate.dense"),
    ("output", "output.dense"),
    ("output_norm", "output.LayerNorm"),
];

fn their_name(step: &str) -> &str {
    THEIR_NAMES
        .into_iter()
        .find(|&(ours, _)| ours == step)
        .map_or(step, |(_, theirs)| theirs)
}

/// A model.safetensors as transformers saves it, with or without a task's head.
pub(crate) struct Pretrained<'a> {
    path: &'a Path,
    tensors: SafeTensors<'a>,
}

impl<'a> Pretrained<'a> {
    pub fn parse(path: &'a Path, bytes: &'a [u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(bytes);
        let damaged = |cause| {
            Error::damaged(
                path,
                format!("it is not a whole safetensors file ({cause})"),
            )
        };
        Ok(Self {
            path,
            tensors: tensors.map_err(damaged)?,
        })
    }

    /// Refuses a file with more layers than the configuration, which would load and be wrong.
    pub fn check_depth(&self, layers: usize) -> Result<(), Error> {
        let next = format!("encoder.layer.{layers}.");
        if self.tensors.names().iter().any(|name| name.contains(&next)) {
            return Err(Error::damaged(
                self.path,
                format!("it has more layers than the {layers} in config.json"),
            ));
        }
        Ok(())
    }

    fn tensor(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Error> {
        let damaged = |why: String| Error::damaged(self.path, format!("{name} {why}"));
        let older = name
            .replace("Norm.weight", "Norm.gamma")
            .replace("Norm.bias", "Norm.beta");
        let mut names = ["", "bert."]
            .into_iter()
            .flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{older}")]);
        let tensor = names.find_map(|name| self.tensors.tensor(&name).ok());
        let tensor = tensor.ok_or_else(|| damaged("is missing".into()))?;
        if tensor.shape() != shape && (shape[0], tensor.shape()) != (1, &shape[1..]) {
            return Err(damaged(format!(
                "has the shape {:?}, but config.json implies {shape:?}",
                tensor.shape()
            )));
        }
        let values = match tensor.dtype() {
            Dtype::F32 => decode(tensor.data(), f32::from_le_bytes),
            Dtype::F16 => decode(tensor.data(), |bytes| f16::from_le_bytes(bytes).to_f32()),
            Dtype::BF16 => decode(tensor.data(), |bytes| bf16::from_le_bytes(bytes).to_f32()),
            other => return Err(damaged(format!("holds {other}, not F32, F16 or BF16"))),
        };
        if are_finite(&values) {
            Ok(values)
        } else {
            Err(damaged("holds a value that is not a number".into()))
        }
    }
}

fn decode<const SIZE: usize>(bytes: &[u8], value: impl Fn([u8; SIZE]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(value).collect()
}

impl Checkpoint for Pretrained<'_> {
    type Error = Error;

    fn values(&self, name: &str, [rows, columns]: [usize; 2]) -> Result<Vec<f32>, Error> {
        let steps: Vec<_> = name.split('.').map(their_name).collect();
        let name = steps.join(".");
        let Some((layer, kind)) = name.split_once(".query_key_value.") else {
            return self.tensor(&name, [rows, columns]);
        };
        // One product gives the queries, keys and values, which transformers keeps apart.
        let third = if kind == "weight" {
            [rows / 3, columns]
        } else {
            [rows, columns / 3]
        };
        let mut values = Vec::new();
        for part in ["query", "key", "value"] {
            values.extend(self.tensor(&format!("{layer}.attention.self.{part}.{kind}"), third)?);
        }
        Ok(values)
    }
}
