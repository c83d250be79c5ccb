//! Word vectors.

use aggro_profile::embeddings::TrainSettings;
use aggro_profile::text::Tokenizer;
use aggro_profile::{Progress, Vectors};

use crate::{Outcome, Work, report, seconds};

pub fn train_and_read(work: &Work) -> Outcome {
    let (feeds, epochs) = (work.feeds()?, 2);
    let documents = feeds.documents();
    // gensim's defaults. Unlike gensim's time, ours includes tokenising and the vocabulary.
    let mut settings = TrainSettings::cbow(work.dim.unwrap_or(32));
    (settings.epochs, settings.min_count, settings.subsample) = (Some(epochs), Some(5), Some(1e-3));
    settings.tokenizer = Tokenizer::Words;
    let tweets = documents.iter().flat_map(|document| document.tweets());
    let words: usize = tweets
        .map(|tweet| Tokenizer::Words.tokenize(tweet).len())
        .sum();
    let mut trained = None;
    let time = seconds(1, || {
        trained = Some(settings.fit_documents(&documents, &Progress::default()))
    });
    trained.transpose()?;
    report("cbow-train", (epochs * words) as f64 / time, "words/s");

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("spanish.vec");
    Vectors::read(work.data.join("vectors/es_md_20k.w2v.bin"))?.save(&path)?;
    Vectors::read(&path)?;
    let megabytes = path.metadata()?.len() as f64 / 1e6;
    report(
        "vec-load",
        megabytes / seconds(3, || Vectors::read(&path)),
        "MB/s",
    );
    Ok(())
}
