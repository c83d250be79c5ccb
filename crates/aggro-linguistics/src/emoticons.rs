//! A lexicon of emoticons in AFINN's format.

use std::collections::BTreeMap;
use std::path::Path;

use aggro_store::{Reader, Stored, Writer};
use aggro_text::{Tokenizer, Tokens};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::lines::{parse_lines, parse_score, quoted, unquoted};

const FORMAT: &str = "an emoticon, a tab and its score on each line";

/// The most tokens that one entry of an emoticon lexicon may split into.
pub const MAX_EMOTICON_TOKENS: usize = 32;

/// The scores of emoticons and emoji: above zero is positive, below it negative.
///
/// Entries go through [`Tokenizer::Tweet`], so they match whatever it makes of a text. Entries
/// that it makes equal, such as `:P` and `:p`, share their mean score.
#[derive(Debug, Clone, PartialEq)]
pub struct EmoticonLexicon {
    /// By an entry's tokens, joined by spaces. The leading tokens of a longer entry are here too,
    /// with no score, so that a search knows when to go on.
    entries: FxHashMap<Box<str>, Option<f32>>,
}

impl EmoticonLexicon {
    /// Reads a file with an emoticon, a tab and a score on each line.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut scores = BTreeMap::<String, Vec<f32>>::new();
        parse_lines(path, |line| {
            // A comment needs the space, since `#-)` is a face.
            if !line.starts_with("# ") {
                let (key, score) = parse_entry(line)?;
                scores.entry(key).or_default().push(score);
            }
            Ok(())
        })?;
        if scores.is_empty() {
            return Err(Error::Empty {
                path: path.to_owned(),
                expected: FORMAT,
            });
        }
        let mean = |scores: Vec<f32>| scores.iter().map(|s| s / scores.len() as f32).sum();
        Ok(Self::new(
            scores.into_iter().map(|(key, scores)| (key, mean(scores))),
        ))
    }

    fn new(scores: impl Iterator<Item = (String, f32)>) -> Self {
        let mut entries = FxHashMap::default();
        for (key, score) in scores {
            for (end, _) in key.match_indices(' ') {
                entries.entry(key[..end].into()).or_default();
            }
            entries.insert(key.into(), Some(score));
        }
        Self { entries }
    }

    /// The score of one emoticon, spelled as in a tweet.
    pub fn get(&self, emoticon: &str) -> Option<f32> {
        *self
            .entries
            .get(Tokenizer::Tweet.tokenize(emoticon).joined())?
    }

    /// The score of each emoticon among the tokens, in order.
    ///
    /// An entry of several tokens matches only where no space parts them, and the longest wins.
    pub fn scores<'a>(&'a self, tokens: &'a Tokens) -> impl Iterator<Item = f32> + 'a {
        let joined = tokens.joined();
        let mut rest = tokens.iter();
        let mut start = 0;
        std::iter::from_fn(move || {
            while let Some(first) = rest.next() {
                let mut end = start + first.text.len();
                let mut best = (None, end);
                let (mut ahead, mut last) = (rest.clone(), first.span.end);
                while let Some(&score) = self.entries.get(&joined[start..end]) {
                    if score.is_some() {
                        best = (score, end);
                        rest = ahead.clone();
                    }
                    let Some(next) = ahead.next().filter(|next| next.span.start <= last) else {
                        break;
                    };
                    (end, last) = (end + 1 + next.text.len(), next.span.end);
                }
                start = best.1 + 1;
                if best.0.is_some() {
                    return best.0;
                }
            }
            None
        })
    }

    /// The number of emoticons.
    pub fn len(&self) -> usize {
        self.entries.values().flatten().count()
    }

    /// Whether there is no emoticon.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

fn parse_entry(line: &str) -> Result<(String, f32), String> {
    let expected = || format!("expected {FORMAT}; found {}", quoted(line));
    let (emoticon, score) = line.rsplit_once(char::is_whitespace).ok_or_else(expected)?;
    // `"_"` is a face too, so its quotation marks go only if the score has them as well.
    let emoticon = if score.starts_with('"') {
        unquoted(emoticon)
    } else {
        emoticon.trim_end()
    };
    let score = parse_score(unquoted(score)).ok_or_else(expected)?;
    if emoticon.contains(char::is_whitespace) {
        return Err(expected());
    }
    let tokens = Tokenizer::Tweet.tokenize(emoticon);
    if !(1..=MAX_EMOTICON_TOKENS).contains(&tokens.len()) {
        return Err(format!(
            "{} makes {} tokens; an emoticon may make 1 to {MAX_EMOTICON_TOKENS}",
            quoted(emoticon),
            tokens.len()
        ));
    }
    Ok((tokens.joined().to_owned(), score))
}

impl Stored for EmoticonLexicon {
    fn store(&self, out: &mut Writer) {
        let scores: BTreeMap<&str, f32> = self
            .entries
            .iter()
            .filter_map(|(key, score)| Some((&**key, (*score)?)))
            .collect();
        out.strings("emoticons", scores.keys());
        out.array("scores", &scores.into_values().collect::<Vec<_>>());
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let keys = from.strings("emoticons")?;
        let scores = from.array::<f32>("scores")?;
        if keys.len() != scores.len() || !scores.iter().all(|score| score.is_finite()) {
            return Err(from.invalid("each emoticon needs one finite score"));
        }
        if keys
            .iter()
            .any(|key| key.split(' ').count() > MAX_EMOTICON_TOKENS)
        {
            return Err(from.invalid("an emoticon has too many tokens"));
        }
        Ok(Self::new(keys.into_iter().zip(scores)))
    }
}
