//! The one splitter, for cross-validation, early stopping, calibration and stacking.

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use crate::targets::pick;
use crate::{Error, Targets, require};

/// The most folds.
pub const MAX_FOLDS: usize = 1_000;

/// The indices of the examples on each side of a split, ascending.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    /// The examples to learn from.
    pub train: Vec<usize>,
    /// The examples to score.
    pub test: Vec<usize>,
}

impl Split {
    /// Holds out about `share` of each class and category, in whole groups as [`Folds`] does. A
    /// share of 0 holds out nothing.
    pub fn holding_out(targets: &Targets, share: f64, seed: u64) -> Result<Self, Error> {
        require(
            (0.0..1.0).contains(&share),
            "the held-out share",
            "at least 0 and below 1",
        )?;
        let capacities: &[f64] = if share > 0.0 {
            &[1.0 - share, share]
        } else {
            &[1.0]
        };
        Ok(Folds::deal(targets, capacities, seed).split(1))
    }

    /// A split that any other tool can repeat: example `i`, from 0, is tested if `i % folds` is
    /// `fold`. What shares a group with a tested example is on neither side.
    pub fn by_line(targets: &Targets, fold: usize, folds: usize) -> Self {
        let groups = targets.groups();
        let test: Vec<usize> = (fold..targets.len()).step_by(folds.max(1)).collect();
        let tested: FxHashSet<usize> = test.iter().map(|&example| groups[example]).collect();
        let train = (0..targets.len()).filter(|&example| !tested.contains(&groups[example]));
        Self {
            train: train.collect(),
            test,
        }
    }
}

/// Examples dealt at random into folds, each group whole, and each class and category as evenly as
/// the groups allow.
///
/// Every fold leaves some of each class to learn from. Where that cannot be had with whole groups,
/// as when a class is all copies of one text, that class is dealt example by example, and
/// [`broken_class`](Self::broken_class) tells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    fold_of: Vec<usize>,
    count: usize,
    broken_class: Option<usize>,
}

impl Folds {
    /// Deals `count` folds. With fewer groups than that, some are empty.
    pub fn new(targets: &Targets, count: usize, seed: u64) -> Result<Self, Error> {
        require((2..=MAX_FOLDS).contains(&count), "folds", "from 2 to 1000")?;
        Ok(Self::deal(targets, &vec![1.0; count], seed))
    }

    /// How many folds there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The fold of each example.
    pub fn fold_of(&self) -> &[usize] {
        &self.fold_of
    }

    /// A class whose groups had to be broken up, so that its held-out scores flatter a model.
    pub fn broken_class(&self) -> Option<usize> {
        self.broken_class
    }

    /// The examples outside `fold`: all of them, if it is [`count`](Self::count).
    pub fn training(&self, fold: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.fold_of.len()).filter(move |&example| self.fold_of[example] != fold)
    }

    /// The examples in `fold`.
    pub fn held_out(&self, fold: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.fold_of.len()).filter(move |&example| self.fold_of[example] == fold)
    }

    /// Both of those.
    pub fn split(&self, fold: usize) -> Split {
        Split {
            train: self.training(fold).collect(),
            test: self.held_out(fold).collect(),
        }
    }

    /// The same folds, for the examples at `indices`.
    #[must_use]
    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            fold_of: pick(&self.fold_of, indices),
            ..*self
        }
    }

    /// The largest group first, each goes where it adds least to the squared loads of its strata.
    fn deal(targets: &Targets, capacities: &[f64], seed: u64) -> Self {
        let (classes, group_of, strata) = (targets.classes(), targets.groups(), targets.strata());
        let mut order: Vec<usize> = (0..targets.len()).collect();
        order.sort_by_key(|&example| (group_of[example], strata[example]));
        let mut groups: Vec<&[usize]> = order
            .chunk_by(|&a, &b| group_of[a] == group_of[b])
            .collect();
        groups.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
        groups.sort_by_key(|group| Reverse(group.len()));

        let count = capacities.len();
        let mut totals = vec![0.0; targets.outputs().width()];
        strata.iter().for_each(|&stratum| totals[stratum] += 1.0);
        let mut loads = vec![vec![0.0; count]; totals.len()];
        let mut sizes = vec![0usize; count];
        let mut spreads: Vec<Spread> = targets.class_sizes().into_iter().map(Spread::new).collect();
        let mut fold_of = vec![0; targets.len()];
        for group in groups {
            group
                .iter()
                .for_each(|&example| spreads[classes[example]].left -= 1);
            let barred: FxHashSet<usize> = (group.iter())
                .filter_map(|&example| spreads[classes[example]].barred_fold())
                .collect();
            let cost = |fold: usize| {
                let runs = group.chunk_by(|&a, &b| strata[a] == strata[b]);
                let added = runs.map(|run| {
                    let (stratum, size) = (strata[run[0]], run.len() as f64);
                    size * (2.0 * loads[stratum][fold] + size) / f64::powi(totals[stratum], 2)
                });
                // The bits of positive numbers sort as the numbers do.
                let added = (added.sum::<f64>() / capacities[fold]).to_bits();
                (barred.contains(&fold), added, sizes[fold])
            };
            let fold = (0..count).min_by_key(|&fold| cost(fold)).unwrap_or(0);
            sizes[fold] += group.len();
            for &example in group {
                fold_of[example] = fold;
                loads[strata[example]][fold] += 1.0;
                spreads[classes[example]].add(fold);
            }
        }

        let mut broken_class = None;
        let mut turns = vec![0; spreads.len()];
        for (fold, &class) in fold_of.iter_mut().zip(classes) {
            if count > 1 && !spreads[class].is_in_several {
                (*fold, broken_class) = (turns[class] % count, Some(class));
                turns[class] += 1;
            }
        }
        Self {
            fold_of,
            count,
            broken_class,
        }
    }
}

/// Where a class's examples have gone so far.
struct Spread {
    left: usize,
    first_fold: Option<usize>,
    is_in_several: bool,
}

impl Spread {
    fn new(size: usize) -> Self {
        Self {
            left: size,
            first_fold: None,
            is_in_several: false,
        }
    }

    fn add(&mut self, fold: usize) {
        self.is_in_several |= *self.first_fold.get_or_insert(fold) != fold;
    }

    /// The fold that its last group must avoid, lest that one hold the whole class.
    fn barred_fold(&self) -> Option<usize> {
        self.first_fold
            .filter(|_| self.left == 0 && !self.is_in_several)
    }
}
