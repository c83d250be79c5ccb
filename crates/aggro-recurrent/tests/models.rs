//! Both networks as a caller meets them.

#![cfg(feature = "burn")]

mod support;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aggro_embeddings::Vectors;
use aggro_learn::{Context, Error as Learn, Examples, Fitted};
use aggro_linear::NgramSettings;
use aggro_progress::{Event, Progress};
use aggro_recurrent::{
    BiGruInputs, BiGruModel, BiGruSettings, Device, Error, HierarchicalModel, HierarchicalSettings,
    Unit,
};
use aggro_store::{from_bytes, to_bytes};
use support::*;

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

fn fit_on(
    settings: &BiGruSettings,
    examples: &Examples<'_>,
    inputs: BiGruInputs<'_>,
) -> Result<Fitted<BiGruModel>, Error> {
    settings.fit(examples, inputs, Device::default(), &Context::default())
}

fn fit_bigru(settings: &BiGruSettings, vectors: Option<&Vectors>) -> Result<BiGruModel, Error> {
    let ((texts, classes), none) = (tweets(), BiGruInputs::default());
    let inputs = vectors.map_or(none, given);
    Ok(fit_on(settings, &examples(as_tweets(&texts), &classes), inputs)?.model)
}

/// Adds the category of holding "mercado", which is unknown for every fourth example.
fn with_category(examples: Examples<'_>) -> Examples<'_> {
    let shares = examples
        .documents()
        .iter()
        .enumerate()
        .map(|(at, document)| {
            let has = document.tweets().any(|tweet| tweet.contains("mercado"));
            (at % 4 > 0).then_some(f32::from(has))
        });
    let targets = examples.targets().clone().with_category(shares.collect());
    Examples::grouped_already(examples.documents().to_vec(), targets.unwrap()).unwrap()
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
    let examples = examples(documents(&feeds), &classes);
    let fitted = settings.fit(
        &examples,
        Some(&vectors),
        None,
        Device::default(),
        &Context::default(),
    );
    fitted.unwrap().model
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
    let together = of_texts(&model, &texts);
    assert!(together[0][1] > 0.5 && together[3][1] < 0.5, "{together:?}");
    assert_eq!(of_texts(&loaded, &texts), together);
    for (text, together) in texts.iter().zip(together) {
        assert!((of_texts(&model, &[text])[0][1] - together[1]).abs() < 1e-5);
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
    let scores = of_texts(
        &model,
        &[
            "vecino inútil",
            "vecino inepto",
            &calm,
            &format!("{calm} inútil"),
        ],
    );
    assert_eq!(scores[0], scores[1]);
    assert!(scores[3][1] > scores[2][1], "{scores:?}");
}

#[test]
fn chi_squared_keeps_the_telling_trait_and_one_column_of_a_two_valued_one() {
    let (texts, classes) = tweets();
    let profiler = |classes: &[usize]| {
        let examples = examples(as_tweets(&texts), classes);
        Arc::new(
            NgramSettings::default()
                .fit(&examples, &Context::default())
                .unwrap()
                .model,
        )
    };
    let unrelated: Vec<usize> = texts
        .iter()
        .map(|text| usize::from(text.contains("mercado")))
        .collect();
    let profilers = [profiler(&unrelated), profiler(&classes)];
    let inputs = BiGruInputs {
        profilers: &profilers,
        ..BiGruInputs::default()
    };
    let model = fit_on(
        &small_bigru(),
        &examples(as_tweets(&texts), &classes),
        inputs,
    )
    .unwrap()
    .model;

    let kept: Vec<usize> = model
        .profile_features()
        .iter()
        .map(|feature| feature.0)
        .collect();
    assert_eq!(kept, [1, 0]);
    let loaded: BiGruModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    assert_eq!(of_texts(&loaded, &texts), of_texts(&model, &texts));
}

#[test]
fn the_same_seed_gives_the_same_file_on_one_thread_and_on_three() {
    let files = || {
        let bigru = [Unit::Word, Unit::Subword].map(|unit| {
            let mut settings = small_bigru();
            (settings.unit, settings.batch_size) = (unit, 64);
            to_bytes(&fit_bigru(&settings, None).unwrap()).unwrap()
        });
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
        let together = of_feeds(&model, &documents(&feeds));
        assert_eq!(of_feeds(&loaded, &documents(&feeds)), together);
        for (feed, class) in [(0, 0), (1, 1), (2, 2), (5, 2)] {
            assert!(together[feed][class] > 0.5, "{together:?}");
        }
        for (document, together) in documents(&feeds).into_iter().zip(together) {
            let alone = of_feeds(&model, &[document]).remove(0);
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
    let (settings, none) = (small_bigru(), BiGruInputs::default());
    let empty = fit_on(
        &settings,
        &examples(as_tweets(&[""; 4]), &[0, 0, 1, 1]),
        none,
    );
    assert!(matches!(empty, Err(Error::Learn(Learn::NoText))));

    let mut wide = small_bigru();
    wide.hidden = usize::MAX;
    assert!(matches!(
        fit_bigru(&wide, None),
        Err(Error::Learn(Learn::Setting { name: "hidden", .. }))
    ));

    let stop = Context::default().with_progress(Progress::new(|_| ControlFlow::Break(())));
    let (examples, vectors) = (
        examples(as_tweets(&["a"; 4]), &[0, 0, 1, 1]),
        one_hot_vectors(&CUES),
    );
    let stopped = settings.fit(&examples, given(&vectors), Device::default(), &stop);
    assert!(matches!(stopped, Err(Error::Learn(Learn::Cancelled(_)))));
}

#[test]
fn both_models_learn_a_category_that_is_known_for_some_examples() {
    let (texts, classes) = tweets();
    let vectors = one_hot_vectors(&[CUES.as_slice(), &FILLER].concat());
    let examples = with_category(examples(as_tweets(&texts), &classes));
    let unseen = ["hoy gracias mercado", "inútil mi vecino"];
    let check = |rows: Vec<Vec<f32>>| {
        assert!(rows[0][0] > 0.5 && rows[1][1] > 0.5, "{rows:?}");
        assert!(rows[0][2] > 0.5 && rows[1][2] < 0.5, "{rows:?}");
    };

    let model = fit_on(&small_bigru(), &examples, given(&vectors))
        .unwrap()
        .model;
    check(of_texts(
        &from_bytes(&to_bytes(&model).unwrap()).unwrap(),
        &unseen,
    ));

    let mut settings = HierarchicalSettings::default();
    (settings.hidden, settings.folds, settings.epochs) = (12, 2, 30);
    let fitted = settings
        .fit(
            &examples,
            Some(&vectors),
            None,
            Device::default(),
            &Context::default(),
        )
        .unwrap();
    assert_eq!(
        fitted
            .held_out
            .iter()
            .map(|(_, rows)| rows.len())
            .sum::<usize>(),
        120
    );
    for model in [&fitted.model, &fitted.held_out[1].0] {
        check(of_feeds(
            &from_bytes(&to_bytes(model).unwrap()).unwrap(),
            &as_tweets(&unseen),
        ));
    }
}

#[test]
fn the_held_out_views_cover_the_examples_and_average_to_the_model() {
    let ((texts, classes), mut settings) = (tweets(), small_bigru());
    (settings.networks, settings.epochs) = (3, 3);
    let examples = examples(as_tweets(&texts), &classes);
    let Fitted { model, held_out } = fit_on(&settings, &examples, BiGruInputs::default()).unwrap();
    let mut rows: Vec<usize> = held_out.iter().flat_map(|(_, rows)| rows.clone()).collect();
    rows.sort_unstable();
    assert!(rows.into_iter().eq(0..120));

    let mut sum = 0.0;
    for (view, _) in &held_out {
        let loaded = from_bytes(&to_bytes(view).unwrap()).unwrap();
        assert_eq!(of_texts(&loaded, &texts), of_texts(view, &texts));
        sum += of_texts(view, &texts)[0][1];
    }
    assert!((sum / 3.0 - of_texts(&model, &texts)[0][1]).abs() < 1e-6);
}

#[test]
fn networks_whose_folds_are_empty_still_train() {
    let mut settings = small_bigru();
    (settings.networks, settings.epochs) = (7, 1);
    let examples = examples(as_tweets(&["a", "b", "c", "d"]), &[0, 0, 1, 1]);
    let fitted = fit_on(&settings, &examples, given(&one_hot_vectors(&CUES))).unwrap();
    assert_eq!(fitted.held_out.len(), 4);
}

#[test]
fn training_goes_on_from_a_model_of_the_same_shape_and_refuses_another() {
    let (mut settings, probe) = (small_bigru(), ["vecino inútil", "gracias vecino"]);
    let start = fit_bigru(&settings, None).unwrap();
    let inputs = BiGruInputs {
        start: Some(&start),
        ..BiGruInputs::default()
    };
    let texts = ["zoquete", "zoquete hoy", "precioso", "precioso hoy"];
    let new = examples(as_tweets(&texts), &[1, 1, 0, 0]);

    (settings.validation_share, settings.epochs) = (0.0, 1);
    (settings.learning_rate, settings.tune_vectors) = (1e-12, false);
    let unchanged = fit_on(&settings, &new, inputs).unwrap().model;
    assert!((of_texts(&unchanged, &probe)[0][1] - of_texts(&start, &probe)[0][1]).abs() < 1e-5);

    (
        settings.learning_rate,
        settings.tune_vectors,
        settings.epochs,
    ) = (3e-3, true, 60);
    let model = fit_on(&settings, &new, inputs).unwrap().model;
    assert_eq!(model.vocabulary_size(), start.vocabulary_size() + 2);
    let rows = of_texts(&model, &[probe[0], probe[1], "zoquete", "precioso"]);
    assert!(
        rows.iter()
            .map(|row| row[1] > 0.5)
            .eq([true, false, true, false]),
        "{rows:?}"
    );

    let refusal = |settings: &BiGruSettings, examples: &Examples<'_>| {
        fit_on(settings, examples, inputs).unwrap_err().to_string()
    };
    assert!(refusal(&settings, &with_category(new.clone())).contains("categories"));
    settings.hidden += 1;
    assert!(refusal(&settings, &new).contains("`hidden`"));
}

#[test]
fn subwords_keep_every_entry_and_learn_pieces_that_no_text_needed() {
    let pieces = ["i", "in", "inú", "##nútil", "##útil", "##til", "nunca"];
    let vectors = one_hot_vectors(&[CUES.as_slice(), &FILLER, &pieces].concat());
    let fit = |dropout: f32| {
        let mut settings = small_bigru();
        (settings.unit, settings.subword_dropout) = (Unit::Subword, dropout);
        (settings.vector_dropout, settings.validation_share) = (0.1, 0.0);
        fit_bigru(&settings, Some(&vectors)).unwrap()
    };
    let (model, uncut) = (fit(0.5), fit(0.0));
    assert_eq!(model.vocabulary_size(), vectors.len());
    let texts = ["hoy mi inútil", "hoy mi vecinoútil", "hoy mi vecinoxxxx"];
    let gain = |model| {
        let rows = of_texts(model, &texts);
        assert!(rows[0][1] > 0.9, "{rows:?}");
        aggro_learn::logit(rows[1][1]) - aggro_learn::logit(rows[2][1])
    };
    assert!(
        gain(&model) > gain(&uncut) + 1.0,
        "{} for {}",
        gain(&model),
        gain(&uncut)
    );
}

#[test]
fn a_quantized_model_is_smaller_and_scores_with_exactly_what_is_stored() {
    let mut settings = small_bigru();
    (settings.unit, settings.networks, settings.vector_dimensions) = (Unit::Subword, 2, 64);
    let exact = fit_bigru(&settings, None).unwrap();
    settings.quantize = true;
    let model = fit_bigru(&settings, None).unwrap();
    let (file, texts) = (to_bytes(&model).unwrap(), tweets().0);
    let saved = to_bytes(&exact).unwrap().len() - file.len();
    assert!(saved > model.vocabulary_size() * 2 * 64 * 5 / 2);
    let rows = of_texts(&model, &texts);
    assert_eq!(of_texts(&from_bytes(&file).unwrap(), &texts), rows);
    for (row, exact) in rows.iter().zip(of_texts(&exact, &texts)) {
        assert!((row[1] - exact[1]).abs() < 5e-3);
    }
}

#[test]
fn a_run_resumes_to_the_same_model_unless_its_vectors_have_changed() {
    let (folder, (texts, classes)) = (tempfile::tempdir().unwrap(), tweets());
    let examples = examples(as_tweets(&texts), &classes);
    let fit = |vectors: &Vectors, stop_at: u64| {
        let notices = Arc::new(AtomicUsize::new(0));
        let heard = notices.clone();
        let progress = Progress::new(move |event| match event {
            Event::Step(step) if step.done == stop_at => ControlFlow::Break(()),
            Event::Step(_) => ControlFlow::Continue(()),
            Event::Notice(_) => {
                heard.fetch_add(1, Ordering::Relaxed);
                ControlFlow::Continue(())
            }
        });
        let context = Context::default().with_progress(progress.with_checkpoints(folder.path()));
        let fitted = small_bigru().fit(&examples, given(vectors), Device::default(), &context);
        let file = fitted.ok().map(|fitted| to_bytes(&fitted.model).unwrap());
        (file, notices.load(Ordering::Relaxed))
    };
    let vectors = one_hot_vectors(&CUES);
    assert!(fit(&vectors, 6) == (None, 0));
    assert_eq!(
        fit(&one_hot_vectors(&[CUES[1], CUES[0], CUES[2]]), u64::MAX).1,
        0
    );
    let straight = to_bytes(&fit_bigru(&small_bigru(), Some(&vectors)).unwrap()).unwrap();
    assert!(fit(&vectors, u64::MAX) == (Some(straight), 1));
}
