//! `vectors train` and `vectors near`.

use crate::Folder;

#[test]
fn trained_subwords_serve_an_unseen_word() {
    let folder = Folder::with_pan();
    folder.run(
        "vectors train tweets.tsv pan --method cbow --dim 8 --epochs 2 --subwords --out words.bin",
    );
    assert_eq!(
        folder
            .run("vectors near words.bin ñoñísimo --count 3")
            .stdout
            .lines()
            .count(),
        3
    );
    folder
        .exits(1, "vectors near words.bin ñoñísimo --no-subwords")
        .says(&["ñoñísimo"]);
}

#[test]
fn near_reads_glove_and_tells_of_skipped_rows() {
    let folder = Folder::new();
    let rows = ["a 1 0\nlejos 0 1\na\u{a0}b 3 4\n".as_bytes(), b"\xff 1 1\n"];
    folder.write("glove.txt", rows.concat());
    let outcome = folder.run("vectors near glove.txt a");
    assert_eq!(outcome.stdout, "a\u{a0}b    0.6000\nlejos  0.0000\n");
    outcome.says(&["skipped 1 row"]);
}

#[test]
fn a_false_header_and_a_name_that_would_lose_subwords_are_refused() {
    let folder = Folder::new();
    folder.write("huge.vec", "900000000 2\na 1 0\n");
    folder
        .exits(1, "vectors near huge.vec a")
        .says(&["huge.vec"]);
    folder
        .exits(1, "vectors train tweets.tsv --subwords --out words.vec")
        .says(&["words.vec"]);
}
