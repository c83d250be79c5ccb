//! What the two models share when they train.

use aggro_embeddings::{TrainSettings, Vectors};
use aggro_learn::{Context, Examples, Fitted, Folds, Split, Targets, require};
use aggro_neural::{
    Device, Error, Objective, Random, Schedule, Training, remembered, side_by_side,
};

use crate::parameters::Parameters;

/// What the smallest GPU takes in one buffer: 128 MiB.
const BUFFER_FLOATS: usize = 32 << 20;

/// The training of all a model's networks.
pub(crate) struct Networks<'a> {
    /// Its `pass_length` is set here.
    pub schedule: Schedule,
    pub targets: &'a Targets,
    pub balance: f32,
    pub splits: &'a [Split],
    /// The most values in a row that a network holds for each unit of an example's length.
    pub row_width: usize,
    pub device: Device,
    pub context: &'a Context,
}

impl Networks<'_> {
    /// Trains the network and objective that `begin` gives for each split. `end` keeps what is
    /// needed of an objective.
    pub fn train<O: Objective, T: Send>(
        &self,
        begin: impl Fn(usize, &mut Random, &burn::tensor::Device) -> (O::Network, O) + Sync,
        end: impl Fn(O) -> T + Sync,
    ) -> Result<(Vec<Parameters>, Vec<T>), Error> {
        let (device, count) = (self.device.open()?.autodiff(), self.splits.len());
        let pass_length = BUFFER_FLOATS / self.row_width;
        let train = |place: usize| {
            let mut random = Random::for_network(self.context.seed, place);
            let (network, mut objective) = begin(place, &mut random, &device);
            let fits = |example| objective.length(example) <= pass_length;
            require(
                self.device != Device::Gpu || (0..self.targets.len()).all(fits),
                "device",
                "a processor, for texts so long that one overflows a GPU's buffer",
            )?;
            let training = Training {
                schedule: Schedule {
                    pass_length,
                    ..self.schedule
                },
                targets: self.targets,
                balance: self.balance,
                split: &self.splits[place],
                progress: &self.context.progress.within_one_of("network", place, count),
            };
            let network = training.run(&mut objective, network, &mut random)?;
            Ok((Parameters::of(&network), end(objective)))
        };
        side_by_side(count, self.device, train)
            .into_iter()
            .collect()
    }
}

/// What each network learns from, and what tells it when to stop: a fold, or a lone one's `share`.
pub(crate) fn splits(
    targets: &Targets,
    networks: usize,
    share: f64,
    seed: u64,
) -> Result<Vec<Split>, Error> {
    if networks == 1 {
        return Ok(vec![Split::holding_out(targets, share, seed)?]);
    }
    let folds = Folds::new(targets, networks, seed)?;
    Ok((0..networks).map(|fold| folds.split(fold)).collect())
}

/// The model, and each network `alone` with the examples that it only stopped on.
pub(crate) fn fitted<M>(model: M, splits: Vec<Split>, alone: impl Fn(&M, usize) -> M) -> Fitted<M> {
    let splits = splits.into_iter().enumerate();
    let held_out = splits.filter(|(_, split)| !split.test.is_empty());
    Fitted {
        held_out: held_out
            .map(|(place, split)| (alone(&model, place), split.test))
            .collect(),
        model,
    }
}

pub(crate) fn learn_vectors(
    mut settings: TrainSettings,
    examples: &Examples<'_>,
    context: &Context,
) -> Result<Vectors, Error> {
    (settings.deterministic, settings.seed) = (true, context.seed);
    let progress = &context.progress;
    let learn = || settings.fit_documents(examples.documents(), progress);
    Ok(remembered(progress, "vectors", learn)?)
}
