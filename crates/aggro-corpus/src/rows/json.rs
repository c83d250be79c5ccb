//! Reads JSON Lines, whose keys stand for columns.

use std::path::Path;

use serde_json::{Map, Value};

use super::columns::Columns;
use super::{Needs, Row};
use crate::error::quote;
use crate::{Error, Line, Lines, ReadOptions, Result};

/// The columns of the first object, which is left unread. A blank file has none.
pub(super) fn columns(
    lines: &mut Lines,
    options: &ReadOptions,
    needs: Needs,
    notices: &mut Vec<String>,
) -> Result<Option<Columns>> {
    let Some(line) = lines.next_filled()? else {
        return Ok(None);
    };
    let names = parse(&line, lines.path())?.keys().cloned().collect();
    lines.put_back(std::iter::once(line));
    Columns::choose(names, lines.path(), options, needs, notices).map(Some)
}

/// Whether the first line, which is left unread, is a JSON object with something in it.
pub(super) fn starts_with_object(lines: &mut Lines) -> Result<bool> {
    let first = lines.next().transpose()?;
    let object = first
        .as_ref()
        .and_then(|line| parse(line, lines.path()).ok());
    lines.put_back(first.into_iter());
    Ok(object.is_some_and(|object| !object.is_empty()))
}

pub(super) fn next_row(lines: &mut Lines, columns: &Columns) -> Result<Option<Row>> {
    let Some(line) = lines.next_filled()? else {
        return Ok(None);
    };
    let object = parse(&line, lines.path())?;
    let value = |column: Option<usize>| {
        let Some(key) = column.map(|column| &columns.names[column]) else {
            return Ok(String::new());
        };
        let problem = match object.get(key) {
            Some(Value::String(text)) => return Ok(text.clone()),
            Some(value @ (Value::Number(_) | Value::Bool(_))) => return Ok(value.to_string()),
            Some(Value::Null) => return Ok(String::new()),
            None if column == columns.id => return Ok(String::new()),
            None => "is missing, though the first object has it",
            Some(_) => "holds a list or an object, not a string or a number",
        };
        Err(Error::line(
            lines.path(),
            line.number,
            format!("the key {} {problem}", quote(key)),
        ))
    };
    Ok(Some(Row {
        line: line.number,
        text: value(Some(columns.text))?,
        label: value(columns.label)?,
        author: value(columns.author)?,
        id: value(columns.id)?,
    }))
}

fn parse(line: &Line, path: &Path) -> Result<Map<String, Value>> {
    let cause = match serde_json::from_str(&line.text) {
        Ok(Value::Object(object)) => return Ok(object),
        Ok(_) => "this is not a JSON object".to_owned(),
        Err(error) => format!("this is not valid JSON at column {}", error.column()),
    };
    Err(Error::line(
        path,
        line.number,
        format!("{cause}; JSON Lines has one whole object a line"),
    ))
}
