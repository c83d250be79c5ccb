//! Both models on every backend that is compiled in. With `wgpu` this needs an adapter, and
//! Mesa's software one will do.

#![cfg(any(feature = "ndarray", feature = "wgpu"))]

mod support;

use aggro_embeddings::Vectors;
use aggro_learn::{Context, argmax};
use aggro_neural::Random;
use aggro_recurrent::{BiGruModel, BiGruSettings, Device, HierarchicalModel, HierarchicalSettings};
use aggro_store::{from_bytes, to_bytes};
use rand::RngExt;
use rand::seq::IndexedRandom;
use support::*;

const FILLERS: [&str; 8] = ["hoy", "el", "perro", "mira", "casa", "que", "otra", "vez"];

/// The word that tells each class.
const SIGNS: [&str; 2] = ["gracias", "cállate"];

/// The variable that picks an adapter.
#[cfg(feature = "wgpu")]
const CHOICE: &str = "CUBECL_WGPU_DEFAULT_DEVICE";

fn devices() -> impl Iterator<Item = Device> {
    Device::ALL
        .iter()
        .copied()
        .filter(|device| device.is_built())
}

fn vectors() -> Vectors {
    let mut random = Random::new(1);
    let words: Vec<String> = FILLERS
        .iter()
        .chain(&SIGNS)
        .map(|&word| word.into())
        .collect();
    let values = (0..words.len() * 8)
        .map(|_| random.0.random_range(-1.0..1.0))
        .collect();
    Vectors::from_rows(words, 8, values).unwrap()
}

fn classes(count: usize) -> Vec<usize> {
    (0..count).map(|index| index % 2).collect()
}

fn tweet(class: usize, random: &mut Random) -> String {
    let length = random.0.random_range(1..6);
    let mut words: Vec<_> = (0..length)
        .map(|_| *FILLERS.choose(&mut random.0).unwrap())
        .collect();
    words.insert(random.0.random_range(0..=length), SIGNS[class]);
    words.join(" ")
}

fn tweets(count: usize, seed: u64) -> Vec<String> {
    let mut random = Random::new(seed);
    classes(count)
        .into_iter()
        .map(|class| tweet(class, &mut random))
        .collect()
}

fn feeds(count: usize, seed: u64) -> Vec<Vec<String>> {
    let mut random = Random::new(seed);
    let feed = |class| {
        (0..random.0.random_range(1..6))
            .map(|_| tweet(class, &mut random))
            .collect()
    };
    classes(count).into_iter().map(feed).collect()
}

/// Rows past `labelled` have no right answer.
fn assert_learned(scores: &[Vec<f32>], labelled: usize, device: Device) {
    for (row, class) in scores.iter().zip(classes(labelled)) {
        assert!(
            argmax(row) == class && row[class] > 0.8,
            "{device}: {row:?} for class {class}"
        );
    }
}

fn assert_same(found: &[Vec<f32>], expected: &[Vec<f32>], from: Device, to: Device) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.concat().into_iter().zip(expected.concat()) {
        assert!(
            (found - expected).abs() <= 1e-4,
            "{expected} on {from}, {found} on {to}"
        );
    }
}

#[test]
fn a_bigru_learns_on_each_device_and_its_file_scores_the_same_on_all() {
    let (training, unseen) = (tweets(64, 2), tweets(500, 3));
    let training: Vec<&str> = training.iter().map(String::as_str).collect();
    let unseen: Vec<&str> = unseen
        .iter()
        .map(String::as_str)
        .chain(["", "palabra nueva"])
        .collect();
    for device in devices() {
        let mut settings = BiGruSettings::default();
        (settings.hidden, settings.epochs, settings.batch_size) = (12, 40, 16);
        (settings.learning_rate, settings.validation_share) = (0.02, 0.25);
        let examples = examples(as_tweets(&training), &classes(64));
        let model = settings
            .fit(&examples, given(&vectors()), device, &Context::default())
            .unwrap()
            .model;
        let scores = of_texts(&model, &unseen);
        assert_learned(&scores, 500, device);

        let file = to_bytes(&model).unwrap();
        for other in devices() {
            let loaded = from_bytes::<BiGruModel>(&file).unwrap().on(other).unwrap();
            assert_same(
                &on_threads(4, || of_texts(&loaded, &unseen)),
                &scores,
                device,
                other,
            );
            assert_same(&of_texts(&loaded, &[""]), &scores[500..501], device, other);
            assert_same(
                &of_texts(&model.clone().on(other).unwrap(), &unseen[..9]),
                &scores[..9],
                device,
                other,
            );
        }
    }
}

