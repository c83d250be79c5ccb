//! One step of an LSTM, forward and backward, by all the threads of a workgroup.

use burn::cubecl;
use burn::cubecl::prelude::*;

use super::blueprint::{BEFORE_PLANE, Blueprint, READ_PLANES, STATE_PLANE};
use super::step::{Memory, Step, Units, sigmoid, tanh, unit_in};

const INPUT: usize = 0;
const FORGET: usize = 1;
const CANDIDATE: usize = 2;
const OUTPUT: usize = 3;

/// Shared memory holds the state after dropout.
#[cube]
pub fn forward(
    memory: &mut Memory,
    shared: &mut [f32],
    units: &mut Units,
    step: &Step,
    #[comptime] blueprint: Blueprint,
) {
    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < blueprint.hidden {
            shared[unit] = units.state[slot] * units.mask[slot];
        }
    }
    sync_cube();

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < blueprint.hidden {
            let input = sigmoid(step.activation(&*memory, &*shared, 0usize, INPUT, unit));
            let forget = sigmoid(step.activation(&*memory, &*shared, 0usize, FORGET, unit));
            let candidate = tanh(step.activation(&*memory, &*shared, 0usize, CANDIDATE, unit));
            let output = sigmoid(step.activation(&*memory, &*shared, 0usize, OUTPUT, unit));
            let old = units.memory[slot];
            units.memory[slot] = forget * old + input * candidate;
            units.state[slot] = output * tanh(units.memory[slot]);
            memory.tape[step.taped(STATE_PLANE, unit)] = units.state[slot];
            if comptime!(blueprint.taped) {
                memory.gates[step.gate(INPUT, unit)] = input;
                memory.gates[step.gate(FORGET, unit)] = forget;
                memory.gates[step.gate(CANDIDATE, unit)] = candidate;
                memory.gates[step.gate(OUTPUT, unit)] = output;
                memory.tape[step.taped(BEFORE_PLANE, unit)] = old;
                #[unroll]
                for gate in 0..blueprint.gates {
                    memory.tape[step.taped(comptime!(READ_PLANES + gate), unit)] = shared[unit];
                }
            }
        }
    }
    sync_cube();
}

/// Shared memory holds the gradients of the four gates.
#[cube]
pub fn backward(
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
            let input = memory.gates[step.gate(INPUT, unit)];
            let forget = memory.gates[step.gate(FORGET, unit)];
            let candidate = memory.gates[step.gate(CANDIDATE, unit)];
            let output = memory.gates[step.gate(OUTPUT, unit)];
            let old = memory.tape[step.taped(BEFORE_PLANE, unit)];
            let shown = tanh(forget * old + input * candidate);
            let of_state = units.state[slot] + memory.tape[step.taped(STATE_PLANE, unit)];
            let of_memory = units.memory[slot] + of_state * output * (1.0 - shown * shown);
            units.memory[slot] = of_memory * forget;
            shared[unit + INPUT * hidden] = of_memory * candidate * input * (1.0 - input);
            shared[unit + FORGET * hidden] = of_memory * old * forget * (1.0 - forget);
            shared[unit + CANDIDATE * hidden] = of_memory * input * (1.0 - candidate * candidate);
            shared[unit + OUTPUT * hidden] = of_state * shown * output * (1.0 - output);
            #[unroll]
            for gate in 0..blueprint.gates {
                memory.gates[step.gate(gate, unit)] = shared[unit + gate * hidden];
            }
        }
    }
    sync_cube();

    #[unroll]
    for slot in 0..blueprint.slots {
        let unit = unit_in(slot, blueprint);
        if unit < hidden {
            units.state[slot] = step.passed_back(&*memory, &*shared, INPUT, blueprint.gates, unit)
                * units.mask[slot];
        }
    }
    sync_cube();
}
