//! `predict`: its lines, and how it behaves in a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use aggro_profile::Detector;
use serde_json::json;

use crate::Folder;

#[test]
fn each_record_gets_a_line_in_order_empty_ones_too() {
    let folder = Folder::new();
    folder.write(
        "in.txt",
        "idiota\n\n¡¡...!!\nｉｄｉｏｔａ\nmi vecina es lesbiana y cocina riquísimo\nputa madre, olvidé las llaves otra vez\n",
    );
    let answers = folder.run("predict in.txt").json_lines();
    let flagged: Vec<bool> = answers
        .iter()
        .map(|answer| answer["label"] == "aggressive")
        .collect();
    assert_eq!(flagged, [true, false, false, true, false, false]);
    assert_eq!(answers[0]["probabilities"], answers[3]["probabilities"]);
    assert_eq!(answers[1]["id"], "2");
    assert_eq!(
        answers[1]["probabilities"],
        json!({"aggressive": 0.0, "not-aggressive": 1.0})
    );
}

#[test]
fn order_holds_across_many_batches() {
    let folder = Folder::new();
    folder.write("in.txt", "idiota\nhola\nhola\n".repeat(5000));
    let answers = folder.run("predict in.txt --threads 2").json_lines();
    assert_eq!(answers.len(), 15_000);
    for (place, answer) in answers.iter().enumerate() {
        assert_eq!(answer["id"], (place + 1).to_string());
        assert_eq!(answer["label"] == "aggressive", place % 3 == 0);
    }
}

