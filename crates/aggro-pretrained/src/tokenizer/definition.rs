//! Makes one tokenizer.json of an encoder's files, with the rules that transformers would use.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::settings::{Class, Settings};
use crate::config::CONFIG_FILE;
use crate::{Error, Family, Files};

/// The definition, and the file that most of it comes from.
pub(super) fn read(files: &Files, family: Family) -> Result<(PathBuf, Value), Error> {
    let settings_file = files.text("tokenizer_config.json")?;
    let mut settings = match &settings_file {
        Some(file) => file.json()?,
        None => Settings::default(),
    };
    if settings.tokenizer_class.is_none()
        && let Some(config) = files.text(CONFIG_FILE)?
    {
        let config: Value = config.json()?;
        settings.tokenizer_class = config["tokenizer_class"].as_str().map(String::from);
    }
    let mut class = settings.class(family);

    let (path, mut definition) = match files.text("tokenizer.json")? {
        Some(file) => {
            let definition = Value::Object(file.json()?);
            // A class's rules would ruin a vocabulary of another kind.
            let kind = model_type(&definition["model"]);
            class = class.filter(|class| settings_file.is_some() && Some(class.model()) == kind);
            (file.path, definition)
        }
        None => from_vocabulary(files, class, &settings)?,
    };
    if let Some(class) = class {
        set_rules(&mut definition, class, &settings).map_err(|why| Error::damaged(&path, why))?;
    }
    hide_marks(&mut definition, &settings);
    // Texts are neither decoded, padded nor cut here.
    for unused in ["decoder", "padding", "truncation"] {
        definition[unused] = Value::Null;
    }
    Ok((path, definition))
}

/// Older files leave the type out.
fn model_type(model: &Value) -> Option<&str> {
    let told = [
        ("merges", "BPE"),
        ("continuing_subword_prefix", "WordPiece"),
        ("unk_id", "Unigram"),
    ];
    let told = told.into_iter().find(|(key, _)| model.get(key).is_some());
    model["type"].as_str().or(told.map(|(_, kind)| kind))
}

/// A definition with tokens and no rules, from the files that came before tokenizer.json.
fn from_vocabulary(
    files: &Files,
    class: Option<Class>,
    settings: &Settings,
) -> Result<(PathBuf, Value), Error> {
    let needed = |name| {
        let missing = || files.missing(&format!("tokenizer.json or {name}"));
        files.text(name)?.ok_or_else(missing)
    };
    let (path, model) = match class {
        Some(Class::Bert) => {
            let file = needed("vocab.txt")?;
            let tokens = file.text.lines().map(|line| line.trim_end().to_owned());
            let vocab: Map<_, _> = tokens.zip((0_u32..).map(Value::from)).collect();
            (file.path, json!({ "type": "WordPiece", "vocab": vocab }))
        }
        Some(Class::Roberta) => {
            let (file, merges) = (needed("vocab.json")?, needed("merges.txt")?);
            let merges = merges.text.lines().filter(|line| !line.is_empty());
            let (vocab, merges): (Map<_, _>, Vec<_>) = (file.json()?, merges.collect());
            let model = json!({ "type": "BPE", "vocab": vocab, "merges": merges });
            (file.path, model)
        }
        _ => {
            let class = settings.tokenizer_class.as_deref();
            let class = class.unwrap_or("SentencePiece tokeniser");
            return Err(files.missing(&format!("tokenizer.json for its {class}")));
        }
    };
    let added = added_tokens(files, settings)?;
    Ok((path, json!({ "model": model, "added_tokens": added })))
}

/// The tokens that were added to a vocabulary, in the order of their ids.
fn added_tokens(files: &Files, settings: &Settings) -> Result<Vec<Value>, Error> {
    let mut tokens = settings.added_tokens_decoder.clone().unwrap_or_default();
    if settings.added_tokens_decoder.is_none()
        && let Some(file) = files.text("added_tokens.json")?
    {
        for (content, id) in file.json::<BTreeMap<String, u32>>()? {
            tokens.insert(id, Map::from_iter([("content".into(), content.into())]));
        }
    }
    let complete = |(id, fields): (u32, Map<String, Value>)| {
        let mut token = json!({
            "id": id, "single_word": false, "lstrip": false, "rstrip": false,
            "normalized": true, "special": false,
        });
        for (name, value) in fields {
            token[name] = value;
        }
        token
    };
    Ok(tokens.into_iter().map(complete).collect())
}

