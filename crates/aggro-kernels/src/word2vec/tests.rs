use fearless_simd::{SimdBase, dispatch};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::InstructionSet;
use crate::matrix::LINE;

const ROWS: usize = 24;
const RATE: f32 = 0.1;

type Rows = Vec<Vec<f32>>;

/// The update rule as it is usually written: every prediction averages the rows afresh and
/// writes them back.
fn reference_step(input: &mut Rows, output: &mut Rows, inputs: &[u32], targets: &[u32]) {
    let columns = 0..input[0].len();
    let sum = |column: usize| {
        inputs
            .iter()
            .map(|&row| input[row as usize][column])
            .sum::<f32>()
    };
    let hidden: Vec<f32> = columns
        .clone()
        .map(|column| sum(column) / inputs.len() as f32)
        .collect();
    for (index, &target) in targets.iter().enumerate() {
        if index > 0 && target == targets[0] {
            continue;
        }
        let row = &mut output[target as usize];
        let score: f32 = row.iter().zip(&hidden).map(|(a, b)| a * b).sum();
        let error = RATE * (f32::from(index == 0) - 1.0 / (1.0 + (-score).exp()));
        for column in columns.clone() {
            for &source in inputs {
                input[source as usize][column] += error * row[column];
            }
            row[column] += error * hidden[column];
        }
    }
}

fn table_of(rows: &Rows) -> Table {
    let mut table = Table::zeros(rows.len(), rows[0].len()).unwrap();
    for (index, row) in rows.iter().enumerate() {
        table
            .row_mut(index)
            .zip(row)
            .for_each(|(to, from)| *to = *from);
    }
    table
}

fn largest_difference(mut table: Table, rows: &Rows) -> f32 {
    let row_difference = |(index, row): (usize, &Vec<f32>)| {
        table
            .row_mut(index)
            .zip(row)
            .map(|(a, b)| (*a - b).abs())
            .max_by(f32::total_cmp)
            .unwrap()
    };
    rows.iter()
        .enumerate()
        .map(row_difference)
        .max_by(f32::total_cmp)
        .unwrap()
}

fn distinct_rows(count: usize, rng: &mut Pcg64Mcg) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..ROWS as u32).collect();
    rows.shuffle(rng);
    rows.truncate(count);
    rows
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_instruction_set_follows_the_plain_update_rule(
        dimensions in 1usize..110,
        negatives in 1usize..20,
        seed: u64,
    ) {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut random_rows = || -> Rows {
            (0..ROWS).map(|_| (0..dimensions).map(|_| rng.random_range(-0.5..0.5)).collect()).collect()
        };
        let (first_input, first_output) = (random_rows(), random_rows());
        let (mut input, mut output) = (first_input.clone(), first_output.clone());

        let mut examples = Examples::new(negatives);
        let mut drawn = Vec::new();
        for _ in 0..8 {
            let inputs = distinct_rows(rng.random_range(0..6), &mut rng);
            examples.push_inputs(&inputs);
            for _ in 0..rng.random_range(0..4) {
                let mut targets = distinct_rows(negatives + 1, &mut rng);
                if rng.random_bool(0.2) {
                    targets[negatives] = targets[0];
                }
                examples.push_prediction(targets[0]);
                drawn.extend_from_slice(&targets[1..]);
                if !inputs.is_empty() {
                    reference_step(&mut input, &mut output, &inputs, &targets);
                }
            }
            examples.end_example();
        }
        examples.draw_negatives(|| drawn.remove(0));

        for instructions in InstructionSet::available() {
            let (input_table, output_table) = (table_of(&first_input), table_of(&first_output));
            Learner::new(&input_table, &output_table).on(instructions).learn(&examples, RATE);
            prop_assert!(largest_difference(input_table, &input) < 2e-5, "{instructions:?}");
            prop_assert!(largest_difference(output_table, &output) < 2e-5, "{instructions:?}");
        }
    }
}

#[test]
fn threads_that_share_a_line_only_ever_read_floats_that_were_written() {
    // No byte is common to two of these, so a torn float would show.
    let written = [0, 0x1111_1111, 0x2222_2222].map(f32::from_bits);
    let table = Table::zeros(1, LINE).unwrap();
    let line = &table.row(0, 1)[0];
    std::thread::scope(|scope| {
        for set in InstructionSet::available() {
            for value in &written[1..] {
                scope.spawn(move || {
                    dispatch!(set.0, simd => for _ in 0..20_000 {
                        line.store(simd, 0, SimdBase::splat(simd, *value));
                        let seen = line.load(simd, 0);
                        assert!(seen.as_slice().iter().all(|value| written.contains(value)));
                    });
                });
            }
        }
    });
    assert_ne!({ table }.row_mut(0).next(), Some(&mut 0.0));
}

#[test]
fn a_table_past_all_memory_is_refused() {
    assert!(Table::zeros(usize::MAX / 2, 300).is_err());
}
