//! Documents with their targets.

use aggro_text::Document;

use crate::error::paired;
use crate::targets::pick;
use crate::{Error, Outputs, Targets, groups};

/// What a model learns from: all tweets or all feeds, each with its [`Targets`].
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Examples<'a> {
    documents: Vec<Document<'a>>,
    targets: Targets,
}

impl<'a> Examples<'a> {
    /// [`Examples::of`], for documents that have only a class each.
    pub fn new(
        documents: impl Into<Vec<Document<'a>>>,
        classes: impl Into<Vec<usize>>,
        class_count: usize,
    ) -> Result<Self, Error> {
        Self::of(documents, Targets::new(classes, class_count)?)
    }

    /// Pairs documents with targets, and joins the groups of copies, retweets, near-copies and
    /// families of feeds.
    pub fn of(documents: impl Into<Vec<Document<'a>>>, targets: Targets) -> Result<Self, Error> {
        let mut examples = Self::grouped_already(documents.into(), targets)?;
        examples.targets.groups = groups::find(&examples);
        Ok(examples)
    }

    /// Like [`of`](Self::of), and leaves the groups as they are: for another form of documents
    /// that were grouped before.
    pub fn grouped_already(documents: Vec<Document<'a>>, targets: Targets) -> Result<Self, Error> {
        paired(documents.len(), targets.len(), "labels")?;
        Ok(Self { documents, targets })
    }

    /// The examples at `indices`, in that order.
    #[must_use]
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            documents: pick(&self.documents, indices),
            targets: self.targets.subset(indices),
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.documents.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    /// Each example's text.
    pub fn documents(&self) -> &[Document<'a>] {
        &self.documents
    }

    /// What is known of each.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// What a model of them gives.
    pub fn outputs(&self) -> Outputs {
        self.targets.outputs()
    }

    /// Whether they are authors' feeds, and not single tweets.
    pub fn are_feeds(&self) -> bool {
        self.documents.first().is_some_and(|first| first.is_feed())
    }
}
