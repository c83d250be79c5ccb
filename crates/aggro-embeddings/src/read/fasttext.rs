//! fastText's `.bin`: versions 11 and 12, and the first one, which had no version number.
//!
//! The file holds the settings, the dictionary, an input matrix with a row for each word and then
//! for each bucket, and an output matrix that only further training needs.

use super::binary::ended_word;
use super::rows::Rows;
use super::source::Source;
use crate::subwords::{Ngrams, Subwords, add, divide};
use crate::vectors::all_finite;
use crate::{Error, MAX_DIMENSIONS, MAX_WORD_BYTES, Vectors};

pub(crate) const MAGIC: i32 = 793_712_314;
const SUPERVISED_MODEL: usize = 3;
const QUANTIZED: &str =
    "this is a quantized fastText model (.ftz); use the .bin or .vec that it was made from";

/// Whether a file starts as a fastText model does. The first version starts with its dimensions
/// and its window, two small 32-bit numbers, whose zero bytes no text has.
pub(super) fn starts(start: &[u8]) -> bool {
    start.starts_with(&MAGIC.to_le_bytes()) || matches!(start, [_, _, 0, 0, _, _, 0, 0, ..])
}

struct Layout {
    is_versioned: bool,
    dimensions: usize,
    buckets: usize,
    ngrams: Option<Ngrams>,
    /// Words and, after them, the labels of a classifier.
    entries: usize,
    words: usize,
}

fn damaged(source: &Source<'_>, finding: &str) -> Error {
    source.malformed(format!(
        "{finding}; the file is damaged, or is no fastText model"
    ))
}

fn read_sizes<const N: usize>(source: &mut Source<'_>) -> Result<[usize; N], Error> {
    let mut sizes = [0; N];
    for size in &mut sizes {
        let value = i32::from_le_bytes(source.read_array()?);
        *size = usize::try_from(value)
            .map_err(|_| damaged(source, "the header has a negative size"))?;
    }
    Ok(sizes)
}

fn read_layout(source: &mut Source<'_>) -> Result<Layout, Error> {
    let is_versioned = source.peek()?.starts_with(&MAGIC.to_le_bytes());
    let [_magic, version] = if is_versioned {
        read_sizes(source)?
    } else {
        [0; 2]
    };
    if is_versioned && !(11..=12).contains(&version) {
        let problem = format!("fastText format {version} is unknown; use the model's .vec file");
        return Err(source.malformed(problem));
    }
    let [
        dimensions,
        _window,
        _epochs,
        _min_count,
        _negatives,
        _word_ngrams,
        _loss,
    ] = read_sizes(source)?;
    let [model, buckets, shortest, longest, _update_rate] = read_sizes(source)?;
    let _subsample: [u8; 8] = source.read_array()?;
    let [entries, words, labels] = read_sizes(source)?;
    let _tokens: [u8; 8] = source.read_array()?;
    if is_versioned && i64::from_le_bytes(source.read_array()?) >= 0 {
        // A pruned dictionary, which only quantization makes.
        return Err(source.malformed(QUANTIZED));
    }

    // Before version 12, classifiers recorded n-gram lengths that they did not use.
    let uses_ngrams =
        buckets > 0 && longest >= shortest.max(1) && (model != SUPERVISED_MODEL || version >= 12);
    let ngrams = uses_ngrams.then_some(Ngrams {
        shortest,
        longest,
        buckets,
    });
    if !(1..=MAX_DIMENSIONS).contains(&dimensions)
        || entries != words + labels
        || ngrams.is_some_and(|ngrams| !ngrams.is_valid())
    {
        return Err(damaged(source, "the sizes in the header are out of range"));
    }
    let rows = words as u64 + buckets as u64;
    if !source.could_hold(rows * dimensions as u64 * 4) {
        return Err(source.malformed(format!(
            "the header promises {rows} rows of {dimensions} values, but the file is too small for \
             that; copy or download it again or, if it is quantized (.ftz), use the .bin"
        )));
    }
    Ok(Layout {
        is_versioned,
        dimensions,
        buckets,
        ngrams,
        entries,
        words,
    })
}

