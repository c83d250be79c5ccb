//! All that changes while a network trains.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use crate::optimizer::{Moments, zero_moments};
use crate::{assign_weights, values, visit_weights};

pub(crate) struct Run<M> {
    pub network: M,
    pub moments: Moments,
    /// A running mean of the weights that forgets old ones, which evens out the noise of steps.
    pub average: Vec<Tensor<1>>,
    /// About how many samples that mean holds; 0 keeps none.
    horizon: f32,
    /// The network after its best epoch so far, without autodiff.
    pub best: M,
    pub position: Position,
}

/// How far a run has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The epoch that began last, from 1.
    pub epoch: usize,
    /// What is left of it.
    pub batches: Vec<Vec<usize>>,
    pub steps: usize,
    /// Samples taken into the average.
    averaged: f32,
    pub best_epoch: usize,
    pub best_loss: f32,
    /// A running mean of the latest steps' losses.
    pub training_loss: f32,
    /// What to tell the user of the latest epoch.
    pub remark: String,
    pub is_finished: bool,
}

impl<M: Module> Run<M> {
    pub fn new(network: M, horizon: f32) -> Self {
        let mut average = Vec::new();
        if horizon > 0.0 {
            visit_weights(&network, |_, weights| average.push(weights));
        }
        Self {
            moments: zero_moments(&network),
            average,
            horizon,
            best: network.valid(),
            network,
            position: Position {
                best_loss: f32::MAX,
                ..Position::default()
            },
        }
    }

    pub fn take_into_average(&mut self) {
        self.position.averaged += 1.0;
        // The first steps are far from the rest, so the start forgets faster.
        let share = 1.0
            / self
                .position
                .averaged
                .mul_add(0.25, 0.75)
                .min(self.horizon.max(1.0));
        let mut means = self.average.iter_mut();
        visit_weights(&self.network, |_, latest| {
            if let Some(mean) = means.next() {
                *mean = mean.clone() * (1.0 - share) + latest * share;
            }
        });
    }

    /// The network with the average's weights, ready to score.
    pub fn averaged(&self) -> M {
        let mut means = self.average.iter().cloned();
        assign_weights(self.network.valid(), |_, _| means.next().map(values))
    }
}
