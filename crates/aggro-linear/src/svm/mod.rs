//! The sparse linear SVM: one class against the rest, with calibrated probabilities.

mod calibration;
mod model;
#[cfg(test)]
mod reference;
mod solver;

pub use calibration::{Calibration, softmax};
pub use model::{Evidence, LinearModel, contrast};

use crate::{Block, Error, SparseRow, Task};
use aggro_progress::Progress;
use aggro_text::Document;
use model::LANES;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use solver::Problem;
use std::sync::atomic::{AtomicU64, Ordering};

/// The highest cost that is accepted.
const MAX_COST: f32 = 1e6;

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
    /// Fits a model on the columns of `blocks`, side by side, and calibrates it on the scores
    /// that the other views of `task` give to the documents that they hold out.
    pub fn fit(
        &self,
        task: &Task,
        blocks: &[&dyn Block],
        progress: &Progress,
    ) -> Result<LinearModel, Error> {
        Ok(self
            .fit_views(task, blocks, progress)?
            .swap_remove(task.folds()))
    }

    /// Like [`fit`](Self::fit), but returns the model of every view of `task`.
    pub fn fit_views(
        &self,
        task: &Task,
        blocks: &[&dyn Block],
        progress: &Progress,
    ) -> Result<Vec<LinearModel>, Error> {
        Ok(self.fit_scored(task, blocks, progress)?.0)
    }

    /// The model of every view, and each document's scores in the view that held it out.
    pub(crate) fn fit_scored(
        &self,
        task: &Task,
        blocks: &[&dyn Block],
        progress: &Progress,
    ) -> Result<(Vec<LinearModel>, Vec<Vec<f32>>), Error> {
        self.check()?;
        for block in blocks {
            Error::unless_paired(block.documents(), task.classes().len())?;
        }
        if blocks.iter().all(|block| block.width(task.folds()) == 0) {
            return Err(Error::NoText);
        }

        let (done, views) = (AtomicU64::new(0), task.folds() + 1);
        let report = |done| progress.step("fitting the SVM", done, views as u64, "");
        report(0)?;
        let mut models = (0..views)
            .into_par_iter()
            .map(|view| {
                let (model, converged) = self.fit_view(task, blocks, view);
                if !converged && view == task.folds() {
                    progress.notice(
                        "the SVM stopped before it converged; lower `cost` or raise `max_passes`",
                    );
                }
                report(done.fetch_add(1, Ordering::Relaxed) + 1)?;
                Ok(model)
            })
            .collect::<Result<Vec<_>, Error>>()?;

        let mut margins: Vec<Vec<f32>> = (task.fold_of().par_iter().enumerate())
            .map_init(SparseRow::default, |row, (document, &view)| {
                assemble(blocks, view, document, row);
                models[view].scores(row)
            })
            .collect();
        let class_weights = class_weights(task.classes(), task.class_count(), self.balance);
        let calibration = Calibration::of_margins(task.class_count()).refitted(
            &margins,
            task.classes(),
            &class_weights,
        );
        for model in &mut models {
            model.calibrate(&calibration);
        }
        margins.iter_mut().for_each(|row| calibration.apply(row));
        Ok((models, margins))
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
        Error::unless(cost_is_valid, "cost", "from 0.000001 to 1000000")?;
        Error::unless(
            (0.0..=1.0).contains(&self.balance),
            "balance",
            "from 0 to 1",
        )?;
        let tolerance_is_valid = self.tolerance > 0.0 && self.tolerance <= 1.0;
        Error::unless(tolerance_is_valid, "tolerance", "above 0 and at most 1")?;
        let passes_are_valid = (1..=1_000_000).contains(&self.max_passes);
        Error::unless(passes_are_valid, "max_passes", "from 1 to 1000000")
    }

    /// The uncalibrated model of one view, and whether the solver converged.
    fn fit_view(&self, task: &Task, blocks: &[&dyn Block], view: usize) -> (LinearModel, bool) {
        let mut row = SparseRow::default();
        let (rows, classes): (Vec<SparseRow>, Vec<usize>) = (task.training(view))
            .map(|document| {
                assemble(blocks, view, document, &mut row);
                (row.clone(), task.classes()[document])
            })
            .unzip();
        let class_count = task.class_count();
        let mut costs = class_weights(&classes, class_count, f32::from(self.class_weights));
        costs.iter_mut().for_each(|cost| *cost *= self.cost);
        let problem = Problem {
            rows: &rows,
            classes: &classes,
            width: blocks.iter().map(|block| block.width(view)).sum(),
            costs: &costs,
            tolerance: self.tolerance,
            max_passes: self.max_passes,
            seed: task.seed(),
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

/// A weight for the rows of each class, in proportion to its size to the power `-balance`, such
/// that the mean weight of a row is 1.
pub fn class_weights(classes: &[usize], class_count: usize, balance: f32) -> Vec<f32> {
    let mut sizes = vec![0usize; class_count];
    for &class in classes.iter().filter(|&&class| class < class_count) {
        sizes[class] += 1;
    }
    let weight = |&size: &usize| (size.max(1) as f32).powf(-balance);
    let total: f32 = sizes.iter().map(|size| *size as f32 * weight(size)).sum();
    let scale = classes.len() as f32 / total;
    sizes.iter().map(|size| weight(size) * scale).collect()
}
