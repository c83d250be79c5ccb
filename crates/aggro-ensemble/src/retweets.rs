//! Tells an author's own tweets from retweets, whose words are someone else's.

pub(crate) fn is_retweet(tweet: &str) -> bool {
    let opening = tweet.trim_start().get(..4);
    opening.is_some_and(|opening| opening.eq_ignore_ascii_case("RT @"))
}
