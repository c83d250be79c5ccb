//! What the members make of a run of tweets, before any question is put.

use crate::Export;
use crate::retweets::is_retweet;
use crate::statistics::{self, Statistics};
use aggro_linear::NgramModel;
use aggro_text::Document;

/// The n-gram SVMs of one view of the training set.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Members {
    /// Knows every class.
    pub general: NgramModel,
    /// Knows every class, and reads no retweets. None if the training feeds have next to none.
    pub own: Option<NgramModel>,
    /// Knows only the two most confused classes, if there are others. The n-grams that χ² keeps
    /// for the general SVM are mostly those of the easy classes.
    pub specialist: Option<NgramModel>,
    /// What is left of a tweet for them to read.
    pub export: Export,
}

/// A feed as the SVMs read it, with the author's own tweets first.
pub(crate) struct Texts {
    tweets: Vec<String>,
    own: usize,
}

impl Texts {
    pub fn of(feed: &[String], export: Export) -> Self {
        let mut tweets = export.apply(feed.iter().filter(|tweet| !is_retweet(tweet)));
        let own = tweets.len();
        tweets.extend(export.apply(feed.iter().filter(|tweet| is_retweet(tweet))));
        Self { tweets, own }
    }

    pub fn all(&self) -> Document<'_> {
        Document::Feed(&self.tweets)
    }

    pub fn own(&self) -> Document<'_> {
        Document::Feed(&self.tweets[..self.own])
    }
}

pub(crate) struct MemberScores {
    pub statistics: Statistics,
    /// The general SVM's log-probability of each class, up to a constant.
    pub scores: Vec<f32>,
    /// The same from the author's own tweets.
    pub own: Option<Vec<f32>>,
    /// The specialist's log-odds of its second class, or 0 if there is no specialist.
    pub specialist: f32,
}

impl Members {
    pub fn read(&self, tweets: &[String]) -> MemberScores {
        let texts = Texts::of(tweets, self.export);
        MemberScores {
            statistics: statistics::measure(tweets),
            scores: self.general.scores(texts.all()),
            own: self.own.as_ref().map(|own| own.scores(texts.own())),
            specialist: self.specialist.as_ref().map_or(0.0, |specialist| {
                let scores = specialist.scores(texts.all());
                scores[1] - scores[0]
            }),
        }
    }
}
