//! Tells an author's own tweets from retweets, whose words are someone else's.

use aggro_text::Document;

pub(crate) fn is_retweet(tweet: &str) -> bool {
    let opening = tweet.trim_start().get(..4);
    opening.is_some_and(|opening| opening.eq_ignore_ascii_case("RT @"))
}

/// The tweets that are not retweets.
pub(crate) fn own(document: Document<'_>) -> Vec<String> {
    let own = document.tweets().filter(|tweet| !is_retweet(tweet));
    own.map(str::to_owned).collect()
}
