//! What each family finds, and the model as a whole.

use super::extraction::{EDGE, Extractor};
use super::sentiment::POLARITY_NAMES;
use super::*;
use crate::{Error, Vocabulary};
use aggro_embeddings::Vectors;
use aggro_learn::{Context, Error as Learn, Examples};
use aggro_linguistics::{CoarseTag, EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_progress::{Event, Progress};
use aggro_store::{from_bytes, to_bytes};
use aggro_text::Document;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock, Mutex};

static RESOURCES: LazyLock<Resources> = LazyLock::new(|| {
    let path = |name| format!("../aggro-linguistics/tests/fixtures/{name}");
    let treebank = Treebank::read(path("english.conllu")).unwrap();
    let tagger = TaggerSettings::default().fit(&[treebank], &Progress::default());
    let words = ["Dog", "garden", "nice", "walked", "the"].map(String::from);
    let values = vec![1.0, 0.0, 3.0, 2.0, 0.5, 0.5, -1.0, 4.0, 9.0, 9.0];
    let vectors = Vectors::from_rows(words.into(), 2, values).unwrap();
    Resources {
        tagger: Some(tagger.unwrap().into()),
        polarity: Some(PolarityLexicon::read(path("polarity.txt")).unwrap().into()),
        emoticons: Some(EmoticonLexicon::read(path("emoticons.txt")).unwrap().into()),
        vectors: Some(vectors.into()),
    }
});

fn extract(tweets: &[&str], resources: &Resources) -> (Extractor, Vocabulary) {
    let tweets: Vec<String> = tweets.iter().map(|&tweet| tweet.into()).collect();
    let (mut extractor, mut strings) = (Extractor::default(), Vocabulary::default());
    extractor.read(Document::Feed(&tweets), Family::ALL, resources, |s| {
        strings.intern(s)
    });
    (extractor, strings)
}

fn numbers(family: Family, tweets: &[&str]) -> Vec<f32> {
    extract(tweets, &RESOURCES)
        .0
        .finding(family)
        .numbers
        .clone()
}

/// A family's sequences, each spelled out without its edges.
fn symbols(family: Family, tweets: &[&str]) -> Vec<String> {
    let (extractor, strings) = extract(tweets, &RESOURCES);
    let name = |&symbol: &u32| match family {
        Family::CoarseNgrams => CoarseTag::ALL[symbol as usize].name(),
        Family::FineNgrams => &RESOURCES.tagger.as_ref().unwrap().fine_names()[symbol as usize],
        Family::PolarityNgrams => POLARITY_NAMES[symbol as usize],
        _ => strings.word(symbol),
    };
    let spell = |sequence: &[u32]| {
        let names: Vec<&str> = sequence.iter().filter(|&&s| s != EDGE).map(name).collect();
        names.join(" ")
    };
    extractor
        .finding(family)
        .symbols
        .iter()
        .map(spell)
        .collect()
}

/// Six cheerful feeds (class 0) and six glum ones (class 1), which differ in every family.
fn feeds() -> (Vec<Vec<String>>, Vec<usize>) {
    let feed = |number: usize| match number % 2 {
        0 => vec![
            format!("@ana the film is very nice, sooo good {number}!! :)"),
            "We walk!".into(),
        ],
        _ => vec![format!(
            "the dog walked in the awful garden {number}? :( #rain"
        )],
    };
    (
        (0..12).map(feed).collect(),
        (0..12).map(|n| n % 2).collect(),
    )
}

fn fit(
    families: &[Family],
    resources: &Resources,
    progress: &Progress,
) -> Result<HandcraftedModel, Error> {
    let (feeds, classes) = feeds();
    let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
    let settings = HandcraftedSettings {
        families: families.to_vec(),
        ..Default::default()
    };
    let context = Context::default().with_progress(progress.clone());
    Ok(settings
        .fit(&Examples::new(documents, classes, 2)?, resources, &context)?
        .model)
}

fn full_model() -> HandcraftedModel {
    fit(Family::ALL, &RESOURCES, &Progress::default()).unwrap()
}

#[test]
fn counts_are_means_over_the_tweets_that_have_text() {
    let tweets = ["@a @b who? #x http://t.co/a", "go!", "", "what? no", "no"];
    assert_eq!(numbers(Family::TokenCount, &tweets), [3.0]);
    assert_eq!(numbers(Family::Mentions, &tweets), [0.5]);
    assert_eq!(numbers(Family::Hashtags, &tweets), [0.25]);
    assert_eq!(numbers(Family::FinalPunctuation, &tweets), [0.25, 0.25]);
}

