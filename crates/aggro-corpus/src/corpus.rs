//! Labelled tweets and feeds, held in memory.

mod append;

use std::path::Path;

use aggro_text::Document;

use crate::categories::{are_lists, from_lists};
use crate::{Annotations, Category, Feed, ReadOptions, Result};

/// Tweets with a label each, with categories, or with both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tweets {
    pub(crate) ids: Vec<String>,
    pub(crate) texts: Vec<String>,
    pub(crate) labels: Vec<String>,
    pub(crate) annotations: Annotations,
    pub(crate) notices: Vec<String>,
}

impl Tweets {
    /// Tweets from pairs of text and label. Their ids count from 1.
    ///
    /// Labels such as `insult,threat` are lists of [categories](Annotations::categories), as in a
    /// file, and the tweets then have no [`labels`](Self::labels).
    pub fn new(pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let (texts, labels): (Vec<String>, Vec<String>) = pairs
            .into_iter()
            .map(|(text, label)| (text.into(), label.into()))
            .unzip();
        let (mut tweets, cells) = (Self::unlabelled(texts), labels.iter().map(String::as_str));
        if are_lists(cells.clone()) {
            tweets.annotations.categories = from_lists(cells);
        } else {
            tweets.labels = labels;
        }
        tweets
    }

    /// Tweets with no labels, to be given [categories](Self::with_category). Their ids count from 1.
    pub fn unlabelled(texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let texts: Vec<String> = texts.into_iter().map(Into::into).collect();
        Self {
            ids: (1..=texts.len()).map(|id| id.to_string()).collect(),
            texts,
            ..Self::default()
        }
    }

    /// Adds a [`Category`], with each tweet's share of it.
    #[must_use]
    pub fn with_category(
        mut self,
        name: impl Into<String>,
        shares: impl IntoIterator<Item = impl Into<Option<f32>>>,
    ) -> Self {
        self.annotations.categories.push(Category {
            name: name.into(),
            shares: shares.into_iter().map(Into::into).collect(),
        });
        self
    }

    /// Sets [`Annotations::groups`].
    #[must_use]
    pub fn with_groups(mut self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.annotations.groups = groups.into_iter().map(|group| Some(group.into())).collect();
        self
    }

    /// Sets [`Annotations::weights`].
    #[must_use]
    pub fn with_weights(mut self, weights: impl IntoIterator<Item = f32>) -> Self {
        self.annotations.weights = weights.into_iter().collect();
        self
    }

    /// Sets [`Annotations::certainties`].
    #[must_use]
    pub fn with_certainties(mut self, certainties: impl IntoIterator<Item = f32>) -> Self {
        self.annotations.certainties = certainties.into_iter().collect();
        self
    }

    /// Reads a table or JSON Lines with default options. See [`ReadOptions::read_tweets`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().read_tweets(path)
    }

    /// The number of tweets.
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Whether there are no tweets.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Each tweet's id.
    pub fn ids(&self) -> Vec<&str> {
        self.ids.iter().map(String::as_str).collect()
    }

    /// Each tweet's text.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// Each tweet's label. There are none if the data gives only categories.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Each tweet as a model reads it.
    pub fn documents(&self) -> Vec<Document<'_>> {
        self.texts
            .iter()
            .map(|text| Document::Tweet(text))
            .collect()
    }

    /// What the data says beside the labels.
    pub fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    /// What the reader skipped or assumed. Show these to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The tweets at `indices`, in that order. An index past the end selects nothing.
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            ids: pick(&self.ids, indices),
            texts: pick(&self.texts, indices),
            labels: pick(&self.labels, indices),
            annotations: self.annotations.subset(indices),
            notices: Vec::new(),
        }
    }
}

/// Authors' feeds with a label each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feeds {
    pub(crate) feeds: Vec<Feed>,
    pub(crate) labels: Vec<String>,
    pub(crate) annotations: Annotations,
    pub(crate) notices: Vec<String>,
}

