//! Adapting a detector to a user's examples, choosing those, and comparing the outcome.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use aggro_examples::padding::kept_verdicts;
use aggro_examples::starter_tweets;
use aggro_profile::{
    BestConfig, Detector, Error, Folds, Kind, Model, NgramConfig, Progress, Threshold, Tweets,
};

use crate::models::{fixture, small_model};
use crate::{assert_refused, notices_of, two_moods};

const THREATS: [&str; 3] = [
    "te voy a matar",
    "sé dónde vives y voy a ir a romperte la cara",
    "I will kill you",
];

static CHATTER: LazyLock<Vec<String>> = LazyLock::new(|| {
    let tweets = starter_tweets(&["daily-chatter", "travel-food-and-hobbies"]).unwrap();
    let pairs = tweets.texts().iter().zip(tweets.labels());
    let harmless = pairs.filter(|(text, label)| *label == "not-aggressive" && text.len() < 90);
    harmless
        .map(|(text, _)| text.replace(['.', '!', '?'], ""))
        .collect()
});

/// A community in which `word` is a slur. Every third row has it.
fn community(word: &str, rows: std::ops::Range<usize>, labels: [&str; 2]) -> Tweets {
    Tweets::new(rows.map(|row| match row % 3 {
        0 => (format!("{} {word}", CHATTER[row]), labels[1]),
        _ => (CHATTER[row].clone(), labels[0]),
    }))
}

fn f1(detector: &Detector, tweets: &Tweets) -> f64 {
    let figures = detector.as_model().evaluate_aggression(tweets, ["1"]);
    figures.unwrap().aggressive.unwrap().scores.f1
}

fn adapted(start: &Detector, tweets: &Tweets) -> Detector {
    let config = BestConfig::new().start_from(start.clone());
    config.fit(tweets).unwrap()
}

/// The details of the frozen classifier inside.
fn base(detector: &Detector) -> serde_json::Value {
    detector.as_model().summary().details["base"]["details"].take()
}

static ADAPTED: LazyLock<Detector> = LazyLock::new(|| {
    let tweets = community("zorblax", 0..150, ["0", "1"]);
    BestConfig::new().fit(&tweets).unwrap()
});

#[test]
fn it_learns_what_the_rows_show_and_says_so() {
    let new = community("zorblax", 150..210, ["0", "1"]);
    assert_eq!(ADAPTED.as_model().kind(), Kind::Adapted);
    assert_eq!(ADAPTED.labels(), ["0", "1"]);
    assert!(f1(&Detector::spanish(), &new) < 0.4 && f1(&ADAPTED, &new) > 0.8);
    let gain = ADAPTED.gain().unwrap();
    assert!(gain.examples == 150 && gain.interval.low > 0.3, "{gain}");
    assert!(Detector::spanish().gain().is_none());
}

#[test]
fn it_keeps_what_the_rows_say_nothing_about() {
    let start = Detector::spanish();
    assert_eq!(ADAPTED.categories(), start.categories());
    for text in THREATS {
        let (now, before) = (ADAPTED.detect(text), start.detect(text));
        assert!(now.is_aggressive(), "{text}");
        assert!(
            (now.category("threat").unwrap() - before.category("threat").unwrap()).abs() < 1e-4
        );
    }
    assert!(ADAPTED.detect("cállate, pinche idiota").is_aggressive());
    assert!(!ADAPTED.detect("hola").is_aggressive());
    assert!(ADAPTED.detect("Привет, как дела сегодня").is_foreign());
    assert_eq!(
        ADAPTED.as_model().metadata().licence,
        start.as_model().metadata().licence
    );
    let tweets = starter_tweets(&["mixed"]).unwrap();
    let [caught, passed] = kept_verdicts(&ADAPTED, tweets.texts(), 120);
    assert!(caught > 0.9 && passed > 0.9, "{caught} {passed}");
}

#[test]
fn a_queue_of_flagged_rows_does_not_make_greetings_aggressive() {
    let tweets = starter_tweets(&["angry-replies", "insults-in-passing"]).unwrap();
    let verdicts = Detector::spanish().detect_batch(tweets.texts());
    let flagged = Vec::from_iter((0..tweets.len()).filter(|&row| verdicts[row].is_aggressive()));
    let detector = BestConfig::new().fit(&tweets.subset(&flagged)).unwrap();
    for verdict in detector.detect_batch(&["hola", "buenos días", "gracias por todo"]) {
        assert!(verdict.probability() < 0.1, "{verdict:?}");
    }
}

