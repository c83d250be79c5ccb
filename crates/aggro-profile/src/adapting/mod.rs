//! Adapts a detector to a user's examples, and keeps what they say nothing about.

mod distilling;
mod fine_tuning;
mod frozen;
mod heads;
mod picking;
mod refit;

use std::sync::Arc;

use aggro_learn::{Context, Folds, Head, sigmoid};
use aggro_progress::Progress;

use fine_tuning::FineTuning;
pub(crate) use frozen::Frozen;
use frozen::anchor_texts;
use heads::{Heads, joined_outputs};
use refit::Refitter;

use crate::kinds::{Adapted, Base, Planes};
use crate::model::Engine;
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
        let (labels, mut head) = joined_outputs(start, dataset)?;
        let (earlier, folds) = (
            taken_apart(start).1,
            &Folds::new(targets, FOLDS, self.seed)?,
        );
        let share = |example| {
            let classes = head.aggressive_classes().iter();
            let share: f32 = classes
                .map(|&class| targets.class_share(example, class))
                .sum();
            Some(share.min(1.0))
        };
        let shares: Vec<_> = (0..targets.len()).map(share).collect();
        let before = frozen.flags(&earlier, start.head.threshold);
        let truth = Vec::from_iter(
            targets
                .classes()
                .iter()
                .map(|&class| head.is_aggressive(class)),
        );
        let may_move = is_sample(&truth, &before);
        if !may_move {
            progress.notice("the examples all have one answer, or nearly all are the model's mistakes, so only their own verdicts change; add some of both answers that it gets right");
        }
        let mut refitter = Refitter {
            frozen,
            targets,
            folds,
            reads_state: true,
            may_move,
            seed: self.seed,
            progress,
        };
        let mut aggression = refitter.refit(Some(&earlier.planes[0]), &shares)?;

        let mut kept = frozen;
        let tuned;
        if let Some(how) = self.recipe.adaptation().filter(|how| how.fine_tunes) {
            let tuning = FineTuning {
                start,
                dataset,
                frozen,
                epochs: how.epochs,
                device: self.device,
                context: Context::seeded(self.seed).with_progress(progress.clone()),
            };
            tuned = (aggression.has_moved.then(|| tuning.run(&shares))).transpose()?;
            if let Some([held_out, all]) = &tuned {
                let rival = Refitter {
                    frozen: held_out,
                    reads_state: false,
                    ..refitter
                };
                let refitted = rival.refit(Some(&earlier.planes[0]), &shares)?;
                if !refitter.is_worse(&refitted, &aggression) {
                    (refitter, aggression, kept) = (rival, refitted, all);
                    aggression.has_moved = true;
                }
            }
            if refitter.reads_state {
                progress.notice("held-out examples do not bear out fine-tuning, so the networks stay as they were");
            }
        }
        let heads = Heads {
            start,
            earlier: &earlier,
            given: &dataset.labels,
            labels: &labels,
        };
        let planes = heads.refit(&refitter, &mut aggression, &mut head)?;
        head.threshold = aggression.threshold(self.threshold, Some(start.head.threshold))?;

        let mut corrections = start.corrections_for(&labels, &head);
        let documents = dataset.examples.documents().iter().zip(targets.classes());
        for (example, ((document, &class), answer)) in
            documents.zip(kept.classes(&planes, &head)).enumerate()
        {
            if targets.class_share(example, class) == 1.0 {
                let is_disputed = answer != class || before[example] != truth[example];
                corrections.note(
                    document.tweets().next().unwrap_or_default(),
                    class,
                    is_disputed,
                );
            }
        }
        let after = aggression
            .held_out
            .iter()
            .map(|row| sigmoid(row.log_odds) >= head.threshold);
        let gain = Some(Difference::in_aggression([truth, after.collect(), before])?);

        let is_foreign = |text: &str| {
            (start.unmasker.as_ref()).is_some_and(|unmasker| unmasker.is_foreign(text))
        };
        let foreign = frozen.rows.iter().filter(|row| is_foreign(&row.text));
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
            conditions: Arc::default(),
            checks_language: start.checks_language && foreign.count() <= targets.len() / FOREIGN,
            ..start.clone()
        })
    }
}

/// Whether examples could have been drawn without regard to their labels. A list of a model's
/// mistakes, or of one answer, would teach that it is wrong everywhere.
fn is_sample(truth: &[bool], verdicts: &[bool]) -> bool {
    let right = truth.iter().zip(verdicts).filter(|(a, b)| a == b).count();
    truth.contains(&true) && truth.contains(&false) && 10 * right > truth.len()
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
