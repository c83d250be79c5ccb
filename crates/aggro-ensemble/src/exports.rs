//! A feed as other exports give it.
//!
//! In one corpus nearly every human retweets and answers, so a model takes a feed without either
//! for a bot's. But exports leave out retweets, and mask or remove names and links.

use crate::retweets::is_retweet;
use aggro_text::{Kind, Tokenizer, Tokens};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Which tweets an export holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Every tweet.
    All,
    /// No retweets.
    Own,
    /// Neither retweets nor replies.
    Posts,
    /// Only retweets.
    Retweets,
    /// Only tweets with a link.
    Links,
}

/// What an export does to mentions, or to links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// They stay as written.
    Kept,
    /// One placeholder stands for all.
    Masked,
    /// They go. The `RT` before a mention goes with it.
    Removed,
}

/// One way to export a feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    /// Which tweets it holds.
    pub selection: Selection,
    /// What it does to mentions.
    pub mentions: Treatment,
    /// What it does to links.
    pub links: Treatment,
    /// Whether it puts all in lower case.
    pub lowers_case: bool,
    /// Whether it loses the order of the tweets.
    pub shuffles: bool,
}

impl Export {
    /// The feed as it is.
    pub const WHOLE: Self = Self {
        selection: Selection::All,
        mentions: Treatment::Kept,
        links: Treatment::Kept,
        lowers_case: false,
        shuffles: false,
    };

    /// The words of every tweet, which all exports agree on.
    pub const BARE: Self = Self {
        mentions: Treatment::Removed,
        links: Treatment::Removed,
        ..Self::WHOLE
    };

    /// The cycles' lengths share no factor, so counting up meets every combination.
    pub(crate) fn numbered(number: usize) -> Self {
        use {Selection::*, Treatment::*};
        Self {
            selection: [All, Own, Posts, Retweets, Own, Links, Posts][number % 7],
            mentions: [Removed, Kept, Masked, Removed, Kept][number % 5],
            links: [Kept, Removed, Kept, Masked][number % 4],
            lowers_case: number % 9 == 8,
            shuffles: number % 11 % 3 == 1,
        }
    }

    /// The tweets that it would give. Those that it leaves blank are dropped.
    pub fn apply<'a>(self, tweets: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        let tokens = &mut Tokens::default();
        let rewritten = tweets.into_iter().filter_map(|tweet| {
            Tokenizer::Tweet.tokenize_into(tweet, tokens);
            self.holds(tweet, tokens)
                .then(|| self.rewrite(tweet, tokens))
        });
        let mut tweets: Vec<_> = rewritten.filter(|tweet| !tweet.is_empty()).collect();
        if self.shuffles {
            let mut places = 0u64..;
            tweets.sort_by_cached_key(|tweet| FxBuildHasher.hash_one((places.next(), tweet)));
        }
        tweets
    }

    fn holds(self, tweet: &str, tokens: &Tokens) -> bool {
        let mut kinds = tokens.iter().map(|token| token.kind);
        match self.selection {
            Selection::All => true,
            Selection::Own => !is_retweet(tweet),
            Selection::Posts => !is_retweet(tweet) && kinds.next() != Some(Kind::Mention),
            Selection::Retweets => is_retweet(tweet),
            Selection::Links => kinds.any(|kind| kind == Kind::Url),
        }
    }

    fn rewrite(self, tweet: &str, tokens: &Tokens) -> String {
        let (mut text, mut copied) = (String::with_capacity(tweet.len()), 0);
        if self.mentions == Treatment::Removed && is_retweet(tweet) {
            let colon = tokens.get(2).filter(|token| token.text == ":");
            copied = colon.or(tokens.get(0)).map_or(0, |token| token.span.end);
        }
        for token in tokens.iter() {
            let written = match (token.kind, self.mentions, self.links) {
                _ if token.span.start < copied => continue,
                (Kind::Mention, Treatment::Masked, _) => "@user",
                (Kind::Url, _, Treatment::Masked) => "<URL>",
                (Kind::Mention, Treatment::Removed, _) | (Kind::Url, _, Treatment::Removed) => "",
                _ => continue,
            };
            text.extend([&tweet[copied..token.span.start], written]);
            copied = token.span.end;
        }
        text.push_str(&tweet[copied..]);
        match self.lowers_case {
            true => text.trim().to_lowercase(),
            false => text.trim().to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Selection::*, Treatment::*, *};

    #[test]
    fn each_export_gives_its_tweets_in_its_form() {
        let feed = ["RT @ana: Año ½ http://t.co/a", "@leo no", "Hi", "@eva"].map(String::from);
        for ((selection, mentions, links, lowers_case), expected) in [
            ((All, Removed, Removed, false), &["Año ½", "no", "Hi"][..]),
            ((Own, Masked, Kept, false), &["@user no", "Hi", "@user"]),
            ((Posts, Kept, Kept, true), &["hi"]),
            ((Retweets, Kept, Masked, false), &["RT @ana: Año ½ <URL>"]),
            ((Links, Removed, Kept, false), &["Año ½ http://t.co/a"]),
        ] {
            let export = Export {
                selection,
                mentions,
                links,
                lowers_case,
                shuffles: false,
            };
            assert_eq!(export.apply(&feed), expected);
        }
        assert_eq!(Export::WHOLE.apply(&feed), feed);
    }
}
