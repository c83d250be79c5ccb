//! The tables that `scripts/data/tables.py` writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use aggro_profile::Tweets;
use serde::{Deserialize, Serialize};

use crate::Result;

pub const CATEGORIES: [&str; 7] = [
    "insult",
    "hate",
    "threat",
    "sexual-harassment",
    "urging-self-harm",
    "doxxing",
    "profanity",
];

/// A text, with the probabilities that are known of it.
#[derive(Clone, Deserialize, Serialize)]
pub struct Row {
    pub text: String,
    pub aggression: Option<f32>,
    /// What it was made from, so that variations are held out together.
    pub group: Option<String>,
    #[serde(flatten)]
    pub categories: BTreeMap<String, f32>,
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(text
        .lines()
        .map(serde_json::from_str)
        .collect::<std::result::Result<_, _>>()?)
}

/// The rows whose aggression is known. A teacher's state comes after the categories, as more of them.
pub fn tweets(rows: &[Row]) -> Tweets {
    let rows = || rows.iter().filter_map(|row| Some((row, row.aggression?)));
    let label = |aggression: f32| {
        if aggression >= 0.5 {
            "aggressive"
        } else {
            "not-aggressive"
        }
    };
    let tweets = Tweets::new(rows().map(|(row, aggression)| (&row.text, label(aggression))))
        .with_certainties(rows().map(|(_, aggression)| aggression.max(1.0 - aggression)))
        .with_groups(rows().map(|(row, _)| row.group.as_ref().unwrap_or(&row.text)));
    let names = rows().flat_map(|(row, _)| row.categories.keys().map(String::as_str));
    let states: BTreeSet<_> = names.filter(|name| !CATEGORIES.contains(name)).collect();
    CATEGORIES
        .into_iter()
        .chain(states)
        .fold(tweets, |tweets, name| {
            tweets.with_category(
                name,
                rows().map(|(row, _)| row.categories.get(name).copied()),
            )
        })
}
