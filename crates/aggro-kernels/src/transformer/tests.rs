//! Each kernel against its definition in f64, on every instruction set and on ragged sizes. A
//! backward pass is checked by the slope of that definition in a random direction.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::InstructionSet;

pub(super) fn draw(count: usize, seed: u64) -> Vec<f32> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-2.0..2.0)).collect()
}

fn wide(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter()
        .zip(right)
        .map(|(left, right)| left * right)
        .sum()
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in wide(actual).iter().zip(expected) {
        assert!(
            (actual - expected).abs() <= tolerance * (1.0 + expected.abs()),
            "{actual} is not {expected}"
        );
    }
}

#[track_caller]
fn assert_gradient(
    gradient: &[f32],
    at: &[f32],
    of_output: &[f32],
    function: impl Fn(&[f64]) -> Vec<f64>,
) {
    let direction = wide(&draw(at.len(), 99));
    let moved = |by: f64| {
        let point: Vec<_> = wide(at)
            .iter()
            .zip(&direction)
            .map(|(at, step)| at + by * step)
            .collect();
        dot(&function(&point), &wide(of_output))
    };
    let slope = (moved(1e-6) - moved(-1e-6)) / 2e-6;
    assert_close(&[dot(&wide(gradient), &direction) as f32], &[slope], 2e-3);
}

/// Φ by Simpson's rule.
fn exact_gelu(x: f64) -> f64 {
    let (steps, density) = (400, |t: f64| {
        (-t * t / 2.0).exp() / std::f64::consts::TAU.sqrt()
    });
    let step = x.clamp(-9.0, 9.0) / f64::from(steps);
    let piece =
        |t: f64| (density(t) + 4.0 * density(t + step / 2.0) + density(t + step)) * step / 6.0;
    x * (0.5
        + (0..steps)
            .map(|index| piece(f64::from(index) * step))
            .sum::<f64>())
}

fn exact_dense(inputs: &[f64], weights: &[f64], bias: &[f64]) -> Vec<f64> {
    let depth = weights.len() / bias.len();
    let row = |row| {
        weights
            .chunks(depth)
            .zip(bias)
            .map(move |(weights, bias)| dot(row, weights) + bias)
    };
    inputs.chunks(depth).flat_map(row).collect()
}

fn exact_norm(first: &[f64], second: &[f64], scale: &[f64], shift: &[f64]) -> Vec<f64> {
    let sums: Vec<_> = first
        .iter()
        .zip(second)
        .map(|(first, second)| first + second)
        .collect();
    let mut output = Vec::new();
    for row in sums.chunks(scale.len()) {
        let mean = row.iter().sum::<f64>() / row.len() as f64;
        let deviation = (dot(row, row) / row.len() as f64 - mean * mean + 0.01).sqrt();
        output
            .extend((0..row.len()).map(|at| (row[at] - mean) / deviation * scale[at] + shift[at]));
    }
    output
}

fn exact_attention(attention: &Attention<'_>, inputs: &[f64]) -> Vec<f64> {
    let Attention {
        width,
        heads,
        lengths,
        dropout,
        ..
    } = *attention;
    let (size, mut first, mut output) = (width / heads, 0, Vec::new());
    for &length in lengths {
        for (token, head) in
            (first..first + length).flat_map(|token| (0..heads).map(move |head| (token, head)))
        {
            let part = |token: usize, part: usize| {
                &inputs[(3 * token + part) * width + head * size..][..size]
            };
            let score =
                |key| (dot(part(token, 0), part(first + key, 1)) / (size as f64).sqrt()).exp();
            let (scores, mut kept): (Vec<_>, _) =
                ((0..length).map(score).collect(), vec![1.0; length]);
            dropout.inspect(|dropout| dropout.apply(token, head, &mut kept));
            let read = |at: usize| {
                (0..length)
                    .map(|key| scores[key] * f64::from(kept[key]) * part(first + key, 2)[at])
                    .sum::<f64>()
            };
            output.extend((0..size).map(|at| read(at) / scores.iter().sum::<f64>()));
        }
        first += length;
    }
    output
}

#[test]
fn gelu_and_its_slope_are_exact_to_a_few_millionths() {
    let inputs: Vec<f32> = (-1000..1001)
        .map(|step| step as f32 / 100.0)
        .chain([-1e4, 1e4])
        .collect();
    let exact: Vec<_> = wide(&inputs).into_iter().map(exact_gelu).collect();
    let slopes: Vec<_> = wide(&inputs)
        .iter()
        .map(|x| (exact_gelu(x + 1e-4) - exact_gelu(x - 1e-4)) / 1e-4)
        .collect();
    for set in InstructionSet::available() {
        assert_close(&gelu(set, &inputs), &exact, 2e-6);
        assert_close(
            &gelu_backward(set, &inputs, &vec![2.0; inputs.len()]),
            &slopes,
            4e-6,
        );
    }
}

