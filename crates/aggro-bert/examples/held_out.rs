//! Fine-tunes with the default settings, and scores on data that played no part in it.
//!
//!     held_out tweets <mex-a3t-2020 folder> <encoder> [model file]
//!     held_out feeds <pan19-en folder> <encoder> <trained> <scored> <epochs> <frozen layers>
//!
//! `tweets` holds out fold 0: every fifth line, from the first. `feeds` takes that many authors
//! of each class, evenly spaced, from `truth-train.txt` and from `truth-dev.txt`.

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
        ["feeds", folder, _, trained, scored, epochs, frozen] => {
            (settings.epochs, settings.frozen_layers) = (epochs.parse()?, frozen.parse()?);
            let trained = slice(folder, "truth-train.txt", trained.parse()?)?;
            measure(
                &settings,
                &trained,
                &slice(folder, "truth-dev.txt", scored.parse()?)?,
            )?;
        }
        _ => return Err("see the head of examples/held_out.rs for the arguments".into()),
    }
    Ok(())
}

fn slice(folder: &str, truth: &str, each: usize) -> Outcome<Corpus> {
    let corpus = ReadOptions::default()
        .labels(Path::new(folder).join(truth))
        .read(folder)?;
    let (names, classes) = encode_labels(corpus.labels());
    let mut chosen = Vec::new();
    for class in 0..names.len() {
        let authors: Vec<_> = (0..classes.len())
            .filter(|&author| classes[author] == class)
            .collect();
        let each = each.min(authors.len());
        chosen.extend((0..each).map(|place| authors[place * authors.len() / each]));
    }
    Ok(corpus.subset(&chosen))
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
