//! Scores a recipe on data that each fold's model has not seen.

use aggro_corpus::{folds_by_line, stratified_folds};
use aggro_metrics::Confusion;
use serde::{Deserialize, Serialize};

use crate::evaluation::{answers, macro_f1};
use crate::lesson::pick;
use crate::{Config, Evaluation, Labelled, Recipe, Result};

/// How cross-validation deals the examples, and into how many folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Folds {
    /// At random, from the seed, with each label spread evenly.
    Stratified(usize),
    /// Example `i`, from 0, is scored in fold `i` modulo this, which any other tool can repeat.
    ByLine(usize),
}

impl Default for Folds {
    fn default() -> Self {
        Self::Stratified(5)
    }
}

/// The outcome of [`Config::cross_validate`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The figures of all the folds' answers together.
    #[serde(flatten)]
    pub pooled: Evaluation,
    /// The figures of each fold alone.
    pub folds: Vec<FoldScores>,
}

/// The figures of one fold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FoldScores {
    /// As [`Evaluation::accuracy`].
    pub accuracy: f64,
    /// As [`Evaluation::macro_f1`].
    pub macro_f1: f64,
}

impl<R: Recipe> Config<R> {
    /// Trains a model without each fold, and scores it on that fold. Feature selection, learned
    /// vectors, early stopping, calibration and the threshold see the training folds only.
    ///
    /// Every label needs at least as many examples as there are folds.
    pub fn cross_validate(&self, data: &impl Labelled, folds: Folds) -> Result<CrossValidation> {
        let (documents, examples) = data.examples()?;
        let (labels, classes) = self.labels_of(&documents, examples)?;
        let (Folds::Stratified(count) | Folds::ByLine(count)) = folds;
        labels.require_each(count, &format!("cross-validation in {count} folds"))?;
        let splits = match folds {
            Folds::Stratified(_) => stratified_folds(&classes, count, self.recipe.seed())?,
            Folds::ByLine(_) => folds_by_line(classes.len(), count)?,
        };
        let counted: Vec<_> = (splits.iter())
            .map(|split| labels.recounted(&pick(&classes, &split.train)))
            .collect();
        for labels in &counted {
            labels.require_each(
                self.recipe.examples_needed(),
                "the training side of each fold, as they are dealt,",
            )?;
        }

        let (mut truth, mut predictions, mut folds) = (Vec::new(), Vec::new(), Vec::new());
        for (fold, (split, fold_labels)) in splits.iter().zip(counted).enumerate() {
            let progress = self.listener().within_one_of("fold", fold, count);
            let model = self.fit_classes(
                &pick(&documents, &split.train),
                &pick(&classes, &split.train),
                fold_labels,
                &progress,
            )?;
            let fold_truth = pick(&classes, &split.test);
            let fold_predictions = model.predict_documents(&pick(&documents, &split.test));
            let fold_answers = answers(&labels, &fold_predictions);
            let confusion = Confusion::new(labels.len() + 1, &fold_truth, &fold_answers)?;
            folds.push(FoldScores {
                accuracy: confusion.accuracy(),
                macro_f1: macro_f1(&confusion),
            });
            truth.extend(fold_truth);
            predictions.extend(fold_predictions);
        }
        let pooled = Evaluation::of(&labels, &truth, &predictions)?;
        Ok(CrossValidation { pooled, folds })
    }
}
