//! The lengths of feed that a model is fitted for, and how a feed is cut to suit them.
//!
//! Statistics shift with the length of a feed. One tweet has no spread, and a thousand repeat
//! their words: to a forest that knows only feeds of a hundred, both look like bots.

use aggro_text::Document;
use std::borrow::Cow;

/// Each length is this many times the one before.
const STEP: usize = 3;

/// The tweets of `document` that are not blank.
pub(crate) fn written(document: Document<'_>) -> Cow<'_, [String]> {
    let has_text = |tweet: &str| !tweet.trim().is_empty();
    match document {
        Document::Feed(tweets) | Document::TimedFeed(tweets, _)
            if document.tweets().all(has_text) =>
        {
            tweets.into()
        }
        _ => (document.tweets().filter(|tweet| has_text(tweet)))
            .map(str::to_owned)
            .collect(),
    }
}

/// The lengths to fit for: 1, 3, 9 and so on, and last the median of `feed_lengths`.
pub(crate) fn ladder(mut feed_lengths: Vec<usize>) -> Vec<usize> {
    feed_lengths.sort_unstable();
    let median = feed_lengths
        .get(feed_lengths.len() / 2)
        .map_or(1, |&median| median.max(1));
    std::iter::successors(Some(1), |length| Some(length * STEP))
        .take_while(|length| 2 * length <= median)
        .chain([median])
        .collect()
}

/// The index of the length in `ladder` that is nearest in ratio to `tweets`.
pub(crate) fn nearest(ladder: &[usize], tweets: usize) -> usize {
    let is_passed =
        |pair: &&[usize]| pair[0].saturating_mul(pair[1]) < tweets.saturating_mul(tweets);
    ladder.windows(2).take_while(is_passed).count()
}

/// `tweets` in runs of about `length`, of sizes that differ by at most one. None if there are none.
pub(crate) fn runs(tweets: &[String], length: usize) -> impl ExactSizeIterator<Item = &[String]> {
    let count = (tweets.len() / length).max(1).min(tweets.len());
    let start = move |run: usize| run * (tweets.len() / count) + run.min(tweets.len() % count);
    (0..count).map(move |run| &tweets[start(run)..start(run + 1)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feed_gets_the_length_nearest_in_ratio() {
        let lengths = ladder(vec![5, 100, 100, 3_000]);
        assert_eq!(lengths, [1, 3, 9, 27, 100]);
        let chosen = [0, 1, 2, 10, 50, 60, 9_000].map(|tweets| lengths[nearest(&lengths, tweets)]);
        assert_eq!(chosen, [1, 1, 3, 9, 27, 100, 100]);
        assert_eq!(ladder(vec![0, 0, 7]), [1]);
    }

    #[test]
    fn runs_cover_the_feed_evenly() {
        let sizes = |tweets| -> Vec<_> {
            runs(&vec![String::new(); tweets], 10)
                .map(<[_]>::len)
                .collect()
        };
        assert_eq!(
            [0, 4, 19, 32].map(sizes),
            [&[][..], &[4], &[19], &[11, 11, 10]]
        );
    }
}