#[test]
fn coarse_gelu_is_within_three_ten_thousandths() {
    let steps = (-1000..1001).map(|step| step as f32 / 100.0);
    let inputs: Vec<f32> = steps.chain([-1e4, 1e4]).collect();
    let exact: Vec<_> = wide(&inputs).into_iter().map(exact_gelu).collect();
    for set in InstructionSet::available() {
        let mut values = inputs.clone();
        fearless_simd::dispatch!(set.0, simd => gelu::coarse_gelu(simd, &mut values));
        assert_close(&values, &exact, 3e-4);
    }
}

#[test]
fn dropout_drops_at_its_rate_and_keeps_the_mean() {
    let mut weights = vec![1.0; 200_000];
    for (row, weights) in weights.chunks_mut(50).enumerate() {
        Dropout { rate: 0.2, seed: 3 }.apply(row / 4, row % 4, weights);
    }
    assert!((39_400..40_600).contains(&weights.iter().filter(|&&weight| weight == 0.0).count()));
    assert!(weights.iter().all(|weight| [0.0, 1.25].contains(weight)));
    assert_ne!(weights[..50], weights[50..100]);
}

/// Rows whose sizes lie up to 24 powers of ten apart, each with one value that stands out.
pub(super) fn draw_uneven(rows: usize, depth: usize, seed: u64) -> Vec<f32> {
    let mut values = draw(rows * depth, seed);
    let mut random = Pcg64Mcg::seed_from_u64(!seed);
    for row in values.chunks_mut(depth) {
        let size = 10f32.powi(random.random_range(-12..=12));
        row.iter_mut().for_each(|value| *value *= size);
        row[random.random_range(0..depth)] *= 30.0;
    }
    values
}

#[test]
fn integer_sums_do_not_overflow_when_rows_are_parallel() {
    for depth in [1, 2, 3, 5, 384, 1536, 100_001] {
        let opposite = |row: Vec<f32>| [row.iter().map(|value| -value).collect(), row].concat();
        for rows in [vec![1.0; depth], draw(depth, 1)].map(opposite) {
            let expected = exact_dense(&wide(&rows), &wide(&rows), &[0.0; 2]);
            for set in InstructionSet::available() {
                let packed = IntegerDense::transposed(set, &rows, depth);
                let output = packed.multiply(&rows, None, Activation::Identity);
                assert_close(&output, &expected, 1e-2);
                let turned: Vec<_> = (0..2 * depth)
                    .map(|at| rows[at % 2 * depth + at / 2])
                    .collect();
                let gradient = integer_weight_gradient(set, &turned, &turned, depth);
                assert_close(&gradient, &expected, 1e-2);
            }
        }
    }
}

#[test]
fn integer_layers_keep_zeros_and_do_not_hide_what_is_not_finite() {
    let inputs = [0.0, 0.0, f32::NAN, 1.0, 1.0, f32::INFINITY, 2.0, 1.0];
    for set in InstructionSet::available() {
        let packed = IntegerDense::transposed(set, &[1.0, 3.0, 0.0, 0.0], 2);
        let output = packed.multiply(&inputs, Some(&[0.5, -0.5]), Activation::Identity);
        assert_eq!(output[..2], [0.5, -0.5]);
        assert!(output[2..6].iter().all(|value| !value.is_finite()));
        assert_close(&output[6..], &[5.5, -0.5], 1e-4);
        assert!(packed.multiply(&[], None, Activation::Gelu).is_empty());
    }
}

