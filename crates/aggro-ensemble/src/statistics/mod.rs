//! Numbers that describe how a feed is written, whatever it is about and in whatever language.

mod together;

use crate::retweets;
use aggro_text::{Case, Kind, Token, Tokenizer, Tokens};
use std::hash::{BuildHasher, Hash};

/// A tweet as it was written, and its tokens.
struct Tweet<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

impl Tweet<'_> {
    fn count(&self, kind: Kind) -> f32 {
        self.tokens.iter().filter(|t| t.kind == kind).count() as f32
    }

    fn signs(&self, signs: &[char]) -> f32 {
        let marks = self.tokens.iter().filter(|t| t.kind == Kind::Punctuation);
        marks.filter(|token| token.text.starts_with(signs)).count() as f32
    }

    fn words(&self) -> impl Iterator<Item = &Token<'_>> {
        self.tokens.iter().filter(|token| token.kind == Kind::Word)
    }

    fn mean_over_words(&self, measure: impl Fn(&Token<'_>) -> f32) -> f32 {
        self.words().map(measure).sum::<f32>() / self.count(Kind::Word).max(1.0)
    }

    fn starts_with(&self, kind: Kind) -> bool {
        self.tokens.first().is_some_and(|token| token.kind == kind)
    }

    fn ends_with(&self, kind: Kind) -> bool {
        self.tokens.last().is_some_and(|token| token.kind == kind)
    }

    fn is_retweet(&self) -> bool {
        retweets::is_retweet(self.text)
    }

    /// The account that is retweeted or answered.
    fn addressee(&self) -> Option<&str> {
        let has_one = self.is_retweet() || self.starts_with(Kind::Mention);
        self.written(Kind::Mention).next().filter(|_| has_one)
    }

    fn written(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let tokens = self.tokens.iter().filter(move |token| token.kind == kind);
        tokens.map(|token| &self.text[token.span.clone()])
    }
}

