//! The profile channel: what the profilers guess from a tweet, as one-hots.

use std::sync::Arc;

use aggro_learn::{Examples, argmax};
use aggro_linear::{NgramModel, chi_squared};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub(super) struct ProfileChannel {
    /// In the caller's order; one with no kept class is dropped.
    profilers: Vec<Option<Arc<NgramModel>>>,
    /// The kept one-hots, best first: a profiler and one of its classes.
    pub features: Vec<(usize, usize)>,
}

impl ProfileChannel {
    /// Keeps the `keep` one-hots that say most about the training classes.
    pub fn select(profilers: &[Arc<NgramModel>], examples: &Examples<'_>, keep: usize) -> Self {
        let mut ranked = Vec::new();
        for (index, profiler) in profilers.iter().enumerate() {
            let one_hot = |&document: &Document<'_>| {
                let guessed = guess(profiler, document);
                (0..profiler.outputs().classes)
                    .map(|class| f32::from(class == guessed))
                    .collect()
            };
            let rows: Vec<Vec<f32>> = examples.documents().par_iter().map(one_hot).collect();
            let scores = chi_squared(&rows, examples.targets())
                .into_iter()
                .enumerate();
            let mut scores: Vec<_> = scores.map(|(class, score)| (score, index, class)).collect();
            scores.sort_by(|a, b| b.0.total_cmp(&a.0));
            // The last one-hot follows from the others, so a two-valued trait is one feature.
            scores.pop();
            ranked.extend(scores);
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let features: Vec<_> = ranked
            .into_iter()
            .take(keep)
            .map(|(_, index, class)| (index, class))
            .collect();
        let if_used = |(index, profiler): (usize, &Arc<NgramModel>)| {
            features
                .iter()
                .any(|feature| feature.0 == index)
                .then(|| profiler.clone())
        };
        Self {
            profilers: profilers.iter().enumerate().map(if_used).collect(),
            features,
        }
    }

    pub fn one_hots(&self, document: Document<'_>) -> Vec<f32> {
        let guesses: Vec<_> = self
            .profilers
            .iter()
            .map(|profiler| Some(guess(profiler.as_ref()?, document)))
            .collect();
        self.features
            .iter()
            .map(|&(profiler, class)| f32::from(guesses[profiler] == Some(class)))
            .collect()
    }
}

fn guess(profiler: &NgramModel, document: Document<'_>) -> usize {
    argmax(&profiler.scores(document)[..profiler.outputs().classes])
}

impl Stored for ProfileChannel {
    fn store(&self, out: &mut Writer) {
        out.part("profilers", &self.profilers);
        out.value("features", &self.features);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let channel = Self {
            profilers: from.part("profilers")?,
            features: from.value("features")?,
        };
        let exists = |&(profiler, class): &(usize, usize)| matches!(channel.profilers.get(profiler), Some(Some(profiler)) if class < profiler.outputs().classes);
        if !channel.features.iter().all(exists) {
            return Err(from.invalid("a profile feature names no profiler's class"));
        }
        Ok(channel)
    }
}
