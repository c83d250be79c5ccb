use aggro_embeddings::{MAX_LINE_BYTES, MAX_WORD_BYTES, ReadOptions, Vectors};
use aggro_progress::Progress;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, expected: &str) {
    let message = read(bytes).unwrap_err().to_string();
    assert!(
        message.contains("input") && message.contains(expected),
        "{message}"
    );
}

#[test]
fn a_faulty_line_is_named() {
    assert_refused(
        "2 2\nsol 1 2\nmar 1\n",
        "line 3: the first line calls for 2 numbers a row, and this row has 1",
    );
    assert_refused(
        "sol 1 2\n\nmar 1 2 3\n",
        "line 3: the first line calls for 2 numbers a row, and this row has 3",
    );
    assert_refused("1 2\nsol 0,5 2\n", "line 2: \"0,5\" is not a finite number");
    assert_refused("sol 1 nan\n", "line 1: \"nan\" is not a finite number");
    assert_refused("sol 1 1e99\n", "line 1: \"1e99\" is not a finite number");
    assert_refused("sol\t1\t2\n", "separated by spaces");
    assert_refused("sol 1 2\rmar 3 4\r", "carriage return");
    assert_refused("2 2\nsol 1 2\ntop 10 1 2\n", "the word is \"top\"");
    assert_refused("1 0\nsol\n", "line 1");
}

#[test]
fn a_header_must_agree_with_the_rows() {
    assert_refused(
        "3 1\nsol 1\nmar 2\n",
        "promises 3 rows of 1 values, but the file has 2",
    );
    assert_refused(
        "1 1\nsol 1\nmar 2\n",
        "promises 1 rows of 1 values, but the file has 2",
    );
    let with_count = |count: u8| [&[count], &fixture("word2vec.bin")[1..]].concat();
    assert_refused(with_count(b'7'), "but the file has 6");
    assert_refused(with_count(b'5'), "goes on after them");
}

#[test]
fn a_header_that_promises_too_much_allocates_nothing() {
    let text = "18000000000000000000 2\nsol 1 2\n";
    assert_refused(text, "too small");
    assert_refused(gzip(text), "but the file has 1");
    assert_refused("1 99999999999\nsol 1 2\n", "dimensions");

    let mut fasttext = fixture("fasttext.bin");
    fasttext[40..44].copy_from_slice(&900_000_000u32.to_le_bytes());
    assert_refused(&fasttext, "too small");
    assert_refused(gzip(&fasttext), "shape");
}

#[test]
fn a_file_cut_short_is_refused() {
    for name in ["word2vec.bin", "fasttext.bin"] {
        let bytes = fixture(name);
        let end_of_vectors = if name == "word2vec.bin" {
            bytes.len() - 1
        } else {
            bytes.len() * 3 / 4
        };
        for length in (0..end_of_vectors).step_by(7) {
            assert!(read(&bytes[..length]).is_err(), "{name} cut at {length}");
        }
    }
    let zipped = gzip(fixture("glove.txt"));
    assert_refused(&zipped[..zipped.len() - 9], "ends too soon");
}

#[test]
fn other_files_get_a_message_that_names_the_cause() {
    assert_refused("", "empty");
    assert_refused(b"PK\x03\x04\x14\0\n", "a zip archive; extract");
    assert_refused(b"\x28\xB5\x2F\xFD\x04", "a zstd archive; extract");
    assert_refused(fixture("quantized.ftz"), "quantized");
    assert_refused("x".repeat(MAX_LINE_BYTES + 1), "line 1: the line is longer");
    assert_refused(
        [&b"1 1\n"[..], &vec![1; MAX_WORD_BYTES + 9]].concat(),
        "word 1 is longer",
    );
    assert_refused(
        [&b"1 1\nsol "[..], &f32::NAN.to_le_bytes()].concat(),
        "vector 1 holds a value",
    );
    let missing = Vectors::read("no-such.vec").unwrap_err().to_string();
    assert!(missing.starts_with("no-such.vec: "), "{missing}");
}

#[test]
fn a_filter_does_not_let_other_text_pass_for_vectors() {
    let result = with_file("not a vector file\n", |path| {
        ReadOptions::default().read_where(path, |_| false, &Progress::default())
    });
    assert!(result.unwrap_err().to_string().contains("line 1"));
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn changed_bytes_give_an_error_or_sound_vectors(
        name in select(&["fasttext.bin", "classifier.bin", "word2vec.bin", "word2vec.vec", "glove.txt"][..]),
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
        reach in select(&[96, usize::MAX][..]),
        zipped: bool,
    ) {
        let mut bytes = fixture(name);
        for (place, byte) in changes {
            let place = place.index(bytes.len().min(reach));
            bytes[place] = byte;
        }
        match read(if zipped { gzip(bytes) } else { bytes }) {
            Ok(vectors) => {
                for word in vectors.words() {
                    prop_assert!(vectors.vector(word).unwrap().iter().all(|value| value.is_finite()));
                }
            }
            Err(error) => prop_assert!(error.to_string().contains("input")),
        }
    }
}
