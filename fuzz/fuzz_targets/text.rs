//! Tokenises, unmasks, searches and scores any text.
#![no_main]

use std::ops::Range;
use std::sync::LazyLock;

use aggro_profile::Detector;
use aggro_text::{Phrases, Tokenizer, Unmasker};

static DETECTOR: LazyLock<Detector> = LazyLock::new(Detector::spanish);
static UNMASKER: LazyLock<Unmasker> =
    LazyLock::new(|| Unmasker::new(["a", "eres", "idiota", "ñoño"].map(String::from).into()));

/// Ranges may overlap, since one character may stand for several tokens.
fn check_ranges(text: &str, ranges: &[Range<usize>]) {
    assert!(ranges.is_sorted_by(|last, next| last.start <= next.start && last.end <= next.end));
    for range in ranges {
        assert!(!text[range.clone()].is_empty());
    }
}

fn token_ranges(tokenizer: Tokenizer, text: &str) -> Vec<Range<usize>> {
    let tokens = tokenizer.tokenize(text);
    let ranges: Vec<_> = tokens.iter().map(|token| token.span).collect();
    check_ranges(text, &ranges);
    ranges
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    token_ranges(Tokenizer::Words, text);
    token_ranges(Tokenizer::Tweet, text);

    let mut ranges = token_ranges(Tokenizer::Tweet, &UNMASKER.unmask(text));
    ranges.dedup_by(|next, last| next.start < last.end);
    UNMASKER.trace(text, ranges.iter_mut());
    check_ranges(text, &ranges);
    let learned = Unmasker::learn([(text, 5)]);
    learned.is_foreign(&learned.unmask(text));

    if let Ok(phrases) = Phrases::new(text.lines().chain([text])) {
        let found: Vec<_> = phrases
            .find(text)
            .into_iter()
            .map(|found| found.0)
            .collect();
        assert!(!found.is_empty());
        check_ranges(text, &found);
    }

    assert!((0.0..=1.0).contains(&DETECTOR.detect(text).probability()));
    let spans = DETECTOR.spans(text);
    assert!(spans.is_sorted_by(|last, next| last.bytes.end <= next.bytes.start));
    for span in spans {
        assert_eq!(text[span.bytes], span.text);
    }
});
