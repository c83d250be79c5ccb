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
}

impl Feed {
    /// A feed with no stated language.
    pub fn new(id: impl Into<String>, tweets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            id: id.into(),
            language: None,
            tweets: tweets.into_iter().map(Into::into).collect(),
        }
    }

    /// The feed as a model reads it.
    pub fn document(&self) -> Document<'_> {
        Document::Feed(&self.tweets)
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
