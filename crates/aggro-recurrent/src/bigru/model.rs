//! A trained BiGRU.

use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_learn::{Context, Examples, Fitted, Outputs, Scores};
use aggro_linear::NgramModel;
use aggro_neural::{Device, Error, combine_each, restore_outputs, store_outputs};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;

use super::architecture::{Architecture, Sizes};
use super::lexicon::Lexicon;
use super::network::Network;
use super::profiles::ProfileChannel;
use super::projections::Projections;
use super::settings::BiGruSettings;
use super::texts::Texts;
use crate::layers::features;
use crate::parameters::Parameters;
use crate::scoring::{MAX_NETWORKS, check_device, in_batches, restore_architecture};

/// Texts scored together: enough to share words and lengths, few enough to stay in the cache. Long
/// ones come fewer at a time, which bounds memory.
const BATCH: ((usize, usize), usize) = ((216, 864), 64 << 10);

/// The most memory for the projections of frequent words, in all of a model's networks. A model
/// whose table was made small gets a quarter.
const PROJECTION_BYTES: usize = 64 << 20;

/// What a BiGRU may be given beside its examples.
#[derive(Clone, Copy, Debug, Default)]
pub struct BiGruInputs<'a> {
    /// The vectors to start from. With none, it learns some from the texts.
    pub vectors: Option<&'a Vectors>,
    /// Each guesses a trait of the author from the text, and the most telling guesses become inputs.
    pub profilers: &'a [Arc<NgramModel>],
    /// A model to go on from, with its weights, vectors and profilers in place of the two above.
    /// Its outputs, tokeniser, unit and hidden size must be those of the new one.
    pub start: Option<&'a BiGruModel>,
}

/// A trained BiGRU, with its tokeniser, word vectors and profilers. Clones share all of those.
#[derive(Clone, Debug)]
pub struct BiGruModel {
    pub(super) shared: Arc<Shared>,
    pub(super) members: Vec<Arc<Member>>,
    device: Device,
}

/// What all the networks have in common.
#[derive(Clone, Debug)]
pub(super) struct Shared {
    pub architecture: Architecture,
    pub settings: BiGruSettings,
    pub outputs: Outputs,
    pub lexicon: Lexicon,
    pub profiles: ProfileChannel,
}

#[derive(Debug)]
pub(super) struct Member {
    pub network: Network,
    /// Its column of the lexicon's table.
    pub column: usize,
    projections: Projections,
}

impl Shared {
    pub fn sizes(&self) -> Sizes {
        Sizes {
            inputs: self.lexicon.width(),
            hidden: self.architecture.hidden,
            profile_features: self.profiles.features.len(),
            outputs: self.outputs.width(),
        }
    }
}

impl BiGruSettings {
    /// Trains on `device`. The model scores on the processor until it is moved.
    ///
    /// In a build with no backend this is the error that names the feature to add.
    pub fn fit(
        &self,
        examples: &Examples<'_>,
        inputs: BiGruInputs<'_>,
        device: Device,
        context: &Context,
    ) -> Result<Fitted<BiGruModel>, Error> {
        self.check()?;
        check_device(device)?;
        #[cfg(feature = "burn")]
        return self.train(examples, inputs, device, context);
        #[cfg(not(feature = "burn"))]
        {
            let _ = (examples, inputs, context);
            Err(device.not_built())
        }
    }
}

impl BiGruModel {
    /// Each network comes with its column of the lexicon's table.
    pub(super) fn new(shared: Shared, networks: Vec<(Parameters, usize)>) -> Self {
        let (sizes, lexicon) = (shared.sizes(), &shared.lexicon);
        let shares = networks.len() * if lexicon.trained.is_quantized() { 4 } else { 1 };
        let bytes = PROJECTION_BYTES / shares;
        let member = |(parameters, column)| {
            let network = Network::new(sizes, parameters);
            Arc::new(Member {
                projections: Projections::new(lexicon.len(), network.gru.projected_width(), bytes),
                network,
                column,
            })
        };
        Self {
            members: networks.into_iter().map(member).collect(),
            shared: Arc::new(shared),
            device: Device::Cpu,
        }
    }

    /// The model of one of its networks.
    pub(super) fn alone(&self, network: usize) -> Self {
        Self {
            members: vec![self.members[network].clone()],
            ..self.clone()
        }
    }

