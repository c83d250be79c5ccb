//! How the stack is fitted.

use crate::Error;
use aggro_linear::NgramSettings;
use serde::{Deserialize, Serialize};

/// How a [`StackModel`](crate::StackModel) is fitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StackSettings {
    /// The n-gram SVMs. Their folds and seed give way to those set here.
    pub ngrams: NgramSettings,
    /// How many trees a forest has, from 1 to 10,000. One for a question about only some of the
    /// classes gets fewer.
    pub trees: usize,
    /// How many folds give the held-out scores that the members are weighed on.
    pub folds: usize,
    /// Decides the folds, the trees and the order in which the SVM's solver visits the rows.
    pub seed: u64,
}

impl Default for StackSettings {
    fn default() -> Self {
        Self {
            ngrams: NgramSettings::default(),
            trees: 300,
            folds: 5,
            seed: 0,
        }
    }
}

impl StackSettings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        if (1..=10_000).contains(&self.trees) {
            return Ok(());
        }
        Err(Error::Linear(aggro_linear::Error::Setting {
            name: "trees",
            expected: "from 1 to 10000",
        }))
    }
}
