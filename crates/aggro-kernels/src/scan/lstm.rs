//! One step of an LSTM, forward and backward.

use fearless_simd::prelude::*;

use super::step::{Step, flushed};
use crate::activation::{sigmoid, sigmoid_slope, tanh, tanh_slope};
use crate::matmul::{Left, multiply_add};
use crate::matrix::{Matrix, lanes, load, store};

#[inline(always)]
pub(super) fn forward<S: Simd>(simd: S, step: Step<'_>) {
    let Step {
        running,
        units,
        first,
        tape,
        carried,
        weights,
    } = step;
    let (f, g, o) = (units, 2 * units, 3 * units);

    let (fed, out) = (Left::at(&tape.fed, first, 0), (&mut tape.gates, first, 0));
    multiply_add(simd, [running, units, 4 * units], fed, (weights, 0, 0), out);
    for member in 0..running {
        let (gates, before) = (
            tape.gates.row_mut(first + member),
            tape.before.row_mut(first + member),
        );
        let (state, memory) = (
            carried.state.row_mut(member),
            carried.memory.row_mut(member),
        );
        for at in lanes::<S>(units) {
            let input = sigmoid(simd, load(simd, gates, at));
            let forget = sigmoid(simd, load(simd, gates, f + at));
            let candidate = tanh(simd, load(simd, gates, g + at));
            let output = sigmoid(simd, load(simd, gates, o + at));
            let old = load(simd, memory, at);
            let new = forget.mul_add(old, input * candidate);
            store::<S>(input, gates, at);
            store::<S>(forget, gates, f + at);
            store::<S>(candidate, gates, g + at);
            store::<S>(output, gates, o + at);
            store::<S>(old, before, at);
            store::<S>(new, memory, at);
            store::<S>(output * tanh(simd, new), state, at);
        }
    }
}

/// Leaves the gradient of the state as the gates read it in `fed_gradient`, which starts as zeros.
#[inline(always)]
pub(super) fn backward<S: Simd>(simd: S, step: Step<'_>, fed_gradient: &mut Matrix) {
    let Step {
        running,
        units,
        first,
        tape,
        carried,
        weights,
    } = step;
    let (f, g, o) = (units, 2 * units, 3 * units);

    for member in 0..running {
        let (gates, before) = (
            tape.gates.row_mut(first + member),
            tape.before.row(first + member),
        );
        let (state, memory) = (
            carried.state.row_mut(member),
            carried.memory.row_mut(member),
        );
        for at in lanes::<S>(units) {
            let (input, forget) = (load(simd, gates, at), load(simd, gates, f + at));
            let (candidate, output) = (load(simd, gates, g + at), load(simd, gates, o + at));
            let old = load(simd, before, at);
            let shown = tanh(simd, forget.mul_add(old, input * candidate));
            let of_state = load(simd, state, at);
            let of_memory =
                (of_state * output).mul_add(tanh_slope::<S>(shown), load(simd, memory, at));
            store::<S>(of_memory * candidate * sigmoid_slope::<S>(input), gates, at);
            store::<S>(of_memory * old * sigmoid_slope::<S>(forget), gates, f + at);
            store::<S>(
                of_memory * input * tanh_slope::<S>(candidate),
                gates,
                g + at,
            );
            store::<S>(of_state * shown * sigmoid_slope::<S>(output), gates, o + at);
            store::<S>(flushed(simd, of_memory * forget), memory, at);
            // The old state reaches the new one through the gates alone.
            store::<S>(S::f32s::splat(simd, 0.0), state, at);
        }
    }

    let gates = Left::at(&tape.gates, first, 0);
    multiply_add(
        simd,
        [running, 4 * units, units],
        gates,
        (weights, 0, 0),
        (fed_gradient, 0, 0),
    );
}
