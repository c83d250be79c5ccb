//! Carries a detector's classes and categories over to the user's, and refits those that they tell of.

use aggro_learn::{Head, Threshold};

use super::refit::{Refitted, Refitter};
use crate::kinds::{Planes, sides};
use crate::model::Labels;
use crate::training::Dataset;
use crate::{Error, Model, Result};

/// Corpora of insults often pass threats as harmless, so their labels never overrule this category.
pub(super) const THREAT: &str = "threat";

/// The data's classes; then the starting model's categories, and the data's new ones.
pub(super) fn joined_outputs(start: &Model, dataset: &Dataset<'_>) -> Result<(Labels, Head)> {
    let given = &dataset.labels;
    let is_new = |name: &&String| start.labels.category_of(name).is_none();
    let categories = start
        .categories()
        .iter()
        .chain(given.categories.iter().filter(is_new));
    let labels = Labels {
        names: given.names.clone(),
        // A model's file has no label without examples.
        counts: given.counts.iter().map(|&count| count.max(1)).collect(),
        categories: categories.cloned().collect(),
    };
    if !labels.outputs().is_valid() {
        return Err(Error::Mismatch(
            "the data and the model to start from have over 64 categories between them; leave some out, or train from nothing",
        ));
    }
    let is_aggressive = |&output: &usize| match output.checked_sub(labels.len()) {
        None => dataset.aggressive.contains(&output),
        Some(category) => match given.category_of(&labels.categories[category]) {
            Some(given) => dataset.aggressive.contains(&(labels.len() + given)),
            None => start.head.is_aggressive(start.labels.len() + category),
        },
    };
    let aggressive = (0..labels.outputs().width())
        .filter(is_aggressive)
        .collect();
    let head = Head::new(labels.outputs(), aggressive);
    Ok((labels, head))
}

pub(super) struct Heads<'a> {
    pub start: &'a Model,
    /// Those of the starting model.
    pub earlier: &'a Planes,
    /// The data's own.
    pub given: &'a Labels,
    /// The new model's.
    pub labels: &'a Labels,
}

impl Heads<'_> {
    /// All the planes, given that of `aggression`, whose held-out scores the categories then raise.
    /// It sets the categories' thresholds in `head`.
    pub fn refit(
        &self,
        refitter: &Refitter<'_>,
        aggression: &mut Refitted,
        head: &mut Head,
    ) -> Result<Planes> {
        let Self {
            start,
            earlier,
            given,
            labels,
        } = *self;
        let (mut planes, mut overruled) = (vec![aggression.plane.clone()], Vec::new());
        let sides = sides(labels.len(), &head.aggressive);
        let is_alike =
            start.labels() == labels.names && start.head.aggressive_classes() == sides[1];
        for class in 0..labels.len() {
            let earlier = is_alike.then(|| &earlier.planes[1 + class]);
            let side = &sides[usize::from(head.is_aggressive(class))];
            planes.push(refitter.refit_class(earlier, class, side)?);
        }
        for (category, name) in labels.categories.iter().enumerate() {
            let (output, earlier_output) = (labels.len() + category, start.labels.len() + category);
            let shares = given
                .category_of(name)
                .map(|given| refitter.targets.category(given));
            let refitted = refitter.refit(
                earlier.planes.get(1 + earlier_output),
                shares.unwrap_or_default(),
            )?;
            let threshold = start.head.category_thresholds.get(category).copied();
            head.category_thresholds[category] =
                refitted.threshold(Threshold::BestF1, threshold)?;
            let may_yield = labels.category_of(THREAT) != Some(category);
            if head.is_aggressive(output)
                && (earlier.overruled.contains(&earlier_output)
                    || !refitter.raise(aggression, &refitted, may_yield))
            {
                overruled.push(output);
            }
            planes.push(refitted.plane);
        }
        Ok(Planes {
            planes,
            outputs: labels.outputs(),
            aggressive: head.aggressive.clone(),
            overruled,
        })
    }
}
