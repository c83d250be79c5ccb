//! The user's labels, and which of them mean aggression.

use std::cmp::Reverse;

use aggro_store::{Reader, Stored, Writer};

use crate::{Error, Result, meaning};

/// The most labels that a model may have.
pub const MAX_LABELS: usize = aggro_linear::MAX_CLASSES;

/// The names of a model's classes, sorted, with what training saw of each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Labels {
    pub names: Vec<String>,
    /// How many examples each class has.
    pub counts: Vec<usize>,
    /// The classes that mean aggression, ascending. At least one class is left out.
    pub aggressive: Vec<usize>,
}

impl Labels {
    /// The labels of a training set, none of them aggressive yet, and the class of each example.
    pub fn of(examples: &[String]) -> Result<(Self, Vec<usize>)> {
        let (names, classes) = aggro_corpus::encode_labels(examples);
        match &names[..] {
            [] => return Err(Error::NoExamples),
            [only] => return Err(Error::OneLabel(only.clone())),
            all if all.len() > MAX_LABELS => return Err(Error::TooManyLabels(all.len())),
            _ => {}
        }
        let labels = Self {
            counts: count(names.len(), classes.iter().copied()),
            names,
            aggressive: Vec::new(),
        };
        Ok((labels, classes))
    }

    /// The same labels, counted over a part of the examples.
    pub fn recounted(&self, classes: &[usize]) -> Self {
        Self {
            counts: count(self.len(), classes.iter().copied()),
            ..self.clone()
        }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn class_of(&self, name: &str) -> Option<usize> {
        let order = |known: &String| known.as_str().cmp(name);
        self.names.binary_search_by(order).ok()
    }

    /// Refuses the rarest label if it has fewer examples than `purpose` needs.
    pub fn require_each(&self, needed: usize, purpose: &str) -> Result<()> {
        match self.counts.iter().zip(&self.names).min() {
            Some((&count, label)) if count < needed => Err(Error::RareLabel {
                label: label.clone(),
                count,
                needed,
                purpose: purpose.to_owned(),
            }),
            _ => Ok(()),
        }
    }

    /// Marks the labels `named` as aggressive, or with none named, those whose names say so.
    pub fn mark_aggressive(&mut self, named: &[String]) -> Result<()> {
        let aggressive = match named {
            [] => meaning::aggressive_classes(&self.names),
            _ => find_all(named, &self.names)?,
        };
        if aggressive.len() == self.len() {
            return Err(Error::AllAggressive);
        }
        self.aggressive = aggressive;
        Ok(())
    }

    pub fn is_aggressive(&self, class: usize) -> bool {
        self.aggressive.contains(&class)
    }

    pub fn require_aggressive(&self) -> Result<()> {
        match self.aggressive[..] {
            [] => Err(Error::Mismatch(
                "no label is known to mean aggression; name one when you train a detector of tweets (--aggressive)",
            )),
            _ => Ok(()),
        }
    }

    /// The sum of the aggressive classes' `probabilities`.
    pub fn aggressive_share(&self, probabilities: &[f32]) -> f32 {
        let shares = self.aggressive.iter().map(|&class| probabilities[class]);
        shares.fold(0.0, |total, share| total + share).min(1.0)
    }

    /// The most probable class on the side of the `threshold` where the aggressive ones' sum falls.
    pub fn choose(&self, probabilities: &[f32], threshold: f32) -> usize {
        let is_aggressive = self.aggressive_share(probabilities) >= threshold;
        let side = (0..self.len()).filter(|&class| self.is_aggressive(class) == is_aggressive);
        side.min_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]))
            .unwrap_or(0)
    }

    pub fn aggressive_names(&self) -> Vec<&str> {
        let names = self.aggressive.iter().map(|&class| &self.names[class]);
        names.map(String::as_str).collect()
    }

    /// The class of a tweet that says nothing: a harmless one by its name, else the commonest.
    pub fn calmest_class(&self) -> usize {
        (0..self.len())
            .filter(|&class| !self.is_aggressive(class))
            .min_by_key(|&class| {
                let is_harmless = meaning::is_harmless(&self.names[class]);
                Reverse((is_harmless, self.counts[class]))
            })
            .unwrap_or(0)
    }

    /// Each class's share of the training examples.
    pub fn shares(&self) -> Vec<f32> {
        let counts = self.counts.iter().map(|&count| count as f32);
        let total: f32 = counts.clone().sum();
        counts.map(|count| count / total).collect()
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
            .filter(|&class| named.contains(&known[class]))
            .collect()),
    }
}

pub(crate) fn count(class_count: usize, classes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut counts = vec![0; class_count];
    classes.for_each(|class| counts[class] += 1);
    counts
}

impl Stored for Labels {
    fn store(&self, out: &mut Writer) {
        out.value("names", &self.names);
        out.value("counts", &self.counts);
        out.value("aggressive", &self.aggressive);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let labels = Self {
            names: from.value("names")?,
            counts: from.value("counts")?,
            aggressive: from.value("aggressive")?,
        };
        let is_consistent = (2..=MAX_LABELS).contains(&labels.len())
            && labels.names.is_sorted_by(|a, b| a < b)
            && labels.counts.len() == labels.len()
            && !labels.counts.contains(&0)
            && labels.aggressive.len() < labels.len()
            && labels.aggressive.is_sorted_by(|a, b| a < b)
            && labels.aggressive.iter().all(|&class| class < labels.len());
        if !is_consistent {
            return Err(from.invalid("the labels are inconsistent"));
        }
        Ok(labels)
    }
}
