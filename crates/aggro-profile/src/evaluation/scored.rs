//! Sets a model's answers beside the truth.

use std::sync::Arc;

use aggro_corpus::{Category, encode_labels};
use aggro_learn::{Calibration, Head};

use crate::model::{Labels, find_all};
use crate::training::Rows;
use crate::{Error, Model, Prediction, Result};

/// At least one answer, each with its true class and categories.
pub(crate) struct Scored {
    pub truth: Vec<usize>,
    pub categories: Vec<Category>,
    pub predictions: Vec<Prediction>,
}

impl Scored {
    /// By the model's own labels. If the data's `aggressive` labels are named, or it has only
    /// categories, then by whether each tweet is aggressive.
    pub fn of(model: &Model, rows: &Rows<'_>, aggressive: Option<&[String]>) -> Result<Self> {
        model.check_readable(&rows.documents)?;
        if rows.documents.is_empty() {
            return Err(Error::NoExamples);
        }
        let is_merged = aggressive.is_some() || rows.labels.is_empty();
        let truth = if is_merged {
            model.require_aggressive()?;
            two_classes(rows, aggressive)?
        } else {
            own_classes(&model.labels, rows.labels)?
        };
        let predictions = model.predict_documents(&rows.documents);
        Ok(Self {
            truth,
            categories: rows.annotations.categories.clone(),
            predictions: if is_merged {
                merged(model, predictions)
            } else {
                predictions
            },
        })
    }

    pub fn labels(&self) -> &Labels {
        &self.predictions[0].labels
    }

    pub fn head(&self) -> &Head {
        &self.predictions[0].head
    }
}

fn own_classes(known: &Labels, labels: &[String]) -> Result<Vec<usize>> {
    let classes: Option<_> = labels.iter().map(|label| known.class_of(label)).collect();
    classes.ok_or_else(|| {
        let (mut unknown, _) = encode_labels(labels);
        unknown.retain(|label| known.class_of(label).is_none());
        let known = known.names.clone();
        Error::UnknownLabels { unknown, known }
    })
}

/// As [`Labels::OF_AGGRESSION`] numbers them.
fn two_classes(rows: &Rows<'_>, named: Option<&[String]>) -> Result<Vec<usize>> {
    if rows.labels.is_empty() {
        let shares = rows.aggression(&rows.aggressive_categories(named)?)?;
        return Ok(shares
            .into_iter()
            .map(|share| usize::from(share < 0.5))
            .collect());
    }
    let (names, classes) = encode_labels(rows.labels);
    let (mut named, categories) = (named.unwrap_or_default().to_vec(), rows.category_names());
    named.retain(|name| names.contains(name) || !categories.contains(name));
    let aggressive = match named[..] {
        [] => aggro_corpus::aggressive_classes(&names),
        _ => find_all(&named, &names)?,
    };
    Ok(classes
        .iter()
        .map(|class| usize::from(!aggressive.contains(class)))
        .collect())
}

/// The same answers, from a model with only [`Labels::OF_AGGRESSION`].
fn merged(model: &Model, predictions: Vec<Prediction>) -> Vec<Prediction> {
    let classes = model.labels.len();
    let labels = Arc::new(Labels {
        names: Labels::OF_AGGRESSION.map(String::from).to_vec(),
        counts: vec![1, 1],
        categories: model.labels.categories.clone(),
    });
    let categories = model
        .head
        .aggressive
        .iter()
        .filter_map(|output| output.checked_sub(classes));
    let head = Arc::new(Head {
        calibration: Calibration::mean(1, labels.outputs()),
        aggressive: std::iter::once(0)
            .chain(categories.map(|category| 2 + category))
            .collect(),
        ..Head::clone(&model.head)
    });
    let merge = |prediction: Prediction| {
        let aggression = prediction.aggression();
        Prediction {
            labels: Arc::clone(&labels),
            head: Arc::clone(&head),
            probabilities: [
                &[aggression, 1.0 - aggression],
                &prediction.probabilities[classes..],
            ]
            .concat(),
            class: usize::from(!prediction.is_aggressive()),
            ..prediction
        }
    };
    predictions.into_iter().map(merge).collect()
}
