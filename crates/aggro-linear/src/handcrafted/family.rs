//! The families of handcrafted features, and their names.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A family of handcrafted features. Its [`name`](Self::name) is what the command line and model
/// files call it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
#[non_exhaustive]
pub enum Family {
    /// The mean number of tokens in a tweet.
    TokenCount,
    /// Sequences of characters, as they were written.
    CharacterNgrams,
    /// Sequences of tokens.
    WordNgrams,
    /// Sequences of lemmas. Needs a tagger.
    LemmaNgrams,
    /// Characters that repeat, as in `sooo`, `!!` and `jaja`.
    Repetitions,
    /// The mean number of mentions in a tweet.
    Mentions,
    /// The mean number of hashtags in a tweet.
    Hashtags,
    /// The shares of tweets that end with `?` and with `!`.
    FinalPunctuation,
    /// Sequences of coarse part-of-speech tags. Needs a tagger.
    CoarseNgrams,
    /// Sequences of fine part-of-speech tags. Needs a tagger.
    FineNgrams,
    /// Each coarse tag's share of the tokens. Needs a tagger.
    CoarseDistribution,
    /// Whether there are positive emoticons, and negative ones. Needs an emoticon lexicon.
    Emoticons,
    /// Sequences of the lemmas' polarities, such as `ABSENT POS POS`. Needs a polarity lexicon.
    PolarityNgrams,
    /// An adjective or adverb with the polarity of a lemma up to two tokens later, such as
    /// `not_POS`. Needs a tagger and a polarity lexicon.
    PolarityModifiers,
    /// The percentages of positive, negative and neutral lemmas, each to the nearest 5. Needs a
    /// polarity lexicon.
    PolarityDistribution,
    /// Whether positive or negative lemmas are the more frequent. Needs a polarity lexicon.
    MostFrequentPolarity,
    /// The mean vectors of the nouns, the adjectives and the verbs, each with a flag for when there
    /// is none. Needs a tagger.
    MeanVectors,
}

impl Family {
    /// Every family, in the paper's order.
    pub const ALL: &[Self] = &[
        Self::TokenCount,
        Self::CharacterNgrams,
        Self::WordNgrams,
        Self::LemmaNgrams,
        Self::Repetitions,
        Self::Mentions,
        Self::Hashtags,
        Self::FinalPunctuation,
        Self::CoarseNgrams,
        Self::FineNgrams,
        Self::CoarseDistribution,
        Self::Emoticons,
        Self::PolarityNgrams,
        Self::PolarityModifiers,
        Self::PolarityDistribution,
        Self::MostFrequentPolarity,
        Self::MeanVectors,
    ];

    /// Such as `lemma-ngrams`. [`str::parse`] reads it back.
    pub fn name(self) -> &'static str {
        match self {
            Self::TokenCount => "token-count",
            Self::CharacterNgrams => "character-ngrams",
            Self::WordNgrams => "word-ngrams",
            Self::LemmaNgrams => "lemma-ngrams",
            Self::Repetitions => "repetitions",
            Self::Mentions => "mentions",
            Self::Hashtags => "hashtags",
            Self::FinalPunctuation => "final-punctuation",
            Self::CoarseNgrams => "coarse-ngrams",
            Self::FineNgrams => "fine-ngrams",
            Self::CoarseDistribution => "coarse-distribution",
            Self::Emoticons => "emoticons",
            Self::PolarityNgrams => "polarity-ngrams",
            Self::PolarityModifiers => "polarity-modifiers",
            Self::PolarityDistribution => "polarity-distribution",
            Self::MostFrequentPolarity => "most-frequent-polarity",
            Self::MeanVectors => "mean-vectors",
        }
    }

    pub(super) fn needs_tagger(self) -> bool {
        matches!(
            self,
            Self::LemmaNgrams
                | Self::CoarseNgrams
                | Self::FineNgrams
                | Self::CoarseDistribution
                | Self::PolarityModifiers
                | Self::MeanVectors
        )
    }

    pub(super) fn needs_polarity(self) -> bool {
        matches!(
            self,
            Self::PolarityNgrams
                | Self::PolarityModifiers
                | Self::PolarityDistribution
                | Self::MostFrequentPolarity
        )
    }

    pub(super) fn needs_emoticons(self) -> bool {
        self == Self::Emoticons
    }

    /// The names of `families`, with commas between.
    pub(super) fn list(families: &[Self]) -> String {
        let names: Vec<&str> = families.iter().map(|family| family.name()).collect();
        names.join(", ")
    }
}

/// A name that no [`Family`] has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no family of features is called {0:?}; choose among {all}", all = Family::list(Family::ALL))]
pub struct UnknownFamily(String);

impl FromStr for Family {
    type Err = UnknownFamily;

    /// Takes a name in any letter case, with `-` or `_` between its words.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let wanted = name.trim().replace('_', "-");
        let mut families = Self::ALL.iter().copied();
        let found = families.find(|family| family.name().eq_ignore_ascii_case(&wanted));
        found.ok_or_else(|| UnknownFamily(name.to_owned()))
    }
}

impl TryFrom<String> for Family {
    type Error = UnknownFamily;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl From<Family> for &str {
    fn from(family: Family) -> Self {
        family.name()
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
