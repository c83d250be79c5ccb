//! The stack, through its public interface.

use aggro_ensemble::{Error, Export, Selection, StackModel, StackSettings, Treatment};
use aggro_learn::{Context, Error as Learn, Examples, argmax};
use aggro_progress::{Event, Progress};
use aggro_store::{from_bytes, to_bytes};
use aggro_text::Document;
use std::ops::ControlFlow;
use std::sync::LazyLock;

/// A feed of class 0 posts from a template. Classes 1 and 2 chat alike, but for a word that one
/// tweet in three has.
fn feed(author: usize, class: usize, tweets: usize) -> Vec<String> {
    const WORDS: [&str; 11] = [
        "so", "late", "again", "what", "a", "day", "home", "now", "we", "love", "rain",
    ];
    let tweet = |number: usize| {
        let draw = |salt: usize| (author * 7_919 + number * 104_729 + salt).pow(2) % 1_000_003;
        let words: Vec<_> = (0..3 + draw(0) % 6)
            .map(|salt| WORDS[draw(salt + 1) % WORDS.len()])
            .collect();
        let words = words.join(" ");
        match (class, draw(20) % 3) {
            (0, _) => format!("Offer {}: {words} http://t.co/x", draw(30) % 100),
            (1, 0) => format!("{words} tea"),
            (2, 0) => format!("{words} gin"),
            _ => words,
        }
    };
    (0..tweets).map(tweet).collect()
}

fn corpus(authors: usize, class_count: usize) -> (Vec<Vec<String>>, Vec<usize>) {
    (0..authors)
        .map(|author| (feed(author, author % class_count, 20), author % class_count))
        .unzip()
}

fn fit_with(
    settings: &StackSettings,
    (feeds, classes): &(Vec<Vec<String>>, Vec<usize>),
    context: &Context,
) -> Result<StackModel, Error> {
    let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
    let class_count = classes.iter().max().map_or(2, |last| last + 1);
    settings.fit(
        &Examples::new(documents, classes.clone(), class_count)?,
        context,
    )
}

fn fit(corpus: &(Vec<Vec<String>>, Vec<usize>)) -> Result<StackModel, Error> {
    fit_with(&StackSettings::default(), corpus, &Context::default())
}

static MODEL: LazyLock<StackModel> = LazyLock::new(|| fit(&corpus(90, 3)).unwrap());

fn guess(model: &StackModel, feed: &[String]) -> usize {
    argmax(&model.probabilities(Document::Feed(feed)))
}

#[test]
fn it_tells_new_authors_apart_in_feeds_of_the_usual_length_and_far_longer() {
    for author in 100..115 {
        for tweets in [20, 300] {
            assert_eq!(guess(&MODEL, &feed(author, author % 3, tweets)), author % 3);
        }
    }
}

#[test]
fn a_short_feed_leaves_it_unsure_only_of_what_the_feed_does_not_show() {
    let [bot, one, other] = MODEL.probabilities("what a day we love".into())[..] else {
        panic!("there are three classes");
    };
    assert!(
        bot < 0.1 && one > 0.25 && other > 0.25,
        "{bot} {one} {other}"
    );
    assert!(MODEL.probabilities("Offer 7: what a day http://t.co/x".into())[0] > 0.8);
}

#[test]
fn the_evidence_names_words_and_statistics_once_each() {
    let tweets = feed(100, 1, 20);
    let explain = |class, limit| MODEL.explain(Document::Feed(&tweets), class, limit);
    let weight = |class| {
        let all = explain(class, usize::MAX);
        let found: Vec<_> = all.iter().filter(|e| e.feature == "word \"tea\"").collect();
        assert_eq!(found.len(), 1);
        found[0].weight
    };
    assert!(weight(1) > 0.0 && weight(2) < 0.0);
    let against_bot = explain(0, usize::MAX);
    assert!(
        against_bot
            .iter()
            .any(|e| e.feature == "links in a tweet, mean: 0.00" && e.weight < 0.0)
    );
    assert!(against_bot.is_sorted_by(|a, b| a.weight.abs() >= b.weight.abs()));
    assert_eq!(explain(1, 4).len(), 4);
    assert!(explain(3, 4).is_empty());
}

#[test]
fn it_learns_to_look_past_retweets_and_copes_with_a_feed_of_nothing_else() {
    // Every author also retweets the other class, so only the own tweets tell them apart.
    let feed = |author: usize| {
        let retweets = feed(author + 500, 2 - author % 2, 20).into_iter();
        let retweets = retweets.map(|tweet| format!("RT @ana: {tweet}"));
        feed(author, 1 + author % 2, 20)
            .into_iter()
            .chain(retweets)
            .collect::<Vec<_>>()
    };
    let mut corpus: (Vec<_>, Vec<_>) = (0..40).map(|author| (feed(author), author % 2)).unzip();
    let model = fit(&corpus).unwrap();
    let model: StackModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    for author in 100..120 {
        assert_eq!(guess(&model, &feed(author)), author % 2);
    }
    corpus.0.iter_mut().for_each(|feed| drop(feed.drain(..20)));
    assert!(model.probabilities(Document::Feed(&corpus.0[0]))[0].is_finite());
    assert!(fit(&corpus).is_ok());
}

