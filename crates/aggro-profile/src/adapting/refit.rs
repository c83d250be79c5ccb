//! Moves one yes-or-no head as far as held-out examples justify.

use std::collections::BTreeMap;
use std::sync::Arc;

use aggro_learn::{Folds, Head, Outputs, Scores, Targets, Threshold, logit, sigmoid};
use aggro_linear::{Case, Hyperplane};
use aggro_progress::Progress;
use rayon::prelude::*;

use super::frozen::{Frozen, Row};
use crate::{Error, Result};

/// The shares of the fitted change that are tried.
const STEPS: [f32; 6] = [0.25, 0.5, 0.75, 1.0, 1.25, 1.5];
/// A change in the held-out loss is clear from so many standard errors.
const CLEAR: f32 = 2.0;
/// What an anchor that is a no counts for beside 4,000 examples, and one that is a yes. They grow
/// with the square root of that number.
const ANCHOR_COSTS: [f32; 2] = [0.04, 0.25];
/// An anchor is held as if its log-odds were within this, since a sure one would resist too late.
const ANCHOR_LOG_ODDS: f32 = 2.0;
/// With so many examples of the rarer answer, their threshold and the earlier one weigh the same.
const EXAMPLES_TO_TRUST: f32 = 100.0;

/// What the fitting of every head shares.
#[derive(Clone, Copy)]
pub(super) struct Refitter<'a> {
    pub frozen: &'a Frozen,
    pub targets: &'a Targets,
    pub folds: &'a Folds,
    /// Not where each fold has its own networks, since their states do not line up.
    pub reads_state: bool,
    /// Whether the examples can justify moving a head that the starting model has.
    pub may_move: bool,
    pub seed: u64,
    pub progress: &'a Progress,
}

pub(super) struct Refitted {
    pub plane: Hyperplane,
    pub has_moved: bool,
    /// Of each example whose answer is known.
    pub held_out: Vec<HeldOut>,
}

/// What an example scored while it was held out.
pub(super) struct HeldOut {
    example: usize,
    /// Of a yes, in truth.
    share: f32,
    pub log_odds: f32,
}

impl Refitter<'_> {
    /// `start` is None if the starting model has no such head. `shares` holds each example's share
    /// of a yes, where that is known.
    pub fn refit(&self, start: Option<&Hyperplane>, shares: &[Option<f32>]) -> Result<Refitted> {
        let known: Vec<(usize, f32)> = (shares.iter().enumerate())
            .filter_map(|(example, share)| Some((example, (*share)?)))
            .collect();
        let yeses = known.iter().map(|known| known.1).sum::<f32>();
        let prior = Hyperplane::constant(logit((yeses + 1.0) / (known.len() + 2) as f32));
        let (is_new, start) = (start.is_none(), start.unwrap_or(&prior));
        let changes = self.changes(start, &known, !is_new)?;

        let score = |&(example, _): &(usize, f32)| {
            let change = &changes[self.folds.fold_of()[example]];
            self.frozen.rows[example].scores(2, |text| [start.score(text), change.score(text)])
        };
        let scores: Vec<Scores> = known.par_iter().map(score).collect();
        let held_out = |step: f32| -> Vec<HeldOut> {
            let moved = |rows| highest(rows, |row| row[0] + step * row[1]);
            let pairs = known.iter().zip(scores.iter().map(moved));
            pairs
                .map(|(&(example, share), log_odds)| HeldOut {
                    example,
                    share,
                    log_odds,
                })
                .collect()
        };
        let loss = |step: f32| held_out(step).iter().map(|row| self.loss(row)).sum::<f64>();
        let best = STEPS
            .into_iter()
            .min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
            .unwrap_or(1.0);
        let clearness = self.clearness(&held_out(best), &held_out(0.0));
        let step = match is_new {
            true => best.max(1.0),
            false if self.may_move && clearness > CLEAR => best * (1.0 - clearness.powi(-2)),
            false => 0.0,
        };
        Ok(Refitted {
            plane: match step > 0.0 {
                true => start.clone().plus(step, &changes[self.folds.count()]),
                false => start.clone(),
            },
            has_moved: step > 0.0,
            held_out: held_out(step),
        })
    }

    /// The head that tells `class` from the others on its `side`.
    pub fn refit_class(
        &self,
        start: Option<&Hyperplane>,
        class: usize,
        side: &[usize],
    ) -> Result<Hyperplane> {
        let share = |example: usize| {
            let of = |&class: &usize| self.targets.class_share(example, class);
            let is_known = side.len() > 1 && side.contains(&self.targets.classes()[example]);
            is_known.then(|| of(&class) / side.iter().map(of).sum::<f32>().max(f32::MIN_POSITIVE))
        };
        let shares: Vec<_> = (0..self.targets.len()).map(share).collect();
        Ok(self.refit(start, &shares)?.plane)
    }

    /// Each example's log-odds by a head that did not learn from it.
    fn log_odds(&self, head: &Refitted) -> Vec<f32> {
        let score = |row: &Arc<Row>| {
            highest(&row.scores(1, |text| [head.plane.score(text)]), |row| {
                row[0]
            })
        };
        let mut log_odds: Vec<f32> = self.frozen.rows.par_iter().map(score).collect();
        head.held_out
            .iter()
            .for_each(|row| log_odds[row.example] = row.log_odds);
        log_odds
    }

    /// Raises the held-out `aggression` to a `category`'s log-odds, unless it `may_yield` and the
    /// examples clearly speak against that. Tells whether it did.
    pub fn raise(&self, aggression: &mut Refitted, category: &Refitted, may_yield: bool) -> bool {
        let log_odds = self.log_odds(category);
        let raise = |row: &HeldOut| HeldOut {
            log_odds: row.log_odds.max(log_odds[row.example]),
            ..*row
        };
        let raised: Vec<_> = aggression.held_out.iter().map(raise).collect();
        let stands = !may_yield
            || !aggression.has_moved
            || self.clearness(&aggression.held_out, &raised) <= CLEAR;
        if stands {
            aggression.held_out = raised;
        }
        stands
    }

    /// Whether `new` is clearly worse than `old`.
    pub fn is_worse(&self, new: &Refitted, old: &Refitted) -> bool {
        self.clearness(&old.held_out, &new.held_out) > CLEAR
    }

    /// What to add to `start`: as fitted without each fold, and then on all the examples.
    fn changes(
        &self,
        start: &Hyperplane,
        known: &[(usize, f32)],
        is_anchored: bool,
    ) -> Result<Vec<Hyperplane>> {
        let Frozen {
            base,
            rows,
            anchors,
        } = self.frozen;
        let weights = self.targets.weights();
        let mean_weight = weights.iter().sum::<f32>() / weights.len() as f32;
        let mut cases = Vec::new();
        for &(example, target) in known {
            let row = &rows[example];
            let places = row.telling(start);
            let cost = weights[example] / mean_weight / places.len() as f32;
            for features in places.iter().map(|&place| &row.features[place]) {
                let offset = start.score(features);
                cases.push((
                    self.folds.fold_of()[example],
                    Case {
                        features,
                        offset,
                        target,
                        cost,
                    },
                ));
            }
        }
        let growth = (known.len() as f32 / 4_000.0).sqrt();
        let anchors: Vec<_> = (anchors.iter().filter(|_| is_anchored && !known.is_empty()))
            .map(|row| {
                let features = &row.features[0];
                let offset = start
                    .score(features)
                    .clamp(-ANCHOR_LOG_ODDS, ANCHOR_LOG_ODDS);
                Case {
                    features,
                    offset,
                    target: sigmoid(offset),
                    cost: growth * ANCHOR_COSTS[usize::from(offset > 0.0)],
                }
            })
            .collect();
        let views = self.folds.count() + 1;
        let fit = |view: usize| {
            self.progress
                .step("adapting", view as u64, views as u64, "")?;
            let kept: Vec<_> = cases
                .iter()
                .filter(|case| case.0 != view)
                .map(|case| case.1)
                .collect();
            Ok(Hyperplane::fit(
                &kept,
                &anchors,
                base.score_count(),
                self.reads_state,
                self.seed,
            ))
        };
        (0..views)
            .into_par_iter()
            .with_max_len(1)
            .map(fit)
            .collect()
    }

    fn loss(&self, row: &HeldOut) -> f64 {
        let (log_odds, weight) = (f64::from(row.log_odds), self.targets.weights()[row.example]);
        let softplus = log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p();
        f64::from(weight) * (softplus - f64::from(row.share) * log_odds)
    }

    /// How far the loss falls from `old` to `new`, in standard errors. A group counts as one draw.
    fn clearness(&self, new: &[HeldOut], old: &[HeldOut]) -> f32 {
        let mut falls = BTreeMap::<usize, f64>::new();
        for (new, old) in new.iter().zip(old) {
            let group = self.targets.groups()[new.example];
            *falls.entry(group).or_default() += self.loss(old) - self.loss(new);
        }
        let noise = falls.values().map(|fall| fall * fall).sum::<f64>().sqrt();
        (falls.values().sum::<f64>() / noise.max(f64::MIN_POSITIVE)) as f32
    }
}

