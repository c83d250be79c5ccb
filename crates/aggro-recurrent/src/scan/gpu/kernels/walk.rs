//! The recurrence: a workgroup walks one sequence in one direction.
//!
//! Each thread keeps the state of its own units in registers. At every step the threads put the
//! vector that the gates read in shared memory, and each multiplies it by its own columns of the
//! weights, so that neighbours read neighbouring weights.

use burn::cubecl;
use burn::cubecl::prelude::*;

use super::blueprint::Blueprint;
use super::step::*;
use super::{gru, lstm};

/// Runs every step of a window, or walks back through them.
#[cube(launch)]
pub fn sweep(memory: &mut Memory, #[comptime] blueprint: Blueprint, #[comptime] backward: bool) {
    let hidden = blueprint.hidden;
    let sequence = CUBE_POS_X as usize;
    let direction = CUBE_POS_Y as usize + memory.first_direction;
    let first = memory.spans[3 * sequence] as usize;
    let carried = (sequence * blueprint.directions + direction) * 2 * hidden;

    let mut shared = Shared::<[f32]>::new_slice(comptime!(blueprint.shared_floats()));
    // The loop below holds barriers, so WGSL wants its bound provably the same in every thread,
    // which a value from writable storage is not. A window's steps are few enough for an `f32`.
    if UNIT_POS_X == 0 {
        shared[0] = memory.spans[3 * sequence + 1] as f32;
    }
    sync_cube();
    let count = workgroup_uniform_load(&shared[0]) as usize;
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
