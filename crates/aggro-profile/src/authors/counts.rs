//! How many messages of each sort, and the share that is aggressive.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use aggro_metrics::{Interval, wilson_interval};
use serde::Serialize;

use crate::Verdict;

/// How many messages of each sort an author, a period or the whole has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Those in the authors' own words, which reposts are not.
    pub messages: u64,
    /// Of those, the ones that the detector flagged.
    pub aggressive: u64,
    /// Of those, the [foreign](crate::Prediction::is_foreign) ones that it did not flag.
    pub unjudged: u64,
    /// Those that only repeat another message.
    pub reposts: u64,
    /// Of the reposts, the ones that the detector flagged.
    pub aggressive_reposts: u64,
}

/// [`Counts`], and what follows from them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The messages and the reposts.
    #[serde(flatten)]
    pub counts: Counts,
    /// The aggressive share of the own messages that could be judged, if any could.
    pub share: Option<f64>,
    /// Wilson's 95% interval, widened to hold whether all the unjudged are aggressive or none is.
    pub interval: Interval,
    /// How many own messages have each category, if any does.
    pub categories: BTreeMap<String, u64>,
}

impl Counts {
    pub(super) fn of(verdict: &Verdict, is_repost: bool) -> Self {
        let (is_own, is_aggressive) = (!is_repost, verdict.is_aggressive());
        Self {
            messages: is_own.into(),
            aggressive: (is_own && is_aggressive).into(),
            unjudged: (is_own && !is_aggressive && verdict.is_foreign()).into(),
            reposts: is_repost.into(),
            aggressive_reposts: (is_repost && is_aggressive).into(),
        }
    }

    /// The least likely share if one flag were a mistake, so that one of one ranks low.
    pub(super) fn rank(&self) -> f64 {
        wilson_interval(self.aggressive.saturating_sub(1), self.messages).low
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.messages += other.messages;
        self.aggressive += other.aggressive;
        self.unjudged += other.unjudged;
        self.reposts += other.reposts;
        self.aggressive_reposts += other.aggressive_reposts;
    }
}

impl Figures {
    /// `flagged` holds a count for each of the first `categories`.
    pub(super) fn new(counts: Counts, categories: &[String], flagged: &[u64]) -> Self {
        let judged = counts.messages - counts.unjudged;
        let categories = categories.iter().zip(flagged);
        Self {
            counts,
            share: (judged > 0).then(|| counts.aggressive as f64 / judged as f64),
            interval: Interval {
                low: wilson_interval(counts.aggressive, counts.messages).low,
                high: wilson_interval(counts.aggressive + counts.unjudged, counts.messages).high,
            },
            categories: (categories.filter(|(_, count)| **count > 0))
                .map(|(name, count)| (name.clone(), *count))
                .collect(),
        }
    }

    /// The share as `12.5%`, or a dash.
    pub fn share_text(&self) -> String {
        (self.share).map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share))
    }

    /// The interval as `2.2% to 47.1%`.
    pub fn interval_text(&self) -> String {
        let Interval { low, high } = self.interval;
        format!("{:.1}% to {:.1}%", 100.0 * low, 100.0 * high)
    }

    /// The categories with their counts, the commonest first.
    pub fn commonest_categories(&self) -> Vec<(&str, u64)> {
        let mut categories: Vec<_> = (self.categories.iter())
            .map(|(name, count)| (name.as_str(), *count))
            .collect();
        categories.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        categories
    }
}
