//! Ctrl-C and other signals, and the run after them.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::Folder;

const TRAIN: &str = "train bigru tweets.tsv --characters --epochs 8 --out";

pub fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().try_into().unwrap()), signal).unwrap();
}

/// The exit code, and what the command said after the signals.
fn signal_in_training(mut command: Command, signals: &[Signal]) -> (Option<i32>, String) {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    assert!(
        (&mut log)
            .lines()
            .any(|line| line.unwrap().starts_with("training"))
    );
    signals.iter().for_each(|&signal| send(&child, signal));
    let mut rest = String::new();
    log.read_to_string(&mut rest).unwrap();
    (child.wait().unwrap().code(), rest)
}

#[test]
fn ctrl_c_or_sigterm_leaves_the_old_model_and_checkpoints_that_the_next_run_uses() {
    let folder = Folder::new();
    folder.run(&format!("{TRAIN} whole.aggro"));
    for signals in [&[Signal::SIGINT][..], &[Signal::SIGTERM, Signal::SIGTERM]] {
        let line = format!("{TRAIN} m.aggro --threads 2");
        folder.write("m.aggro", "old");
        let (code, rest) = signal_in_training(folder.command(&line), signals);
        assert_eq!(code, Some(130), "{rest}");
        assert!(
            rest.contains("to resume from m.aggro.checkpoints"),
            "{rest}"
        );
        assert_eq!(folder.read("m.aggro"), b"old");

        folder.run(&line).says(&["resuming"]);
        assert!(!folder.path("m.aggro.checkpoints").exists());
        assert!(folder.read("m.aggro") == folder.read("whole.aggro"));
    }
}

#[test]
fn a_hang_up_is_ignored_under_nohup() {
    let folder = Folder::new();
    let mut nohup = Command::new("nohup");
    nohup
        .arg(env!("CARGO_BIN_EXE_aggro"))
        .args(TRAIN.split(' '))
        .arg("m.aggro");
    nohup.current_dir(folder.path("")).stdout(Stdio::null());
    let (code, rest) = signal_in_training(nohup, &[Signal::SIGHUP]);
    assert_eq!(code, Some(0), "{rest}");
}

#[test]
fn ctrl_c_while_vectors_are_saved_leaves_no_file_however_often_it_is_pressed() {
    let folder = Folder::new();
    fs::create_dir(folder.path("out")).unwrap();
    let files = || fs::read_dir(folder.path("out")).unwrap().flatten();
    let line =
        "vectors train tweets.tsv --dim 1000 --epochs 1 --min-count 1 --out out/words.vec.gz";
    let mut child = folder.command(line).spawn().unwrap();
    while !files().any(|file| file.metadata().is_ok_and(|file| file.len() > 0)) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    (0..3).for_each(|_| send(&child, Signal::SIGINT));
    let code = child.wait().unwrap().code();
    let names: Vec<_> = files().map(|file| file.file_name()).collect();
    // On a busy machine the saving may have ended first.
    assert!(
        (names.is_empty() && code == Some(130)) || names == ["words.vec.gz"],
        "{names:?}"
    );
}
