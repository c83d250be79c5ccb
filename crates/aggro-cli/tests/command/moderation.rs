//! Thresholds, spans and the report.

use crate::Folder;

#[test]
fn a_threshold_is_stored_and_can_be_overridden() {
    let folder = Folder::new();
    let threshold = |options: &str| {
        folder.run(&format!("train ngram tweets.tsv --out m.aggro {options}"));
        folder.run("inspect m.aggro --json").json()["threshold"]
            .as_f64()
            .unwrap()
    };
    assert!(threshold("--precision 0.9") > threshold("--seed 0"));
    assert_eq!(threshold("--threshold 0.75"), 0.75);

    folder.write("in.txt", "buenos días\n");
    let label = |options: &str| {
        folder
            .run(&format!("predict in.txt --model m.aggro{options}"))
            .json()["label"]
            .take()
    };
    assert_eq!(
        [label(""), label(" --threshold 0.00001")],
        ["not-aggressive", "aggressive"]
    );
    folder
        .exits(2, "predict in.txt --threshold 90")
        .says(&["at most 1"]);
}

#[test]
fn explain_gives_the_bytes_of_a_disguised_insult() {
    let folder = Folder::new();
    folder.write("in.txt", "ñu 1d10t4\n");
    let spans = folder.run("predict in.txt --explain").json()["spans"].take();
    let span = spans.as_array().unwrap().last().unwrap();
    assert_eq!(
        (&span["start"], &span["end"], &span["text"]),
        (&4.into(), &10.into(), &"1d10t4".into())
    );
}

#[test]
fn a_report_is_written_beside_the_figures_and_never_over_an_input() {
    let folder = Folder::new();
    let figures = folder
        .run("eval tweets.tsv --json --report page.html")
        .json();
    assert_eq!(figures, folder.run("eval tweets.tsv --json").json());
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    assert_eq!(page.matches("<svg").count(), 2);
    folder
        .exits(2, "eval tweets.tsv --report tweets.tsv")
        .says(&["replace an input"]);
}
