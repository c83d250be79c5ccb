//! PAN folders and answers.

use std::fs;

use aggro_corpus::pan::{Answer, author_type, write_answer};
use aggro_corpus::{Feeds, ReadOptions, Result};
use proptest::prelude::*;

use crate::{Folder, assert_error, seeded};

fn author(documents: &str) -> String {
    format!("<author lang=\"es\">\n<documents>\n{documents}\n</documents>\n</author>")
}

fn folder_of_two() -> Folder {
    let folder = Folder::new();
    folder.write(
        "ana.xml",
        author("<document><![CDATA[uno]]></document><document>dos</document>"),
    );
    folder.write("bo.xml", author("<document>tres</document>"));
    folder.write("._bo.xml", [0, 5, 22, 7]);
    folder
}

#[test]
fn the_truth_file_gives_the_order_and_the_labels() {
    let folder = folder_of_two();
    for truth in [
        "bo:::bot:::bot\nana:::human:::female\n",
        "\u{FEFF}bo;bot;bot;\r\n;;;\r\n\r\n \"ana\" ; human ; female",
    ] {
        folder.write("truth.txt", truth);
        let feeds = Feeds::read(folder.path()).unwrap();
        assert_eq!(feeds.ids(), ["bo", "ana"]);
        assert_eq!(feeds.labels(), ["bot", "female"]);
        assert_eq!(feeds.feeds()[1].tweets, ["uno", "dos"]);
        assert_eq!(feeds.feeds()[1].language.as_deref(), Some("es"));
        assert!(feeds.notices().is_empty());
    }
    let by_trait = |number| ReadOptions::new().trait_column(number).read(folder.path());
    assert_eq!(by_trait(1).unwrap().labels(), ["bot", "human"]);
    assert_error(by_trait(0), &["no trait 0"]);
    assert_error(by_trait(3), &["no trait 3", "\"bot\", \"bot\""]);
    assert_error(
        ReadOptions::new()
            .label_column("gender")
            .read(folder.path()),
        &["trait number"],
    );
}

#[test]
fn references_are_decoded_in_and_out_of_cdata() {
    let folder = Folder::new();
    let documents = "<document><![CDATA[a &amp; b &#8217; <i>\r\n?x&copy=1]]></document>\
                     <document>c &amp; d &#241;</document><document/>";
    let path = folder.write(
        "a.xml",
        format!("<?xml version=\"1.0\"?>{}", author(documents)),
    );
    let texts: Vec<String> = ReadOptions::new()
        .texts(path)
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!(texts, ["a & b ’ <i>\n?x&copy=1", "c & d ñ", ""]);
}

#[test]
fn authors_who_do_not_match_the_truth_are_named() {
    let folder = folder_of_two();
    folder.write("mute.xml", author("<document> </document>"));
    assert_error(Feeds::read(folder.path()), &["no truth.txt"]);

    folder.write("truth-train.txt", "ana:::f\nmute:::m\n");
    let feeds = ReadOptions::new()
        .labels("truth-train.txt")
        .read(folder.path())
        .unwrap();
    assert_eq!(feeds.ids(), ["ana"]);
    assert!(feeds.notices()[0].ends_with("truth-train.txt: \"bo\""));
    assert!(feeds.notices()[1].ends_with("no text: \"mute\""));

    for (truth, cause) in [
        ("ana:::f\ngone:::m\n", "no XML file"),
        ("gone:::f\ngone:::m\n", "also on line 1"),
        ("ana:::human:::f\ngone:::m\n", "has 1 traits"),
        ("gone\n", "no traits"),
    ] {
        folder.write("truth.txt", truth);
        assert_error(
            Feeds::read(folder.path()),
            &["truth.txt", "\"gone\"", cause],
        );
    }
    assert_error(Feeds::read(Folder::new().path()), &["no XML files"]);
}

#[test]
fn records_need_no_truth_and_include_authors_with_no_text() {
    let folder = folder_of_two();
    folder.write("ana-b.xml", "<author/>");
    let records = ReadOptions::new()
        .records(folder.path())
        .unwrap()
        .map(Result::unwrap);
    let sizes: Vec<_> = records
        .map(|feed| (feed.id().to_owned(), feed.document().tweets().len()))
        .collect();
    assert_eq!(
        sizes,
        [("ana".into(), 2), ("ana-b".into(), 0), ("bo".into(), 1)]
    );
}

#[test]
fn broken_xml_names_the_file_and_line() {
    let folder = folder_of_two();
    folder.write("truth.txt", "ana;f\nbo;m\n");
    for (xml, line) in [
        (author("<document>a</other>").into_bytes(), 3),
        (
            author("<document><![CDATA[a</document><document><![CDATA[b]]></document>").into(),
            3,
        ),
        (b"<author>\n<document>a".into(), 2),
        (b"<author>\n<document>a</document>\n".into(), 3),
        (b"<author>\n<document>a\xF1o</document></author>".into(), 2),
        (b"<html></html>".into(), 1),
        (Vec::new(), 1),
    ] {
        folder.write("bo.xml", xml);
        assert_error(
            Feeds::read(folder.path()),
            &[&format!("bo.xml, line {line}")],
        );
    }
}

#[test]
fn answers_are_escaped_and_stay_in_their_folder() {
    let folder = Folder::new();
    let answers = folder.path().join("answers");
    let answer = Answer::from_label("../a\"<&", Some("en"), "bot").unwrap();
    let path = write_answer(&answers, &answer).unwrap();
    assert_eq!(path, answers.join("%2E%2E%2Fa%22%3C%26.xml"));
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        "<author id=\"../a&quot;&lt;&amp;\" lang=\"en\" type=\"bot\" gender=\"bot\"/>\n"
    );
    assert_eq!(write_answer(&answers, &answer).unwrap(), path);

    let human = Answer::from_label("a", None, "Human").unwrap();
    assert_eq!(human.to_string(), "<author id=\"a\" type=\"human\"/>");
    assert_eq!(
        (author_type("male"), author_type("chile")),
        (Some("human"), None)
    );
    assert_error(Answer::from_label("a", None, "chile"), &["\"chile\""]);
    assert_error(
        Answer::from_label("a\0", None, "bot"),
        &["control character"],
    );
}

#[test]
fn an_answer_never_replaces_an_authors_tweets() {
    let folder = folder_of_two();
    let answer = Answer::from_label("bo", None, "bot").unwrap();
    assert_error(
        write_answer(folder.path(), &answer),
        &["bo.xml", "another folder"],
    );
    assert!(
        fs::read_to_string(folder.path().join("bo.xml"))
            .unwrap()
            .contains("tres")
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_xml_gives_one_feed_or_an_error_that_names_it(
        xml in "(<author>)?(</?author>|</?document/?>|<!\\[CDATA\\[|\\]\\]>|&#?x?1?;|<!--|[<>&ñ\"\n]){0,10}",
    ) {
        let folder = Folder::new();
        let mut records = ReadOptions::new().records(folder.write("any.xml", xml)).unwrap();
        match records.next().unwrap() {
            Ok(record) => prop_assert_eq!(record.id(), "any"),
            Err(error) => prop_assert!(error.to_string().contains("any.xml, line ")),
        }
    }
}
