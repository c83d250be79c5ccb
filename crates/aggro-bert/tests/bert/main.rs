//! aggro-bert through its public API, on a tiny random encoder.

#![cfg(feature = "burn")]

mod adapters;
mod loading;
mod pytorch;
mod storage;
mod training;

use std::path::{Path, PathBuf};

use aggro_bert::{BertModel, BertSettings, Device, Encoder, Error, Source};
use aggro_learn::{Context, Examples, argmax};
use aggro_progress::Progress;
use aggro_text::Document;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

fn devices() -> impl Iterator<Item = Device> {
    Device::ALL
        .iter()
        .copied()
        .filter(|device| device.is_built())
}

fn settings() -> BertSettings {
    let mut settings = BertSettings::default();
    settings.encoder = Some(Source::Folder(fixture("tiny")));
    settings.epochs = 20;
    settings.batch_size = 8;
    settings.learning_rate = Some(0.01);
    settings
}

/// Eight of class 1, which insult, and sixteen of class 0.
fn tweets() -> (Vec<String>, Vec<usize>) {
    let starts = [
        "", "hoy", "eres un", "que", "en el", "por", "hoy hace", "das",
    ];
    let ends = [("idiota", 1), ("sol", 0), ("gracias", 0)];
    starts
        .iter()
        .flat_map(|start| ends.map(|(end, class)| (format!("{start} {end}"), class)))
        .unzip()
}

fn documents(texts: &[impl AsRef<str>]) -> Vec<Document<'_>> {
    texts
        .iter()
        .map(|text| Document::Tweet(text.as_ref()))
        .collect()
}

fn encoder() -> Encoder {
    Encoder::load(&Source::Folder(fixture("tiny")), &Progress::default()).unwrap()
}

fn fit_on(
    settings: &BertSettings,
    documents: &[Document<'_>],
    classes: &[usize],
    context: &Context,
) -> Result<BertModel, Error> {
    let examples = Examples::new(documents, classes, 2)?;
    Ok(settings
        .fit(&examples, None, Device::default(), context)?
        .model)
}

fn fit(settings: &BertSettings) -> BertModel {
    let (texts, classes) = tweets();
    fit_on(settings, &documents(&texts), &classes, &Context::default()).unwrap()
}

fn probabilities(model: &BertModel, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
    let mut scores = model.scores(documents);
    scores
        .rows_mut()
        .for_each(|row| model.outputs().to_probabilities(row));
    scores.rows().map(<[f32]>::to_vec).collect()
}

fn answers(model: &BertModel, documents: &[Document<'_>]) -> Vec<usize> {
    model
        .scores(documents)
        .rows()
        .map(|row| argmax(&row[..2]))
        .collect()
}

fn largest_gap(left: &[f32], right: &[f32]) -> f32 {
    assert_eq!(left.len(), right.len());
    assert!(left.iter().chain(right).all(|value| value.is_finite()));
    left.iter()
        .zip(right)
        .map(|(left, right)| (left - right).abs())
        .fold(0.0, f32::max)
}
