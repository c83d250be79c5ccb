//! Tells the format of a source that does not state one.

use std::path::Path;

use serde::de::IgnoredAny;

use super::cells::Splitter;
use super::fasttext;
use super::header::{SEARCHED_LINES, SEPARATORS};
use super::names::{is_other_name, is_text_name};
use crate::{Error, Format, Line, ReadOptions, Result};

/// The format that the first lines show, if any. A pipe may have sent only one of them so far.
pub(super) fn format(head: &str, path: &Path, options: &ReadOptions) -> Result<Option<Format>> {
    let filled = head.lines().map(str::trim).filter(|line| !line.is_empty());
    let lines: Vec<&str> = filled.take(SEARCHED_LINES).collect();
    let Some(&first) = lines.first() else {
        return Ok(None);
    };
    if ["<?xml ", "<author ", "<author>", "<!DOCTYPE ", "<html"]
        .iter()
        .any(|start| first.starts_with(start))
    {
        let problem = "this is XML or HTML, of which only PAN's files are read, by a name that ends \
                       in .xml";
        return Err(Error::file(path, problem));
    }
    Ok(
        if starts_json(first) || lines.get(1).is_some_and(|line| starts_object(line)) {
            Some(Format::JsonLines)
        } else if options.labels.is_some() {
            // A header would make one text more than there are labels, which is refused.
            None
        } else if fasttext::has_label(first) {
            Some(Format::FastText)
        } else if is_text_name(first.trim_matches('"'), options) && first.chars().all(is_in_name)
            || SEPARATORS
                .iter()
                .any(|&separator| is_table(&lines, separator, options))
        {
            Some(Format::Table)
        } else {
            None
        },
    )
}

/// Refuses an early line of supposed plain text that shows the source to be something else.
pub(super) fn check_plain(line: &Line, path: &Path, options: &ReadOptions) -> Result<()> {
    let text = line.text.trim();
    let is_header = |&separator: &u8| {
        names(text, separator).is_some_and(|names| {
            names.iter().any(|name| is_text_name(name, options))
                && (are_identifiers(&names)
                    || names.iter().any(|name| is_other_name(name, options)))
        })
    };
    let what = if starts_json(text) {
        "JSON"
    } else if options.labels.is_some() {
        return Ok(());
    } else if fasttext::has_label(text) {
        "fastText's format"
    } else if SEPARATORS.iter().any(is_header) {
        "a table's header"
    } else {
        return Ok(());
    };
    let problem = format!(
        "line {} looks like {what}, but the lines above it do not; name the format",
        line.number
    );
    Err(Error::file(path, problem))
}

fn starts_json(line: &str) -> bool {
    let inside = line.trim_start_matches(['[', ' ']);
    let is_list = inside.len() < line.len();
    let lists_strings =
        inside.starts_with('"') && (inside.contains("\",") || inside.ends_with("\"]"));
    // Such as pandas' `[[7,"hola"],…`, of which only the start may be here.
    let lists_values = || {
        let parsed = serde_json::from_str::<IgnoredAny>(line.trim_end_matches(','));
        !inside.starts_with('"')
            && inside.contains('"')
            && parsed.err().is_none_or(|error| error.is_eof())
    };
    line.starts_with("window.YTD.")
        || starts_object(inside)
        || inside == "{"
        || (is_list && (matches!(inside, "" | "]") || lists_strings || lists_values()))
}

/// Python's quotation marks count too: such a line is refused, never scored.
fn starts_object(line: &str) -> bool {
    let key = line
        .strip_prefix('{')
        .and_then(|rest| rest.trim_start().strip_prefix(['"', '\'']));
    (key.and_then(|key| key.split_once(['"', '\''])))
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

fn is_table(lines: &[&str], separator: u8, options: &ReadOptions) -> bool {
    let separator_count = |line: &&str| line.bytes().filter(|&byte| byte == separator).count();
    let count = separator_count(&lines[0]);
    // The last line may be cut, and a quoted cell may hold more separators.
    let rows = &lines[1..lines.len().saturating_sub(1).max(lines.len().min(3))];
    let is_row = |line: &&str| {
        separator_count(line) == count || line.contains('"') && separator_count(line) > count
    };
    let is_regular = count > 0 && rows.len() >= 2 && rows.iter().all(is_row);
    let is_unspaced = |line: &&str| !line.contains(&format!("{} ", char::from(separator)));
    if is_regular && (separator == b'\t' || is_unspaced(&lines[0]) && rows.iter().any(is_unspaced))
    {
        return true;
    }
    names(lines[0], separator).is_some_and(|names| {
        let is_known = |name: &&String| is_text_name(name, options) || is_other_name(name, options);
        names.iter().filter(is_known).count() > usize::from(!is_unspaced(&lines[0]))
            || are_identifiers(&names)
                && rows
                    .first()
                    .is_some_and(|row| is_row(row) || row.contains('"'))
    })
}

/// The cells of a line, if it has several.
fn names(line: &str, separator: u8) -> Option<Vec<String>> {
    let mut splitter = line
        .contains(char::from(separator))
        .then(|| Splitter::new(separator))?;
    splitter.start(line);
    Some(splitter.cells()).filter(|cells| cells.len() > 1)
}

fn are_identifiers(names: &[String]) -> bool {
    let is_in_identifier = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    (names.iter())
        .all(|name| name.starts_with(char::is_alphabetic) && name.chars().all(is_in_identifier))
}

/// `¡Mensaje!` is a message.
fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | ' ' | '"')
}
