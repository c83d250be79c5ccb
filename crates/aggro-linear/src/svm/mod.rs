//! The sparse linear SVM: one class against the rest, with calibrated probabilities.

mod model;
#[cfg(test)]
mod reference;
mod solver;

pub use model::LinearModel;

use crate::{Block, SparseRow, Task};
use aggro_learn::{Calibration, Error, Scores, require};
use aggro_progress::Progress;
use aggro_text::Document;
use model::LANES;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use solver::{Problem, Row};
use std::sync::atomic::{AtomicU64, Ordering};

/// The highest cost that is accepted.
const MAX_COST: f32 = 1e6;

/// The slope that turns margins of ±1 into log-odds, before calibration.
const USUAL_SLOPE: f32 = 2.0;

/// What a label that is as likely wrong as right still weighs.
const LEAST_CERTAINTY: f32 = 0.05;

/// How a linear SVM is fitted. The loss is the squared hinge, and the bias is regularised like
/// a weight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SvmSettings {
    /// The usual C: what a margin violation costs. Lower values fit the training set less tightly.
    pub cost: f32,
    /// Whether each class weighs the same in the loss, however few rows it has.
    pub class_weights: bool,
    /// How far the probabilities lean towards small classes, from 0 to 1.
    ///
    /// At 0 they are calibrated for the class shares of the training set, which is best for
    /// accuracy but seldom picks a rare class. At 1 they are calibrated for equal shares. The
    /// default of ½ calibrates for the square roots of the shares, which puts the point where a
    /// rare class becomes the most probable near the one that is best for its F1.
    pub balance: f32,
    /// The solver stops once the projected gradients span no more than this.
    pub tolerance: f32,
    /// The most passes that the solver makes over the rows.
    pub max_passes: usize,
}

impl Default for SvmSettings {
    fn default() -> Self {
        Self {
            cost: 0.025,
            class_weights: true,
            balance: 0.5,
            tolerance: 0.1,
            max_passes: 1_000,
        }
    }
}

impl SvmSettings {
    /// Fits a model for each view of `task` on the columns of `blocks`, side by side, and calibrates
    /// them on the scores that they give to the documents that they hold out.
    pub fn fit_views(
        &self,
        task: &Task,
        blocks: &[&dyn Block],
        progress: &Progress,
    ) -> Result<Vec<LinearModel>, Error> {
        self.check()?;
        let is_paired = |block: &&dyn Block| block.documents() == task.targets().len();
        require(
            blocks.iter().all(is_paired),
            "each block",
            "as long as the task",
        )?;
        if blocks
            .iter()
            .all(|block| block.width(task.folds().count()) == 0)
        {
            return Err(Error::NoText);
        }

        let (done, views) = (AtomicU64::new(0), task.folds().count() + 1);
        let report = |done| progress.step("fitting the SVM", done, views as u64, "");
        report(0)?;
        let mut models = (0..views)
            .into_par_iter()
            .map(|view| {
                let (model, converged) = self.fit_view(task, blocks, view);
                if !converged && view == task.folds().count() {
                    progress.notice(
                        "the SVM stopped before it converged; lower `cost` or raise `max_passes`",
                    );
                }
                report(done.fetch_add(1, Ordering::Relaxed) + 1)?;
                Ok(model)
            })
            .collect::<Result<Vec<_>, Error>>()?;

        let margins: Vec<Vec<f32>> = (task.folds().fold_of().par_iter().enumerate())
            .map_init(SparseRow::default, |row, (document, &view)| {
                assemble(blocks, view, document, row);
                models[view].scores(row)
            })
            .collect();
        let outputs = task.targets().outputs();
        let margins = Scores::from_rows(outputs.width(), margins);
        let calibration = Calibration::with_slope(USUAL_SLOPE, 1, outputs).refitted(
            &margins,
            task.targets(),
            self.balance,
        );
        for model in &mut models {
            model.calibrate(&calibration);
        }
        Ok(models)
    }

