//! What the tests of trained models share.

use aggro_embeddings::Vectors;
use aggro_learn::{Examples, Outputs, Scores, Targets};
use aggro_recurrent::{BiGruInputs, BiGruModel, HierarchicalModel};
use aggro_text::Document;

/// The scores as probabilities, a row for each document.
fn probabilities(mut scores: Scores, outputs: Outputs) -> Vec<Vec<f32>> {
    scores
        .rows_mut()
        .for_each(|row| outputs.to_probabilities(row));
    scores.rows().map(<[f32]>::to_vec).collect()
}

pub fn of_texts(model: &BiGruModel, texts: &[impl AsRef<str>]) -> Vec<Vec<f32>> {
    probabilities(model.scores(&as_tweets(texts)), model.outputs())
}

pub fn of_feeds(model: &HierarchicalModel, feeds: &[Document<'_>]) -> Vec<Vec<f32>> {
    probabilities(model.scores(feeds), model.outputs())
}

pub fn as_tweets(texts: &[impl AsRef<str>]) -> Vec<Document<'_>> {
    texts
        .iter()
        .map(|text| Document::Tweet(text.as_ref()))
        .collect()
}

pub fn documents(feeds: &[Vec<String>]) -> Vec<Document<'_>> {
    feeds.iter().map(|feed| Document::Feed(feed)).collect()
}

/// Each in a group of its own, since made-up texts are all near-copies.
pub fn examples<'a>(documents: Vec<Document<'a>>, classes: &[usize]) -> Examples<'a> {
    let targets = Targets::new(classes, classes.iter().max().unwrap() + 1).unwrap();
    Examples::grouped_already(documents, targets).unwrap()
}

pub fn given(vectors: &Vectors) -> BiGruInputs<'_> {
    BiGruInputs {
        vectors: Some(vectors),
        ..BiGruInputs::default()
    }
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}
