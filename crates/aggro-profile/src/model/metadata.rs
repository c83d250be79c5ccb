//! Where a model came from.

use serde::{Deserialize, Serialize};

/// What a model file says of itself, for whoever receives it. None of it changes an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metadata {
    /// What to call it.
    pub name: Option<String>,
    /// The languages that it reads, as tags such as `es-MX`.
    pub languages: Vec<String>,
    /// The terms of its weights, such as `MIT`.
    pub licence: Option<String>,
    /// The data and the models that it learned from, with their credits.
    pub sources: Vec<String>,
}
