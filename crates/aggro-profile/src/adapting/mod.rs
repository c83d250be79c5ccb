//! Adapts a detector to a user's examples, and keeps what they say nothing about.

mod distilling;
mod fine_tuning;
mod frozen;
mod picking;
mod refit;

use std::sync::Arc;

use aggro_learn::{Context, Folds, Head, Threshold, sigmoid};
use aggro_progress::Progress;

use fine_tuning::FineTuning;
pub(crate) use frozen::Frozen;
use frozen::anchor_texts;
use refit::{Refitted, Refitter};

use crate::kinds::{Adapted, Base, Planes, sides};
use crate::model::{Corrections, Engine, Labels};
use crate::training::Dataset;
use crate::{Config, Detector, Difference, Metadata, Model, Recipe, Result};

const FOLDS: usize = 5;
/// The check for foreign text is dropped if it marks over one example in this many.
const FOREIGN: usize = 10;

/// How a recipe adapts a detector. It is `pub` only for the sealed trait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Adaptation {
    pub fine_tunes: bool,
    /// Of fine-tuning.
    pub epochs: Option<usize>,
}

impl Detector {
    /// How it compared with the detector that it was [adapted](crate::BestConfig) from, on its
    /// training examples while each was held out.
    pub fn gain(&self) -> Option<Difference> {
        self.0.engine.downcast::<Adapted>()?.gain
    }
}

impl<R: Recipe> Config<R> {
    /// The examples as the detector to adapt reads them, if there is one.
    pub(crate) fn frozen(&self, dataset: &Dataset<'_>) -> Result<Option<Frozen>> {
        let Some(start) = &dataset.start else {
            return Ok(None);
        };
        if self.recipe.adaptation().is_some_and(|how| how.fine_tunes) {
            self.device.check()?;
        }
        start.with_unmasked(dataset.examples.documents(), |documents| {
            start.with_unmasked(&anchor_texts(), |anchors| {
                Frozen::read(taken_apart(start).0, [documents, anchors], &self.progress).map(Some)
            })
        })
    }

