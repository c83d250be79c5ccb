//! An encoder's family and sizes, as its config.json gives them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Files};

pub(crate) const CONFIG_FILE: &str = "config.json";

/// The largest of any size in an encoder's config.json.
pub const MAX_SIZE: usize = 1 << 24;

/// Each family's `model_type`, and how the names in its `architectures` start.
const FAMILIES: [(Family, &str, &str); 4] = [
    (Family::Bert, "bert", "Bert"),
    (Family::Roberta, "roberta", "Roberta"),
    (Family::XlmRoberta, "xlm-roberta", "XLMRoberta"),
    (Family::Camembert, "camembert", "Camembert"),
];

/// The fields that tell a variant, with the one value of each that can be run, as JSON.
const VARIANT: [(&str, &str); 3] = [
    ("hidden_act", r#""gelu""#),
    ("position_embedding_type", r#""absolute""#),
    ("is_decoder", "false"),
];

/// The architectures that can be run. Their layers are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Family {
    /// BERT, and such as BETO and MiniLM.
    Bert,
    /// RoBERTa, and such as RoBERTuito and BERTIN.
    Roberta,
    /// XLM-RoBERTa.
    XlmRoberta,
    /// CamemBERT.
    Camembert,
}

impl Family {
    /// What its weights' names may start with: nothing when it was saved bare, or its name when it
    /// was saved with a task's head.
    pub fn prefixes(self) -> [&'static str; 2] {
        match self {
            Self::Bert => ["", "bert."],
            _ => ["", "roberta."],
        }
    }

    fn from_model_type(model_type: &Value) -> Option<Self> {
        let found = FAMILIES.iter().find(|(_, name, _)| model_type == name);
        found.map(|&(family, ..)| family)
    }

    /// `BertForMaskedLM` is BERT, and `BertGenerationEncoder` is not.
    fn from_architectures(architectures: &Value) -> Option<Self> {
        let class = architectures[0].as_str()?;
        FAMILIES.iter().find_map(|&(family, _, start)| {
            let task = class.strip_prefix(start)?;
            (task == "Model" || task.starts_with("For")).then_some(family)
        })
    }
}

/// An encoder's sizes, with the names and defaults of transformers. Model files keep it as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// Its architecture.
    pub family: Family,
    /// The row of the position table for a sequence's first token. RoBERTa and its kin count from
    /// one past the padding token's id.
    pub position_offset: usize,
    /// The rows of the word table.
    pub vocab_size: usize,
    /// The numbers in a token's state.
    pub hidden_size: usize,
    /// The width of each feed-forward layer.
    pub intermediate_size: usize,
    /// The layers.
    pub num_hidden_layers: usize,
    /// The attention heads in a layer.
    pub num_attention_heads: usize,
    /// The rows of the position table.
    pub max_position_embeddings: usize,
    /// The rows of the segment table.
    pub type_vocab_size: usize,
    /// What layer normalisation adds to a variance.
    pub layer_norm_eps: f32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            family: Family::Bert,
            position_offset: 0,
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
    /// Reads config.json, and refuses by name an architecture that cannot be run.
    pub fn read(files: &Files) -> Result<Self, Error> {
        let file = files.text(CONFIG_FILE)?;
        let file = file.ok_or_else(|| files.missing(CONFIG_FILE))?;
        let mut fields: Map<String, Value> = file.json()?;
        fields.retain(|name, value| !value.is_null() && name != "family");
        let damaged = |why: String| Error::damaged(&file.path, why);
        let refused = |field, supported| Error::Architecture {
            path: file.path.clone(),
            field,
            found: fields.get(field).map_or("missing".into(), Value::to_string),
            supported,
        };

        let (field, family) = match (fields.get("model_type"), fields.get("architectures")) {
            (None, Some(classes)) => ("architectures", Family::from_architectures(classes)),
            (name, _) => ("model_type", name.and_then(Family::from_model_type)),
        };
        let supported = "bert, roberta, xlm-roberta and camembert";
        let family = family.ok_or_else(|| refused(field, supported))?;
        for (field, supported) in VARIANT {
            let found = fields.get(field).map(Value::to_string);
            if found.is_some_and(|found| found != supported) {
                return Err(refused(field, supported));
            }
        }
        let position_offset = match (family, fields.get("pad_token_id")) {
            (Family::Bert, _) => 0,
            (_, None) => 2,
            (_, Some(id)) => usize::deserialize(id)
                .map_err(|cause| damaged(format!("pad_token_id: {cause}")))?
                .saturating_add(1),
        };
        let config = Self {
            family,
            position_offset,
            ..Self::deserialize(fields).map_err(|cause| damaged(cause.to_string()))?
        };
        config.check().map_err(damaged)?;
        Ok(config)
    }

    /// Says what is out of range. Check one that comes from a model file.
    pub fn check(&self) -> Result<(), String> {
        let positions = self.position_offset.saturating_add(3);
        let sizes = [
            ("vocab_size", 1, self.vocab_size),
            ("hidden_size", 1, self.hidden_size),
            ("intermediate_size", 1, self.intermediate_size),
            ("num_hidden_layers", 1, self.num_hidden_layers),
            ("num_attention_heads", 1, self.num_attention_heads),
            (
                "max_position_embeddings",
                positions,
                self.max_position_embeddings,
            ),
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
        self.max_position_embeddings - self.position_offset - 2
    }
}