impl Feeds {
    /// Feeds from pairs of feed and label.
    pub fn new(pairs: impl IntoIterator<Item = (Feed, impl Into<String>)>) -> Self {
        let (feeds, labels) = pairs
            .into_iter()
            .map(|(feed, label)| (feed, label.into()))
            .unzip();
        Self {
            feeds,
            labels,
            ..Self::default()
        }
    }

    /// Sets [`Annotations::groups`].
    #[must_use]
    pub fn with_groups(mut self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.annotations.groups = groups.into_iter().map(|group| Some(group.into())).collect();
        self
    }

    /// Reads a PAN folder, or a table with an author column, with default options. See
    /// [`ReadOptions::read_feeds`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().read_feeds(path)
    }

    /// The number of authors.
    pub fn len(&self) -> usize {
        self.feeds.len()
    }

    /// Whether there are no authors.
    pub fn is_empty(&self) -> bool {
        self.feeds.is_empty()
    }

    /// Each author's id.
    pub fn ids(&self) -> Vec<&str> {
        self.feeds.iter().map(|feed| feed.id.as_str()).collect()
    }

    /// Each author's feed.
    pub fn feeds(&self) -> &[Feed] {
        &self.feeds
    }

    /// Each author's label.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Each feed as a model reads it.
    pub fn documents(&self) -> Vec<Document<'_>> {
        self.feeds.iter().map(Feed::document).collect()
    }

    /// What the data says beside the labels.
    pub fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    /// What the reader skipped or assumed. Show these to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The feeds at `indices`, in that order. An index past the end selects nothing.
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            feeds: pick(&self.feeds, indices),
            labels: pick(&self.labels, indices),
            annotations: self.annotations.subset(indices),
            notices: Vec::new(),
        }
    }
}

/// Labelled data of either shape, as [`ReadOptions::read`] finds it.
#[derive(Clone, Debug, PartialEq)]
pub enum Corpus {
    /// A label for each tweet.
    Tweets(Tweets),
    /// A label for each author.
    Feeds(Feeds),
}

macro_rules! either {
    ($corpus:expr, $method:ident) => {
        match $corpus {
            Corpus::Tweets(tweets) => tweets.$method(),
            Corpus::Feeds(feeds) => feeds.$method(),
        }
    };
}

impl Corpus {
    /// Reads with default options. See [`ReadOptions::read`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().read(path)
    }

    /// The number of tweets or authors.
    pub fn len(&self) -> usize {
        either!(self, len)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        either!(self, is_empty)
    }

    /// Each example's id.
    pub fn ids(&self) -> Vec<&str> {
        either!(self, ids)
    }

    /// Each example's label.
    pub fn labels(&self) -> &[String] {
        either!(self, labels)
    }

    /// What the data says beside the labels.
    pub fn annotations(&self) -> &Annotations {
        either!(self, annotations)
    }

    /// Each example as a model reads it.
    pub fn documents(&self) -> Vec<Document<'_>> {
        either!(self, documents)
    }

    /// What the reader skipped or assumed. Show these to the user.
    pub fn notices(&self) -> &[String] {
        either!(self, notices)
    }

    /// The examples at `indices`, in that order. An index past the end selects nothing.
    pub fn subset(&self, indices: &[usize]) -> Self {
        match self {
            Self::Tweets(tweets) => Self::Tweets(tweets.subset(indices)),
            Self::Feeds(feeds) => Self::Feeds(feeds.subset(indices)),
        }
    }
}

impl From<Tweets> for Corpus {
    fn from(tweets: Tweets) -> Self {
        Self::Tweets(tweets)
    }
}

impl From<Feeds> for Corpus {
    fn from(feeds: Feeds) -> Self {
        Self::Feeds(feeds)
    }
}

pub(crate) fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices
        .iter()
        .filter_map(|&index| items.get(index))
        .cloned()
        .collect()
}
