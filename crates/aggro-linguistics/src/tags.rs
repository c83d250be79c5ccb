//! Coarse and fine part-of-speech tags.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of the 17 universal parts of speech of Universal Dependencies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CoarseTag {
    /// `ADJ`
    Adjective,
    /// `ADP`: a preposition or a postposition.
    Adposition,
    /// `ADV`
    Adverb,
    /// `AUX`
    Auxiliary,
    /// `CCONJ`
    CoordinatingConjunction,
    /// `DET`
    Determiner,
    /// `INTJ`
    Interjection,
    /// `NOUN`
    Noun,
    /// `NUM`
    Numeral,
    /// `PART`
    Particle,
    /// `PRON`
    Pronoun,
    /// `PROPN`
    ProperNoun,
    /// `PUNCT`
    Punctuation,
    /// `SCONJ`
    SubordinatingConjunction,
    /// `SYM`
    Symbol,
    /// `VERB`
    Verb,
    /// `X`
    Other,
}

impl CoarseTag {
    /// The number of coarse tags.
    pub const COUNT: usize = 17;

    /// Every tag, each at its [`index`](Self::index).
    pub const ALL: [Self; Self::COUNT] = [
        Self::Adjective,
        Self::Adposition,
        Self::Adverb,
        Self::Auxiliary,
        Self::CoordinatingConjunction,
        Self::Determiner,
        Self::Interjection,
        Self::Noun,
        Self::Numeral,
        Self::Particle,
        Self::Pronoun,
        Self::ProperNoun,
        Self::Punctuation,
        Self::SubordinatingConjunction,
        Self::Symbol,
        Self::Verb,
        Self::Other,
    ];

    /// The tag's place in [`ALL`](Self::ALL). Model files hold it, so it never changes.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The name that treebanks use, such as `NOUN`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; CoarseTag::COUNT] = [
            "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
            "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
        ];
        NAMES[self.index()]
    }

    /// The tag of this name, in any letter case. `CONJ` is the older name of `CCONJ`.
    pub fn from_name(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("CONJ") {
            return Some(Self::CoordinatingConjunction);
        }
        Self::ALL
            .into_iter()
            .find(|tag| tag.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for CoarseTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A subdivision of a coarse tag, such as the past participle among verbs.
///
/// Fine tags come from the treebanks, so one has a meaning only for the tagger that gave it:
/// [`Tagger::fine_names`](crate::Tagger::fine_names) names them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FineTag(pub(crate) u16);

impl FineTag {
    /// The tag's place among its tagger's fine tags.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}
