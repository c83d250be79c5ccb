//! Statistics of the tweets taken together: how they mix, and how each follows on from the last.
//!
//! A person stays with a subject, a conversation or a way of posting for a while, and then moves
//! on. A program draws each tweet afresh, or never moves on.

use super::Tweet;
use aggro_text::Kind;
use std::hash::BuildHasher;

/// Shorter words are mostly articles and the like, which tell of no subject.
const LONG_WORD_BYTES: usize = 4;

/// What is kept of a tweet.
pub(super) struct Outline {
    /// The sorted hashes of its long words and hashtags, and those of its mentions and hashtags.
    subjects: Vec<u64>,
    names: Vec<u64>,
    tokens: usize,
    is_retweet: bool,
    is_reply: bool,
    has_link: bool,
    has_hashtag: bool,
    has_later_mention: bool,
    is_stretched: bool,
    is_short: bool,
}

impl Outline {
    pub fn of(tweet: &Tweet<'_>) -> Self {
        let subjects = (tweet.tokens.iter())
            .filter(|token| matches!(token.kind, Kind::Word | Kind::Hashtag))
            .map(|token| token.text)
            .filter(|word| word.len() >= LONG_WORD_BYTES);
        let later = tweet.tokens.iter().skip(1);
        Self {
            subjects: hashes(subjects),
            names: hashes((tweet.written(Kind::Mention)).chain(tweet.written(Kind::Hashtag))),
            tokens: tweet.tokens.len(),
            is_retweet: tweet.is_retweet(),
            is_reply: tweet.starts_with(Kind::Mention),
            has_link: tweet.count(Kind::Url) > 0.0,
            has_hashtag: tweet.count(Kind::Hashtag) > 0.0,
            has_later_mention: later
                .map(|token| token.kind)
                .any(|kind| kind == Kind::Mention),
            is_stretched: tweet.text.as_bytes().windows(3).any(|run| match *run {
                [b'!' | b'?', b'!' | b'?', _] | [_, b'!' | b'?', b'!' | b'?'] => true,
                [a, b, c] => a.is_ascii_alphabetic() && a == b && b == c,
                _ => false,
            }),
            is_short: tweet.text.split_whitespace().nth(5).is_none(),
        }
    }

    /// One of 32 numbers.
    fn sort(&self) -> u64 {
        let marks = [
            self.is_retweet,
            self.is_reply,
            self.has_link,
            self.has_hashtag,
            self.has_later_mention,
        ];
        marks
            .into_iter()
            .fold(0, |sort, mark| 2 * sort + u64::from(mark))
    }
}

pub(super) const NAMES: [&str; 20] = [
    "share of words shared with the next tweet",
    "share of words shared with distant tweets",
    "words shared with the next tweet, over those with distant ones",
    "lead of the next tweet in sharing a name or hashtag",
    "correlation of length with the next tweet's",
    "clustering of retweets",
    "clustering of replies",
    "clustering of links",
    "clustering of hashtags",
    "share of tweets with the commonest long word",
    "share of tweets with each of the ten commonest long words",
    "share of long words that are in one tweet only",
    "variety in the sorts of tweet",
    "share of the commonest sort of tweet",
    "spread of tweet lengths, over their mean",
    "share of replies with no link",
    "share of own tweets that mention someone in passing",
    "share of own tweets with stretched words or marks",
    "share of own tweets with a link",
    "share of own tweets of under six words",
];

/// In the order of [`NAMES`].
pub(super) fn measure(feed: &[Outline]) -> [f32; NAMES.len()] {
    let apart = |lag: usize| feed.iter().zip(feed.iter().skip(lag.max(1)));
    let words = |lag| {
        mean(apart(lag).map(|(a, b)| {
            shared(&a.subjects, &b.subjects) / (1 + a.subjects.len().min(b.subjects.len())) as f32
        }))
    };
    let names = |lag| mean(apart(lag).map(|(a, b)| shared(&a.names, &b.names).min(1.0)));
    let near = words(1);
    let far = mean([2, 3, 4].into_iter().map(|part| words(feed.len() / part)));
    let clustering = |test: fn(&Outline) -> bool| {
        autocorrelation(&Vec::from_iter(
            feed.iter().map(|each| f32::from(test(each))),
        ))
    };
    let of_own = |test: fn(&Outline) -> bool| {
        let own = feed.iter().filter(|each| !each.is_retweet);
        mean(own.map(|each| f32::from(test(each))))
    };

    let count = feed.len().max(1) as f32;
    let uses = counts(feed.iter().flat_map(|each| each.subjects.iter().copied()));
    let sorts = counts(feed.iter().map(Outline::sort));
    let lengths: Vec<f32> = feed.iter().map(|each| each.tokens as f32).collect();
    let usual = mean(lengths.iter().copied());
    let variance = mean(lengths.iter().map(|length| (length - usual).powi(2)));
    [
        near,
        far,
        (near + 0.01) / (far + 0.01),
        names(1) - names(feed.len() / 2),
        autocorrelation(&lengths),
        clustering(|each| each.is_retweet),
        clustering(|each| each.is_reply),
        clustering(|each| each.has_link),
        clustering(|each| each.has_hashtag),
        uses.first().map_or(0.0, |most| most / count),
        uses.iter().take(10).sum::<f32>() / (10.0 * count),
        mean(uses.iter().map(|&tweets| f32::from(tweets == 1.0))),
        sorts
            .iter()
            .map(|tweets| tweets / count * (count / tweets).ln())
            .sum(),
        sorts.first().map_or(0.0, |most| most / count),
        variance.sqrt() / usual.max(1.0),
        mean(
            feed.iter()
                .map(|each| f32::from(each.is_reply && !each.has_link)),
        ),
        of_own(|each| each.has_later_mention && !each.is_reply),
        of_own(|each| each.is_stretched),
        of_own(|each| each.has_link),
        of_own(|each| each.is_short),
    ]
}

fn hashes<'a>(words: impl Iterator<Item = &'a str>) -> Vec<u64> {
    let mut hashes = Vec::from_iter(words.map(|word| rustc_hash::FxBuildHasher.hash_one(word)));
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

fn shared(some: &[u64], others: &[u64]) -> f32 {
    let is_shared = |hash: &&u64| others.binary_search(hash).is_ok();
    some.iter().filter(is_shared).count() as f32
}

/// How often each distinct item occurs, the commonest first.
fn counts(items: impl Iterator<Item = u64>) -> Vec<f32> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    let mut counts = Vec::from_iter(items.chunk_by(u64::eq).map(|copies| copies.len() as f32));
    counts.sort_unstable_by(|a, b| b.total_cmp(a));
    counts
}

/// 0 for no values.
fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f32::max(count, 1.0)
}

/// Of each value with the next; 0 if all are the same.
fn autocorrelation(values: &[f32]) -> f32 {
    let center = mean(values.iter().copied());
    let squares: f32 = values.iter().map(|value| (value - center).powi(2)).sum();
    let products = (values.windows(2)).map(|pair| (pair[0] - center) * (pair[1] - center));
    products.sum::<f32>() / squares.max(1e-3)
}
