//! Explains any classifier by leaving out one part of a document at a time.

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

/// The tokens of a tweet, in order, each with how far each score falls without it.
pub(crate) fn weigh_tokens(text: &str, score: Scorer<'_>) -> Vec<(Range<usize>, Vec<f32>)> {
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
    let without = |part: &Range<usize>| format!("{} {}", &text[..part.start], &text[part.end..]);
    let weights = falls(
        Document::Tweet(text),
        &parts,
        without,
        |rest| Document::Tweet(rest),
        score,
    );
    parts.into_iter().zip(weights).collect()
}

/// The tokens of a tweet, or the tweets of a feed, whose omission most changes the log-odds.
pub(crate) fn explain(document: Document<'_>, limit: usize, score: Scorer<'_>) -> Vec<Evidence> {
    let name = |kind: &str, part: &str| {
        format!(
            "{kind} {:?}",
            part.chars().take(QUOTED_CHARACTERS).collect::<String>()
        )
    };
    match document {
        Document::Tweet(text) => Evidence::heaviest(
            weigh_tokens(text, score)
                .into_iter()
                .map(|(part, falls)| (part, falls[0])),
            limit,
            |part| {
                name(
                    if text[part.clone()].contains(' ') {
                        "words"
                    } else {
                        "word"
                    },
                    &text[part],
                )
            },
        ),
        Document::Feed(tweets) | Document::TimedFeed(tweets, _) => {
            let parts: Vec<_> = runs(tweets).collect();
            let without =
                |part: &Range<usize>| [&tweets[..part.start], &tweets[part.end..]].concat();
            let weights = falls(
                document,
                &parts,
                without,
                |rest| Document::Feed(rest),
                score,
            );
            Evidence::heaviest(
                parts.iter().zip(weights.iter().map(|falls| falls[0])),
                limit,
                |part| match part.len() {
                    1 => name("tweet", &tweets[part.start]),
                    count => name(&format!("{count} tweets from"), &tweets[part.start]),
                },
            )
        }
    }
}

fn falls<T>(
    whole: Document<'_>,
    parts: &[Range<usize>],
    without: impl Fn(&Range<usize>) -> T,
    as_document: impl Fn(&T) -> Document<'_>,
    score: Scorer<'_>,
) -> Vec<Vec<f32>> {
    let with_all = score(&[whole]);
    let mut falls = Vec::new();
    for parts in parts.chunks(1 + BATCH_BYTES / whole.bytes().max(1)) {
        let rests: Vec<T> = parts.iter().map(&without).collect();
        for with_rest in score(&rests.iter().map(&as_document).collect::<Vec<_>>()).rows() {
            falls.push(
                with_all[0]
                    .iter()
                    .zip(with_rest)
                    .map(|(all, rest)| all - rest)
                    .collect(),
            );
        }
    }
    falls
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
