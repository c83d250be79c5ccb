//! When a profiler gives no label, and why.

use std::fmt;

use aggro_text::{Document, Kind, Tokenizer, Tokens};
use serde::{Deserialize, Serialize};

use super::{Familiar, Model, Role, has_text};

/// The fewest tokens, punctuation aside, on which a newly trained profiler names a label. One that
/// learned from very short feeds asks for half the tokens of the median one, and at least 5.
pub const DEFAULT_MIN_TOKENS: usize = 20;
const LOWEST_MIN_TOKENS: usize = 5;

/// Why a profiler gave no label. It serialises in kebab case, as `"other-language"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Abstention {
    /// The feed has fewer tokens than [it asks for](crate::Profiler::with_min_tokens).
    TooLittleText,
    /// The feed is in a language or a script that it did not learn from.
    OtherLanguage,
    /// The messages are far longer than those of any training feed, as another platform's are.
    LongMessages,
    /// Placeholders stand for its names or links, so it was prepared as no training feed was.
    Masked,
    /// The feed has lost its punctuation, which the training feeds had.
    NoPunctuation,
    /// The most probable label does not reach [its threshold](crate::Profiler::with_threshold).
    BelowThreshold,
}

impl fmt::Display for Abstention {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::TooLittleText => "too little text",
            Self::OtherLanguage => "another language",
            Self::LongMessages => "messages too long",
            Self::Masked => "names or links masked",
            Self::NoPunctuation => "no punctuation",
            Self::BelowThreshold => "below the threshold",
        })
    }
}

/// What a profiler asks of a feed before it names a label, beside enough text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Conditions {
    pub familiar: Option<Familiar>,
    /// The least probability of each label, or none at all.
    pub thresholds: Vec<f32>,
}

impl Role {
    /// That of a model that learned from these feeds.
    pub(crate) fn profiler_of(feeds: &[Document<'_>]) -> Self {
        let count = |&feed| count_tokens(feed, 2 * DEFAULT_MIN_TOKENS);
        let mut counts: Vec<_> = feeds.iter().map(count).collect();
        counts.sort_unstable();
        let half = counts.get(counts.len() / 2).map_or(0, |median| median / 2);
        Self::Profiler {
            min_tokens: half.clamp(LOWEST_MIN_TOKENS, DEFAULT_MIN_TOKENS),
        }
    }
}

impl Model {
    /// Why `class`, which has this probability, is not to be given to `document`.
    pub(super) fn abstention(
        &self,
        document: Document<'_>,
        class: usize,
        probability: f32,
    ) -> Option<Abstention> {
        let Role::Profiler { min_tokens } = self.role else {
            return None;
        };
        if !has_text(document) || count_tokens(document, min_tokens) < min_tokens {
            return Some(Abstention::TooLittleText);
        }
        let Conditions {
            familiar,
            thresholds,
        } = &*self.conditions;
        // A probability may round up to 1, which stands for a label that is never given.
        let is_unsure =
            (thresholds.get(class)).is_some_and(|&least| probability < least || least >= 1.0);
        (familiar.as_ref())
            .and_then(|familiar| familiar.objection(document))
            .or(is_unsure.then_some(Abstention::BelowThreshold))
    }
}

/// Punctuation aside. It stops once it has `enough`.
fn count_tokens(document: Document<'_>, enough: usize) -> usize {
    let (mut count, tokens) = (0, &mut Tokens::default());
    for tweet in document.tweets() {
        if count >= enough {
            break;
        }
        Tokenizer::Tweet.tokenize_into(tweet, tokens);
        count += (tokens
            .iter()
            .filter(|token| token.kind != Kind::Punctuation))
        .count();
    }
    count
}
