//! The user's names for a model's outputs.

use std::cmp::Reverse;

use aggro_corpus::Meaning;
use aggro_learn::{Head, Outputs};

use crate::{Error, Result};

/// The most labels that a model may have.
pub const MAX_LABELS: usize = aggro_learn::MAX_CLASSES;

/// The names of a model's classes and categories.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Labels {
    /// The classes, sorted.
    pub names: Vec<String>,
    /// How many examples each class had.
    pub counts: Vec<usize>,
    /// The categories, in the order of the training data.
    pub categories: Vec<String>,
}

impl Labels {
    /// The labels of data that tells only whether each text is aggressive. The first means that.
    pub const OF_AGGRESSION: [&str; 2] = ["aggressive", "not-aggressive"];

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn outputs(&self) -> Outputs {
        Outputs {
            classes: self.len(),
            categories: self.categories.len(),
        }
    }

    pub fn class_of(&self, name: &str) -> Option<usize> {
        let order = |known: &String| known.as_str().cmp(name);
        self.names.binary_search_by(order).ok()
    }

    /// Whatever its case, and with `_` or a space for `-`.
    pub fn category_of(&self, name: &str) -> Option<usize> {
        let fold = |name: &str| name.to_lowercase().replace(['_', ' '], "-");
        let exact = self.categories.iter().position(|known| known == name);
        exact.or_else(|| {
            self.categories
                .iter()
                .position(|known| fold(known) == fold(name))
        })
    }

    /// The name of a class or a category.
    pub fn name_of(&self, output: usize) -> &str {
        self.names
            .get(output)
            .unwrap_or_else(|| &self.categories[output - self.len()])
    }

    /// The class of a tweet that says nothing: a harmless one by its name, else the commonest.
    pub fn calmest_class(&self, head: &Head) -> usize {
        let calm = (0..self.len()).filter(|&class| !head.is_aggressive(class));
        calm.min_by_key(|&class| {
            let is_harmless = Meaning::of(&self.names[class]) == Meaning::Harmless;
            Reverse((is_harmless, self.counts[class]))
        })
        .unwrap_or(0)
    }

    /// Each class's share of the training examples.
    pub fn shares(&self) -> impl Iterator<Item = f32> {
        let counts = self.counts.iter().map(|&count| count as f32);
        let total: f32 = counts.clone().sum();
        counts.map(move |count| count / total)
    }

    pub fn is_consistent(&self) -> bool {
        self.outputs().is_valid()
            && self.names.is_sorted_by(|a, b| a < b)
            && self.counts.len() == self.len()
            && !self.counts.contains(&0)
    }
}

/// The places of the `named` aggressive labels among `known`, ascending.
pub(crate) fn find_all(named: &[String], known: &[String]) -> Result<Vec<usize>> {
    match named.iter().find(|label| !known.contains(label)) {
        Some(label) => Err(Error::UnknownAggressiveLabel {
            label: label.clone(),
            known: known.to_vec(),
        }),
        None => Ok((0..known.len())
            .filter(|&place| named.contains(&known[place]))
            .collect()),
    }
}
