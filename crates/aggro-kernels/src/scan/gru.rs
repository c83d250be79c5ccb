//! One step of a GRU, forward and backward.

use fearless_simd::prelude::*;

use super::step::Step;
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
    let (r, c) = (units, 2 * units);

    let (fed, out) = (Left::at(&tape.fed, first, 0), (&mut tape.gates, first, 0));
    multiply_add(simd, [running, units, c], fed, (weights, 0, 0), out);
    for row in first..first + running {
        let (gates, fed) = (tape.gates.row_mut(row), tape.fed.row(row));
        let reset = tape.reset.row_mut(row);
        for at in lanes::<S>(units) {
            let gate = sigmoid(simd, load(simd, gates, r + at));
            store::<S>(gate, gates, r + at);
            store::<S>(gate * load(simd, fed, at), reset, at);
        }
    }

    let (reset, out) = (Left::at(&tape.reset, first, 0), (&mut tape.gates, first, c));
    multiply_add(simd, [running, units, units], reset, (weights, 0, c), out);
    for member in 0..running {
        let (gates, before) = (
            tape.gates.row_mut(first + member),
            tape.before.row_mut(first + member),
        );
        let state = carried.state.row_mut(member);
        for at in lanes::<S>(units) {
            let update = sigmoid(simd, load(simd, gates, at));
            let candidate = tanh(simd, load(simd, gates, c + at));
            let old = load(simd, state, at);
            store::<S>(update, gates, at);
            store::<S>(candidate, gates, c + at);
            store::<S>(old, before, at);
            store::<S>(update.mul_add(candidate - old, old), state, at);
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
    let (r, c) = (units, 2 * units);

    for member in 0..running {
        let (gates, before) = (
            tape.gates.row_mut(first + member),
            tape.before.row(first + member),
        );
        let state = carried.state.row_mut(member);
        for at in lanes::<S>(units) {
            let (update, candidate) = (load(simd, gates, at), load(simd, gates, c + at));
            let gradient = load(simd, state, at);
            let change = candidate - load(simd, before, at);
            store::<S>(gradient * change * sigmoid_slope::<S>(update), gates, at);
            store::<S>(
                gradient * update * tanh_slope::<S>(candidate),
                gates,
                c + at,
            );
            store::<S>(gradient - gradient * update, state, at);
        }
    }

    let candidate = Left::at(&tape.gates, first, c);
    multiply_add(
        simd,
        [running, units, units],
        candidate,
        (weights, c, 0),
        (fed_gradient, 0, 0),
    );
    for member in 0..running {
        let (gates, fed) = (
            tape.gates.row_mut(first + member),
            tape.fed.row(first + member),
        );
        let fed_gradient = fed_gradient.row_mut(member);
        for at in lanes::<S>(units) {
            let (gate, gradient) = (load(simd, gates, r + at), load(simd, fed_gradient, at));
            store::<S>(
                gradient * load(simd, fed, at) * sigmoid_slope::<S>(gate),
                gates,
                r + at,
            );
            store::<S>(gradient * gate, fed_gradient, at);
        }
    }

    let gates = Left::at(&tape.gates, first, 0);
    multiply_add(
        simd,
        [running, c, units],
        gates,
        (weights, 0, 0),
        (fed_gradient, 0, 0),
    );
}
