//! The unit that a model classifies.

/// What a model classifies: one tweet, or all the tweets of one author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Document<'a> {
    /// One text.
    Tweet(&'a str),
    /// An author's texts, in order.
    Feed(&'a [String]),
    /// The same, with the times at which the author posted, in Unix seconds.
    TimedFeed(&'a [String], &'a [i64]),
}

impl<'a> Document<'a> {
    /// Whether it is an author's feed, with times or without.
    pub fn is_feed(self) -> bool {
        !matches!(self, Self::Tweet(_))
    }

    /// The posting times that are known, in Unix seconds.
    pub fn times(self) -> &'a [i64] {
        match self {
            Self::TimedFeed(_, times) => times,
            _ => &[],
        }
    }

    /// The length of all its texts, in bytes.
    pub fn bytes(self) -> usize {
        self.tweets().map(str::len).sum()
    }

    /// The document's texts, in order.
    pub fn tweets(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        let count = match self {
            Self::Tweet(_) => 1,
            Self::Feed(tweets) | Self::TimedFeed(tweets, _) => tweets.len(),
        };
        (0..count).map(move |index| match self {
            Self::Tweet(text) => text,
            Self::Feed(tweets) | Self::TimedFeed(tweets, _) => tweets[index].as_str(),
        })
    }
}

impl<'a> From<&'a str> for Document<'a> {
    fn from(text: &'a str) -> Self {
        Self::Tweet(text)
    }
}

impl<'a> From<&'a [String]> for Document<'a> {
    fn from(tweets: &'a [String]) -> Self {
        Self::Feed(tweets)
    }
}
