//! Reads JSON Lines, whose keys stand for columns.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::columns::{Choice, Columns, is_annotation};
use super::{Needs, Row};
use crate::error::quote;
use crate::{Error, Line, Lines, ReadOptions, Result};

/// The columns of the first object, and the annotations of any. All is left unread. A blank file
/// has no columns.
pub(super) fn columns(
    lines: &mut Lines,
    options: &ReadOptions,
    needs: Needs,
    notices: &mut Vec<String>,
) -> Result<Option<Columns>> {
    let Some(first) = lines.next_filled()? else {
        return Ok(None);
    };
    let mut names: Vec<String> = parse(&first, lines.path())?.keys().cloned().collect();
    if needs.annotations {
        let rest = lines.by_ref().collect::<Result<Vec<Line>>>()?;
        let mut seen: HashSet<String> = names.iter().cloned().collect();
        // A broken line is reported in its turn.
        let keys = |line: &Line| serde_json::from_str::<BTreeMap<String, IgnoredAny>>(&line.text);
        for key in rest.iter().flat_map(keys).flat_map(BTreeMap::into_keys) {
            if !seen.contains(&key) && seen.insert(key.clone()) && is_annotation(&key, options) {
                names.push(key);
            }
        }
        lines.put_back(rest.into_iter());
    }
    lines.put_back(std::iter::once(first));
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
    let cell = |column: usize| {
        let key = &columns.names[column];
        let may_list = [columns.label, columns.list].contains(&Some(column));
        let problem = match object.get(key) {
            Some(Value::String(text)) => return Ok(text.clone()),
            Some(Value::Null) => return Ok(String::new()),
            Some(list @ Value::Array(names)) if may_list && names.iter().all(Value::is_string) => {
                return Ok(list.to_string());
            }
            Some(value @ (Value::Number(_) | Value::Bool(_))) => return Ok(value.to_string()),
            // Whoever reads a share refuses this, or leaves out a column that was only a guess.
            Some(value) if columns.shares.contains(&column) => return Ok(value.to_string()),
            Some(_) if columns.choice == Choice::Optional && columns.list == Some(column) => {
                return Ok("?".to_owned());
            }
            None if !columns.is_required(column) => return Ok(String::new()),
            None => "is missing, though other objects have it",
            Some(_) if may_list => "holds a list or an object, not a name or a list of names",
            Some(_) => "holds a list or an object, not a string or a number",
        };
        Err(format!("the key {} {problem}", quote(key)))
    };
    let row = Row::new(line.number, columns, cell);
    row.map(Some)
        .map_err(|problem| Error::line(lines.path(), line.number, problem))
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
