//! From a spooled corpus to vectors: sets the tables up, runs the threads, and collects the result.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use aggro_kernels::word2vec::{Learner, Table};
use aggro_progress::Progress;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::TrainSettings;
use super::schedule::Schedule;
use super::spool::Spool;
use super::vocabulary::Vocabulary;
use super::worker::Worker;
use crate::subwords::Subwords;
use crate::vectors::all_finite;
use crate::{Error, Vectors};

/// The most values, words and buckets together, that training takes on: 16 GB of them.
pub const MAX_TRAINED_VALUES: u64 = 4_000_000_000;

/// With fewer tokens than this each, threads would mostly fight over the same few rows.
const TOKENS_PER_THREAD: u64 = 100_000;

pub(super) fn fit(
    settings: &TrainSettings,
    vocabulary: Vocabulary,
    spool: Spool,
    tokens: u64,
    progress: &Progress,
) -> Result<Vectors, Error> {
    let nothing_to_learn = Error::NothingToLearn {
        tokens,
        min_count: settings.min_count_for(tokens),
    };
    let (words, input_rows, dimensions) = (
        vocabulary.words.len(),
        vocabulary.input_row_count(),
        settings.dimensions,
    );
    if words == 0 {
        return Err(nothing_to_learn);
    }
    let mut rng = Pcg64Mcg::seed_from_u64(settings.seed);
    let mut input = zeros(input_rows, dimensions)?;
    let output = zeros(words, dimensions)?;
    // Buckets start at zero, so that an n-gram that training never met adds no noise to a word.
    let bound = 1.0 / dimensions as f32;
    for word in 0..words {
        input
            .row_mut(word)
            .for_each(|value| *value = rng.random_range(-bound..bound));
    }

    let schedule = Schedule::new(spool, settings.epochs_for(tokens), rng, progress);
    let useful_threads = if settings.deterministic {
        1
    } else {
        (tokens / TOKENS_PER_THREAD).max(1)
    };
    let threads = useful_threads.min(rayon::current_num_threads() as u64);
    if !run(schedule, threads, || {
        Worker::new(settings, &vocabulary, Learner::new(&input, &output))
    })? {
        return Err(nothing_to_learn);
    }
    drop(output);

    let values = collect(&mut input, 0..words, dimensions);
    let mut vectors = Vectors {
        words: vocabulary.words,
        values: values.into(),
        ..Vectors::empty(dimensions)
    };
    if let Some(ngrams) = vocabulary.ngrams {
        let values = collect(&mut input, words..input_rows, dimensions);
        vectors.compose_with(Subwords {
            ngrams,
            values: values.into(),
        });
    }
    // Every bucket that training touched is part of some word's vector.
    if all_finite(&vectors.values) {
        Ok(vectors)
    } else {
        Err(Error::Diverged)
    }
}

fn zeros(rows: usize, dimensions: usize) -> Result<Table, Error> {
    let is_allowed = rows as u64 * dimensions as u64 <= MAX_TRAINED_VALUES;
    let table = is_allowed
        .then(|| Table::zeros(rows, dimensions).ok())
        .flatten();
    table.ok_or(Error::TooLarge { rows, dimensions })
}

/// Works through the schedule, and says whether any word had a context.
fn run<'a>(
    schedule: Schedule<'_>,
    threads: u64,
    new_worker: impl Fn() -> Worker<'a> + Sync,
) -> Result<bool, Error> {
    let schedule = Mutex::new(schedule);
    let next_turn = |tokens: &mut Vec<u32>| {
        schedule
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .next(tokens)
    };
    let work = |_| -> Result<bool, Error> {
        let (mut worker, mut tokens) = (new_worker(), Vec::new());
        while let Some(turn) = next_turn(&mut tokens)? {
            worker.learn_block(&mut tokens, turn);
        }
        Ok(worker.has_learnt)
    };
    let has_learnt = (0..threads)
        .into_par_iter()
        .map(work)
        .try_reduce(|| false, |a, b| Ok(a || b))?;
    schedule
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)
        .finish()?;
    Ok(has_learnt)
}

fn collect(table: &mut Table, rows: Range<usize>, dimensions: usize) -> Vec<f32> {
    let mut values = Vec::with_capacity(rows.len() * dimensions);
    rows.for_each(|row| values.extend(table.row_mut(row).map(|value| *value)));
    values
}
