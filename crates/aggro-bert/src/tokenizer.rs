//! The encoder's own tokeniser.

use std::fmt;

use aggro_text::{Document, normalize};
use tokenizers::EncodeOptions;

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// Its tokenizer.json, which a model file keeps as it is.
    pub json: Vec<u8>,
    /// What opens and closes a sequence: `[CLS]` and `[SEP]`, or their like.
    marks: [u32; 2],
}

impl Tokenizer {
    /// Checks that its ids are below `vocabulary_size`.
    pub fn parse(json: Vec<u8>, vocabulary_size: usize) -> Result<Self, String> {
        let text = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json);
        let inner = tokenizers::from_bytes(text).map_err(|cause| cause.to_string())?;
        // A tokeniser with no token for the unknown fails on this, and not later on a user's text.
        encode(&inner, "a \u{10330}", false).map_err(|cause| cause.to_string())?;
        let marks = encode(&inner, "", true).map_err(|cause| cause.to_string())?;
        let marks: [u32; 2] = marks
            .try_into()
            .map_err(|_| "it does not put a start and an end mark around a text")?;
        let highest = inner
            .get_vocab(true)
            .map(|(_, id)| id)
            .chain(marks)
            .max()
            .unwrap_or(0);
        if highest as usize >= vocabulary_size {
            return Err(format!(
                "its ids reach {highest}, but the encoder has {vocabulary_size} tokens"
            ));
        }
        Ok(Self { inner, json, marks })
    }

    /// A text's tokens, with no marks.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        encode(&self.inner, text, false).unwrap_or_default()
    }

    /// The first `limit` tokens of a document's normalised tweets, with an end mark between tweets.
    pub fn read(&self, document: Document<'_>, limit: usize) -> Vec<u32> {
        let mut tokens = Vec::new();
        for tweet in document.tweets() {
            if tokens.len() >= limit {
                break;
            }
            let more = self.tokens(&normalize(tweet));
            if !tokens.is_empty() && !more.is_empty() {
                tokens.push(self.marks[1]);
            }
            tokens.extend(more);
        }
        tokens.truncate(limit);
        tokens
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

/// A tweet that spells `[SEP]` is text like any other, so special tokens are not looked for.
fn encode(
    tokenizer: &tokenizers::Tokenizer,
    text: &str,
    marks: bool,
) -> tokenizers::Result<Vec<u32>> {
    let options = EncodeOptions::default()
        .without_padding()
        .without_truncation();
    let options = options
        .with_add_special_tokens(marks)
        .with_encode_special_tokens(true);
    let mut tokens = Vec::new();
    tokenizer.encode_into(text, &options, &mut tokens)?;
    Ok(tokens.into_iter().map(u32::from).collect())
}

impl fmt::Debug for Tokenizer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Tokenizer")
            .field("marks", &self.marks)
            .finish_non_exhaustive()
    }
}