    /// The model without any category after the first `count`.
    #[must_use]
    pub fn keeping_categories(&self, count: usize) -> Self {
        let mut shared = Shared::clone(&self.shared);
        shared.outputs.categories = count.min(shared.outputs.categories);
        let (old, new) = (self.outputs().width(), shared.outputs.width());
        let cut = |member: &Arc<Member>| {
            let mut parameters = member.network.parameters.clone();
            for (name, values) in &mut parameters.0 {
                if name.starts_with("output.") {
                    *values = values
                        .chunks(old)
                        .flat_map(|row| &row[..new])
                        .copied()
                        .collect();
                }
            }
            (parameters, member.column)
        };
        Self {
            device: self.device,
            ..Self::new(shared, self.members.iter().map(cut).collect())
        }
    }

    /// Moves its scoring to another device.
    pub fn on(self, device: Device) -> Result<Self, Error> {
        check_device(device)?;
        Ok(Self { device, ..self })
    }

    /// How it was trained.
    pub fn settings(&self) -> &BiGruSettings {
        &self.shared.settings
    }

    /// What a row of its scores holds.
    pub fn outputs(&self) -> Outputs {
        self.shared.outputs
    }

    /// How many words, or subwords, have a vector of their own.
    pub fn vocabulary_size(&self) -> usize {
        self.shared.lexicon.len() - 1
    }

    /// The one-hots that χ² kept, best first: a profiler's place among those given, and its class.
    pub fn profile_features(&self) -> Vec<(usize, usize)> {
        self.shared.profiles.features.clone()
    }

    /// A row for each document; a feed is read as one text. Many run on rayon's current pool.
    pub fn scores(&self, documents: &[Document<'_>]) -> Scores {
        in_batches(documents, BATCH, self.outputs().width(), |documents| {
            self.score(documents, |_| {})
        })
    }

    /// The same rows, each followed by the pooled state of every network's GRU.
    pub fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        let width = self.shared.sizes().gru().output_width();
        let row = self.outputs().width() + self.members.len() * width;
        in_batches(documents, BATCH, row, |documents| {
            let mut parts = Vec::new();
            let keep = |states: &[f32]| parts.push(Scores::new(width, states.to_vec()));
            let scores = self.score(documents, keep);
            parts.insert(0, scores);
            Scores::side_by_side(&parts)
        })
    }

    fn score(&self, documents: &[Document<'_>], mut see_states: impl FnMut(&[f32])) -> Scores {
        let Shared {
            architecture,
            lexicon,
            profiles,
            ..
        } = &*self.shared;
        let texts = Texts::new(*architecture, documents);
        let (words, batch) = texts.steps(lexicon);
        let one_hots = |&document| profiles.one_hots(document);
        let one_hots: Vec<f32> = documents.iter().flat_map(one_hots).collect();
        let logits = |member: &Arc<Member>| {
            let (gru, column) = (&member.network.gru, member.column);
            let states = if self.device == Device::Gpu {
                let rows = lexicon.rows(column, words.iter().copied());
                gru.read(&features(rows, lexicon.width()), &batch, self.device)
            } else {
                let project = |words| gru.project(&lexicon.rows(column, words));
                let read = |rows: &[&[f32]]| gru.read_projected(rows, &batch);
                member.projections.lend(&words, project, read)
            };
            see_states(&states);
            member.network.logits(states, &one_hots)
        };
        let logits: Vec<_> = self.members.iter().map(logits).collect();
        combine_each(&logits, self.outputs(), false)
    }
}

impl Stored for BiGruModel {
    fn store(&self, out: &mut Writer) {
        out.value("architecture", &self.shared.architecture);
        out.value("settings", &self.shared.settings);
        store_outputs(self.outputs(), out);
        out.part("lexicon", &self.shared.lexicon);
        out.part("profiles", &self.shared.profiles);
        let columns: Vec<_> = self.members.iter().map(|member| member.column).collect();
        out.value("table_columns", &columns);
        for (place, member) in self.members.iter().enumerate() {
            member.network.parameters.store(place, out);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let shared = Shared {
            architecture: restore_architecture(from)?,
            settings: from.value("settings")?,
            outputs: restore_outputs(from)?,
            lexicon: from.part("lexicon")?,
            profiles: from.part("profiles")?,
        };
        shared
            .architecture
            .check()
            .map_err(|error| from.invalid(error))?;
        let all = 0..shared.lexicon.trained.columns();
        let columns: Vec<usize> = from
            .optional("table_columns")?
            .unwrap_or_else(|| all.clone().collect());
        if !(1..=MAX_NETWORKS).contains(&columns.len())
            || !columns.iter().all(|column| all.contains(column))
        {
            return Err(from.invalid("its networks do not match its word vectors"));
        }
        let network = |(place, column)| {
            Ok((
                Parameters::restore(from, place, Network::layout(shared.sizes()))?,
                column,
            ))
        };
        let networks = columns.into_iter().enumerate().map(network);
        let networks = networks.collect::<Result<_, aggro_store::Error>>()?;
        Ok(Self::new(shared, networks))
    }
}