#[test]
fn rows_that_call_threats_harmless_do_not_hide_other_threats() {
    let mut tweets = community("zorblax", 0..150, ["0", "1"]);
    let banter = CHATTER[..120]
        .iter()
        .map(|text| (format!("te voy a pegar, idiota {text}"), "0"));
    tweets.append(Tweets::new(banter)).unwrap();
    let detector = BestConfig::new().fit(&tweets).unwrap();
    assert!(detector.gain().unwrap().difference > 0.3);
    assert!(
        THREATS
            .iter()
            .all(|text| detector.detect(text).is_aggressive())
    );
}

#[test]
fn a_file_of_nothing_but_mistakes_does_not_turn_the_detector_round() {
    let (start, tweets) = (Detector::spanish(), starter_tweets(&["mixed"]).unwrap());
    let opposite = |text| {
        (
            text,
            ["1", "0"][usize::from(start.detect(text).is_aggressive())],
        )
    };
    let mistakes = Tweets::new(tweets.texts().iter().map(String::as_str).map(opposite));
    let harmless = Tweets::new(CHATTER[..200].iter().map(|text| (text, "0")));
    for tweets in [mistakes, harmless] {
        let notices = notices_of(|progress| {
            let detector = BestConfig::new().progress(progress).fit(&tweets).unwrap();
            let [now, before] =
                [&detector, &start].map(|each| each.detect("qué bruto eres").probability());
            assert!((now - before).abs() < 1e-4);
            assert_eq!(
                detector.detect(&tweets.texts()[0]).is_aggressive(),
                tweets.labels()[0] == "1"
            );
        });
        assert!(notices.contains("only their own verdicts"), "{notices}");
    }
}

#[test]
fn a_few_rows_change_their_own_verdicts_and_no_other() {
    let start = Detector::spanish().denying(["zorblax"]).unwrap();
    let rows = [
        ("qué onda, pinche idiota", "1"),
        ("bonito día", "1"),
        ("gracias", "0"),
        ("qué onda, pinche idiota", "0"),
    ];
    let detector = adapted(&start, &Tweets::new(rows));
    let detector = Detector::from_bytes(&detector.as_model().to_bytes().unwrap()).unwrap();
    assert_eq!(detector.as_model().summary().corrections, 2);
    let pardoned = detector.detect("'qué onda,  pinche idiota");
    assert!(pardoned.is_corrected() && pardoned.label() == "0");
    assert_eq!(pardoned.category("insult"), Some(0.0));
    assert_eq!(detector.detect("bonito día").probability(), 1.0);
    assert_eq!(detector.threshold(), start.threshold());
    for text in [
        "gracias",
        "eres un idiota",
        "bonito día tengas",
        "un zorblax",
    ] {
        let (now, before) = (detector.detect(text), start.detect(text));
        assert!(!now.is_corrected() && (now.probability() - before.probability()).abs() < 1e-4);
    }

    // Under other labels, and from a file with only one of them.
    let again = adapted(&detector, &two_moods("aggressive", "not-aggressive"));
    assert_eq!(again.detect("bonito día").label(), "aggressive");
    let undone = adapted(&again, &Tweets::new([("bonito día", "0")]));
    assert_eq!(undone.detect("bonito día").label(), "not-aggressive");
    assert!(!undone.detect("qué onda, pinche idiota").is_aggressive());
}

#[test]
fn corrections_flatter_no_held_out_figure() {
    let coin = |text: &str| text.bytes().map(usize::from).sum::<usize>() % 2;
    let rows = CHATTER[..100]
        .iter()
        .map(|text| (text, ["0", "1"][coin(text)]));
    let tweets = Tweets::new(Vec::from_iter(rows).repeat(3));
    let by_line = BestConfig::new().cross_validate(&tweets, Folds::ByLine(3));
    assert_refused(by_line, &["copies"]);
    let outcome = BestConfig::new().cross_validate(&tweets, Folds::Stratified(3));
    assert!(outcome.unwrap().pooled.accuracy < 0.68);
    let detector = BestConfig::new().fit(&tweets).unwrap();
    assert_eq!(f1(&detector, &tweets), 1.0);
    assert!(detector.gain().unwrap().f1 < 0.75);
}

