//! Weights by name, from a pretrained checkpoint or from a model file.

use aggro_learn::all_moderate;
use aggro_pretrained::{Error, Weights};
use aggro_store::{Reader, Shared, Writer};
use rayon::prelude::*;

/// Gives weights by their field paths in our networks. Nothing is allocated for a size that the
/// file does not bear out.
pub(crate) trait Checkpoint {
    type Error;

    /// Finite values, as many as the shape has. A vector has one row.
    fn values(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Self::Error>;

    /// What `make` makes of a matrix's values and its rows' scales, if it is kept in 8 bits. `make`
    /// gives `None` for values that do not fit.
    fn quantized<T>(
        &self,
        _name: &str,
        _rows: usize,
        _make: impl FnOnce(Shared<i8>, Vec<f32>) -> Option<T>,
    ) -> Result<Option<T>, Self::Error> {
        Ok(None)
    }
}

/// Weights, as a model file keeps them.
#[derive(Clone, Copy)]
pub(crate) enum Array<'a> {
    Floats(&'a [f32]),
    /// With a scale for each row.
    Bytes(&'a [i8], &'a [f32]),
}

impl Array<'_> {
    pub fn store(self, name: &str, out: &mut Writer) {
        match self {
            Self::Floats(values) => out.array(name, values),
            Self::Bytes(values, scales) => {
                out.shared(name, values);
                out.array(&format!("{name}.scales"), scales);
            }
        }
    }
}

impl Checkpoint for Reader<'_> {
    type Error = aggro_store::Error;

    fn values(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, Self::Error> {
        fitting(self, name, self.array(name)?, shape)
    }

    fn quantized<T>(
        &self,
        name: &str,
        rows: usize,
        make: impl FnOnce(Shared<i8>, Vec<f32>) -> Option<T>,
    ) -> Result<Option<T>, Self::Error> {
        let scales = format!("{name}.scales");
        if !self.has_array(&scales) {
            return Ok(None);
        }
        let made = make(self.shared(name)?, self.values(&scales, [1, rows])?);
        made.map(Some).ok_or_else(|| misfit(self, name))
    }
}

/// Checks an array from a model file.
pub(crate) fn fitting(
    from: &Reader<'_>,
    name: &str,
    values: Vec<f32>,
    [rows, columns]: [usize; 2],
) -> Result<Vec<f32>, aggro_store::Error> {
    if rows.checked_mul(columns) == Some(values.len())
        && values.par_chunks(1 << 16).all(all_moderate)
    {
        Ok(values)
    } else {
        Err(misfit(from, name))
    }
}

fn misfit(from: &Reader<'_>, name: &str) -> aggro_store::Error {
    from.invalid(format_args!("{name} does not fit the network"))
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

impl Checkpoint for Weights {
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
