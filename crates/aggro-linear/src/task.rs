//! A training set's targets, and the views of it that calibration needs.

use aggro_learn::{Error, Fitted, Folds, Targets, require};

/// Each fold costs a model.
const MOST_FOLDS: usize = 20;

/// Targets, dealt into folds.
///
/// A model is fitted once for each *view* of the data. View `k` holds out fold `k`, and the last
/// view holds out nothing. Everything that looks at labels, feature selection included, is redone
/// for each view, so the scores of held-out documents are honest ones to calibrate on.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    targets: Targets,
    folds: Folds,
    seed: u64,
}

impl Task {
    /// Deals `folds` folds, or fewer if a class is smaller than that.
    pub fn new(targets: &Targets, folds: usize, seed: u64) -> Result<Self, Error> {
        require((2..=MOST_FOLDS).contains(&folds), "folds", "from 2 to 20")?;
        let folds = targets.class_sizes().into_iter().fold(folds, usize::min);
        require(folds >= 2, "each class", "given at least 2 examples")?;
        Ok(Self {
            folds: Folds::new(targets, folds, seed)?,
            targets: targets.clone(),
            seed,
        })
    }

    /// The task of telling apart two of the classes, numbered 0 and 1, in the same folds; and
    /// the documents that it keeps. Nothing unless they are two different classes of this task.
    pub fn between(&self, pair: [usize; 2]) -> Option<(Self, Vec<usize>)> {
        let (kept, classes): (Vec<usize>, Vec<usize>) = (self.targets.classes().iter().enumerate())
            .filter(|(_, class)| pair.contains(class))
            .map(|(document, &class)| (document, usize::from(class == pair[1])))
            .unzip();
        let weights = kept
            .iter()
            .map(|&kept| self.targets.weights()[kept])
            .collect();
        let task = Self {
            targets: Targets::new(classes, 2).ok()?.with_weights(weights).ok()?,
            folds: self.folds.subset(&kept),
            seed: self.seed,
        };
        Some((task, kept))
    }

    /// What is known of each document.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The folds. Their count is the index of the view that holds out nothing.
    pub fn folds(&self) -> &Folds {
        &self.folds
    }

    /// What it was dealt with, which also seeds what is fitted on it.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The model of the last view, and if they are wanted, those of the others.
    pub(crate) fn fitted<M>(
        &self,
        wants_held_out: bool,
        model_of: impl Fn(usize) -> M,
    ) -> Fitted<M> {
        let views = (0..self.folds.count()).filter(|_| wants_held_out);
        let held_out = views.map(|view| (model_of(view), self.folds.held_out(view).collect()));
        Fitted {
            held_out: held_out.collect(),
            model: model_of(self.folds.count()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(classes: &[usize], class_count: usize, folds: usize) -> Task {
        Task::new(&Targets::new(classes, class_count).unwrap(), folds, 0).unwrap()
    }

    #[test]
    fn a_task_between_two_classes_keeps_their_folds() {
        let task = task(&[0, 1, 2, 0, 1, 2], 3, 2);
        let (pair, kept) = task.between([2, 0]).unwrap();
        assert_eq!(pair.targets().classes(), [1, 0, 1, 0]);
        assert_eq!(kept, [0, 2, 3, 5]);
        assert_eq!(
            pair.folds().fold_of(),
            [0, 2, 3, 5].map(|d| task.folds().fold_of()[d])
        );
        assert!(task.between([1, 1]).is_none() && task.between([0, 3]).is_none());
    }

    #[test]
    fn a_small_class_lowers_the_number_of_folds() {
        assert_eq!(task(&[0, 0, 0, 0, 1, 1], 2, 5).folds().count(), 2);
    }
}
