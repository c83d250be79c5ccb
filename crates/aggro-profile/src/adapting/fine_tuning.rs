//! Trains the starting model's networks on, before heads are fitted to them.

use aggro_learn::{Context, Examples, Folds, Scores, argmax, logit};
use aggro_linear::knob;
use aggro_neural::Device;
use aggro_text::Document;

use super::frozen::{Frozen, Row};
use crate::kinds::{Base, Planes};
use crate::training::{Dataset, Job, partial_targets};
use crate::{Error, Model, Result};

/// Each costs a training.
const FOLDS: usize = 3;

pub(super) struct FineTuning<'a> {
    pub start: &'a Model,
    pub dataset: &'a Dataset<'a>,
    pub frozen: &'a Frozen,
    pub epochs: Option<usize>,
    pub device: Device,
    pub context: Context,
}

impl FineTuning<'_> {
    /// The examples as fine-tuned networks read them: each by one that did not learn from it, and
    /// then all by the one to keep. `shares` are their shares of aggression.
    pub fn run(&self, shares: &[f32]) -> Result<[Frozen; 2]> {
        let Frozen {
            base,
            rows,
            anchors,
        } = self.frozen;
        let documents: Vec<_> = (rows.iter().chain(anchors.iter()))
            .map(|row| Document::Tweet(&row.text))
            .collect();
        let examples = self.examples(documents.clone(), shares)?;
        let count = knob("FOLDS", FOLDS as f32) as usize;
        let folds = Folds::new(self.dataset.examples.targets(), count, self.context.seed)?;
        let tune = |view: usize| -> Result<Base> {
            let kept: Vec<usize> = folds
                .training(view)
                .chain(rows.len()..documents.len())
                .collect();
            let progress = self
                .context
                .progress
                .within_one_of("fine-tuning", view, count + 1);
            let job = Job {
                examples: &examples.subset(&kept),
                context: self.context.with_progress(progress),
                device: self.device,
                start: None,
                head: &base.head,
            };
            let engine = base
                .engine
                .fine_tuned(&job, self.epochs)?
                .ok_or(Error::Mismatch(
                    "the model to start from has no BiGRU or encoder to fine-tune",
                ))?;
            Ok(Base {
                engine,
                head: base.head.clone(),
            })
        };
        let (progress, (own, anchors)) = (&self.context.progress, documents.split_at(rows.len()));
        let kept = Frozen::read(tune(count)?, [own, anchors], progress)?;
        let mut held_out = kept.clone();
        for fold in 0..count {
            let texts: Vec<_> = folds.held_out(fold).map(|example| own[example]).collect();
            for (example, row) in
                folds
                    .held_out(fold)
                    .zip(Row::read(&tune(fold)?, &texts, progress)?)
            {
                held_out.rows[example] = row;
            }
        }
        Ok([held_out, kept])
    }

    /// In the outputs of the networks, which keep their own answers where the user gave none.
    fn examples<'a>(&self, documents: Vec<Document<'a>>, shares: &[f32]) -> Result<Examples<'a>> {
        let (
            Frozen {
                base,
                rows,
                anchors,
            },
            given,
        ) = (self.frozen, self.dataset.examples.targets());
        let (planes, outputs) = (Planes::of(base), base.head.outputs());
        let answers = rows
            .iter()
            .chain(anchors.iter())
            .enumerate()
            .map(|(place, row)| {
                let whole = &row.features[0];
                let mut answer = match shares.get(place) {
                    Some(&share) => planes.scores_at(logit(share), whole),
                    None => planes.scores(whole),
                };
                outputs.to_probabilities(&mut answer);
                answer
            });
        let answers = Scores::from_rows(outputs.width(), answers);
        let classes = answers.rows().map(|row| &row[..outputs.classes]);
        let mut targets = partial_targets(classes.clone().map(argmax).collect(), outputs.classes)?
            .with_soft_labels(Scores::from_rows(outputs.classes, classes))?;
        for (category, name) in (0..outputs.categories).zip(self.start.categories()) {
            let known = self
                .dataset
                .labels
                .category_of(name)
                .map_or(&[][..], |each| given.category(each));
            let share = |(place, row): (usize, &[f32])| {
                known
                    .get(place)
                    .copied()
                    .flatten()
                    .or(Some(row[outputs.classes + category]))
            };
            targets = targets.with_category(answers.rows().enumerate().map(share).collect())?;
        }
        let mut weights = given.weights().to_vec();
        let mean = weights.iter().sum::<f32>() / weights.len() as f32;
        weights.resize(documents.len(), mean);
        Ok(Examples::of(documents, targets.with_weights(weights)?)?)
    }
}
