//! What a model answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use aggro_learn::Head;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Abstention, Labels, Rule};

/// Any [`Model`](crate::Model)'s answer for one tweet or feed.
///
/// It serialises as `{"label": "1", "probabilities": {"0": 0.08, "1": 0.92}}`. A model with
/// categories adds `"categories": {"threat": 0.9, …}`. An abstention has `"label": null`,
/// `"abstained": true` and a `"reason"`. [`Answer`] reads that back.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub(crate) labels: Arc<Labels>,
    pub(crate) head: Arc<Head>,
    /// Of each class, then of each category.
    pub(crate) probabilities: Vec<f32>,
    /// The class of its label.
    pub(crate) class: usize,
    pub(crate) abstention: Option<Abstention>,
    pub(crate) is_foreign: bool,
    pub(crate) is_corrected: bool,
    pub(crate) rule: Option<Rule>,
}

impl Prediction {
    /// A profiler's most probable label, unless it abstained, or a detector's
    /// [label](Verdict::label).
    pub fn label(&self) -> Option<&str> {
        self.abstention.is_none().then(|| self.chosen_label())
    }

    /// Why a profiler gave no label, if it gave none.
    pub fn abstention(&self) -> Option<Abstention> {
        self.abstention
    }

    /// Each label with its probability, in the labels' sorted order.
    pub fn probabilities(&self) -> impl ExactSizeIterator<Item = (&str, f32)> {
        let names = self.labels.names.iter().map(String::as_str);
        names.zip(self.probabilities.iter().copied())
    }

    /// The probability of one label, if the model has it.
    pub fn probability_of(&self, label: &str) -> Option<f32> {
        Some(self.probabilities[self.labels.class_of(label)?])
    }

    fn chosen_label(&self) -> &str {
        &self.labels.names[self.class]
    }

    /// Whether its label is one that means aggression.
    pub fn is_aggressive(&self) -> bool {
        self.head.is_aggressive(self.class)
    }

    /// Whether the text is in a script or a language that the detector cannot judge. Unless it is
    /// flagged all the same, its probability then lies just under the threshold. It serialises as
    /// `"foreign": true`.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    /// Whether the user gave this very text its label in [adapting](crate::BestConfig), against a
    /// model's. The label's probability is then 1. It serialises as `"corrected": true`.
    pub fn is_corrected(&self) -> bool {
        self.is_corrected
    }

    /// The user's rule that decided it, if one did. It serialises as `"rule": {"denied": "…"}`.
    pub fn rule(&self) -> Option<&Rule> {
        self.rule.as_ref()
    }

    pub(crate) fn raise_aggression(&mut self, least: f32) {
        self.head.raise_aggression(&mut self.probabilities, least);
        self.class = self.head.choose(&self.probabilities);
    }

    pub(crate) fn aggression(&self) -> f32 {
        self.head.aggression(&self.probabilities)
    }

    /// Each of the model's categories with its probability, in the model's order. That of an
    /// aggressive category is never above that of aggression.
    pub fn categories(&self) -> impl ExactSizeIterator<Item = (&str, f32)> {
        let names = self.labels.categories.iter().map(String::as_str);
        names.zip(self.probabilities[self.labels.len()..].iter().copied())
    }

    /// The probability of one category, if the model has it.
    pub fn category(&self, name: &str) -> Option<f32> {
        Some(self.probabilities[self.labels.len() + self.labels.category_of(name)?])
    }

    /// The categories that reach their own thresholds. Only an aggressive tweet has aggressive ones.
    pub fn flagged_categories(&self) -> impl Iterator<Item = &str> {
        let names = self.labels.categories.iter().enumerate();
        let flagged =
            names.filter(|(category, _)| self.head.has_category(&self.probabilities, *category));
        flagged.map(|(_, name)| name.as_str())
    }
}

impl Serialize for Prediction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("label", &self.label())?;
        map.serialize_entry("probabilities", &AsMap(|| self.probabilities()))?;
        if !self.labels.categories.is_empty() {
            map.serialize_entry("categories", &AsMap(|| self.categories()))?;
        }
        if let Some(reason) = self.abstention {
            map.serialize_entry("abstained", &true)?;
            map.serialize_entry("reason", &reason)?;
        }
        if self.is_foreign {
            map.serialize_entry("foreign", &true)?;
        }
        if self.is_corrected {
            map.serialize_entry("corrected", &true)?;
        }
        if let Some(rule) = &self.rule {
            map.serialize_entry("rule", rule)?;
        }
        map.end()
    }
}

/// A [`Prediction`] or a [`Verdict`] as it was stored, without its model.
///
/// ```
/// # #[cfg(feature = "starter")] {
/// let stored = serde_json::to_string(&aggro_profile::Detector::spanish().detect("idiota"))?;
/// let answer: aggro_profile::Answer = serde_json::from_str(&stored)?;
/// assert_eq!(answer.label.as_deref(), Some("aggressive"));
/// # }
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// None if a profiler abstained.
    pub label: Option<String>,
    /// As [`Prediction::abstention`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Abstention>,
    /// The probability of each label.
    pub probabilities: BTreeMap<String, f32>,
    /// The probability of each category.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub categories: BTreeMap<String, f32>,
    /// As [`Prediction::is_foreign`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub foreign: bool,
    /// As [`Prediction::is_corrected`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub corrected: bool,
    /// As [`Prediction::rule`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
}

struct AsMap<F>(F);

impl<'a, I: Iterator<Item = (&'a str, f32)>, F: Fn() -> I> Serialize for AsMap<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

/// A [`Detector`](crate::Detector)'s answer for one tweet. It is a [`Prediction`] that always has a
/// label, and derefs to it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Verdict(pub(crate) Prediction);

impl Verdict {
    /// The probability that the tweet is aggressive: the sum over the aggressive labels, so 0 if
    /// the detector has none.
    pub fn probability(&self) -> f32 {
        self.0.aggression()
    }

    /// The most probable label on the side of the [threshold](crate::Detector::threshold) where the
    /// tweet falls. With a threshold of 0.4, a tweet with a probability of 0.45 is aggressive.
    pub fn label(&self) -> &str {
        self.0.chosen_label()
    }
}

impl std::ops::Deref for Verdict {
    type Target = Prediction;

    fn deref(&self) -> &Prediction {
        &self.0
    }
}

/// A [`Profiler`](crate::Profiler)'s answer for one feed.
///
/// When it [abstains](Prediction::abstention), [`label`](Prediction::label) is `None`. The
/// probabilities are still given; for a feed with no text they are the labels' shares of the
/// training set.
pub type Profile = Prediction;
