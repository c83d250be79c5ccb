//! From labelled documents to a fine-tuned network, or to one for each chunk of a feed.

use std::sync::Arc;

use aggro_learn::{Context, Examples, Fitted, Outputs, Split, require};
use aggro_neural::{Contents, Objective, Random, Training};
use aggro_progress::Progress;
use burn::prelude::*;
use rand::RngExt;
use rayon::prelude::*;

use super::modules::{DenseModule, LayerModule, NetworkModule, Trunk};
use crate::adapter::LowRank;
use crate::architecture::{Architecture, Segments};
use crate::layers::Layer;
use crate::linear::Linear;
use crate::{Adapter, BertModel, BertSettings, Encoder, Error, FEED_ENCODER, Source, Start};

/// With fewer examples of a class, none is withheld.
const FEWEST_TO_HOLD_OUT: usize = 10;

pub(crate) fn fit(
    settings: &BertSettings,
    examples: &Examples<'_>,
    start: Start<'_>,
    device: Device,
    context: &Context,
) -> Result<Fitted<BertModel>, Error> {
    let (targets, progress) = (examples.targets(), &context.progress);
    let (encoder, model) = match (start, &settings.encoder) {
        (Start::Model(model), _) => (encoder_under(model, settings)?, Some(model)),
        (Start::Encoder(encoder), _) => (encoder.clone(), None),
        (Start::Named, Some(source)) => (Encoder::load(source, progress)?, None),
        (Start::Named, None) if examples.are_feeds() => (
            Encoder::load(&Source::Hub(FEED_ENCODER.into()), progress)?,
            None,
        ),
        (Start::Named, None) => return Err(Error::NoEncoder),
    };
    require(
        settings.frozen_layers <= encoder.layers(),
        "frozen_layers",
        "at most the encoder's layers",
    )?;

    let holds_out = context.wants_held_out
        && targets
            .class_sizes()
            .iter()
            .all(|&size| size >= FEWEST_TO_HOLD_OUT);
    let share = if holds_out {
        settings.held_out_share
    } else {
        0.0
    };
    let Split { train, test } = Split::holding_out(targets, share, context.seed)?;
    let tuning = FineTuning {
        settings,
        examples: &examples.subset(&train),
        encoder: &encoder,
        model,
        device: &device,
        context,
    };
    let mut fitted = Fitted::from(tuning.run()?);
    if !test.is_empty() {
        fitted.held_out.push((fitted.model.clone(), test));
    }
    Ok(fitted)
}

/// The whole encoder that training goes on from.
fn encoder_under(model: &BertModel, settings: &BertSettings) -> Result<Encoder, Error> {
    let same_layers = settings.frozen_layers == model.frozen.layers();
    if let (Some((encoder, adapter)), Some(rank)) = (&model.adapted, settings.adapter_rank) {
        require(
            rank == adapter.rank,
            "adapter_rank",
            "that of the adapter which trains on, or none",
        )?;
        require(
            same_layers,
            "frozen_layers",
            "that of the adapter which trains on",
        )?;
        return Ok(encoder.clone());
    }
    if model.networks.len() > 1 {
        require(
            same_layers,
            "frozen_layers",
            "that of the model of feeds which trains on",
        )?;
        require(
            settings.adapter_rank.is_none(),
            "adapter_rank",
            "none, as in the model of feeds which trains on",
        )?;
    }
    let mut encoder = model.frozen.clone();
    encoder.layers.extend_from_slice(&model.networks[0].layers);
    Ok(encoder)
}

struct FineTuning<'a> {
    settings: &'a BertSettings,
    examples: &'a Examples<'a>,
    encoder: &'a Encoder,
    /// To go on from.
    model: Option<&'a BertModel>,
    device: &'a Device,
    context: &'a Context,
}

