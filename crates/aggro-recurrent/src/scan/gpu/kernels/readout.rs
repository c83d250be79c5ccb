//! From the states of a window to the layer's output, and back. A thread handles one unit of one
//! sequence.

use burn::cubecl;
use burn::cubecl::prelude::*;

use super::blueprint::Blueprint;

/// One window's states.
#[derive(CubeLaunch, CubeType)]
pub struct States {
    /// For each sequence: its first row, its number of rows, and its whole length.
    spans: Box<[u32]>,
    /// It starts with the states, as `[direction][row][unit]`.
    tape: Box<[f32]>,
    rows: usize,
    /// Where the window starts in each sequence.
    position: usize,
}

/// Adds a window to `output`, which starts as zeros. Windows must come left to right.
#[cube(launch)]
pub fn read_out(
    states: &States,
    argmax: &mut [u32],
    output: &mut [f32],
    #[comptime] blueprint: Blueprint,
) {
    let hidden = blueprint.hidden;
    let sequence = ABSOLUTE_POS / hidden;
    let unit = ABSOLUTE_POS % hidden;
    if 3 * sequence >= states.spans.len() {
        terminate!();
    }
    let first = states.spans[3 * sequence] as usize * hidden + unit;
    let count = states.spans[3 * sequence + 1] as usize;
    let length = states.spans[3 * sequence + 2] as usize;
    let reversed = states.rows * hidden;
    if count == 0 {
        terminate!();
    }

    if comptime!(blueprint.is_pooled) {
        let at = 2 * sequence * hidden + unit;
        let mut max = output[at];
        let mut best = argmax[ABSOLUTE_POS];
        let mut sum = 0.0f32;
        for step in 0..count {
            let mut state = states.tape[first + step * hidden];
            if comptime!(blueprint.directions == 2) {
                state += states.tape[reversed + first + step * hidden];
            }
            if state > max || states.position + step == 0 {
                max = state;
                best = (states.position + step) as u32;
            }
            sum += state;
        }
        argmax[ABSOLUTE_POS] = best;
        output[at] = max;
        output[at + hidden] += sum / length as f32;
    } else {
        if states.position + count == length {
            output[ABSOLUTE_POS] += states.tape[first + (count - 1) * hidden];
        }
        if states.position == 0 && comptime!(blueprint.directions == 2) {
            output[ABSOLUTE_POS] += states.tape[reversed + first];
        }
    }
}

/// Replaces each state by the gradient that the readout passes back to it.
#[cube(launch)]
pub fn spread(
    states: &mut States,
    argmax: &[u32],
    output_gradient: &[f32],
    #[comptime] blueprint: Blueprint,
) {
    let hidden = blueprint.hidden;
    let sequence = ABSOLUTE_POS / hidden;
    let unit = ABSOLUTE_POS % hidden;
    if 3 * sequence >= states.spans.len() {
        terminate!();
    }
    let first = states.spans[3 * sequence] as usize * hidden + unit;
    let count = states.spans[3 * sequence + 1] as usize;
    let length = states.spans[3 * sequence + 2] as usize;

    for step in 0..count {
        let position = states.position + step;
        #[unroll]
        for direction in 0..blueprint.directions {
            let gradient = if comptime!(blueprint.is_pooled) {
                let at = 2 * sequence * hidden + unit;
                let was_max = argmax[ABSOLUTE_POS] as usize == position;
                output_gradient[at + hidden] / length as f32
                    + select(was_max, output_gradient[at], 0.0f32)
            } else {
                let last = (1 - direction) * (length - 1);
                select(position == last, output_gradient[ABSOLUTE_POS], 0.0f32)
            };
            states.tape[(direction * states.rows + step) * hidden + first] = gradient;
        }
    }
}
