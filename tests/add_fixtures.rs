//! Writes a model of each kind that has none yet to `tests/fixtures`, with its answers.
//!
//! `cargo run --release --example add_fixtures`
//!
//! The files stand for those that users have saved. One that no longer loads is a fault in the
//! code, so none is ever replaced.

mod models;

use models::{KINDS, fixture, probes, small_model};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for kind in KINDS {
        let path = fixture(&format!("{kind}.aggro"));
        if path.exists() {
            continue;
        }
        let model = small_model(kind, 1)?;
        model.save(path)?;
        let answers = serde_json::to_string_pretty(&model.predict(&probes(&model))?)?;
        std::fs::write(fixture(&format!("{kind}.json")), answers + "\n")?;
    }
    Ok(())
}
