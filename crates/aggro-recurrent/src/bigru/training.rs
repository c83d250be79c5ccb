//! From labelled texts to a trained BiGRU.

use std::cmp::Reverse;
use std::sync::Arc;

use aggro_embeddings::{TrainSettings, Vectors};
use aggro_kernels::Batch;
use aggro_linear::NgramModel;
use aggro_neural::{Error, Lesson, Random, Targets, Training, matrix, validation_split, values};
use aggro_progress::Progress;
use aggro_text::{Document, Tokens};
use burn::optim::AdamConfig;
use burn::prelude::*;
use burn::tensor::Gradients;
use rand::RngExt;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lexicon::Lexicon;
use super::network::{BiGru, Sizes};
use super::profiles::ProfileChannel;
use super::tuning::WordTable;
use super::{BiGruModel, BiGruSettings};
use crate::recurrence::input_masks;
use crate::word_vector::write_word_vector;

impl BiGruSettings {
    /// Trains on texts whose classes are below `class_count`.
    ///
    /// With no `vectors` it learns some from the texts. Each profiler guesses a trait of the author
    /// from the text, and the most telling guesses become inputs too.
    pub fn fit(
        &self,
        texts: &[&str],
        classes: &[usize],
        class_count: usize,
        vectors: Option<&Vectors>,
        profilers: &[Arc<NgramModel>],
        progress: &Progress,
    ) -> Result<BiGruModel, Error> {
        self.check()?;
        let device = self.device.open()?.autodiff();
        let targets = Targets::new(texts.len(), classes, class_count, self.class_balance)?;
        let split = validation_split(classes, self.validation_share, self.seed)?;
        let tokens: Vec<Tokens> = texts
            .par_iter()
            .map(|text| self.tokenizer.tokenize(text))
            .collect();
        let (words, sequences) = number_words(&tokens, self.training_tokens);
        if words.is_empty() {
            return Err(Error::NoText);
        }
        let vectors = match vectors {
            Some(vectors) => vectors.lowercased(),
            None => self.learn_vectors(texts, progress)?,
        };
        let channel = ProfileChannel::select(
            profilers,
            texts,
            classes,
            class_count,
            self.profile_features,
        )
        .map_err(|_| Error::Classes)?;

        let dimensions = vectors.dimensions();
        let table = self.word_table(&words, &vectors);
        let mut lesson = TweetLesson {
            settings: self,
            sequences,
            profiles: texts
                .par_iter()
                .map(|text| channel.one_hots(text))
                .collect(),
            kept_rows: table.rows.clone(),
            table,
            read: None,
        };
        let sizes = Sizes {
            vector: dimensions,
            hidden: self.hidden,
            profile_features: channel.features.len(),
            classes: class_count,
        };
        let mut random = Random::new(self.seed);
        let network = BiGru::new(sizes, &mut random, &device);
        let optimizer = AdamConfig::new().with_epsilon(1e-7).init();
        let training = Training {
            schedule: self.schedule(),
            targets: &targets,
            split: &split,
            progress,
        };
        let network = training
            .run(&mut lesson, network, optimizer, &mut random)?
            .network;

        let rows = lesson
            .kept_rows
            .chunks(dimensions + 1)
            .skip(1)
            .flat_map(|row| &row[..dimensions]);
        let words = words.into_iter().map(str::to_owned).collect();
        let trained = Vectors::from_rows(words, dimensions, rows.copied().collect())?;
        let others = vectors.retain(|_, word| trained.index(word).is_none());
        let lexicon = Lexicon {
            trained,
            others,
            rescale: self.rescale_vectors,
        };
        Ok(BiGruModel::new(
            self.clone(),
            class_count,
            lexicon,
            channel,
            network,
        ))
    }

    fn learn_vectors(&self, texts: &[&str], progress: &Progress) -> Result<Vectors, Error> {
        let documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
        let mut settings = TrainSettings::subword_skip_gram(self.vector_dimensions);
        settings.deterministic = true;
        settings.tokenizer = self.tokenizer;
        settings.seed = self.seed;
        Ok(settings.fit_documents(&documents, progress)?)
    }

    fn word_table(&self, words: &[&str], vectors: &Vectors) -> WordTable {
        let dimensions = vectors.dimensions();
        let mut rows = vec![1.0; (1 + words.len()) * (dimensions + 1)];
        let (unknown, known) = rows.split_at_mut(dimensions + 1);
        unknown[..dimensions].fill(0.0);
        for (row, word) in known.chunks_mut(dimensions + 1).zip(words) {
            write_word_vector(vectors, word, self.rescale_vectors, &mut row[..dimensions]);
        }
        WordTable::new(rows, dimensions + 1)
    }
}

/// The distinct words, most frequent first, and the texts as those words' numbers, from 1.
fn number_words(texts: &[Tokens], limit: usize) -> (Vec<&str>, Vec<Vec<u32>>) {
    let read = |index: usize| texts[index].iter().take(limit).map(|token| token.text);
    let mut counts = FxHashMap::<&str, usize>::default();
    for word in (0..texts.len()).flat_map(read) {
        *counts.entry(word).or_default() += 1;
    }
    let mut words: Vec<&str> = counts.keys().copied().collect();
    words.sort_by_cached_key(|word| (Reverse(counts[word]), *word));
    let numbers: FxHashMap<&str, u32> = words.iter().copied().zip(1..).collect();
    let sequences = (0..texts.len()).map(|index| read(index).map(|word| numbers[word]).collect());
    (words, sequences.collect())
}

struct TweetLesson<'a> {
    settings: &'a BiGruSettings,
    sequences: Vec<Vec<u32>>,
    profiles: Vec<Vec<f32>>,
    table: WordTable,
    kept_rows: Vec<f32>,
    /// The words of the latest batch and their rows, when these are being tuned.
    read: Option<(Vec<u32>, Tensor<2>)>,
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
}
