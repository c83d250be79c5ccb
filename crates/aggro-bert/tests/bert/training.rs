//! Fine-tuning and scoring, on tweets and on feeds.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use aggro_bert::{BertModel, BertSettings, Device, Error, Pooling};
use aggro_learn::{Context, Examples, Scores, Targets};
use aggro_progress::{Event, Progress};
use aggro_text::Document;

use crate::{
    answers, devices, documents, fit, fit_on, largest_gap, probabilities, settings, tweets,
};

fn listener() -> (Progress, Arc<Mutex<String>>) {
    let notices = Arc::new(Mutex::new(String::new()));
    let heard = Arc::clone(&notices);
    let progress = Progress::new(move |event| {
        if let Event::Notice(notice) = event {
            heard.lock().unwrap().push_str(notice);
        }
        ControlFlow::Continue(())
    });
    (progress, notices)
}

#[test]
fn it_learns_with_either_pooling_and_with_frozen_layers() {
    let (texts, classes) = tweets();
    for (pooling, frozen_layers) in [(Pooling::Mean, 0), (Pooling::First, 0), (Pooling::Mean, 1)] {
        let mut settings = settings();
        (settings.pooling, settings.frozen_layers) = (pooling, frozen_layers);
        assert_eq!(answers(&fit(&settings), &documents(&texts)), classes);
    }
}

#[test]
fn a_model_scores_alike_on_every_device() {
    let (model, texts) = (fit(&settings()), tweets().0);
    let expected = probabilities(&model, &documents(&texts)).concat();
    for device in devices() {
        let moved = model.clone().on(device).unwrap();
        assert!(
            largest_gap(
                &probabilities(&moved, &documents(&texts)).concat(),
                &expected
            ) < 1e-4
        );
    }
}

#[test]
fn a_tweets_result_does_not_depend_on_its_batch_or_its_spelling() {
    let (model, long) = (fit(&settings()), "hoy hace sol ".repeat(400));
    let batch = [
        &long,
        "",
        "eres un idiota",
        "?!",
        "eres un ｉｄｉｏｔａ",
        "eres un idi\u{200b}ota",
    ];
    let together = probabilities(&model, &documents(&batch));
    assert_eq!(together.len(), batch.len());
    for (text, row) in batch.iter().zip(&together) {
        assert!(largest_gap(&probabilities(&model, &[Document::Tweet(text)])[0], row) < 1e-5);
    }
    assert!(
        together[4..]
            .iter()
            .all(|row| largest_gap(row, &together[2]) < 1e-5)
    );
    assert!(probabilities(&model, &[]).is_empty());
}

#[test]
fn a_long_text_gets_the_mean_of_its_windows() {
    let mut settings = settings();
    settings.window_tokens = 2;
    let model = fit(&settings);
    let texts = documents(&["hace sol un idiota", "hace sol", "un idiota"]);
    let states: Vec<_> = model.embed(&texts).rows().map(<[f32]>::to_vec).collect();
    assert_eq!(states[0].len(), 24);
    for rows in [probabilities(&model, &texts), states] {
        let mean: Vec<_> = rows[1]
            .iter()
            .zip(&rows[2])
            .map(|(a, b)| (a + b) / 2.0)
            .collect();
        assert!(largest_gap(&rows[1], &rows[2]) > 0.5 && largest_gap(&rows[0], &mean) < 1e-5);
    }
}

#[test]
fn it_learns_soft_labels_and_categories_with_unknowns() {
    let (texts, classes) = tweets();
    let soft = Scores::from_rows(
        2,
        classes.iter().map(|&class| [[0.9, 0.1], [0.3, 0.7]][class]),
    );
    let thanks = |text: &String| f32::from(text.ends_with("gracias"));
    let known = texts
        .iter()
        .enumerate()
        .map(|(row, text)| (row % 4 > 0).then(|| thanks(text)));
    let targets = Targets::new(classes, 2)
        .unwrap()
        .with_soft_labels(soft.clone())
        .unwrap();
    let examples = Examples::of(
        documents(&texts),
        targets.with_category(known.collect()).unwrap(),
    )
    .unwrap();
    let mut settings = settings();
    (settings.epochs, settings.class_balance) = (40, 0.0);
    let model = settings
        .fit(&examples, None, Device::default(), &Context::default())
        .unwrap()
        .model;
    for ((row, text), soft) in probabilities(&model, examples.documents())
        .iter()
        .zip(&texts)
        .zip(soft.rows())
    {
        assert!(
            largest_gap(row, &[soft[0], soft[1], thanks(text)]) < 0.15,
            "{text}: {row:?}"
        );
    }
}

#[test]
fn tweets_are_withheld_only_if_wanted_and_if_there_are_enough() {
    let mut settings = settings();
    settings.epochs = 1;
    let fit = |count: usize, wants_held_out, flipped: &[usize]| {
        let letter = |row: usize| char::from(b'a' + row as u8).to_string();
        let texts: Vec<_> = (0..count).map(letter).collect();
        let targets = Targets::new((0..count).map(|row| row % 2).collect::<Vec<_>>(), 2).unwrap();
        let text = |row| {
            if flipped.contains(&row) {
                "sol"
            } else {
                &texts[row]
            }
        };
        let documents = (0..count).map(text).map(Document::Tweet).collect();
        let examples = Examples::grouped_already(documents, targets).unwrap();
        let context = Context {
            wants_held_out,
            ..Context::default()
        };
        settings
            .fit(&examples, None, Device::default(), &context)
            .unwrap()
    };
    assert!(fit(20, false, &[]).held_out.is_empty() && fit(19, true, &[]).held_out.is_empty());
    let fitted = fit(20, true, &[]);
    let (model, rows) = &fitted.held_out[0];
    assert_eq!(rows.len(), 2);
    let probe = documents(&["a b"]);
    assert_eq!(
        fit(20, true, rows).model.scores(&probe),
        model.scores(&probe)
    );
}

