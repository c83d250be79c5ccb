//! The default profiler of bots, on feeds that are unlike its corpus and on posting times.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::LazyLock;

use aggro_ensemble::{Export, Selection, Treatment};
use aggro_examples::generated_feeds;
use aggro_profile::{
    Abstention, BestConfig, Feed, Feeds, Folds, Profile, Profiler, ReadOptions, Record,
};

use crate::models::timed_feeds;
use crate::notices_of;

const NAMELESS: Export = Export {
    mentions: Treatment::Removed,
    ..Export::WHOLE
};
const MASKED: Export = Export {
    mentions: Treatment::Masked,
    links: Treatment::Masked,
    ..Export::WHOLE
};

const fn only(selection: Selection) -> Export {
    Export {
        selection,
        ..Export::WHOLE
    }
}

/// Generated feeds with a real name and link in place of each placeholder.
pub fn unmasked_feeds(each: usize, seed: u64) -> Feeds {
    let feeds = generated_feeds(each, seed).unwrap();
    let unmask = |tweet: &String| {
        tweet
            .replace("@USUARIO", "@ana")
            .replace("<URL>", "https://example.com/a")
    };
    let unmask = |feed: &Feed| Feed::new(&feed.id, feed.tweets.iter().map(unmask));
    Feeds::new(feeds.feeds().iter().map(unmask).zip(feeds.labels()))
}

/// As in PAN 2019, the humans retweet and answer, and the bots always link.
fn corpus(each: usize, seed: u64) -> Vec<(Feed, &'static str)> {
    let feeds = unmasked_feeds(each, seed);
    let dress = |(place, tweet): (usize, &String)| match place % 4 {
        0 => format!("RT @cuenta{}: {tweet}", tweet.len()),
        1 => format!("@amiga{} {tweet}", tweet.len()),
        2 => format!("{tweet} https://example.com/{}", tweet.len()),
        _ => tweet.clone(),
    };
    let author = |(feed, label): (&Feed, &String)| match label.as_str() {
        "bot" => (feed.clone(), "bot"),
        _ => (
            Feed::new(&feed.id, feed.tweets.iter().enumerate().map(dress)),
            "human",
        ),
    };
    feeds
        .feeds()
        .iter()
        .zip(feeds.labels())
        .map(author)
        .collect()
}

static PROFILER: LazyLock<Profiler> =
    LazyLock::new(|| BestConfig::new().fit(&Feeds::new(corpus(30, 1))).unwrap());

/// Those of twenty new humans.
fn profiles_of_humans(export: Export) -> Vec<Profile> {
    let humans = corpus(10, 2)
        .into_iter()
        .filter(|(_, label)| *label == "human");
    let profile =
        |(feed, _): (Feed, _)| PROFILER.profile(&Feed::new("", export.apply(&feed.tweets)));
    humans.map(profile).collect()
}

fn count(profiles: &[Profile], label: &str) -> usize {
    let labelled = profiles.iter().filter(|each| each.label() == Some(label));
    labelled.count()
}

#[test]
fn humans_of_another_corpus_are_not_called_bots() {
    for profile in profiles_of_humans(MASKED) {
        assert_eq!(profile.abstention(), Some(Abstention::Masked));
    }
    let english = [
        "My sister got us the last two seats for the game, and I am so glad.",
        "Why is it that the bus is only on time when I am not?",
        "We had to eat out, as the oven gave up at six.",
    ];
    let profile = PROFILER.profile(&Feed::new("", english));
    assert_eq!(profile.abstention(), Some(Abstention::OtherLanguage));
}

#[test]
fn humans_with_rt_and_mentions_removed_are_human() {
    assert_eq!(count(&profiles_of_humans(NAMELESS), "human"), 20);
}

#[test]
fn humans_cut_to_their_retweets_or_links_are_not_called_bots() {
    for selection in [Selection::Retweets, Selection::Links] {
        let profiles = profiles_of_humans(only(selection));
        assert_eq!(count(&profiles, "bot"), 0);
        assert!(count(&profiles, "human") >= 15);
    }
}

#[test]
fn one_greeting_gets_no_label() {
    let profile = PROFILER.profile(&Feed::new("", ["¡Hola, buenos días a todos!"]));
    assert_eq!(profile.abstention(), Some(Abstention::TooLittleText));
}

#[test]
fn a_template_with_no_punctuation_is_not_taken_for_stripped_text() {
    let advert = "la mejor oferta de la semana es para los que no se van de casa";
    let profile = PROFILER.profile(&Feed::new("", [advert; 12]));
    assert_eq!(profile.abstention(), None);
}

fn untimed(feeds: &Feeds, loses_times: impl Fn(&str) -> bool) -> Feeds {
    let strip = |(feed, label): (&Feed, &String)| match loses_times(label) {
        true => (feed.clone().with_times([]), label.clone()),
        false => (feed.clone(), label.clone()),
    };
    Feeds::new(feeds.feeds().iter().zip(feeds.labels()).map(strip))
}

#[test]
fn posting_times_tell_what_the_text_does_not_and_feeds_without_are_still_served() {
    let (known, new) = (timed_feeds(20, 1).unwrap(), timed_feeds(10, 2).unwrap());
    let profiler = BestConfig::new().fit(&known).unwrap();
    let profiler = Profiler::from_bytes(&profiler.as_model().to_bytes().unwrap()).unwrap();
    assert!(profiler.evaluate(&new).unwrap().accuracy > 0.9);
    let evidence = profiler.explain(&new.feeds()[0], 3);
    assert!(
        evidence
            .iter()
            .any(|each| each.feature.contains("post") && each.weight > 0.0)
    );

    let of_text = BestConfig::new().fit(&untimed(&known, |_| true)).unwrap();
    assert!(of_text.evaluate(&new).unwrap().accuracy < 0.8);
    let new = untimed(&new, |_| true);
    assert_eq!(
        profiler.profile_batch(new.feeds()),
        of_text.profile_batch(new.feeds())
    );
}