impl FineTuning<'_> {
    fn run(&self) -> Result<BertModel, Error> {
        let Self {
            settings,
            examples,
            encoder,
            ..
        } = *self;
        let (segments, sequences) = self.cut();
        let frozen = encoder.truncated(settings.frozen_layers);
        let trunk = &Trunk::new(&frozen, self.device);
        let train = |place| {
            let objective = Classification {
                settings,
                trunk,
                sequences: &sequences,
                place,
            };
            self.train(objective, segments.networks())
        };
        let places = 0..segments.networks();
        let architecture = Architecture {
            outputs: examples.outputs(),
            pooling: settings.pooling,
            segments,
        };
        let Some(rank) = settings.adapter_rank else {
            let networks = places.map(|place| Ok(train(place)?.to_network()));
            let networks = networks.collect::<Result<_, Error>>()?;
            return Ok(BertModel::new(
                settings.clone(),
                architecture,
                frozen,
                networks,
            ));
        };
        let networks = places.map(|place| Ok(train(place)?.to_adapter()));
        let adapter = Adapter {
            settings: settings.clone(),
            architecture,
            encoder_name: encoder.name().into(),
            encoder_config: encoder.config,
            encoder_checksum: encoder.checksum(),
            rank,
            networks: networks.collect::<Result<_, Error>>()?,
        };
        adapter.apply(encoder)
    }

    /// Cuts each document into sequences, and tells the user what training leaves out.
    fn cut(&self) -> (Segments, Vec<Vec<Vec<u32>>>) {
        let Self {
            settings,
            examples,
            encoder,
            ..
        } = *self;
        let (most, progress) = (encoder.config.most_tokens(), &self.context.progress);
        let mut segments = if examples.are_feeds() {
            Segments::Chunks {
                tokens: settings.chunk_tokens.min(most),
                count: settings.chunks,
            }
        } else {
            Segments::Windows {
                tokens: settings.window_tokens.min(most),
            }
        };
        let cut = |&document| segments.sequences(&encoder.tokenizer, document);
        let sequences: Vec<_> = examples.documents().par_iter().map(cut).collect();
        match &mut segments {
            Segments::Windows { tokens } => {
                let long = sequences.iter().filter(|windows| windows.len() > 1).count();
                if long > 0 {
                    progress.notice(&format!("{long} of the texts have over {tokens} tokens; training reads that many of each, and scoring reads all"));
                }
            }
            Segments::Chunks { tokens, count } => {
                let mut longest = vec![1; examples.outputs().classes];
                for (chunks, &class) in sequences.iter().zip(examples.targets().classes()) {
                    longest[class] = chunks.len().max(longest[class]);
                }
                let reached = longest.into_iter().min().unwrap_or(1);
                if reached < *count {
                    progress.notice(&format!("a class has no feed of over {} tokens, so the model reads that many of each feed, in {reached} of the {count} chunks", reached * *tokens));
                    *count = reached;
                }
            }
        }
        (segments, sequences)
    }

    /// Trains one of `count` networks.
    fn train(
        &self,
        mut objective: Classification<'_>,
        count: usize,
    ) -> Result<NetworkModule, Error> {
        let (place, seed) = (objective.place, self.context.seed);
        let reaches = |example: &usize| place < objective.sequences[*example].len();
        let training = Training {
            schedule: self.settings.schedule(self.encoder.width()),
            targets: self.examples.targets(),
            balance: self.settings.class_balance,
            split: &Split {
                train: (0..self.examples.len()).filter(reaches).collect(),
                test: Vec::new(),
            },
            progress: &self.progress(place).within_one_of("network", place, count),
        };
        let random = &mut Random::for_network(seed, place);
        let network = self.untrained(place, random).train();
        Ok(training.run(&mut objective, network, random)?)
    }

    /// Finds no checkpoint of other work.
    fn progress(&self, place: usize) -> Progress {
        // The encoder counts by its weights, not by the path that it came from.
        let settings = BertSettings {
            encoder: None,
            ..self.settings.clone()
        };
        let weights = (
            self.model.is_none().then_some(Contents(self.encoder)),
            self.model.map(Contents),
        );
        let work = (
            self.examples,
            format!("{settings:?}"),
            self.context.seed,
            place,
            weights,
        );
        self.context.progress.of_work(work)
    }

    fn untrained(&self, place: usize, random: &mut Random) -> NetworkModule {
        let (upper, device) = (
            &self.encoder.layers[self.settings.frozen_layers..],
            self.device,
        );
        let place = place.min(self.model.map_or(0, |model| model.networks.len() - 1));
        let adapted = self.model.and_then(|model| model.adapted.as_ref());
        let layers = match (self.settings.adapter_rank, adapted, self.model) {
            (Some(_), Some((_, adapter)), _) => {
                LayerModule::adapted(upper, &adapter.networks[place].layers, device)
            }
            (Some(rank), None, _) => {
                let updates: Vec<_> = upper
                    .iter()
                    .map(|layer| no_update(layer, rank, random))
                    .collect();
                LayerModule::adapted(upper, &updates, device)
            }
            (None, _, Some(model)) if place > 0 => {
                LayerModule::whole(&model.networks[place].layers, device)
            }
            (None, ..) => LayerModule::whole(upper, device),
        };
        let fitted = self
            .model
            .map(|model| (model.outputs(), &*model.networks[place].classifier));
        let priors =
            aggro_neural::Loss::new(self.examples.targets(), self.settings.class_balance).priors();
        let classifier = classifier(
            self.examples.outputs(),
            priors,
            self.encoder.width(),
            fitted,
        );
        NetworkModule {
            layers,
            classifier: DenseModule::whole(&classifier, device),
        }
    }
}