#[test]
fn words_lemmas_and_tags_make_a_sequence_for_each_tweet() {
    let tweets = ["The dogs walked", "the cats"];
    assert_eq!(
        symbols(Family::WordNgrams, &tweets),
        ["the dogs walked", "the cats"]
    );
    assert_eq!(
        symbols(Family::LemmaNgrams, &tweets),
        ["the dog walk", "the cat"]
    );
    assert_eq!(
        symbols(Family::CoarseNgrams, &tweets),
        ["DET NOUN VERB", "DET NOUN"]
    );
    assert_eq!(
        symbols(Family::FineNgrams, &tweets),
        ["DT NNS VBD", "DT NNS"]
    );
    assert_eq!(
        numbers(Family::CoarseDistribution, &tweets)[CoarseTag::Noun.index()],
        0.4
    );
}

#[test]
fn repetitions_in_links_and_names_do_not_count() {
    let tweets = ["nooooo\n@jaja www.example.com/aaa http://t.co/bbb !!!!"];
    assert_eq!(symbols(Family::Repetitions, &tweets), ["ooo", "!!"]);
}

#[test]
fn the_papers_examples_of_polarity_come_out_as_it_gives_them() {
    assert_eq!(
        symbols(Family::PolarityNgrams, &["all very nice"]),
        ["ABSENT POS POS"]
    );
    assert_eq!(
        symbols(Family::PolarityModifiers, &["The book was not interesting"]),
        ["not_POS"]
    );
}

#[test]
fn a_modifier_reaches_two_tokens_and_never_into_the_next_tweet() {
    let tweets = [
        "They like not the table",
        "It was not in the table",
        "slowly",
        "table",
    ];
    assert_eq!(symbols(Family::PolarityModifiers, &tweets), ["not_NEU"]);
}

#[test]
fn polarities_are_tallied_by_lemma_and_rounded_to_five() {
    let tweets = ["the bad tables", "a nice, awful film"];
    let distribution = symbols(Family::PolarityDistribution, &tweets);
    assert_eq!(distribution, ["POS 15%", "NEG 30%", "NEU 15%"]);
    assert_eq!(symbols(Family::MostFrequentPolarity, &tweets), ["NEG"]);
    assert!(symbols(Family::MostFrequentPolarity, &["the film"]).is_empty());
    assert_eq!(
        symbols(Family::Emoticons, &["a :) b :| c 😢"]),
        ["positive", "negative"]
    );
}

#[test]
fn each_part_of_speech_has_its_mean_vector_or_its_flag() {
    let model = full_model();
    let (extractor, _) = extract(&["The dog walked in the garden"], model.resources());
    let (nouns, adjectives, verbs) = ([2.0, 1.0, 0.0], [0.0, 0.0, 1.0], [-1.0, 4.0, 0.0]);
    assert_eq!(
        extractor.finding(Family::MeanVectors).numbers,
        [nouns, adjectives, verbs].concat()
    );
}

#[test]
fn each_family_alone_tells_the_classes_apart_and_explains_itself() {
    let (feeds, classes) = feeds();
    for &family in Family::ALL {
        let model = fit(&[family], &RESOURCES, &Progress::default()).unwrap();
        let model: HandcraftedModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
        assert_eq!(model.families(), [family]);
        assert_eq!(
            model.resources().vectors.is_some(),
            family == Family::MeanVectors
        );
        for (feed, &class) in feeds.iter().zip(&classes) {
            assert!(
                model.probabilities(Document::Feed(feed))[class] > 0.5,
                "{family}"
            );
        }
        let evidence = model.explain(Document::Feed(&feeds[0]), 0, 1);
        assert!(evidence[0].weight > 0.0, "{family}: {evidence:?}");
    }
}

#[test]
fn evidence_is_named_for_a_reader() {
    let (model, (feeds, _)) = (full_model(), feeds());
    let evidence = model.explain(Document::Feed(&feeds[0]), 0, usize::MAX);
    for name in [
        "lemmas \"be very nice\"",
        "characters \"sooo\"",
        "coarse tags \"<edge> PROPN DET\"",
        "modifier \"very_POS\"",
        "mentions a tweet: 0.50",
        "tweets that end with \"!\": 100%",
        "mean vector of the nouns",
        "no nouns",
    ] {
        assert_eq!(
            evidence.iter().filter(|e| e.feature == name).count(),
            1,
            "{name}"
        );
    }
    assert!(model.explain(Document::Feed(&feeds[0]), 2, 5).is_empty());
}