/// Returns the positions in the file of the words that are kept.
fn read_dictionary(
    source: &mut Source<'_>,
    rows: &mut Rows<'_>,
    layout: &Layout,
) -> Result<Vec<usize>, Error> {
    let mut kept = Vec::new();
    let mut field = Vec::new();
    for position in 0..layout.entries {
        source.read_until(0, MAX_WORD_BYTES, &mut field)?;
        let word = ended_word(source, &field, 0, position as u64 + 1)?;
        let _count_and_kind: [u8; 9] = source.read_array()?;
        if position < layout.words && !rows.is_full() && rows.admit(word) {
            kept.push(position);
        }
    }
    Ok(kept)
}

fn read_matrix_header(source: &mut Source<'_>, layout: &Layout) -> Result<(), Error> {
    if layout.is_versioned && source.read_array()? != [0] {
        return Err(source.malformed(QUANTIZED));
    }
    let shape = [
        u64::from_le_bytes(source.read_array()?),
        u64::from_le_bytes(source.read_array()?),
    ];
    if shape
        != [
            (layout.words + layout.buckets) as u64,
            layout.dimensions as u64,
        ]
    {
        return Err(damaged(
            source,
            "the matrix does not have the shape that the header gives",
        ));
    }
    Ok(())
}

pub(super) fn read(
    source: &mut Source<'_>,
    rows: &mut Rows<'_>,
    keep_subwords: bool,
) -> Result<(), Error> {
    let layout = read_layout(source)?;
    let mut kept = read_dictionary(source, rows, &layout)?
        .into_iter()
        .peekable();
    read_matrix_header(source, &layout)?;

    let vectors = &mut rows.vectors;
    vectors.dimensions = layout.dimensions;
    let mut row = vec![0.0; layout.dimensions];
    for position in 0..layout.words {
        source.read_floats(&mut row)?;
        if kept.next_if_eq(&position).is_some() {
            source.check_finite(&row, position as u64 + 1)?;
            vectors.values.to_mut().extend_from_slice(&row);
        }
    }

    let Some(ngrams) = layout.ngrams else {
        return Ok(());
    };
    let mut position = layout.words as u64;
    let next_bucket = |row: &mut [f32]| {
        position += 1;
        source.read_floats(row)?;
        source.check_finite(row, position)
    };
    if keep_subwords {
        keep_buckets(vectors, ngrams, next_bucket)?;
    } else {
        stream_buckets(vectors, ngrams, next_bucket)?;
    }
    if !all_finite(&vectors.values) {
        return Err(damaged(source, "a word's subwords add up to infinity"));
    }
    Ok(())
}

fn keep_buckets(
    vectors: &mut Vectors,
    ngrams: Ngrams,
    mut next_bucket: impl FnMut(&mut [f32]) -> Result<(), Error>,
) -> Result<(), Error> {
    // The table grows with the bytes read: the size of a gzipped file says nothing of its header's truth.
    let mut values = Vec::new();
    for bucket in 0..ngrams.buckets {
        values.resize((bucket + 1) * vectors.dimensions, 0.0);
        next_bucket(&mut values[bucket * vectors.dimensions..])?;
    }
    values.shrink_to_fit();
    vectors.compose_with(Subwords {
        ngrams,
        values: values.into(),
    });
    Ok(())
}

/// Adds each bucket, as it passes, to the words that use it.
fn stream_buckets(
    vectors: &mut Vectors,
    ngrams: Ngrams,
    mut next_bucket: impl FnMut(&mut [f32]) -> Result<(), Error>,
) -> Result<(), Error> {
    let dimensions = vectors.dimensions;
    let mut uses = Vec::new();
    let mut parts = vec![1; vectors.len()];
    for (index, word) in vectors.words().enumerate() {
        ngrams.for_each_bucket(word, |bucket| {
            uses.push((bucket as u32, index as u32));
            parts[index] += 1;
        });
    }
    uses.sort_unstable();

    let mut uses = uses.into_iter().peekable();
    let mut row = vec![0.0; dimensions];
    for bucket in 0..ngrams.buckets as u32 {
        next_bucket(&mut row)?;
        while let Some((_, index)) = uses.next_if(|&(used, _)| used == bucket) {
            add(
                &mut vectors.values.to_mut()[index as usize * dimensions..][..dimensions],
                &row,
            );
        }
    }
    for (sum, count) in vectors
        .values
        .to_mut()
        .chunks_exact_mut(dimensions)
        .zip(parts)
    {
        divide(sum, count);
    }
    Ok(())
}
