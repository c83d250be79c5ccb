//! Unlabelled things to classify.

use aggro_text::{Document, has_content};
use serde::{Deserialize, Serialize};

/// The tweets of one author.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Feed {
    /// The author's id.
    pub id: String,
    /// The language that the source states, such as `es`.
    pub language: Option<String>,
    /// The tweets, in the source's order.
    pub tweets: Vec<String>,
    /// When they were posted, in Unix seconds, for those of them where that is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<i64>,
}

impl Feed {
    /// A feed with no stated language.
    pub fn new(id: impl Into<String>, tweets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            id: id.into(),
            language: None,
            tweets: tweets.into_iter().map(Into::into).collect(),
            times: Vec::new(),
        }
    }

    /// Sets its [`times`](Self::times).
    #[must_use]
    pub fn with_times(mut self, unix_seconds: impl IntoIterator<Item = i64>) -> Self {
        self.times = unix_seconds.into_iter().collect();
        self
    }

    /// The feed as a model reads it.
    pub fn document(&self) -> Document<'_> {
        match self.times[..] {
            [] => Document::Feed(&self.tweets),
            _ => Document::TimedFeed(&self.tweets, &self.times),
        }
    }

    /// Whether any tweet holds more than punctuation. If none does, there is nothing to judge.
    pub fn has_text(&self) -> bool {
        self.tweets.iter().any(|tweet| has_content(tweet))
    }
}

/// One item of a stream of [`Records`](crate::Records).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// One text.
    Tweet {
        /// The value of its id column, or else its place among the records, from 1.
        id: String,
        /// The text, which may be empty.
        text: String,
    },
    /// One author's texts.
    Feed(Feed),
}

impl Record {
    /// The tweet's or the author's id.
    pub fn id(&self) -> &str {
        match self {
            Self::Tweet { id, .. } | Self::Feed(Feed { id, .. }) => id,
        }
    }

    /// The record as a model reads it.
    pub fn document(&self) -> Document<'_> {
        match self {
            Self::Tweet { text, .. } => Document::Tweet(text),
            Self::Feed(feed) => feed.document(),
        }
    }
}
