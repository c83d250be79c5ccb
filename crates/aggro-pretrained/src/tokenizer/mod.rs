//! The encoder's own tokeniser.

mod definition;
mod settings;
mod unigram;

use std::borrow::Cow;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use aggro_text::{Document, normalize};
use serde_json::Value;
use tokenizers::EncodeOptions;
use tokenizers::pipeline::Normalize;

use crate::{Config, Error, Files};
use unigram::Unigram;

/// Gives the ids that `AutoTokenizer` in transformers gives, with two exceptions:
///
/// - A text that spells a mark, such as `[SEP]` or `</s>`, is text like any other.
/// - With no tokenizer_config.json, a tokenizer.json is taken as it stands, where transformers
///   would lower-case the text for any BERT.
pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// With this, `inner` only normalises.
    unigram: Option<Unigram>,
    json: Vec<u8>,
    /// What opens and closes a sequence: `[CLS]` and `[SEP]`, or their like.
    marks: [u32; 2],
}

impl Tokenizer {
    /// Reads tokenizer.json, or else vocab.txt, or vocab.json and merges.txt, as
    /// tokenizer_config.json says.
    pub fn read(files: &Files, config: &Config) -> Result<Self, Error> {
        let (path, definition) = definition::read(files, config.family)?;
        upgrade(definition)
            .and_then(|json| Self::parse(json.into_bytes(), config.vocab_size))
            .map_err(|why| Error::damaged(path, why))
    }

    /// Reads what [`json`](Self::json) gave, or any tokenizer.json. Checks that its ids are below
    /// `vocabulary_size`.
    pub fn parse(json: Vec<u8>, vocabulary_size: usize) -> Result<Self, String> {
        let text = str::from_utf8(&json).map_err(|cause| cause.to_string())?;
        let text = text.trim_start_matches('\u{feff}');
        let (unigram, rest) = Unigram::split_from(text).unzip();
        let text = rest.as_deref().unwrap_or(text);
        // The second converts an older format, which is slow even when there is nothing to do.
        let inner =
            guarded(|| tokenizers::from_json(text).or_else(|_| tokenizers::from_str(text)))?;
        // A tokeniser with no token for the unknown fails on this, and not later on a user's text.
        encode(&inner, "a \u{10330}", false)?;
        let marks: [u32; 2] = encode(&inner, "", true)?
            .try_into()
            .map_err(|_| "it does not put a start and an end mark around a text")?;
        let ids = inner.get_vocab(true).map(|(_, id)| id);
        let ids = ids.chain(unigram.as_ref().map(Unigram::highest_id));
        let highest = ids.chain(marks).max().unwrap_or(0);
        if highest as usize >= vocabulary_size {
            return Err(format!(
                "its ids reach {highest}, but the encoder has {vocabulary_size} tokens"
            ));
        }
        Ok(Self {
            inner,
            unigram,
            json,
            marks,
        })
    }

    /// All of it as one tokenizer.json, for a model file to keep.
    pub fn json(&self) -> &[u8] {
        &self.json
    }

    /// A text's tokens, with no marks.
    pub fn tokens(&self, text: &str) -> Result<Vec<u32>, Error> {
        let Some(unigram) = &self.unigram else {
            return encode(&self.inner, text, false).map_err(Error::Tokenize);
        };
        let mut text = Cow::Borrowed(text);
        for step in self.inner.get_normalizers() {
            text = guarded(|| Ok(step.normalize(&text)?.into_owned()))
                .map_err(Error::Tokenize)?
                .into();
        }
        Ok(unigram.tokens(&text))
    }

    /// The first `limit` tokens of a document's normalised tweets, with an end mark between tweets.
    pub fn document_tokens(&self, document: Document<'_>, limit: usize) -> Result<Vec<u32>, Error> {
        let mut tokens = Vec::new();
        for tweet in document.tweets() {
            if tokens.len() >= limit {
                break;
            }
            let more = self.tokens(&normalize(tweet))?;
            if !tokens.is_empty() && !more.is_empty() {
                tokens.push(self.marks[1]);
            }
            tokens.extend(more);
        }
        tokens.truncate(limit);
        Ok(tokens)
    }

    /// Tokens between the start and end marks.
    pub fn marked<'a>(&self, tokens: &'a [u32]) -> impl Iterator<Item = u32> + use<'a> {
        let [start, end] = self.marks;
        [start]
            .into_iter()
            .chain(tokens.iter().copied())
            .chain([end])
    }
}

/// Into the library's current format, which then loads with no conversion.
fn upgrade(mut definition: Value) -> Result<String, String> {
    tk_convert::canonicalize_value(&mut definition).map_err(|cause| cause.to_string())?;
    Ok(definition.to_string())
}

/// Special tokens are not looked for in the text.
fn encode(tokenizer: &tokenizers::Tokenizer, text: &str, marks: bool) -> Result<Vec<u32>, String> {
    let options = EncodeOptions::default()
        .without_padding()
        .without_truncation()
        .with_add_special_tokens(marks)
        .with_encode_special_tokens(true);
    let mut tokens = Vec::new();
    guarded(|| tokenizer.encode_into(text, &options, &mut tokens))?;
    Ok(tokens.into_iter().map(u32::from).collect())
}

/// The library trusts a SentencePiece character map, and panics on a damaged one.
fn guarded<T>(work: impl FnOnce() -> tokenizers::Result<T>) -> Result<T, String> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|cause| cause.to_string()),
        Err(_) => Err("its tables are damaged".into()),
    }
}

impl fmt::Debug for Tokenizer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Tokenizer")
            .field("marks", &self.marks)
            .finish_non_exhaustive()
    }
}
