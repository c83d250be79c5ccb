//! Trains the hierarchical GRU/LSTM on feeds, and profiles new authors.
//!
//! `cargo run --release --example train_hierarchical`

use aggro_examples::{generated_feeds, printed_progress};
use aggro_profile::HierarchicalConfig;

fn main() -> aggro_profile::Result<()> {
    // `Feeds::read("pan19-en")?` reads a PAN folder in their place.
    let (known, new) = (generated_feeds(60, 1)?, generated_feeds(20, 2)?);

    // Given no vectors, it learns its own from the feeds. `::paper()` has the paper's settings.
    let profiler = HierarchicalConfig::new()
        .settings(|settings| settings.folds = 3)
        .progress(printed_progress())
        .fit(&known)?;

    println!("accuracy: {:.3}", profiler.evaluate(&new)?.accuracy);
    let some = &new.feeds()[..3];
    for (feed, profile) in some.iter().zip(profiler.profile_batch(some)) {
        let probabilities: Vec<_> = profile.probabilities().collect();
        println!("{}: {probabilities:.2?}", feed.id);
    }
    Ok(())
}
