//! The scans against their equations, written out in f64.

use std::sync::Arc;

use aggro_kernels::{Batch, Cell, Features, InstructionSet, Layer, Purpose, Readout, Scan, Scorer};
use proptest::prelude::{ProptestConfig, any, prop_assert, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const WORDS: usize = 7;

struct Case {
    layer: Layer,
    batch: Batch,
    source: Vec<f32>,
    recurrent: Vec<f32>,
    of_output: Vec<f32>,
}

fn values(rng: &mut Pcg64Mcg, count: usize, scale: f32) -> Vec<f32> {
    (0..count)
        .map(|_| rng.random_range(-scale..scale))
        .collect()
}

fn masks(rng: &mut Pcg64Mcg, count: usize) -> Option<Vec<f32>> {
    let masks = (0..count)
        .map(|_| if rng.random_bool(0.3) { 0.0 } else { 1.4 })
        .collect();
    rng.random_bool(0.5).then_some(masks)
}

fn case(seed: u64) -> Case {
    let rng = &mut Pcg64Mcg::seed_from_u64(seed);
    let layer = Layer {
        cell: if rng.random() { Cell::Gru } else { Cell::Lstm },
        hidden: [1, 5, 16, 20, 48, 64, 70][rng.random_range(0..7)],
        bidirectional: rng.random(),
        readout: if rng.random() {
            Readout::Last
        } else {
            Readout::MaxAndMean
        },
    };
    let mut batch = Batch::default();
    for _ in 0..rng.random_range(1..24) {
        let length = rng.random_range(0..14);
        batch.push((0..length).map(|_| rng.random_range(0..WORDS as u32)));
    }
    batch.state_masks = masks(rng, batch.len() * layer.hidden);
    batch.purpose = if seed.is_multiple_of(2) {
        Purpose::Learning
    } else {
        Purpose::Unknown
    };
    let mut rows = WORDS;
    if rng.random() {
        rows = rng.random_range(1..20);
        let table = Arc::new(values(rng, WORDS * rows, 1.0));
        batch.features = Some(Features {
            table,
            width: rows,
            masks: masks(rng, batch.len() * rows),
        });
    }
    Case {
        source: values(rng, rows * layer.gate_width(), 0.7),
        recurrent: values(
            rng,
            layer.hidden * layer.gate_width(),
            1.0 / (layer.hidden as f32).sqrt(),
        ),
        of_output: values(rng, batch.len() * layer.output_width(), 1.0),
        layer,
        batch,
    }
}

/// With no features or dropout, and with parts of its sequences among them.
fn scoring_case(seed: u64) -> Case {
    let (mut case, rng) = (case(seed), &mut Pcg64Mcg::seed_from_u64(!seed));
    (case.batch.features, case.batch.state_masks) = (None, None);
    case.source = values(rng, WORDS * case.layer.gate_width(), 0.7);
    for index in 0..case.batch.len() {
        let mut tokens = case.batch.sequence(index).to_vec();
        let start = rng.random_range(0..=tokens.len());
        tokens.drain(start..rng.random_range(start..=tokens.len()));
        case.batch.push(tokens);
    }
    case
}

fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn masked(values: &[f64], masks: &Option<Vec<f32>>, sequence: usize) -> Vec<f64> {
    let factor = |at| {
        masks
            .as_ref()
            .map_or(1.0, |masks| f64::from(masks[sequence * values.len() + at]))
    };
    values
        .iter()
        .enumerate()
        .map(|(at, value)| value * factor(at))
        .collect()
}

impl Case {
    /// One direction's states, in the order that it reads the tokens.
    fn states(
        &self,
        source: &[f64],
        recurrent: &[f64],
        sequence: usize,
        reverse: bool,
    ) -> Vec<Vec<f64>> {
        let (hidden, width) = (self.layer.hidden, self.layer.gate_width());
        let first = if reverse { width / 2 } else { 0 };
        let product = |left: &[f64], weights: &[f64], column: usize| -> f64 {
            left.iter()
                .enumerate()
                .map(|(row, value)| value * weights[row * width + column])
                .sum()
        };
        let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
        let mut tokens = self.batch.sequence(sequence).to_vec();
        if reverse {
            tokens.reverse();
        }
        let (mut state, mut memory) = (vec![0.0; hidden], vec![0.0; hidden]);
        let step = |token: u32| {
            let input = match &self.batch.features {
                None => (0..WORDS)
                    .map(|word| f64::from(word == token as usize))
                    .collect(),
                Some(Features {
                    table,
                    width,
                    masks,
                }) => masked(
                    &widen(&table[token as usize * width..][..*width]),
                    masks,
                    sequence,
                ),
            };
            let gate = |gate: usize, unit: usize, read: &[f64]| {
                let column = first + gate * hidden + unit;
                product(&input, source, column) + product(read, recurrent, column)
            };
            let fed = masked(&state, &self.batch.state_masks, sequence);
            let reset: Vec<f64> = (0..hidden)
                .map(|unit| sigmoid(gate(1, unit, &fed)) * fed[unit])
                .collect();
            for unit in 0..hidden {
                let open = |index| sigmoid(gate(index, unit, &fed));
                state[unit] = match self.layer.cell {
                    Cell::Gru => {
                        (1.0 - open(0)) * state[unit] + open(0) * gate(2, unit, &reset).tanh()
                    }
                    Cell::Lstm => {
                        memory[unit] =
                            open(1) * memory[unit] + open(0) * gate(2, unit, &fed).tanh();
                        open(3) * memory[unit].tanh()
                    }
                };
            }
            state.clone()
        };
        tokens.into_iter().map(step).collect()
    }

    fn exact(&self, source: &[f64], recurrent: &[f64]) -> Vec<f64> {
        let mut output = Vec::new();
        for sequence in 0..self.batch.len() {
            let ahead = self.states(source, recurrent, sequence, false);
            let Some(last) = ahead.len().checked_sub(1) else {
                output.extend(vec![0.0; self.layer.output_width()]);
                continue;
            };
            let back = match self.layer.bidirectional {
                true => self.states(source, recurrent, sequence, true),
                false => vec![vec![0.0; self.layer.hidden]; ahead.len()],
            };
            let (units, ahead, back) = (0..self.layer.hidden, &ahead, &back);
            let merged =
                |unit: usize| (0..=last).map(move |at| ahead[at][unit] + back[last - at][unit]);
            if self.layer.readout == Readout::Last {
                output.extend(units.map(|unit| ahead[last][unit] + back[last][unit]));
            } else {
                output.extend(
                    units
                        .clone()
                        .map(|unit| merged(unit).fold(f64::MIN, f64::max)),
                );
                output.extend(units.map(|unit| merged(unit).sum::<f64>() / ahead.len() as f64));
            }
        }
        output
    }

    /// The slope of `of_output · output` along a change of the two inputs.
    fn exact_slope(&self, of_source: &[f32], of_recurrent: &[f32]) -> f64 {
        let loss = |distance: f64| {
            let moved = |values: &[f32], change: &[f32]| -> Vec<f64> {
                values
                    .iter()
                    .zip(change)
                    .map(|(&value, &by)| f64::from(value) + distance * f64::from(by))
                    .collect()
            };
            dot(
                &self.exact(
                    &moved(&self.source, of_source),
                    &moved(&self.recurrent, of_recurrent),
                ),
                &self.of_output,
            )
        };
        (loss(1e-8) - loss(-1e-8)) / 2e-8
    }
}

fn dot(left: &[f64], right: &[f32]) -> f64 {
    left.iter()
        .zip(right)
        .map(|(left, &right)| left * f64::from(right))
        .sum()
}

#[test]
fn sixteen_bit_sums_do_not_overflow_when_every_state_and_weight_pulls_one_way() {
    let layer = Layer {
        cell: Cell::Gru,
        hidden: 256,
        bidirectional: false,
        readout: Readout::Last,
    };
    let batch: Batch = [[0; 4].as_slice()].into_iter().collect();
    let scorer = Scorer::new(layer, &vec![3.0; layer.hidden * layer.gate_width()]);
    let output = scorer.read(&[&scorer.arrange(&vec![30.0; layer.gate_width()])], &batch);
    assert!(output.iter().all(|&state| state > 0.999), "{output:?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_instruction_set_follows_the_equations(seed in any::<u64>()) {
        let case = case(seed);
        let exact = case.exact(&widen(&case.source), &widen(&case.recurrent));
        let rng = &mut Pcg64Mcg::seed_from_u64(!seed);
        let changes = (values(rng, case.source.len(), 1.0), values(rng, case.recurrent.len(), 1.0));
        let exact_slope = case.exact_slope(&changes.0, &changes.1);

        for set in InstructionSet::available() {
            let scan = Scan::new(case.layer, &case.recurrent).on(set);
            let output = scan.forward(&case.source, &case.batch);
            prop_assert_eq!(output.len(), exact.len());
            for (&value, exact) in output.iter().zip(&exact) {
                prop_assert!((f64::from(value) - exact).abs() < 2e-5, "{set:?}: {value} for {exact}");
            }
            let steps = scan.forward_keeping(&case.source, &case.batch).1;
            let gradients = scan.backward_from(steps, &case.source, &case.batch, &case.of_output);
            let slope = dot(&widen(&gradients.source), &changes.0) + dot(&widen(&gradients.recurrent), &changes.1);
            let error = (slope - exact_slope).abs();
            prop_assert!(error < 1e-3 + 1e-4 * exact_slope.abs(), "{set:?}: {slope} for {exact_slope}");
        }
    }

    #[test]
    fn sixteen_bits_stay_near_the_equations_on_every_instruction_set(seed in any::<u64>()) {
        let case = scoring_case(seed);
        let exact = case.exact(&widen(&case.source), &widen(&case.recurrent));
        for set in InstructionSet::available() {
            let scorer = Scorer::new(case.layer, &case.recurrent).on(set);
            let rows = scorer.arrange(&case.source);
            let output = scorer.read(&Vec::from_iter(rows.chunks(scorer.row_width())), &case.batch);
            prop_assert_eq!(output.len(), exact.len());
            for (&value, exact) in output.iter().zip(&exact) {
                prop_assert!((f64::from(value) - exact).abs() < 3e-4, "{set:?}: {value} for {exact}");
            }
        }
    }

    #[test]
    fn a_sequence_gives_the_same_alone_as_in_its_batch(seed in any::<u64>()) {
        let mut case = case(seed);
        case.batch.state_masks = None;
        if let Some(features) = &mut case.batch.features {
            features.masks = None;
        }
        let scan = Scan::new(case.layer, &case.recurrent);
        let together = scan.forward(&case.source, &case.batch);
        for (index, row) in together.chunks(case.layer.output_width()).enumerate() {
            let mut alone: Batch = [case.batch.sequence(index)].into_iter().collect();
            (alone.features, alone.purpose) = (case.batch.features.clone(), case.batch.purpose);
            prop_assert_eq!(scan.forward(&case.source, &alone), row);
        }
    }

    #[test]
    fn a_sequence_scores_the_same_alone_as_in_a_batch_of_many_blocks(seed in any::<u64>()) {
        let case = scoring_case(seed);
        let scorer = Scorer::new(case.layer, &case.recurrent);
        let rows = scorer.arrange(&case.source);
        let rows: Vec<_> = rows.chunks(scorer.row_width()).collect();
        let sequences = (0..case.batch.len()).map(|index| case.batch.sequence(index));
        let alone = sequences.clone().flat_map(|each| scorer.read(&rows, &Batch::from_iter([each])));
        let batch: Batch = sequences.clone().cycle().take(20 * case.batch.len()).collect();
        prop_assert_eq!(scorer.read(&rows, &batch), alone.collect::<Vec<_>>().repeat(20));
    }

    #[test]
    fn gradients_do_not_depend_on_the_threads(seed in any::<u64>()) {
        let case = case(seed);
        let scan = Scan::new(case.layer, &case.recurrent);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| scan.backward(&case.source, &case.batch, &case.of_output))
        };
        prop_assert_eq!(on(1), on(3));
    }
}
