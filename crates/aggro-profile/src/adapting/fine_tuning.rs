//! Trains the starting model's networks on, before heads are fitted to them.

use aggro_learn::{Context, Examples, Folds, Scores, argmax, logit};
use aggro_neural::Device;
use aggro_text::Document;

use super::frozen::{Frozen, Row};
use super::heads::THREAT;
use crate::kinds::{Base, Planes};
use crate::model::{columns, parts};
use crate::training::{Dataset, Job, partial_targets};
use crate::{Error, Model, Result};

/// Each costs a training.
const FOLDS: usize = 3;
const ANCHOR_WEIGHT: f32 = 0.5;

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
    pub fn run(&self, shares: &[Option<f32>]) -> Result<[Frozen; 2]> {
        let Frozen {
            base,
            rows,
            anchors,
        } = self.frozen;
        let documents: Vec<_> = (rows.iter().chain(anchors.iter()))
            .map(|row| Document::Tweet(&row.text))
            .collect();
        let (examples, origins) = self.examples(shares)?;
        let folds = Folds::new(self.dataset.examples.targets(), FOLDS, self.context.seed)?;
        let tune = |view: usize| -> Result<Base> {
            let is_kept = |&place: &usize| folds.fold_of().get(origins[place]) != Some(&view);
            let kept: Vec<usize> = (0..origins.len()).filter(is_kept).collect();
            let progress = self
                .context
                .progress
                .within_one_of("fine-tuning", view, FOLDS + 1);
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
        let kept = Frozen::read(tune(FOLDS)?, [own, anchors], progress)?;
        let mut held_out = kept.clone();
        for fold in 0..FOLDS {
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

    /// In the outputs of the networks, which keep their own answers where the user gave none; and
    /// the row that each comes from, counting on through the anchors.
    fn examples(&self, shares: &[Option<f32>]) -> Result<(Examples<'_>, Vec<usize>)> {
        let (
            Frozen {
                base,
                rows,
                anchors,
            },
            given,
        ) = (self.frozen, self.dataset.examples.targets());
        let (planes, outputs) = (Planes::of(base), base.head.outputs());
        let mut categories = planes.aggressive[base.head.aggressive_classes().len()..].to_vec();
        let threat = self.start.labels.category_of(THREAT);
        categories.retain(|output| Some(output - outputs.classes) != threat);
        let overruled = Planes {
            overruled: categories,
            ..planes.clone()
        };
        let mean_weight = given.weights().iter().sum::<f32>() / given.len() as f32;
        let (mut documents, mut origins, mut weights, mut answers) =
            (vec![], vec![], vec![], vec![]);
        for (origin, row) in rows.iter().chain(anchors.iter()).enumerate() {
            let whole = Document::Tweet(&row.text);
            let (texts, places) = (
                [vec![whole], parts(whole)].concat(),
                row.telling(&planes.planes[0]),
            );
            let weight = given
                .weights()
                .get(origin)
                .map_or(ANCHOR_WEIGHT, |weight| weight / mean_weight);
            for &place in &places {
                let features = &row.features[place];
                let mut answer = match shares.get(origin) {
                    Some(&Some(share)) => overruled.scores_at(logit(share), features),
                    _ => planes.scores(features),
                };
                outputs.to_probabilities(&mut answer);
                answers.extend(answer);
                documents.push(texts[place]);
                origins.push(origin);
                weights.push((weight / places.len() as f32).clamp(1e-6, 1e6));
            }
        }

        let answers = Scores::new(outputs.width(), answers);
        let classes = columns(&answers, 0..outputs.classes);
        let mut targets = partial_targets(classes.rows().map(argmax).collect(), outputs.classes)?
            .with_soft_labels(classes)?;
        for (name, output) in self
            .start
            .categories()
            .iter()
            .zip(outputs.classes..outputs.width())
        {
            let known = self
                .dataset
                .labels
                .category_of(name)
                .map_or(&[][..], |each| given.category(each));
            let share = |(&origin, row): (&usize, &[f32])| {
                known.get(origin).copied().flatten().or(Some(row[output]))
            };
            targets =
                targets.with_category(origins.iter().zip(answers.rows()).map(share).collect())?;
        }
        let groups = Vec::from_iter(origins.iter().map(Some));
        Ok((
            Examples::of(
                documents,
                targets.with_weights(weights)?.with_groups(&groups)?,
            )?,
            origins,
        ))
    }
}