#[test]
fn a_human_stays_one_in_an_export_without_retweets_or_names() {
    // Only humans retweet and answer. The bots have their own word too, but it is a weaker sign.
    let feed = |author: usize| -> Vec<String> {
        let tweets = feed(author, 1 + author % 2, 30).into_iter().enumerate();
        let dress = |(number, tweet): (usize, String)| match (author % 2, number % 3) {
            (1, 0) => format!("RT @name{number}: {tweet}"),
            (1, 1) => format!("@name{number} {tweet}"),
            _ => tweet,
        };
        tweets.map(dress).collect()
    };
    let model = fit(&(0..80).map(|author| (feed(author), author % 2)).unzip()).unwrap();
    for (selection, mentions) in [
        (Selection::All, Treatment::Kept),
        (Selection::All, Treatment::Removed),
        (Selection::Posts, Treatment::Kept),
    ] {
        let export = Export {
            selection,
            mentions,
            ..Export::WHOLE
        };
        let is_right = |author: &usize| guess(&model, &export.apply(&feed(*author))) == author % 2;
        assert!((100..140).filter(is_right).count() >= 37, "{export:?}");
    }
}

#[test]
fn held_out_probabilities_do_not_know_a_wrong_label() {
    let (feeds, mut classes) = corpus(60, 3);
    classes[0] = 1;
    let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
    let examples = Examples::new(documents, classes, 3).unwrap();
    let fitted = StackSettings::default().fit_with_held_out(&examples, &Context::default());
    let guesses: Vec<_> = fitted.unwrap().1.iter().map(|row| argmax(row)).collect();
    assert_eq!(guesses, corpus(60, 3).1);
}

#[test]
fn two_feeds_a_class_are_enough() {
    for class_count in [2, 3] {
        let corpus = corpus(2 * class_count, class_count);
        let model = fit(&corpus).unwrap();
        for (feed, &class) in corpus.0.iter().zip(&corpus.1) {
            assert_eq!(guess(&model, feed), class);
        }
    }
}

#[test]
fn empty_and_identical_training_feeds_and_many_classes_are_no_error() {
    let (mut feeds, classes) = corpus(12, 3);
    (0..12)
        .filter(|author| author % 3 > 0)
        .for_each(|author| feeds[author].clear());
    let same = vec![vec!["hello".to_owned()]; 12];
    for corpus in [(feeds, classes.clone()), (same, classes), corpus(40, 20)] {
        let model: StackModel = from_bytes(&to_bytes(&fit(&corpus).unwrap()).unwrap()).unwrap();
        let total: f32 = model.probabilities("hello there".into()).iter().sum();
        assert!((total - 1.0).abs() < 1e-5);
    }
}

#[test]
fn blank_tweets_are_ignored_and_odd_ones_stay_finite() {
    let padded = ["", "so late tea", " \n"].map(String::from);
    assert_eq!(
        MODEL.probabilities(Document::Feed(&padded)),
        MODEL.probabilities("so late tea".into())
    );
    assert_eq!(MODEL.probabilities(Document::Feed(&[])), [1.0 / 3.0; 3]);
    assert!(MODEL.explain(Document::Feed(&[]), 0, 5).is_empty());
    for odd in [
        "\u{200b}",
        "\0",
        "¡¿?!",
        "&amp;&#x40;é ",
        &"@a #b ".repeat(10_000),
    ] {
        assert!((MODEL.probabilities(odd.into()).iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(
            MODEL
                .explain(odd.into(), 1, 5)
                .iter()
                .all(|e| e.weight.is_finite())
        );
    }
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads_and_the_file_keeps_it() {
    let corpus = corpus(30, 3);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| fit(&corpus).unwrap())
    });
    let bytes = to_bytes(&one).unwrap();
    assert!(bytes == to_bytes(&three).unwrap());
    assert!(from_bytes::<StackModel>(&bytes).unwrap() == one);

    let other = fit_with(
        &StackSettings::default(),
        &corpus,
        &Context::seeded(u64::MAX),
    )
    .unwrap();
    assert_ne!(
        other.probabilities("so late".into()),
        one.probabilities("so late".into())
    );
}

#[test]
fn every_stage_can_be_cancelled() {
    for stage in ["selecting", "closest classes", "growing"] {
        let progress = Progress::new(move |event| match event {
            Event::Step(update) if update.stage.starts_with(stage) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        let result = fit_with(
            &StackSettings::default(),
            &corpus(6, 3),
            &Context::default().with_progress(progress),
        );
        assert!(
            matches!(result, Err(Error::Learn(Learn::Cancelled(_)))),
            "{stage}"
        );
    }
}

#[test]
fn impossible_requests_are_errors() {
    let refusal = |result| match result {
        Err(Error::Learn(error)) => error,
        other => panic!("{other:?}"),
    };
    assert!(matches!(
        refusal(fit(&corpus(3, 2))),
        Learn::Setting {
            name: "each class",
            ..
        }
    ));
    assert!(matches!(refusal(fit(&corpus(0, 2))), Learn::Classes));
    assert!(matches!(
        refusal(fit(&(vec![vec![]; 4], vec![0, 0, 1, 1]))),
        Learn::NoText
    ));
    assert!(matches!(
        refusal(fit(&(vec![], vec![0, 1]))),
        Learn::Unpaired { .. }
    ));
    let mut settings = StackSettings::default();
    settings.trees = 0;
    let result = fit_with(&settings, &corpus(4, 2), &Context::default());
    assert!(matches!(
        refusal(result),
        Learn::Setting { name: "trees", .. }
    ));
}
