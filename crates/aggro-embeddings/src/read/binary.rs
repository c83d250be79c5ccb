//! The rows of word2vec's binary format: a word, a space, and its floats.

use super::header::Header;
use super::rows::Rows;
use super::source::Source;
use crate::{Error, MAX_WORD_BYTES};

/// The most bytes that are looked through for the rest of a word with spaces.
const MOST_PHRASE_BYTES: usize = 256;

pub(super) fn read(
    source: &mut Source<'_>,
    rows: &mut Rows<'_>,
    header: Header,
) -> Result<(), Error> {
    let mut row = vec![0.0; header.dimensions];
    let row_bytes = size_of_val(&row[..]);
    let most_bytes = MAX_WORD_BYTES + 2 + MOST_PHRASE_BYTES + row_bytes;
    let (mut window, mut taken, mut seen) = (Vec::new(), 0, 0);
    while !rows.is_full() {
        if window.len() - taken < most_bytes {
            window.drain(..std::mem::take(&mut taken));
            source.read_up_to(8 * most_bytes, &mut window)?;
        }
        let bytes = &window[taken..];
        let is_end = bytes.len() < most_bytes && bytes.trim_ascii_start().is_empty();
        match (is_end, seen == header.rows) {
            (true, true) => break,
            (true, false) => return Err(header.broken(source, &format!("has {seen}"))),
            (false, true) => return Err(header.broken(source, "goes on after them")),
            (false, false) => seen += 1,
        }
        let field = &bytes[..bytes.len().min(MAX_WORD_BYTES + 2)];
        let field = memchr::memchr(b' ', field).map_or(field, |space| &field[..=space]);
        ended_word(source, field, b' ', seen)?;
        let start = field.len() + rest_of_word(&bytes[field.len()..], row_bytes);
        let values = (bytes.get(start..start + row_bytes)).ok_or_else(|| source.cut_short())?;
        // The C tool ends each vector with a newline, and some versions of gensim do not.
        let word = &bytes[..start - 1];
        if rows.admit(word.strip_prefix(b"\n").unwrap_or(word)) {
            row.iter_mut()
                .zip(floats(values))
                .for_each(|(value, read)| *value = read);
            source.check_finite(&row, seen)?;
            rows.vectors.values.to_mut().extend_from_slice(&row);
        }
        taken += start + row_bytes;
    }
    Ok(())
}

/// How many of the bytes after a word's first space still belong to it, with the space that ends it.
///
/// gensim writes `buenos días` as it stands. Text, or floats read out of step, make values of
/// any size, so the vector starts after the space that leaves the fewest of those.
fn rest_of_word(bytes: &[u8], row_bytes: usize) -> usize {
    let odd_values = |start: usize| {
        let is_odd = |value: &f32| *value != 0.0 && !(1e-12..1e4).contains(&value.abs());
        Some(
            floats(bytes.get(start..start + row_bytes)?)
                .filter(is_odd)
                .count(),
        )
    };
    let text = bytes[..bytes.len().min(MOST_PHRASE_BYTES)]
        .utf8_chunks()
        .next();
    let text = text
        .and_then(|text| text.valid().split(char::is_control).next())
        .unwrap_or_default();
    let later = text
        .match_indices(' ')
        .filter_map(|(space, _)| Some((odd_values(space + 1)?, space + 1)));
    match later.min() {
        Some((odd, start)) if odd <= row_bytes / 8 && Some(odd) < odd_values(0) => start,
        _ => 0,
    }
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)
}

/// The word in a field that must close with `end`.
pub(super) fn ended_word<'a>(
    source: &Source<'_>,
    field: &'a [u8],
    end: u8,
    number: u64,
) -> Result<&'a [u8], Error> {
    field.strip_suffix(&[end]).ok_or_else(|| {
        if field.len() <= MAX_WORD_BYTES {
            return source.cut_short();
        }
        source.malformed(format!(
            "word {number} is longer than {MAX_WORD_BYTES} bytes; the file is damaged, or is no vector file"
        ))
    })
}
