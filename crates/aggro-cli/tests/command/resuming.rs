//! Ctrl-C, and the run after it.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read};
use std::process::Command;

use crate::Folder;

#[test]
fn ctrl_c_leaves_the_old_model_and_checkpoints_that_the_next_run_uses() {
    let folder = Folder::new();
    let line = "train bigru tweets.tsv --characters --epochs 8 --out";
    folder.write("m.aggro", "old");
    let mut child = folder.command(&format!("{line} m.aggro")).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    assert!(
        (&mut log)
            .lines()
            .any(|line| line.unwrap().starts_with("training"))
    );
    let signal = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    let mut rest = String::new();
    log.read_to_string(&mut rest).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130), "{rest}");
    assert!(
        rest.contains("to resume from m.aggro.checkpoints"),
        "{rest}"
    );
    assert_eq!(folder.read("m.aggro"), b"old");

    folder.run(&format!("{line} m.aggro")).says(&["resuming"]);
    assert!(!folder.path("m.aggro.checkpoints").exists());
    folder.run(&format!("{line} whole.aggro"));
    assert!(folder.read("m.aggro") == folder.read("whole.aggro"));
}
