//! Reads fastText's lines: words, and labels that start with `__label__`.

use super::{Cell, Columns, Row};
use crate::notices::Notices;
use crate::{Error, Lines, Result};

const PREFIX: &str = "__label__";

pub(super) const NAMES: [&str; 2] = ["text", "label"];

pub(super) fn has_label(line: &str) -> bool {
    line.split_whitespace().any(|word| word.starts_with(PREFIX))
}

pub(super) fn next_row(
    lines: &mut Lines,
    columns: &Columns,
    notices: &mut Notices,
) -> Result<Option<Row>> {
    let Some(line) = lines.next_filled()? else {
        return Ok(None);
    };
    let (labels, words): (Vec<&str>, Vec<&str>) =
        (line.text.split_inclusive([' ', '\t'])).partition(|word| word.starts_with(PREFIX));
    let labels: Vec<&str> = labels
        .iter()
        .map(|word| word[PREFIX.len()..].trim())
        .collect();
    let label = match labels[..] {
        [] | [_] => labels.concat(),
        _ => serde_json::Value::from(labels).to_string(),
    };
    let text = words.concat();
    let cell = |column: usize| Cell::Plain([text.trim(), &label][column].into());
    let row = Row::new(line.number, None, columns, cell, notices);
    row.map(Some)
        .map_err(|problem| Error::line(lines.path(), line.number, problem))
}
