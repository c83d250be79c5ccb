//! From labelled texts to a trained BiGRU.

use std::cmp::Reverse;
use std::sync::Arc;

use aggro_corpus::stratified_folds;
use aggro_embeddings::{MAX_DIMENSIONS, TrainSettings, Vectors};
use aggro_linear::NgramModel;
use aggro_neural::{
    Error, HeldOut, Random, Targets, Training, remembered, require, side_by_side, validation_split,
};
use aggro_progress::Progress;
use aggro_text::{Document, Tokens};
use rand::RngExt;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lesson::TweetLesson;
use super::lexicon::Lexicon;
use super::network::{BiGru, Sizes};
use super::profiles::ProfileChannel;
use super::tuning::WordTable;
use super::{BiGruModel, BiGruSettings, Unit};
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
        Ok(self
            .fit_scored(texts, classes, class_count, vectors, profilers, progress)?
            .0)
    }

    /// Like [`fit`](Self::fit), and gives each network's answers for the texts that it held out.
    pub fn fit_scored(
        &self,
        texts: &[&str],
        classes: &[usize],
        class_count: usize,
        vectors: Option<&Vectors>,
        profilers: &[Arc<NgramModel>],
        progress: &Progress,
    ) -> Result<(BiGruModel, HeldOut), Error> {
        self.check()?;
        let device = self.device.open()?.autodiff();
        let targets = Targets::new(texts.len(), classes, class_count, self.class_balance)?;
        let splits = match self.networks {
            1 => vec![validation_split(classes, self.validation_share, self.seed)?],
            folds => stratified_folds(classes, folds, self.seed)?,
        };
        let tokens: Vec<Tokens> = texts
            .par_iter()
            .map(|text| self.tokenizer.tokenize(text))
            .collect();
        let (words, sequences) = number_words(&tokens, self.unit, self.training_tokens);
        if words.is_empty() {
            return Err(Error::NoText);
        }
        let vectors = self.starting_vectors(texts, &words, vectors, progress)?;
        let dimensions = vectors.dimensions();
        require(
            dimensions * self.networks <= MAX_DIMENSIONS,
            "networks",
            "at most 16,384 over the size of the vectors",
        )?;
        let channel = ProfileChannel::select(
            profilers,
            texts,
            classes,
            class_count,
            self.profile_features,
        )
        .map_err(|_| Error::Classes)?;
        let profiles: Vec<_> = texts
            .par_iter()
            .map(|text| channel.one_hots(text))
            .collect();
        let table = self.word_table(&words, &vectors);
        let sizes = Sizes {
            vector: dimensions,
            hidden: self.hidden,
            profile_features: channel.features.len(),
            classes: class_count,
        };

        let train = |place: usize| {
            let training = Training {
                schedule: self.schedule(),
                targets: &targets,
                split: &splits[place],
                progress: &progress.within_one_of("network", place, splits.len()),
            };
            let mut lesson = TweetLesson::new(self, &sequences, &profiles, table.clone());
            let mut random = Random::for_network(self.seed, place);
            let network = BiGru::new(sizes, &mut random, &device);
            Ok((
                training.run(&mut lesson, network, &mut random)?,
                lesson.kept_rows,
            ))
        };
        let (trained, tables): (Vec<_>, Vec<_>) = side_by_side(splits.len(), self.device, train)
            .into_iter()
            .collect::<Result<_, Error>>()?;
        let (networks, held_out): (Vec<_>, Vec<_>) = trained
            .into_iter()
            .map(|each| (each.network, each.held_out))
            .unzip();

        let lexicon = self.lexicon(&words, &tables, &vectors)?;
        let model = BiGruModel::new(self.clone(), class_count, lexicon, channel, networks);
        Ok((model, held_out.concat()))
    }

    fn starting_vectors(
        &self,
        texts: &[&str],
        words: &[&str],
        given: Option<&Vectors>,
        progress: &Progress,
    ) -> Result<Vectors, Error> {
        match (self.unit, given) {
            (Unit::Word, Some(vectors)) => Ok(vectors.lowercased()),
            (Unit::Word, None) => {
                let documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
                let mut settings = TrainSettings::subword_skip_gram(self.vector_dimensions);
                settings.deterministic = true;
                settings.tokenizer = self.tokenizer;
                settings.seed = self.seed;
                Ok(remembered(progress, "vectors", || {
                    settings.fit_documents(&documents, progress)
                })?)
            }
            (Unit::Character, Some(_)) => Err(Error::Setting {
                name: "unit",
                expected: "words, if word vectors are given",
            }),
            (Unit::Character, None) => {
                let mut random = Random::new(self.seed);
                let values = (0..words.len() * self.vector_dimensions)
                    .map(|_| random.0.random_range(-1.0..1.0));
                Ok(Vectors::from_rows(
                    owned(words),
                    self.vector_dimensions,
                    values.collect(),
                )?)
            }
        }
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

    /// Joins each word's vectors from the networks' `tables`, whose first row is the unknown word.
    fn lexicon(
        &self,
        words: &[&str],
        tables: &[Vec<f32>],
        vectors: &Vectors,
    ) -> Result<Lexicon, Error> {
        let dimensions = vectors.dimensions();
        let mut rows = Vec::with_capacity(words.len() * tables.len() * dimensions);
        for number in 1..=words.len() {
            for table in tables {
                rows.extend_from_slice(&table[number * (dimensions + 1)..][..dimensions]);
            }
        }
        let trained = Vectors::from_rows(owned(words), tables.len() * dimensions, rows)?;
        Ok(Lexicon {
            others: vectors.retain(|_, word| trained.index(word).is_none()),
            trained,
            rescale: self.rescale_vectors,
        })
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// The distinct words, most frequent first, and the texts as those words' numbers, from 1.
fn number_words(texts: &[Tokens], unit: Unit, limit: usize) -> (Vec<&str>, Vec<Vec<u32>>) {
    let read = |index: usize| unit.of(&texts[index]).take(limit);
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
