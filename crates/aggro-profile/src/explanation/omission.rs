//! Explains any classifier by leaving out one part of a document at a time.

use std::borrow::Cow;
use std::ops::Range;

use aggro_learn::{Evidence, Scores};
use aggro_text::{Document, Tokenizer};
use serde::{Deserialize, Serialize};

/// Longer documents are cut into this many runs, so that the cost stays linear in their length.
const MOST_PARTS: usize = 100;
/// About the most text that is scored in one call, since each omission copies the document.
const BATCH_BYTES: usize = 1 << 20;
/// How much of a part's text names it.
const QUOTED_CHARACTERS: usize = 80;

/// A part of a tweet, and how far it raised the score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// Its bytes in the text as it was given.
    #[serde(flatten)]
    pub bytes: Range<usize>,
    /// Its text, as it was written.
    pub text: String,
    /// How far the log-odds fall without it.
    pub weight: f32,
    /// The kind of aggression whose probability falls most without it, if the detector has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
}

impl Span {
    /// All of `text` in parts, each with whether it is one of its `spans`, for highlighting.
    pub fn split<'a>(text: &'a str, spans: &'a [Self]) -> impl Iterator<Item = (&'a str, bool)> {
        let edges = spans
            .iter()
            .flat_map(|span| [span.bytes.start, span.bytes.end]);
        let mut start = 0;
        let parts = edges.chain([text.len()]).map(move |end| {
            text.get(std::mem::replace(&mut start, end)..end)
                .unwrap_or_default()
        });
        parts
            .zip([false, true].into_iter().cycle())
            .filter(|(part, _)| !part.is_empty())
    }
}

/// A row for each of some documents: the log-odds of what is to be explained, then anything else.
pub(crate) type Scorer<'a> = &'a dyn Fn(&[Document<'_>]) -> Scores;

/// Each part of a document, in order, with how far each score falls without it. A part is bytes of a
/// tweet, or tweets of a feed.
pub(crate) type Weighed = Vec<(Range<usize>, Vec<f32>)>;

pub(crate) fn weigh(document: Document<'_>, score: Scorer<'_>) -> Weighed {
    match document {
        Document::Tweet(text) => weigh_tokens(text, score),
        Document::Feed(tweets) | Document::TimedFeed(tweets, _) => {
            let without =
                |part: &Range<usize>| [&tweets[..part.start], &tweets[part.end..]].concat();
            let parts = runs(tweets).collect();
            falls(document, parts, without, |rest| Document::Feed(rest), score)
        }
    }
}

fn weigh_tokens(text: &str, score: Scorer<'_>) -> Weighed {
    let tokens = Tokenizer::Tweet.tokenize(text);
    let mut spans: Vec<Range<usize>> = tokens.iter().map(|token| token.span).collect();
    // One character may stand for several tokens.
    spans.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        last.end = if overlaps { next.end } else { last.end };
        overlaps
    });
    let parts: Vec<_> = runs(&spans)
        .map(|run| spans[run.start].start..spans[run.end - 1].end)
        .collect();
    let without = |part: &Range<usize>| [&text[..part.start], " ", &text[part.end..]].concat();
    falls(
        Document::Tweet(text),
        parts,
        without,
        |rest| Document::Tweet(rest),
        score,
    )
}

/// The parts whose omission most changes the first score.
pub(crate) fn heaviest(document: Document<'_>, weighed: &Weighed, limit: usize) -> Vec<Evidence> {
    let name = |part: &Range<usize>| {
        let (kind, text): (Cow<'_, str>, _) = match document {
            Document::Tweet(text) => {
                let text = &text[part.clone()];
                (
                    if text.contains(' ') { "words" } else { "word" }.into(),
                    text,
                )
            }
            _ => {
                let first = document.tweets().nth(part.start).unwrap_or_default();
                match part.len() {
                    1 => ("tweet".into(), first),
                    count => (format!("{count} tweets from").into(), first),
                }
            }
        };
        let cut = text.char_indices().nth(QUOTED_CHARACTERS);
        format!("{kind} {:?}", &text[..cut.map_or(text.len(), |cut| cut.0)])
    };
    Evidence::heaviest(
        weighed.iter().map(|(part, falls)| (part, falls[0])),
        limit,
        name,
    )
}

/// The whole is scored in one batch with its omissions, which share most of its steps.
fn falls<T>(
    whole: Document<'_>,
    parts: Vec<Range<usize>>,
    without: impl Fn(&Range<usize>) -> T,
    as_document: impl Fn(&T) -> Document<'_>,
    score: Scorer<'_>,
) -> Weighed {
    let (mut with_all, mut falls) = (None, Vec::new());
    for parts in parts.chunks(1 + BATCH_BYTES / whole.bytes().max(1)) {
        let rests: Vec<T> = parts.iter().map(&without).collect();
        let first = with_all.is_none().then_some(whole).into_iter();
        let scores = score(
            &first
                .chain(rests.iter().map(&as_document))
                .collect::<Vec<_>>(),
        );
        let with_all = with_all.get_or_insert_with(|| scores[0].to_vec());
        for with_rest in scores.rows().skip(scores.len() - parts.len()) {
            falls.push(
                with_all
                    .iter()
                    .zip(with_rest)
                    .map(|(all, rest)| all - rest)
                    .collect(),
            );
        }
    }
    parts.into_iter().zip(falls).collect()
}

fn runs<T>(items: &[T]) -> impl Iterator<Item = Range<usize>> {
    let length = items.len().div_ceil(MOST_PARTS).max(1);
    (0..items.len())
        .step_by(length)
        .map(move |start| start..items.len().min(start + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain(document: Document<'_>, limit: usize, score: Scorer<'_>) -> Vec<Evidence> {
        heaviest(document, &weigh(document, score), limit)
    }

    fn finds_insult(documents: &[Document<'_>]) -> Scores {
        let found =
            |document: &Document<'_>| document.tweets().any(|tweet| tweet.contains("idiota"));
        Scores::from_rows(
            1,
            documents
                .iter()
                .map(|document| [2.0 * f32::from(found(document))]),
        )
    }

    #[test]
    fn the_deciding_word_gets_the_whole_change_in_log_odds() {
        let evidence = explain(Document::Tweet("¡qué idiota eres ½!"), 5, &finds_insult);
        assert_eq!(evidence.len(), 1);
        assert_eq!(
            (&*evidence[0].feature, evidence[0].weight),
            (r#"word "idiota""#, 2.0)
        );
    }

    #[test]
    fn a_long_feed_is_weighed_in_runs() {
        let mut tweets: Vec<String> = (0..250).map(|n| format!("hola {n}")).collect();
        tweets[100] = "idiota".to_owned();
        let evidence = explain(Document::Feed(&tweets), 5, &finds_insult);
        assert_eq!(evidence[0].feature, r#"3 tweets from "hola 99""#);
    }
}
