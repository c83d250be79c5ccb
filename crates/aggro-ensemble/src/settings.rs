//! How the stack is fitted.

use aggro_linear::NgramSettings;
use serde::{Deserialize, Serialize};

/// How a [`StackModel`](crate::StackModel) is fitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StackSettings {
    /// The n-gram SVMs. Their folds give way to those set here.
    pub ngrams: NgramSettings,
    /// How many trees a forest has, from 1 to 10,000. One for a question about only some of the
    /// classes gets fewer.
    pub trees: usize,
    /// How many folds give the held-out scores that the members are weighed on.
    pub folds: usize,
}

impl Default for StackSettings {
    fn default() -> Self {
        Self {
            ngrams: NgramSettings::default(),
            trees: 300,
            folds: 5,
        }
    }
}
