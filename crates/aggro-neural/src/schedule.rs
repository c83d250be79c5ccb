//! How long and how fast a network learns.

use aggro_learn::{Error, require};

/// How gradients become changes of the weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// With PyTorch's constants. Only matrices decay, and with a decay of 0 it is Adam.
    AdamW {
        /// The share of a weight that a step at rate 1 would take away.
        weight_decay: f32,
    },
    /// With Keras's constants.
    RmsProp,
}

/// How long and how fast a network learns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The most passes over the examples.
    pub epochs: usize,
    /// Epochs without a better validation loss before it stops.
    pub patience: usize,
    /// Whether that loss is taken at the temperature that suits the scores best. A network that will
    /// be calibrated should not stop merely because it has grown too sure.
    pub tempers: bool,
    /// Examples in one step.
    pub batch_size: usize,
    /// The optimiser.
    pub rule: Rule,
    /// Its rate.
    pub learning_rate: f64,
    /// About how many epochs the kept weights are averaged over; 0 keeps the latest.
    pub averaging: f32,
    /// The share of all steps over which the rate rises from 0; it falls to 0 over the rest. With
    /// none, the rate is constant.
    pub warm_up: Option<f32>,
    /// The norm to which a step's gradient, of all the weights together, is shortened.
    pub clip_norm: Option<f32>,
    /// Whether a batch takes examples of like length, for less padding.
    pub sort_by_length: bool,
    /// The most length in one pass through the network. A longer batch adds up the gradients of
    /// several passes, which bounds memory.
    pub pass_length: usize,
}

impl Default for Schedule {
    /// One epoch of Adam at a constant rate, with no refinement.
    fn default() -> Self {
        Self {
            epochs: 1,
            patience: usize::MAX,
            tempers: false,
            batch_size: 32,
            rule: Rule::AdamW { weight_decay: 0.0 },
            learning_rate: 1e-3,
            averaging: 0.0,
            warm_up: None,
            clip_norm: None,
            sort_by_length: false,
            pass_length: usize::MAX,
        }
    }
}

impl Schedule {
    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        require(
            (1..=100_000).contains(&self.epochs),
            "epochs",
            "from 1 to 100,000",
        )?;
        require(self.patience > 0, "patience", "1 or more")?;
        require(self.batch_size > 0, "batch_size", "1 or more")?;
        require(
            self.warm_up
                .is_none_or(|share| (0.0..=1.0).contains(&share)),
            "warm_up",
            "from 0 to 1",
        )?;
        require(
            self.clip_norm
                .is_none_or(|norm| norm > 0.0 && norm.is_finite()),
            "clip_norm",
            "finite and above 0",
        )?;
        let rate = self.learning_rate;
        require(
            rate > 0.0 && rate <= 1.0,
            "learning_rate",
            "above 0 and at most 1",
        )?;
        require(
            (0.0..=100.0).contains(&self.averaging),
            "averaging",
            "from 0 to 100",
        )
    }

    /// The rate of the step that follows `done` others, of `total`. Neither end is 0.
    pub fn rate(&self, done: usize, total: usize) -> f64 {
        let Some(share) = self.warm_up else {
            return self.learning_rate;
        };
        let rising = (share * total as f32).round() as usize;
        let (height, peak) = if done < rising {
            (done + 1, rising)
        } else {
            (total - done, total - rising)
        };
        self.learning_rate * height as f64 / peak as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_and_falls_in_straight_lines() {
        let rates = |warm_up| {
            let schedule = Schedule {
                learning_rate: 1.0,
                warm_up,
                ..Schedule::default()
            };
            (0..6)
                .map(|done| schedule.rate(done, 6))
                .collect::<Vec<_>>()
        };
        assert_eq!(rates(Some(0.34)), [0.5, 1.0, 1.0, 0.75, 0.5, 0.25]);
        assert_eq!(rates(None), [1.0; 6]);
        assert_eq!((rates(Some(0.0))[0], rates(Some(1.0))[5]), (1.0, 1.0));
    }
}