/// An adapter's start: one factor is drawn as PyTorch draws a layer, and the other is zero.
fn no_update(layer: &Layer, rank: usize, random: &mut Random) -> Arc<Layer<LowRank>> {
    let dense = |linear: &Linear| {
        let limit = (linear.inputs() as f32).sqrt().recip();
        let down = (0..rank * linear.inputs()).map(|_| random.0.random_range(-limit..limit));
        LowRank {
            down: down.collect(),
            up: vec![0.0; linear.bias.len() * rank],
            bias: linear.bias.clone(),
        }
    };
    Arc::new(Layer {
        dense: layer.dense.each_ref().map(dense),
        norms: layer.norms.clone(),
    })
}

/// One that answers the `priors`, but for the `fitted` one's classes if they are as many, and then
/// likewise its categories.
fn classifier(
    outputs: Outputs,
    priors: Vec<f32>,
    width: usize,
    fitted: Option<(Outputs, &Linear)>,
) -> Linear {
    let (mut weight, mut bias) = (vec![0.0; outputs.width() * width], priors);
    if let Some((before, fitted)) = fitted.filter(|(before, _)| before.classes == outputs.classes) {
        let rows = if before == outputs {
            outputs.width()
        } else {
            outputs.classes
        };
        weight[..rows * width].copy_from_slice(&fitted.weight()[..rows * width]);
        bias[..rows].copy_from_slice(&fitted.bias[..rows]);
    }
    Linear::new(weight, bias)
}

/// Teaches one network the sequence at one place in each document.
struct Classification<'a> {
    settings: &'a BertSettings,
    trunk: &'a Trunk,
    sequences: &'a [Vec<Vec<u32>>],
    place: usize,
}

impl Objective for Classification<'_> {
    type Network = NetworkModule;

    fn logits(
        &mut self,
        network: &NetworkModule,
        examples: &[usize],
        mut random: Option<&mut Random>,
    ) -> Tensor<2> {
        let sequence = |&example: &usize| self.sequences[example][self.place].as_slice();
        let sequences: Vec<_> = examples.iter().map(sequence).collect();
        let BertSettings {
            dropout, pooling, ..
        } = *self.settings;
        let noise = random.as_deref_mut().map(|random| (random, dropout));
        let mut pooled = self
            .trunk
            .pooled(&network.layers, pooling, &sequences, noise);
        if let Some(random) = random {
            pooled = random.dropout(pooled, dropout);
        }
        network.classifier.forward(pooled, None)
    }

    fn length(&self, example: usize) -> usize {
        self.sequences[example][self.place].len() + 2
    }
}
