//! Text files, label files and encodings.

use aggro_corpus::{Encoding, MAX_RECORD_BYTES, ReadOptions, Result, Tweets};

use crate::{Folder, assert_error, pairs};

fn read(texts: &str, labels: &str) -> Result<Tweets> {
    let folder = Folder::new();
    let options = ReadOptions::new().labels(folder.write("labels.txt", labels));
    options.read_tweets(folder.write("texts.txt", texts))
}

#[test]
fn a_line_is_a_tweet_whatever_it_holds() {
    let tweets = read(
        "text,label\r\n\"abre, y\tsigue\n\na\rb\n",
        "\u{FEFF}0\r\n 1 \n0\n1",
    )
    .unwrap();
    let expected = [
        ("text,label", "0"),
        ("\"abre, y\tsigue", "1"),
        ("", "0"),
        ("a\rb", "1"),
    ];
    assert_eq!(pairs(&tweets), expected);
}

#[test]
fn blank_lines_without_labels_are_no_tweets() {
    let tweets = read("uno\n\ndos\n\n\n\n", "0\n\n1\n0\n\n").unwrap();
    assert_eq!(pairs(&tweets), [("uno", "0"), ("dos", "1"), ("", "0")]);
    assert_eq!(tweets.ids(), ["1", "3", "4"]);
    assert!(tweets.notices()[0].ends_with("1 of 3 tweets are empty, the first on line 4"));
}

#[test]
fn different_lengths_are_an_error_that_gives_both_counts() {
    assert_error(
        read("a\nb\nc\n", "0\n1\n"),
        &["texts.txt has 3 texts", "labels.txt has 2 labels"],
    );
    assert_error(read("a\n", "0\n1\n"), &["has 1 texts", "has 2 labels"]);
    assert_error(
        read("a\nb\nc\n", "0\n\n1\n"),
        &["labels.txt, line 2", "label is empty"],
    );
}

#[test]
fn another_encoding_is_read_when_named_and_refused_otherwise() {
    let folder = Folder::new();
    let read_as = |name: &str, bytes: &[u8]| {
        ReadOptions::new()
            .encoding(name.parse()?)
            .read_tweets(folder.write("a.csv", bytes))
    };
    let latin1 = b"text,label\nano,0\na\xF1o,1\n";
    assert_error(
        Tweets::read(folder.write("a.csv", latin1)),
        &["a.csv, line 3", "not UTF-8"],
    );
    assert_error(read_as("utf-8", latin1), &["line 3", "not UTF-8"]);
    assert_eq!(read_as("latin1", latin1).unwrap().texts(), ["ano", "año"]);
    let marked = "\u{FEFF}text,label\naño,1\n".as_bytes();
    assert_eq!(read_as("latin1", marked).unwrap().texts(), ["año"]);

    let utf16: Vec<u8> = "text,label\nya,1\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_error(
        Tweets::read(folder.write("a.csv", &utf16)),
        &["line 1", "not UTF-8"],
    );
    assert_eq!(read_as("utf-16le", &utf16).unwrap().texts(), ["ya"]);
    assert_error(
        "klingon".parse::<Encoding>(),
        &["\"klingon\" is not an encoding"],
    );
}

#[test]
fn an_endless_line_is_refused() {
    let records = ReadOptions::new().records_from(std::io::repeat(b'a'), "stream");
    assert_error(
        records,
        &["stream, line 1", &format!("{} MiB", MAX_RECORD_BYTES >> 20)],
    );
}
