//! `summarize`: its three outputs, and its models.

use serde_json::json;

use crate::{Folder, assert_holds};

const ROWS: &str = "id,author,created_at,reply_to,text
1,ana,2024-05-01 10:00:00,luis,eres un idiota
2,Ana,2024-05-09 10:00:00,,@Luis te voy a matar
3,eva\u{1b}[2J,2024-05-09 11:00:00,luis,pinche imbécil \u{9b}<b>
4,luis,2024-05-10 10:00:00,ana,buenos días
5,luis,2024-05-10 11:00:00,,RT @ana: eres un idiota
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("in.csv", ROWS);
    folder
}

#[test]
fn json_has_every_author_and_target_and_overlapping_files_count_once() {
    let summary = folder().run("summarize in.csv in.csv --json").json();
    let totals = ["messages", "aggressive", "reposts", "duplicates"].map(|key| &summary[key]);
    assert_eq!(totals, [4, 3, 1, 5]);
    assert_eq!(
        summary["targets"],
        json!([{"target": "luis", "authors": 2, "attacks": 3}])
    );
    let ana = &summary["authors"][0];
    assert_eq!(
        [&ana["author"], &ana["share"]],
        [&json!("Ana"), &json!(1.0)]
    );
    assert_eq!(ana["targets"], json!([{"target": "luis", "attacks": 2}]));
    assert_eq!(summary["timeline"]["unit"], "day");
    assert_eq!(
        summary["model"],
        folder().run("predict in.csv").json_lines()[0]["model"]
    );
}

#[test]
fn the_table_and_the_page_keep_users_text_as_text() {
    let folder = folder();
    let outcome = folder.run("summarize in.csv --top 2 --report page.html");
    outcome.prints(&[
        "3 (75.0%; 95%: 30.1% to 95.4%)",
        r"eva\u{1b}[2J",
        "stops at 2",
    ]);
    assert!(!outcome.stdout.contains(['\u{1b}', '\u{9b}']));
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    assert_holds(&page, &["Timeline", "2024-05-09: 2", "\u{fffd}&lt;b&gt;"]);
}

#[test]
fn the_page_replaces_no_input() {
    let folder = folder();
    folder
        .exits(2, "summarize in.csv --report in.csv")
        .says(&["replace an input"]);
    assert_eq!(folder.read("in.csv"), ROWS.as_bytes());
}

#[test]
fn a_bad_row_gives_no_partial_summary() {
    let folder = Folder::new();
    folder.write(
        "in.jsonl",
        "{\"author\": \"a\", \"text\": \"hola\"}\n{\"text\": \n",
    );
    let outcome = folder.exits(1, "summarize in.jsonl --report page.html");
    outcome.says(&["in.jsonl", "line 2"]);
    assert!(outcome.stdout.is_empty() && !folder.path("page.html").exists());
}

#[test]
fn authors_whose_ids_were_rounded_are_refused() {
    let folder = Folder::new();
    folder.write("in.csv", "author_id,text\n9.06E+17,idiota\n9.07E+17,hola\n");
    folder
        .exits(1, "summarize in.csv")
        .says(&["line 2", "rounded"]);
}

#[test]
fn data_with_no_authors_gets_a_note() {
    let outcome = Folder::new().run("summarize tweets.tsv");
    outcome.prints(&["(no author)"]);
    outcome.says(&["--author-column"]);
}

#[test]
fn a_profiler_answers_as_it_does_in_predict() {
    let folder = Folder::with_pan();
    folder.run("train ngram pan --out m.aggro");
    let summary = folder.run("summarize pan --profiler m.aggro --json").json();
    let answers = folder.run("predict pan --model m.aggro").json_lines();
    let authors = summary["authors"].as_array().unwrap();
    assert_eq!(
        (authors.len(), &summary["profiler"]),
        (18, &answers[0]["model"])
    );
    for answer in answers {
        let author = authors
            .iter()
            .find(|author| author["author"] == answer["id"]);
        assert_eq!(author.unwrap()["profile"]["label"], answer["label"]);
    }
    folder
        .run("summarize pan --profiler m.aggro")
        .prints(&["profile ", "bot 0."]);
    folder.write_author("brief", &["hola".to_owned()]);
    folder
        .run("summarize pan --profiler m.aggro --report page.html")
        .prints(&["(too little text)"]);
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    assert!(page.contains("<small><bdi>(too little text)</bdi></small>"));

    folder
        .exits(2, "summarize pan --model m.aggro")
        .says(&["--profiler"]);
    folder.run("train ngram tweets.tsv --out d.aggro");
    folder
        .exits(2, "summarize pan --profiler d.aggro")
        .says(&["not a profiler"]);
}

#[test]
fn a_profiler_learns_posting_times_from_a_table_and_every_command_reads_them() {
    let folder = Folder::new();
    let mut table = "author,label,posted,text\n".to_owned();
    for (author, post) in (0..24).flat_map(|author| (0..12).map(move |post| (author, post))) {
        let (label, minutes) = match author % 2 {
            0 => ("bot", post * (110 + author)),
            _ => ("human", post / 4 * 1_440 + post * post + author),
        };
        let time = 1_700_000_000 + 60 * minutes;
        table += &format!("a{author},{label},{time},otro día más en la oficina\n");
    }
    folder.write("posts.csv", table);
    let data = "posts.csv --author-column author --time-column posted";
    folder.run(&format!("train best {data} --out m.aggro"));
    let figures = folder
        .run(&format!("eval {data} --model m.aggro --json"))
        .json();
    assert_eq!(figures["accuracy"], 1.0);
    let answers = folder
        .run(&format!("predict {data} --model m.aggro"))
        .json_lines();
    assert_eq!(
        [&answers[0]["label"], &answers[1]["label"]],
        ["bot", "human"]
    );
    let summary = folder
        .run(&format!("summarize {data} --profiler m.aggro --json"))
        .json();
    for answer in answers {
        let mut authors = summary["authors"].as_array().unwrap().iter();
        let author = authors
            .find(|author| author["author"] == answer["id"])
            .unwrap();
        assert_eq!(author["profile"]["label"], answer["label"]);
    }
}
