//! Trains and measures the ready detectors. `docs/ready-detectors.md` gives the commands in order.

mod embedded;
mod finish;
mod large;
mod measure;
mod table;
mod teacher;
mod vectors;

use std::ops::ControlFlow;
use std::time::Instant;

use aggro_profile::progress::Event;
use aggro_profile::{Metadata, Progress};
use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
enum Command {
    Teach(large::Teach),
    Annotate(teacher::Annotate),
    Embed(vectors::Embed),
    Distil(embedded::Distil),
    Blend(embedded::Blend),
    Finish(finish::Finish),
    Measure(measure::Measure),
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Teach(command) => command.run(),
        Command::Annotate(command) => command.run(),
        Command::Embed(command) => command.run(),
        Command::Distil(command) => command.run(),
        Command::Blend(command) => command.run(),
        Command::Finish(command) => command.run(),
        Command::Measure(command) => command.run(),
    }
}

/// A line for each fiftieth of a stage.
fn progress() -> Progress {
    let start = Instant::now();
    Progress::new(move |event| {
        match event {
            Event::Step(step) if step.done.is_multiple_of(step.total.div_ceil(50).max(1)) => {
                eprintln!(
                    "{:.0?} {} {}/{} {}",
                    start.elapsed(),
                    step.stage,
                    step.done,
                    step.total,
                    step.detail
                );
            }
            Event::Notice(notice) => eprintln!("{notice}"),
            _ => {}
        }
        ControlFlow::Continue(())
    })
}

fn describe(metadata: &mut Metadata, name: &str) {
    metadata.name = Some(format!("aggro-profile {name}"));
    metadata.languages = ["es-MX", "es", "en"].map(String::from).to_vec();
    metadata.licence =
        Some("MIT; for detecting toxic language only, not for harm or surveillance".into());
    metadata.sources = include_str!("sources.txt")
        .lines()
        .map(String::from)
        .collect();
}