#[test]
fn times_that_only_one_label_has_are_left_out_with_a_notice() {
    let feeds = untimed(&timed_feeds(6, 1).unwrap(), |label| label == "human");
    let notices = notices_of(|progress| {
        let profiler = BestConfig::new().progress(progress).fit(&feeds).unwrap();
        assert_eq!(profiler.as_model().summary().details["reads_times"], false);
    });
    assert!(notices.contains("posting times are left out"), "{notices}");
}

fn corpus_path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("AGGRO_DATA").expect("AGGRO_DATA is not set")).join(name)
}

/// Those whose ids are among `bots` are bots.
fn labelled(records: impl Iterator<Item = Result<Record, impl Debug>>, bots: &str) -> Feeds {
    Feeds::new(records.map(|record| match record {
        Ok(Record::Feed(feed)) if bots.contains(&feed.id) => (feed, "bot"),
        Ok(Record::Feed(feed)) => (feed, "human"),
        other => panic!("{other:?}"),
    }))
}

fn botornot() -> Feeds {
    let bots = std::fs::read_to_string(corpus_path("botornot/dataset.bots.30.txt")).unwrap();
    let mut posts = ReadOptions::new().author_column("author_id");
    posts.records_key = Some("posts".into());
    let path = corpus_path("botornot/dataset.posts&users.30.json");
    labelled(posts.records(path).unwrap(), &bots)
}

#[test]
#[ignore = "needs AGGRO_DATA"]
fn posting_times_help_on_botornot() {
    let timed = botornot();
    let accuracy = |feeds: &Feeds| {
        let of_seed = |seed| {
            let config = BestConfig::new().seed(seed);
            let figures = config
                .cross_validate(feeds, Folds::default())
                .unwrap()
                .pooled;
            println!("{:.4} {:.4}", figures.accuracy, figures.calibration_error);
            figures.accuracy
        };
        (0..3).map(of_seed).sum::<f64>() / 3.0
    };
    assert!(accuracy(&timed) > accuracy(&untimed(&timed, |_| true)));
}

/// Prints a row of the table in `docs/profiler.md`. Gives the shares of all feeds that are
/// answered, of the answers that are right on bot or human, and of the humans called bots.
fn measure(name: &str, profiler: &Profiler, feeds: &Feeds) -> [f64; 3] {
    let profiles = profiler.profile_batch(feeds.feeds());
    let pairs = (profiles.iter().zip(feeds.labels()))
        .map(|(profile, truth)| (profile.label().map(|label| label == "bot"), truth == "bot"));
    let count = |test: fn(&(Option<bool>, bool)) -> bool| pairs.clone().filter(test).count() as f64;
    let answered = count(|(answer, _)| answer.is_some());
    let shares = [
        answered / feeds.len() as f64,
        count(|&(answer, is_bot)| answer == Some(is_bot)) / answered,
        count(|&pair| pair == (Some(true), false)) / count(|(_, is_bot)| !is_bot),
    ];
    println!("{name}: {} feeds, {shares:.4?}", feeds.len());
    shares
}

#[test]
#[ignore = "needs AGGRO_DATA"]
fn trained_on_pan_it_calls_few_humans_bots_in_other_exports_and_corpora() {
    let pan = |truth| {
        ReadOptions::new()
            .labels(truth)
            .read_feeds(corpus_path("pan19-en"))
    };
    let profiler = BestConfig::new()
        .fit(&pan("truth-train.txt").unwrap())
        .unwrap();
    let dev = pan("truth-dev.txt").unwrap();
    let view = |name: &str, export: Export, tweets: usize| {
        let cut = |feed: &Feed| Feed::new(&feed.id, export.apply(feed.tweets.iter().take(tweets)));
        let pairs = dev.feeds().iter().map(cut).zip(dev.labels());
        let feeds = Feeds::new(pairs.filter(|(feed, _)| feed.has_text()));
        if tweets < 100 || export == Export::WHOLE {
            let figures = profiler.evaluate(&feeds).unwrap();
            println!(
                "{name}: {:.4?}, calibration error {:.4}",
                figures.pan, figures.calibration_error
            );
        }
        measure(name, &profiler, &feeds)
    };
    let whole = view("whole", Export::WHOLE, 100);
    let nameless = view("RT and mentions removed", NAMELESS, 100);
    let shuffled = Export {
        shuffles: true,
        ..Export::WHOLE
    };
    let mut others = vec![
        view("no retweets", only(Selection::Own), 100),
        view("only retweets", only(Selection::Retweets), 100),
        view("only tweets with links", only(Selection::Links), 100),
        view("shuffled", shuffled, 100),
    ];
    view("links removed too", Export::BARE, 100);
    view("10 tweets", Export::WHOLE, 10);
    view("3 tweets", Export::WHOLE, 3);

    let politicians = (ReadOptions::new().author_column("label"))
        .records(corpus_path("politices/development.csv"))
        .unwrap();
    for (name, feeds) in [
        ("botornot", botornot()),
        ("politices", labelled(politicians, "")),
    ] {
        others.push(measure(name, &profiler, &feeds));
        measure(
            "the same, made to answer",
            &profiler.clone().answering_unfamiliar(),
            &feeds,
        );
    }
    assert!(whole[0] >= 0.97 && nameless[0] >= 0.9 && nameless[1] >= 0.88);
    assert!(others.iter().all(|[.., wronged]| *wronged <= 0.1));
}