#[test]
fn it_answers_each_line_before_the_next_arrives() {
    let folder = Folder::new();
    let mut child = folder
        .command("predict -")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (tweet, label) in [
        ("idiota", r#""label":"aggressive""#),
        ("hola", r#""label":"not-aggressive""#),
    ] {
        writeln!(input, "{tweet}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(label));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    folder.write("in.txt", "hola\n".repeat(50_000));
    let mut child = folder.command("predict in.txt").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stderr, b"");
}

#[test]
fn a_bad_record_is_named_after_the_good_ones_are_answered() {
    let folder = Folder::new();
    folder.write(
        "in.jsonl",
        "{\"id\": \"a\", \"text\": \"hola\"}\n{\"id\": \"b\", \"text\": \n",
    );
    let outcome = folder.exits(1, "predict in.jsonl");
    outcome.says(&["in.jsonl", "line 2"]);
    assert_eq!(outcome.json()["id"], "a");
}

#[test]
fn a_tweet_past_the_limit_is_named_after_those_before_it_are_answered() {
    let folder = Folder::new();
    folder.write(
        "in.txt",
        format!("hola\n{}\nadiós\n", "ja ".repeat(100_000)),
    );
    let outcome = folder.exits(1, "predict in.txt");
    outcome.says(&["in.txt", r#"tweet "2""#, "limit"]);
    assert_eq!(outcome.json()["id"], "1");
}

#[test]
fn explain_lists_the_evidence() {
    let folder = Folder::new();
    folder.write("in.txt", "ese señor es un idiota\n");
    let answer = folder.run("predict in.txt --explain").json();
    assert!(answer["evidence"].to_string().contains("idiota"));
    assert!(answer["evidence"][0]["weight"].is_number());
}

#[test]
fn no_control_character_of_the_data_is_printed() {
    let folder = Folder::new();
    let rows = "i\u{9b}d,idiota \u{1b}[2J,x\u{1b}[31m\nid,gracias,y\u{7f}\n".repeat(3);
    folder.write("in.csv", format!("id,text,label\n{rows}"));
    for (code, line) in [
        (0, "train ngram in.csv --out m.aggro"),
        (0, "inspect m.aggro"),
        (0, "eval in.csv --model m.aggro"),
        (0, "predict in.csv --model m.aggro --explain"),
        (1, "eval in.csv"),
        (1, "predict \u{1b}[2J.txt"),
        (2, "train \u{9b}2J in.csv --out m.aggro"),
    ] {
        let outcome = folder.exits(code, line);
        let printed = outcome.stdout + &outcome.stderr;
        assert!(
            !printed.contains(|each: char| each.is_control() && each != '\n'),
            "{printed:?}"
        );
    }
}

#[test]
fn foreign_texts_are_marked_and_counted() {
    let folder = Folder::new();
    let detector = Detector::spanish().with_language_check(true);
    detector.save(folder.path("m.aggro")).unwrap();
    folder.write("in.txt", "привет\nhola\n你好\n");
    let outcome = folder.run("predict in.txt --model m.aggro");
    outcome.says(&["2 of 3", "foreign"]);
    let marks = outcome
        .json_lines()
        .into_iter()
        .map(|answer| answer["foreign"] == true);
    assert_eq!(marks.collect::<Vec<_>>(), [true, false, true]);

    folder.write("in.txt", "hola\n");
    assert_eq!(folder.run("predict in.txt --model m.aggro").stderr, "");
}

#[test]
fn a_line_carries_what_the_source_says_and_the_kept_columns() {
    let folder = Folder::new();
    let tweet = json!({
        "id_str": "2", "full_text": "hola", "created_at": "Wed Oct 10 20:19:24 +0000 2018",
        "user": {"id_str": "7", "screen_name": "ana", "location": "León"}, "label": "x",
        "in_reply_to_status_id_str": "1", "in_reply_to_user_id_str": "8",
        "in_reply_to_screen_name": "luis",
    });
    folder.write("in.jsonl", tweet.to_string());
    let mut line = folder
        .run("predict in.jsonl --keep label,user.location")
        .json();
    for key in ["probabilities", "categories", "model"] {
        line.as_object_mut().unwrap().remove(key).unwrap();
    }
    let expected = json!({
        "id": "2", "label": "not-aggressive", "author": "ana", "author_id": "7",
        "time": "2018-10-10T20:19:24Z", "reply_to": "luis", "reply_to_author_id": "8",
        "reply_to_id": "1", "kept": {"label": "x", "user.location": "León"},
    });
    assert_eq!(line, expected);
    folder
        .exits(1, "predict tweets.tsv --keep absent")
        .says(&["absent"]);
}

#[test]
fn a_detector_judges_each_message_of_an_author_and_a_profiler_the_feed() {
    let folder = Folder::with_pan();
    folder.run("train ngram pan --out m.aggro");
    folder.write("in.csv", "who,text\nana,idiota\nana,hola\n");
    let line = "predict in.csv --author-column who";
    let answers = folder.run(line).json_lines();
    assert_eq!([&answers[1]["id"], &answers[1]["author"]], ["2", "ana"]);
    assert_eq!(
        folder.run(&format!("{line} --model m.aggro")).json()["id"],
        "ana"
    );
    folder
        .exits(2, &format!("{line} --model m.aggro --keep text"))
        .says(&["whole authors"]);
}

#[test]
fn csv_has_the_json_answers_and_no_formula() {
    let folder = Folder::new();
    folder.write(
        "in.tsv",
        "id\ttext\t=note\n906000000000000001\t@ana idiota\t=1+1\n",
    );
    let answer = folder.run("predict in.tsv").json();
    let csv = folder.run("predict in.tsv --csv --keep =note").stdout;
    let rows = csv.strip_prefix('\u{feff}').unwrap().lines();
    let rows: Vec<Vec<_>> = rows.map(|row| row.split(',').collect()).collect();
    let cell = |name| rows[1][rows[0].iter().position(|each| *each == name).unwrap()];
    assert_eq!(rows[0].len(), rows[1].len());
    assert_eq!(
        ["id", "text", "label", "kept.=note"].map(cell),
        ["'906000000000000001", "'@ana idiota", "aggressive", "'=1+1"]
    );
    assert_eq!(
        cell("categories.insult").parse().ok(),
        answer["categories"]["insult"].as_f64()
    );
    assert_eq!(cell("model"), answer["model"]);
}

#[test]
fn the_model_is_named_by_its_contents() {
    let folder = Folder::new();
    folder.write("in.txt", "hola\n");
    folder.run("train ngram tweets.tsv --out a.aggro");
    folder.write("copy.aggro", folder.read("a.aggro"));
    folder.run("rules --model a.aggro --deny x --out b.aggro");
    let [first, copy, changed] = ["a", "copy", "b"].map(|name| {
        folder
            .run(&format!("predict in.txt --model {name}.aggro"))
            .json()["model"]
            .take()
    });
    assert!(first.as_str().unwrap().starts_with("ngram@"));
    assert!(first == copy && first != changed);
}
