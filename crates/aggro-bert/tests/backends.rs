//! The tiny encoder on every backend that is compiled in. With `wgpu` this needs an adapter, and
//! Mesa's software one will do.

#![cfg(feature = "burn")]

use aggro_bert::{BertModel, BertSettings, Device, Source};
use aggro_learn::{Context, Examples};
use aggro_store::{from_bytes, to_bytes};
use aggro_text::Document;

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny");

fn devices() -> impl Iterator<Item = Device> {
    Device::ALL
        .iter()
        .copied()
        .filter(|device| device.is_built())
}

fn settings() -> BertSettings {
    let mut settings = BertSettings::default();
    settings.encoder = Some(Source::Folder(TINY.into()));
    (settings.epochs, settings.learning_rate) = (20, Some(0.01));
    settings
}

/// The documents' classes alternate. Each model also scores an empty text and one of many windows.
fn check_on_each_device(mut settings: BertSettings, documents: &[Document<'_>]) {
    let classes: Vec<_> = (0..documents.len()).map(|index| index % 2).collect();
    let long = "hoy hace sol ".repeat(20);
    let scored = [documents, &[Document::Tweet(""), Document::Tweet(&long)]].concat();
    let examples = Examples::new(documents, &classes[..], 2).unwrap();
    let probabilities = |model: &BertModel| {
        let mut scores = model.scores(&scored);
        scores.rows_mut().for_each(aggro_learn::softmax);
        scores.rows().map(<[f32]>::to_vec).collect::<Vec<_>>()
    };
    for (device, rank) in devices().flat_map(|device| [(device, None), (device, Some(4))]) {
        settings.adapter_rank = rank;
        let model = settings
            .fit(&examples, None, device, &Context::default())
            .unwrap()
            .model;
        let scores = probabilities(&model);
        for (row, &class) in scores.iter().zip(&classes) {
            assert!(row[class] > 0.8, "{device}: {row:?} for class {class}");
        }

        let file = to_bytes(&model).unwrap();
        for other in devices() {
            for moved in [from_bytes::<BertModel>(&file).unwrap(), model.clone()] {
                let found = probabilities(&moved.on(other).unwrap());
                assert_eq!(found.len(), scores.len());
                for (found, expected) in found.concat().into_iter().zip(scores.concat()) {
                    assert!(
                        (found - expected).abs() <= 1e-4,
                        "{expected} on {device}, {found} on {other}"
                    );
                }
            }
        }
    }
}

#[test]
fn it_learns_tweets_on_each_device_and_its_file_scores_the_same_on_all() {
    let tweets = ["hoy hace sol", "eres un idiota", "gracias", "que idiota"];
    check_on_each_device(settings(), &tweets.map(Document::Tweet));
}

#[test]
fn it_learns_feeds_on_each_device_and_its_file_scores_the_same_on_all() {
    let mut settings = settings();
    (
        settings.chunks,
        settings.chunk_tokens,
        settings.frozen_layers,
    ) = (2, 4, 1);
    let feeds = ["sol", "idiota"].map(|word| vec![word.to_owned(); 4]);
    check_on_each_device(settings, &feeds.each_ref().map(|feed| Document::Feed(feed)));
}
