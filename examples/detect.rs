//! Judges tweets with the embedded detector.
//!
//! `cargo run --release --example detect -- "a tweet" "another"`

use aggro_profile::Detector;

fn main() {
    let mut tweets: Vec<String> = std::env::args().skip(1).collect();
    if tweets.is_empty() {
        tweets = vec![
            "cállate, nadie te preguntó".to_owned(),
            "puta madre, olvidé las llaves otra vez".to_owned(),
        ];
    }

    let detector = Detector::spanish();
    for (tweet, verdict) in tweets.iter().zip(detector.detect_batch(&tweets)) {
        println!(
            "{tweet:?}: {}, P(aggressive) = {:.2}",
            verdict.label(),
            verdict.probability()
        );
        for category in verdict.flagged_categories() {
            println!("    {category}");
        }
        for span in detector.spans(tweet) {
            println!("    {:+.2} {:?}", span.weight, span.text);
        }
    }
}
