//! What a recipe is given, and what it gives back. All is `pub` only for the sealed trait.

use std::fmt::Debug;

use aggro_corpus::stratified_split;
use aggro_progress::Progress;
use aggro_text::Document;

use crate::Result;
use crate::classifier::Engine;

/// A label with fewer examples cannot spare any for calibration.
const FEWEST_TO_HOLD_OUT: usize = 10;

pub trait Fit {
    fn seed(&self) -> u64;

    fn set_seed(&mut self, seed: u64);

    /// The fewest examples of a label: by default one to learn from and one to hold out.
    fn examples_needed(&self) -> usize {
        2
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Fitted>;
}

/// Checked training data.
#[derive(Clone, Copy)]
pub struct Lesson<'a> {
    pub documents: &'a [Document<'a>],
    pub classes: &'a [usize],
    pub class_count: usize,
    pub progress: &'a Progress,
}

pub struct Fitted {
    pub engine: Engine,
    /// Examples with the scores that they got while they were held out. There may be none.
    pub held_out: Vec<(usize, Vec<f32>)>,
}

impl From<Engine> for Fitted {
    fn from(engine: Engine) -> Self {
        Self {
            engine,
            held_out: Vec::new(),
        }
    }
}

impl Lesson<'_> {
    pub fn is_on_feeds(&self) -> bool {
        are_feeds(self.documents)
    }

    /// The examples of the rarest class.
    pub fn fewest(&self) -> usize {
        let counts = crate::labels::count(self.class_count, self.classes.iter().copied());
        counts.into_iter().min().unwrap_or(0)
    }

    /// Progress whose checkpoints are those of these examples and `settings`.
    pub fn resuming(&self, settings: &impl Debug) -> Progress {
        self.progress
            .of_work((self.documents, self.classes, format!("{settings:?}")))
    }

    /// For a kind that holds nothing out by itself: keeps a tenth of the tweets from `fit`.
    pub fn holding_out(
        self,
        seed: u64,
        fit: impl FnOnce(Lesson<'_>) -> Result<Engine>,
    ) -> Result<Fitted> {
        if self.is_on_feeds() || self.fewest() < FEWEST_TO_HOLD_OUT {
            return fit(self).map(Fitted::from);
        }
        let split = stratified_split(self.classes, 0.1, seed)?;
        let engine = fit(Lesson {
            documents: &pick(self.documents, &split.train),
            classes: &pick(self.classes, &split.train),
            ..self
        })?;
        let scores = engine.scores(&pick(self.documents, &split.test));
        Ok(Fitted {
            engine,
            held_out: split.test.into_iter().zip(scores).collect(),
        })
    }
}

/// Labelled data never mixes tweets and feeds.
pub fn are_feeds(documents: &[Document<'_>]) -> bool {
    matches!(documents.first(), Some(Document::Feed(_)))
}

pub fn pick<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index]).collect()
}
