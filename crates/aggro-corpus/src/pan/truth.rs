//! Reads a truth file: an author's id and traits on each line.

use std::collections::HashMap;
use std::path::Path;

use crate::error::{SHOWN, list, quote};
use crate::labels::LabelCheck;
use crate::{Error, Lines, ReadOptions, Result};

const SEPARATORS: [&str; 4] = [":::", ";", "\t", ","];

/// Each author's id and chosen trait, in the file's order.
pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Vec<(String, String)>> {
    let mut lines = Lines::open(path, options.encoding)?;
    let mut authors = Vec::new();
    let mut line_of = HashMap::new();
    let mut check = LabelCheck::default();
    let (mut separator, mut trait_count) = (None, None);
    while let Some(line) = lines.next_filled()? {
        let error = |problem: String| Error::line(path, line.number, problem);
        separator = separator.or(SEPARATORS
            .into_iter()
            .find(|&found| line.text.contains(found)));
        let mut cells: Vec<&str> = line
            .text
            .split(separator.unwrap_or(SEPARATORS[0]))
            .map(|cell| cell.trim().trim_matches('"'))
            .collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let Some((&id, traits)) = cells.split_first() else {
            continue;
        };
        if traits.is_empty() {
            return Err(error(format!(
                "{} has no traits; write id:::trait or id;trait",
                quote(id)
            )));
        }
        let expected = *trait_count.get_or_insert(traits.len());
        if traits.len() != expected {
            return Err(error(format!(
                "the author {} has {} traits, but those above have {expected}",
                quote(id),
                traits.len()
            )));
        }
        let number = options.trait_column.unwrap_or(expected);
        let Some(label) = number.checked_sub(1).and_then(|index| traits.get(index)) else {
            return Err(error(format!(
                "there is no trait {number}; counting from 1 after the author's id, this line has {}",
                list(traits, SHOWN)
            )));
        };
        if let Some(first) = line_of.insert(id.to_owned(), line.number) {
            return Err(error(format!(
                "the author {} is also on line {first}; keep one",
                quote(id)
            )));
        }
        authors.push((id.to_owned(), check.accept(label, path, line.number)?));
    }
    if authors.is_empty() {
        return Err(Error::file(path, "the truth file names no authors"));
    }
    Ok(authors)
}
