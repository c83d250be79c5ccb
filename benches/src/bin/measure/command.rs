//! `aggro predict` from process start: loading the model, reading a file and writing JSON.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use aggro_profile::{Detector, Feeds, Model, Profiler, Tweets};

use crate::{Outcome, Work, report, seconds};

/// The tweets are repeated until there are this many.
const LINES: usize = 100_000;

/// With no `detector`, the embedded one.
pub fn tweets(work: &Work, job: &str, detector: Option<&Detector>, tweets: &Tweets) -> Outcome {
    let file = tempfile::Builder::new().suffix(".txt").tempfile()?;
    let lines = tweets.texts().iter().cycle().take(LINES);
    fs::write(
        &file,
        lines
            .map(|text| text.replace(['\n', '\r'], " ") + "\n")
            .collect::<String>(),
    )?;
    if let Some(time) = predict(work, detector.map(Detector::as_model), file.path())? {
        report(
            &format!("{job}-predict-command"),
            LINES as f64 / time,
            "tweets/s",
        );
    }
    Ok(())
}

/// From their XML files. The figure is for each of the profiler's `networks`.
pub fn feeds(work: &Work, profiler: &Profiler, feeds: &Feeds, networks: usize) -> Outcome {
    let folder = tempfile::tempdir()?;
    for feed in feeds.feeds() {
        let name = format!("{}.xml", feed.id);
        fs::copy(
            work.data.join(&work.feeds).join(&name),
            folder.path().join(name),
        )?;
    }
    if let Some(time) = predict(work, Some(profiler.as_model()), folder.path())? {
        let rate = (networks * feeds.len()) as f64 / time;
        report("hierarchical-predict-command", rate, "authors/s");
    }
    Ok(())
}

/// The seconds that it takes, if the command was given.
fn predict(work: &Work, model: Option<&Model>, data: &Path) -> Outcome<Option<f64>> {
    let Some(aggro) = &work.aggro else {
        return Ok(None);
    };
    let (mut command, folder) = (Command::new(aggro), tempfile::tempdir()?);
    let threads = format!("--threads={}", work.threads);
    command
        .args(["predict", "--quiet", &threads])
        .arg(data)
        .stdout(Stdio::null());
    if let Some(model) = model {
        let path = folder.path().join("model.aggro");
        model.save(&path)?;
        command.arg("--model").arg(path);
    }
    let mut succeeded = true;
    let time = seconds(3, || {
        succeeded &= command.status().is_ok_and(|status| status.success())
    });
    succeeded
        .then_some(Some(time))
        .ok_or_else(|| format!("{command:?} failed").into())
}
