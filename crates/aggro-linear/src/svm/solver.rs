//! Dual coordinate descent for the L2-regularised squared hinge loss, with shrinking (Hsieh,
//! Chang, Lin, Keerthi and Sundararajan, 2008).
//!
//! For signs `y` and costs `C` it minimises `½‖w‖² + ½b² + Σ Cᵢ max(0, 1 − yᵢ(w·xᵢ + b))²`.

use crate::SparseRow;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use std::array::from_fn;

/// One example.
pub(super) struct Row<'a> {
    pub features: &'a SparseRow,
    pub class: usize,
    /// What a mistake on it costs.
    pub cost: f32,
}

/// The rows to separate, and when to stop.
pub(super) struct Problem<'a> {
    pub rows: &'a [Row<'a>],
    pub width: usize,
    pub tolerance: f32,
    pub max_passes: usize,
    pub seed: u64,
}

/// One hyperplane for each lane.
pub(super) struct Solution<const LANES: usize> {
    pub weights: Vec<[f32; LANES]>,
    pub biases: [f32; LANES],
    pub converged: bool,
}

impl Problem<'_> {
    /// Separates each of the classes `positive` from the rest.
    ///
    /// The time goes into fetching a row's weights, and one fetch brings those of four classes
    /// as cheaply as one. So the lanes are independent problems that visit the rows together.
    pub fn solve<const LANES: usize>(&self, positive: [usize; LANES]) -> Solution<LANES> {
        let mut weights = vec![[0.0; LANES]; self.width];
        let mut biases = [0.0; LANES];
        let mut duals = vec![[0.0f32; LANES]; self.rows.len()];
        let squared_length =
            |row: &Row<'_>| row.features.iter().map(|(_, x)| x * x).sum::<f32>() + 1.0;
        let squared_lengths: Vec<f32> = self.rows.iter().map(squared_length).collect();

        let mut random = Pcg64Mcg::seed_from_u64(self.seed);
        let mut active: Vec<usize> = (0..self.rows.len()).collect();
        let mut shrink_above = [f32::INFINITY; LANES];
        let mut converged = false;
        for _ in 0..self.max_passes {
            let is_full_pass = active.len() == self.rows.len();
            let (mut highest, mut lowest) = ([0.0f32; LANES], [0.0f32; LANES]);
            active.shuffle(&mut random);
            active.retain(|&index| {
                let Row {
                    features: row,
                    class,
                    cost,
                } = self.rows[index];
                let dual = &mut duals[index];
                let ridge = 0.5 / cost;
                let signs = positive.map(|positive| if class == positive { 1.0 } else { -1.0 });
                let products = row.dot(&weights);
                let gradients: [f32; LANES] = from_fn(|lane| {
                    signs[lane] * (products[lane] + biases[lane]) - 1.0 + ridge * dual[lane]
                });
                // A row far on the right side in every lane is set aside until the rest converge.
                if (0..LANES).all(|lane| dual[lane] == 0.0 && gradients[lane] > shrink_above[lane])
                {
                    return false;
                }

                let steps: [f32; LANES] = from_fn(|lane| {
                    let gradient = gradients[lane];
                    if dual[lane] > 0.0 || gradient < 0.0 {
                        highest[lane] = highest[lane].max(gradient);
                        lowest[lane] = lowest[lane].min(gradient);
                    }
                    let step = (-gradient / (squared_lengths[index] + ridge)).max(-dual[lane]);
                    dual[lane] += step;
                    biases[lane] += step * signs[lane];
                    step * signs[lane]
                });
                if steps != [0.0; LANES] {
                    add_scaled(&mut weights, row, steps);
                }
                true
            });

            if (0..LANES).any(|lane| highest[lane] - lowest[lane] > self.tolerance) {
                shrink_above = highest.map(|top| if top > 0.0 { top } else { f32::INFINITY });
            } else if is_full_pass {
                converged = true;
                break;
            } else {
                active = (0..self.rows.len()).collect();
                shrink_above = [f32::INFINITY; LANES];
            }
        }
        Solution {
            weights,
            biases,
            converged,
        }
    }
}

#[inline]
fn add_scaled<const LANES: usize>(
    weights: &mut [[f32; LANES]],
    row: &SparseRow,
    steps: [f32; LANES],
) {
    for (column, value) in row.iter() {
        let weights = &mut weights[column];
        *weights = from_fn(|lane| weights[lane] + value * steps[lane]);
    }
}
