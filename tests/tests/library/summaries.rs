//! Messages summed up by author and by target.

use aggro_examples::generated_feeds;
use aggro_profile::authors::{Summarizer, Summary, Unit};
use aggro_profile::corpus::{Account, Message, Time};
use aggro_profile::{Detector, MAX_TWEET_BYTES, NgramConfig};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_refused, two_moods};

const INSULT: &str = "eres un idiota";
const GREETING: &str = "buenos días";

/// `id/name`, where either may be empty.
fn account(both: &str) -> Option<Account> {
    let (id, name) = both.split_once('/').unwrap_or(("", both));
    Account::new(id, name)
}

fn by(author: &str, text: &str) -> Message {
    let mut message = Message::new(text);
    message.author = account(author);
    message
}

fn reply(author: &str, to: &str, text: &str) -> Message {
    let mut message = by(author, text);
    message.reply_to = account(to);
    message
}

fn repost(author: &str, text: &str) -> Message {
    let mut message = by(author, text);
    message.is_repost = true;
    message
}

fn numbered(id: &str, parent: Option<&str>, mut message: Message) -> Message {
    (message.id, message.has_own_id) = (id.to_owned(), true);
    message.reply_to_id = parent.map(str::to_owned);
    message
}

fn summary(messages: &[Message]) -> Summary {
    let mut summarizer = Summarizer::new(Detector::spanish()).unwrap();
    summarizer.read(messages.iter().cloned().map(Ok)).unwrap();
    summarizer.finish()
}

fn names(summary: &Summary) -> Vec<&str> {
    let names = summary.authors.iter().map(|author| author.name.as_deref());
    names.map(|name| name.unwrap_or("nobody")).collect()
}

