//! What is known of each example.

use std::hash::{Hash, Hasher};

use crate::error::paired;
use crate::{Error, Outputs, Scores, require};

/// The most classes that a model may have.
pub const MAX_CLASSES: usize = 1_000;

/// The most categories that a model may have.
pub const MAX_CATEGORIES: usize = 64;

/// Each example's class, categories, weight and group.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    class_count: usize,
    classes: Vec<usize>,
    soft_labels: Option<Scores>,
    /// For each category, each example's share of it.
    categories: Vec<Vec<Option<f32>>>,
    weights: Vec<f32>,
    pub(crate) groups: Vec<usize>,
}

impl Targets {
    /// Examples of these classes, numbered below `class_count`, each in a group of its own.
    pub fn new(classes: impl Into<Vec<usize>>, class_count: usize) -> Result<Self, Error> {
        let classes = classes.into();
        let targets = Self {
            class_count,
            soft_labels: None,
            categories: Vec::new(),
            weights: vec![1.0; classes.len()],
            groups: (0..classes.len()).collect(),
            classes,
        };
        let is_valid = targets.outputs().is_valid()
            && targets.classes.iter().all(|&class| class < class_count)
            && !targets.class_sizes().contains(&0);
        is_valid.then_some(targets).ok_or(Error::Classes)
    }

    /// Adds a category, with each example's share of it: from 0 to 1, or `None` where unknown.
    pub fn with_category(mut self, shares: Vec<Option<f32>>) -> Result<Self, Error> {
        paired(self.len(), shares.len(), "values of a category")?;
        require(
            shares.iter().flatten().all(is_share),
            "a category",
            "from 0 to 1",
        )?;
        self.categories.push(shares);
        require(self.outputs().is_valid(), "the categories", "at most 64")?;
        Ok(self)
    }

    /// Gives each example a probability of each class, which networks learn in place of its class.
    pub fn with_soft_labels(mut self, probabilities: Scores) -> Result<Self, Error> {
        paired(self.len(), probabilities.len(), "soft labels")?;
        let is_valid = probabilities.width() == self.class_count
            && probabilities.as_ref().iter().all(is_share);
        require(is_valid, "a soft label", "a probability for each class")?;
        self.soft_labels = Some(probabilities);
        Ok(self)
    }

    /// Sets how much each example counts in a loss. It is 1 by default.
    pub fn with_weights(mut self, weights: Vec<f32>) -> Result<Self, Error> {
        paired(self.len(), weights.len(), "weights")?;
        let is_valid = weights.iter().all(|weight| (1e-6..=1e6).contains(weight));
        require(is_valid, "a weight", "from 0.000001 to 1000000")?;
        self.weights = weights;
        Ok(self)
    }

    /// Also keeps together the examples that have the same key, such as an author or a thread.
    pub fn with_groups<K: Hash + Eq>(mut self, keys: &[Option<K>]) -> Result<Self, Error> {
        paired(self.len(), keys.len(), "groups")?;
        self.groups = crate::groups::joined(&self.groups, keys);
        Ok(self)
    }

    /// The examples at `indices`, in that order. A class may be left with none.
    #[must_use]
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            class_count: self.class_count,
            classes: pick(&self.classes, indices),
            soft_labels: self.soft_labels.as_ref().map(|soft| soft.subset(indices)),
            categories: self
                .categories
                .iter()
                .map(|each| pick(each, indices))
                .collect(),
            weights: pick(&self.weights, indices),
            groups: pick(&self.groups, indices),
        }
    }

    /// How many examples there are.
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// What a model of them gives.
    pub fn outputs(&self) -> Outputs {
        Outputs {
            classes: self.class_count,
            categories: self.categories.len(),
        }
    }

    /// Each example's class.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// An example's probability of a class: 0 or 1, unless the labels are soft.
    pub fn class_share(&self, example: usize, class: usize) -> f32 {
        match &self.soft_labels {
            Some(soft) => soft[example][class],
            None => f32::from(self.classes[example] == class),
        }
    }

    /// Each example's share of a category, or `None` where it is unknown.
    pub fn category(&self, category: usize) -> &[Option<f32>] {
        &self.categories[category]
    }

    /// Whether an example has a category more likely than not, if that is known.
    pub fn has_category(&self, example: usize, category: usize) -> Option<bool> {
        self.categories[category][example].map(|share| share >= 0.5)
    }

    /// Each example's weight.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// A number for each example. Those with the same one are never split apart.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// How many examples each class has.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.class_count];
        self.classes.iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// How many examples are known to lack a category, and how many to have it.
    pub fn category_sizes(&self, category: usize) -> [usize; 2] {
        let mut sizes = [0; 2];
        let known = (0..self.len()).filter_map(|example| self.has_category(example, category));
        known.for_each(|has| sizes[usize::from(has)] += 1);
        sizes
    }

    /// A weight for the examples of each class, with a mean of 1 over the examples. At a `balance`
    /// of 0 all examples weigh the same, and at 1 all classes do.
    pub fn class_weights(&self, balance: f32) -> Vec<f32> {
        balanced(&self.class_sizes(), balance)
    }

    /// The same for the examples that lack a category, and for those that have it.
    pub fn category_weights(&self, category: usize, balance: f32) -> [f32; 2] {
        let weights = balanced(&self.category_sizes(category), balance);
        [weights[0], weights[1]]
    }

    /// The output that sets each example apart: that of its rarest category, or else of its class.
    pub fn strata(&self) -> Vec<usize> {
        let mut by_rarity: Vec<usize> = (0..self.categories.len()).collect();
        by_rarity.sort_by_cached_key(|&category| self.category_sizes(category)[1]);
        let stratum = |example: usize| {
            let has = |category: &&usize| self.has_category(example, **category) == Some(true);
            let rarest = by_rarity.iter().find(has);
            rarest.map_or(self.classes[example], |category| {
                self.class_count + category
            })
        };
        (0..self.len()).map(stratum).collect()
    }
}

/// For checkpoints, which must not outlive a change of the data.
impl Hash for Targets {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.outputs(), &self.classes, &self.groups).hash(state);
        let soft = self.soft_labels.iter().flat_map(|soft| soft.as_ref());
        let shares = self
            .categories
            .iter()
            .flatten()
            .map(|share| share.unwrap_or(-1.0));
        for number in soft.chain(&self.weights).copied().chain(shares) {
            number.to_bits().hash(state);
        }
    }
}

fn is_share(share: &f32) -> bool {
    (0.0..=1.0).contains(share)
}

fn balanced(sizes: &[usize], balance: f32) -> Vec<f32> {
    let weight = |&size: &usize| (size.max(1) as f32).powf(-balance);
    let total: f32 = sizes.iter().map(|size| *size as f32 * weight(size)).sum();
    let scale = sizes.iter().sum::<usize>() as f32 / total.max(f32::MIN_POSITIVE);
    sizes.iter().map(|size| weight(size) * scale).collect()
}

pub(crate) fn pick<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index]).collect()
}
