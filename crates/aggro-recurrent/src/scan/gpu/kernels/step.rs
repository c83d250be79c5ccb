//! What a cell reads and writes in one step.

use burn::cubecl;
use burn::cubecl::prelude::*;

use super::blueprint::{Blueprint, UNROLL};

/// What one launch reads and writes.
#[derive(CubeLaunch, CubeType)]
pub struct Memory {
    /// The recurrent weights, transposed when walking back.
    pub weights: Box<[f32]>,
    /// For each sequence: its first row, its number of rows, and its whole length.
    pub spans: Box<[u32]>,
    /// Recurrent dropout, as `[sequence][unit]`.
    pub masks: Box<[f32]>,
    /// `[row][direction][gate][unit]`: gate inputs, then the gates' values, then their gradients.
    pub gates: Box<[f32]>,
    /// `[plane][direction][row][unit]`.
    pub tape: Box<[f32]>,
    /// `[sequence][direction][state, memory][unit]`: what passes from one window to the next.
    pub carried: Box<[f32]>,
    pub rows: usize,
    pub first_direction: usize,
}

/// What a thread keeps for each of its units: values going forward, gradients going back.
#[derive(CubeType)]
pub struct Units {
    pub state: Array<f32>,
    /// An LSTM's memory.
    pub memory: Array<f32>,
    pub mask: Array<f32>,
}

/// The token and direction of one step.
#[derive(CubeType)]
pub struct Step {
    pub row: usize,
    pub rows: usize,
    pub direction: usize,
    #[cube(comptime)]
    pub blueprint: Blueprint,
}

#[cube]
impl Step {
    /// A gate's column of the weights.
    pub fn column(&self, #[comptime] gate: usize, unit: usize) -> usize {
        let blueprint = comptime!(self.blueprint);
        (self.direction * blueprint.gates + gate) * blueprint.hidden + unit
    }

    /// A place in [`Memory::gates`].
    pub fn gate(&self, #[comptime] gate: usize, unit: usize) -> usize {
        let width = comptime!(self.blueprint.gate_width());
        self.row * width + self.column(gate, unit)
    }

    /// A place in [`Memory::tape`].
    pub fn taped(&self, #[comptime] plane: usize, unit: usize) -> usize {
        let blueprint = comptime!(self.blueprint);
        ((self.direction + plane * blueprint.directions) * self.rows + self.row) * blueprint.hidden
            + unit
    }

    /// A gate's input, plus the vector at `from` in shared memory times the gate's weights.
    pub fn activation(
        &self,
        memory: &Memory,
        shared: &[f32],
        #[comptime] from: usize,
        #[comptime] gate: usize,
        unit: usize,
    ) -> f32 {
        let blueprint = comptime!(self.blueprint);
        let width = comptime!(blueprint.gate_width());
        let product = dot(
            shared,
            from,
            blueprint.hidden,
            &memory.weights,
            self.column(gate, unit),
            width,
        );
        memory.gates[self.gate(gate, unit)] + product
    }

    /// What the gradients of `count` gates from `gate` on, at the start of shared memory, pass back
    /// to one unit of the state that those gates read.
    pub fn passed_back(
        &self,
        memory: &Memory,
        shared: &[f32],
        #[comptime] gate: usize,
        #[comptime] count: usize,
        unit: usize,
    ) -> f32 {
        let hidden = comptime!(self.blueprint.hidden);
        let first = self.column(gate, 0usize) * hidden + unit;
        dot(
            shared,
            0usize,
            comptime!(count * hidden),
            &memory.weights,
            first,
            hidden,
        )
    }
}

/// The unit in one of this thread's slots. The last slot's may be past the end.
#[cube]
pub fn unit_in(slot: usize, #[comptime] blueprint: Blueprint) -> usize {
    slot * blueprint.threads + UNIT_POS_X as usize
}

/// `shared[from..][..depth]` times every `stride`th weight from `first` on.
#[cube]
fn dot(
    shared: &[f32],
    #[comptime] from: usize,
    #[comptime] depth: usize,
    weights: &[f32],
    first: usize,
    #[comptime] stride: usize,
) -> f32 {
    let blocks = comptime!(depth / UNROLL);
    let mut sum = 0.0f32;
    for block in 0..blocks {
        // A sum of its own lets one block start before the last has ended.
        let mut partial = 0.0f32;
        #[unroll]
        for term in 0..UNROLL {
            let index = block * UNROLL + term;
            partial += shared[index + from] * weights[first + index * stride];
        }
        sum += partial;
    }
    #[unroll]
    for index in comptime!(blocks * UNROLL)..depth {
        sum += shared[index + from] * weights[first + index * stride];
    }
    sum
}

/// The clamp keeps the power finite: an overflow is undefined in WGSL.
#[cube]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).clamp(-40.0, 40.0).exp())
}

/// Some drivers' own tanh overflows on large inputs.
#[cube]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}