#[test]
fn the_seed_alone_decides_the_model() {
    let bytes = |threads, seed, rank| {
        let mut settings = settings();
        (settings.epochs, settings.batch_size, settings.adapter_rank) = (3, 24, rank);
        let (texts, classes) = tweets();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let model = pool
            .install(|| {
                fit_on(
                    &settings,
                    &documents(&texts),
                    &classes,
                    &Context::seeded(seed),
                )
            })
            .unwrap();
        (
            probabilities(&model, &[Document::Tweet("sol")]),
            aggro_store::to_bytes(&model).unwrap(),
        )
    };
    for rank in [None, Some(4)] {
        assert!(bytes(1, 0, rank) == bytes(2, 0, rank));
        assert_ne!(bytes(1, 0, rank).0, bytes(1, 1, rank).0);
    }
}

/// Tweets of one token and their separators fill a chunk of four tokens in twos.
pub fn feed(chunks: &[usize]) -> Vec<String> {
    let word = |(place, class): (usize, &usize)| ["sol", "idiota"][(place + class) % 2].to_owned();
    chunks
        .iter()
        .enumerate()
        .map(word)
        .flat_map(|word| [word.clone(), word])
        .collect()
}

/// Each word means one class in the even chunks and the other in the odd ones, which no single
/// network could learn.
pub fn fit_feeds(chunks: usize, frozen_layers: usize, progress: &Progress) -> BertModel {
    let feeds = [feed(&vec![0; chunks]), feed(&[1; 5])];
    let mut settings = settings();
    (settings.chunk_tokens, settings.frozen_layers) = (4, frozen_layers);
    fit_on(
        &settings,
        &feeds.each_ref().map(|feed| Document::Feed(feed)),
        &[0, 1],
        &Context::default().with_progress(progress.clone()),
    )
    .unwrap()
}

#[test]
fn five_networks_vote_on_a_feeds_first_five_chunks() {
    let model = fit_feeds(5, 1, &Progress::default());
    assert_eq!(model.network_count(), 5);
    let chunks: [&[usize]; 4] = [
        &[0, 0, 1, 1, 1],
        &[0, 1, 0, 1, 0, 1, 1, 1],
        &[1, 0, 0],
        &[1, 1],
    ];
    let feeds = chunks.map(feed);
    let feeds = feeds.each_ref().map(|feed| Document::Feed(feed));
    assert_eq!(answers(&model, &feeds), [1, 0, 0, 1]);
    assert!((0.55..0.65).contains(&probabilities(&model, &feeds)[0][1]));
    assert!(
        probabilities(&model, &[Document::Feed(&[])])[0]
            .iter()
            .all(|share| share.is_finite())
    );
}

#[test]
fn the_user_hears_what_training_leaves_out() {
    let (progress, notices) = listener();
    assert_eq!(fit_feeds(2, 2, &progress).network_count(), 2);
    assert!(notices.lock().unwrap().contains("2 of the 5 chunks"));

    fit_on(
        &settings(),
        &documents(&["sol", &"idiota ".repeat(40)]),
        &[0, 1],
        &Context::default().with_progress(progress.clone()),
    )
    .unwrap();
    assert!(
        notices
            .lock()
            .unwrap()
            .contains("1 of the texts have over 32 tokens")
    );
}

#[test]
fn wrong_input_gets_an_error_that_names_it() {
    let message = |change: fn(&mut BertSettings), texts: &[&str], classes: &[usize]| {
        let mut settings = settings();
        change(&mut settings);
        fit_on(&settings, &documents(texts), classes, &Context::default())
            .unwrap_err()
            .to_string()
    };
    let setting = |change| message(change, &["sol", "idiota"], &[0, 1]);
    assert!(setting(|settings| settings.encoder = None).contains("needs an encoder"));
    assert!(setting(|settings| settings.frozen_layers = 3).contains("frozen_layers"));
    assert!(setting(|settings| settings.chunks = usize::MAX).contains("chunks"));
    assert!(setting(|settings| settings.adapter_rank = Some(0)).contains("adapter_rank"));
    assert!(setting(|settings| settings.held_out_share = 1.0).contains("held_out_share"));
    assert!(setting(|settings| settings.window_tokens = 0).contains("window_tokens"));
    assert!(setting(|settings| settings.dropout = 1.0).contains("dropout"));
    assert!(setting(|settings| settings.warm_up = f32::NAN).contains("warm_up"));
    assert!(setting(|settings| settings.clip_norm = 0.0).contains("clip_norm"));
    assert!(setting(|settings| settings.learning_rate = Some(-1.0)).contains("learning_rate"));
    assert!(message(|_| (), &["sol", "hoy"], &[0, 0]).contains("class"));
    assert!(message(|_| (), &["sol"], &[0, 1]).contains("2 labels"));
    assert!(message(|_| (), &["", " "], &[0, 1]).contains("no text"));
}

#[test]
fn the_caller_can_cancel() {
    let stop = Progress::new(|_| ControlFlow::Break(()));
    let outcome = fit_on(
        &settings(),
        &documents(&["sol", "idiota"]),
        &[0, 1],
        &Context::default().with_progress(stop.clone()),
    );
    assert!(matches!(
        outcome,
        Err(Error::Training(aggro_neural::Error::Learn(
            aggro_learn::Error::Cancelled(_)
        )))
    ));
}
