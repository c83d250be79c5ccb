//! The line loop that the three readers share.

use std::path::Path;

use aggro_corpus::{Line, Lines};

use crate::Error;

/// Hands each line that is not blank to `parse`, trimmed, and gives a complaint the file's name and
/// the line's number. Returns the number of the last such line.
pub(crate) fn parse_lines(
    path: &Path,
    mut parse: impl FnMut(&str) -> Result<(), String>,
) -> Result<usize, Error> {
    let mut last = 0;
    for line in Lines::open(path, None)? {
        let Line { number, text } = line?;
        if !text.trim().is_empty() {
            parse(text.trim()).map_err(|problem| Error::line(path, number, problem))?;
            last = number;
        }
    }
    Ok(last)
}

/// A cell without the quotation marks that a spreadsheet put around it.
pub(crate) fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
}

/// A score, which is too small for a comma to be anything but a decimal mark.
pub(crate) fn parse_score(cell: &str) -> Option<f32> {
    let score = cell.replace(',', ".").replace('−', "-").parse().ok();
    score.filter(|score: &f32| score.is_finite())
}

/// The start of a user's text, escaped and quoted for a message.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN_CHARACTERS: usize = 40;
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
