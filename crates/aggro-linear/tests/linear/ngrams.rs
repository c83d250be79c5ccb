//! The extractor against a naive count.

use aggro_learn::Targets;
use aggro_linear::{Block, Frequency, NgramBlock, NgramShape, Sequences, SparseRow, Task};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;

fn sequences(document: &[Vec<u32>]) -> Sequences {
    let mut sequences = Sequences::default();
    for tweet in document {
        sequences.extend(tweet.iter().copied());
        sequences.end_sequence();
    }
    sequences
}

fn select(documents: &[Vec<Vec<u32>>], task: &Task, shape: NgramShape) -> NgramBlock {
    NgramBlock::select(task, shape, |index, out| {
        *out = sequences(&documents[index])
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn finds_exactly_the_kept_ngrams_within_each_sequence(
        documents in vec(vec(vec(0..4u32, 0..14), 0..4), 6),
        order in 1..=8usize,
        keep in 1..60usize,
    ) {
        let task = Task::new(&Targets::new([0, 1, 0, 1, 0, 1], 2).unwrap(), 3, 0).unwrap();
        let block = select(&documents, &task, NgramShape::new(order, keep, Frequency::Logarithmic));
        let table = block.table();
        let kept: BTreeSet<&[u32]> = (0..table.len()).map(|column| table.symbols(column)).collect();
        let all: BTreeSet<&[u32]> = documents.iter().flatten().flat_map(|t| t.windows(order)).collect();
        prop_assert!(kept.is_subset(&all));
        prop_assert_eq!(kept.len(), keep.min(all.len()));

        for (index, document) in documents.iter().enumerate() {
            let (mut scored, mut trained) = (SparseRow::default(), SparseRow::default());
            table.encode(&sequences(document), 7, &mut scored);
            block.append(task.folds().count(), index, 7, &mut trained);
            prop_assert_eq!(&scored, &trained);

            let found: BTreeSet<_> = scored.iter().map(|(column, _)| table.symbols(column - 7)).collect();
            let present: BTreeSet<_> = document.iter().flat_map(|t| t.windows(order)).collect();
            prop_assert_eq!(found.len(), scored.iter().len());
            prop_assert_eq!(found, &present & &kept);
        }
    }
}

#[test]
fn repeats_count_logarithmically_or_not_at_all() {
    let documents = [1, 2, 1, 2].map(|symbol| vec![vec![symbol]]);
    let task = Task::new(&Targets::new([0, 1, 0, 1], 2).unwrap(), 2, 0).unwrap();
    for (frequency, ratio) in [
        (Frequency::Presence, 1.0),
        (Frequency::Logarithmic, 1.0 + 3f32.ln()),
    ] {
        let table = select(&documents, &task, NgramShape::new(1, 9, frequency)).table();
        let mut row = SparseRow::default();
        table.encode(&sequences(&[vec![1, 2, 2], vec![2]]), 0, &mut row);
        let values: Vec<f32> = row.iter().map(|(_, value)| value).collect();
        assert!((values[1] / values[0] - ratio).abs() < 1e-6);
    }
}

#[test]
fn a_view_selects_nothing_from_the_fold_that_it_holds_out() {
    let documents = [0, 1, 2, 3, 4, 5].map(|symbol| vec![vec![symbol; 3]]);
    let task = Task::new(&Targets::new([0, 1, 0, 1, 0, 1], 2).unwrap(), 3, 0).unwrap();
    let block = select(
        &documents,
        &task,
        NgramShape::new(1, 99, Frequency::Presence),
    );
    for (document, &fold) in task.folds().fold_of().iter().enumerate() {
        for view in 0..=task.folds().count() {
            let mut row = SparseRow::default();
            block.append(view, document, 0, &mut row);
            assert_eq!(row.iter().len(), usize::from(view != fold));
        }
    }
}