type Measure = fn(&Tweet<'_>) -> f32;

/// Amounts in a tweet. The feed gets their mean and their standard deviation.
const AMOUNTS: [(&str, Measure); 14] = [
    ("characters", |t| t.text.chars().count() as f32),
    ("words", |t| t.count(Kind::Word)),
    ("links", |t| t.count(Kind::Url)),
    ("mentions", |t| t.count(Kind::Mention)),
    ("hashtags", |t| t.count(Kind::Hashtag)),
    ("numbers", |t| t.count(Kind::Number)),
    ("emoji", |t| t.count(Kind::Emoji)),
    ("punctuation marks", |t| t.count(Kind::Punctuation)),
    ("exclamations", |t| t.signs(&['!'])),
    ("questions", |t| t.signs(&['?'])),
    ("line breaks", |t| t.text.matches('\n').count() as f32),
    ("word length", |t| {
        t.mean_over_words(|word| word.text.chars().count() as f32)
    }),
    ("share of capitalised words", |t| {
        t.mean_over_words(|word| f32::from(word.case == Case::Capitalized))
    }),
    ("share of upper-case words", |t| {
        t.mean_over_words(|word| f32::from(word.case == Case::Upper))
    }),
];

type Test = fn(&Tweet<'_>) -> bool;

/// Traits that a tweet has or lacks. The feed gets the share of its tweets that have each.
const TRAITS: [(&str, Test); 20] = [
    ("retweets", |t| t.is_retweet()),
    ("replies", |t| t.starts_with(Kind::Mention)),
    ("tweets with a mention", |t| t.count(Kind::Mention) > 0.0),
    ("tweets with an emoticon", |t| t.count(Kind::Emoticon) > 0.0),
    ("tweets with a link that is not secure", |t| {
        t.text.contains("http://")
    }),
    ("tweets that start in lower case", |t| {
        t.text.starts_with(char::is_lowercase)
    }),
    ("tweets that end in a link", |t| t.ends_with(Kind::Url)),
    ("tweets that end in a word", |t| t.ends_with(Kind::Word)),
    ("tweets that end in a full stop", |t| t.text.ends_with('.')),
    ("tweets with a curly apostrophe or quote", |t| {
        t.text.contains(['’', '“'])
    }),
    ("tweets with a comma", |t| t.signs(&[',']) > 0.0),
    ("tweets with a colon, retweets aside", |t| {
        !t.is_retweet() && t.signs(&[':']) > 0.0
    }),
    ("tweets with a dash or a bar", |t| {
        t.signs(&['-', '–', '—', '|']) > 0.0
    }),
    ("tweets with a bracket", |t| t.signs(&['(', '[']) > 0.0),
    ("tweets with a straight quote", |t| t.text.contains('"')),
    ("tweets with three dots", |t| t.text.contains("...")),
    ("tweets that were cut short, retweets aside", |t| {
        !t.is_retweet() && t.text.contains('…')
    }),
    ("tweets with an emoji", |t| t.count(Kind::Emoji) > 0.0),
    ("tweets with no link, mention or hashtag", |t| {
        t.count(Kind::Url) + t.count(Kind::Mention) + t.count(Kind::Hashtag) == 0.0
    }),
    ("tweets of under five words", |t| t.count(Kind::Word) < 5.0),
];

/// Hands over the parts of a tweet that may recur in others.
type Parts = fn(&Tweet<'_>, &mut Seen);

/// Things that recur. The feed gets the share of each that is distinct, and that of the commonest.
const RECURRING: [(&str, Parts); 12] = [
    ("tweets", |t, seen| {
        seen.add_all(t.tokens.iter().map(|token| token.text))
    }),
    ("tweet shapes", |t, seen| {
        seen.add_all(
            t.tokens
                .chunk_by(|a, b| a.kind == b.kind)
                .map(|run| run[0].kind),
        )
    }),
    ("tweet lengths", |t, seen| seen.add(t.text.len())),
    ("first words", |t, seen| {
        seen.add(t.text.split_whitespace().next())
    }),
    ("openings", |t, seen| {
        seen.add_all(t.words().take(2).map(|word| word.text))
    }),
    ("endings", |t, seen| {
        seen.add_all(t.tokens.iter().rev().take(2).map(|token| token.text))
    }),
    ("words", |t, seen| {
        t.words().for_each(|word| seen.add(word.text))
    }),
    ("runs of three tokens", |t, seen| {
        t.tokens
            .windows(3)
            .for_each(|run| seen.add_all(run.iter().map(|token| token.text)))
    }),
    ("mentions", |t, seen| {
        t.written(Kind::Mention).for_each(|name| seen.add(name))
    }),
    ("hashtags", |t, seen| {
        t.written(Kind::Hashtag).for_each(|tag| seen.add(tag))
    }),
    ("retweeted or answered accounts", |t, seen| {
        t.addressee().into_iter().for_each(|name| seen.add(name))
    }),
    ("punctuation patterns", |t, seen| {
        seen.add_all(t.written(Kind::Punctuation))
    }),
];

/// The hashes of what was seen, repeats included.
#[derive(Default)]
struct Seen(Vec<u64>);

impl Seen {
    fn add(&mut self, item: impl Hash) {
        self.0.push(rustc_hash::FxBuildHasher.hash_one(item));
    }

    /// Adds a sequence as one thing.
    fn add_all(&mut self, items: impl Iterator<Item = impl Hash>) {
        let hash = |so_far: u64, item| rustc_hash::FxBuildHasher.hash_one((so_far, item));
        self.0.push(items.fold(1, hash));
    }

    /// The distinct things, and the copies of the commonest, as shares of all that was seen.
    fn shares(mut self) -> [f32; 2] {
        self.0.sort_unstable();
        let copies = self.0.chunk_by(u64::eq).map(<[u64]>::len);
        let counts = [copies.clone().count(), copies.max().unwrap_or(0)];
        counts.map(|count| count as f32 / self.0.len().max(1) as f32)
    }
}

/// How many statistics a feed has. New ones go last, since model files know them by place.
pub(crate) const COUNT: usize =
    2 * AMOUNTS.len() + TRAITS.len() + 2 * RECURRING.len() + together::NAMES.len();

pub(crate) type Statistics = [f32; COUNT];

/// The name of each statistic, in the order of [`measure`].
pub(crate) fn names() -> impl Iterator<Item = String> {
    let amounts = AMOUNTS.iter().flat_map(|(name, _)| {
        ["mean", "spread"].map(|summary| format!("{name} in a tweet, {summary}"))
    });
    let recurring = RECURRING.iter().flat_map(|(name, _)| {
        ["distinct", "the commonest of the"].map(|which| format!("share of {which} {name}"))
    });
    let traits = TRAITS.iter().map(|(name, _)| format!("share of {name}"));
    amounts
        .chain(traits)
        .chain(recurring)
        .chain(together::NAMES.map(String::from))
}

/// The places of the statistics that a new forest may test. The others tell of the export, or of
/// the year, more than of the author.
pub(crate) fn of_the_author() -> Vec<usize> {
    let of_the_export = [
        "characters",
        "line breaks",
        "not secure",
        "curly",
        "cut short",
    ];
    let is_kept = |name: &str| !of_the_export.iter().any(|words| name.contains(words));
    let kept = names().enumerate().filter(|(_, name)| is_kept(name));
    kept.map(|(place, _)| place).collect()
}

/// The statistics of a feed. They are all finite, even for a feed with no tweets.
pub(crate) fn measure(tweets: &[String]) -> Statistics {
    let mut sums = [(0.0f64, 0.0f64); AMOUNTS.len()];
    let mut traits = [0usize; TRAITS.len()];
    let mut seen: [Seen; RECURRING.len()] = Default::default();
    let (mut tokens, mut outlines) = (Tokens::default(), Vec::with_capacity(tweets.len()));
    for text in tweets.iter().map(|text| text.trim()) {
        Tokenizer::Tweet.tokenize_into(text, &mut tokens);
        let tweet = Tweet {
            text,
            tokens: tokens.iter().collect(),
        };
        for ((sum, squares), (_, measure)) in sums.iter_mut().zip(AMOUNTS) {
            let amount = f64::from(measure(&tweet));
            *sum += amount;
            *squares += amount * amount;
        }
        for (count, (_, test)) in traits.iter_mut().zip(TRAITS) {
            *count += usize::from(test(&tweet));
        }
        for (seen, (_, parts)) in seen.iter_mut().zip(RECURRING) {
            parts(&tweet, seen);
        }
        outlines.push(together::Outline::of(&tweet));
    }

    let tweets = tweets.len().max(1) as f64;
    let amounts = sums.into_iter().flat_map(|(sum, squares)| {
        let mean = sum / tweets;
        [mean, (squares / tweets - mean * mean).max(0.0).sqrt()]
    });
    let mut values = amounts
        .chain(traits.map(|count| count as f64 / tweets))
        .map(|value| value as f32)
        .chain(seen.into_iter().flat_map(Seen::shares))
        .chain(together::measure(&outlines));
    std::array::from_fn(|_| values.next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_goes_with_its_name() {
        let feed = [
            "RT @ana: so good http://t.co/a",
            "so good!",
            " @leo no \n",
            "so bad",
        ];
        let values = measure(&feed.map(String::from));
        assert_eq!((names().count(), of_the_author().len()), (COUNT, 85));
        for (name, expected) in [
            ("mentions in a tweet, mean", 0.5),
            ("mentions in a tweet, spread", 0.5),
            ("share of retweets", 0.25),
            ("share of replies", 0.25),
            ("share of distinct first words", 0.75),
            ("share of the commonest of the first words", 0.5),
            ("share of distinct punctuation patterns", 0.75),
            ("share of words shared with the next tweet", 0.5 / 3.0),
            ("clustering of replies", -0.3125 / 0.75),
            ("share of tweets with the commonest long word", 0.5),
            ("share of the commonest sort of tweet", 0.5),
            ("share of replies with no link", 0.25),
            ("share of own tweets with a link", 0.0),
        ] {
            let index = names().position(|known| known == name).unwrap();
            assert_eq!(values[index], expected, "{name}");
        }
        assert!(measure(&[]).iter().all(|value| value.is_finite()));
    }
}
