//! Trains the default profiler, and shows an answer, the reasons for it, and an abstention.
//!
//! `cargo run --release --example train_best`

use aggro_examples::{generated_feeds, printed_progress};
use aggro_profile::{BestConfig, Feed};

fn main() -> aggro_profile::Result<()> {
    // `Feeds::read("pan19-en")?` reads a PAN folder in their place.
    let (known, new) = (generated_feeds(60, 1)?, generated_feeds(20, 2)?);
    let profiler = BestConfig::new().progress(printed_progress()).fit(&known)?;
    println!("accuracy: {:.3}", profiler.evaluate(&new)?.accuracy);

    for feed in [&new.feeds()[0], &Feed::new("newcomer", ["hola"])] {
        let profile = profiler.profile(feed);
        let Some(label) = profile.label() else {
            println!("{}: too little text to tell", feed.id);
            continue;
        };
        let probabilities: Vec<_> = profile.probabilities().collect();
        println!("{}: {label}, {probabilities:.2?}", feed.id);
        for evidence in profiler.explain(feed, 5) {
            println!("    {:+.2} {}", evidence.weight, evidence.feature);
        }
    }
    Ok(())
}
