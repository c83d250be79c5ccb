//! Fine-tuning and scoring, on tweets and on feeds.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use aggro_bert::{BertModel, BertSettings, Error, Pooling};
use aggro_neural::most_likely;
use aggro_progress::{Event, Progress};
use aggro_text::Document;

use crate::{devices, documents, fit, largest_gap, settings, tweets};

fn answers(model: &BertModel, documents: &[Document<'_>]) -> Vec<usize> {
    model
        .probabilities(documents)
        .iter()
        .map(|row| most_likely(row))
        .collect()
}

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
    let expected = model.probabilities(&documents(&texts)).concat();
    for device in devices() {
        let moved = model.clone().on(device).unwrap();
        assert!(largest_gap(&moved.probabilities(&documents(&texts)).concat(), &expected) < 1e-4);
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
    let together = model.probabilities(&documents(&batch));
    assert_eq!(together.len(), batch.len());
    for (text, row) in batch.iter().zip(&together) {
        assert!(largest_gap(&model.probabilities(&[Document::Tweet(text)])[0], row) < 1e-5);
    }
    assert!(
        together[4..]
            .iter()
            .all(|row| largest_gap(row, &together[2]) < 1e-5)
    );
    assert!(model.probabilities(&[]).is_empty());
}

#[test]
fn an_insult_anywhere_in_a_long_text_is_seen() {
    let mut settings = settings();
    settings.window_tokens = 3;
    let (model, calm) = (fit(&settings), "hoy hace sol ".repeat(50));
    let texts = [
        format!("{calm} eres un idiota"),
        format!("{calm} idiota {calm}"),
        calm,
    ];
    assert_eq!(answers(&model, &documents(&texts)), [1, 1, 0]);
}

#[test]
fn the_seed_alone_decides_the_model() {
    let bytes = |threads, seed| {
        let mut settings = settings();
        (settings.epochs, settings.batch_size, settings.seed) = (3, 24, seed);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let model = pool.install(|| fit(&settings));
        (
            model.probabilities(&[Document::Tweet("sol")]),
            aggro_store::to_bytes(&model).unwrap(),
        )
    };
    assert!(bytes(1, 0) == bytes(2, 0));
    assert_ne!(bytes(1, 0).0, bytes(1, 1).0);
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
    settings
        .fit(
            &feeds.each_ref().map(|feed| Document::Feed(feed)),
            &[0, 1],
            2,
            progress,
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
    assert!((0.55..0.65).contains(&model.probabilities(&feeds)[0][1]));
    assert!(
        model.probabilities(&[Document::Feed(&[])])[0]
            .iter()
            .all(|share| share.is_finite())
    );
}

#[test]
fn the_user_hears_what_training_leaves_out() {
    let (progress, notices) = listener();
    assert_eq!(fit_feeds(2, 2, &progress).network_count(), 2);
    assert!(notices.lock().unwrap().contains("2 of the 5 chunks"));

    settings()
        .fit(
            &documents(&["sol", &"idiota ".repeat(40)]),
            &[0, 1],
            2,
            &progress,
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
        settings
            .fit(&documents(texts), classes, 2, &Progress::default())
            .unwrap_err()
            .to_string()
    };
    let setting = |change| message(change, &["sol", "idiota"], &[0, 1]);
    assert!(setting(|settings| settings.encoder = None).contains("needs an encoder"));
    assert!(setting(|settings| settings.frozen_layers = 3).contains("frozen_layers"));
    assert!(setting(|settings| settings.chunks = usize::MAX).contains("chunks"));
    assert!(setting(|settings| settings.window_tokens = 0).contains("window_tokens"));
    assert!(setting(|settings| settings.dropout = 1.0).contains("dropout"));
    assert!(setting(|settings| settings.warm_up = f32::NAN).contains("warm_up"));
    assert!(setting(|settings| settings.clip_norm = 0.0).contains("clip_norm"));
    assert!(setting(|settings| settings.learning_rate = Some(-1.0)).contains("learning_rate"));
    assert!(message(|_| (), &["sol", "hoy"], &[0, 0]).contains("class"));
    assert!(message(|_| (), &["sol"], &[0, 1]).contains("2 labels"));
    assert!(message(|_| (), &["", " "], &[0, 1]).contains("no words"));
}

#[test]
fn the_caller_can_cancel() {
    let stop = Progress::new(|_| ControlFlow::Break(()));
    let outcome = settings().fit(&documents(&["sol", "idiota"]), &[0, 1], 2, &stop);
    assert!(matches!(
        outcome,
        Err(Error::Training(aggro_neural::Error::Cancelled(_)))
    ));
}
