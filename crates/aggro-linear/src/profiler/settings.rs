//! What the n-gram profiler counts, and how it is fitted.

use crate::{MAX_ORDER, SvmSettings};
use aggro_learn::{Error, require};
use aggro_text::Tokenizer;
use serde::{Deserialize, Serialize};

/// The most n-gram groups that a profiler may have.
pub(super) const MAX_GROUPS: usize = 32;

/// What an n-gram is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unit {
    /// Tokens: in lower case, with every link and every mention folded into one.
    Word,
    /// The characters of those tokens, with a space between two tokens.
    Character,
    /// The characters of the tweet as it was written, with its case, spacing, links and names.
    RawCharacter,
}

/// One group of features: the n-grams of one unit and order that score highest by χ².
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NgramGroup {
    /// What the n-grams are made of.
    pub unit: Unit,
    /// How many units an n-gram has, from 1 to [`MAX_ORDER`].
    pub order: usize,
    /// The most n-grams to keep.
    pub keep: usize,
}

impl NgramGroup {
    /// The `keep` best n-grams of `order` units.
    pub const fn new(unit: Unit, order: usize, keep: usize) -> Self {
        Self { unit, order, keep }
    }
}

/// How an [`NgramModel`](crate::NgramModel) is fitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NgramSettings {
    /// How text is split into words.
    pub tokenizer: Tokenizer,
    /// The groups of features.
    pub groups: Vec<NgramGroup>,
    /// The classifier. Its `cost` is for documents of one tweet: a feed is less noisy, so the
    /// cost is multiplied by the fourth root of the mean number of tweets in a document.
    pub svm: SvmSettings,
    /// How many folds give the held-out scores that calibrate the probabilities.
    pub folds: usize,
}

impl Default for NgramSettings {
    /// The paper's six groups, over tokens that include punctuation and emoji.
    fn default() -> Self {
        Self {
            tokenizer: Tokenizer::Tweet,
            groups: vec![
                NgramGroup::new(Unit::Word, 1, 5_000),
                NgramGroup::new(Unit::Word, 2, 2_000),
                NgramGroup::new(Unit::Word, 3, 1_000),
                NgramGroup::new(Unit::Character, 3, 2_000),
                NgramGroup::new(Unit::Character, 4, 3_000),
                NgramGroup::new(Unit::Character, 5, 5_000),
            ],
            svm: SvmSettings::default(),
            folds: 3,
        }
    }
}

impl NgramSettings {
    /// The paper's settings: words only, with no punctuation or emoji. Word n-grams of order 1, 2
    /// and 3 keep 5,000, 2,000 and 1,000; character n-grams of order 3, 4 and 5 keep 2,000, 3,000
    /// and 5,000.
    pub fn paper() -> Self {
        Self {
            tokenizer: Tokenizer::Words,
            ..Self::default()
        }
    }

    /// Nearly every short n-gram, which does a little better on single tweets and scores more slowly.
    pub fn wide() -> Self {
        let words = (1..=2).map(|order| NgramGroup::new(Unit::Word, order, 50_000));
        let characters = (2..=6).map(|order| NgramGroup::new(Unit::Character, order, 50_000));
        Self {
            groups: words.chain(characters).collect(),
            svm: SvmSettings {
                cost: 0.05,
                ..SvmSettings::default()
            },
            folds: 5,
            ..Self::default()
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let groups_are_valid = (1..=MAX_GROUPS).contains(&self.groups.len());
        require(groups_are_valid, "groups", "a list of 1 to 32 groups")?;
        for group in &self.groups {
            require(
                (1..=MAX_ORDER).contains(&group.order),
                "order",
                "from 1 to 8",
            )?;
            require(group.keep > 0, "keep", "at least 1")?;
        }
        self.svm.check()
    }

    pub(super) fn uses(&self, unit: Unit) -> bool {
        self.groups.iter().any(|group| group.unit == unit)
    }
}
