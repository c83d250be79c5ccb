//! SentiWordNet 3.0, reduced to one polarity a word.

use std::path::Path;

use aggro_store::{Reader, Stored, Writer};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::lines::{parse_lines, parse_score, quoted, unquoted};

const FORMAT: &str =
    "SentiWordNet's tab-separated columns: POS, ID, PosScore, NegScore, SynsetTerms, Gloss";

/// How far one score must lead the other for a word not to be neutral. SentiWordNet's scores
/// move in steps of 0.125, so this asks for nearly a step over the word's senses as a whole.
const LEAST_LEAD: f32 = 0.1;

/// How positive and how negative a word is, each from 0 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Polarity {
    /// The positive score.
    pub positive: f32,
    /// The negative score.
    pub negative: f32,
}

/// The side that a word or an emoticon takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sentiment {
    /// More positive than negative.
    Positive,
    /// More negative than positive.
    Negative,
    /// Neither side leads.
    Neutral,
}

impl Polarity {
    /// What is left of 1 after the two scores.
    pub fn objective(self) -> f32 {
        (1.0 - self.positive - self.negative).max(0.0)
    }

    /// The side that leads by 0.1 or more.
    pub fn sentiment(self) -> Sentiment {
        match self.positive - self.negative {
            lead if lead >= LEAST_LEAD => Sentiment::Positive,
            lead if lead <= -LEAST_LEAD => Sentiment::Negative,
            _ => Sentiment::Neutral,
        }
    }
}

/// The polarity of words, from a file in SentiWordNet 3.0's format.
///
/// A word's polarity is the mean over its senses in every part of speech, where sense *n* weighs
/// 1/*n*, since WordNet lists the commonest sense first.
#[derive(Debug, Clone, PartialEq)]
pub struct PolarityLexicon {
    words: FxHashMap<Box<str>, Polarity>,
}

/// Weighted sums over the senses of one word.
#[derive(Default)]
struct Senses {
    positive: f64,
    negative: f64,
    weight: f64,
}

impl PolarityLexicon {
    /// Reads a SentiWordNet file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut senses = FxHashMap::default();
        parse_lines(path, |line| add_synset(line, &mut senses))?;
        if senses.is_empty() {
            return Err(Error::Empty {
                path: path.to_owned(),
                expected: FORMAT,
            });
        }
        let mean = |sums: Senses| Polarity {
            positive: (sums.positive / sums.weight) as f32,
            negative: (sums.negative / sums.weight) as f32,
        };
        Ok(Self {
            words: senses
                .into_iter()
                .map(|(word, sums)| (word, mean(sums)))
                .collect(),
        })
    }

    /// The polarity of a word in lower case, as tokens are. The words of a phrase are joined by `_`.
    pub fn get(&self, word: &str) -> Option<Polarity> {
        self.words.get(word).copied()
    }

    /// The number of words and phrases.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there is no word.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

fn add_synset(line: &str, words: &mut FxHashMap<Box<str>, Senses>) -> Result<(), String> {
    // The official file ends with a row of empty cells and one `#`.
    let cells = line.split('\t').map(unquoted);
    let first = cells.clone().find(|cell| !cell.is_empty());
    if first.is_none_or(|cell| cell.starts_with('#')) {
        return Ok(());
    }
    let mut columns = cells.skip(2);
    let (Some(positive), Some(negative), Some(terms)) =
        (columns.next(), columns.next(), columns.next())
    else {
        return Err(format!("expected {FORMAT}; found {}", quoted(line)));
    };
    if positive.eq_ignore_ascii_case("PosScore") && negative.eq_ignore_ascii_case("NegScore") {
        return Ok(());
    }
    let (positive, negative) = (score(positive, "PosScore")?, score(negative, "NegScore")?);
    if terms.is_empty() {
        return Err("SynsetTerms is empty; expected terms such as good#1".to_owned());
    }
    for term in terms.split_whitespace() {
        let (word, sense) = term
            .rsplit_once('#')
            .and_then(|(word, sense)| Some((word, sense.parse::<u32>().ok()?)))
            .filter(|&(word, sense)| !word.is_empty() && sense > 0)
            .ok_or_else(|| {
                format!(
                    "the term {} should be a word and its sense, as in good#1",
                    quoted(term)
                )
            })?;
        let weight = 1.0 / f64::from(sense);
        let sums = words
            .entry(aggro_text::normalize(word).to_lowercase().into())
            .or_default();
        sums.positive += weight * positive;
        sums.negative += weight * negative;
        sums.weight += weight;
    }
    Ok(())
}

fn score(text: &str, column: &str) -> Result<f64, String> {
    parse_score(text)
        .map(f64::from)
        .filter(|score| (0.0..=1.0).contains(score))
        .ok_or_else(|| {
            format!(
                "{column} is {}; expected a number from 0 to 1",
                quoted(text)
            )
        })
}

impl Stored for PolarityLexicon {
    fn store(&self, out: &mut Writer) {
        let mut entries: Vec<_> = self.words.iter().collect();
        entries.sort_unstable_by_key(|&(word, _)| word);
        let scores: Vec<f32> = entries
            .iter()
            .flat_map(|(_, scores)| [scores.positive, scores.negative])
            .collect();
        out.strings("words", entries.iter().map(|(word, _)| word));
        out.array("scores", &scores);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let words = from.strings("words")?;
        let scores = from.array::<f32>("scores")?;
        if scores.len() != 2 * words.len() || !scores.iter().all(|s| (0.0..=1.0).contains(s)) {
            return Err(from.invalid("each word needs two polarity scores from 0 to 1"));
        }
        let polarities = scores
            .as_chunks()
            .0
            .iter()
            .map(|&[positive, negative]| Polarity { positive, negative });
        Ok(Self {
            words: words.into_iter().map(Into::into).zip(polarities).collect(),
        })
    }
}
