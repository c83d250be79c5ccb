//! Scores a recipe on data that each fold's model has not seen.

use aggro_corpus::Category;
use aggro_learn::{MAX_FOLDS, Split, require};
use aggro_metrics::Confusion;
use serde::{Deserialize, Serialize};

use super::{Scored, answers, macro_f1};
use crate::training::Dataset;
use crate::{Config, Error, Evaluation, Labelled, Recipe, Result};

/// How cross-validation deals the examples, and into how many folds.
///
/// Either way, no model is scored on a copy, a retweet or a near-copy of what it learned from, nor
/// on a feed of the same family, nor on an example of the same group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Folds {
    /// At random, from the seed, in whole groups, with each label spread evenly.
    Stratified(usize),
    /// Example `i`, from 0, is scored in fold `i` modulo this, which any other tool can repeat.
    /// That fold's model does not learn from the rest of its group.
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
        let dataset = self.dataset(data.rows()?)?;
        let splits = folds.splits(&dataset, self.seed)?;
        for split in &splits {
            if split.train.is_empty() {
                let folds = splits.len();
                return Err(Error::TooFewGroups { label: None, folds });
            }
            let purpose =
                "the training side of each fold, without the copies and groups that it scores,";
            dataset
                .subset(&split.train)
                .require_each(self.examples_needed(&dataset), purpose)?;
        }

        let frozen = self.frozen(&dataset)?;
        let (mut order, mut predictions, mut folds) = (Vec::new(), Vec::new(), Vec::new());
        for (fold, split) in splits.iter().enumerate() {
            let progress = self.listener().within_one_of("fold", fold, splits.len());
            let frozen = frozen.as_ref().map(|frozen| frozen.subset(&split.train));
            let model = self.fit_dataset(dataset.subset(&split.train), frozen, progress)?;
            let test = dataset.examples.subset(&split.test);
            let fold_predictions = model.predict_documents(test.documents());
            let fold_answers = answers(&dataset.labels, &fold_predictions);
            let confusion = Confusion::new(
                dataset.labels.len() + 1,
                test.targets().classes(),
                &fold_answers,
            )?;
            folds.push(FoldScores {
                accuracy: confusion.accuracy(),
                macro_f1: macro_f1(&confusion),
            });
            order.extend(&split.test);
            predictions.extend(fold_predictions);
        }
        let truth = dataset.examples.targets().subset(&order);
        let categories = dataset.labels.categories.into_iter().enumerate();
        let pooled = Evaluation::of(&Scored {
            truth: truth.classes().to_vec(),
            categories: categories
                .map(|(place, name)| Category {
                    name,
                    shares: truth.category(place).to_vec(),
                })
                .collect(),
            predictions,
        })?;
        Ok(CrossValidation { pooled, folds })
    }
}

impl Folds {
    fn splits(self, dataset: &Dataset<'_>, seed: u64) -> Result<Vec<Split>> {
        let (Self::Stratified(count) | Self::ByLine(count), targets) =
            (self, dataset.examples.targets());
        require((2..=MAX_FOLDS).contains(&count), "folds", "from 2 to 1000")?;
        dataset.require_each(count, &format!("cross-validation in {count} folds"))?;
        if self == Self::ByLine(count) {
            return Ok((0..count)
                .map(|fold| Split::by_line(targets, fold, count))
                .collect());
        }
        let folds = aggro_learn::Folds::new(targets, count, seed)?;
        let splits: Vec<_> = (0..count).map(|fold| folds.split(fold)).collect();
        let label = folds
            .broken_class()
            .map(|class| dataset.labels.names[class].clone());
        if label.is_some() || splits.iter().any(|split| split.test.is_empty()) {
            return Err(Error::TooFewGroups {
                label,
                folds: count,
            });
        }
        Ok(splits)
    }
}
