//! The unit that a model classifies.

/// What a model classifies: one tweet, or all the tweets of one author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Document<'a> {
    /// One text.
    Tweet(&'a str),
    /// An author's texts, in order.
    Feed(&'a [String]),
}

impl<'a> Document<'a> {
    /// The length of all its texts, in bytes.
    pub fn bytes(self) -> usize {
        self.tweets().map(str::len).sum()
    }

    /// The document's texts, in order.
    pub fn tweets(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        let count = match self {
            Self::Tweet(_) => 1,
            Self::Feed(tweets) => tweets.len(),
        };
        (0..count).map(move |index| match self {
            Self::Tweet(text) => text,
            Self::Feed(tweets) => tweets[index].as_str(),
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
