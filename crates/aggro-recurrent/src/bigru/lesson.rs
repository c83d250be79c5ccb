//! A batch of numbered texts as logits, with training's dropout and tuning.

use aggro_kernels::Batch;
use aggro_neural::{Lesson, Random, matrix, values};
use burn::prelude::*;
use burn::tensor::Gradients;
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::BiGruSettings;
use super::lexicon::Lexicon;
use super::network::BiGru;
use super::tuning::WordTable;
use crate::recurrence::input_masks;

pub(super) struct TweetLesson<'a> {
    settings: &'a BiGruSettings,
    sequences: &'a [Vec<u32>],
    profiles: &'a [Vec<f32>],
    table: WordTable,
    /// The table's rows after the best epoch.
    pub kept_rows: Vec<f32>,
    /// The words of the latest batch and their rows, when these are being tuned.
    read: Option<(Vec<u32>, Tensor<2>)>,
}

impl<'a> TweetLesson<'a> {
    pub fn new(
        settings: &'a BiGruSettings,
        sequences: &'a [Vec<u32>],
        profiles: &'a [Vec<f32>],
        table: WordTable,
    ) -> Self {
        Self {
            settings,
            sequences,
            profiles,
            kept_rows: table.rows.clone(),
            table,
            read: None,
        }
    }
}

impl Lesson for TweetLesson<'_> {
    type Network = BiGru;

    fn logits(
        &mut self,
        network: &BiGru,
        examples: &[usize],
        mut noise: Option<&mut Random>,
    ) -> Tensor<2> {
        let settings = self.settings;
        // Each distinct word is projected once, however often the batch holds it.
        let mut words = vec![Lexicon::UNKNOWN as u32];
        let mut rows_of_words = FxHashMap::default();
        let mut batch = Batch::default();
        for &example in examples {
            batch.push(self.sequences[example].iter().map(|&word| {
                if noise
                    .as_mut()
                    .is_some_and(|noise| noise.0.random::<f32>() < settings.word_dropout)
                {
                    return 0;
                }
                *rows_of_words.entry(word).or_insert_with(|| {
                    words.push(word);
                    words.len() as u32 - 1
                })
            }));
        }

        let mut rows = matrix(
            self.table.gather(&words),
            self.table.width,
            &network.gru.input.device(),
        );
        if let Some(noise) = &mut noise {
            if settings.tune_vectors {
                rows = rows.require_grad();
                self.read = Some((words, rows.clone()));
            }
            if settings.vector_dropout > 0.0 {
                let [count, width] = rows.dims();
                let mask = input_masks(noise, count, width, settings.vector_dropout);
                rows = rows.clone() * matrix(mask, width, &rows.device());
            }
        }
        let profiles = examples
            .iter()
            .flat_map(|&example| &self.profiles[example])
            .copied()
            .collect();
        network.logits(
            network.gru.project(rows),
            batch,
            profiles,
            |dense| match noise {
                Some(noise) => noise.dropout(dense, settings.dropout),
                None => dense,
            },
        )
    }

    fn learn(&mut self, gradients: &mut Gradients) {
        if let Some((words, rows)) = self.read.take()
            && let Some(gradient) = rows.grad_remove(gradients)
        {
            let gradient = values(gradient);
            // The unknown word comes first, and stays zero like every word with no vector.
            for (&word, gradient) in words.iter().zip(gradient.chunks(self.table.width)).skip(1) {
                self.table
                    .step(word as usize, gradient, self.settings.tuning_rate);
            }
        }
    }

    fn keep(&mut self) {
        if self.settings.tune_vectors {
            self.kept_rows.copy_from_slice(&self.table.rows);
        }
    }

    fn arrays(&mut self) -> Vec<&mut Vec<f32>> {
        vec![
            &mut self.kept_rows,
            &mut self.table.rows,
            &mut self.table.squared_gradients,
        ]
    }
}
