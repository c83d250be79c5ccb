//! Folds and held-out splits.

use aggro_corpus::{folds_by_line, stratified_folds, stratified_split};
use proptest::prelude::*;

use crate::{assert_error, seeded};

#[test]
fn folds_by_line_take_the_index_modulo_the_count() {
    let folds = folds_by_line(5, 3).unwrap();
    let tests: Vec<&[usize]> = folds.iter().map(|fold| &fold.test[..]).collect();
    assert_eq!(tests, [&[0, 3][..], &[1, 4], &[2]]);
    assert_eq!(folds[0].train, [1, 2, 4]);
}

#[test]
fn a_split_that_cannot_be_made_names_the_cause() {
    let classes = [0, 0, 0, 1, 1];
    assert_error(
        stratified_folds(&classes, 3, 0),
        &["class 1 has 2 examples", "needs 3"],
    );
    assert_error(stratified_split(&classes[..4], 0.5, 0), &["class 1 has 1"]);
    assert_error(stratified_split(&[], 0.5, 0), &["no examples"]);
    for folds in [0, 1, 6, usize::MAX] {
        assert_error(
            stratified_folds(&classes, folds, 0),
            &["folds of 5 examples"],
        );
        assert_error(folds_by_line(5, folds), &["folds of 5 examples"]);
    }
    for share in [0.0, 1.0, f64::NAN] {
        assert_error(stratified_split(&classes, share, 0), &["between 0 and 1"]);
    }
}

#[test]
fn the_seed_alone_decides_a_split() {
    let classes = [[0; 40].as_slice(), &[1; 10], &[2; 2]].concat();
    let split = |seed| stratified_split(&classes, 0.2, seed).unwrap();
    let held_out: Vec<usize> = split(1).test.iter().map(|&index| classes[index]).collect();
    assert_eq!(held_out, [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2]);
    assert_eq!(split(1), split(1));
    assert_ne!(split(1), split(2));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn stratified_folds_partition_every_class_evenly(
        extra in prop::collection::vec(0..3_usize, 0..60),
        count in 2..6_usize,
        seed: u64,
    ) {
        let classes = [extra, [0, 1, 2].repeat(count)].concat();
        let all: Vec<usize> = (0..classes.len()).collect();
        let sorted = |mut indices: Vec<usize>| {
            indices.sort_unstable();
            indices
        };
        let folds = stratified_folds(&classes, count, seed).unwrap();
        prop_assert_eq!(&sorted(folds.iter().flat_map(|fold| fold.test.clone()).collect()), &all);
        for fold in &folds {
            prop_assert_eq!(&sorted([fold.train.as_slice(), &fold.test].concat()), &all);
            prop_assert!(fold.test.len().abs_diff(folds[0].test.len()) <= 1);
            for class in 0..3 {
                let size = |part: &[usize]| part.iter().filter(|&&i| classes[i] == class).count();
                prop_assert!(size(&fold.test).abs_diff(size(&folds[0].test)) <= 1);
            }
        }
    }
}