#[test]
fn integer_layers_of_an_encoder_err_by_less_than_a_thousandth() {
    for (depth, columns) in [(384, 1536), (1536, 384)] {
        let (inputs, weights) = (draw(8 * depth, 1), draw(columns * depth, 2));
        let expected = exact_dense(&wide(&inputs), &wide(&weights), &vec![0.0; columns]);
        let packed = IntegerDense::transposed(InstructionSet::best(), &weights, depth);
        let output = wide(&packed.multiply(&inputs, None, Activation::Identity));
        let errors: Vec<_> = output.iter().zip(&expected).map(|(a, b)| a - b).collect();
        assert!((dot(&errors, &errors) / dot(&expected, &expected)).sqrt() < 5e-4);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn integer_layers_match_their_definition(rows in 1..110usize, depth in 1..400usize, columns in 1..150usize, seed: u64) {
        let (inputs, weights, bias) = (draw_uneven(rows, depth, seed), draw_uneven(columns, depth, !seed), draw(columns, 3));
        let (x, w) = (wide(&inputs), wide(&weights));
        let expected = exact_dense(&x, &w, &vec![0.0; columns]);
        let sizes: Vec<_> = x.chunks(depth).flat_map(|x| w.chunks(depth).map(move |w| (dot(x, x) * dot(w, w)).sqrt())).collect();
        let by_rows: Vec<_> = (0..weights.len()).map(|at| weights[at % columns * depth + at / columns]).collect();
        let turned: Vec<_> = (0..inputs.len()).map(|at| inputs[at % rows * depth + at / rows]).collect();
        for set in InstructionSet::available() {
            let packed = IntegerDense::transposed(set, &weights, depth);
            let output = packed.multiply(&inputs, None, Activation::Identity);
            let by_columns = IntegerDense::new(set, &by_rows, columns).multiply(&inputs, None, Activation::Identity);
            for output in [&output, &by_columns, &integer_weight_gradient(set, &by_rows, &turned, depth)] {
                prop_assert_eq!(output.len(), expected.len());
                for ((actual, expected), size) in wide(output).iter().zip(&expected).zip(&sizes) {
                    prop_assert!((actual - expected).abs() <= 1e-4 * size, "{actual} is not {expected}");
                }
            }
            prop_assert_eq!(&packed.multiply(&inputs[(rows - 1) * depth..], None, Activation::Identity), &output[(rows - 1) * columns..]);

            let biased: Vec<_> = output.iter().zip(bias.iter().cycle()).map(|(sum, bias)| sum + bias).collect();
            prop_assert_eq!(packed.multiply(&inputs, Some(&bias), Activation::Gelu), gelu(set, &biased));
        }
    }

    #[test]
    fn dense_layers_match_their_definition(rows in 1..110usize, depth in 1..70usize, columns in 1..150usize) {
        let (inputs, weights, bias) = (draw(rows * depth, 1), draw(columns * depth, 2), draw(columns, 3));
        let of_output = draw(rows * columns, 4);
        let (x, w, b) = (wide(&inputs), wide(&weights), wide(&bias));
        for set in InstructionSet::available() {
            let packed = Weights::transposed(set, &weights, depth);
            let output = packed.multiply(&inputs, Some(&bias), Activation::Identity);
            assert_close(&output, &exact_dense(&x, &w, &b), 2e-5);
            assert_eq!(packed.multiply(&inputs, Some(&bias), Activation::Gelu), gelu(set, &output));
            assert_eq!(packed.multiply(&inputs[..depth], Some(&bias), Activation::Identity), output[..columns]);

            let of_input = Weights::new(set, &weights, depth).multiply(&of_output, None, Activation::Identity);
            assert_gradient(&of_input, &inputs, &of_output, |x| exact_dense(x, &w, &b));
            assert_gradient(&weight_gradient(set, &inputs, &of_output, rows), &weights, &of_output, |w| exact_dense(&x, w, &b));
            assert_gradient(&column_sums(set, &of_output, columns), &bias, &of_output, |b| exact_dense(&x, &w, b));
        }
    }

    #[test]
    fn normalisation_matches_its_definition(rows in 1..150usize, width in 1..70usize) {
        let [first, second, of_output] = [1, 2, 3].map(|seed| draw(rows * width, seed));
        let [scale, shift] = [4, 5].map(|seed| draw(width, seed));
        let [x, y, a, b] = [&first, &second, &scale, &shift].map(|values| wide(values));
        for set in InstructionSet::available() {
            let norm = AddNorm { set, terms: [&first, &second], scale: &scale, epsilon: 0.01 };
            assert_close(&norm.forward(&shift), &exact_norm(&x, &y, &a, &b), 1e-5);
            let gradients = norm.backward(&of_output);
            assert_gradient(&gradients.term, &first, &of_output, |x| exact_norm(x, &y, &a, &b));
            assert_gradient(&gradients.scale, &scale, &of_output, |a| exact_norm(&x, &y, a, &b));
            assert_gradient(&gradients.shift, &shift, &of_output, |b| exact_norm(&x, &y, &a, b));
        }
    }

    #[test]
    fn attention_matches_its_definition(lengths in prop::collection::vec(1..110usize, 1..4), heads in 1..3usize, size in 1..36usize, dropped: bool) {
        let (width, tokens) = (heads * size, lengths.iter().sum::<usize>());
        let (inputs, of_output) = (draw(tokens * 3 * width, 1), draw(tokens * width, 2));
        let dropout = dropped.then_some(Dropout { rate: 0.3, seed: 7 });
        for set in InstructionSet::available() {
            let attention = Attention { set, width, heads, lengths: &lengths, dropout };
            assert_close(&attention.forward(&inputs), &exact_attention(&attention, &wide(&inputs)), 2e-5);
            assert_gradient(&attention.backward(&inputs, &of_output), &inputs, &of_output, |x| exact_attention(&attention, x));
        }
    }
}
