//! Explains a network, which has no weight for each feature, by leaving out a part at a time.

use std::ops::Range;

use aggro_linear::Evidence;
use aggro_text::{Document, Tokenizer};
use rayon::prelude::*;

/// Longer documents are cut into this many runs, so that the cost stays linear in their length.
const MOST_PARTS: usize = 100;
/// How much of a part's text names it.
const QUOTED_CHARACTERS: usize = 80;

/// The tokens of a tweet, or the tweets of a feed, whose omission most changes the log-odds.
pub(crate) fn explain(
    document: Document<'_>,
    limit: usize,
    probability: impl Fn(Document<'_>) -> f32 + Sync,
) -> Vec<Evidence> {
    let whole = log_odds(probability(document));
    let weigh = |kind: &str, part: &str, rest: Document<'_>| {
        let quoted: String = part.chars().take(QUOTED_CHARACTERS).collect();
        Evidence {
            feature: format!("{kind} {quoted:?}"),
            weight: whole - log_odds(probability(rest)),
        }
    };
    let mut evidence: Vec<Evidence> = match document {
        Document::Tweet(text) => {
            let tokens = Tokenizer::Tweet.tokenize(text);
            let spans: Vec<Range<usize>> = tokens.iter().map(|token| token.span).collect();
            runs(spans.len())
                .map(|run| {
                    let (start, end) = (spans[run.start].start, spans[run.end - 1].end);
                    let rest = format!("{} {}", &text[..start], &text[end..]);
                    let kind = if run.len() == 1 { "word" } else { "words" };
                    weigh(kind, &text[start..end], Document::Tweet(&rest))
                })
                .collect()
        }
        Document::Feed(tweets) => runs(tweets.len())
            .map(|run| {
                let rest = [&tweets[..run.start], &tweets[run.end..]].concat();
                let kind = match run.len() {
                    1 => "tweet".to_owned(),
                    count => format!("{count} tweets from"),
                };
                weigh(&kind, &tweets[run.start], Document::Feed(&rest))
            })
            .collect(),
    };
    evidence.retain(|part| part.weight != 0.0);
    evidence.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    evidence.truncate(limit);
    evidence
}

fn runs(count: usize) -> impl ParallelIterator<Item = Range<usize>> {
    let length = count.div_ceil(MOST_PARTS).max(1);
    (0..count)
        .into_par_iter()
        .step_by(length)
        .map(move |start| start..count.min(start + length))
}

/// Bounded, because a sure network's probability rounds to 0 or 1.
fn log_odds(probability: f32) -> f32 {
    let probability = probability.clamp(f32::EPSILON, 1.0 - f32::EPSILON);
    (probability / (1.0 - probability)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds_insult(document: Document<'_>) -> f32 {
        let found = document.tweets().any(|tweet| tweet.contains("idiota"));
        if found { 0.9 } else { 0.5 }
    }

    #[test]
    fn the_deciding_word_gets_the_whole_change_in_log_odds() {
        let evidence = explain(Document::Tweet("¡qué idiota eres!"), 5, finds_insult);
        assert_eq!(evidence.len(), 1);
        assert_eq!(evidence[0].feature, r#"word "idiota""#);
        assert!((evidence[0].weight - 9.0_f32.ln()).abs() < 1e-5);
    }

    #[test]
    fn a_long_feed_is_weighed_in_runs() {
        let mut tweets: Vec<String> = (0..250).map(|n| format!("hola {n}")).collect();
        tweets[100] = "idiota".to_owned();
        let evidence = explain(Document::Feed(&tweets), 5, finds_insult);
        assert_eq!(evidence[0].feature, r#"3 tweets from "hola 99""#);
    }
}
