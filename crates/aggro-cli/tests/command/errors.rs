//! Exit codes, and messages that name the cause.

use std::fs;

use crate::Folder;

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for (line, cause) in [
        ("train ngram tweets.tsv", "--out"),
        ("train oracle tweets.tsv --out m", "oracle"),
        ("train ngram tweets.tsv --out m --epochs 3", "--epochs"),
        ("train ngram tweets.tsv --out m --max-words 3", "--vectors"),
        (
            "train hierarchical tweets.tsv --out m --profiler p",
            "--profiler",
        ),
        (
            "train bigru tweets.tsv --out m --profile-features 2",
            "--profiler",
        ),
        (
            "train ngram tweets.tsv --out ./tweets.tsv",
            "replace an input",
        ),
        ("cv best tweets.tsv --networks 2", "--networks 0"),
        ("cv bigru tweets.tsv --networks 0", "only for best"),
        ("cv ngram tweets.tsv --from m", "--from"),
        ("cv best tweets.tsv --paper", "--paper"),
        ("cv ngram tweets.tsv --subwords", "it is for bigru"),
        (
            "cv bigru tweets.tsv --subwords --characters",
            "--characters",
        ),
        ("cv bigru tweets.tsv --fold-text", "it is for bert"),
        ("predict tweets.tsv --category-threshold 0.3", "threat=0.3"),
        ("eval tweets.tsv --category-threshold threat=3", "at most 1"),
        ("cv handcrafted tweets.tsv --without nothing", "word-ngrams"),
        ("cv ngram tweets.tsv --folds 1", "--folds"),
        (
            "cv ngram tweets.tsv --folds 2 --fold-by-line 2",
            "--fold-by-line",
        ),
        ("predict tweets.tsv --threads 0", "--threads"),
    ] {
        let outcome = folder.exits(2, line);
        outcome.says(&[cause]);
        assert_eq!(outcome.stdout, "");
    }
}

#[cfg(not(feature = "wgpu"))]
#[test]
fn a_device_that_is_not_built_names_its_feature() {
    Folder::new()
        .exits(1, "predict tweets.tsv --device gpu")
        .says(&["no gpu device", "`wgpu`"]);
}

#[test]
fn a_failed_run_names_the_cause_and_leaves_the_old_model_whole() {
    let folder = Folder::new();
    folder.write("m.aggro", "an earlier model");
    folder.write("one.csv", "text,label\nhola,calm\nadiós,calm\n");
    folder.write("gap.csv", "text,label\nhola,0\nadiós,\n");
    folder.write("odd.csv", "uno,dos\nhola,0\n");
    folder.write("texts.txt", "a\nb\nc\n");
    folder.write("labels.txt", "0\n1\n");
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    for (arguments, phrases) in [
        ("ngram one.csv", &["one.csv", "\"calm\""][..]),
        ("ngram gap.csv", &["gap.csv", "line 3"]),
        ("ngram odd.csv", &["odd.csv", "uno", "dos"]),
        (
            "ngram texts.txt --labels labels.txt",
            &["3 texts", "2 labels"],
        ),
        ("ngram absent.csv", &["absent.csv"]),
        ("bigru tweets.tsv --epochs 0", &["epochs"]),
        (
            "bigru tweets.tsv --profiler one.csv",
            &["one.csv", "not an aggro-profile model"],
        ),
    ] {
        folder
            .exits(1, &format!("train {arguments} --out m.aggro"))
            .says(phrases);
    }
    assert_eq!(folder.read("m.aggro"), b"an earlier model");
    assert_eq!(files(), before);
}

#[test]
fn an_unwritable_output_is_found_before_the_data_is_read() {
    let folder = Folder::new();
    folder
        .exits(1, "train bigru absent.csv --out nowhere/m.aggro")
        .says(&["nowhere/m.aggro"]);
    folder
        .exits(1, "vectors train absent.csv --out nowhere/v.vec")
        .says(&["nowhere/v.vec"]);
}

#[test]
fn a_damaged_model_gives_no_verdict() {
    let folder = Folder::new();
    folder.run("train ngram tweets.tsv --out m.aggro");
    folder.write("m.aggro", &folder.read("m.aggro")[..5000]);
    let outcome = folder.exits(1, "predict tweets.tsv --model m.aggro");
    outcome.says(&["m.aggro", "damaged"]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn too_many_folds_name_the_label() {
    Folder::new()
        .exits(1, "cv ngram tweets.tsv --folds 300")
        .says(&["tweets.tsv", "\"aggressive\"", "300 folds"]);
}

#[test]
fn a_precision_out_of_reach_names_its_option() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        format!(
            "text,label\n{}",
            "hola,0\nhola,1\nadiós,0\nadiós,1\n".repeat(20)
        ),
    );
    folder
        .exits(1, "train ngram a.csv --precision 0.99 --out m.aggro")
        .says(&["0.99", "the most is", "(--precision)"]);
}

#[cfg(not(feature = "download"))]
#[test]
fn a_build_that_cannot_download_names_the_feature() {
    Folder::new()
        .exits(1, "download --out m.aggro")
        .says(&["`download` feature"]);
}
