//! Both networks as a caller meets them.

use std::ops::ControlFlow;
use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_linear::NgramSettings;
use aggro_progress::Progress;
use aggro_recurrent::{BiGruModel, BiGruSettings, Error, HierarchicalModel, HierarchicalSettings};
use aggro_store::{from_bytes, to_bytes};
use aggro_text::Document;

const FILLER: [&str; 7] = ["hoy", "mi", "vecino", "dijo", "que", "tarde", "mercado"];
const CUES: [&str; 3] = ["gracias", "inútil", "oferta"];

/// Filler with one word that gives the class away.
fn text(index: usize, class: usize) -> String {
    let mut words: Vec<_> = (0..2 + index % 5)
        .map(|at| FILLER[(index / 3 + at * 3) % 7])
        .collect();
    words.insert(index % words.len(), CUES[class]);
    words.join(" ")
}

fn tweets() -> (Vec<String>, Vec<usize>) {
    (0..120)
        .map(|index| (text(index, index % 2), index % 2))
        .unzip()
}

fn fit_bigru(settings: &BiGruSettings, vectors: Option<&Vectors>) -> Result<BiGruModel, Error> {
    let (texts, classes) = tweets();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    settings.fit(&texts, &classes, 2, vectors, &[], &Progress::default())
}

fn small_bigru() -> BiGruSettings {
    let mut settings = BiGruSettings::default();
    (settings.hidden, settings.vector_dimensions, settings.epochs) = (12, 16, 20);
    settings
}

fn feeds() -> (Vec<Vec<String>>, Vec<usize>) {
    let feed = |index: usize| {
        (0..1 + index % 9)
            .map(|tweet| text(index + tweet, index % 3))
            .collect()
    };
    (0..60).map(|index| (feed(index), index % 3)).unzip()
}

fn documents(feeds: &[Vec<String>]) -> Vec<Document<'_>> {
    feeds.iter().map(|feed| Document::Feed(feed)).collect()
}

/// A direction of its own for each word.
fn one_hot_vectors(words: &[&str]) -> Vectors {
    let values = (0..words.len().pow(2)).map(|at| f32::from(at % (words.len() + 1) == 0));
    Vectors::from_rows(
        words.iter().map(|&word| word.into()).collect(),
        words.len(),
        values.collect(),
    )
    .unwrap()
}

fn fit_hierarchy(mut settings: HierarchicalSettings) -> HierarchicalModel {
    (settings.hidden, settings.chunk_tokens, settings.folds) = (12, 10, 3);
    (settings.epochs, settings.batch_size, settings.learning_rate) = (25, 8, 0.01);
    let (feeds, classes) = feeds();
    let vectors = one_hot_vectors(&CUES);
    settings
        .fit(
            &documents(&feeds),
            &classes,
            3,
            Some(&vectors),
            None,
            &Progress::default(),
        )
        .unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}

#[test]
fn a_bigru_scores_a_tweet_the_same_alone_in_a_batch_and_after_loading() {
    let model = fit_bigru(&small_bigru(), None).unwrap();
    let loaded: BiGruModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    let long = "mi vecino dijo gracias ".repeat(50);
    let texts = [
        "vecino inútil",
        "",
        &long,
        "gracias vecino",
        "palabra desconocida",
        "?!",
    ];
    let together = model.probabilities(&texts);
    assert!(together[0][1] > 0.5 && together[3][1] < 0.5, "{together:?}");
    assert_eq!(loaded.probabilities(&texts), together);
    for (text, together) in texts.iter().zip(together) {
        assert!((model.probabilities(&[text])[0][1] - together[1]).abs() < 1e-5);
    }
}

#[test]
fn scoring_reads_past_the_training_limit_and_knows_words_that_training_never_met() {
    let known = one_hot_vectors(&[CUES.as_slice(), &FILLER].concat());
    let mut words: Vec<String> = known.words().map(str::to_owned).collect();
    let mut values: Vec<f32> = (0..known.len())
        .flat_map(|index| known.row(index).to_vec())
        .collect();
    words.push("Inepto".into());
    values.extend(known.row(1));
    let vectors = Vectors::from_rows(words, known.dimensions(), values).unwrap();
    let mut settings = BiGruSettings::paper();
    (settings.hidden, settings.learning_rate) = (12, 0.02);
    let model = fit_bigru(&settings, Some(&vectors)).unwrap();

    let calm = "hoy mi vecino ".repeat(40);
    let scores = model.probabilities(&[
        "vecino inútil",
        "vecino inepto",
        &calm,
        &format!("{calm} inútil"),
    ]);
    assert_eq!(scores[0], scores[1]);
    assert!(scores[3][1] > scores[2][1], "{scores:?}");
}

