//! What every `fit` takes beside its examples, and what it gives.

use aggro_progress::Progress;

/// What a training run needs that is no part of its recipe.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// Seeds all randomness. A seed gives the same model on any number of threads.
    pub seed: u64,
    /// Hears of every step, may cancel, and says where checkpoints go.
    pub progress: Progress,
    /// Whether the caller has a use for [`Fitted::held_out`]. If not, no example is withheld for it.
    pub wants_held_out: bool,
}

impl Context {
    /// This seed, with no listener and nothing held out.
    pub fn seeded(seed: u64) -> Self {
        Self {
            seed,
            ..Self::default()
        }
    }

    /// The same, reporting to `progress`.
    #[must_use]
    pub fn with_progress(&self, progress: Progress) -> Self {
        Self { progress, ..*self }
    }
}

/// A trained model, and the means to judge it honestly.
#[derive(Clone, Debug)]
pub struct Fitted<M> {
    /// The model.
    pub model: M,
    /// Models like it, each with the examples that it did not learn from. No example is listed
    /// twice, and there may be none.
    pub held_out: Vec<(M, Vec<usize>)>,
}

impl<M> Fitted<M> {
    /// Wraps each of the models.
    pub fn map<N>(self, wrap: impl Fn(M) -> N) -> Fitted<N> {
        let held_out = self.held_out.into_iter();
        Fitted {
            model: wrap(self.model),
            held_out: held_out.map(|(model, rows)| (wrap(model), rows)).collect(),
        }
    }
}

impl<M> From<M> for Fitted<M> {
    fn from(model: M) -> Self {
        Self {
            model,
            held_out: Vec::new(),
        }
    }
}
