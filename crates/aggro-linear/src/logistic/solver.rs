//! Dual coordinate descent for L2-regularised logistic regression (Yu, Huang and Lin, 2011), with
//! an offset, a soft target and a cost for each row.
//!
//! It minimises `½‖w‖² + Σ Cᵢ loss(offsetᵢ + w·xᵢ, targetᵢ)`.

use aggro_learn::sigmoid;
use hashbrown::HashMap;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::{Features, Hyperplane, OF_WORDS, add_scaled, dot};
use crate::ngrams::contrast_scale;

const MAX_PASSES: usize = 100;
/// It stops once a pass moves the rows' log-odds by less than this, as a root mean square.
const TOLERANCE: f32 = 0.02;

// How freely each sort of feature moves the log-odds: the standard deviations of a prior.
const LOG_ODDS_SCALE: f32 = 0.3;
const PROBABILITY_SCALE: f32 = 2.0;
const STATE_SCALE: f32 = 0.8;
const NGRAM_SCALE: f32 = 1.6;
/// A text has fewer words than runs of characters, so each word's squared scale is this much more.
const WORD_SHARE: f32 = 4.0;

/// One row to learn from.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// What the hyperplane reads.
    pub features: &'a Features,
    /// The log-odds that its score is added to.
    pub offset: f32,
    /// The probability that their sum should give.
    pub target: f32,
    /// How much it counts.
    pub cost: f32,
}

