//! A batch of numbered texts as logits, with training's dropout and tuning.

use aggro_kernels::Batch;
use aggro_neural::{Objective, Random, matrix, values};
use burn::prelude::*;
use burn::tensor::Gradients;
use rand::RngExt;
use rand::seq::IteratorRandom;
use rustc_hash::FxHashMap;

use super::module::BiGru;
use super::tuning::WordTable;
use crate::bigru::architecture::Unit;
use crate::bigru::lexicon::{Lexicon, Word};
use crate::bigru::settings::BiGruSettings;
use crate::recurrence::input_masks;

/// The examples as every network reads them.
pub(super) struct Texts<'a> {
    pub lexicon: &'a Lexicon,
    /// Those of the lexicon's table.
    pub words: Vec<&'a str>,
    pub sequences: Vec<Box<[u32]>>,
    pub profiles: Vec<Vec<f32>>,
}

pub(super) struct TweetObjective<'a> {
    settings: &'a BiGruSettings,
    texts: &'a Texts<'a>,
    table: WordTable,
    /// The table's rows after the best epoch, if they are tuned.
    kept_rows: Vec<f32>,
    /// The words of the latest batch and their rows, when these are being tuned.
    read: Option<(Vec<u32>, Tensor<2>)>,
}

impl<'a> TweetObjective<'a> {
    /// Starts from one `column` of the lexicon's table.
    pub fn new(settings: &'a BiGruSettings, texts: &'a Texts<'a>, column: usize) -> Self {
        let rows = texts
            .lexicon
            .rows(column, (0..=texts.words.len()).map(Word::Numbered));
        let batch_size = settings.batch_size.min(texts.sequences.len());
        let table = WordTable::new(rows, texts.lexicon.width(), batch_size);
        Self {
            settings,
            texts,
            kept_rows: if settings.tune_vectors {
                table.rows.clone()
            } else {
                Vec::new()
            },
            table,
            read: None,
        }
    }

    /// The input rows that go with the network that training kept.
    pub fn into_rows(self) -> Vec<f32> {
        match self.settings.tune_vectors {
            true => self.kept_rows,
            false => self.table.rows,
        }
    }

    /// Gives the steps that training reads in place of one: itself, the unknown word, or its pieces.
    fn disturb(&self, number: usize, noise: &mut Random, mut emit: impl FnMut(usize)) {
        let (settings, lexicon) = (self.settings, self.texts.lexicon);
        if noise.0.random::<f32>() < settings.word_dropout || number == Lexicon::UNKNOWN {
            return emit(Lexicon::UNKNOWN);
        }
        if settings.unit == Unit::Subword && noise.0.random::<f32>() < settings.subword_dropout {
            let word = self.texts.words[number - 1];
            // Later pieces, signs and placeholders stay whole.
            let is_word = word
                .strip_prefix('#')
                .unwrap_or(word)
                .starts_with(char::is_alphabetic);
            let places = word.char_indices().skip(1).filter(|_| is_word);
            if let Some((place, _)) = places.choose(&mut noise.0) {
                return lexicon.cut(lexicon.cutter.starting_within(place), word, emit);
            }
        }
        emit(number);
    }
}

impl Objective for TweetObjective<'_> {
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
        let mut rows_of_words = FxHashMap::from_iter([(Lexicon::UNKNOWN, 0)]);
        rows_of_words.reserve(
            examples
                .iter()
                .map(|&each| self.texts.sequences[each].len())
                .sum(),
        );
        let (mut batch, mut steps) = (Batch::default(), Vec::new());
        for &example in examples {
            for &number in &self.texts.sequences[example] {
                match &mut noise {
                    Some(noise) => self.disturb(number as usize, noise, |step| steps.push(step)),
                    None => steps.push(number as usize),
                }
            }
            batch.push(steps.drain(..).take(self.length(example)).map(|number| {
                *rows_of_words.entry(number).or_insert_with(|| {
                    words.push(number as u32);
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
            .flat_map(|&example| &self.texts.profiles[example])
            .copied()
            .collect();
        network.logits(rows, batch, profiles, |dense| match noise {
            Some(noise) => noise.dropout(dense, settings.dropout),
            None => dense,
        })
    }

    /// The most steps that are read, which leaves room for words that are cut.
    fn length(&self, example: usize) -> usize {
        let steps = self.texts.sequences[example].len();
        match self.settings.unit {
            Unit::Subword => 2 * steps + 8,
            _ => steps + 1,
        }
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
        if !self.settings.tune_vectors {
            return Vec::new();
        }
        vec![
            &mut self.kept_rows,
            &mut self.table.rows,
            &mut self.table.squared_gradients,
        ]
    }
}
