use std::ops::ControlFlow;

use aggro_embeddings::{
    Error, MAX_DIMENSIONS, MAX_WORDS, Method, SubwordSettings, TrainSettings, Vectors,
};
use aggro_progress::{Event, Progress};
use aggro_text::{Document, Tokenizer};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

const TOPICS: [[&str; 4]; 3] = [
    ["gato", "perro", "caballo", "conejo"],
    ["lunes", "martes", "jueves", "viernes"],
    ["tacos", "pozole", "tamales", "mole"],
];

/// Tweets of five words from one topic, sorted by topic.
fn tweets(each: usize) -> Vec<String> {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let topics = TOPICS
        .iter()
        .flat_map(|topic| std::iter::repeat_n(topic, each));
    topics
        .map(|topic| [(); 5].map(|()| *topic.choose(&mut rng).unwrap()).join(" "))
        .collect()
}

fn fit(settings: &TrainSettings, tweets: &[impl AsRef<str>]) -> Result<Vectors, Error> {
    let documents: Vec<_> = tweets
        .iter()
        .map(|tweet| Document::Tweet(tweet.as_ref()))
        .collect();
    settings.fit_documents(&documents, &Progress::default())
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}

fn assert_topics_are_apart(vectors: &Vectors) {
    for topic in TOPICS {
        for word in topic {
            let nearest = vectors.nearest(word, 3).unwrap();
            assert!(
                nearest.iter().all(|near| topic.contains(&near.word)),
                "{word}: {nearest:?}"
            );
        }
    }
}

#[test]
fn every_method_puts_words_of_one_topic_together() {
    for method in [Method::Cbow, Method::SkipGram] {
        for subwords in [None, Some(SubwordSettings::default())] {
            let mut settings = TrainSettings::cbow(19);
            (settings.method, settings.subwords) = (method, subwords);
            let vectors = fit(&settings, &tweets(40)).unwrap();
            assert_eq!((vectors.len(), vectors.dimensions()), (12, 19));
            assert_topics_are_apart(&vectors);
        }
    }
}

#[test]
fn a_few_dozen_tweets_train_with_the_defaults() {
    assert_topics_are_apart(&fit(&TrainSettings::default(), &tweets(12)).unwrap());
    let vectors = fit(&TrainSettings::default(), &["Hola mundo", "", "hola"]).unwrap();
    assert!(vectors.words().eq(["hola", "mundo"]));
}

#[test]
fn subwords_place_an_unseen_word_beside_its_stem() {
    let vectors = fit(&TrainSettings::subword_skip_gram(16), &tweets(100)).unwrap();
    for (word, topic) in ["caballos", "viernesito", "tamal"].into_iter().zip(TOPICS) {
        assert!(
            topic.contains(&vectors.nearest(word, 1).unwrap()[0].word),
            "{word}"
        );
    }
}

#[test]
fn two_threads_learn_too_and_one_seed_can_give_one_result() {
    let tweets = tweets(14_000);
    let mut settings = TrainSettings::cbow(16);
    (settings.epochs, settings.subsample) = (Some(1), Some(0.01));
    assert_topics_are_apart(&on_threads(2, || fit(&settings, &tweets)).unwrap());

    settings.deterministic = true;
    let on_one = on_threads(1, || fit(&settings, &tweets)).unwrap();
    assert_eq!(on_threads(2, || fit(&settings, &tweets)).unwrap(), on_one);
    settings.seed += 1;
    assert_ne!(fit(&settings, &tweets).unwrap(), on_one);
}

#[test]
fn a_corpus_too_large_for_memory_goes_through_a_file() {
    let mut settings = TrainSettings::cbow(16);
    settings.epochs = Some(1);
    let mut trainer = settings.trainer().unwrap();
    let feed = tweets(100);
    // 2.2 million word numbers, just past what the trainer keeps in memory.
    (0..1200).for_each(|_| trainer.add(Document::Feed(&feed)).unwrap());
    assert_topics_are_apart(&trainer.fit(&Progress::default()).unwrap());
}

#[test]
fn the_vocabulary_follows_the_tokenizer_and_the_counts() {
    let tweets = ["sol 🌮 MAR mar 🌮", "mar sol raro 🌮 🌮"];
    let mut settings = TrainSettings::cbow(4);
    settings.min_count = Some(2);
    assert!(
        fit(&settings, &tweets)
            .unwrap()
            .words()
            .eq(["🌮", "mar", "sol"])
    );
    settings.tokenizer = Tokenizer::Words;
    assert!(fit(&settings, &tweets).unwrap().words().eq(["mar", "sol"]));
}

#[test]
fn a_corpus_without_contexts_is_an_error() {
    for tweets in [&[][..], &["", " "], &["sol", "mar"]] {
        let result = fit(&TrainSettings::default(), tweets);
        assert!(
            matches!(result, Err(Error::NothingToLearn { .. })),
            "{tweets:?}"
        );
    }
}

#[test]
fn absurd_settings_are_named() {
    let refused = |change: fn(&mut TrainSettings)| {
        let mut settings = TrainSettings::subword_skip_gram(8);
        change(&mut settings);
        match settings.trainer() {
            Err(Error::Setting { name, .. }) => name,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refused(|settings| settings.dimensions = 0), "dimensions");
    assert_eq!(refused(|settings| settings.window = usize::MAX), "window");
    assert_eq!(refused(|settings| settings.epochs = Some(0)), "epochs");
    assert_eq!(refused(|settings| settings.negatives = 0), "negatives");
    assert_eq!(
        refused(|settings| settings.subsample = Some(-1.0)),
        "subsample"
    );
    assert_eq!(
        refused(|settings| settings.learning_rate = f32::NAN),
        "learning_rate"
    );
    assert_eq!(
        refused(|settings| settings.subwords.as_mut().unwrap().longest = 2),
        "subwords.longest"
    );

    let mut settings = TrainSettings::subword_skip_gram(MAX_DIMENSIONS);
    settings.subwords.as_mut().unwrap().buckets = Some(MAX_WORDS);
    assert!(matches!(
        fit(&settings, &tweets(1)),
        Err(Error::TooLarge { .. })
    ));
}

#[test]
fn training_can_be_cancelled() {
    let stop_midway = Progress::new(|event| match event {
        Event::Step(update) if update.done > 0 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    let mut trainer = TrainSettings::cbow(4).trainer().unwrap();
    trainer.add(Document::Feed(&tweets(10))).unwrap();
    assert!(matches!(
        trainer.fit(&stop_midway),
        Err(Error::Cancelled(_))
    ));
}
