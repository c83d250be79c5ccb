//! Reads a treebank, trains a tagger on it, and tags with that.
#![no_main]

use aggro_fuzz::{TWEET, file_of};
use aggro_profile::Progress;
use aggro_profile::linguistics::{TaggerSettings, Treebank};
use aggro_profile::text::Tokenizer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(treebank) = Treebank::read(file_of(bytes)) else {
        return;
    };
    let mut settings = TaggerSettings::default();
    settings.epochs = 1;
    let Ok(tagger) = settings.fit(std::slice::from_ref(&treebank), &Progress::default()) else {
        return;
    };
    let texts = treebank.sentences().iter().map(|sentence| sentence.text());
    for text in texts.chain([TWEET]) {
        let tokens = Tokenizer::Tweet.tokenize(text);
        assert_eq!(tagger.tag(&tokens).iter().count(), tokens.len());
    }
});
