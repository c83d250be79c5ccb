//! The 8-bit kernels against plain integer arithmetic and against the kernels in `f32`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::rows::Rows;
use super::*;
use crate::InstructionSet;
use crate::transformer::tests::{draw, draw_uneven};
use crate::transformer::{Activation, AddNorm, Attention, Weights};

fn dense(weights: &[f32], depth: usize) -> QuantizedDense {
    let (values, scales) = quantize(weights, depth);
    QuantizedDense::new(values, &scales, depth).unwrap()
}

fn relative_error(actual: &[f32], expected: &[f32]) -> f32 {
    let errors = actual.iter().zip(expected).map(|(a, b)| (a - b).powi(2));
    (errors.sum::<f32>() / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
}

/// With scales of 1, a result is the integer sum itself.
fn assert_exact_sums(weights: &[f32], bytes: &[u8], depth: usize, zero: i32) {
    let (values, scales) = quantize(weights, depth);
    let dense = QuantizedDense::new(values, &vec![1.0; scales.len()], depth).unwrap();
    let (integers, mut rows, mut expected) = (dense.dequantize(), Rows::default(), Vec::new());
    rows.depth = depth;
    for row in bytes.chunks(depth) {
        rows.bytes.extend(row);
        rows.bytes
            .resize(rows.bytes.len().next_multiple_of(GROUP), 77);
        rows.scales.push(rows::Scale { step: 1.0, zero });
        for column in integers.chunks(depth) {
            let term = |(&byte, &weight): (&u8, &f32)| (i32::from(byte) - zero) * weight as i32;
            expected.push(row.iter().zip(column).map(term).sum::<i32>() as f32);
        }
    }
    for set in InstructionSet::available() {
        let mut output = vec![0.0; expected.len()];
        dense.multiply_into(set, &rows, &vec![0.0; scales.len()], &mut output);
        assert_eq!(output, expected, "{set:?}");
    }
}

#[test]
fn the_largest_inputs_overflow_no_sum() {
    for depth in [1, 2, 7, 16, 384, 4096] {
        let alternating = (0..depth).map(|at| [1.0, -1.0][at % 2]).collect();
        let columns = [
            vec![1.0; depth],
            vec![-1.0; depth],
            alternating,
            draw(depth, 1),
        ];
        let signs = columns.concat().into_iter();
        let bytes = signs.map(|weight| if weight > 0.0 { 255 } else { 0 });
        let bytes: Vec<u8> = bytes.clone().chain(bytes.map(|byte| !byte)).collect();
        assert_exact_sums(&columns.concat(), &bytes, depth, 0);
    }
}

#[test]
fn sizes_that_disagree_are_refused() {
    let (values, scales) = quantize(&draw(60, 1), 20);
    assert!(QuantizedDense::new(values.clone(), &scales, 20).is_some());
    for depth in [0, 16, 33, usize::MAX] {
        assert!(QuantizedDense::new(values.clone(), &scales, depth).is_none());
    }
    assert!(QuantizedDense::new(values, &[1.0; 65], 20).is_none());
}

#[test]
fn zeros_stay_zeros() {
    let output = dense(&[1.0, 3.0, 0.0, 0.0], 2).multiply(
        InstructionSet::best(),
        &[0.0, 0.0, 0.0, -2.0],
        &[0.5, -0.5],
    );
    assert_eq!([output[0], output[1], output[3]], [0.5, -0.5, -0.5]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sums_are_exact_on_every_instruction_set(rows in 1..30usize, depth in 1..200usize, columns in 1..150usize, zero in 0..256, seed: u64) {
        let bytes: Vec<_> = draw(rows * depth, seed).iter().map(|value| (value * 70.0 + 128.0) as u8).collect();
        assert_exact_sums(&draw_uneven(columns, depth, !seed), &bytes, depth, zero);
    }

    #[test]
    fn rounding_moves_a_value_by_half_a_step(rows in 1..9usize, depth in 1..300usize, seed: u64) {
        let values = draw_uneven(rows, depth, seed);
        let dense = dense(&values, depth);
        for (at, (rounded, value)) in dense.dequantize().iter().zip(&values).enumerate() {
            prop_assert!((rounded - value).abs() <= 0.501 * dense.scales()[at / depth]);
        }
        for set in InstructionSet::available() {
            let mut rounded = Rows::default();
            rounded.round(set, &values, depth);
            let bytes = rounded.bytes.chunks(depth.next_multiple_of(GROUP));
            for ((row, bytes), scale) in values.chunks(depth).zip(bytes).zip(&rounded.scales) {
                let most = row.iter().fold(0.0, |most, value| value.abs().max(most));
                prop_assert!(scale.step <= most / 126.0);
                for (value, &byte) in row.iter().zip(bytes) {
                    let rounded = (i32::from(byte) - scale.zero) as f32 * scale.step;
                    prop_assert!((rounded - value).abs() <= 0.501 * scale.step);
                }
            }
        }
    }

    #[test]
    fn a_layer_is_near_that_in_f32_whatever_its_batch(lengths in prop::collection::vec(1..70usize, 1..4), heads in 1..4usize, size in 8..36usize, hidden in 20..150usize) {
        let width = heads * size;
        let shapes = [[3 * width, width], [width, width], [hidden, width], [width, hidden]];
        let weights = shapes.map(|[outputs, depth]| {
            let weights = draw(outputs * depth, outputs as u64).into_iter();
            weights.map(|weight| weight / (depth as f32).sqrt() / 2.0).collect::<Vec<_>>()
        });
        let (biases, [scale, shift]) = (shapes.map(|[outputs, _]| draw(outputs, 3)), [4, 5].map(|seed| draw(width, seed)));
        let rounded = [0, 1, 2, 3].map(|at| dense(&weights[at], shapes[at][1]));
        let states = draw(lengths.iter().sum::<usize>() * width, 6);
        for set in InstructionSet::available() {
            let multiply = |at: usize, inputs: &[f32], activation| Weights::transposed(set, &weights[at], shapes[at][1]).multiply(inputs, Some(&biases[at]), activation);
            let norm = |terms: [&[f32]; 2]| AddNorm { set, terms, scale: &scale, epsilon: 1e-5 }.forward(&shift);
            let context = Attention { set, width, heads, lengths: &lengths, dropout: None }.forward(&multiply(0, &states, Activation::Identity));
            let attended = norm([&multiply(1, &context, Activation::Identity), &states]);
            let expected = norm([&multiply(3, &multiply(2, &attended, Activation::Gelu), Activation::Identity), &attended]);

            let layer = QuantizedLayer { set, dense: [0, 1, 2, 3].map(|at| (&rounded[at], &biases[at][..])), norms: [[&scale, &shift]; 2], heads, epsilon: 1e-5 };
            let (mut output, mut alone, mut workspace) = (states.clone(), states[..lengths[0] * width].to_vec(), Workspace::default());
            layer.forward(&mut output, &lengths, &mut workspace);
            prop_assert!(relative_error(&output, &expected) < 0.015, "{}", relative_error(&output, &expected));
            layer.forward(&mut alone, &lengths[..1], &mut workspace);
            prop_assert_eq!(&alone, &output[..alone.len()]);
        }
    }
}
