//! `download`, and encoders from the hub. The only hub here is a mock on loopback.
#![cfg(all(feature = "download", unix))]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::thread;
use std::time::Duration;

use aggro_profile::bert::LARGE_ENCODER;
use nix::sys::signal::Signal;

use crate::resuming::send;
use crate::{Folder, assert_holds};

const DOWNLOAD: &str = "download --out m.aggro";
const TRAIN: &str = "train bert tweets.tsv --encoder hf://owner/name --out m.aggro";
/// What the mock says of every file.
const SIZE: usize = 100_000;

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| {
        if path.is_dir() {
            files(&path)
        } else {
            vec![path]
        }
    };
    let mut found: Vec<_> = paths.flat_map(within).collect();
    found.sort();
    found
}

/// Runs `work` where there is an earlier model, and holds it to changing no file.
fn leaves_nothing(folder: &Folder, work: impl FnOnce()) {
    folder.write("m.aggro", "old");
    let before = files(&folder.path(""));
    work();
    assert_eq!(files(&folder.path("")), before);
    assert_eq!(folder.read("m.aggro"), b"old");
}

/// Starts `line` against a hub that sends `chunks` of 100 bytes of any file, `pause` apart.
fn with_hub(folder: &Folder, line: &str, chunks: usize, pause: Duration) -> Child {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (_, commit) = LARGE_ENCODER.split_once('@').unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nx-repo-commit: {commit}\r\ncontent-length: {SIZE}\r\n\
                 connection: close\r\n\r\n"
            );
            if request.starts_with("GET") {
                let _ = (0..chunks).try_for_each(|_| {
                    thread::sleep(pause);
                    stream.write_all(&[b' '; 100])
                });
            }
        }
    });
    // With no variable of the user's, there is no proxy and no token.
    let mut command = folder.command(line);
    command
        .env_clear()
        .env("HF_ENDPOINT", endpoint)
        .env("HF_HOME", folder.path("home"));
    command.spawn().unwrap()
}

fn fails_cleanly_offline_cut_or_interrupted(line: &str) {
    let folder = Folder::new();
    leaves_nothing(&folder, || {
        folder
            .exits(1, line)
            .says(&["config.json", "HF_HUB_OFFLINE", "(--encoder)"]);
    });
    leaves_nothing(&folder, || {
        let output = with_hub(&folder, line, 3, Duration::ZERO)
            .wait_with_output()
            .unwrap();
        assert_holds(
            &String::from_utf8_lossy(&output.stderr),
            &["config.json", "cut short"],
        );
        assert_eq!(output.status.code(), Some(1));
    });
    leaves_nothing(&folder, || {
        let mut child = with_hub(&folder, line, SIZE / 100, Duration::from_millis(20));
        while files(&folder.path("home")).is_empty() {
            assert!(child.try_wait().unwrap().is_none());
            thread::sleep(Duration::from_millis(1));
        }
        send(&child, Signal::SIGINT);
        assert_eq!(child.wait().unwrap().code(), Some(130));
    });
}

#[test]
fn an_encoder_to_train_that_cannot_be_fetched_leaves_nothing() {
    fails_cleanly_offline_cut_or_interrupted(TRAIN);
}

#[test]
fn a_download_that_is_offline_cut_altered_or_interrupted_leaves_nothing() {
    fails_cleanly_offline_cut_or_interrupted(DOWNLOAD);
    let folder = Folder::new();
    leaves_nothing(&folder, || {
        let child = with_hub(&folder, DOWNLOAD, SIZE / 100, Duration::ZERO);
        let output = child.wait_with_output().unwrap();
        assert_holds(
            &String::from_utf8_lossy(&output.stderr),
            &["config.json", "altered"],
        );
        assert_eq!(output.status.code(), Some(1));
    });
}

#[test]
fn a_folder_with_a_missing_or_altered_file_is_refused() {
    let (folder, line) = (Folder::new(), format!("{DOWNLOAD} --encoder encoder"));
    fs::create_dir(folder.path("encoder")).unwrap();
    leaves_nothing(&folder, || {
        folder.exits(1, &line).says(&["encoder has no config.json"])
    });
    folder.write("encoder/config.json", r#"{"model_type": "bert"}"#);
    leaves_nothing(&folder, || {
        folder
            .exits(1, &line)
            .says(&["encoder/config.json", "SHA-256", "altered"]);
    });
}

#[test]
fn the_output_and_the_folder_are_checked_before_any_work() {
    let folder = Folder::new();
    let (name, commit) = LARGE_ENCODER.split_once('@').unwrap();
    let cached = format!(
        "home/hub/models--{}/snapshots/{commit}",
        name.replace('/', "--")
    );
    fs::create_dir_all(folder.path(&cached)).unwrap();
    folder.write(&format!("{cached}/config.json"), "{}");
    leaves_nothing(&folder, || {
        for options in [String::new(), format!(" --encoder {cached}")] {
            folder
                .exits(2, &format!("download --out {cached}/config.json{options}"))
                .says(&["would replace an input"]);
        }
        folder
            .exits(1, "download --out nowhere/m.aggro")
            .says(&["nowhere/m.aggro"]);
        folder
            .exits(1, &format!("{DOWNLOAD} --encoder absent"))
            .says(&["absent", "no such folder"]);
    });
}
