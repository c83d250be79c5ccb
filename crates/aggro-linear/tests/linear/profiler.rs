//! The n-gram profiler, from raw text to probabilities.

use aggro_learn::{Context, Error, Examples, Targets, argmax};
use aggro_linear::{NgramGroup, NgramModel, NgramSettings, Unit};
use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer, from_bytes, to_bytes};
use aggro_text::Document;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use std::ops::ControlFlow;

const TWEETS: [(&str, usize); 8] = [
    ("feliz año a todos", 0),
    ("toma🌹 con cariño", 0),
    ("gracias por este año", 0),
    ("qué bonita 🌹 gracias", 0),
    ("eres un idiota", 1),
    ("toma🖕 idiota", 1),
    ("cállate ya, cara de ano 🖕", 1),
    ("cállate y lárgate", 1),
];

fn fit(settings: &NgramSettings, rows: &[(impl AsRef<str>, usize)]) -> Result<NgramModel, Error> {
    let (documents, classes): (Vec<_>, Vec<_>) = (rows.iter())
        .map(|(text, class)| (Document::Tweet(text.as_ref()), *class))
        .unzip();
    let class_count = classes.iter().max().map_or(0, |class| class + 1);
    let examples = Examples::new(documents, classes, class_count)?;
    Ok(settings.fit(&examples, &Context::default())?.model)
}

fn small_model() -> NgramModel {
    fit(&NgramSettings::default(), &TWEETS).unwrap()
}

/// Tweets of 12 random words, each of which is one of its class's own with chance `signal`.
fn random_rows(count: usize, shares: &[usize], signal: f64, seed: u64) -> Vec<(String, usize)> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let classes = shares.iter().enumerate();
    let classes = classes.flat_map(|(class, &share)| std::iter::repeat_n(class, share));
    (classes.cycle().take(count))
        .map(|class| {
            let words = (0..12).map(|_| match random.random_bool(signal) {
                true => format!("w{} ", class * 10 + random.random_range(0..10)),
                false => format!("w{} ", random.random_range(0..400)),
            });
            (words.collect(), class)
        })
        .collect()
}

fn predict(model: &NgramModel, text: &str) -> (usize, f32) {
    let probabilities = model.probabilities(Document::Tweet(text));
    let class = argmax(&probabilities);
    (class, probabilities[class])
}

#[test]
fn the_parts_of_a_tweet_score_after_it_as_they_do_alone() {
    let whole = "¡feliz año!\nqué bonita 🌹 … ERES un idiota, idiota &amp; ya.Cállate y lárgate";
    let edges: Vec<_> = whole
        .char_indices()
        .map(|(at, _)| at)
        .chain([whole.len()])
        .collect();
    for settings in [NgramSettings::paper(), NgramSettings::wide()] {
        let model = fit(&settings, &TWEETS).unwrap();
        for (place, &start) in edges.iter().enumerate() {
            let texts = edges[place..]
                .iter()
                .flat_map(|&end| [whole, &whole[start..end]]);
            let documents: Vec<_> = texts.map(Document::Tweet).collect();
            for (&document, row) in documents.iter().zip(model.scores_of(&documents).rows()) {
                assert_eq!(row, model.scores(document), "{document:?}");
            }
        }
    }
}

#[test]
fn learns_from_a_handful_of_rows() {
    let model = small_model();
    for (text, class) in TWEETS {
        assert_eq!(predict(&model, text).0, class, "{text}");
    }
    assert_eq!(predict(&model, "menudo idiota").0, 1);
    assert_eq!(predict(&model, "mil gracias").0, 0);
}

#[test]
fn is_accurate_and_calibrated_with_many_classes() {
    let model = fit(
        &NgramSettings::default(),
        &random_rows(900, &[1; 6], 0.2, 1),
    )
    .unwrap();
    let (mut right, mut confidence) = (0.0, 0.0);
    for (text, class) in random_rows(2_000, &[1; 6], 0.2, 2) {
        let (predicted, probability) = predict(&model, &text);
        right += f32::from(predicted == class) / 2_000.0;
        confidence += probability / 2_000.0;
    }
    assert!(right > 0.7, "{right}");
    assert!((right - confidence).abs() < 0.06, "{right} {confidence}");
}

/// Selecting features before holding out a fold would make noise look like signal.
#[test]
fn is_not_confident_when_the_labels_are_noise() {
    let model = fit(
        &NgramSettings::default(),
        &random_rows(600, &[1, 1], 0.0, 1),
    )
    .unwrap();
    let unseen = random_rows(500, &[1, 1], 0.0, 2);
    let confidence: f32 = unseen.iter().map(|(text, _)| predict(&model, text).1).sum();
    assert!(confidence / 500.0 < 0.56, "{confidence}");
}

