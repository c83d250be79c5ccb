//! The logistic function and tanh on vectors, within 2e-6 of the exact values.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

/// Adding this rounds a float to an integer, which lands in the low bits of the mantissa.
pub(crate) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// Beyond this power both functions are saturated, and below it nothing is subnormal.
const MAX_POWER: f32 = 60.0;

/// The Taylor series of 2^x.
const SERIES: [f32; 6] = {
    let mut terms = [1.0; 6];
    let mut degree = 1;
    while degree < terms.len() {
        terms[degree] = terms[degree - 1] * LN_2 / degree as f32;
        degree += 1;
    }
    terms
};

/// 2 to a power, which is clamped to ±60.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(simd: S, power: S::f32s) -> S::f32s {
    let power = power.max(-MAX_POWER).min(MAX_POWER);
    #[cfg(target_arch = "x86_64")]
    if let (fearless_simd::Level::Avx512(_), 64) = (simd.level(), size_of::<S::f32s>()) {
        use std::arch::x86_64::{_MM_FROUND_NO_EXC, _mm512_roundscale_ps, _mm512_scalef_ps};
        use std::mem::transmute_copy as cast;
        // The same bits as below, in fewer instructions.
        // SAFETY: `simd` is the proof that the processor has its level. Each cast is between plain
        // numbers of the size just checked.
        #[allow(unsafe_code)]
        return unsafe {
            let whole = _mm512_roundscale_ps::<_MM_FROUND_NO_EXC>(cast(&power));
            let series = series(simd, power - cast::<_, S::f32s>(&whole));
            cast(&_mm512_scalef_ps(cast(&series), whole))
        };
    }
    let rounded = power + ROUNDER;
    let series = series(simd, power - (rounded - ROUNDER));
    S::f32s::from_bits(series.to_bits() + (rounded.to_bits() << 23))
}

#[inline(always)]
fn series<S: Simd>(simd: S, fraction: S::f32s) -> S::f32s {
    let mut sum = S::f32s::splat(simd, SERIES[5]);
    for degree in (0..5).rev() {
        sum = sum.mul_add(fraction, SERIES[degree]);
    }
    sum
}

#[inline(always)]
pub(crate) fn one_plus_exp2<S: Simd>(simd: S, power: S::f32s) -> S::f32s {
    exp2(simd, power) + 1.0
}

#[inline(always)]
pub(crate) fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    S::f32s::splat(simd, 1.0) / one_plus_exp2(simd, x * -LOG2_E)
}

#[inline(always)]
pub(crate) fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    S::f32s::splat(simd, 2.0) / one_plus_exp2(simd, x * (-2.0 * LOG2_E)) - 1.0
}

/// The derivative of the logistic function, from its value.
#[inline(always)]
pub(crate) fn sigmoid_slope<S: Simd>(y: S::f32s) -> S::f32s {
    y - y * y
}

/// The derivative of tanh, from its value.
#[inline(always)]
pub(crate) fn tanh_slope<S: Simd>(y: S::f32s) -> S::f32s {
    (-y).mul_add(y, 1.0)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::InstructionSet;

    #[inline(always)]
    fn both<S: Simd>(simd: S, x: f32) -> (f32, f32) {
        let x = S::f32s::splat(simd, x);
        (sigmoid(simd, x)[0], tanh(simd, x)[0])
    }

    #[test]
    fn activations_stay_within_their_bound_on_every_instruction_set() {
        let sweep = (-40_000..40_000).map(|step| step as f32 / 1000.0);
        for set in InstructionSet::available() {
            for x in sweep.clone().chain([f32::MAX, f32::MIN, 1e-30]) {
                let (sigmoid, tanh) = dispatch!(set.0, simd => both(simd, x));
                let exact = f64::from(x);
                assert!(
                    (f64::from(sigmoid) - 1.0 / (1.0 + (-exact).exp())).abs() < 2e-6,
                    "{x}"
                );
                assert!((f64::from(tanh) - exact.tanh()).abs() < 2e-6, "{x}");
            }
        }
    }
}
