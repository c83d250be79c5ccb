//! An encoder's sizes, as its config.json gives them.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;

/// The largest of any size in an encoder's config.json.
pub const MAX_SIZE: usize = 1 << 24;

/// The fields that tell an architecture, with the one value of each that can be run, as JSON.
const ARCHITECTURE: [(&str, &str); 4] = [
    ("model_type", r#""bert""#),
    ("hidden_act", r#""gelu""#),
    ("position_embedding_type", r#""absolute""#),
    ("is_decoder", "false"),
];

/// The names and defaults are those of transformers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            vocab_size: 30_522,
            hidden_size: 768,
            intermediate_size: 3072,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            max_position_embeddings: 512,
            type_vocab_size: 2,
            layer_norm_eps: 1e-12,
        }
    }
}

impl Config {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |cause| Error::damaged(path, cause);
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let fields: serde_json::Map<String, Value> =
            serde_json::from_slice(bytes).map_err(damaged)?;
        for (field, supported) in ARCHITECTURE {
            let found = fields.get(field).map(Value::to_string);
            if let Some(found) = found.filter(|found| found != supported) {
                return Err(Error::Architecture {
                    path: path.into(),
                    field,
                    found,
                    supported,
                });
            }
        }
        let config: Self = serde_json::from_slice(bytes).map_err(damaged)?;
        config.check().map_err(|why| Error::damaged(path, why))?;
        Ok(config)
    }

    pub fn check(&self) -> Result<(), String> {
        let sizes = [
            ("vocab_size", 1, self.vocab_size),
            ("hidden_size", 1, self.hidden_size),
            ("intermediate_size", 1, self.intermediate_size),
            ("num_hidden_layers", 1, self.num_hidden_layers),
            ("num_attention_heads", 1, self.num_attention_heads),
            ("max_position_embeddings", 3, self.max_position_embeddings),
            ("type_vocab_size", 1, self.type_vocab_size),
        ];
        for (name, least, size) in sizes {
            if !(least..=MAX_SIZE).contains(&size) {
                return Err(format!(
                    "{name} is {size}, and must be from {least} to {MAX_SIZE}"
                ));
            }
        }
        if !self.hidden_size.is_multiple_of(self.num_attention_heads) {
            return Err("num_attention_heads does not divide hidden_size".into());
        }
        if !(f32::MIN_POSITIVE..1.0).contains(&self.layer_norm_eps) {
            return Err("layer_norm_eps must be above 0 and below 1".into());
        }
        Ok(())
    }

    /// The most tokens in a sequence, its start and end marks aside.
    pub fn most_tokens(&self) -> usize {
        self.max_position_embeddings - 2
    }
}
