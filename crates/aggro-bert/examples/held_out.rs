//! Fine-tunes with the default settings, and scores on data that played no part in it.
//!
//!     held_out tweets <mex-a3t-2020 folder> <encoder> [model file]
//!
//! It holds out fold 0: every fifth line, from the first.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use aggro_bert::{BertModel, BertSettings, Device, Source};
use aggro_corpus::{Corpus, ReadOptions, encode_labels};
use aggro_learn::{Context, Examples, argmax};
use aggro_metrics::Confusion;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let mut settings = BertSettings::default();
    settings.encoder = arguments.get(2).map(|encoder| Source::parse(encoder));
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["tweets", folder, _, ref file @ ..] => {
            let options =
                ReadOptions::default().labels(Path::new(folder).join("mex20_train_labels.txt"));
            let corpus = options.read(Path::new(folder).join("mex20_train.txt"))?;
            let (test, train): (Vec<_>, Vec<_>) = (0..corpus.len()).partition(|line| line % 5 == 0);
            let model = measure(&settings, &corpus.subset(&train), &corpus.subset(&test))?;
            if let [file] = file {
                aggro_store::save(file, &model)?;
            }
        }
        _ => return Err("see the head of examples/held_out.rs for the arguments".into()),
    }
    Ok(())
}

fn measure(settings: &BertSettings, trained: &Corpus, scored: &Corpus) -> Outcome<BertModel> {
    let (names, classes) = encode_labels(trained.labels());
    let start = Instant::now();
    let examples = Examples::new(trained.documents(), classes, names.len())?;
    let model = settings
        .fit(&examples, None, Device::default(), &Context::default())?
        .model;
    println!(
        "trained {} network(s) on {} in {:.0?}",
        model.network_count(),
        trained.len(),
        start.elapsed()
    );

    let start = Instant::now();
    let answers: Vec<_> = model
        .scores(&scored.documents())
        .rows()
        .map(argmax)
        .collect();
    let confusion = Confusion::new(names.len(), &encode_labels(scored.labels()).1, &answers)?;
    println!(
        "scored {} in {:.0?}: accuracy {:.4}",
        scored.len(),
        start.elapsed(),
        confusion.accuracy()
    );
    for (class, name) in names.iter().enumerate() {
        println!("{name}: {:.4?}", confusion.class(class));
    }
    Ok(model)
}
