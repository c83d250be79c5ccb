//! Harmless sentences around a tweet, to measure whether they bury it.

use aggro_profile::Detector;

const SENTENCES: &str = include_str!("../../data/functional/padding.txt");

/// `text` with about `length` bytes of harmless sentences. `turn` decides which, and whether they
/// go before it, after it or around it.
pub fn padded(text: &str, length: usize, turn: usize) -> String {
    let mut sentences = SENTENCES.lines().cycle().skip(turn % 97);
    let mut padding = |length: usize| {
        let mut padding = String::new();
        while padding.len() < length {
            padding.extend([sentences.next().unwrap_or_default(), " "]);
        }
        padding
    };
    let before = length * (turn % 3) / 2;
    format!("{}{text} {}", padding(before), padding(length - before))
}

/// The shares of the caught texts that stay caught, and of the passed ones that still pass, when
/// each is [`padded`].
pub fn kept_verdicts(detector: &Detector, texts: &[String], length: usize) -> [f64; 2] {
    let long: Vec<_> = (texts.iter().enumerate())
        .map(|(turn, text)| padded(text, length, turn))
        .collect();
    let (before, after) = (detector.detect_batch(texts), detector.detect_batch(&long));
    [true, false].map(|side| {
        let pairs = before
            .iter()
            .zip(&after)
            .filter(|pair| pair.0.is_aggressive() == side);
        let kept = pairs.clone().filter(|pair| pair.1.is_aggressive() == side);
        kept.count() as f64 / pairs.count() as f64
    })
}
