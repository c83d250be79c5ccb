//! Dual coordinate descent for L2-regularised logistic regression (Yu, Huang and Lin, 2011), with
//! an offset, a soft target and a cost for each row.
//!
//! It minimises `½‖w‖² + Σ Cᵢ loss(offsetᵢ + w·xᵢ, targetᵢ)`.

use aggro_learn::sigmoid;
use hashbrown::HashMap;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::{Features, Hyperplane, OF_WORDS, add_scaled, dot};

/// Scratch.
pub fn knob(name: &str, default: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    ALL.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}

const MAX_PASSES: usize = 40;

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
    /// n-grams matter. The first `scores` dense values are another model's, and the rest its state.
    pub fn fit(cases: &[Case<'_>], anchors: &[Case<'_>], scores: usize, seed: u64) -> Self {
        if cases.is_empty() {
            return Self::default();
        }
        let (columns, ngram_scales) = ngram_columns(cases);
        let (means, scales) = dense_columns(cases, scores);
        let rows: Vec<_> = (cases.iter().chain(anchors))
            .map(|case| {
                let Features { dense, ngrams } = case.features;
                let centred = dense.iter().zip(&means).map(|(value, mean)| value - mean);
                let scaled = centred.zip(&scales).map(|(value, scale)| value * scale);
                let known = ngrams.iter().filter_map(|key| columns.get(key));
                Row {
                    case,
                    dense: scaled.chain([knob("BIAS", 1.0)]).collect(),
                    columns: known.copied().collect(),
                    value: case.features.ngram_value(),
                }
            })
            .collect();
        let (mut dense, ngrams) = solve(&rows, &ngram_scales, seed);

        let bias = dense.pop().unwrap_or_default() * knob("BIAS", 1.0);
        (dense.iter_mut().zip(scales)).for_each(|(weight, scale)| *weight *= scale);
        let weighed = (columns.into_iter()).map(|(key, column)| (key, ngrams[column as usize]));
        Self {
            bias: bias - dot(&dense, &means),
            dense,
            ngrams: weighed.collect(),
        }
    }
}

/// A column for each n-gram, and each column's squared scale. That grows with how unevenly the
/// n-gram falls on the targets, as in [`NgramBlock`](crate::NgramBlock).
fn ngram_columns(cases: &[Case<'_>]) -> (HashMap<u32, u32>, Vec<f32>) {
    let mut columns = HashMap::new();
    let mut sums: Vec<(u32, [f32; 4])> = Vec::new();
    let mean = cases.iter().map(|case| case.target).sum::<f32>() / cases.len() as f32;
    let mix = knob("MIX", 0.0);
    for case in cases {
        let expected = mean * (1.0 - mix) + mix * sigmoid(case.offset);
        let mass = case.features.ngram_value().powi(2);
        let terms = [
            1.0,
            case.target - expected,
            expected * (1.0 - expected),
            mass,
        ];
        for &key in &case.features.ngrams {
            let column = *columns.entry(key).or_insert_with(|| {
                sums.push((key, [0.0; 4]));
                sums.len() as u32 - 1
            });
            add_scaled(&mut sums[column as usize].1, 1.0, &terms);
        }
    }
    let (least, smoothing, word) = (knob("LEAST", 0.15), knob("SMOOTH", 3.0), knob("WORD", 4.0));
    let (vs, power) = (knob("VS", 0.01), knob("POW", 0.5));
    let mut scales: Vec<f32> = (sums.iter())
        .map(|&(key, [count, excess, variance, _])| {
            let contrast = (excess * excess / (variance + vs) / (count + smoothing)).powf(power);
            (least + contrast).powi(2) * if key & OF_WORDS == 0 { 1.0 } else { word }
        })
        .collect();
    let total: f32 = (scales.iter().zip(&sums))
        .map(|(scale, sum)| scale * sum.1[3])
        .sum();
    let factor = knob("NG", 1.5).powi(2) * cases.len() as f32 / total.max(f32::MIN_POSITIVE);
    scales.iter_mut().for_each(|scale| *scale *= factor);
    (columns, scales)
}

/// Each dense column's mean and scale.
fn dense_columns(cases: &[Case<'_>], scores: usize) -> (Vec<f32>, Vec<f32>) {
    let (width, share) = (cases[0].features.dense.len(), 1.0 / cases.len() as f32);
    let (mut means, mut variances) = (vec![0.0; width], vec![knob("VAR", 1e-3); width]);
    for case in cases {
        add_scaled(&mut means, share, &case.features.dense);
    }
    for case in cases {
        let gaps = case.features.dense.iter().zip(&means).map(|(a, b)| a - b);
        (variances.iter_mut().zip(gaps)).for_each(|(sum, gap)| *sum += share * gap * gap);
    }
    let scale = |(column, variance): (usize, &f32)| match column / scores {
        0 => knob("SC", 0.3) / (variance + 1.0).sqrt(),
        1 => knob("PR", 2.0),
        _ => knob("ST", 1.0) / (variance * (width - 2 * scores) as f32).sqrt(),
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
fn solve(rows: &[Row<'_>], squared_scales: &[f32], seed: u64) -> (Vec<f32>, Vec<f32>) {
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
        if movement < knob("TOL", 0.02).powi(2) * rows.len() as f32 {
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
