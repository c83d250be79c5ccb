//! What a recipe is given, and what it gives back. All is `pub` only for the sealed trait.

use std::collections::BTreeMap;

use aggro_learn::{Context, Examples, Fitted, Head, Scores};
use aggro_neural::Device;
use aggro_text::has_content;

use crate::adapting::Adaptation;
use crate::model::{Classifier, Engine, Parts};
use crate::{Error, Result};

pub trait Fit {
    /// The fewest examples of a label: by default one to learn from and one to hold out.
    fn examples_needed(&self) -> usize {
        2
    }

    /// How it adapts a detector, where there is one to adapt, in place of being fitted.
    fn adaptation(&self) -> Option<Adaptation> {
        None
    }

    /// Refuses settings that are only for adapting, where it is to be fitted.
    fn check_unadapted(&self, _has_start: bool) -> Result<()> {
        Ok(())
    }

    /// Whether its scores of feeds are yet to be calibrated.
    fn leaves_feeds_uncalibrated(&self) -> bool {
        false
    }

    fn fit(&self, job: &Job<'_>) -> Result<Trained>;
}

/// One run of a recipe, on checked and unmasked examples.
#[derive(Clone)]
pub struct Job<'a> {
    pub examples: &'a Examples<'a>,
    pub context: Context,
    pub device: Device,
    pub start: Option<&'a Engine>,
    pub head: &'a Head,
}

pub struct Trained {
    pub engine: Engine,
    /// The scores that examples got while they were held out: a row for the whole, then one for
    /// each part. There may be none.
    pub held_out: BTreeMap<usize, Scores>,
}

impl Job<'_> {
    /// The classifier to go on from, which must be of the recipe's own kind or blend one.
    pub(crate) fn start<C: Classifier>(&self) -> Result<Option<&C>> {
        let mismatch = "training goes on only from a model of the same kind";
        self.start
            .map(|engine| engine.find().ok_or(Error::Mismatch(mismatch)))
            .transpose()
    }

    /// For the kinds that always start from nothing.
    pub(crate) fn refuse_start(&self) -> Result<()> {
        let mismatch =
            "only `best`, `bigru` and `bert` can go on from a model; train this kind from nothing";
        self.start
            .map_or(Ok(()), |_| Err(Error::Mismatch(mismatch)))
    }

    /// Scores what was held out, as the finished model will score new text.
    pub(crate) fn finish<C: Classifier>(&self, fitted: Fitted<C>) -> Trained {
        let (fitted, documents) = (fitted.map(Engine::new), self.examples.documents());
        let mut held_out = BTreeMap::new();
        for (engine, mut examples) in fitted.held_out {
            examples.retain(|&example| {
                self.context.wants_held_out && documents[example].tweets().any(has_content)
            });
            let parts = Parts::of(
                examples.iter().map(|&example| documents[example]),
                self.head,
            );
            held_out.extend(examples.into_iter().zip(parts.scores(&engine)));
        }
        Trained {
            engine: fitted.model,
            held_out,
        }
    }
}
