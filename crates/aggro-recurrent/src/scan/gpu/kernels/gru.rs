//! One step of a GRU, forward and backward, by all the threads of a workgroup.

use burn::cubecl;
use burn::cubecl::prelude::*;

use super::blueprint::{BEFORE_PLANE, Blueprint, READ_PLANES, STATE_PLANE};
use super::step::{Memory, Step, Units, sigmoid, tanh, unit_in};

const UPDATE: usize = 0;
const RESET: usize = 1;
const CANDIDATE: usize = 2;

/// Shared memory holds the state after dropout, then the same after the reset gate.
#[cube]
pub fn forward(
    memory: &mut Memory,
    shared: &mut [f32],
    units: &mut Units,
    step: &Step,
    #[comptime] blueprint: Blueprint,
) {
    let hidden = blueprint.hidden;
    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            shared[unit] = units.state[slot] * units.mask[slot];
        }
    }
    sync_cube();

    let mut updates = Array::<f32>::new(blueprint.slots);
    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            updates[slot] = sigmoid(step.activation(&*memory, &*shared, 0usize, UPDATE, unit));
            let reset = sigmoid(step.activation(&*memory, &*shared, 0usize, RESET, unit));
            let fed = shared[unit];
            shared[unit + hidden] = reset * fed;
            if comptime!(blueprint.taped) {
                memory.gates[step.gate(UPDATE, unit)] = updates[slot];
                memory.gates[step.gate(RESET, unit)] = reset;
                memory.tape[step.taped(comptime!(READ_PLANES + UPDATE), unit)] = fed;
                memory.tape[step.taped(comptime!(READ_PLANES + RESET), unit)] = fed;
                memory.tape[step.taped(comptime!(READ_PLANES + CANDIDATE), unit)] = reset * fed;
            }
        }
    }
    sync_cube();

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            let candidate = tanh(step.activation(&*memory, &*shared, hidden, CANDIDATE, unit));
            let old = units.state[slot];
            units.state[slot] = old + updates[slot] * (candidate - old);
            memory.tape[step.taped(STATE_PLANE, unit)] = units.state[slot];
            if comptime!(blueprint.taped) {
                memory.gates[step.gate(CANDIDATE, unit)] = candidate;
                memory.tape[step.taped(BEFORE_PLANE, unit)] = old;
            }
        }
    }
}

/// Shared memory holds the candidate's gradient, and later those of the two gates.
#[cube]
pub fn backward(
    memory: &mut Memory,
    shared: &mut [f32],
    units: &mut Units,
    step: &Step,
    #[comptime] blueprint: Blueprint,
) {
    let hidden = blueprint.hidden;
    let mut of_updates = Array::<f32>::new(blueprint.slots);
    let mut of_resets = Array::<f32>::new(blueprint.slots);
    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            let of_state = units.state[slot] + memory.tape[step.taped(STATE_PLANE, unit)];
            let update = memory.gates[step.gate(UPDATE, unit)];
            let candidate = memory.gates[step.gate(CANDIDATE, unit)];
            let change = candidate - memory.tape[step.taped(BEFORE_PLANE, unit)];
            let of_candidate = of_state * update * (1.0 - candidate * candidate);
            of_updates[slot] = of_state * change * update * (1.0 - update);
            units.state[slot] = of_state * (1.0 - update);
            memory.gates[step.gate(CANDIDATE, unit)] = of_candidate;
            shared[unit] = of_candidate;
        }
    }
    sync_cube();

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            let of_read = step.passed_back(&*memory, &*shared, CANDIDATE, 1usize, unit);
            let reset = memory.gates[step.gate(RESET, unit)];
            let fed = memory.tape[step.taped(comptime!(READ_PLANES + RESET), unit)];
            of_resets[slot] = of_read * fed * reset * (1.0 - reset);
            units.state[slot] += of_read * reset * units.mask[slot];
        }
    }
    sync_cube();

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            memory.gates[step.gate(UPDATE, unit)] = of_updates[slot];
            memory.gates[step.gate(RESET, unit)] = of_resets[slot];
            shared[unit] = of_updates[slot];
            shared[unit + hidden] = of_resets[slot];
        }
    }
    sync_cube();

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            units.state[slot] +=
                step.passed_back(&*memory, &*shared, UPDATE, 2usize, unit) * units.mask[slot];
        }
    }
    sync_cube();
}
