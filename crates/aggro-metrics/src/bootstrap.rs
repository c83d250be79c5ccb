//! Percentile bootstrap intervals.

use rand::SeedableRng;
use rand::distr::{Distribution, Uniform};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::{Confusion, Error, Result};

/// The most resamples.
pub const MAX_RESAMPLES: usize = 1_000_000;

/// The range in which a figure would likely fall on another sample of the same size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// How to resample the scored examples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bootstrap {
    /// How many samples to draw. The default is 1,000.
    pub resamples: usize,
    /// The share of the samples' figures that the interval holds. The default is 0.95.
    pub level: f64,
    /// Seeds the draws.
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self {
            resamples: 1000,
            level: 0.95,
            seed: 0,
        }
    }
}

impl Bootstrap {
    /// The interval of any figure of a confusion matrix, such as [`Confusion::macro_f1`].
    pub fn interval(
        &self,
        confusion: &Confusion,
        figure: impl Fn(&Confusion) -> f64,
    ) -> Result<Interval> {
        let cell_of_example: Vec<usize> = (confusion.counts.iter().enumerate())
            .flat_map(|(cell, &count)| std::iter::repeat_n(cell, count))
            .collect();
        let mut sample = confusion.clone();
        self.interval_by(cell_of_example.len(), |examples| {
            sample.counts.fill(0);
            for &example in examples {
                sample.counts[cell_of_example[example]] += 1;
            }
            Some(figure(&sample))
        })
    }

    /// The interval of any figure of `count` examples, such as AUC or the gap between two models.
    ///
    /// `figure` gets the indices that a sample drew. Samples with no finite figure are not counted.
    pub fn interval_by(
        &self,
        count: usize,
        mut figure: impl FnMut(&[usize]) -> Option<f64>,
    ) -> Result<Interval> {
        check_count("resamples", self.resamples, MAX_RESAMPLES)?;
        if !(self.level > 0.0 && self.level < 1.0) {
            let level = self.level;
            return Err(Error::OutOfRange(format!(
                "the level is {level}; it must lie between 0 and 1"
            )));
        }
        let any_example = Uniform::new(0, count).map_err(|_| Error::Empty)?;
        let mut random = Pcg64Mcg::seed_from_u64(self.seed);
        let mut examples = vec![0; count];
        let mut figures: Vec<f64> = (0..self.resamples)
            .filter_map(|_| {
                examples.fill_with(|| any_example.sample(&mut random));
                figure(&examples).filter(|figure| figure.is_finite())
            })
            .collect();
        if figures.is_empty() {
            return Err(Error::OutOfRange(
                "no sample has a finite figure".to_owned(),
            ));
        }
        figures.sort_unstable_by(f64::total_cmp);
        let tail = (1.0 - self.level) / 2.0;
        Ok(Interval {
            low: quantile(&figures, tail),
            high: quantile(&figures, 1.0 - tail),
        })
    }
}

/// Interpolates between neighbours, as NumPy does by default.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (
        sorted[position.floor() as usize],
        sorted[position.ceil() as usize],
    );
    below + (above - below) * position.fract()
}
