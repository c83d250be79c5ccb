use aggro_embeddings::{Error, Vectors};

use crate::support::*;

#[test]
fn an_unknown_word_gets_zeros() {
    let vectors = vectors(&[("sol", [1.0, 2.0])]);
    let mut out = [9.0; 2];
    assert!(vectors.write_vector("sol", &mut out));
    assert_eq!(out, [1.0, 2.0]);
    assert!(!vectors.write_vector("Sol", &mut out));
    assert_eq!(out, [0.0; 2]);
}

#[test]
fn rows_that_make_no_table_are_refused() {
    let build = |words: &[&str], dimensions, values: &[f32]| {
        Vectors::from_rows(
            words.iter().map(|word| word.to_string()).collect(),
            dimensions,
            values.to_vec(),
        )
    };
    for result in [
        build(&["a"], 0, &[]),
        build(&["a"], 2, &[1.0]),
        build(&["a"], 1, &[f32::NAN]),
        build(&["a", "a"], 1, &[1.0, 2.0]),
    ] {
        assert!(matches!(result, Err(Error::InvalidRows(_))));
    }
}

#[test]
fn lowercasing_prefers_the_exact_spelling_and_then_the_earliest() {
    let cased = vectors(&[
        ("Sol", [1.0]),
        ("MAR", [2.0]),
        ("sol", [3.0]),
        ("Mar", [4.0]),
        ("An\u{303}o", [5.0]),
        ("It’s", [6.0]),
        ("@Ana", [7.0]),
        ("Nueva York", [8.0]),
    ]);
    let expected = [
        ("sol", [3.0]),
        ("mar", [2.0]),
        ("año", [5.0]),
        ("it's", [6.0]),
        ("@ana", [7.0]),
        ("nueva york", [8.0]),
    ];
    assert_eq!(cased.lowercased(), vectors(&expected));
}

#[test]
fn subwords_outlive_filtering_and_lowercasing() {
    let all = read(fixture("fasttext.bin")).unwrap();
    let few = all.retain(|_, word| word == "México").lowercased();
    assert!(few.words().eq(["méxico"]));
    assert_eq!(few.vector("méxico"), all.vector("México"));
    assert_eq!(few.vector("ñoño").unwrap(), all.vector("ñoño").unwrap());
}

#[test]
fn neighbors_come_by_cosine_without_the_word_itself() {
    let vectors = vectors(&[
        ("oeste", [-1.0, 0.0]),
        ("nada", [0.0, 0.0]),
        ("este", [1.0, 0.0]),
        ("noreste", [30.0, 40.0]),
    ]);
    let near = |word, count| -> Vec<_> {
        let found = vectors.nearest(word, count).unwrap();
        found
            .iter()
            .map(|neighbor| (neighbor.word, neighbor.similarity))
            .collect()
    };
    assert_eq!(
        near("este", 9),
        [("noreste", 0.6), ("nada", 0.0), ("oeste", -1.0)]
    );
    assert_eq!(near("Este", 1), [("noreste", 0.6)]);
    assert_eq!(near("este", 0), []);
    assert!(matches!(
        vectors.nearest("sur", 1),
        Err(Error::UnknownWord(_))
    ));
}
