//! aggro-bert through its public API, on a tiny random encoder.

mod loading;
mod pytorch;
mod storage;
mod training;

use std::path::{Path, PathBuf};

use aggro_bert::{BertModel, BertSettings, Device, Source};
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

fn fit(settings: &BertSettings) -> BertModel {
    let (texts, classes) = tweets();
    settings
        .fit(&documents(&texts), &classes, 2, &Progress::default())
        .unwrap()
}

fn largest_gap(left: &[f32], right: &[f32]) -> f32 {
    assert_eq!(left.len(), right.len());
    assert!(left.iter().chain(right).all(|value| value.is_finite()));
    left.iter()
        .zip(right)
        .map(|(left, right)| (left - right).abs())
        .fold(0.0, f32::max)
}