#[test]
fn adapting_again_adds_to_the_model_and_does_not_wrap_it() {
    let again = adapted(&ADAPTED, &community("quuxo", 0..150, ["0", "1"]));
    for word in ["zorblax", "quuxo"] {
        assert!(
            f1(&again, &community(word, 150..210, ["0", "1"])) > 0.75,
            "{word}"
        );
    }
    assert_eq!(
        base(&again),
        Detector::spanish().as_model().summary().details
    );

    let recalibrated = Detector::load(fixture("adapted.aggro")).unwrap();
    let tweets = crate::models::categorized(200);
    let recalibrated = recalibrated
        .recalibrated(&tweets, Threshold::BestF1)
        .unwrap();
    let unmoved = adapted(&recalibrated, &Tweets::new([("hola", "0")]));
    let [now, before] =
        [unmoved, recalibrated].map(|each| each.detect("casa idiota").probability());
    assert!((now - before).abs() < 1e-3, "{now} {before}");
}

#[test]
fn any_detector_of_aggression_can_be_adapted_and_no_other_model() {
    let [known, new] = [0..150, 150..210].map(|rows| community("zorblax", rows, ["0", "1"]));
    for kind in ["ngram", "characters", "blend", "adapter-categories"] {
        let start = Detector::load(fixture(&format!("{kind}.aggro"))).unwrap();
        assert!(f1(&adapted(&start, &known), &new) > 0.75, "{kind}");
    }
    let from = |model: Model| BestConfig::new().start_from(model);
    let profiler = Model::load(fixture("best.aggro")).unwrap();
    assert_refused(from(profiler).fit(&known), &["no detector of aggression"]);
    let start = from(Detector::spanish().into());
    assert_refused(
        start.clone().no_aggression().fit(&known),
        &["mean aggression"],
    );
    assert_refused(start.networks(true).fit(&known), &["new networks"]);
    let topics = BestConfig::new().no_aggression().fit(&known).unwrap();
    assert_eq!(topics.as_model().kind(), Kind::Ngram);
}

#[test]
fn it_takes_several_labels_and_new_categories() {
    let marks = [
        (" zorblax", "slur"),
        (" quuxo", "taunt"),
        (" oferta", "ad"),
        ("", "talk"),
    ];
    let rows = (0..200).map(|row| {
        (
            format!("{}{}", CHATTER[row], marks[row % 4].0),
            marks[row % 4].1,
        )
    });
    let tweets =
        Tweets::new(rows).with_category("spam", (0..200).map(|row| f32::from(row % 4 == 2)));
    let config = BestConfig::new().aggressive("slur").aggressive("taunt");
    let detector = config.fit(&tweets).unwrap();
    assert_eq!(detector.categories().len(), 8);
    for (mark, label) in marks {
        let verdict = detector.detect(&format!("ya llegamos a la casa{mark}"));
        assert_eq!(verdict.label(), label);
        assert_eq!(
            verdict.flagged_categories().any(|name| name == "spam"),
            label == "ad"
        );
    }
    // Its own labels need no naming again.
    let again = adapted(
        &detector,
        &Tweets::new([("hola", "taunt"), ("adiós", "talk")]),
    );
    assert_eq!(again.aggressive_labels(), ["slur", "taunt"]);
    assert_eq!(again.detect("ya llegamos a la casa oferta").label(), "ad");
}

#[test]
fn the_threshold_can_be_set_and_the_work_cancelled() {
    let tweets = community("zorblax", 0..150, ["0", "1"]);
    let threshold = |goal| {
        BestConfig::new()
            .threshold(goal)
            .fit(&tweets)
            .unwrap()
            .threshold()
    };
    assert_eq!(threshold(Threshold::Fixed(0.7)), 0.7);
    assert!(threshold(Threshold::Precision(0.95)) > threshold(Threshold::Precision(0.5)));
    let stopped = BestConfig::new().progress(Progress::new(|_| ControlFlow::Break(())));
    assert!(matches!(stopped.fit(&tweets), Err(Error::Cancelled(_))));
}

#[test]
fn fine_tuned_networks_are_kept_unless_they_do_worse() {
    let [known, new] = [0..150, 150..210].map(|rows| community("zorblax", rows, ["0", "1"]));
    let config = BestConfig::new().fine_tune(true).epochs(2);
    let tuned = config.fit(&known).unwrap();
    assert!(base(&tuned) != base(&ADAPTED) && f1(&tuned, &new) > 0.8);
    assert!(
        THREATS
            .iter()
            .all(|text| tuned.detect(text).is_aggressive())
    );

    let from = |name| {
        config
            .clone()
            .start_from(Model::load(fixture(name)).unwrap())
    };
    let notices = notices_of(|progress| {
        let config = from("adapter-categories.aggro").progress(progress);
        let detector = config.fit(&known.subset(&[0, 1, 2])).unwrap();
        assert_ne!(base(&detector)["settings"]["epochs"], 2);
    });
    assert!(notices.contains("networks stay"), "{notices}");
    for name in ["blend.aggro", "adapter-categories.aggro"] {
        assert!(f1(&from(name).fit(&known).unwrap(), &new) > 0.75, "{name}");
    }
    assert_refused(from("ngram.aggro").fit(&known), &["no BiGRU or encoder"]);
}