    /// These settings with the cost raised to suit feeds, which are less noisy than single tweets.
    pub(crate) fn for_documents(&self, documents: &[Document<'_>]) -> Self {
        let tweets: usize = documents.iter().map(|d| d.tweets().len()).sum();
        let factor = (tweets as f32 / documents.len() as f32).max(1.0).powf(0.25);
        Self {
            cost: (self.cost * factor).min(MAX_COST),
            ..self.clone()
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let cost_is_valid = (1e-6..=MAX_COST).contains(&self.cost);
        require(cost_is_valid, "cost", "from 0.000001 to 1000000")?;
        require(
            (0.0..=1.0).contains(&self.balance),
            "balance",
            "from 0 to 1",
        )?;
        let tolerance_is_valid = self.tolerance > 0.0 && self.tolerance <= 1.0;
        require(tolerance_is_valid, "tolerance", "above 0 and at most 1")?;
        let passes_are_valid = (1..=1_000_000).contains(&self.max_passes);
        require(passes_are_valid, "max_passes", "from 1 to 1000000")
    }

    /// The uncalibrated model of one view, and whether the solver converged.
    fn fit_view(&self, task: &Task, blocks: &[&dyn Block], view: usize) -> (LinearModel, bool) {
        let mut row = SparseRow::default();
        let documents: Vec<usize> = task.folds().training(view).collect();
        let features: Vec<SparseRow> = (documents.iter())
            .map(|&document| {
                assemble(blocks, view, document, &mut row);
                row.clone()
            })
            .collect();
        let targets = task.targets().subset(&documents);
        let (outputs, balance) = (targets.outputs(), f32::from(self.class_weights));
        let width = blocks.iter().map(|block| block.width(view)).sum();
        // A hinge has no soft labels, so a doubtful one weighs less.
        let row = |example: usize, class: usize, share: f32, weights: &[f32]| Row {
            features: &features[example],
            class,
            cost: self.cost
                * weights[class]
                * targets.weights()[example]
                * (2.0 * share - 1.0).max(LEAST_CERTAINTY),
        };

        let weights = targets.class_weights(balance);
        let rows: Vec<_> = (targets.classes().iter().enumerate())
            .map(|(example, &class)| {
                row(
                    example,
                    class,
                    targets.class_share(example, class),
                    &weights,
                )
            })
            .collect();
        let (mut model, converged) = self.solve(&rows, outputs.classes, width, task.seed());
        let mut categories = Vec::new();
        for category in 0..outputs.categories {
            let weights = targets.category_weights(category, balance);
            let known =
                targets
                    .category(category)
                    .iter()
                    .enumerate()
                    .filter_map(|(example, &share)| {
                        let share = share?;
                        Some(row(
                            example,
                            usize::from(share >= 0.5),
                            share.max(1.0 - share),
                            &weights,
                        ))
                    });
            categories.push(
                self.solve(&known.collect::<Vec<_>>(), 2, width, task.seed())
                    .0,
            );
        }
        model.set_categories(categories);
        (model, converged)
    }

    fn solve(
        &self,
        rows: &[Row<'_>],
        class_count: usize,
        width: usize,
        seed: u64,
    ) -> (LinearModel, bool) {
        let problem = Problem {
            rows,
            width,
            tolerance: self.tolerance,
            max_passes: self.max_passes,
            seed,
        };
        if class_count == 2 {
            let solution = problem.solve([1]);
            let converged = solution.converged;
            return (LinearModel::binary(solution), converged);
        }
        // Spare lanes repeat the last class.
        let lanes = |first: usize| std::array::from_fn(|lane| (first + lane).min(class_count - 1));
        let firsts = (0..class_count).step_by(LANES);
        let solutions: Vec<_> = firsts.map(|first| problem.solve(lanes(first))).collect();
        let converged = solutions.iter().all(|solution| solution.converged);
        let model = LinearModel::one_against_rest(&solutions, class_count);
        (model, converged)
    }
}

/// Replaces `row` with the values of a document in all the blocks.
fn assemble(blocks: &[&dyn Block], view: usize, document: usize, row: &mut SparseRow) {
    row.clear();
    let mut offset = 0;
    for block in blocks {
        block.append(view, document, offset, row);
        offset += block.width(view);
    }
}
