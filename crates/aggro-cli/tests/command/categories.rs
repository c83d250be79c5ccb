//! Categories, groups, and what the labels mean.

use serde_json::json;

use crate::Folder;

/// Words that no two rows share, so that none is a near-copy of another.
fn noise(row: usize) -> String {
    let letter = |place: usize| {
        let mixed = (row as u64 * 64 + place as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        match place % 6 {
            5 => ' ',
            _ => {
                char::from(b'a' + ((mixed ^ mixed >> 29).wrapping_mul(mixed | 1) >> 56) as u8 % 26)
            }
        }
    };
    (0..29).map(letter).collect()
}

/// Adds the same tweets as `lists.tsv` and as `columns.csv`.
fn with_categories() -> Folder {
    let (mut lists, mut columns) = ("text\tcategories\n".to_owned(), "text,a,b\n".to_owned());
    for row in 0..120 {
        let (words, list, shares) = [
            ("eres idiota", "insult", "1,0"),
            ("idiota vas a morir", "insult,threat", "1,1"),
            ("vas a morir", "threat,insult?", ",1"),
            ("mil gracias", "", "0,0"),
        ][row % 4];
        lists += &format!("{words} {}\t{list}\n", noise(row));
        columns += &format!("{words} {},{shares}\n", noise(row));
    }
    let folder = Folder::new();
    folder.write("lists.tsv", lists);
    folder.write("columns.csv", columns);
    folder
}

#[test]
fn listed_categories_are_trained_shown_and_scored() {
    let folder = with_categories();
    folder
        .run("train ngram lists.tsv --out m.aggro --name Mine --language es-MX,en --licence MIT --source forum")
        .says(&["2 categories", "(--aggressive)"]);
    let metadata = json!({"name": "Mine", "languages": ["es-MX", "en"], "licence": "MIT", "sources": ["forum"]});
    assert_eq!(
        folder.run("inspect m.aggro --json").json()["metadata"],
        metadata
    );
    folder
        .run("inspect m.aggro")
        .prints(&["Mine", "es-MX", "MIT", "forum", "threat (threshold"]);

    folder.write("in.txt", "eres idiota\n");
    let answer = folder.run("predict in.txt --model m.aggro").json();
    assert_eq!(answer["label"], "aggressive");
    assert!(
        answer["categories"]["insult"].as_f64() > Some(0.5),
        "{answer}"
    );
    assert!(
        answer["categories"]["threat"].as_f64() < Some(0.5),
        "{answer}"
    );

    for line in ["eval lists.tsv --model m.aggro", "cv ngram lists.tsv"] {
        let figures = folder.run(&format!("{line} --json")).json()["categories"].take();
        assert_eq!(figures["insult"]["known"], 90);
        assert!(figures["threat"]["f1"].as_f64() > Some(0.9), "{figures}");
        folder
            .run(line)
            .prints(&["category", "known", "insult", "threat"]);
    }
}

#[test]
fn named_columns_with_unclear_names_need_the_aggressive_ones_named() {
    let folder = with_categories();
    let line = "train ngram columns.csv --category-column a,b --out m.aggro";
    folder
        .exits(1, line)
        .says(&["columns.csv", "\"a\", \"b\"", "--aggressive"]);
    folder.run(&format!("{line} --aggressive b"));
    let summary = folder.run("inspect m.aggro --json").json();
    assert_eq!(summary["aggressive_labels"], json!(["aggressive", "b"]));
    assert!(summary["categories"]["a"].is_number());
}

#[test]
fn training_goes_on_from_a_model_with_the_same_categories() {
    let folder = with_categories();
    folder.run("train bigru lists.tsv --epochs 1 --dim 8 --out first.aggro");
    folder.run("train bigru lists.tsv --epochs 1 --from first.aggro --out next.aggro");
    // A model that started from nothing would have larger vectors.
    assert!(folder.read("next.aggro").len() < 2 * folder.read("first.aggro").len());
    folder
        .exits(
            1,
            "train bigru tweets.tsv --from first.aggro --out next.aggro",
        )
        .says(&["other labels or categories"]);
}

#[test]
fn a_group_column_keeps_cv_from_learning_the_authors() {
    let rows = (0..400).map(|row| {
        let author = row % 50;
        let (signature, label) = (&noise(1000 + author)[..11], author % 2);
        format!("{signature} {},{label},u{author},2\n", noise(row))
    });
    let folder = Folder::new();
    folder.write(
        "a.csv",
        format!("text,label,user,w\n{}", rows.collect::<String>()),
    );
    let accuracy = |options: &str| {
        let figures = folder
            .run(&format!("cv ngram a.csv --json{options}"))
            .json();
        figures["accuracy"].as_f64().unwrap()
    };
    assert!(accuracy(" --weight-column w") > 0.9);
    assert!(accuracy(" --group-column user") < 0.7);
    folder
        .exits(1, "cv ngram a.csv --weight-column user")
        .says(&["line 2", "weight"]);
}

#[test]
fn unclear_labels_train_with_a_note_unless_a_threshold_needs_them() {
    let folder = Folder::new();
    let tweets = String::from_utf8(folder.read("tweets.tsv")).unwrap();
    folder.write(
        "a.tsv",
        tweets
            .replace("not-aggressive", "keep")
            .replace("aggressive", "remove"),
    );
    for line in [
        "train best a.tsv --networks 0 --out m.aggro",
        "cv ngram a.tsv",
    ] {
        folder
            .run(line)
            .says(&["\"keep\", \"remove\"", "--aggressive"]);
        let told = folder.run(&format!("{line} --no-aggression"));
        assert!(!told.stderr.contains("--aggressive"), "{}", told.stderr);
        folder
            .exits(1, &format!("{line} --precision 0.9"))
            .says(&["a.tsv", "--aggressive"]);
    }
    let summary = folder.run("inspect m.aggro --json").json();
    assert_eq!(
        [&summary["kind"], &summary["aggressive_labels"]],
        [&json!("ngram"), &json!([])]
    );
}

#[test]
fn a_category_takes_a_threshold_of_its_own_and_names_its_spans() {
    let folder = with_categories();
    folder.run("train ngram lists.tsv --out m.aggro");
    let flags_only_threats = |options: &str| {
        let figures = folder.run(&format!("eval lists.tsv --model m.aggro --json{options}"));
        figures.json()["categories"]["threat"]["precision"] == 1.0
    };
    assert!(flags_only_threats(""));
    assert!(!flags_only_threats(
        " --category-threshold threat=1e-20 --category-threshold insult=0.5"
    ));

    folder.write("in.txt", "eres idiota\n");
    let line = "predict in.txt --model m.aggro --explain --category-threshold";
    let answer = folder.run(&format!("{line} threat=0.3")).json();
    let span = answer["spans"].as_array().unwrap().last().unwrap();
    assert_eq!(span["category"], "insult", "{answer}");
    folder.exits(2, &format!("{line} spam=0.3")).says(&[
        "--category-threshold",
        "\"spam\"",
        "\"insult\", \"threat\"",
    ]);
}
