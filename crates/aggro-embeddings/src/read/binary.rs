//! The rows of word2vec's binary format: a word, a space, and its floats.

use super::header::Header;
use super::rows::Rows;
use super::source::Source;
use crate::{Error, MAX_WORD_BYTES};

pub(super) fn read(
    source: &mut Source<'_>,
    rows: &mut Rows<'_>,
    header: Header,
) -> Result<(), Error> {
    let mut field = Vec::new();
    let mut row = vec![0.0; header.dimensions];
    let mut seen = 0;
    while !rows.is_full() {
        source.read_until(b' ', MAX_WORD_BYTES + 1, &mut field)?;
        let is_end = field.trim_ascii().is_empty() && source.peek()?.is_empty();
        match (is_end, seen == header.rows) {
            (true, true) => break,
            (true, false) => return Err(header.broken(source, &format!("has {seen}"))),
            (false, true) => return Err(header.broken(source, "goes on after them")),
            (false, false) => seen += 1,
        }
        let word = ended_word(source, &field, b' ', seen)?;
        // The C tool ends each vector with a newline, and some versions of gensim do not.
        let word = word.strip_prefix(b"\n").unwrap_or(word);
        source.read_floats(&mut row)?;
        if rows.admit(word) {
            source.check_finite(&row, seen)?;
            rows.vectors.values.extend_from_slice(&row);
        }
    }
    Ok(())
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
