//! How long and how fast a network learns.

use crate::{Error, require};

/// How long and how fast a network learns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The most passes over the examples.
    pub epochs: usize,
    /// Epochs without a better validation loss before it stops.
    pub patience: usize,
    /// Examples in one step.
    pub batch_size: usize,
    /// The optimiser's rate.
    pub learning_rate: f64,
    /// About how many epochs the kept weights are averaged over; 0 keeps the latest.
    pub averaging: f32,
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
}
