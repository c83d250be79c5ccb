//! Phrases match by whole tokens, leftmost and longest first.

use aggro_text::Phrases;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn found<'a>(phrases: &[&str], text: &'a str) -> Vec<(&'a str, usize)> {
    let matches = Phrases::new(phrases.iter().copied()).unwrap().find(text);
    matches
        .into_iter()
        .map(|(bytes, place)| (&text[bytes], place))
        .collect()
}

#[test]
fn case_accents_punctuation_and_spacing_do_not_count() {
    let phrases = ["Qué oso", "año", "don't", "🖕", "88", "que, oso"];
    assert_eq!(
        found(&phrases, "¡QUE...\n  óso! ano #AÑO dont 🖕🏽 88 188 qué osos"),
        [
            ("QUE...\n  óso", 0),
            ("#AÑO", 1),
            ("dont", 2),
            ("🖕🏽", 3),
            ("88", 4)
        ]
    );
}

#[test]
fn a_link_or_a_mention_matches_only_itself() {
    let text = "fuera @leo, fuera @ANA, qué https://example.com oso";
    assert_eq!(found(&["fuera @ana", "qué oso"], text), [("fuera @ANA", 0)]);
}

#[test]
fn a_phrase_without_a_word_is_an_error() {
    for phrase in ["", " ¡...! ", ":)", "@ana"] {
        let error = Phrases::new(["hola", phrase]).unwrap_err();
        assert_eq!((error.phrase.as_str(), error.place), (phrase, 1));
    }
    assert_eq!(Phrases::new([" Hola! "]).unwrap().phrases(), [" Hola! "]);
}

/// Trying the long phrase at each token would not finish.
#[test]
fn a_long_near_match_is_read_once() {
    let long = "la ".repeat(50_000);
    let phrases = Phrases::new([format!("{long}fin"), format!("fin {long}"), "la".into()]).unwrap();
    assert_eq!(phrases.find(&long.repeat(2)).len(), 100_000);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matches_are_those_of_a_plain_search(
        phrases in prop::collection::vec("[abc]( [abc]){0,3}", 0..6),
        text in "([abcd] ){0,20}",
    ) {
        let (mut expected, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let fitting = phrases.iter().enumerate().filter(|(_, phrase)| text[at..].starts_with(*phrase));
            let longest = fitting.rev().max_by_key(|(_, phrase)| phrase.len());
            expected.extend(longest.map(|(place, phrase)| (at..at + phrase.len(), place)));
            at += longest.map_or(1, |(_, phrase)| phrase.len()) + 1;
        }
        prop_assert_eq!(Phrases::new(phrases).unwrap().find(&text), expected);
    }
}
