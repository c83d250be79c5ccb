//! Gives disguised words their usual spelling back.

mod codes;
mod cut;
mod foreign;
mod letters;
mod pieces;
mod reader;
mod vocabulary;

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::HashMap;

use self::cut::Cutter;
use self::foreign::Writing;
use self::letters::{is_mixed, is_stretched};
use self::pieces::Pieces;
use self::reader::{Reader, Scratch};
use self::vocabulary::Vocabulary;
use crate::normalize;

/// The most words that [`Unmasker::learn`] keeps.
const MOST_WORDS: usize = 50_000;
/// The longest known word, in bytes, which bounds the search among spaced letters.
const LONGEST_WORD: usize = 32;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Rewrites each word of a text as the known word that it stands for.
///
/// It sees through stretched letters, digits and signs for letters, look-alike letters, spaced
/// letters, syllables, joined words, hashtags, masked letters and missing accents:
///
/// ```
/// use aggro_text::Unmasker;
///
/// let unmasker = Unmasker::new(["eres", "un", "estúpido"].map(String::from).into());
/// for disguised in ["estuuupido", "3stup1d0", "еstúpidо", "e s t u p i d o", "est*pido"] {
///     assert_eq!(unmasker.unmask(&format!("eres un {disguised}")), "eres un estúpido");
/// }
/// assert_eq!(unmasker.unmask("#EresUnEstupido"), "# eres un estúpido");
/// ```
///
/// Words that differ only in their accents become one word. An unknown word is changed only if no
/// language spells it so, or if it is far likelier to be several known words. Codes such as `A55`
/// and initials stay.
#[derive(Clone, Debug)]
pub struct Unmasker {
    vocabulary: Vocabulary,
    cutter: OnceLock<Cutter>,
    writing: OnceLock<Writing>,
}

impl Unmasker {
    /// Knows these lower-case words, the commonest first. Where several fit, the earliest wins.
    pub fn new(words: Vec<String>) -> Self {
        Self {
            vocabulary: Vocabulary::new(words),
            cutter: OnceLock::new(),
            writing: OnceLock::new(),
        }
    }

    /// Knows the words of these texts. A word ranks by the weights of the texts that hold it.
    pub fn learn<'a>(texts: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let mut written = HashMap::<String, usize>::new();
        for (text, weight) in texts {
            for word in Pieces::words(&normalize(text)) {
                *written.entry_ref(word).or_default() += weight;
            }
        }
        let mut counts = HashMap::<String, usize>::new();
        for (word, count) in written {
            *counts.entry(word.to_lowercase()).or_default() += count;
        }
        let is_usual = |word: &str| {
            word.len() <= LONGEST_WORD
                && word.starts_with(char::is_alphabetic)
                && word.chars().all(char::is_alphanumeric)
                && !is_stretched(word)
                && !is_mixed(word)
        };
        let mut words: Vec<_> = counts
            .into_iter()
            .filter(|(word, _)| is_usual(word))
            .map(|(word, count)| (Reverse(count), word))
            .collect();
        words.sort_unstable();
        Self::new(
            words
                .into_iter()
                .take(MOST_WORDS)
                .map(|(_, word)| word)
                .collect(),
        )
    }

    /// The known words, which [`new`](Self::new) takes to make the same unmasker.
    pub fn words(&self) -> &[String] {
        self.vocabulary.words()
    }

    /// The text with each word in its usual spelling.
    pub fn unmask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        SCRATCH.with_borrow_mut(|scratch| {
            Reader::rewrite(self, text, scratch);
            scratch
                .out
                .finish(text)
                .map_or(text.into(), |changed| changed.to_owned().into())
        })
    }

    /// Turns ascending, non-empty byte ranges of [`unmask`](Self::unmask)'s result into those of
    /// `text` that they came from.
    pub fn trace<'a>(&self, text: &str, spans: impl Iterator<Item = &'a mut Range<usize>>) {
        let mut scratch = Scratch::default();
        Reader::rewrite(self, text, &mut scratch);
        scratch
            .out
            .restore(spans.filter(|span| span.start < span.end));
    }

    /// Whether an [unmasked](Self::unmask) text is in a script or a language that the known words
    /// are not, so that a model with these words cannot judge it.
    ///
    /// Another script shows in one word, or in a clause amid known text. Another language in a
    /// known script takes several words, and at least 5,000 known ones. Links, mentions,
    /// emoji and drawn faces count for nothing.
    ///
    /// ```
    /// let unmasker = aggro_text::Unmasker::new(["hola", "amigo"].map(String::from).into());
    /// assert!(unmasker.is_foreign("привет"));
    /// assert!(!unmasker.is_foreign(r"hola ¯\_(ツ)_/¯"));
    /// ```
    pub fn is_foreign(&self, text: &str) -> bool {
        let writing = self.writing.get_or_init(|| Writing::new(&self.vocabulary));
        writing.has_other_script(text)
            || SCRATCH.with_borrow_mut(|scratch| {
                writing.has_other_language(&self.vocabulary, text, &mut scratch.plain)
            })
    }

    fn cutter(&self) -> &Cutter {
        self.cutter.get_or_init(|| Cutter::new(&self.vocabulary))
    }
}
