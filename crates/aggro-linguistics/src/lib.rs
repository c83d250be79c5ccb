//! A part-of-speech tagger and lemmatiser for tweets, and polarity and emoticon lexicons.
//!
//! The crate ships no linguistic data. A [`Tagger`] is trained, in about a second, on CoNLL-U
//! [`Treebank`]s that you name, and goes into a model file like any other part of a model.
//!
//! ```
//! use aggro_linguistics::{CoarseTag, PolarityLexicon, Sentiment, TaggerSettings, Treebank};
//! use aggro_progress::Progress;
//! use aggro_text::Tokenizer;
//!
//! let treebank = Treebank::read("tests/fixtures/english.conllu")?;
//! let tagger = TaggerSettings::default().fit(&[treebank], &Progress::default())?;
//!
//! let annotations = tagger.tag(&Tokenizer::Tweet.tokenize("@ana the goats climbed a nice wall"));
//! let lemmas: Vec<&str> = annotations.iter().map(|token| token.lemma).collect();
//! assert_eq!(lemmas, ["<user>", "the", "goat", "climb", "a", "nice", "wall"]);
//! assert_eq!(annotations.iter().nth(3).map(|token| token.coarse), Some(CoarseTag::Verb));
//!
//! let polarity = PolarityLexicon::read("tests/fixtures/polarity.txt")?;
//! assert_eq!(polarity.get("nice").map(|scores| scores.sentiment()), Some(Sentiment::Positive));
//! # Ok::<(), aggro_linguistics::Error>(())
//! ```

mod conllu;
mod emoticons;
mod error;
mod lines;
mod polarity;
mod tagger;
mod tags;
mod treebank;

pub use emoticons::{EmoticonLexicon, MAX_EMOTICON_TOKENS};
pub use error::Error;
pub use polarity::{Polarity, PolarityLexicon, Sentiment};
pub use tagger::{
    Annotation, Annotations, MAX_FINE_TAGS, MAX_TAGGER_EPOCHS, Tagger, TaggerSettings,
};
pub use tags::{CoarseTag, FineTag};
pub use treebank::{Sentence, Treebank, Word};
