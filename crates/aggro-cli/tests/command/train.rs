//! `train`, `cv`, `eval` and `inspect`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn every_kind_trains_alike_on_one_and_two_threads_and_then_predicts() {
    let folder = Folder::with_pan();
    for (kind, data, options, records) in [
        ("ngram", "tweets.tsv", "", 399),
        ("bigru", "tweets.tsv", " --epochs 1 --dim 8", 399),
        ("handcrafted", "pan", "", 18),
        (
            "hierarchical",
            "pan",
            " --epochs 1 --dim 8 --networks 2",
            18,
        ),
        ("best", "pan", "", 18),
    ] {
        for threads in [1, 2] {
            let line = format!(
                "train {kind} {data}{options} --seed 5 --threads {threads} --out {threads}.aggro"
            );
            assert_eq!(folder.run(&line).stdout, "");
        }
        assert!(folder.read("1.aggro") == folder.read("2.aggro"), "{kind}");
        let answers = folder
            .run(&format!("predict {data} --model 1.aggro"))
            .json_lines();
        assert_eq!(answers.len(), records, "{kind}");
        folder.run(&format!(
            "train {kind} {data}{options} --seed 6 --out 2.aggro"
        ));
        let reseeded = folder.run(&format!("predict {data} --model 2.aggro"));
        let differ = |(a, b): (&Value, &Value)| a["probabilities"] != b["probabilities"];
        let reseeded = reseeded.json_lines();
        assert!(reseeded.iter().zip(&answers).any(differ), "{kind}");
    }
}

#[test]
fn an_encoder_in_a_folder_is_fine_tuned_and_then_not_needed() {
    let folder = Folder::with_pan();
    let tiny = Path::new(env!("CARGO_MANIFEST_DIR")).join("../aggro-bert/tests/fixtures/tiny");
    fs::create_dir(folder.path("tiny")).unwrap();
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::copy(tiny.join(name), folder.path("tiny").join(name)).unwrap();
    }
    folder
        .exits(1, "train bert tweets.tsv --out m.aggro")
        .says(&["needs an encoder"]);
    folder.run("train bert pan --encoder tiny --epochs 1 --frozen-layers 1 --out feeds.aggro");
    folder.run("train best tweets.tsv --encoder tiny --epochs 1 --out tweets.aggro");
    folder.run("train bert tweets.tsv --encoder tiny --epochs 1 --adapter-rank 2 --fold-text --out a.aggro");
    fs::remove_dir_all(folder.path("tiny")).unwrap();
    assert_eq!(
        folder.run("inspect a.aggro --json").json()["details"]["settings"]["adapter_rank"],
        2
    );
    for (model, folds) in [("a", true), ("feeds", false)] {
        let summary = folder.run(&format!("inspect {model}.aggro --json")).json();
        assert_eq!(summary["details"]["folds_text"], folds);
    }
    assert_eq!(
        folder.run("inspect feeds.aggro --json").json()["details"]["networks"],
        5
    );
    assert_eq!(
        folder
            .run("predict pan --model feeds.aggro")
            .json_lines()
            .len(),
        18
    );
    folder
        .run("inspect tweets.aggro")
        .prints(&["blend", "bert", "bigru", "ngram"]);
}

#[test]
fn options_reach_the_bigru() {
    let folder = Folder::with_pan();
    folder.run("train ngram pan --out gender.aggro");
    folder.run("vectors train tweets.tsv --dim 8 --epochs 1 --out words.vec");
    folder
        .run(
            "train bigru tweets.tsv --out m.aggro --paper --epochs 1 --vectors words.vec --max-words 50 \
             --tune-vectors --profiler gender.aggro --profile-features 2 --device cpu",
        )
        .says(&["first 50 words"]);
    let details = &folder.run("inspect m.aggro --json").json()["details"];
    assert_eq!(details["profile_features"].as_array().unwrap().len(), 2);
    assert_eq!(details["settings"]["tokenizer"], "words");
    assert_eq!(details["settings"]["tune_vectors"], true);
    folder
        .run("inspect m.aggro")
        .prints(&["bigru", "means aggression", "settings.hidden"]);
}