/// As in scoring, a long text's highest part gives its answer.
fn highest(rows: &Scores, log_odds: impl Fn(&[f32]) -> f32) -> f32 {
    rows.rows().map(log_odds).fold(f32::MIN, f32::max)
}

impl Refitted {
    /// The threshold that `goal` asks for. That for the best F1 stays near the `earlier` one while
    /// the examples are few, and at it if the head did not move. It never rises: a queue of flagged
    /// texts, which lacks the attacks that were missed, would always ask for that.
    pub fn threshold(&self, goal: Threshold, earlier: Option<f32>) -> Result<f32> {
        let yeses = self.held_out.iter().filter(|row| row.share >= 0.5).count();
        let fewer = yeses.min(self.held_out.len() - yeses) as f32;
        match (goal, earlier) {
            (Threshold::Fixed(probability), _) => Ok(probability),
            (Threshold::BestF1, Some(earlier)) if !self.has_moved || fewer == 0.0 => Ok(earlier),
            (Threshold::BestF1, Some(earlier)) => Ok(earlier
                + (self.chosen(goal)? - earlier).min(0.0) * fewer / (fewer + EXAMPLES_TO_TRUST)),
            _ if fewer == 0.0 => Err(Error::Mismatch(
                "a threshold can be chosen only on examples of both answers; add some of the other",
            )),
            _ => self.chosen(goal),
        }
    }

    /// On calibrated scores, and then taken back to the head's own.
    fn chosen(&self, goal: Threshold) -> Result<f32> {
        let rows = self.held_out.iter();
        let scores = Scores::from_rows(2, rows.clone().map(|row| [0.0, row.log_odds]));
        let targets = Targets::new(
            Vec::from_iter(rows.map(|row| usize::from(row.share >= 0.5))),
            2,
        )?;
        let mut head = Head::new(
            Outputs {
                classes: 2,
                categories: 0,
            },
            vec![1],
        );
        head.fit(&scores, &targets, goal)?;
        let (slopes, offsets) = (&head.calibration.slopes, &head.calibration.offsets);
        let log_odds = (logit(head.threshold) - offsets[1] + offsets[0]) / slopes[0];
        Ok(sigmoid(log_odds).max(f32::MIN_POSITIVE))
    }
}
