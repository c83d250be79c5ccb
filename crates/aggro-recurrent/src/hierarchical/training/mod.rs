//! From labelled feeds to a network for each fold.

pub(crate) mod module;

use aggro_embeddings::{TrainSettings, Vectors};
use aggro_kernels::Cell;
use aggro_learn::{Context, Examples, Fitted};
use aggro_linguistics::PolarityLexicon;
use aggro_neural::{Contents, Device, Error, Objective, Random};
use burn::prelude::Tensor;
use rand::RngExt;

use self::module::Hierarchy;
use super::inputs::{Encoded, Encoder};
use super::model::HierarchicalModel;
use super::settings::HierarchicalSettings;
use crate::training::{Networks, fitted, learn_vectors, splits};

/// What a lone network holds out.
const VALIDATION_SHARE: f64 = 0.1;

impl HierarchicalSettings {
    pub(super) fn train(
        &self,
        examples: &Examples<'_>,
        vectors: Option<&Vectors>,
        polarity: Option<&PolarityLexicon>,
        device: Device,
        context: &Context,
    ) -> Result<Fitted<HierarchicalModel>, Error> {
        device.check()?;
        let weights = (vectors.map(Contents), polarity.map(Contents));
        let work = (format!("{self:?}"), examples, weights, device, context.seed);
        let context = &context.with_progress(context.progress.of_work(work));

        let (architecture, outputs) = (self.architecture(), examples.outputs());
        let splits = splits(
            examples.targets(),
            self.folds,
            VALIDATION_SHARE,
            context.seed,
        )?;
        let mut tweets = examples.documents().iter().flat_map(|feed| feed.tweets());
        if tweets.all(|tweet| tweet.trim().is_empty()) {
            return Err(aggro_learn::Error::NoText.into());
        }
        let vectors = match vectors {
            Some(vectors) => vectors.lowercased(),
            None => {
                let mut settings = TrainSettings::default();
                (settings.method, settings.dimensions) =
                    (self.vector_method, self.vector_dimensions);
                learn_vectors(settings, examples, context)?
            }
        };
        let encoder = Encoder {
            vectors,
            polarity: polarity.cloned(),
        };
        let encoded = &encoder.encode(architecture, examples.documents());

        let networks = Networks {
            schedule: self.schedule(),
            targets: examples.targets(),
            balance: self.class_balance,
            splits: &splits,
            row_width: architecture.layer(Cell::Lstm).gate_width(),
            device,
            context,
        };
        let begin = |_, random: &mut Random, device: &burn::tensor::Device| {
            let inputs = encoded.features.width;
            let network = Hierarchy::new(architecture, inputs, outputs.width(), random, device);
            (
                network,
                FeedObjective {
                    settings: self,
                    encoded,
                },
            )
        };
        let (networks, _) = networks.train(begin, drop)?;
        let model = HierarchicalModel::new(architecture, self.clone(), outputs, encoder, networks);
        Ok(fitted(model, splits, HierarchicalModel::alone))
    }
}

struct FeedObjective<'a> {
    settings: &'a HierarchicalSettings,
    encoded: &'a Encoded,
}

impl Objective for FeedObjective<'_> {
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

    /// Its chunks.
    fn length(&self, example: usize) -> usize {
        1 + self.encoded.feeds[example].len() / self.settings.chunk_tokens
    }
}
