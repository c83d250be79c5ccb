//! An averaged perceptron over integer features.

use aggro_store::{Reader, Stored, Writer};
use rustc_hash::FxHashMap;

use super::features::MOST_FEATURES;
use super::tag_set::MAX_FINE_TAGS;

/// Classes whose weights are added at once; one SIMD register on any processor.
const LANES: usize = 8;

/// Weights are scaled to this size at most, so that a token's sum fits 16 bits.
const LARGEST_WEIGHT: f64 = (i16::MAX as usize / MOST_FEATURES) as f64;

/// The lead that the right class needs for an example to teach nothing more. Asking for a lead
/// spreads the weight over more features, which helps when the treebank is small.
const MARGIN: i32 = 16;

/// Fitted weights: a row for each feature, a column for each class.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Perceptron {
    classes: usize,
    rows: FxHashMap<u64, u32>,
    weights: Vec<[i16; LANES]>,
}

impl Perceptron {
    /// From features in ascending order, and their weights row after row.
    fn new(classes: usize, features: &[u64], weights: &[i16]) -> Self {
        let blocks = weights
            .chunks(classes)
            .flat_map(|row| row.chunks(LANES))
            .map(|block| std::array::from_fn(|lane| block.get(lane).copied().unwrap_or_default()));
        Self {
            classes,
            rows: features.iter().copied().zip(0..).collect(),
            weights: blocks.collect(),
        }
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The class with the highest score; the first of them in a tie.
    pub fn best(&self, features: &[u64]) -> usize {
        if self.classes == 1 {
            return 0;
        }
        let width = self.classes.div_ceil(LANES);
        let mut starts = [0; MOST_FEATURES];
        let mut found = 0;
        for row in features.iter().filter_map(|feature| self.rows.get(feature)) {
            starts[found] = *row as usize * width;
            found += 1;
        }
        let mut scores = [[0i16; LANES]; MAX_FINE_TAGS / LANES];
        for (block, sums) in scores[..width].iter_mut().enumerate() {
            for start in &starts[..found] {
                let weights = &self.weights[start + block];
                *sums = std::array::from_fn(|lane| sums[lane].wrapping_add(weights[lane]));
            }
        }
        let scores = &scores.as_flattened()[..self.classes];
        let highest = scores.iter().max();
        scores
            .iter()
            .position(|score| Some(score) == highest)
            .unwrap_or_default()
    }
}

impl Stored for Perceptron {
    fn store(&self, out: &mut Writer) {
        let mut features: Vec<u64> = self.rows.keys().copied().collect();
        features.sort_unstable();
        let rows = self.weights.chunks(self.classes.div_ceil(LANES));
        let weights: Vec<i16> = rows
            .flat_map(|row| &row.as_flattened()[..self.classes])
            .copied()
            .collect();
        out.value("classes", &self.classes);
        out.array("features", &features);
        out.array("weights", &weights);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let classes: usize = from.value("classes")?;
        let features = from.array::<u64>("features")?;
        let weights = from.array::<i16>("weights")?;
        if !(1..=MAX_FINE_TAGS).contains(&classes)
            || weights.len() != features.len() * classes
            || !features.is_sorted_by(|a, b| a < b)
        {
            return Err(from.invalid("the tagger's weights do not match its features"));
        }
        Ok(Self::new(classes, &features, &weights))
    }
}

/// A perceptron in training.
pub(super) struct Learner {
    classes: usize,
    starts: FxHashMap<u64, usize>,
    weights: Vec<i32>,
    /// Each change times the step at which it was made, from which the mean weight follows.
    timed_changes: Vec<i64>,
    step: i64,
    scores: Vec<i32>,
}

impl Learner {
    pub fn new(classes: usize) -> Self {
        Self {
            classes,
            starts: FxHashMap::default(),
            weights: Vec::new(),
            timed_changes: Vec::new(),
            step: 0,
            scores: vec![0; classes],
        }
    }

    /// Guesses a class, then learns from the right one if there is one.
    pub fn guess(&mut self, features: &[u64], truth: Option<usize>) -> usize {
        self.scores.fill(0);
        for &start in features
            .iter()
            .filter_map(|feature| self.starts.get(feature))
        {
            for (score, weight) in self.scores.iter_mut().zip(&self.weights[start..]) {
                *score += weight;
            }
        }
        let best_except = |except| {
            let others = (0..self.classes)
                .rev()
                .filter(|&class| Some(class) != except);
            others.max_by_key(|&class| self.scores[class])
        };
        let guess = best_except(None).unwrap_or_default();
        if let (Some(truth), Some(rival)) = (truth, best_except(truth)) {
            self.step += 1;
            if self.scores[truth] - self.scores[rival] < MARGIN {
                self.update(features, truth, rival);
            }
        }
        guess
    }

    fn update(&mut self, features: &[u64], truth: usize, rival: usize) {
        for &feature in features {
            let start = *self.starts.entry(feature).or_insert_with(|| {
                let start = self.weights.len();
                self.weights.resize(start + self.classes, 0);
                self.timed_changes.resize(start + self.classes, 0);
                start
            });
            for (class, change) in [(truth, 1), (rival, -1)] {
                self.weights[start + class] += change;
                self.timed_changes[start + class] += i64::from(change) * self.step;
            }
        }
    }

    /// The weights' mean over all steps.
    pub fn finish(self) -> Perceptron {
        let means: Vec<f64> = (self.weights.iter().zip(&self.timed_changes))
            .map(|(&last, &timed)| f64::from(last) - timed as f64 / (self.step + 1) as f64)
            .collect();
        let scale = LARGEST_WEIGHT / means.iter().fold(1.0, |most, mean| mean.abs().max(most));
        let mut starts: Vec<(u64, usize)> = self.starts.into_iter().collect();
        starts.sort_unstable();
        let features: Vec<u64> = starts.iter().map(|&(feature, _)| feature).collect();
        let weights: Vec<i16> = (starts.iter())
            .flat_map(|&(_, start)| &means[start..start + self.classes])
            .map(|mean| (mean * scale).round() as i16)
            .collect();
        Perceptron::new(self.classes, &features, &weights)
    }
}
