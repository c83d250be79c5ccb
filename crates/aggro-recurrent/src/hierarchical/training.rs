//! From labelled feeds to a network for each fold.

use aggro_corpus::stratified_folds;
use aggro_embeddings::{TrainSettings, Vectors};
use aggro_linguistics::PolarityLexicon;
use aggro_neural::{Error, Lesson, Random, Targets, Training, validation_split};
use aggro_progress::Progress;
use aggro_text::Document;
use burn::grad_clipping::GradientClippingConfig;
use burn::optim::RmsPropConfig;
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
        let splits = match self.folds {
            1 => vec![validation_split(classes, 0.1, self.seed)?],
            folds => stratified_folds(classes, folds, self.seed)?,
        };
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
        let mut lesson = FeedLesson {
            settings: self,
            encoded: encoder.encode(self, documents),
        };

        let mut random = Random::new(self.seed);
        let mut networks = Vec::new();
        for (fold, split) in splits.iter().enumerate() {
            let progress = &progress.within(&format!("network {} of {}", fold + 1, splits.len()));
            let network =
                Hierarchy::new(self, encoder.width(self), class_count, &mut random, &device);
            let optimizer = RmsPropConfig::new()
                .with_alpha(0.9)
                .with_momentum(0.0)
                .with_epsilon(1e-7);
            // A gradient through 500 steps now and then explodes.
            let optimizer = optimizer
                .with_grad_clipping(Some(GradientClippingConfig::Norm(5.0)))
                .init();
            let training = Training {
                schedule: self.schedule(),
                targets: &targets,
                split,
                progress,
            };
            networks.push(
                training
                    .run(&mut lesson, network, optimizer, &mut random)?
                    .network,
            );
        }
        Ok(HierarchicalModel::new(
            self.clone(),
            class_count,
            encoder,
            networks,
        ))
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
        Ok(settings.fit_documents(documents, progress)?)
    }
}

struct FeedLesson<'a> {
    settings: &'a HierarchicalSettings,
    encoded: Encoded,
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
