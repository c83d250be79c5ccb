//! JSON of every shape.

use std::io::{self, Cursor, Read};

use aggro_corpus::{MAX_JSON_DEPTH, MAX_RECORD_BYTES, ReadOptions, Result};
use proptest::prelude::*;
use serde_json::json;

use crate::{Trickle, assert_error, brief, described, messages, read_messages, seeded};

#[test]
fn every_shape_gives_the_same_records_named_or_piped() {
    let (a, b) = (r#"{"id":7,"text":"a ]}"}"#, r#"{"id":8,"text":"\"b"}"#);
    for source in [
        format!("\n\n{a}\r\n\r\n{b}"),
        format!("\u{FEFF}{a}\n\u{FEFF}{b}\n"),
        format!("{a}{b}"),
        format!("[{a},{b}]"),
        format!("[\n{a},\n{b}\n]\n"),
        format!("[{a}]\n[{b}]\n"),
        format!("[[{a}],[{b}]]"),
        format!("{{\"data\": [\n{a},\n{b}\n], \"meta\": {{\"next\": NaN}}}}"),
        format!(r#"{{"message":"ok","results":[{a},{b}]}}"#),
        // pandas' orientations: columns, split and index; and a dictionary of lists.
        r#"{"id":{"3":7,"5":8},"text":{"3":"a ]}","5":"\"b"}}"#.to_owned(),
        r#"{"columns":["id","text"],"index":[0,1],"data":[[7,"a ]}"],[8,"\"b"]]}"#.to_owned(),
        format!(r#"{{"0":{a},"1":{b}}}"#),
        format!(r#"{{"x":{a},"y":{b}}}"#),
        r#"{"id":[7,8],"text":["a ]}","\"b"]}"#.to_owned(),
    ] {
        for name in ["a.json", "input"] {
            assert_eq!(
                brief(&messages(name, &source).unwrap()),
                ["7|a ]}", "8|\"b"],
                "{source}"
            );
        }
    }
}

#[test]
fn dotted_paths_reach_keys_and_lists() {
    let source = r#"{"out":{"hits":[
        {"record":{"said":"uno","tags":["x"]},"by":{"nick":"ana"},"a.b":1},
        {"record":{"said":"dos"},"by":{"nick":"beto"},"late":true}]}}"#;
    assert_error(
        messages("a.json", source),
        &["name the text column", "\"out\""],
    );
    let mut options = ReadOptions::new()
        .records_key("out.hits")
        .text_column("record.said")
        .author_column("by.nick");
    options.kept_columns = ["record.tags", "record.tags.0", "a.b", "late", "typo"]
        .map(String::from)
        .into();
    let (found, notices) = read_messages(&options, "input", source).unwrap();
    assert_eq!(described(&found), ["1|ana||||uno", "2|beto||||dos"]);
    assert_eq!(found[0].kept, ["[\"x\"]", "x", "1", "", ""]);
    assert_eq!(found[1].kept, ["", "", "", "true", ""]);
    assert!(notices.ends_with("no record has \"typo\""), "{notices}");
    assert_error(
        read_messages(&options, "input", source.replace("\"said\":\"dos\"", "")),
        &["line 3", "\"record.said\" is missing"],
    );
}

#[test]
fn keys_that_only_later_records_have_are_read() {
    let source = r#"{"text":"a","user":{"id":1,"username":"ana"}}
{"text":"b","user":"beto","in_reply_to_user":"ana","date":"2024-03-05","is_retweet":false}"#;
    assert_eq!(
        described(&messages("a.jsonl", source).unwrap()),
        ["1|ana/1||||a", "2|beto|2024-03-05T00:00:00Z|ana||b"]
    );
}

#[test]
fn a_named_object_stands_for_its_account() {
    let source = r#"{"text":"a","by":{"id":1,"name":"Ana López","username":"ana"}}
{"text":"b","by":{"id":2,"username":null}}"#;
    let (found, _) =
        read_messages(&ReadOptions::new().author_column("by"), "a.jsonl", source).unwrap();
    assert_eq!(described(&found), ["1|ana||||a", "2|2||||b"]);
}

#[test]
fn records_inside_a_message_are_not_dropped_in_silence() {
    let source = r#"{"text":"a","tags":[{"text":"x"}],"comments":[{"text":"b"},{"text":"c"}]}"#;
    let (found, notices) = read_messages(&ReadOptions::new(), "a.json", source).unwrap();
    assert_eq!(brief(&found), ["1|a"]);
    assert!(
        notices.ends_with("1, the first \"comments\" on line 1"),
        "{notices}"
    );
    let options = ReadOptions::new().records_key("comments");
    let (found, notices) = read_messages(&options, "a.json", source).unwrap();
    assert_eq!(brief(&found), ["1|b", "2|c"]);
    assert_eq!(notices, "");
}

#[test]
fn half_an_emoji_is_no_error() {
    let source = r#"{"text":"idiota \ud83d","\udc00":{"bio":"\ude00\ud83d"}}
{"text":"\ud83d\ude00 \ud83d\n"}"#;
    assert_eq!(
        brief(&messages("input", source).unwrap()),
        ["1|idiota \u{FFFD}", "2|😀 \u{FFFD}\n"]
    );
}

#[test]
fn long_integer_ids_are_exact() {
    let line = |last| {
        format!(
            "{{\"id\":12345678901234567890123{last},\"author\":99999999999999999999999{last},\"text\":\"a\"}}\n"
        )
    };
    let found = messages("a.jsonl", line(1) + &line(2)).unwrap();
    assert_eq!(
        described(&found)[1],
        "123456789012345678901232|999999999999999999999992||||a"
    );
}

#[test]
fn a_document_that_is_broken_or_cut_is_an_error_that_names_the_line() {
    for (source, line) in [
        ("[\n{\"text\":\"a\"},\n{\"text\":\"b\"}\n", "line 4"),
        ("[\n{\"text\":\"a\"},\n{\"text\":\"b", "line 3"),
        (
            "{\"data\":[\n{\"text\":\"a\"},\n{\"text\" \"b\"}]}",
            "line 3",
        ),
        ("{\"data\":[\n{\"text\":\"a\"},\n7]}", "line 3"),
        ("{'text': 'a'}\n", "line 1"),
    ] {
        assert_error(messages("input", source), &[line, "JSON"]);
    }
    // Past an open string, a hashtag's `text` could pass for a record.
    let lost = "[\n{\n\"text\":\"a,\n\"tags\":[\n{\"text\":\"x\"}\n]}]";
    assert_error(
        read_messages(&ReadOptions::new().skip_bad_rows(true), "a.json", lost),
        &["line 2"],
    );
}

#[test]
fn nesting_and_endless_values_are_refused_at_their_limits() {
    let nested = |depth: usize| {
        format!(
            "{{\"text\":\"a\",\"x\":{}{}}}",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert!(messages("input", nested(MAX_JSON_DEPTH - 1)).is_ok());
    assert_error(messages("input", nested(MAX_JSON_DEPTH)), &["128 levels"]);
    for (start, endless, cause) in [
        ("", b'[', "levels"),
        ("{\"a\":", b'[', "MiB"),
        ("{\"text\":\"", b'a', "16 MiB"),
    ] {
        let pipe = start.as_bytes().chain(io::repeat(endless));
        assert_error(ReadOptions::new().messages_from(pipe, "a.json"), &[cause]);
    }
}

#[test]
fn a_list_too_long_to_hold_is_streamed_from_inside_its_object() {
    let record = format!("{{\"text\":\"{}\"}},\n", "a".repeat(1 << 20));
    let count = MAX_RECORD_BYTES / record.len() + 2;
    let list = format!("[{}{{\"text\":\"fin\"}}]", record.repeat(count));
    for (options, source) in [
        (
            ReadOptions::new(),
            format!("{{\"n\":3,\"c\":[\"]\"],\"orderedItems\":{list},\"z\":{{}}}}"),
        ),
        (
            ReadOptions::new().records_key("a.b"),
            format!("{{\"a\":{{\"items\":[],\"b\":{list}}}}}"),
        ),
    ] {
        let (found, _) = read_messages(
            &options,
            "input",
            format!("{source}\n{{\"text\":\"otro\"}}"),
        )
        .unwrap();
        assert_eq!(
            brief(&found[count..]),
            [format!("{}|fin", count + 1), format!("{}|otro", count + 2)]
        );
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_survives_however_the_bytes_arrive(
        texts in prop::collection::vec("(NaN|[añ😀 ,\\\\\"\n\\[\\]{}]){0,8}", 1..4),
        shape in 0..3,
    ) {
        let records: Vec<_> = texts.iter().map(|text| json!({"text": text})).collect();
        let source = match shape {
            0 => records.iter().map(|record| format!("{record}\n")).collect(),
            1 => json!(records).to_string(),
            _ => format!("{:#}", json!({"data": records})),
        };
        let found = ReadOptions::new().messages_from(Trickle(Cursor::new(source.into())), "input").unwrap();
        prop_assert_eq!(found.map(|message| message.unwrap().text).collect::<Vec<_>>(), texts);
    }

    #[test]
    fn any_source_ends_in_messages_or_an_error_that_names_it(
        source in "(\\{\"text\":|\"data\":|\"id_str\":|window\\.YTD\\.|\"ñ\"|NaN|[\\[\\]{}\",:=\n\\\\1]){0,20}",
        skip: bool,
    ) {
        let result: Result<_> = read_messages(&ReadOptions::new().skip_bad_rows(skip), "any.json", source);
        prop_assert!(result.err().is_none_or(|error| error.to_string().starts_with("any.json")));
    }
}