/// Puts the class's rules in place of the file's.
fn set_rules(definition: &mut Value, class: Class, settings: &Settings) -> Result<(), String> {
    let (normalizer, pre_tokenizer) = match class {
        Class::Bert => {
            let model = &mut definition["model"];
            model["unk_token"] = settings.mark("unk_token", class).into();
            model["continuing_subword_prefix"] = "##".into();
            model["max_input_chars_per_word"] = 100.into();
            let normalizer = json!({
                "type": "BertNormalizer",
                "clean_text": true,
                "handle_chinese_chars": settings.tokenize_chinese_chars.unwrap_or(true),
                "strip_accents": settings.strip_accents,
                "lowercase": settings.do_lower_case.unwrap_or(true),
            });
            (normalizer, json!({ "type": "BertPreTokenizer" }))
        }
        Class::Roberta => {
            let space = settings.add_prefix_space.unwrap_or(false);
            let bytes = json!({ "type": "ByteLevel", "add_prefix_space": space });
            (Value::Null, bytes)
        }
        Class::SentencePiece => {
            let normalizer = &definition["normalizer"];
            let steps = normalizer["normalizers"].as_array().into_iter().flatten();
            let mut steps = steps.chain([normalizer]);
            let character_map = steps.find(|step| step["type"] == "Precompiled");
            let space = settings.add_prefix_space.unwrap_or(true);
            let scheme = if space { "always" } else { "never" };
            let words = json!({ "type": "Sequence", "pretokenizers": [
                { "type": "WhitespaceSplit" },
                { "type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme },
            ]});
            (character_map.cloned().unwrap_or_default(), words)
        }
    };
    let [start, end] = match class {
        Class::SentencePiece => ["bos_token", "eos_token"],
        _ => ["cls_token", "sep_token"],
    }
    .map(|field| {
        let mark = settings.mark(field, class);
        let id = id_of(definition, mark).ok_or_else(|| format!("it has no token {mark}"));
        id.map(|id| json!([mark, id]))
    });
    definition["post_processor"] = json!({ "type": "BertProcessing", "cls": start?, "sep": end? });
    definition["normalizer"] = normalizer;
    definition["pre_tokenizer"] = pre_tokenizer;
    Ok(())
}

fn id_of(definition: &Value, token: &str) -> Option<u64> {
    let in_vocabulary = match &definition["model"]["vocab"] {
        Value::Array(pieces) => pieces
            .iter()
            .position(|piece| piece[0] == token)
            .map(|id| id as u64),
        ids => ids[token].as_u64(),
    };
    in_vocabulary.or_else(|| {
        let mut added = definition["added_tokens"].as_array()?.iter();
        added.find(|added| added["content"] == token)?["id"].as_u64()
    })
}

/// Keeps any text from giving a mark. Other special tokens, such as one for every user's name, are
/// there to be found in the text.
fn hide_marks(definition: &mut Value, settings: &Settings) {
    // A unigram model would find `</s>` among its own pieces. Its input never holds a space.
    let hidden = |token: &Value| {
        let mark = token.as_str().filter(|token| settings.is_mark(token));
        mark.map(|mark| Value::from(format!(" {mark}")))
    };
    let pieces = definition.pointer_mut("/model/vocab");
    let pieces = pieces.and_then(Value::as_array_mut);
    let is_unigram = pieces.is_some();
    for piece in pieces.into_iter().flatten() {
        if let Some(mark) = hidden(&piece[0]) {
            piece[0] = mark;
        }
    }
    let added = definition.get_mut("added_tokens");
    for token in added.and_then(Value::as_array_mut).into_iter().flatten() {
        let mark = hidden(&token["content"]);
        if let Some(token) = token.as_object_mut() {
            token.insert("special".into(), mark.is_some().into());
            token.extend(
                mark.filter(|_| is_unigram)
                    .map(|mark| ("content".into(), mark)),
            );
        }
    }
}
