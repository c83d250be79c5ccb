//! Public corpora, as their authors released them.

use std::path::PathBuf;

use aggro_corpus::{ReadOptions, encode_labels};

#[test]
#[ignore = "needs AGGRO_DATA"]
fn each_corpus_loads_with_no_preparation() {
    let data = PathBuf::from(std::env::var_os("AGGRO_DATA").expect("AGGRO_DATA is not set"));
    let plain = ReadOptions::new;
    let mex_labels = data.join("mex-a3t-2020/mex20_train_labels.txt");
    let politices = plain().author_column("label").label_column("gender");
    for (path, options, examples, classes) in [
        (
            "mex-a3t-2020/mex20_train.txt",
            plain().labels(mex_labels),
            5278,
            2,
        ),
        ("offendes/training_set.tsv", plain(), 16_710, 4),
        (
            "toxicity-es/goldstd_protests.csv",
            plain().label_column("coder_1"),
            1000,
            2,
        ),
        (
            "toxicity-es/goldstd_Convention.csv",
            plain().label_column("coder_1"),
            1000,
            2,
        ),
        ("davidson/labeled_data.csv", plain(), 24_783, 3),
        ("politices/development.csv", politices, 360, 2),
        ("pan19-en", plain(), 4120, 3),
        (
            "pan19-en",
            plain().labels("truth-dev.txt").trait_column(1),
            1240,
            2,
        ),
        ("pan19-es", plain(), 3000, 3),
        ("pan17-es", plain(), 2800, 7),
    ] {
        let corpus = options.read(data.join(path)).unwrap();
        let (names, _) = encode_labels(corpus.labels());
        assert_eq!((corpus.len(), names.len()), (examples, classes), "{path}");
    }
}
