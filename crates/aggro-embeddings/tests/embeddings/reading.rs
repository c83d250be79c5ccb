use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use aggro_embeddings::{Error, ReadOptions, Vectors};
use aggro_progress::{Event, Progress};

use crate::support::*;

fn references() -> BTreeMap<String, Reference> {
    serde_json::from_slice(&fixture("expected.json")).unwrap()
}

fn binary_file(rows: &[(&[u8], [f32; 2])], after_each: &[u8]) -> Vec<u8> {
    let mut bytes = format!("{} 2\n", rows.len()).into_bytes();
    for (word, [first, second]) in rows {
        bytes.extend(
            [
                word,
                &b" "[..],
                &first.to_le_bytes(),
                &second.to_le_bytes(),
                after_each,
            ]
            .concat(),
        );
    }
    bytes
}

#[test]
fn every_format_gives_the_reference_values_gzipped_or_not() {
    assert_eq!(references().len(), 5);
    for (name, reference) in references() {
        reference.assert_matches(&read(fixture(&name)).unwrap(), &name);
        reference.assert_matches(&read(gzip(fixture(&name))).unwrap(), &name);
    }
}

#[test]
fn an_unseen_word_past_ascii_gets_the_vector_that_fasttext_gives() {
    let (word, expected) = &references()["fasttext.bin"].unseen[0];
    let vectors = read(fixture("fasttext.bin")).unwrap();
    assert_eq!((word.as_str(), vectors.index(word)), ("ñoño", None));
    assert_close(&vectors.vector(word).unwrap(), expected, word);
}

#[test]
fn older_fasttext_versions_give_the_same_vectors() {
    let newest = fixture("fasttext.bin");
    let expected = read(&newest).unwrap();
    let mut eleventh = newest.clone();
    eleventh[4] = 11;
    assert_eq!(read(eleventh).unwrap(), expected);

    // The first version lacks the magic number, the version, the pruning size and the quantized flag.
    let dictionary_end = 92 + expected.words().map(|word| word.len() + 10).sum::<usize>();
    let first = [
        &newest[8..84],
        &newest[92..dictionary_end],
        &newest[dictionary_end + 1..],
    ]
    .concat();
    assert_eq!(read(first).unwrap(), expected);
}

#[test]
fn only_an_ascii_space_separates_fields() {
    let found = read("a 1 2\na\u{a0}b 3 4\n\u{85} 5 6\n\t 7 8\n").unwrap();
    assert!(found.words().eq(["a", "a\u{a0}b", "\u{85}", "\t"]));
    assert_eq!(found.row(1), [3.0, 4.0]);
}

#[test]
fn a_word_may_hold_spaces_or_be_one() {
    let words = [
        "buenos días",
        "sol",
        " ",
        "de la mar",
        "por eso",
        ". . .",
        "los 3 reyes",
        "fin",
    ];
    let rows: Vec<(&str, [f32; 2])> = (words.iter().zip(1..))
        .map(|(&word, place)| (word, [0.137 * place as f32, -1.3 / place as f32]))
        .collect();
    let line = |(word, [a, b]): &(&str, [f32; 2])| format!("{word} {a} {b}\n");
    let glove: String = rows.iter().map(line).collect();
    let as_bytes: Vec<_> = rows
        .iter()
        .map(|(word, row)| (word.as_bytes(), *row))
        .collect();
    for file in [
        format!("8 2\n{glove}").into_bytes(),
        glove.into_bytes(),
        binary_file(&as_bytes, b""),
        binary_file(&as_bytes, b"\n"),
    ] {
        assert_eq!(
            read(&file).unwrap(),
            vectors(&rows),
            "{}",
            file.escape_ascii()
        );
    }
}

#[test]
fn a_newline_after_each_binary_vector_is_optional() {
    // The bytes of these values are newlines and spaces.
    let row = [
        f32::from_le_bytes(*b"\n\n \n"),
        f32::from_le_bytes(*b" \n  "),
    ];
    let expected = vectors(&[("sol", row), ("mar", [0.5, -1.0])]);
    for after_each in [&b""[..], b"\n"] {
        let file = binary_file(&[(b"sol", row), (b"mar", [0.5, -1.0])], after_each);
        assert_eq!(read(file).unwrap(), expected);
    }
}

#[test]
fn text_as_editors_save_it_reads_the_same() {
    for name in ["word2vec.vec", "glove.txt"] {
        let clean = String::from_utf8(fixture(name)).unwrap();
        let utf16 = format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let edited = [
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', " \n\n"),
            clean.replace(' ', "  "),
            format!("\n {}", clean.replace('\n', "\n ")),
            clean.trim_end().to_owned(),
        ];
        for bytes in edited.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(
                read(&bytes).unwrap(),
                read(&clean).unwrap(),
                "{}",
                bytes.escape_ascii()
            );
        }
    }
}

#[test]
fn unusable_rows_are_counted_and_announced() {
    let text = b"4 2\nni\xf1a 0 0\nsol 1 2\nsol 3 4\n 5 6\n".to_vec();
    let rows = [
        (&b"ni\xf1a"[..], [0.0; 2]),
        (b"sol", [1.0, 2.0]),
        (b"sol", [3.0, 4.0]),
        (b"", [5.0, 6.0]),
    ];
    for bytes in [text, binary_file(&rows, b"\n")] {
        let notices = Arc::new(Mutex::new(String::new()));
        let log = Arc::clone(&notices);
        let progress = Progress::new(move |event| {
            if let Event::Notice(notice) = event {
                log.lock().unwrap().push_str(notice);
            }
            ControlFlow::Continue(())
        });
        let found = with_file(bytes, |path| ReadOptions::default().read(path, &progress)).unwrap();
        assert_eq!(found, vectors(&[("sol", [1.0, 2.0])]));
        assert_eq!(
            (found.skipped().unreadable, found.skipped().repeated),
            (2, 1)
        );
        assert!(notices.lock().unwrap().ends_with(
            "input: skipped 2 rows whose word is empty or not UTF-8, and 1 row whose word came before"
        ));
    }
}

#[test]
fn a_filter_and_a_limit_keep_the_same_values() {
    for name in references().keys() {
        let all = Vectors::read(fixture_path(name)).unwrap();
        let first = all.words().next().unwrap();
        let mut options = ReadOptions::default();
        options.limit = Some(3);
        let some = options
            .read_where(
                fixture_path(name),
                |word| word != first,
                &Progress::default(),
            )
            .unwrap();
        assert_eq!(
            some,
            all.retain(|index, _| (1..=3).contains(&index)),
            "{name}"
        );
        assert_eq!(some.skipped().filtered, 1);
    }
}

#[test]
fn a_limit_reads_no_further_than_it_must() {
    let mut options = ReadOptions::default();
    options.limit = Some(1);
    let found = read_with(&options, "2000000 2\nsol 1 2\nmar oops").unwrap();
    assert_eq!(found, vectors(&[("sol", [1.0, 2.0])]));
}

#[test]
fn leaving_the_subword_table_out_does_not_change_known_words() {
    let mut options = ReadOptions::default();
    options.subwords = false;
    let lean = read_with(&options, fixture("fasttext.bin")).unwrap();
    assert!(!lean.has_subwords());
    assert_same_rows(&lean, &read(fixture("fasttext.bin")).unwrap());
}

#[test]
fn reading_can_be_cancelled() {
    let stop = Progress::new(|_| ControlFlow::Break(()));
    let result = ReadOptions::default().read(fixture_path("glove.txt"), &stop);
    assert!(matches!(result, Err(Error::Cancelled(_))));
}
