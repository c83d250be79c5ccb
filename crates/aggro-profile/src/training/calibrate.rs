//! Fits a detector's head on what training held out.

use std::collections::BTreeMap;

use aggro_learn::{Folds, Head, Scores, Targets, Threshold};
use aggro_metrics::Confusion;
use aggro_progress::Progress;

use crate::model::pool;
use crate::{Error, Result};

/// Aggression is scarce with fewer examples than this, if they are also under one in this many.
const SCARCE: usize = 20;
/// A detector of scarce aggression must reach this F1 on at least this many held-out examples.
const LEAST_F1: f64 = 0.4;
const FEWEST_HELD_OUT: usize = 5;

pub(super) fn calibrate(
    head: &mut Head,
    held_out: &BTreeMap<usize, Scores>,
    targets: &Targets,
    goal: Threshold,
    progress: &Progress,
) -> Result<()> {
    if Folds::new(targets, 2, 0)?.broken_class().is_some() {
        if let Threshold::Precision(_) = goal {
            return Err(Error::TooFewGroups {
                label: None,
                folds: 2,
            });
        }
        progress.notice("all the examples of a label are copies of one text or lie in one group, so its probabilities are too sure; add different ones");
    }
    let scores = Scores::from_rows(
        head.outputs().width(),
        held_out.values().map(|rows| pool(rows, head).1),
    );
    let truth = targets.subset(&held_out.keys().copied().collect::<Vec<_>>());
    head.fit(&scores, &truth, goal)?;

    let is_aggressive = |&class: &usize| usize::from(head.is_aggressive(class));
    let aggressive: usize = targets.classes().iter().map(is_aggressive).sum();
    if goal == Threshold::BestF1 && (1..SCARCE.min(targets.len() / SCARCE)).contains(&aggressive) {
        let probabilities = head.probabilities(&scores);
        let answers: Vec<_> = probabilities
            .rows()
            .map(|row| is_aggressive(&head.choose(row)))
            .collect();
        let truth: Vec<_> = truth.classes().iter().map(is_aggressive).collect();
        let found = Confusion::new(2, &truth, &answers)?.class(1);
        if found.support < FEWEST_HELD_OUT || found.f1 < LEAST_F1 {
            return Err(Error::ScarceAggression {
                aggressive,
                examples: targets.len(),
            });
        }
    }
    if held_out.len() < Threshold::TWEETS_TO_TRUST {
        progress.notice("few tweets could be held out, so the probabilities and the threshold are rough; train on more");
    }
    Ok(())
}
