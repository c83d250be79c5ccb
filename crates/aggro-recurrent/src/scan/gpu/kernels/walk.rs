//! The recurrence: a workgroup walks one sequence in one direction.
//!
//! Each thread keeps the state of its own units in registers. At every step the threads put the
//! vector that the gates read in shared memory, and each multiplies it by its own columns of the
//! weights, so that neighbours read neighbouring weights.

use burn::cubecl;
use burn::cubecl::prelude::*;

use super::{Blueprint, UNROLL, gru, lstm};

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
    row: usize,
    rows: usize,
    direction: usize,
    #[cube(comptime)]
    blueprint: Blueprint,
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

/// Runs every step of a window, or walks back through them.
#[cube(launch)]
pub fn sweep(memory: &mut Memory, #[comptime] blueprint: Blueprint, #[comptime] backward: bool) {
    let hidden = blueprint.hidden;
    let sequence = CUBE_POS_X as usize;
    let direction = CUBE_POS_Y as usize + memory.first_direction;
    let first = memory.spans[3 * sequence] as usize;
    let count = memory.spans[3 * sequence + 1] as usize;
    let carried = (sequence * blueprint.directions + direction) * 2 * hidden;

    let mut shared = Shared::<[f32]>::new_slice(comptime!(blueprint.shared_floats()));
    let mut units = Units {
        state: Array::new(blueprint.slots),
        memory: Array::new(blueprint.slots),
        mask: Array::new(blueprint.slots),
    };
    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            units.state[slot] = memory.carried[carried + unit];
            units.memory[slot] = memory.carried[carried + hidden + unit];
            units.mask[slot] = memory.masks[sequence * hidden + unit];
        }
    }

    let ascending = direction == comptime!(usize::from(backward));
    for index in 0..count {
        let row = first + select(ascending, index, count - 1 - index);
        let step = Step {
            row,
            rows: memory.rows,
            direction,
            blueprint,
        };
        if comptime!(blueprint.is_lstm && backward) {
            lstm::backward(memory, &mut shared, &mut units, &step, blueprint);
        } else if comptime!(blueprint.is_lstm) {
            lstm::forward(memory, &mut shared, &mut units, &step, blueprint);
        } else if comptime!(backward) {
            gru::backward(memory, &mut shared, &mut units, &step, blueprint);
        } else {
            gru::forward(memory, &mut shared, &mut units, &step, blueprint);
        }
    }

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            memory.carried[carried + unit] = units.state[slot];
            memory.carried[carried + hidden + unit] = units.memory[slot];
        }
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
