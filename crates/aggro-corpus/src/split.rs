//! Folds for cross-validation, and held-out splits.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most folds. Each lists every example, so memory grows with folds × examples.
pub const MAX_FOLDS: usize = 1000;

/// The indices of the examples on each side of a split, ascending.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Split {
    /// The examples to learn from.
    pub train: Vec<usize>,
    /// The examples to score.
    pub test: Vec<usize>,
}

impl Split {
    fn by(count: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..count).partition(|&index| is_test(index));
        Self { train, test }
    }
}

/// Random folds whose sizes differ by at most one, overall and within each class.
///
/// Every class needs at least `folds` examples.
pub fn stratified_folds(classes: &[usize], folds: usize, seed: u64) -> Result<Vec<Split>> {
    check_fold_count(classes.len(), folds)?;
    let mut fold_of = vec![0; classes.len()];
    for (turn, &index) in shuffled_classes(classes, folds, seed)?
        .iter()
        .flatten()
        .enumerate()
    {
        fold_of[index] = turn % folds;
    }
    Ok((0..folds)
        .map(|fold| Split::by(classes.len(), |index| fold_of[index] == fold))
        .collect())
}

/// Folds that any other tool can reproduce: example `i`, from 0, is tested in fold `i % folds`.
pub fn folds_by_line(count: usize, folds: usize) -> Result<Vec<Split>> {
    check_fold_count(count, folds)?;
    Ok((0..folds)
        .map(|fold| Split::by(count, |index| index % folds == fold))
        .collect())
}

/// Holds out a random share of each class, leaving at least one of its examples on each side.
pub fn stratified_split(classes: &[usize], held_out_share: f64, seed: u64) -> Result<Split> {
    if !(held_out_share > 0.0 && held_out_share < 1.0) {
        return Err(Error::Argument(format!(
            "the held-out share is {held_out_share}; it must lie between 0 and 1"
        )));
    }
    if classes.is_empty() {
        return Err(Error::Argument("there are no examples to split".to_owned()));
    }
    let mut is_test = vec![false; classes.len()];
    for members in shuffled_classes(classes, 2, seed)? {
        let held_out = (members.len() as f64 * held_out_share).round() as usize;
        for &index in &members[..held_out.clamp(1, members.len() - 1)] {
            is_test[index] = true;
        }
    }
    Ok(Split::by(classes.len(), |index| is_test[index]))
}

fn check_fold_count(count: usize, folds: usize) -> Result<()> {
    if (2..=count.min(MAX_FOLDS)).contains(&folds) {
        return Ok(());
    }
    Err(Error::Argument(format!(
        "cannot make {folds} folds of {count} examples; use from 2 to {MAX_FOLDS} folds, and no \
         more than there are examples"
    )))
}

/// The examples of each class that occurs, in random order.
fn shuffled_classes(classes: &[usize], needed: usize, seed: u64) -> Result<Vec<Vec<usize>>> {
    let mut by_class = BTreeMap::<usize, Vec<usize>>::new();
    for (index, &class) in classes.iter().enumerate() {
        by_class.entry(class).or_default().push(index);
    }
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    by_class
        .into_iter()
        .map(|(class, mut members)| {
            if members.len() < needed {
                return Err(Error::SmallClass {
                    class,
                    count: members.len(),
                    needed,
                });
            }
            members.shuffle(&mut random);
            Ok(members)
        })
        .collect()
}
