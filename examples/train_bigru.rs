//! Trains the BiGRU with an author profiler as its second input, saves it, and loads it again.
//!
//! `cargo run --release --example train_bigru`

use aggro_examples::{generated_feeds, printed_progress, starter_tweets};
use aggro_profile::{BiGruConfig, Detector, NgramConfig};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The paper's profilers guess gender and occupation. This one guesses an author's interest.
    let interest = NgramConfig::new().fit(&generated_feeds(30, 1)?)?;

    // With `.vectors(Vectors::read("cc.es.300.vec")?)` it would start from pretrained vectors.
    let tweets = starter_tweets(&[
        "mixed",
        "politics",
        "sport",
        "slang-and-short",
        "street-and-home",
    ])?;
    let detector = BiGruConfig::new()
        .profiler(interest)
        .seed(7)
        .progress(printed_progress())
        .fit(&tweets)?;

    // The one file holds the vectors and the profiler too.
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("tweets.aggro");
    detector.save(&path)?;
    let detector = Detector::load(&path)?;

    let figures = detector.evaluate(&starter_tweets(&["work-and-school"])?)?;
    println!("macro F1 on an unseen topic: {:.3}", figures.macro_f1);
    for tweet in [
        "eres un pinche inútil, lárgate",
        "qué bonito día, gracias amiga",
    ] {
        println!("{:.2} {tweet}", detector.detect(tweet).probability());
    }
    Ok(())
}
