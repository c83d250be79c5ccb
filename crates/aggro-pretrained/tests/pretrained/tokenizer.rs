use std::fs;
use std::path::Path;

use aggro_pretrained::{Config, Error, ErrorKind, Tokenizer};
use aggro_text::Document;
use serde_json::json;

use crate::{IMITATIONS, assert_fails, copy_of, edited, expected, fixture, ids, open, read_json};

fn read(folder: impl AsRef<Path>) -> Result<Tokenizer, Error> {
    let files = open(folder);
    Tokenizer::read(&files, &Config::read(&files)?)
}

#[test]
fn ids_equal_those_of_transformers_also_from_a_model_file() {
    for name in IMITATIONS {
        let tokenizer = read(fixture(name)).unwrap();
        let restored = Tokenizer::parse(tokenizer.json().into(), 300).unwrap();
        for (text, theirs) in expected::<Vec<(String, Vec<u32>)>>(name, "ids") {
            assert_eq!(ids(&tokenizer, &text), theirs, "{name}: {text:?}");
            assert_eq!(ids(&restored, &text), theirs, "{name}: {text:?}");
        }
    }
}

#[test]
fn no_text_gives_a_mark() {
    for name in IMITATIONS {
        let tokenizer = read(fixture(name)).unwrap();
        let marks = ids(&tokenizer, "");
        let tokens = tokenizer.tokens("<s></s> </s> </ｓ> [CLS] [SEP]").unwrap();
        assert!(tokens.iter().all(|id| !marks.contains(id)), "{name}");
    }
}

#[test]
fn with_no_settings_a_tokenizer_json_is_taken_as_it_stands() {
    for name in ["sharded", "e5"] {
        let copy = copy_of(name);
        fs::remove_file(copy.path().join("tokenizer_config.json")).unwrap();
        let bare = fs::read(copy.path().join("tokenizer.json")).unwrap();
        let bare = Tokenizer::parse(bare, 300).unwrap();
        let text = "Hoy  el niño ";
        assert_eq!(ids(&read(&copy).unwrap(), text), ids(&bare, text));
        assert_ne!(ids(&read(fixture(name)).unwrap(), text), ids(&bare, text));
    }
}

#[test]
fn added_tokens_may_be_in_the_settings() {
    let added: serde_json::Value = read_json(fixture("beto/added_tokens.json"));
    let id = added["@usuario"].as_u64().unwrap() as u32;
    let copy = edited("beto", "tokenizer_config.json", |settings| {
        let token = json!({ "content": "@alguien", "special": true });
        settings["added_tokens_decoder"] = json!({ id.to_string(): token });
    });
    assert_eq!(read(&copy).unwrap().tokens("@alguien").unwrap(), [id]);
}

#[test]
fn a_feed_has_an_end_mark_between_its_tweets() {
    let tokenizer = read(fixture("beto")).unwrap();
    let [_, sol, pan, end] = ids(&tokenizer, "sol pan")[..] else {
        panic!("two words are two tokens");
    };
    let tweets = ["sol", "", "pan sol"].map(String::from);
    let tokens = |limit| tokenizer.document_tokens(Document::Feed(&tweets), limit);
    assert_eq!(tokens(9).unwrap(), [sol, end, pan, sol]);
    assert_eq!(tokens(3).unwrap(), [sol, end, pan]);
}

#[test]
fn a_failure_on_a_text_is_an_error() {
    // This backtracks past the regex engine's limit.
    let copy = edited("robertuito", "tokenizer.json", |definition| {
        let pattern = json!({ "Regex": r"(x+x+)+\1y" });
        definition["normalizer"] = json!({ "type": "Replace", "pattern": pattern, "content": "" });
    });
    let (tokenizer, text) = (read(&copy).unwrap(), "x".repeat(200));
    assert_fails(tokenizer.tokens(&text), ErrorKind::Encoder, "on a text");
}

#[test]
fn a_tokeniser_that_does_not_fit_is_refused() {
    let few = edited("e5", "config.json", |config| {
        config["vocab_size"] = 9.into()
    });
    assert_fails(read(&few), ErrorKind::Encoder, "the encoder has 9 tokens");

    let settings = [
        ("cls_token", "[START]", "no token [START]"),
        ("unk_token", "[WHAT]", "vocab.txt"),
        ("tokenizer_class", "BertweetTokenizer", "BertweetTokenizer"),
        ("do_lower_case", "maybe", "tokenizer_config.json"),
    ];
    for (field, value, words) in settings {
        let copy = edited("beto", "tokenizer_config.json", |all| {
            all[field] = value.into()
        });
        assert_fails(read(&copy), ErrorKind::Encoder, words);
    }
}

#[test]
fn no_damage_to_a_tokenizer_json_is_a_panic() {
    let places = [
        "",
        "/model",
        "/model/vocab",
        "/model/vocab/0",
        "/added_tokens",
        "/added_tokens/0",
        "/normalizer",
        "/normalizer/normalizers/0/precompiled_charsmap",
    ];
    for name in ["sharded", "robertuito", "e5"] {
        for place in places {
            for junk in [json!(7), json!("AAAAAA=="), json!([7])] {
                let mut is_damaged = false;
                let copy = edited(name, "tokenizer.json", |definition| {
                    is_damaged = definition.pointer_mut(place).map(|at| *at = junk).is_some();
                });
                match read(&copy) {
                    Err(error) => assert_eq!(error.kind(), ErrorKind::Encoder),
                    // A class brings its own normaliser.
                    Ok(_) => assert!(!is_damaged || place == "/normalizer", "{name}{place}"),
                }
            }
        }
    }
}
