//! Scores a detector on tweets that it has not seen, plain and under each disguise.
//!
//! `cargo run --release --example disguises -- <model> <tweets> [labels]`

use aggro_examples::disguises::Disguise;
use aggro_profile::{Detector, ReadOptions, Tweets};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let (Some(model), Some(tweets)) = (arguments.next(), arguments.next()) else {
        return Err("give a model, a file of tweets, and perhaps a file of labels".into());
    };
    let tweets = arguments
        .fold(ReadOptions::new(), ReadOptions::labels)
        .read_tweets(tweets)?;
    let detector = Detector::load(model)?;
    let f1 = |tweets: &Tweets| -> Result<f64, Box<dyn std::error::Error>> {
        let figures = detector.evaluate(tweets)?.aggressive;
        Ok(figures
            .ok_or("the detector has no aggressive label")?
            .scores
            .f1)
    };

    let plain = f1(&tweets)?;
    println!("Plain: F1 {plain:.4}");
    for disguise in Disguise::ALL {
        let disguised = f1(&disguise.apply(&tweets))?;
        println!(
            "{disguise:?}: F1 {disguised:.4} ({:+.4})",
            disguised - plain
        );
    }
    Ok(())
}
