//! One answer with all that goes with it, and its JSON.

use aggro_profile::corpus::{Account, Message};
use aggro_profile::{Evidence, Prediction, Record, Span};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The names of [`Line::origin`]'s values, as JSON keys and as CSV columns.
pub const ORIGIN_KEYS: [&str; 6] = [
    "author",
    "author_id",
    "time",
    "reply_to",
    "reply_to_author_id",
    "reply_to_id",
];

pub struct Line<'a> {
    pub record: &'a Record,
    /// What else the source says. Its id and text have moved to `record`.
    pub message: &'a Message,
    pub prediction: &'a Prediction,
    pub evidence: Option<Vec<Evidence>>,
    pub spans: Option<Vec<Span>>,
    pub kept_columns: &'a [String],
    pub model: &'a str,
}

impl Line<'_> {
    /// Who wrote it, when, and in answer to what.
    pub fn origin(&self) -> [Option<String>; ORIGIN_KEYS.len()] {
        let Message {
            author,
            time,
            reply_to,
            reply_to_id,
            ..
        } = self.message;
        let label = |account: &Option<Account>| Some(account.as_ref()?.label().to_owned());
        let id = |account: &Option<Account>| account.as_ref()?.id.clone();
        let time = time.map(|time| time.to_string());
        [
            label(author),
            id(author),
            time,
            label(reply_to),
            id(reply_to),
            reply_to_id.clone(),
        ]
    }

    pub fn kept(&self) -> impl Iterator<Item = (&String, &String)> {
        self.kept_columns.iter().zip(&self.message.kept)
    }
}

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Json<'a> {
            id: &'a str,
            #[serde(flatten)]
            prediction: &'a Prediction,
            #[serde(skip_serializing_if = "Option::is_none")]
            evidence: &'a Option<Vec<Evidence>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            spans: &'a Option<Vec<Span>>,
            #[serde(flatten)]
            source: Source<'a>,
            model: &'a str,
        }
        let json = Json {
            id: self.record.id(),
            prediction: self.prediction,
            evidence: &self.evidence,
            spans: &self.spans,
            source: Source(self),
            model: self.model,
        };
        json.serialize(serializer)
    }
}

/// The keys that come from the data, where it has them.
struct Source<'a>(&'a Line<'a>);

impl Serialize for Source<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in ORIGIN_KEYS.iter().zip(self.0.origin()) {
            value.map_or(Ok(()), |value| map.serialize_entry(key, &value))?;
        }
        if self.0.message.is_repost {
            map.serialize_entry("repost", &true)?;
        }
        if !self.0.kept_columns.is_empty() {
            map.serialize_entry(
                "kept",
                &std::collections::BTreeMap::from_iter(self.0.kept()),
            )?;
        }
        map.end()
    }
}