#[test]
fn a_bigru_reads_subwords_and_so_does_one_that_goes_on_from_it() {
    let folder = Folder::new();
    for options in [
        "--subwords --dim 8 --out a.aggro",
        "--from a.aggro --out b.aggro",
    ] {
        folder.run(&format!("train bigru tweets.tsv --epochs 1 {options}"));
    }
    for model in ["a", "b"] {
        let summary = folder.run(&format!("inspect {model}.aggro --json")).json();
        assert_eq!(summary["details"]["settings"]["unit"], "subword");
    }
}

#[test]
fn options_reach_the_handcrafted_model_which_then_needs_no_resource() {
    let folder = Folder::with_pan();
    let resources =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../aggro-linguistics/tests/fixtures");
    let names = ["english.conllu", "polarity.txt", "emoticons.txt"];
    for name in names {
        fs::copy(resources.join(name), folder.path(name)).unwrap();
    }
    folder.run(
        "train handcrafted pan --out m.aggro --treebank english.conllu --polarity polarity.txt \
         --emoticons emoticons.txt --without mentions,hashtags",
    );
    for name in names {
        fs::remove_file(folder.path(name)).unwrap();
    }
    let summary = folder.run("inspect m.aggro --json").json();
    let families = summary["details"]["settings"]["families"]
        .as_array()
        .unwrap();
    assert_eq!(families.len(), aggro_profile::linear::Family::ALL.len() - 2);
    assert!(!families.contains(&json!("mentions")));
    assert_eq!(
        folder.run("eval pan --model m.aggro --json").json()["accuracy"],
        1.0
    );
}

#[test]
fn cv_and_eval_print_the_same_shape() {
    let folder = Folder::new();
    for line in [
        "cv ngram tweets.tsv --fold-by-line 3",
        "cv best tweets.tsv --folds 2 --epochs 2",
        "eval tweets.tsv",
    ] {
        let figures = folder.run(&format!("{line} --json")).json();
        assert_eq!(figures["examples"], 399);
        assert!(figures["accuracy"].as_f64().unwrap() > 0.6, "{line}");
        assert!(figures["macro_f1"].as_f64().unwrap() > 0.5, "{line}");
        for field in ["precision", "recall", "f1", "support"] {
            assert!(
                figures["classes"]["aggressive"][field].is_number(),
                "{field}"
            );
        }
        folder
            .run(line)
            .prints(&["macro F1", "95%", "AUC", "truth \\ answer"]);
    }
}

#[test]
fn a_text_file_takes_its_labels_from_another() {
    let folder = Folder::new();
    folder.write(
        "texts.txt",
        b"c\xe1llate idiota\nbuenos d\xedas\n".repeat(3),
    );
    folder.write("labels.txt", "-1\n7\n".repeat(3));
    let data = "texts.txt --labels labels.txt --encoding latin1 --aggressive -1";
    folder.run(&format!("train ngram {data} --out m.aggro"));
    assert_eq!(
        folder.run("inspect m.aggro --json").json()["aggressive_labels"],
        json!(["-1"])
    );
    assert_eq!(
        folder.run(&format!("eval {data} --json")).json()["accuracy"],
        1.0
    );
}

#[test]
fn an_author_column_makes_feeds() {
    let folder = Folder::new();
    let rows = (0..6).map(|n| {
        format!(
            "u{n},{},{}\n",
            n % 2,
            ["vota por el senado hoy", "gol del equipo en casa"][n % 2]
        )
    });
    folder.write(
        "rows.csv",
        format!("who,job,said\n{}", rows.collect::<String>().repeat(8)),
    );
    let data = "rows.csv --author-column who --label-column job --text-column said";
    folder
        .run(&format!("train ngram {data} --out m.aggro"))
        .says(&["6 authors"]);
    let answers = folder
        .run(&format!("predict {data} --model m.aggro"))
        .json_lines();
    assert_eq!(
        (&answers[5]["id"], &answers[5]["label"]),
        (&json!("u5"), &json!("1"))
    );
}