#[test]
fn a_hierarchy_learns_on_each_device_and_its_file_scores_the_same_on_all() {
    let (training, mut unseen) = (feeds(40, 4), feeds(150, 5));
    unseen.push(Vec::new());
    let (training, unseen) = (documents(&training), documents(&unseen));
    for device in devices() {
        let mut settings = HierarchicalSettings::default();
        (
            settings.hidden,
            settings.chunk_tokens,
            settings.chunk_networks,
        ) = (12, 10, 2);
        (settings.folds, settings.epochs, settings.batch_size) = (1, 15, 12);
        settings.learning_rate = 0.02;
        let examples = examples(training.clone(), &classes(40));
        let model = settings
            .fit(
                &examples,
                Some(&vectors()),
                None,
                device,
                &Context::default(),
            )
            .unwrap()
            .model;
        let scores = of_feeds(&model, &unseen);
        assert_learned(&scores, 150, device);

        let file = to_bytes(&model).unwrap();
        for other in devices() {
            let loaded = from_bytes::<HierarchicalModel>(&file)
                .unwrap()
                .on(other)
                .unwrap();
            assert_same(
                &on_threads(4, || of_feeds(&loaded, &unseen)),
                &scores,
                device,
                other,
            );
            assert_same(
                &of_feeds(&loaded, &unseen[150..]),
                &scores[150..],
                device,
                other,
            );
        }
    }
}

/// At 3 KiB a word, these words' gate inputs overflow the 128 MiB buffers of a small adapter.
#[cfg(feature = "wgpu")]
#[test]
#[ignore = "takes two minutes on a software adapter"]
fn a_batch_of_more_words_than_a_buffer_holds_is_scored() {
    let mut settings = BiGruSettings::default();
    (settings.epochs, settings.validation_share) = (1, 0.0);
    let examples = examples(as_tweets(&SIGNS), &[0, 1]);
    let model = settings
        .fit(
            &examples,
            given(&vectors()),
            Device::default(),
            &Context::default(),
        )
        .unwrap()
        .model;
    let word = |number: usize| -> String {
        let syllable = |place: u32| {
            ["ba", "de", "fi", "go", "lu", "ma", "ne", "pi"][number / 8usize.pow(place) % 8]
        };
        (0..6).map(syllable).collect()
    };
    let words: Vec<_> = (0..45_000).map(word).collect();
    let texts: Vec<_> = words.chunks(450).map(|words| words.join(" ")).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let expected = of_texts(&model, &texts);
    let found = of_texts(&model.on(Device::Gpu).unwrap(), &texts);
    assert_same(&found, &expected, Device::Cpu, Device::Gpu);
}

#[cfg(feature = "wgpu")]
#[test]
fn a_software_adapter_comes_with_a_notice() {
    if std::env::var(CHOICE).as_deref() == Ok("Cpu") {
        assert!(Device::Gpu.notice().unwrap().contains("no real GPU"));
    }
}

/// The choice of adapter is read once, from the environment, so this runs itself again.
#[cfg(feature = "wgpu")]
#[test]
fn an_absent_gpu_is_an_error_that_says_what_to_do() {
    const ABSENT: &str = "VirtualGpu(99)";
    if std::env::var(CHOICE).as_deref() == Ok(ABSENT) {
        let examples = examples(as_tweets(&SIGNS), &[0, 1]);
        let outcome = BiGruSettings::default().fit(
            &examples,
            Default::default(),
            Device::Gpu,
            &Context::default(),
        );
        return println!("{}", outcome.unwrap_err());
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["an_absent_gpu", "--nocapture"])
        .env(CHOICE, ABSENT)
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&child.stdout);
    assert!(child.status.success(), "{printed}");
    assert!(
        printed.contains("no usable GPU") && printed.contains("choose another device"),
        "{printed}"
    );
}
