//! Training that is cancelled, and goes on from its checkpoints.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::models::tiny_encoder;
use aggro_examples::{generated_feeds, starter_tweets};
use aggro_profile::progress::{Event, remove_checkpoints};
use aggro_profile::{
    BertConfig, BiGruConfig, Config, Corpus, Error, HierarchicalConfig, Progress, Recipe, Result,
};

/// The model's file, and the training steps that it took. It is cancelled after `most` of them.
fn train<R: Recipe + Clone>(
    config: &Config<R>,
    data: &Corpus,
    folder: &Path,
    most: usize,
) -> Result<(Vec<u8>, usize)> {
    let steps = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&steps);
    let progress = Progress::new(move |event| match event {
        Event::Step(step) if step.stage.ends_with("training") && step.done < step.total => {
            if counted.fetch_add(1, Ordering::Relaxed) < most {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        }
        _ => ControlFlow::Continue(()),
    });
    let model = config
        .clone()
        .progress(progress)
        .checkpoints(folder)
        .fit(data)?;
    Ok((
        aggro_store::to_bytes(&model)?,
        steps.load(Ordering::Relaxed),
    ))
}

fn resumes_exactly<R: Recipe + Clone>(config: Config<R>, data: Corpus) {
    let folder = tempfile::tempdir().unwrap();
    let (whole, steps) = train(&config, &data, &folder.path().join("whole"), usize::MAX).unwrap();

    let (folder, part) = (folder.path().join("parts"), steps / 3);
    for _ in 0..2 {
        assert!(matches!(
            train(&config, &data, &folder, part),
            Err(Error::Cancelled(_))
        ));
    }
    let (resumed, rest) = train(&config, &data, &folder, usize::MAX).unwrap();
    assert!(resumed == whole);
    assert_eq!(rest, steps - 2 * part);

    let reseeded = train(&config.seed(9), &data, &folder, usize::MAX).unwrap();
    assert!(reseeded.0 != whole && reseeded.1 > rest);
}

fn tweets() -> Corpus {
    starter_tweets(&["sport"]).unwrap().into()
}

fn small_bigru() -> BiGruConfig {
    BiGruConfig::new().epochs(3).settings(|settings| {
        (
            settings.hidden,
            settings.vector_dimensions,
            settings.networks,
        ) = (8, 8, 3)
    })
}

#[test]
fn every_network_ends_in_the_same_model_and_repeats_no_step() {
    resumes_exactly(small_bigru(), tweets());
    resumes_exactly(BertConfig::new().encoder(tiny_encoder()), tweets());
    let hierarchical = HierarchicalConfig::new()
        .epochs(3)
        .settings(|settings| (settings.hidden, settings.folds) = (8, 2));
    resumes_exactly(hierarchical, generated_feeds(20, 1).unwrap().into());
}

#[test]
fn damaged_checkpoints_are_redone_and_other_files_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let first = train(&small_bigru(), &tweets(), folder.path(), usize::MAX).unwrap();
    for entry in fs::read_dir(&folder).unwrap() {
        fs::write(entry.unwrap().path(), "cut").unwrap();
    }
    assert!(train(&small_bigru(), &tweets(), folder.path(), usize::MAX).unwrap() == first);

    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    remove_checkpoints(folder.path()).unwrap();
    let names = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    assert!(names.eq(["notes.txt"]));
}
