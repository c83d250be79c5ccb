//! From labelled feeds to a network for each fold.

use aggro_corpus::{Split, stratified_folds};
use aggro_embeddings::{TrainSettings, Vectors};
use aggro_linear::Task;
use aggro_linguistics::PolarityLexicon;
use aggro_neural::{
    Error, Lesson, Random, Targets, Training, remembered, side_by_side, validation_split,
};
use aggro_progress::Progress;
use aggro_text::Document;
use burn::prelude::*;
use rand::RngExt;

use super::inputs::{Encoded, Encoder};
use super::network::Hierarchy;
use super::{HierarchicalModel, HierarchicalSettings};

impl HierarchicalSettings {
    /// Trains on feeds whose classes are below `class_count`.
    ///
    /// With no `vectors` it learns some from the feeds. With no `polarity` lexicon, every word is
    /// unknown to it.
    pub fn fit(
        &self,
        documents: &[Document<'_>],
        classes: &[usize],
        class_count: usize,
        vectors: Option<&Vectors>,
        polarity: Option<&PolarityLexicon>,
        progress: &Progress,
    ) -> Result<HierarchicalModel, Error> {
        self.check()?;
        let device = self.device.open()?.autodiff();
        let targets = Targets::new(documents.len(), classes, class_count, self.class_balance)?;
        let splits = self.splits(documents, classes, class_count)?;
        if documents
            .iter()
            .flat_map(|document| document.tweets())
            .all(|tweet| tweet.trim().is_empty())
        {
            return Err(Error::NoText);
        }
        let vectors = match vectors {
            Some(vectors) => vectors.lowercased(),
            None => self.learn_vectors(documents, progress)?,
        };
        let encoder = Encoder {
            vectors,
            polarity: polarity.cloned(),
        };
        let encoded = &encoder.encode(self, documents);

        let train = |fold: usize| {
            let training = Training {
                schedule: self.schedule(),
                targets: &targets,
                split: &splits[fold],
                progress: &progress.within_one_of("network", fold, splits.len()),
            };
            let mut random = Random::for_network(self.seed, fold);
            let network =
                Hierarchy::new(self, encoder.width(self), class_count, &mut random, &device);
            let mut lesson = FeedLesson {
                settings: self,
                encoded,
            };
            Ok(training.run(&mut lesson, network, &mut random)?.network)
        };
        let networks = side_by_side(splits.len(), self.device, train)
            .into_iter()
            .collect::<Result<_, Error>>()?;
        Ok(HierarchicalModel::new(
            self.clone(),
            class_count,
            encoder,
            networks,
        ))
    }

    /// What each network learns from, and what it holds out.
    fn splits(
        &self,
        documents: &[Document<'_>],
        classes: &[usize],
        class_count: usize,
    ) -> Result<Vec<Split>, Error> {
        let plain = match self.folds {
            1 => vec![validation_split(classes, 0.1, self.seed)?],
            folds => stratified_folds(classes, folds, self.seed)?,
        };
        if !self.related_feeds_together {
            return Ok(plain);
        }
        let folds = if self.folds == 1 { 10 } else { self.folds };
        let task = Task::for_documents(documents, classes, class_count, folds, self.seed)
            .map_err(|_| Error::Classes)?;
        let split = |fold| Split {
            train: task.training(fold).collect(),
            test: task.held_out(fold).collect(),
        };
        Ok((0..self.folds).map(split).collect())
    }

    fn learn_vectors(
        &self,
        documents: &[Document<'_>],
        progress: &Progress,
    ) -> Result<Vectors, Error> {
        let mut settings = TrainSettings::default();
        settings.method = self.vector_method;
        settings.dimensions = self.vector_dimensions;
        settings.deterministic = true;
        settings.seed = self.seed;
        Ok(remembered(progress, "vectors", || {
            settings.fit_documents(documents, progress)
        })?)
    }
}

struct FeedLesson<'a> {
    settings: &'a HierarchicalSettings,
    encoded: &'a Encoded,
}

impl Lesson for FeedLesson<'_> {
    type Network = Hierarchy;

    fn logits(
        &mut self,
        network: &Hierarchy,
        examples: &[usize],
        mut noise: Option<&mut Random>,
    ) -> Tensor<2> {
        let window = self.settings.training_tokens;
        let read = |&example: &usize| {
            let feed = self.encoded.feeds[example].as_slice();
            match &mut noise {
                Some(noise) if feed.len() > window => {
                    &feed[noise.0.random_range(0..=feed.len() - window)..][..window]
                }
                _ => feed,
            }
        };
        let feeds: Vec<&[u32]> = examples.iter().map(read).collect();
        network.logits(self.settings, &self.encoded.features, &feeds, noise)
    }
}
