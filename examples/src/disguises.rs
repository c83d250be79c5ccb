//! The ways in which people hide a word from a filter, to measure detectors against.

use aggro_profile::Tweets;
use aggro_profile::text::{Kind, Tokenizer};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Shorter words are not worth hiding.
const SHORTEST: usize = 4;

/// A way to disguise a word.
#[derive(Clone, Copy, Debug)]
pub enum Disguise {
    /// `puuuta`
    Stretched,
    /// `put4`
    Digits,
    /// `putа`, with a Cyrillic letter.
    LookAlikes,
    /// `p u t a`
    Spaced,
    /// `p*ta`
    Masked,
    /// `estupido`, and `nino`.
    NoAccents,
    /// `🅟🅤🅣🅐`
    Enclosed,
    /// `pu-ta`
    Syllables,
    /// `#puta`
    Hashtag,
    /// Any of the others, chosen for each word.
    Mixed,
}

impl Disguise {
    /// Every one, the mixture last.
    pub const ALL: [Self; 10] = [
        Self::Stretched,
        Self::Digits,
        Self::LookAlikes,
        Self::Spaced,
        Self::Masked,
        Self::NoAccents,
        Self::Enclosed,
        Self::Syllables,
        Self::Hashtag,
        Self::Mixed,
    ];

    /// The tweets with every word of four letters or more in disguise.
    pub fn apply(self, tweets: &Tweets) -> Tweets {
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let texts = tweets.texts().iter().map(|text| {
            let mut text = text.clone();
            let tokens = Tokenizer::Tweet.tokenize(&text);
            let words = tokens
                .iter()
                .filter(|token| token.kind == Kind::Word && token.text.chars().count() >= SHORTEST);
            for word in words.rev() {
                let hidden = self.hide(text[word.span.clone()].chars().collect(), &mut random);
                text.replace_range(word.span, &hidden);
            }
            text
        });
        Tweets::new(texts.zip(tweets.labels()))
    }

    fn hide(self, mut letters: Vec<char>, random: &mut Pcg64Mcg) -> String {
        let place = random
            .random_range(1..letters.len().max(2))
            .min(letters.len() - 1);
        let mut swap = |from: &str, to: &str, chance: f64| {
            for letter in &mut letters {
                let swapped = from.chars().zip(to.chars()).find(|pair| pair.0 == *letter);
                *letter = swapped
                    .filter(|_| random.random_bool(chance))
                    .map_or(*letter, |pair| pair.1);
            }
        };
        match self {
            Self::Digits => swap("aeiostAEIOST", "431057431057", 0.6),
            Self::LookAlikes => swap("aceiopxyABCEHKMOPT", "асеіорхуАВСЕНКМОРТ", 0.6),
            Self::NoAccents => swap("áéíóúüñÁÉÍÓÚÑ", "aeiouunAEIOUN", 1.0),
            Self::Stretched => drop(letters.splice(
                place..place,
                vec![letters[place]; random.random_range(2..6)],
            )),
            Self::Spaced => {
                letters = letters
                    .iter()
                    .flat_map(|&letter| [' ', letter])
                    .skip(1)
                    .collect()
            }
            Self::Masked => letters[place] = '*',
            Self::Enclosed => swap(
                "abcdefghijklmnopqrstuvwxyz",
                "🅐🅑🅒🅓🅔🅕🅖🅗🅘🅙🅚🅛🅜🅝🅞🅟🅠🅡🅢🅣🅤🅥🅦🅧🅨🅩",
                1.0,
            ),
            Self::Syllables => {
                let is_vowel = |letter: char| "aeiouáéíóúAEIOUÁÉÍÓÚ".contains(letter);
                for at in (2..letters.len().saturating_sub(1)).rev() {
                    if !is_vowel(letters[at]) && is_vowel(letters[at + 1]) {
                        letters.insert(at, '-');
                    }
                }
            }
            Self::Hashtag => letters.insert(0, '#'),
            Self::Mixed => {
                return Self::ALL[random.random_range(0..Self::ALL.len() - 1)]
                    .hide(letters, random);
            }
        }
        letters.into_iter().collect()
    }
}