#[test]
fn balance_raises_the_f1_of_a_rare_class() {
    let f1 = |settings: &NgramSettings| {
        let model = fit(settings, &random_rows(1_500, &[14, 1], 0.1, 1)).unwrap();
        let (mut hits, mut claims) = (0, 0);
        for (text, class) in random_rows(6_000, &[14, 1], 0.1, 2) {
            let predicted = predict(&model, &text).0;
            hits += predicted * class;
            claims += predicted + class;
        }
        2.0 * hits as f32 / claims as f32
    };
    let mut unbalanced = NgramSettings::default();
    unbalanced.svm.balance = 0.0;
    assert!(f1(&NgramSettings::default()) > f1(&unbalanced) + 0.05);
}

#[test]
fn spellings_of_one_word_score_alike_and_different_words_do_not() {
    let model = small_model();
    let score = |text| model.probabilities(Document::Tweet(text))[1];
    assert_eq!(score("año"), score("an\u{303}o"));
    assert!(score("año") < score("ano"));
    assert_eq!(score("idiota"), score("ｉｄｉｏｔａ"));
    assert_eq!(score("idiota"), score("idi\u{200b}ota"));
    assert!(score("toma🌹") < score("toma🖕"));

    let paper = fit(&NgramSettings::paper(), &TWEETS).unwrap();
    assert_eq!(predict(&paper, "toma🌹"), predict(&paper, "toma🖕"));
}

#[test]
fn text_without_content_gets_finite_probabilities() {
    let model = small_model();
    for document in [
        Document::Tweet(""),
        Document::Tweet("¡¿...?!"),
        Document::Feed(&[]),
    ] {
        let total: f32 = model.probabilities(document).iter().sum();
        assert!((total - 1.0).abs() < 1e-6);
    }
}

#[test]
fn no_ngram_spans_two_tweets() {
    let model = small_model();
    let features = |tweets: &[&str]| -> Vec<String> {
        let tweets: Vec<String> = tweets.iter().map(|&tweet| tweet.into()).collect();
        let evidence = model.explain(Document::Feed(&tweets), 1, usize::MAX);
        evidence.into_iter().map(|item| item.feature).collect()
    };
    for feature in [r#"words "un idiota""#, r#"characters "n id""#] {
        assert!(features(&["eres un idiota"]).iter().any(|f| f == feature));
        assert!(
            features(&["eres un", "idiota"])
                .iter()
                .all(|f| f != feature)
        );
    }
}

#[test]
fn evidence_adds_up_to_the_log_odds() {
    let model = small_model();
    let log_odds = |text| {
        let probabilities = model.probabilities(Document::Tweet(text));
        (probabilities[1] / probabilities[0]).ln()
    };
    let text = "gracias por nada, idiota";
    let evidence = model.explain(Document::Tweet(text), 1, usize::MAX);
    let total: f32 = evidence.iter().map(|item| item.weight).sum();
    assert!((total - (log_odds(text) - log_odds(""))).abs() < 1e-4);
    assert!(evidence.is_sorted_by(|a, b| a.weight.abs() >= b.weight.abs()));
    assert_eq!(model.explain(Document::Tweet(text), 2, 5), []);
}

#[test]
fn raw_characters_keep_case() {
    let mut settings = NgramSettings::default();
    settings.groups = vec![NgramGroup::new(Unit::RawCharacter, 2, 100)];
    let rows = [("hola", 0), ("ola", 0), ("HOLA", 1), ("OLA", 1)];
    let model = fit(&settings, &rows).unwrap();
    assert_eq!(
        [predict(&model, "sola").0, predict(&model, "SOLA").0],
        [0, 1]
    );
}

#[test]
fn one_thread_and_two_fit_the_same_model() {
    let rows = random_rows(200, &[2, 1, 1], 0.2, 1);
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let model = pool
            .unwrap()
            .install(|| fit(&NgramSettings::default(), &rows));
        to_bytes(&model.unwrap()).unwrap()
    });
    assert!(one == two);
}

#[test]
fn a_restored_model_equals_the_saved_one() {
    for class_count in [2, 3, 4, 6] {
        let rows = random_rows(60, &vec![1; class_count], 0.3, 1);
        let model = fit(&NgramSettings::default(), &rows).unwrap();
        assert!(from_bytes::<NgramModel>(&to_bytes(&model).unwrap()).unwrap() == model);
    }
}

