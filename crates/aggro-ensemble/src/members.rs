//! What the members make of a run of tweets, before any question is put.

use crate::retweets;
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
        let document = Document::Feed(tweets);
        MemberScores {
            statistics: statistics::measure(tweets),
            scores: self.general.scores(document),
            own: (self.own.as_ref())
                .map(|own| own.scores(Document::Feed(&retweets::own(document)))),
            specialist: self.specialist.as_ref().map_or(0.0, |specialist| {
                let scores = specialist.scores(document);
                scores[1] - scores[0]
            }),
        }
    }
}
