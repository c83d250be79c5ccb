//! What tokenizer_config.json says.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Family;

/// Each mark's field, and how BERT and RoBERTa spell it.
const MARKS: [(&str, [&str; 2]); 7] = [
    ("cls_token", ["[CLS]", "<s>"]),
    ("sep_token", ["[SEP]", "</s>"]),
    ("bos_token", ["[CLS]", "<s>"]),
    ("eos_token", ["[SEP]", "</s>"]),
    ("unk_token", ["[UNK]", "<unk>"]),
    ("pad_token", ["[PAD]", "<pad>"]),
    ("mask_token", ["[MASK]", "<mask>"]),
];

/// The classes of transformers that keep a vocabulary and bring rules of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Bert,
    Roberta,
    SentencePiece,
}

impl Class {
    /// The model's `type` in tokenizer.json.
    pub fn model(self) -> &'static str {
        match self {
            Self::Bert => "WordPiece",
            Self::Roberta => "BPE",
            Self::SentencePiece => "Unigram",
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    pub tokenizer_class: Option<String>,
    pub do_lower_case: Option<bool>,
    pub strip_accents: Option<bool>,
    pub tokenize_chinese_chars: Option<bool>,
    pub add_prefix_space: Option<bool>,
    /// By id.
    pub added_tokens_decoder: Option<BTreeMap<u32, Map<String, Value>>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Settings {
    /// `None` for any other class, whose rules are those in tokenizer.json.
    pub fn class(&self, family: Family) -> Option<Class> {
        let named = self.tokenizer_class.as_deref();
        match (named.map(|name| name.trim_end_matches("Fast")), family) {
            (Some("BertTokenizer" | "DistilBertTokenizer" | "ElectraTokenizer"), _)
            | (None, Family::Bert) => Some(Class::Bert),
            (Some("RobertaTokenizer"), _) | (None, Family::Roberta) => Some(Class::Roberta),
            (Some("XLMRobertaTokenizer" | "CamembertTokenizer") | None, _) => {
                Some(Class::SentencePiece)
            }
            (Some(_), _) => None,
        }
    }

    /// How the mark in a field such as `cls_token` is spelled.
    pub fn mark(&self, field: &str, class: Class) -> &str {
        let usual = MARKS.iter().find(|(name, _)| *name == field);
        let usual = usual.map_or("", |(_, usual)| usual[usize::from(class != Class::Bert)]);
        self.own_mark(field).unwrap_or(usual)
    }

    pub fn is_mark(&self, token: &str) -> bool {
        MARKS
            .iter()
            .any(|(field, usual)| usual.contains(&token) || self.own_mark(field) == Some(token))
    }

    fn own_mark(&self, field: &str) -> Option<&str> {
        let token = self.others.get(field)?;
        token.as_str().or(token["content"].as_str())
    }
}