impl Hyperplane {
    /// What best corrects the offsets of `cases`, and also of `anchors`, which have no say in which
    /// n-grams matter. The dense values are so many `scores` of another model, as many probabilities,
    /// and its state, which gets no weight unless it `reads_state`.
    pub fn fit(
        cases: &[Case<'_>],
        anchors: &[Case<'_>],
        scores: usize,
        reads_state: bool,
        seed: u64,
    ) -> Self {
        if cases.is_empty() {
            return Self::default();
        }
        let (columns, ngram_scales) = ngram_columns(cases);
        let (means, mut scales) = dense_columns(cases, scores);
        if !reads_state {
            scales.truncate(2 * scores);
        }
        let rows: Vec<_> = (cases.iter().chain(anchors))
            .map(|case| {
                let Features { dense, ngrams } = case.features;
                let centred = dense.iter().zip(&means).map(|(value, mean)| value - mean);
                let scaled = centred.zip(&scales).map(|(value, scale)| value * scale);
                let known = ngrams.iter().filter_map(|key| columns.get(key));
                Row {
                    case,
                    dense: scaled.chain([1.0]).collect(),
                    columns: known.copied().collect(),
                    value: case.features.ngram_value(),
                }
            })
            .collect();
        let (mut dense, ngrams) = solve(&rows, &ngram_scales, TOLERANCE, seed);

        let bias = dense.pop().unwrap_or_default();
        (dense.iter_mut().zip(scales)).for_each(|(weight, scale)| *weight *= scale);
        let weighed = (columns.into_iter()).map(|(key, column)| (key, ngrams[column as usize]));
        Self {
            bias: bias - dot(&dense, &means),
            dense,
            ngrams: weighed.collect(),
        }
    }
}

/// A column for each n-gram, and each column's squared scale.
fn ngram_columns(cases: &[Case<'_>]) -> (HashMap<u32, u32>, Vec<f32>) {
    let mut columns = HashMap::new();
    // Each column's key; then its count, its targets' sum, and its squared values' sum.
    let mut sums: Vec<(u32, [f32; 3])> = Vec::new();
    for case in cases {
        let terms = [1.0, case.target, case.features.ngram_value().powi(2)];
        for &key in &case.features.ngrams {
            let column = *columns.entry(key).or_insert_with(|| {
                sums.push((key, [0.0; 3]));
                sums.len() as u32 - 1
            });
            add_scaled(&mut sums[column as usize].1, 1.0, &terms);
        }
    }
    let mean = cases.iter().map(|case| case.target).sum::<f32>() / cases.len() as f32;
    let scale = |&(key, [count, yeses, _]): &(u32, [f32; 3])| {
        let chi_squared = (yeses - count * mean).powi(2) / (count * mean * (1.0 - mean) + 0.01);
        let share = if key & OF_WORDS == 0 { 1.0 } else { WORD_SHARE };
        contrast_scale(chi_squared, count).powi(2) * share
    };
    let mut scales: Vec<f32> = sums.iter().map(scale).collect();
    let total: f32 = scales
        .iter()
        .zip(&sums)
        .map(|(scale, sum)| scale * sum.1[2])
        .sum();
    let factor = NGRAM_SCALE.powi(2) * cases.len() as f32 / total.max(f32::MIN_POSITIVE);
    scales.iter_mut().for_each(|scale| *scale *= factor);
    (columns, scales)
}

/// Each dense column's mean and scale.
fn dense_columns(cases: &[Case<'_>], scores: usize) -> (Vec<f32>, Vec<f32>) {
    let (width, share) = (cases[0].features.dense.len(), 1.0 / cases.len() as f32);
    let (mut means, mut variances) = (vec![0.0; width], vec![1e-3; width]);
    for case in cases {
        add_scaled(&mut means, share, &case.features.dense);
    }
    for case in cases {
        let gaps = case.features.dense.iter().zip(&means).map(|(a, b)| a - b);
        (variances.iter_mut().zip(gaps)).for_each(|(sum, gap)| *sum += share * gap * gap);
    }
    let scale = |(column, variance): (usize, &f32)| match column / scores.max(1) {
        0 => LOG_ODDS_SCALE / (variance + 1.0).sqrt(),
        1 => PROBABILITY_SCALE,
        _ => STATE_SCALE / (variance * (width - 2 * scores) as f32).sqrt(),
    };
    (means, variances.iter().enumerate().map(scale).collect())
}

struct Row<'a> {
    case: &'a Case<'a>,
    dense: Vec<f32>,
    columns: Vec<u32>,
    /// Of each of those, before its scale.
    value: f32,
}

/// The weights of the dense values, and those of the n-grams with their scales multiplied in.
fn solve(
    rows: &[Row<'_>],
    squared_scales: &[f32],
    tolerance: f32,
    seed: u64,
) -> (Vec<f32>, Vec<f32>) {
    let mut dense = vec![0.0; rows[0].dense.len()];
    // Side by side, so that one fetch brings both.
    let mut ngrams: Vec<[f32; 2]> = squared_scales.iter().map(|&scale| [0.0, scale]).collect();
    let sum = |row: &Row<'_>, ngrams: &[[f32; 2]], lane: usize| {
        let terms = row
            .columns
            .iter()
            .map(|&column| ngrams[column as usize][lane]);
        terms.sum::<f32>() * row.value
    };
    let squared_length =
        |row: &Row<'_>| dot(&row.dense, &row.dense) + sum(row, &ngrams, 1) * row.value;
    let squared_lengths: Vec<f32> = rows.iter().map(squared_length).collect();

    let (mut duals, mut order) = (vec![0.0; rows.len()], Vec::from_iter(0..rows.len()));
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    for _ in 0..MAX_PASSES {
        order.shuffle(&mut random);
        let mut movement = 0.0;
        for &index in &order {
            let (row, length) = (&rows[index], squared_lengths[index]);
            let score = row.case.offset + dot(&dense, &row.dense) + sum(row, &ngrams, 0);
            let step = best_dual(row.case, score - duals[index] * length, length) - duals[index];
            duals[index] += step;
            movement += (step * length).powi(2);
            add_scaled(&mut dense, step, &row.dense);
            for &column in &row.columns {
                let [weight, scale] = &mut ngrams[column as usize];
                *weight += step * row.value * *scale;
            }
        }
        if movement < tolerance.powi(2) * rows.len() as f32 {
            break;
        }
    }
    (dense, ngrams.into_iter().map(|pair| pair[0]).collect())
}

/// The root of `dual = cost × (target − σ(rest + dual × squared_length))`, by bisection.
fn best_dual(case: &Case<'_>, rest: f32, squared_length: f32) -> f32 {
    let wanted = |dual: f32| case.cost * (case.target - sigmoid(rest + dual * squared_length));
    let (mut near, mut far) = (0.0f32, wanted(0.0));
    for _ in 0..40 {
        let middle = near.midpoint(far);
        if (far - near).abs() * squared_length < 1e-3 {
            break;
        } else if (wanted(middle) > middle) == (far > near) {
            near = middle;
        } else {
            far = middle;
        }
    }
    near.midpoint(far)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_weights_that_scipy_finds() {
        type Problem = Vec<([f32; 4], Vec<f32>, Vec<u32>)>;
        let (problem, squared_scales, expected): (Problem, Vec<f32>, Vec<f32>) =
            serde_json::from_str(include_str!("../../tests/fixtures/logistic.json")).unwrap();
        let features = &Features::new("", Vec::new());
        let cases: Vec<_> = (problem.iter())
            .map(|&([offset, target, cost, _], ..)| Case {
                features,
                offset,
                target,
                cost,
            })
            .collect();
        let rows: Vec<_> = (problem.into_iter().zip(&cases))
            .map(|(([.., value], dense, columns), case)| Row {
                case,
                dense,
                columns,
                value,
            })
            .collect();
        let (dense, ngrams) = solve(&rows, &squared_scales, 0.0, 0);
        for (weight, expected) in dense.iter().chain(&ngrams).zip(expected) {
            assert!((weight - expected).abs() < 0.01, "{weight} {expected}");
        }
    }

    #[test]
    fn it_corrects_the_offsets_where_the_anchors_let_it() {
        let texts = ["hola zorblax", "adiós zorblax", "hola amigo", "adiós amigo"];
        let features = texts.map(|text| Features::new(text, vec![0.0; 3]));
        let case = |place: usize, target| Case {
            features: &features[place],
            offset: -2.0,
            target,
            cost: 50.0,
        };
        let cases = [case(0, 1.0), case(2, sigmoid(-2.0))];
        let free = Hyperplane::fit(&cases, &[], 1, true, 0);
        assert!(free.score(&features[1]) > 2.0 && free.score(&features[2]).abs() < 0.3);
        let anchored = Hyperplane::fit(&cases, &[case(1, sigmoid(-2.0))], 1, true, 0);
        assert!(anchored.score(&features[1]) < 1.0);
        let sum = free.clone().plus(2.0, &anchored).score(&features[3]);
        assert!((sum - free.score(&features[3]) - 2.0 * anchored.score(&features[3])).abs() < 1e-4);
    }
}
