//! One message, with what its source says of it.

use crate::{Record, Time};

/// Someone who writes or is answered. A source may give the id, the name or both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Account {
    /// The platform's id, which never changes.
    pub id: Option<String>,
    /// The handle, or whatever a table's column holds.
    pub name: Option<String>,
}

impl Account {
    /// An account, unless both parts are empty.
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Option<Self> {
        let [id, name] = [id.into(), name.into()].map(|part| (!part.is_empty()).then_some(part));
        (id.is_some() || name.is_some()).then_some(Self { id, name })
    }

    /// The name, or else the id.
    pub fn label(&self) -> &str {
        self.name.as_deref().or(self.id.as_deref()).unwrap_or("")
    }
}

/// One item of a stream of [`Messages`](crate::Messages).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Message {
    /// The source's id for it. In a source with no ids, this is its place, from 1; in one with
    /// ids, a message that lacks one has an empty id.
    pub id: String,
    /// Whether the id is the source's, and neither counted nor empty.
    pub has_own_id: bool,
    /// The whole text, which may be empty. A repost has the text that it repeats.
    pub text: String,
    /// Who wrote it, or for a repost, who reposted it.
    pub author: Option<Account>,
    /// When it was posted.
    pub time: Option<Time>,
    /// Whom it answers.
    pub reply_to: Option<Account>,
    /// The id of the message that it answers, spelt as that message's own.
    pub reply_to_id: Option<String>,
    /// The accounts that it mentions, where the platform lists them. A repost has none.
    pub mentions: Vec<Account>,
    /// Whether it only repeats another message, as a retweet does.
    pub is_repost: bool,
    /// Its value in each of [`ReadOptions::kept_columns`](crate::ReadOptions::kept_columns).
    pub kept: Vec<String>,
}

impl Message {
    /// A message of which only the text is known.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

impl From<Message> for Record {
    fn from(Message { id, text, .. }: Message) -> Self {
        Self::Tweet { id, text }
    }
}