    pub(crate) fn adapt(
        &self,
        start: &Model,
        dataset: &Dataset<'_>,
        frozen: &Frozen,
        progress: &Progress,
    ) -> Result<Model> {
        let targets = dataset.examples.targets();
        let (labels, mut head) = joined_outputs(start, dataset);
        let (earlier, folds) = (taken_apart(start).1, Folds::new(targets, FOLDS, self.seed)?);
        let share = |example| {
            head.aggressive_classes()
                .iter()
                .map(move |&class| targets.class_share(example, class))
        };
        let shares: Vec<f32> = (0..targets.len())
            .map(|example| share(example).sum::<f32>().min(1.0))
            .collect();
        let known: Vec<_> = shares.iter().copied().map(Some).collect();

        let mut refitter = Refitter {
            frozen,
            targets,
            folds: &folds,
            seed: self.seed,
            progress,
        };
        let (mut aggression, mut kept) =
            (refitter.refit(Some(&earlier.planes[0]), &known)?, frozen);
        let tuned;
        if let Some(Adaptation {
            fine_tunes: true,
            epochs,
        }) = self.recipe.adaptation()
        {
            let context = Context::seeded(self.seed).with_progress(progress.clone());
            tuned = FineTuning {
                start,
                dataset,
                frozen,
                epochs,
                device: self.device,
                context,
            }
            .run(&shares)?;
            let rival = Refitter {
                frozen: &tuned[0],
                ..refitter
            };
            let refitted = rival.refit(Some(&earlier.planes[0]), &known)?;
            if refitter.prefers(&refitted, &aggression) {
                (refitter, aggression, kept) = (
                    rival,
                    Refitted {
                        has_moved: true,
                        ..refitted
                    },
                    &tuned[1],
                );
            } else {
                progress.notice("fine-tuning did no better on held-out examples, so the networks stay as they were");
            }
        }
        head.threshold = aggression.threshold(self.threshold, Some(start.head.threshold))?;
        let mut planes = Planes {
            planes: vec![aggression.plane],
            outputs: labels.outputs(),
            aggressive: head.aggressive.clone(),
        };

        let has_same_classes = start.labels() == labels.names
            && start.head.aggressive_classes() == head.aggressive_classes();
        let sides = sides(labels.len(), &head.aggressive);
        for class in 0..labels.len() {
            let earlier = has_same_classes.then(|| &earlier.planes[1 + class]);
            planes.planes.push(refitter.refit_class(
                earlier,
                class,
                &sides[usize::from(head.is_aggressive(class))],
            )?);
        }
        let earlier_categories = &earlier.planes[1 + start.labels.len()..];
        for (category, name) in labels.categories.iter().enumerate() {
            let threshold = start.head.category_thresholds.get(category).copied();
            let shares = dataset
                .labels
                .category_of(name)
                .map_or(&[][..], |given| targets.category(given));
            let refitted = refitter.refit(earlier_categories.get(category), shares)?;
            head.category_thresholds[category] =
                refitted.threshold(Threshold::BestF1, threshold)?;
            planes.planes.push(refitted.plane);
        }

        let earlier_head = Head {
            threshold: start.head.threshold,
            ..Head::new(earlier.outputs, earlier.aggressive.clone())
        };
        let before: Vec<bool> = frozen
            .classes(&earlier, &earlier_head)
            .map(|class| earlier_head.is_aggressive(class))
            .collect();
        let truth: Vec<bool> = targets
            .classes()
            .iter()
            .map(|&class| head.is_aggressive(class))
            .collect();
        let mut corrections = start.corrections_for(&labels, &head);
        for (example, answer) in kept.classes(&planes, &head).enumerate() {
            let (class, text) = (
                targets.classes()[example],
                dataset.examples.documents()[example]
                    .tweets()
                    .next()
                    .unwrap_or_default(),
            );
            let key = Corrections::key(text);
            if targets.class_share(example, class) == 1.0
                && (before[example] != truth[example]
                    || answer != class
                    || corrections.0.contains_key(&key))
            {
                corrections.0.insert(key, class);
            }
        }

        let after = aggression
            .held_out
            .iter()
            .map(|row| sigmoid(row.log_odds) >= head.threshold);
        let gain = Some(Difference::in_aggression([truth, after.collect(), before])?);
        let is_foreign = |text: &str| {
            start
                .unmasker
                .as_ref()
                .is_some_and(|unmasker| unmasker.is_foreign(text))
        };
        let foreign = frozen
            .rows
            .iter()
            .filter(|row| is_foreign(&row.text))
            .count();
        Ok(Model {
            labels: Arc::new(labels),
            engine: Engine::new(Adapted {
                base: kept.base.clone(),
                planes,
                gain,
            }),
            head: Arc::new(head),
            metadata: Arc::new(inherited(&self.metadata, start.metadata())),
            corrections: Arc::new(corrections),
            checks_language: start.checks_language && foreign <= targets.len() / FOREIGN,
            ..start.clone()
        })
    }
}

/// A detector as a frozen classifier, and planes over that which give its answers.
fn taken_apart(model: &Model) -> (Base, Planes) {
    if let Some(Adapted { base, planes, .. }) = model.engine.downcast()
        && planes.aggressive == model.head.aggressive
    {
        return (
            base.clone(),
            planes.clone().calibrated(&model.head.calibration),
        );
    }
    let base = Base {
        engine: model.engine.clone(),
        head: Head::clone(&model.head),
    };
    let planes = Planes::of(&base);
    (base, planes)
}

/// The data's classes; then the starting model's categories, and the data's new ones.
fn joined_outputs(start: &Model, dataset: &Dataset<'_>) -> (Labels, Head) {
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
    (labels, head)
}

/// The new model holds the starting one's weights, so their credits and terms go with it.
fn inherited(own: &Metadata, start: &Metadata) -> Metadata {
    let mut metadata = own.clone();
    if metadata.languages.is_empty() {
        metadata.languages.clone_from(&start.languages);
    }
    metadata.licence = metadata.licence.or(start.licence.clone());
    metadata
        .sources
        .retain(|source| !start.sources.contains(source));
    metadata.sources.extend(start.sources.iter().cloned());
    metadata
}