#[test]
fn a_file_whose_parts_disagree_is_refused() {
    struct WithoutTables;
    struct Weights;
    impl Stored for WithoutTables {
        fn store(&self, out: &mut Writer) {
            out.value("settings", &NgramSettings::default());
            out.part("vocabulary", &aggro_linear::Vocabulary::default());
            out.part("tables", &Vec::<aggro_linear::NgramTable>::new());
            out.part("linear", &Weights);
        }
        fn restore(_: &Reader<'_>) -> Result<Self, aggro_store::Error> {
            Ok(Self)
        }
    }
    impl Stored for Weights {
        fn store(&self, out: &mut Writer) {
            out.array("weights", &[1.0f32; 3]);
            out.array("biases", &[0.0f32; 2]);
        }
        fn restore(_: &Reader<'_>) -> Result<Self, aggro_store::Error> {
            Ok(Self)
        }
    }
    let error = from_bytes::<NgramModel>(&to_bytes(&WithoutTables).unwrap()).unwrap_err();
    assert!(error.to_string().contains("do not match"), "{error}");
}

#[test]
fn unusable_training_sets_get_an_error_that_names_the_cause() {
    let settings = NgramSettings::default();
    let error = |rows: &[(&str, usize)]| fit(&settings, rows).unwrap_err();
    assert!(matches!(error(&TWEETS[..4]), Error::Classes));
    assert!(matches!(
        error(&TWEETS[..5]),
        Error::Setting {
            name: "each class",
            ..
        }
    ));
    assert!(matches!(
        error(&[("", 0), (" ", 0), ("", 1), ("", 1)]),
        Error::NoText
    ));

    let documents = [Document::Tweet("hola"); 4];
    let error = |classes: &[usize]| Examples::new(documents, classes, 2);
    assert!(matches!(
        error(&[0, 1]),
        Err(Error::Unpaired {
            examples: 4,
            given: 2,
            ..
        })
    ));
    assert!(matches!(error(&[0, 1, 0, 2]), Err(Error::Classes)));
}

#[test]
fn absurd_settings_are_refused_by_name() {
    let refuses = |name: &str, change: fn(&mut NgramSettings)| {
        let mut settings = NgramSettings::default();
        change(&mut settings);
        let message = fit(&settings, &TWEETS).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    };
    refuses("groups", |settings| settings.groups.clear());
    refuses("order", |settings| settings.groups[0].order = usize::MAX);
    refuses("keep", |settings| settings.groups[0].keep = 0);
    refuses("folds", |settings| settings.folds = 1);
    refuses("cost", |settings| settings.svm.cost = f32::NAN);
    refuses("balance", |settings| settings.svm.balance = -1.0);
    refuses("tolerance", |settings| {
        settings.svm.tolerance = f32::INFINITY
    });
}

#[test]
fn the_progress_callback_can_cancel() {
    let progress = Progress::new(|_| ControlFlow::Break(()));
    let documents = TWEETS.map(|(text, _)| Document::Tweet(text));
    let examples = Examples::new(documents, TWEETS.map(|row| row.1), 2).unwrap();
    let result =
        NgramSettings::default().fit(&examples, &Context::default().with_progress(progress));
    assert!(matches!(result, Err(Error::Cancelled(_))));
}

#[test]
fn a_category_is_learned_where_it_is_known_and_survives_the_file() {
    // The third kind of row has the category, but two in three of them do not say so.
    let rows = random_rows(600, &[1, 1, 1], 0.4, 1);
    let shares = (rows.iter().enumerate())
        .map(|(row, &(_, kind))| (kind < 2 || row % 9 == 2).then_some(f32::from(kind == 2)));
    let targets = Targets::new(rows.iter().map(|row| row.1.min(1)).collect::<Vec<_>>(), 2);
    let targets = targets.unwrap().with_category(shares.collect()).unwrap();
    let documents: Vec<_> = rows.iter().map(|row| Document::Tweet(&row.0)).collect();
    let examples = Examples::of(documents, targets).unwrap();
    let model = NgramSettings::default()
        .fit(&examples, &Context::default())
        .unwrap()
        .model;

    let is_right = |(text, kind): &&(String, usize)| {
        (model.probabilities(Document::Tweet(text))[2] > 0.5) == (*kind == 2)
    };
    assert!(
        random_rows(300, &[1, 1, 1], 0.4, 2)
            .iter()
            .filter(is_right)
            .count()
            > 280
    );
    assert!(from_bytes::<NgramModel>(&to_bytes(&model).unwrap()).unwrap() == model);
}
