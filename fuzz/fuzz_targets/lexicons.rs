//! Reads a file as each kind of lexicon, and looks up the file's own tokens.
#![no_main]

use aggro_fuzz::file_of;
use aggro_profile::linguistics::{EmoticonLexicon, PolarityLexicon};
use aggro_profile::text::Tokenizer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = file_of(bytes);
    let tokens = || Tokenizer::Tweet.tokenize(&String::from_utf8_lossy(bytes));
    if let Ok(lexicon) = PolarityLexicon::read(&file) {
        for polarity in tokens().iter().filter_map(|token| lexicon.get(token.text)) {
            assert!(polarity.positive.is_finite() && polarity.negative.is_finite());
        }
    }
    if let Ok(lexicon) = EmoticonLexicon::read(&file) {
        assert!(lexicon.scores(&tokens()).all(f32::is_finite));
    }
});
