use aggro_linguistics::{EmoticonLexicon, Polarity, PolarityLexicon, Sentiment};
use aggro_store::{from_bytes, to_bytes};
use aggro_text::Tokenizer;
use proptest::prelude::*;

use crate::{assert_refused, file, resaved, seeded};

const POLARITY: &str = include_str!("../fixtures/polarity.txt");
const EMOTICONS: &str = include_str!("../fixtures/emoticons.txt");

fn polarity() -> PolarityLexicon {
    PolarityLexicon::read(file(POLARITY)).unwrap()
}

fn emoticons() -> EmoticonLexicon {
    EmoticonLexicon::read(file(EMOTICONS)).unwrap()
}

fn quoted(table: &str) -> String {
    table
        .lines()
        .map(|line| format!("\"{}\"\n", line.replace('\t', "\"\t\"")))
        .collect()
}

fn scores(lexicon: &EmoticonLexicon, text: &str) -> Vec<f32> {
    lexicon.scores(&Tokenizer::Tweet.tokenize(text)).collect()
}

#[test]
fn a_second_sense_weighs_half_of_the_first() {
    let good = polarity().get("good").unwrap();
    assert_eq!(
        good,
        Polarity {
            positive: 0.5,
            negative: 0.125
        }
    );
    assert_eq!(good.objective(), 0.375);
}

#[test]
fn words_take_the_side_that_leads() {
    let lexicon = polarity();
    let sentiment = |word| lexicon.get(word).map(Polarity::sentiment);
    assert_eq!(sentiment("nice"), Some(Sentiment::Positive));
    assert_eq!(sentiment("awful"), Some(Sentiment::Negative));
    assert_eq!(sentiment("dining_table"), Some(Sentiment::Neutral));
    assert_eq!(sentiment("chair"), None);
    assert_eq!(lexicon.len(), 8);
}

#[test]
fn resaved_lexicons_read_the_same() {
    for content in resaved(POLARITY) {
        assert_eq!(PolarityLexicon::read(file(content)).unwrap(), polarity());
    }
    for content in [
        POLARITY.replace("# POS", "POS"),
        POLARITY.replace("0.", "0,"),
        quoted(POLARITY),
    ] {
        assert_eq!(PolarityLexicon::read(file(content)).unwrap(), polarity());
    }
    let edited = [
        EMOTICONS.replace('\t', "  "),
        EMOTICONS.replace("-2", "−2,0"),
        format!("# Faces\n{EMOTICONS}"),
        quoted(EMOTICONS),
    ];
    for content in resaved(EMOTICONS).into_iter().chain(edited.map(Into::into)) {
        assert_eq!(EmoticonLexicon::read(file(content)).unwrap(), emoticons());
    }
}

#[test]
fn a_bad_polarity_file_is_refused_with_its_line_and_cause() {
    for (content, wanted) in [
        ("# only a comment\n", "holds no entry"),
        (
            "\na,1,0.5,0,good#1,gloss\n",
            "line 2: expected SentiWordNet's tab-separated",
        ),
        ("a\t1\t1.5\t0\tgood#1\n", "line 1: PosScore is \"1.5\""),
        ("a\t1\t0\tNaN\tgood#1\n", "NegScore is \"NaN\""),
        ("a\t1\t0\t0\tgood\n", "the term \"good\""),
        ("a\t1\t0\t0\tgood#0\n", "the term \"good#0\""),
        ("a\t1\t0\t0\t\tgloss\n", "SynsetTerms is empty"),
    ] {
        assert_refused(PolarityLexicon::read(file(content)), wanted);
    }
    assert_refused(
        PolarityLexicon::read("no-such-lexicon.txt"),
        "no-such-lexicon.txt",
    );
}

#[test]
fn a_bad_emoticon_file_is_refused_with_its_line_and_cause() {
    for (content, wanted) in [
        ("\n", "holds no entry"),
        (
            ":)\t2\n:(\n",
            "line 2: expected an emoticon, a tab and its score",
        ),
        (":)\tinf\n", "line 1"),
        (":)\t2\t0.5\n", "line 1"),
        ("\u{200b}\t2\n", "makes 0 tokens"),
    ] {
        assert_refused(EmoticonLexicon::read(file(content)), wanted);
    }
}

#[test]
fn emoticons_are_found_as_the_tokeniser_writes_them() {
    let lexicon = emoticons();
    assert_eq!(
        scores(&lexicon, "hola :) adiós😢 <3 :|"),
        [2.0, -3.0, 3.0, 0.0]
    );
    assert!(scores(&lexicon, "nothing: (here) http://t.co/a").is_empty());
    assert_eq!(
        lexicon.get(":P"),
        Some(2.0),
        "`:P` and `:p` share their mean"
    );
    assert_eq!(lexicon.len(), 7);
}

#[test]
fn an_entry_of_several_tokens_must_be_written_together() {
    let lexicon = emoticons();
    assert_eq!(scores(&lexicon, "~* ~*~ :("), [1.0, -2.0]);
    assert!(scores(&lexicon, "~ * ~").is_empty());
}

#[test]
fn lexicons_survive_a_model_file() {
    assert_eq!(
        from_bytes::<PolarityLexicon>(&to_bytes(&polarity()).unwrap()).unwrap(),
        polarity()
    );
    let bytes = to_bytes(&emoticons()).unwrap();
    assert_eq!(from_bytes::<EmoticonLexicon>(&bytes).unwrap(), emoticons());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn written_polarities_read_back(
        words in prop::collection::btree_map("[a-zñ_#-]{1,8}", (0..=4u8, 0..=4u8, 1..9u8), 1..12),
    ) {
        let eighths = |steps: u8| f32::from(steps) / 8.0;
        let lines = words.iter().map(|(word, &(positive, negative, sense))| {
            format!("n\t1\t{}\t{}\t{word}#{sense}\tgloss\n", eighths(positive), eighths(negative))
        });
        let lexicon = PolarityLexicon::read(file(lines.collect::<String>())).unwrap();
        prop_assert_eq!(lexicon.len(), words.len());
        for (word, &(positive, negative, _)) in &words {
            let wanted = Polarity { positive: eighths(positive), negative: eighths(negative) };
            prop_assert_eq!(lexicon.get(word), Some(wanted));
        }
    }

    #[test]
    fn any_emoticon_is_found_in_a_tweet(emoticon in "[!-~♥😢]{1,6}", score in -5..=5i8) {
        let lexicon = EmoticonLexicon::read(file(format!("{emoticon}\t{score}\n"))).unwrap();
        prop_assert_eq!(scores(&lexicon, &format!("ñandú {emoticon} ñandú")), [f32::from(score)]);
    }

    #[test]
    fn noise_gives_a_lexicon_or_an_error_that_names_the_file(noise in "[a:)#01.\t\n\r ñ]{0,60}") {
        let file = file(noise);
        let sizes = [
            PolarityLexicon::read(&file).map(|lexicon| lexicon.len()),
            EmoticonLexicon::read(&file).map(|lexicon| lexicon.len()),
        ];
        for size in sizes {
            match size {
                Ok(size) => prop_assert!(size > 0),
                Err(error) => prop_assert!(error.to_string().contains(file.path().to_str().unwrap())),
            }
        }
    }
}