#[test]
fn training_says_which_families_it_left_out() {
    let notices = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&notices);
    let progress = Progress::new(move |event| {
        if let Event::Notice(notice) = event {
            heard.lock().unwrap().push(notice.to_owned());
        }
        ControlFlow::Continue(())
    });
    let resources = Resources {
        polarity: RESOURCES.polarity.clone(),
        ..Default::default()
    };
    let model = fit(Family::ALL, &resources, &progress).unwrap();
    let notices = notices.lock().unwrap();
    assert!(notices[0].contains("treebank") && notices[1].contains("emoticon lexicon"));
    for family in Family::ALL {
        let is_named = notices.iter().any(|notice| notice.contains(family.name()));
        assert_ne!(is_named, model.families().contains(family), "{family}");
    }
    assert_eq!(model.families().len(), 10);
}

#[test]
fn without_vectors_it_learns_its_own_and_the_same_on_any_number_of_threads() {
    let resources = Resources {
        vectors: None,
        ..RESOURCES.clone()
    };
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| fit(Family::ALL, &resources, &Progress::default()).unwrap())
    });
    assert_eq!(one.resources().vectors.as_ref().unwrap().dimensions(), 32);
    let bytes = to_bytes(&one).unwrap();
    assert!(bytes == to_bytes(&two).unwrap());
    assert!(from_bytes::<HandcraftedModel>(&bytes).unwrap() == one);
}

#[test]
fn tweets_of_one_word_teach_no_vectors_and_training_goes_on_without() {
    let resources = Resources {
        vectors: None,
        ..RESOURCES.clone()
    };
    let documents = ["yes", "yeah", "no", "nope"].map(Document::Tweet);
    let settings = HandcraftedSettings::default();
    let examples = Examples::new(documents, [0, 0, 1, 1], 2).unwrap();
    let fitted = settings.fit(&examples, &resources, &Context::default());
    assert!(
        !fitted
            .unwrap()
            .model
            .families()
            .contains(&Family::MeanVectors)
    );
}

#[test]
fn a_tweet_scores_as_a_feed_of_one_and_odd_texts_stay_finite() {
    let model = full_model();
    let tweet = ["the awful dog :(".to_owned()];
    let probabilities = model.probabilities(Document::Tweet(&tweet[0]));
    assert!(probabilities[1] > 0.5);
    assert_eq!(probabilities, model.probabilities(Document::Feed(&tweet)));
    let long = "@a ".repeat(10_000);
    for odd in [
        Document::Feed(&[]),
        "".into(),
        "¡¿?!".into(),
        long.as_str().into(),
    ] {
        assert!((model.probabilities(odd).iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn impossible_requests_are_errors() {
    let (none, quiet) = (Resources::default(), Progress::default());
    for families in [&[][..], &[Family::LemmaNgrams]] {
        let result = fit(families, &none, &quiet);
        assert!(matches!(
            result,
            Err(Error::Learn(Learn::Setting {
                name: "families",
                ..
            }))
        ));
    }
    let stop = Progress::new(|_| ControlFlow::Break(()));
    assert!(matches!(
        fit(Family::ALL, &none, &stop),
        Err(Error::Learn(Learn::Cancelled(_)))
    ));
    let (settings, blank) = (HandcraftedSettings::default(), [Document::Tweet(" "); 4]);
    assert!(matches!(
        settings.fit(
            &Examples::new(blank, [0, 0, 1, 1], 2).unwrap(),
            &none,
            &Context::default()
        ),
        Err(Error::Learn(Learn::NoText))
    ));
}

#[test]
fn a_file_whose_parts_disagree_is_refused() {
    let damages: [fn(&mut HandcraftedModel); 4] = [
        |model| model.resources.tagger = None,
        |model| model.resources.vectors = None,
        |model| drop(model.columns.pop()),
        |model| model.columns[0].family = Family::FinalPunctuation,
    ];
    for damage in damages {
        let mut model = full_model();
        damage(&mut model);
        assert!(from_bytes::<HandcraftedModel>(&to_bytes(&model).unwrap()).is_err());
    }
}

#[test]
fn families_are_read_by_name() {
    for (index, &family) in Family::ALL.iter().enumerate() {
        assert_eq!(
            (family.name().parse(), family as usize),
            (Ok(family), index)
        );
    }
    assert_eq!("Word_Ngrams".parse(), Ok(Family::WordNgrams));
    let message = "words".parse::<Family>().unwrap_err().to_string();
    assert!(
        message.contains("\"words\"") && message.contains("word-ngrams"),
        "{message}"
    );
}
