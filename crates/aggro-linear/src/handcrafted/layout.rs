//! The columns that each family gets, and how much say they have.

use super::Family;

/// What the symbols of a family's sequences stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Characters,
    /// Entries of the model's vocabulary.
    Strings,
    CoarseTags,
    FineTags,
    Polarities,
}

/// How a family of symbols becomes columns.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ngrams {
    pub alphabet: Alphabet,
    /// What an explanation calls one of them.
    pub label: &'static str,
    /// Each order, with how many of its n-grams χ² keeps.
    pub orders: &'static [(usize, usize)],
}

impl Family {
    /// Nothing for a family that is made of numbers.
    pub(super) fn ngrams(self) -> Option<Ngrams> {
        use Alphabet::*;
        const WORDS: &[(usize, usize)] = &[(1, 10_000), (2, 10_000), (3, 5_000)];
        const TAGS: &[(usize, usize)] = &[(1, 1_000), (2, 2_000), (3, 3_000)];
        const FLAGS: &[(usize, usize)] = &[(1, 2_000)];
        let (alphabet, label, orders): (_, _, &[_]) = match self {
            Self::CharacterNgrams => (
                Characters,
                "characters",
                &[(1, 1_000), (2, 2_000), (3, 5_000), (4, 10_000)],
            ),
            Self::WordNgrams => (Strings, "words", WORDS),
            Self::LemmaNgrams => (Strings, "lemmas", WORDS),
            Self::Repetitions => (Strings, "repetition", FLAGS),
            Self::CoarseNgrams => (CoarseTags, "coarse tags", TAGS),
            Self::FineNgrams => (FineTags, "fine tags", TAGS),
            Self::Emoticons => (Strings, "emoticon", FLAGS),
            Self::PolarityNgrams => (Polarities, "polarities", TAGS),
            Self::PolarityModifiers => (Strings, "modifier", FLAGS),
            Self::PolarityDistribution => (Strings, "lemmas by polarity", FLAGS),
            Self::MostFrequentPolarity => (Strings, "most frequent polarity", FLAGS),
            Self::TokenCount
            | Self::Mentions
            | Self::Hashtags
            | Self::FinalPunctuation
            | Self::CoarseDistribution
            | Self::MeanVectors => return None,
        };
        Some(Ngrams {
            alphabet,
            label,
            orders,
        })
    }

    /// The mean length of each of the family's blocks of columns. A few numbers that were as long
    /// as thousands of n-grams would be all but free of the SVM's regularisation.
    pub(super) fn weight(self) -> f32 {
        match self {
            Self::CharacterNgrams | Self::WordNgrams | Self::LemmaNgrams | Self::MeanVectors => 1.0,
            Self::CoarseNgrams | Self::FineNgrams => 0.5,
            _ => 0.3,
        }
    }
}
