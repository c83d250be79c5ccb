//! GELU in its exact form, `x · Φ(x)`, with Φ within 1e-6.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::InstructionSet;
use crate::activation::exp2;
use crate::blocks::{load_some, map, store_some};

/// Values in one thread's share of the work.
const SHARE: usize = 1 << 14;

/// Formula 7.1.26 for erf in Abramowitz and Stegun's Handbook of Mathematical Functions.
const STRETCH: f32 = 0.327_591_1;
const TAIL: [f32; 5] = [
    0.254_829_6,
    -0.284_496_72,
    1.421_413_8,
    -1.453_152_1,
    1.061_405_4,
];

/// The odd powers' terms in a minimax fit of Φ − ½, which reaches ½ at `COARSE_END`.
const COARSE: [f32; 7] = [
    0.397_870_27,
    -0.064_554_414,
    8.763_692e-3,
    -8.121_877e-4,
    4.776_391e-5,
    -1.588_828_4e-6,
    2.258_823_3e-8,
];
const COARSE_END: f32 = 4.0;

/// The normal distribution's Φ(x), and exp(-x²/2).
#[inline(always)]
fn normal<S: Simd>(simd: S, x: S::f32s) -> (S::f32s, S::f32s) {
    let bell = exp2(simd, x * x * (-0.5 * LOG2_E));
    let t = S::f32s::splat(simd, 1.0) / x.abs().mul_add(STRETCH * FRAC_1_SQRT_2, 1.0);
    let mut series = S::f32s::splat(simd, -0.5 * TAIL[4]);
    for degree in (0..4).rev() {
        series = series.mul_add(t, -0.5 * TAIL[degree]);
    }
    ((series * t).mul_add(bell, 0.5).copysign(x) + 0.5, bell)
}

#[inline(always)]
pub(super) fn gelu_of<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    x * normal(simd, x).0
}

#[inline(always)]
fn activate<S: Simd>(simd: S, from: &[f32], to: &mut [f32]) {
    map(
        simd,
        from,
        to,
        #[inline(always)]
        |x| gelu_of(simd, x),
    );
}

/// GELU in place, within 2e-4, for values that are about to be rounded to 8 bits.
#[inline(always)]
pub(super) fn coarse_gelu<S: Simd>(simd: S, values: &mut [f32]) {
    let mut vectors = values.chunks_exact_mut(S::f32s::LEN);
    for vector in &mut vectors {
        coarse(simd, S::f32s::from_slice(simd, vector)).store_slice(vector);
    }
    let rest = vectors.into_remainder();
    if !rest.is_empty() {
        store_some::<S>(coarse(simd, load_some(simd, rest)), rest);
    }
}

#[inline(always)]
fn coarse<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let x = x.max(-COARSE_END);
    let clamped = x.min(COARSE_END);
    let (square, mut series) = (clamped * clamped, S::f32s::splat(simd, COARSE[6]));
    for degree in (0..6).rev() {
        series = series.mul_add(square, COARSE[degree]);
    }
    x * series.mul_add(clamped, 0.5)
}

#[inline(always)]
fn walk_back<S: Simd>(simd: S, inputs: &[f32], of_output: &[f32], of_input: &mut [f32]) {
    map(
        simd,
        inputs,
        of_input,
        #[inline(always)]
        |x| {
            let (share, bell) = normal(simd, x);
            (x * bell).mul_add(0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI, share)
        },
    );
    for (slope, gradient) in of_input.iter_mut().zip(of_output) {
        *slope *= gradient;
    }
}

/// GELU of every value.
pub fn gelu(set: InstructionSet, inputs: &[f32]) -> Vec<f32> {
    let mut output = vec![0.0; inputs.len()];
    let shares = inputs.par_chunks(SHARE).zip(output.par_chunks_mut(SHARE));
    shares.for_each(|(from, to)| dispatch!(set.0, simd => activate(simd, from, to)));
    output
}

/// The gradient of [`gelu`]'s inputs, from that of its result.
pub fn gelu_backward(set: InstructionSet, inputs: &[f32], of_output: &[f32]) -> Vec<f32> {
    assert_eq!(inputs.len(), of_output.len());
    let mut of_input = vec![0.0; inputs.len()];
    let shares = (
        inputs.par_chunks(SHARE),
        of_output.par_chunks(SHARE),
        of_input.par_chunks_mut(SHARE),
    );
    shares
        .into_par_iter()
        .for_each(|(inputs, of_output, of_input)| dispatch!(set.0, simd => walk_back(simd, inputs, of_output, of_input)));
    of_input
}
