//! The `aggro` command, run as a user runs it.

mod adapting;
mod categories;
mod download;
mod errors;
mod formats;
mod moderation;
mod outputs;
mod pan;
mod predict;
mod resuming;
mod rules;
mod summarize;
mod train;
mod vectors;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use aggro_examples::{generated_feeds, starter_file};
use serde_json::Value;
use tempfile::TempDir;

/// A folder to work in, which starts with `tweets.tsv`.
struct Folder(TempDir);

struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::copy(starter_file("mixed"), folder.path("tweets.tsv")).unwrap();
        folder
    }

    /// Adds `pan/`: 18 authors, with PAN 2019's labels given arbitrarily to the generated ones.
    fn with_pan() -> Self {
        let folder = Self::new();
        fs::create_dir(folder.path("pan")).unwrap();
        let feeds = generated_feeds(6, 1).unwrap();
        let mut truth = String::new();
        for (feed, label) in feeds.feeds().iter().zip(feeds.labels()) {
            folder.write_author(&feed.id, &feed.tweets);
            let traits = match label.as_str() {
                "bot" => "bot:::bot",
                "sport" => "human:::female",
                _ => "human:::male",
            };
            truth += &format!("{}:::{traits}\n", feed.id);
        }
        folder.write("pan/truth.txt", truth);
        folder
    }

    fn write_author(&self, id: &str, tweets: &[String]) {
        let documents = tweets
            .iter()
            .map(|tweet| format!("<document><![CDATA[{tweet}]]></document>\n"));
        let documents: String = documents.collect();
        let xml =
            format!("<author lang=\"es\">\n<documents>\n{documents}</documents>\n</author>\n");
        self.write(&format!("pan/{id}.xml"), xml);
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aggro"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
            .env("HF_HUB_OFFLINE", "1")
            .env("HF_HUB_CACHE", self.path("home/hub"))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let outcome = Outcome {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        assert_eq!(outcome.code, Some(code), "aggro {line}: {}", outcome.stderr);
        outcome
    }

    #[track_caller]
    fn run(&self, line: &str) -> Outcome {
        self.exits(0, line)
    }
}

impl Outcome {
    fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn prints(&self, phrases: &[&str]) {
        assert_holds(&self.stdout, phrases);
    }

    #[track_caller]
    fn says(&self, phrases: &[&str]) {
        assert_holds(&self.stderr, phrases);
    }
}

#[track_caller]
fn assert_holds(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}