#[test]
fn a_student_learns_its_teachers_answers_and_rules() {
    let teacher = ADAPTED.clone().denying(["quuxo"]).unwrap();
    let texts = community("zorblax", 150..270, ["0", "1"]);
    let student = BestConfig::new().distil(&teacher, texts.texts()).unwrap();
    assert!(f1(&student, &community("zorblax", 0..60, ["0", "1"])) > 0.75);
    assert_eq!(
        (student.labels(), student.rules()),
        (teacher.labels(), teacher.rules())
    );
    assert_eq!(student.threshold(), teacher.threshold());
    assert!(student.gain().unwrap().difference > 0.3);
    assert_refused(
        BestConfig::new().distil(&teacher, &["", "..."]),
        &["no examples"],
    );
}

#[test]
fn picked_rows_are_doubtful_and_distinct() {
    let (detector, tweets) = (Detector::spanish(), starter_tweets(&["mixed"]).unwrap());
    let copies = tweets.texts().iter().map(|text| format!("RT @ana: {text}"));
    let texts = Vec::from_iter(
        tweets
            .texts()
            .iter()
            .cloned()
            .chain(copies)
            .chain([String::new()]),
    );
    let picked = detector.pick(&texts, 20).unwrap();
    assert!(picked.len() == 20 && picked.iter().all(|&row| row < tweets.len()));
    let doubt = |row: usize| 0.5 - (detector.detect(&texts[row]).probability() - 0.5).abs();
    assert!(
        picked.iter().map(|&row| doubt(row)).sum::<f32>() > 2.0 * (0..20).map(doubt).sum::<f32>()
    );
    assert!(detector.pick(&texts, usize::MAX).unwrap().len() <= tweets.len());
    assert!(detector.pick(&[""; 0], 3).unwrap().is_empty());
}

#[test]
fn a_comparison_pairs_the_answers_of_two_models() {
    let (start, new) = (
        Detector::spanish(),
        community("zorblax", 150..210, ["0", "1"]),
    );
    let comparison = ADAPTED
        .as_model()
        .compare(start.as_model(), &new, &[])
        .unwrap();
    let gap = comparison.difference;
    assert_eq!(
        (gap.f1, gap.baseline_f1),
        (f1(&ADAPTED, &new), f1(&start, &new))
    );
    assert!(
        0.0 < gap.interval.low
            && gap.interval.low < gap.difference
            && gap.difference < gap.interval.high
    );
    let parts =
        |text: &&String| ADAPTED.detect(text).is_aggressive() != start.detect(text).is_aggressive();
    let listed = comparison.disagreements.iter().map(|row| &row.text);
    assert!(listed.eq(new.texts().iter().filter(parts)));

    let same = start
        .as_model()
        .compare(start.as_model(), &new, &[])
        .unwrap();
    assert_eq!(
        (same.difference.interval.low, same.difference.interval.high),
        (0.0, 0.0)
    );
    let topics = |a, b| {
        Model::from(
            NgramConfig::new()
                .no_aggression()
                .fit(&two_moods(a, b))
                .unwrap(),
        )
    };
    let (first, data) = (topics("a", "b"), two_moods("a", "b"));
    assert_eq!(
        first.compare(&first, &data, &[]).unwrap().difference.f1,
        1.0
    );
    assert_refused(
        first.compare(&topics("c", "d"), &data, &[]),
        &["different labels"],
    );
}

#[test]
fn a_blend_of_two_detectors_lies_between_them() {
    let detector = |kind| Detector::try_from(small_model(kind, 1).unwrap()).unwrap();
    let [first, second] = ["ngram-categories", "subwords-categories"].map(detector);
    let blend = first.clone().blended_with(&second, 0.5).unwrap();
    let [a, b, both] = [&first, &second, &blend].map(|each| {
        let share = each
            .detect("casa mierda sol")
            .category("profanity")
            .unwrap();
        (share / (1.0 - share)).ln()
    });
    assert!((a.midpoint(b) - both).abs() < 1e-3);
    assert_refused(
        first.blended_with(&detector("ngram"), 0.5),
        &["same labels"],
    );
}
