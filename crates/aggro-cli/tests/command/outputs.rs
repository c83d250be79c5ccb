//! No output replaces an input, or the file behind a stream.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::{Folder, assert_holds};

#[track_caller]
fn assert_refused(command: &mut Command) {
    let output = command.output().unwrap();
    assert_holds(
        &String::from_utf8_lossy(&output.stderr),
        &["would replace an input"],
    );
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn no_input_can_be_replaced_under_any_of_its_names() {
    let folder = Folder::with_pan();
    for name in ["encoder", "kept", "m.checkpoints", "answers"] {
        fs::create_dir(folder.path(name)).unwrap();
    }
    let files = [
        "in",
        "in.vec",
        "encoder/model.safetensors",
        "pan/truth.html",
        "kept/a.aggro-checkpoint",
    ];
    // None of them is valid, so the refusal comes before any is read.
    files.iter().for_each(|name| folder.write(name, "kept"));
    symlink("in", folder.path("soft")).unwrap();
    symlink("../in", folder.path("m.checkpoints/a.aggro-checkpoint")).unwrap();
    fs::hard_link(folder.path("in"), folder.path("hard")).unwrap();
    fs::hard_link(folder.path("in"), folder.path("answers/author000.xml")).unwrap();

    for line in [
        "train ngram in --out soft",
        "train ngram soft --out hard",
        "train ngram tweets.tsv --labels in --out in",
        "train ngram pan --out pan/truth.txt",
        "train ngram pan --out pan/author003.xml",
        "train ngram pan --labels truth.html --out pan/truth.html",
        "train bert tweets.tsv --encoder encoder --out encoder/model.safetensors",
        "train bigru tweets.tsv --vectors in --out in",
        "train bigru tweets.tsv --profiler in --out in",
        "train bigru tweets.tsv --from in --out in",
        "train handcrafted pan --polarity in --out in",
        "train handcrafted pan --emoticons in --out in",
        "train handcrafted pan --treebank in --out in",
        "train ngram in --out m",
        "train ngram in --out other --checkpoints in",
        "cv bigru kept/a.aggro-checkpoint --checkpoints kept",
        "eval tweets.tsv --model in --report hard",
        "eval pan --report pan/truth.txt",
        "rules --model in --deny a --out soft",
        "rules --allow-file in --out hard",
        "rules --deny-file in --out in",
        "predict pan --model in --pan-answers answers",
        "predict pan --model other --pan-answers pan/.",
        "vectors train tweets.tsv in.vec --out in.vec",
    ] {
        assert_refused(&mut folder.command(line));
    }
    let input = File::open(folder.path("in.vec")).unwrap();
    assert_refused(folder.command("vectors train - --out in.vec").stdin(input));
    let input = File::options()
        .append(true)
        .open(folder.path("in"))
        .unwrap();
    assert_refused(folder.command("eval in --report /dev/stdout").stdout(input));
    assert!(files.iter().all(|name| folder.read(name) == b"kept"));

    for _ in 0..2 {
        folder.run("train ngram pan --out pan/m.aggro");
    }
}

#[cfg(feature = "download")]
#[test]
fn an_encoder_in_the_hubs_cache_cannot_be_replaced() {
    let folder = Folder::new();
    let cache = "home/hub/models--owner--name";
    for part in ["blobs", "snapshots/abc"] {
        fs::create_dir_all(folder.path(&format!("{cache}/{part}"))).unwrap();
    }
    folder.write(&format!("{cache}/blobs/1"), "weights");
    symlink(
        "../../blobs/1",
        folder.path(&format!("{cache}/snapshots/abc/model.safetensors")),
    )
    .unwrap();
    // With no data, a run that is not refused stops before it looks for the encoder.
    let line = format!("train bert absent.csv --encoder hf://owner/name@abc --out {cache}/blobs/1");
    assert_refused(&mut folder.command(&line));
}

#[test]
fn a_report_to_a_stream_joins_what_is_there() {
    let folder = Folder::new();
    symlink("/dev/stdout", folder.path("link")).unwrap();
    for (rest, has_figures) in [
        ("/dev/stdout >> log", true),
        ("link >> log", true),
        ("/dev/stdout | cat >> log", true),
        ("/dev/stderr 2>> log", false),
        ("/dev/fd/3 3>> log", false),
    ] {
        folder.write("log", "earlier\n");
        folder.shell(&format!("\"$0\" eval tweets.tsv --json --report {rest}"));
        let log = String::from_utf8(folder.read("log")).unwrap();
        assert!(
            log.starts_with("earlier\n<") && log.contains("</html>"),
            "{rest}"
        );
        assert_eq!(log.contains("\"macro_f1\""), has_figures, "{rest}");
    }
    folder.shell("\"$0\" eval tweets.tsv --json --report /dev/stdout > log");
    let log = String::from_utf8(folder.read("log")).unwrap();
    assert!(log.starts_with('<') && log.ends_with("}\n"));
}

impl Folder {
    /// Runs a line in which `$0` is the command.
    fn shell(&self, line: &str) {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line, env!("CARGO_BIN_EXE_aggro")])
            .current_dir(self.path(""));
        assert!(shell.output().unwrap().status.success(), "{line}");
    }
}
