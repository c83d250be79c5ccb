//! PAN folders: traits, the two accuracies, answers, and authors who are missing something.

use std::fs;

use serde_json::json;

use crate::Folder;

fn trained() -> Folder {
    let folder = Folder::with_pan();
    folder.run("train ngram pan --out m.aggro");
    folder
}

#[test]
fn eval_gives_both_accuracies() {
    let folder = trained();
    // The second of these authors is `male` in the training truth.
    folder.write(
        "two.txt",
        "author000:::bot:::bot\nauthor001:::human:::female\n",
    );
    let line = "eval pan --labels two.txt --model m.aggro";
    let figures = folder.run(&format!("{line} --json")).json();
    assert_eq!(
        figures["pan"],
        json!({"type_accuracy": 1.0, "gender_accuracy": 0.5})
    );
    folder
        .run(line)
        .prints(&["PAN bot or human", "PAN bot, female or male"]);
    folder
        .run(&format!("{line} --min-tokens 9999"))
        .prints(&["abstained", "counted as wrong"]);
}

#[test]
fn the_trait_chooses_the_labels() {
    let folder = Folder::with_pan();
    folder.run("train ngram pan --trait 1 --out m.aggro");
    assert_eq!(
        folder.run("inspect m.aggro --json").json()["labels"],
        json!({"bot": 6, "human": 12})
    );
    folder
        .exits(1, "eval pan --model m.aggro")
        .says(&["female", "human"]);
}

#[test]
fn answers_need_no_truth_and_skip_an_author_with_no_text() {
    let folder = trained();
    fs::remove_file(folder.path("pan/truth.txt")).unwrap();
    folder.write_author("silent", &[]);
    let outcome = folder.run("predict pan --model m.aggro --pan-answers answers");

    outcome.says(&["silent"]);
    let last = outcome.json_lines().pop().unwrap();
    assert_eq!(
        [&last["id"], &last["label"], &last["abstained"]],
        [&json!("silent"), &json!(null), &json!(true)]
    );
    assert_eq!(fs::read_dir(folder.path("answers")).unwrap().count(), 18);
    assert_eq!(
        folder.read("answers/author002.xml"),
        b"<author id=\"author002\" lang=\"es\" type=\"human\" gender=\"female\"/>\n"
    );
    folder.exits(
        2,
        "predict tweets.tsv --model m.aggro --pan-answers answers",
    );
}

#[test]
fn an_author_with_no_text_no_truth_or_no_file_is_named() {
    let folder = Folder::with_pan();
    let truth = String::from_utf8(folder.read("pan/truth.txt")).unwrap();
    folder.write_author("silent", &[]);
    folder.write_author("unlisted", &["hola".to_owned()]);
    folder.write("pan/truth.txt", format!("{truth}silent:::bot:::bot\n"));
    folder
        .run("train ngram pan --out m.aggro")
        .says(&["silent", "unlisted", "18 authors"]);

    folder.write("pan/truth.txt", format!("{truth}ghost:::bot:::bot\n"));
    folder
        .exits(1, "train ngram pan --out m.aggro")
        .says(&["ghost"]);
}

#[test]
fn broken_xml_names_its_file() {
    let folder = trained();
    folder.write("pan/author004.xml", "<author><documents><document>hola");
    folder
        .exits(1, "predict pan --model m.aggro")
        .says(&["author004.xml"]);
}

#[test]
fn an_entity_inside_cdata_reads_as_its_character() {
    let folder = trained();
    folder.write_author("x", &["pan &amp; vino en el partido".to_owned()]);
    folder.write_author("y", &["pan & vino en el partido".to_owned()]);
    let answers = folder.run("predict pan --model m.aggro").json_lines();
    assert_eq!(answers[18]["probabilities"], answers[19]["probabilities"]);
}

#[test]
fn predict_says_why_it_abstains_and_sums_that_up() {
    let folder = trained();
    let english = "I do not know why it was so hard for us to get the bus on time, but we did.";
    folder.write_author("x", &vec![english.to_owned(); 5]);
    folder.write_author("y", &["hola".to_owned()]);
    let line = "predict pan --model m.aggro";
    let outcome = folder.run(line);
    outcome.says(&[
        "2 of 20",
        "too little text: 1, another language: 1",
        "--answer-unfamiliar",
    ]);
    let answers = outcome.json_lines();
    assert_eq!(answers[18]["reason"], "other-language");
    assert_eq!(answers[19]["reason"], "too-little-text");
    folder
        .run(&format!("{line} --csv"))
        .prints(&[",other-language,"]);
    folder
        .run(&format!("{line} --answer-unfamiliar"))
        .says(&["1 of 20"]);
    folder
        .run(&format!("{line} --threshold 1"))
        .says(&["below the threshold: 18"]);
    folder
        .run(&format!("{line} --label-threshold bot=1"))
        .says(&["below the threshold: 6"]);
}
