//! The words that training will tune, and the vectors that they start from.

use std::cmp::Reverse;

use aggro_embeddings::{MAX_DIMENSIONS, TrainSettings, Vectors};
use aggro_learn::{Context, Examples, require};
use aggro_neural::{Error, Random};
use rand::RngExt;
use rustc_hash::FxHashMap;

use crate::bigru::architecture::Unit;
use crate::bigru::lexicon::Lexicon;
use crate::bigru::model::BiGruInputs;
use crate::bigru::settings::BiGruSettings;
use crate::bigru::subwords::CONTINUATION;
use crate::bigru::table::Table;
use crate::bigru::vocabulary::learn_subwords;
use crate::training::learn_vectors;

/// A lexicon whose table has every step that training reads of the `tokenized` texts, in a column
/// for each network of the model to start from, or else in one.
pub(super) fn starting_lexicon(
    settings: &BiGruSettings,
    examples: &Examples<'_>,
    tokenized: &[String],
    inputs: BiGruInputs<'_>,
    context: &Context,
) -> Result<Lexicon, Error> {
    let mut words = match settings.unit {
        Unit::Subword => Vec::new(),
        _ => by_frequency(settings, tokenized),
    };
    let fresh;
    let (source, columns) = match inputs.start {
        Some(start) => {
            let columns = start.members.iter().map(|member| member.column);
            (&start.shared.lexicon, columns.collect())
        }
        None => {
            let vectors = starting_vectors(settings, examples, &words, inputs.vectors, context)?;
            let none = Table::new(Vec::new(), Vec::new(), [1, vectors.dimensions()], false)?;
            fresh = Lexicon::new(none, vectors, settings.rescale_vectors);
            (&fresh, vec![0])
        }
    };
    let dimensions = source.others.dimensions();
    require(
        dimensions * settings.networks <= MAX_DIMENSIONS,
        "networks",
        "at most 16,384 over the size of the vectors",
    )?;

    let known = &source.trained.words;
    if settings.unit == Unit::Subword {
        words.extend(source.others.words());
    }
    words.retain(|word| known.index(word).is_none());
    words.splice(..0, known.words());
    let mut rows = vec![0.0; words.len() * columns.len() * dimensions];
    for (word, row) in words
        .iter()
        .zip(rows.chunks_mut(columns.len() * dimensions))
    {
        for (&column, vector) in columns.iter().zip(row.chunks_mut(dimensions)) {
            source.write_vector(column, source.word(word), vector);
        }
    }
    let table = Table::new(owned(&words), rows, [columns.len(), dimensions], false)?;
    let others = source
        .others
        .retain(|_, word| table.words.index(word).is_none());
    Ok(Lexicon::new(table, others, source.rescale))
}

fn starting_vectors(
    settings: &BiGruSettings,
    examples: &Examples<'_>,
    words: &[&str],
    given: Option<&Vectors>,
    context: &Context,
) -> Result<Vectors, Error> {
    let dimensions = settings.vector_dimensions;
    let learn = || {
        let mut skip_gram = TrainSettings::subword_skip_gram(dimensions);
        skip_gram.tokenizer = settings.tokenizer;
        learn_vectors(skip_gram, examples, context)
    };
    match (settings.unit, given) {
        (Unit::Word, Some(vectors)) => Ok(vectors.lowercased()),
        (Unit::Word, None) => learn(),
        (Unit::Subword, Some(vectors)) => Ok(vectors.clone().without_subwords()),
        (Unit::Subword, None) => {
            let tweets = examples
                .documents()
                .iter()
                .flat_map(|document| document.tweets());
            let entries = learn_subwords(tweets, settings.tokenizer, settings.vocabulary_size);
            let (learned, mut rows) = (learn()?, vec![0.0; entries.len() * dimensions]);
            for (entry, row) in entries.iter().zip(rows.chunks_mut(dimensions)) {
                learned.write_vector(entry.strip_prefix(CONTINUATION).unwrap_or(entry), row);
            }
            Ok(Vectors::from_rows(entries, dimensions, rows)?)
        }
        (Unit::Character, _) => {
            require(
                given.is_none(),
                "unit",
                "words or subwords, if vectors are given",
            )?;
            let mut random = Random::new(context.seed);
            let values = (0..words.len() * dimensions).map(|_| random.0.random_range(-1.0..1.0));
            Ok(Vectors::from_rows(
                owned(words),
                dimensions,
                values.collect(),
            )?)
        }
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// The distinct words or characters that training reads, the most frequent first.
fn by_frequency<'a>(settings: &BiGruSettings, tokenized: &'a [String]) -> Vec<&'a str> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for text in tokenized {
        for word in settings.unit.split(text).take(settings.training_tokens) {
            *counts.entry(word).or_default() += 1;
        }
    }
    let mut words: Vec<&str> = counts.keys().copied().collect();
    words.sort_by_cached_key(|word| (Reverse(counts[word]), *word));
    words
}
