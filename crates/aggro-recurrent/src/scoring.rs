//! What the two models share when they score.

use aggro_learn::Scores;
use aggro_neural::{Device, Error, passes, run_length};
use aggro_store::Reader;
use aggro_text::Document;
use rayon::prelude::*;
use serde::de::DeserializeOwned;

/// The most networks in a model.
pub(crate) const MAX_NETWORKS: usize = 20;

/// Scores a [`run_length`] of documents, and at most `bytes` of text, at a time. A lone batch stays on this thread.
pub(crate) fn in_batches<'a>(
    documents: &[Document<'a>],
    (count, bytes): ((usize, usize), usize),
    width: usize,
    score: impl Fn(&[Document<'a>]) -> Scores + Sync,
) -> Scores {
    let count = run_length(documents.len(), count);
    let split = |documents| passes(documents, bytes, Document::bytes);
    let batches: Vec<_> = documents.chunks(count).flat_map(split).collect();
    let scores: Vec<_> = match batches.len() {
        0 | 1 => batches.into_iter().map(score).collect(),
        _ => batches.into_par_iter().map(&score).collect(),
    };
    Scores::from_rows(width, scores)
}

/// Another crate may have built the GPU's backend, without the scans that this one needs there.
pub(crate) fn check_device(device: Device) -> Result<(), Error> {
    match device {
        Device::Gpu if !cfg!(feature = "wgpu") => Err(device.not_built()),
        _ => device.check_for_scoring(),
    }
}

/// The files of 0.1.0 keep the architecture among the settings, under the same keys.
pub(crate) fn restore_architecture<T: DeserializeOwned>(
    from: &Reader<'_>,
) -> Result<T, aggro_store::Error> {
    let architecture = from.optional("architecture")?;
    architecture.map_or_else(|| from.value("settings"), Ok)
}
