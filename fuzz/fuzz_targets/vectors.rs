//! Reads a vector file of any format, and looks words up in it.
#![no_main]

use aggro_fuzz::file_of;
use aggro_profile::Progress;
use aggro_profile::embeddings::ReadOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = file_of(bytes);
    // A fastText table that is not kept takes another path through the reader.
    let mut partly = ReadOptions::default();
    (partly.limit, partly.subwords) = (Some(2), false);
    for options in [ReadOptions::default(), partly] {
        let Ok(vectors) = options.read(&file, &Progress::default()) else {
            continue;
        };
        for (index, word) in vectors.words().enumerate() {
            assert_eq!(vectors.index(word), Some(index));
            assert!(vectors.row(index).iter().all(|value| value.is_finite()));
        }
        for word in vectors.words().take(2).chain(["", "ñandú"]) {
            vectors.vector(word);
            let _ = vectors.nearest(word, 3);
        }
        vectors.lowercased();
    }
});