#[test]
fn chi_squared_keeps_the_telling_trait_and_one_column_of_a_two_valued_one() {
    let (texts, classes) = tweets();
    let as_documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
    let profiler = |classes: &[usize]| {
        Arc::new(
            NgramSettings::default()
                .fit(&as_documents, classes, 2, &Progress::default())
                .unwrap(),
        )
    };
    let unrelated: Vec<usize> = texts
        .iter()
        .map(|text| usize::from(text.contains("mercado")))
        .collect();
    let profilers = [profiler(&unrelated), profiler(&classes)];
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let model = small_bigru()
        .fit(&texts, &classes, 2, None, &profilers, &Progress::default())
        .unwrap();

    let kept: Vec<usize> = model
        .profile_features()
        .iter()
        .map(|feature| feature.0)
        .collect();
    assert_eq!(kept, [1, 0]);
    let loaded: BiGruModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    assert_eq!(loaded.probabilities(&texts), model.probabilities(&texts));
}

#[test]
fn the_same_seed_gives_the_same_file_on_one_thread_and_on_three() {
    let files = || {
        let bigru = to_bytes(&fit_bigru(&small_bigru(), None).unwrap()).unwrap();
        (
            bigru,
            to_bytes(&fit_hierarchy(HierarchicalSettings::default())).unwrap(),
        )
    };
    assert!(on_threads(1, files) == on_threads(3, files));
}

#[test]
fn both_hierarchies_learn_three_labels_and_take_empty_and_one_tweet_feeds() {
    let mut paper = HierarchicalSettings::paper();
    (paper.input_dropout, paper.state_dropout) = (0.1, 0.1);
    for settings in [HierarchicalSettings::default(), paper] {
        let model = fit_hierarchy(settings);
        let loaded: HierarchicalModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
        let mut feeds: Vec<Vec<String>> = (0..3)
            .map(|class| (0..4).map(|tweet| text(200 + tweet, class)).collect())
            .collect();
        feeds.extend([vec![], vec![String::new()], vec![text(7, 2)]]);
        let together = model.probabilities(&documents(&feeds));
        assert_eq!(loaded.probabilities(&documents(&feeds)), together);
        for (feed, class) in [(0, 0), (1, 1), (2, 2), (5, 2)] {
            assert!(together[feed][class] > 0.5, "{together:?}");
        }
        for (document, together) in documents(&feeds).into_iter().zip(together) {
            let alone = model.probabilities(&[document]).remove(0);
            assert!(
                alone
                    .iter()
                    .zip(together)
                    .all(|(alone, together)| (alone - together).abs() < 1e-5)
            );
        }
    }
}

#[test]
fn bad_input_gets_an_error_and_a_run_can_be_cancelled() {
    let (settings, quiet) = (small_bigru(), Progress::default());
    let fit = |texts: &[&str], classes: &[usize]| {
        settings
            .fit(texts, classes, 2, None, &[], &quiet)
            .unwrap_err()
    };
    assert!(matches!(
        fit(&["a", "b"], &[0]),
        Error::LabelCount {
            examples: 2,
            classes: 1
        }
    ));
    assert!(matches!(fit(&["a", "b"], &[0, 0]), Error::Classes));
    assert!(matches!(fit(&[""; 4], &[0, 0, 1, 1]), Error::NoText));

    let mut wide = small_bigru();
    wide.hidden = usize::MAX;
    assert!(matches!(
        fit_bigru(&wide, None),
        Err(Error::Setting { name: "hidden", .. })
    ));

    let (stop, vectors) = (
        Progress::new(|_| ControlFlow::Break(())),
        one_hot_vectors(&CUES),
    );
    let stopped = settings.fit(&["a"; 4], &[0, 0, 1, 1], 2, Some(&vectors), &[], &stop);
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
}
