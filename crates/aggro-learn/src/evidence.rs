//! What a model says of why it answered so.

use serde::{Deserialize, Serialize};

/// A feature of a document, and how far it moved the verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// What was seen, for a person to read: `word "idiota"`.
    pub feature: String,
    /// What it added to the log-odds of the class; negative if it spoke against it.
    pub weight: f32,
}

impl Evidence {
    /// The `limit` heaviest of `weighed`, for or against, heaviest first, each named by `name`.
    pub fn heaviest<T>(
        weighed: impl IntoIterator<Item = (T, f32)>,
        limit: usize,
        name: impl Fn(T) -> String,
    ) -> Vec<Self> {
        let mut weighed: Vec<_> = weighed.into_iter().filter(|(_, w)| *w != 0.0).collect();
        weighed.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
        let named = weighed.into_iter().map(|(feature, weight)| Self {
            feature: name(feature),
            weight,
        });
        named.take(limit).collect()
    }
}
