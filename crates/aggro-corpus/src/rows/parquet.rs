//! Reads Parquet's rows as JSON objects, so that nested columns and platforms' layouts work alike.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;

use super::json::{Value, ValueSource};
use crate::input::{Input, expansion_limit, expansion_problem};
use crate::{Error, Result, Time};

pub(super) struct Parquet {
    rows: RowIter<'static>,
    path: PathBuf,
    count: usize,
    /// How many more bytes its values may come to, whatever the metadata states.
    allowance: u64,
}

impl Parquet {
    pub(super) fn open(input: Input) -> Result<Self> {
        let path = input.path.clone();
        let (file, bytes) = input.into_file()?;
        let reader = guarded(&path, || SerializedFileReader::new(file))?;
        let groups = reader.metadata().row_groups().iter();
        let sizes = groups.flat_map(|group| {
            (group.columns().iter())
                .map(|column| column.uncompressed_size())
                .chain([group.num_rows()])
        });
        if sizes.fold(0, |sum: u64, size| sum.saturating_add(size.unsigned_abs()))
            > expansion_limit(bytes)
        {
            return Err(too_large(&path));
        }
        let rows = RowIter::from_file_into(Box::new(reader));
        Ok(Self {
            rows,
            path,
            count: 0,
            allowance: expansion_limit(bytes),
        })
    }
}

impl ValueSource for Parquet {
    fn next(&mut self) -> Result<Option<Value>> {
        self.count += 1;
        let Some(row) = guarded(&self.path, || self.rows.next().transpose())? else {
            return Ok(None);
        };
        let (row, mut json) = (Field::Group(row), String::new());
        self.allowance =
            (self.allowance.checked_sub(bytes_of(&row))).ok_or_else(|| too_large(&self.path))?;
        guarded(&self.path, || {
            write(&mut json, &row);
            Ok(())
        })?;
        Ok(Some(Value {
            line: self.count,
            json,
            is_listed: false,
        }))
    }
}

fn too_large(path: &Path) -> Error {
    Error::file(path, expansion_problem("save it as JSON Lines"))
}

/// Of its strings. A dictionary holds each once, however many rows repeat it.
fn bytes_of(field: &Field) -> u64 {
    match field {
        Field::Str(text) => text.len() as u64,
        Field::Bytes(bytes) => bytes.len() as u64,
        Field::Group(row) => row.get_column_iter().map(|each| bytes_of(each.1)).sum(),
        Field::ListInternal(list) => list.elements().iter().map(bytes_of).sum(),
        Field::MapInternal(map) => map
            .entries()
            .iter()
            .map(|(key, value)| bytes_of(key) + bytes_of(value))
            .sum(),
        _ => 0,
    }
}

/// The crate panics on some damaged files, and on types that it does not know.
fn guarded<T>(path: &Path, read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => cause.to_string().replace(char::is_control, " "),
        Err(_) => "it is damaged, or has a column of a rare type".to_owned(),
    };
    Err(Error::file(
        path,
        format!("the Parquet file cannot be read: {cause}"),
    ))
}

fn write(json: &mut String, field: &Field) {
    let time = |seconds| {
        Time::from_unix_seconds(seconds)
            .map(|time| time.to_string())
            .unwrap_or_default()
    };
    match field {
        Field::Null => json.push_str("null"),
        Field::Str(text) => write_string(json, text),
        Field::Bytes(bytes) => write_string(json, &String::from_utf8_lossy(bytes.data())),
        Field::Date(days) => write_string(json, &time(i64::from(*days) * 86_400)),
        Field::TimestampMillis(count) => write_string(json, &time(count / 1_000)),
        Field::TimestampMicros(count) => write_string(json, &time(count / 1_000_000)),
        Field::Float(number) => {
            _ = write!(
                json,
                "{}",
                serde_json::json!(number.to_string().parse::<f64>().ok())
            )
        }
        Field::Double(number) => _ = write!(json, "{}", serde_json::json!(number)),
        Field::Group(row) => write_all(
            json,
            "{}",
            row.get_column_iter()
                .map(|(key, value)| (Some(key.clone()), value)),
        ),
        Field::ListInternal(list) => write_all(
            json,
            "[]",
            list.elements().iter().map(|value| (None, value)),
        ),
        Field::MapInternal(map) => {
            let key = |key: &Field| Some(key.to_string().trim_matches('"').to_owned());
            write_all(
                json,
                "{}",
                map.entries().iter().map(|entry| (key(&entry.0), &entry.1)),
            );
        }
        // A decimal with no fraction is printed with its point.
        other => write_string(json, other.to_string().trim_end_matches('.')),
    }
}

fn write_all<'a>(
    json: &mut String,
    brackets: &str,
    members: impl Iterator<Item = (Option<String>, &'a Field)>,
) {
    json.push_str(&brackets[..1]);
    for (place, (key, value)) in members.enumerate() {
        json.push_str(if place > 0 { "," } else { "" });
        if let Some(key) = key {
            write_string(json, &key);
            json.push(':');
        }
        write(json, value);
    }
    json.push_str(&brackets[1..]);
}

fn write_string(json: &mut String, text: &str) {
    json.push_str(&serde_json::to_string(text).unwrap_or_default());
}
