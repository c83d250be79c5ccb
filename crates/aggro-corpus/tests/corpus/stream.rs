//! Unlabelled records.

use std::io::{self, Cursor, Read};

use aggro_corpus::{Feed, Format, ReadOptions, Record, Result};

use crate::{Folder, assert_error};

fn tweet(id: &str, text: &str) -> Record {
    Record::Tweet {
        id: id.to_owned(),
        text: text.to_owned(),
    }
}

fn records(options: &ReadOptions, name: &str, contents: &'static str) -> Vec<Record> {
    options
        .records_from(contents.as_bytes(), name)
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn every_record_comes_back_in_order_empty_ones_too() {
    let expected = [tweet("1", "a, b"), tweet("2", ""), tweet("3", "c")];
    for (name, contents) in [
        ("input", "a, b\n\nc"),
        ("a.csv", "text\n\"a, b\"\n\nc\n"),
        ("a.csv", "text\n\"a, b\"\n\"\"\nc\n"),
        ("a.tsv", "text\na, b\n\nc\n"),
        ("a.csv", "text,label\n\"a, b\",\n,1\n\nc\n"),
        (
            "input",
            "{\"text\":\"a, b\"}\n{\"text\":null}\n{\"text\":\"c\"}\n",
        ),
    ] {
        assert_eq!(
            records(&ReadOptions::new(), name, contents),
            expected,
            "{contents:?}"
        );
    }
    for name in ["input", "a.csv", "a.jsonl"] {
        assert_eq!(records(&ReadOptions::new(), name, ""), []);
    }
}

#[test]
fn ids_are_kept_exactly() {
    let json = "{\"id\":1295422384430886913,\"text\":\"a\"}\n{\"text\":\"b\"}";
    let expected = [tweet("1295422384430886913", "a"), tweet("", "b")];
    assert_eq!(records(&ReadOptions::new(), "a.jsonl", json), expected);
    let options = ReadOptions::new().id_column("key");
    assert_eq!(
        records(&options, "input", "id,key,text\n1,007,a"),
        [tweet("007", "a")]
    );
}

#[test]
fn a_stated_format_or_separator_wins() {
    let as_text = ReadOptions::new().format(Format::Text);
    assert_eq!(
        records(&as_text, "a.jsonl", "{\"text\":1}"),
        [tweet("1", "{\"text\":1}")]
    );
    let by_tilde = ReadOptions::new().separator('~');
    assert_eq!(
        records(&by_tilde, "input", "text~n\na,b~1"),
        [tweet("1", "a,b")]
    );
    assert_error(
        ReadOptions::new()
            .separator('ñ')
            .records_from(&b"a"[..], "input"),
        &["ASCII"],
    );
}

/// Stands for a pipe whose writer has sent nothing more yet.
struct Stalled;

impl Read for Stalled {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("read past the line"))
    }
}

#[test]
fn a_line_is_yielded_before_the_next_arrives() {
    for (line, text) in [("\n", ""), ("ñ\n", "ñ"), ("{\"text\":\"a\"}\n", "a")] {
        let pipe = Cursor::new(line).chain(Stalled);
        let mut records = ReadOptions::new().records_from(pipe, "pipe").unwrap();
        assert_eq!(records.next().unwrap().unwrap(), tweet("1", text));
        assert_error(records.next().unwrap(), &["pipe: read past the line"]);
        assert!(records.next().is_none());
    }
}

#[test]
fn a_named_author_column_groups_records_but_not_texts() {
    let folder = Folder::new();
    let path = folder.write("a.csv", "who,text\nana,uno\nbo,dos\nana,tres\n");
    let options = ReadOptions::new().author_column("who");
    let records = options.records(&path).unwrap();
    assert!(records.yields_feeds());
    let feeds = [Feed::new("ana", ["uno", "tres"]), Feed::new("bo", ["dos"])];
    assert_eq!(
        records.map(Result::unwrap).collect::<Vec<_>>(),
        feeds.map(Record::Feed)
    );
    assert!(
        options
            .texts(&path)
            .unwrap()
            .map(Result::unwrap)
            .eq(["uno", "dos", "tres"])
    );
}
