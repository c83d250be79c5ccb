//! How well each category is found.

use std::collections::BTreeMap;

use aggro_corpus::Category;
use aggro_metrics::{ClassScores, Confusion, auc};
use serde::{Deserialize, Serialize};

use crate::{Prediction, Result};

/// The figures of one category, over the tweets where the data says whether it applies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CategoryScores {
    /// Precision, recall, F1 and support, at the category's threshold.
    #[serde(flatten)]
    pub scores: ClassScores,
    /// The area under the ROC curve. None unless some tweets have the category and some lack it.
    pub auc: Option<f64>,
    /// For how many tweets the data says whether it applies.
    pub known: usize,
}

/// The figures of each category that both the data and the model have. `truth` goes row by row
/// with `predictions`.
pub(super) fn category_scores(
    truth: &[Category],
    predictions: &[Prediction],
) -> Result<BTreeMap<String, CategoryScores>> {
    let mut figures = BTreeMap::new();
    let labels = &predictions[0].labels;
    for Category { name, shares } in truth {
        let Some(category) = labels.category_of(name) else {
            continue;
        };
        let (mut has, mut answers, mut probabilities) = (Vec::new(), Vec::new(), Vec::new());
        for (prediction, share) in predictions.iter().zip(shares) {
            if let Some(share) = share {
                has.push(*share >= 0.5);
                answers.push(usize::from(
                    prediction
                        .head
                        .has_category(&prediction.probabilities, category),
                ));
                probabilities.push(prediction.probabilities[labels.len() + category]);
            }
        }
        let classes: Vec<usize> = has.iter().map(|&has| has.into()).collect();
        let scores = CategoryScores {
            scores: Confusion::new(2, &classes, &answers)?.class(1),
            auc: auc(&probabilities, &has),
            known: has.len(),
        };
        figures.insert(labels.categories[category].clone(), scores);
    }
    Ok(figures)
}