/// Each target as `name authors attacks`, which must not depend on the messages' order.
#[track_caller]
fn assert_targets(messages: &[Message], expected: &[&str]) {
    for messages in [messages.to_vec(), messages.iter().rev().cloned().collect()] {
        let targets = summary(&messages).targets.into_iter();
        let shown = targets.map(|each| {
            format!(
                "{} {} {}",
                each.name.to_lowercase(),
                each.authors,
                each.attacks
            )
        });
        assert_eq!(shown.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn counts_and_examples_agree_with_the_verdicts() {
    let texts = [
        GREETING,
        INSULT,
        "te voy a matar",
        "pinche imbécil",
        INSULT,
        "qué tonto eres",
        "",
    ];
    let verdicts = Detector::spanish().detect_batch(&texts);
    let mut flagged: Vec<_> = (texts.iter().zip(&verdicts))
        .filter(|(_, each)| each.is_aggressive())
        .collect();
    let threats = verdicts
        .iter()
        .filter(|each| each.flagged_categories().any(|name| name == "threat"));

    let summary = summary(&texts.map(|text| by("ana", text)));
    let (ana, figures) = (&summary.authors[0], &summary.figures);
    assert_eq!(&ana.figures, figures);
    assert_eq!(
        (figures.counts.messages, figures.counts.aggressive),
        (7, flagged.len() as u64)
    );
    assert_eq!(figures.share, Some(flagged.len() as f64 / 7.0));
    assert_eq!(figures.categories["threat"], threats.count() as u64);

    flagged.sort_by(|a, b| b.1.probability().total_cmp(&a.1.probability()));
    flagged.dedup_by_key(|(text, _)| **text);
    let worst = ana.worst.iter().map(|example| &example.text[..]);
    assert!(worst.eq(flagged[..3].iter().map(|(text, _)| **text)));
}

#[test]
fn one_aggressive_message_of_one_does_not_top_the_list() {
    let messages = [
        vec![by("", INSULT); 9],
        vec![by("calm", GREETING); 5],
        vec![by("once", INSULT)],
        vec![by("sometimes", INSULT); 5],
        vec![by("sometimes", GREETING); 95],
        vec![by("often", INSULT); 4],
        vec![by("often", GREETING); 4],
    ];
    let summary = summary(&messages.concat());
    assert_eq!(
        names(&summary),
        ["often", "sometimes", "once", "calm", "nobody"]
    );
}

#[test]
fn reposts_are_not_the_reposters_words() {
    let marked = numbered("1", None, repost("ana", "@luis eres un idiota"));
    let original = numbered("1", None, by("eva", &marked.text));
    let messages = [
        original,
        marked,
        repost("ana", "RT @eva: pinche idiota"),
        repost("ana", "RT @eva: hola"),
    ];
    let summary = summary(&messages);
    let ana = &summary.authors[1];
    let counts = ana.figures.counts;
    assert_eq!(
        (counts.messages, counts.reposts, counts.aggressive_reposts),
        (0, 3, 2)
    );
    assert_eq!((ana.figures.share, ana.worst.len()), (None, 0));
    assert_targets(&messages, &["luis 1 1"]);
}

#[test]
fn foreign_text_is_unjudged_and_widens_the_interval() {
    let foreign = vec![by("ivan", "доброе утро всем друзьям"); 50];
    let ivan = summary(&foreign).figures;
    assert_eq!((ivan.counts.unjudged, ivan.share), (50, None));
    assert_eq!((ivan.interval.low, ivan.interval.high), (0.0, 1.0));

    let ivan = summary(&[foreign, vec![by("ivan", INSULT), by("ivan", GREETING)]].concat()).figures;
    assert_eq!(ivan.share, Some(0.5));
    assert!(ivan.interval.low < 0.02 && ivan.interval.high > 0.98);
}

#[test]
fn a_person_is_one_under_an_id_and_a_handle_in_any_case() {
    let messages = [
        reply("ana", "7/", "qué dices @LUIS, eres un idiota"),
        by("@Ana", "@luis @Luis eres un idiota"),
        reply("1/", "7", INSULT),
        by("1/ANA", GREETING),
        by("eva", "@luis eres un idiota"),
        reply("eva", "7/luis", "@ana buenos días"),
    ];
    assert_targets(&messages, &["luis 2 4"]);
    let summary = summary(&messages);
    assert_eq!(names(&summary), ["ANA", "eva"]);
    assert_eq!(summary.authors[0].figures.counts.messages, 4);
    assert_eq!(summary.targets[0].id.as_deref(), Some("7"));
}

#[test]
fn a_reply_to_a_bare_id_opens_with_its_handle() {
    let opened = reply("1/", "7/", "@luis @eva eres un idiota");
    assert_targets(std::slice::from_ref(&opened), &["eva 1 1", "luis 1 1"]);
    assert_targets(
        &[opened, by("7/beto", GREETING)],
        &["beto 1 1", "eva 1 1", "luis 1 1"],
    );
    let thread = reply("1/", "1/", "@luis eres un idiota");
    assert_targets(&[thread], &["luis 1 1"]);
}

#[test]
fn a_platforms_list_of_mentions_comes_before_the_text() {
    let listing = |listed: &[&str]| {
        let mut message = by("eva", "@luis eres un idiota");
        message
            .mentions
            .extend(listed.iter().filter_map(|both| account(both)));
        message
    };
    let twice = listing(&["7/luis@example.org", "7/luis@example.org"]);
    assert_targets(&[twice], &["luis@example.org 1 1"]);
    assert_targets(
        &[listing(&["did:plc:a/"]), reply("ana", "did:plc:a/", INSULT)],
        &["luis 2 2"],
    );
}

#[test]
fn two_ids_stay_two_people_whatever_their_names() {
    let messages = [by("a/luis", INSULT), by("A/luis", GREETING)];
    assert_eq!(names(&summary(&messages)), ["luis", "luis"]);
}

#[test]
fn no_one_attacks_themselves() {
    let messages = [
        reply("1/ana", "1/", INSULT),
        reply("1/", "Ana", "@ana eres un idiota"),
    ];
    assert_targets(&messages, &[]);
    assert_eq!(summary(&messages).figures.counts.aggressive, 2);
}

#[test]
fn a_reply_to_a_message_attacks_its_author() {
    let messages = [
        numbered("a", None, by("luis", GREETING)),
        numbered("b", Some("a"), by("ana", "u/luis eres un idiota")),
        numbered("c", Some("b"), by("ana", INSULT)),
        numbered("d", Some("absent"), by("ana", "@eva eres un idiota")),
        numbered("e", None, by("", GREETING)),
        numbered("f", Some("e"), by("ana", INSULT)),
    ];
    assert_targets(&messages, &["eva 1 1", "luis 1 1"]);
}

#[test]
fn a_message_given_twice_counts_once_but_one_sent_twice_does_not() {
    let first = numbered("1", None, by("ana", "@luis eres un idiota"));
    let again = numbered("2", None, first.clone());
    let same_id = numbered("2", None, by("eva", &first.text));
    let messages = [first.clone(), again, first, same_id];
    assert_eq!(summary(&messages).duplicates, 1);
    assert_targets(&messages, &["luis 2 3"]);
}

#[test]
fn an_authors_targets_are_bounded_and_the_rest_are_counted() {
    let attack = |first: usize| {
        let handles = (first..first + 50).map(|number| format!("@a{number} "));
        by("ana", &(handles.collect::<String>() + "idiota"))
    };
    let mut summarizer = Summarizer::new(Detector::spanish().denying(["idiota"]).unwrap()).unwrap();
    let starts = (0..10_100).step_by(50).chain([0]);
    summarizer
        .add(&starts.map(attack).collect::<Vec<_>>())
        .unwrap();
    let summary = summarizer.finish();
    assert_eq!(
        (summary.targets.len(), summary.targets[0].attacks),
        (10_000, 2)
    );
    assert_eq!(summary.authors[0].unlisted_attacks, 100);
}

#[test]
fn the_timeline_takes_the_shortest_unit_that_fits() {
    let at = |time: Option<Time>, text| {
        let mut message = by("ana", text);
        message.time = time;
        message
    };
    for (last, unit, periods, start) in [
        (
            "2024-02-29 10:20:59",
            Unit::Minute,
            1,
            "2024-02-29T10:20:00Z",
        ),
        (
            "2024-03-01 09:00:00",
            Unit::Hour,
            24,
            "2024-02-29T10:00:00Z",
        ),
        ("2024-07-27", Unit::Day, 150, "2024-02-29T00:00:00Z"),
        ("2024-07-28", Unit::Week, 22, "2024-02-26T00:00:00Z"),
        ("2029-12-31", Unit::Month, 71, "2024-02-01T00:00:00Z"),
        ("2040-01-01", Unit::Year, 17, "2024-01-01T00:00:00Z"),
    ] {
        let messages = [
            at(last.parse().ok(), INSULT),
            at("2024-02-29 10:20:30".parse().ok(), GREETING),
            at(Time::from_unix_seconds(0), GREETING),
            at(None, GREETING),
        ];
        let timeline = summary(&messages).timeline.unwrap();
        assert_eq!(
            (timeline.unit, timeline.periods.len(), timeline.undated),
            (unit, periods, 2)
        );
        assert_eq!(timeline.periods[0].start.to_string(), start);
        assert_eq!(timeline.periods[periods - 1].counts.aggressive, 1);
    }
    assert_eq!(summary(&[at(None, INSULT)]).timeline, None);
}

#[test]
fn a_profile_is_that_of_the_authors_own_words() {
    let feeds = generated_feeds(6, 1).unwrap();
    let profiler = NgramConfig::new().fit(&feeds).unwrap();
    let mut summarizer = Summarizer::new(Detector::spanish())
        .unwrap()
        .with_profiler(profiler.clone());
    for feed in feeds.feeds() {
        let texts = feed.tweets.iter().map(|text| by(&feed.id, text));
        let messages: Vec<_> = texts.chain([repost(&feed.id, "oferta")]).collect();
        summarizer.add(&messages).unwrap();
    }
    summarizer
        .add(&[by("", "un mensaje de autor desconocido")])
        .unwrap();
    let authors = summarizer.finish().authors;
    assert_eq!(authors.len(), 19);
    for author in authors {
        let feed = feeds
            .feeds()
            .iter()
            .find(|feed| Some(&feed.id) == author.name.as_ref());
        assert_eq!(author.profile, feed.map(|feed| profiler.profile(feed)));
    }
}

#[test]
fn the_page_escapes_every_text_and_stays_small() {
    let hostile = "<script>\"'&";
    let message = |number: usize| {
        let name = format!("{hostile}{number}");
        let text = format!("{INSULT} {hostile}");
        numbered(
            &name,
            None,
            reply(&format!("/{name}"), &format!("/x{name}"), &text),
        )
    };
    let mut summary = summary(&(0..3000).map(message).collect::<Vec<_>>());
    summary.model = hostile.to_owned();
    let page = summary.to_html();
    assert!(!page.contains("<script") && page.contains("idiota &lt;script&gt;&quot;"));
    assert!(page.contains("first 100 of 3000") && page.contains("first 20 of 3000"));
    assert!(page.len() < 100_000, "{}", page.len());
}

#[test]
fn what_cannot_be_summed_up_is_refused() {
    let topics = NgramConfig::new().no_aggression().fit(&two_moods("a", "b"));
    assert_refused(Summarizer::new(topics.unwrap()), &["aggression"]);

    let mut summarizer = Summarizer::new(Detector::spanish()).unwrap();
    let long = numbered("long", None, by("ana", &"a".repeat(MAX_TWEET_BYTES + 1)));
    assert_refused(
        summarizer.add(&[by("ana", INSULT), long]),
        &["\"long\"", "limit"],
    );
    assert!(summarizer.finish().authors.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_target_is_in_the_text_and_is_attacked_once(text in "(u/|[@＠aAñ_. ½🖕\u{200b}-]){0,40}") {
        let detector = Detector::spanish().denying(["idiota"]).unwrap();
        let mut summarizer = Summarizer::new(detector).unwrap();
        summarizer.add(&[by("eva", &format!("{text} idiota"))]).unwrap();
        for target in summarizer.finish().targets {
            prop_assert!(text.contains(&target.name) && target.attacks == 1, "{target:?}");
        }
    }
}
