//! Annotated sentences, and how they line up with the tokens of a tweet.

use std::ops::Range;
use std::path::Path;

use crate::{CoarseTag, Error, conllu};

/// The sentences of one CoNLL-U file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Treebank {
    sentences: Vec<Sentence>,
}

/// A sentence: its text, and its words in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sentence {
    pub(crate) text: String,
    pub(crate) words: Vec<Word>,
}

/// A syntactic word. `don't` is two of them, as is the Spanish `del`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word {
    /// The word as the treebank writes it.
    pub form: String,
    /// Its dictionary form, where the treebank gives one.
    pub lemma: Option<String>,
    /// The UPOS column, or [`CoarseTag::Other`] where that is `_`.
    pub coarse: CoarseTag,
    /// Whether the UPOS column gives a tag. A tagger learns only from sentences where it always does.
    pub is_tagged: bool,
    /// The XPOS column; failing that the coarse tag and the features, as in `NOUN|Number=Plur`.
    pub fine: Option<String>,
    /// Its bytes in the sentence's text. The words of a multiword token all have the token's.
    pub span: Range<usize>,
}

impl Treebank {
    /// Reads a CoNLL-U file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        conllu::read(path.as_ref()).map(Self::new)
    }

    /// A treebank of these sentences, such as a part of another.
    pub fn new(sentences: Vec<Sentence>) -> Self {
        Self { sentences }
    }

    /// The sentences, in the file's order.
    pub fn sentences(&self) -> &[Sentence] {
        &self.sentences
    }

    /// Every word of every sentence.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.sentences.iter().flat_map(Sentence::words)
    }
}

impl Sentence {
    /// The text, rebuilt from the tokens and their `SpaceAfter=No` marks.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The syntactic words. Empty nodes are not among them.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The word that speaks for a token at these bytes of the text: the first that it overlaps
    /// (`do` for `don't`), or the last in a hyphenated compound (`engine` for `search-engine`).
    pub fn word_at(&self, span: Range<usize>) -> Option<&Word> {
        let start = self
            .words
            .partition_point(|word| word.span.end <= span.start);
        let end = self
            .words
            .partition_point(|word| word.span.start < span.end);
        let overlapped = self.words.get(start..end)?;
        if self.text.get(span)?.contains('-') {
            overlapped.last()
        } else {
            overlapped.first()
        }
    }
}
