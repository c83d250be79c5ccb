//! Writes a model of each kind to `tests/fixtures`, with its answers.
//!
//! `cargo run --release --example remake_fixtures`
//!
//! The files stand for those that users have saved. Once a release has shipped, a fixture that no
//! longer loads is a fault in the code, and no reason to run this.

mod models;

use models::{KINDS, fixture, probes, small_model};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for kind in KINDS {
        let model = small_model(kind, 1)?;
        model.save(fixture(&format!("{kind}.aggro")))?;
        let answers = serde_json::to_string_pretty(&model.predict(&probes(&model))?)?;
        std::fs::write(fixture(&format!("{kind}.json")), answers + "\n")?;
    }
    Ok(())
}
