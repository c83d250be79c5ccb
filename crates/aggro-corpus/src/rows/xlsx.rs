//! Reads a sheet of an Excel workbook as the lines of a CSV file, numbered as its rows are.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::header::SEARCHED_LINES;
use super::names::is_text_name;
use crate::error::{SHOWN, list, quote};
use crate::input::{Input, ZIP_ARCHIVE, expansion_limit, expansion_problem};
use crate::notices::Notices;
use crate::{Error, Line, Lines, MAX_WORKBOOK_BYTES, ReadOptions, Result};

/// A spreadsheet keeps 15 digits of a number.
const LEAST_ROUNDED: f64 = 1e15;
const MOST_ROWS: usize = 1 << 20;

type Problem = Box<dyn StdError>;

pub(super) fn lines(input: Input, options: &ReadOptions, notices: &mut Notices) -> Result<Lines> {
    let path = &input.path.clone();
    let (file, bytes) = input.into_file()?;
    let limit = expansion_limit(bytes).min(MAX_WORKBOOK_BYTES as u64);
    let lines = (check_archive(&file, limit))
        .and_then(|()| read_sheet(file, limit, path, options, notices))
        .map_err(|problem| Error::file(path, problem.to_string().replace(char::is_control, " ")))?;
    let mut all = Lines::new(Box::new(io::empty()), path);
    all.put_back(lines.into_iter());
    Ok(all)
}

/// Measures the parts by unpacking them, since the sizes that an archive states may be false.
fn check_archive(file: &File, limit: u64) -> Result<(), Problem> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(match archive
            .index_for_name("content.xml")
            .or(archive.index_for_name("xl/workbook.bin"))
        {
            Some(_) => "this kind of spreadsheet is not read; save it as xlsx or CSV",
            None => ZIP_ARCHIVE,
        }
        .into());
    }
    let mut total = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        total += io::copy(&mut part.take(limit + 1), &mut io::sink()).map_err(unreadable)?;
        check_size(total, limit)?;
    }
    Ok(())
}

fn read_sheet(
    file: File,
    limit: u64,
    path: &Path,
    options: &ReadOptions,
    notices: &mut Notices,
) -> Result<Vec<Line>, Problem> {
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(unreadable)?;
    let names: Vec<String> = (workbook.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .filter(|sheet| sheet.visible == SheetVisible::Visible || options.sheet.is_some())
        .map(|sheet| sheet.name.clone())
        .collect();
    let (wanted, all) = (options.sheet.as_ref(), list(&names, 2 * SHOWN));
    let mut fits = |name: &&String| match wanted {
        Some(wanted) => wanted.to_lowercase() == name.to_lowercase(),
        None => names_text(&mut workbook, name, options).unwrap_or(false),
    };
    let name = (names.iter().find(&mut fits))
        .or(names.first().filter(|_| wanted.is_none()))
        .ok_or_else(|| format!("there is no such sheet; the sheets are {all}"))?;
    if wanted.is_none() && names.len() > 1 {
        let (path, name) = (path.display(), quote(name));
        notices.push(format!(
            "{path}: read only the sheet {name}; the sheets are {all}"
        ));
    }

    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut lines = Vec::<Line>::new();
    let (mut column, mut last_column, mut total) = (0, 0, 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (text, (row, place)) = (text_of(cell.get_value()), cell.get_position());
        if text.is_empty() {
            continue;
        }
        let (row, place) = (row as usize, place as usize);
        if row >= MOST_ROWS || (row + 1, place) <= (lines.len(), column) {
            return Err("the sheet's cells are out of order".into());
        }
        while lines.len() <= row {
            let (number, text) = (lines.len() + 1, String::new());
            lines.push(Line { number, text });
            column = 0;
        }
        total += (place - column + text.len()) as u64;
        check_size(total, limit)?;
        let gap = ",".repeat(place - column);
        lines[row]
            .text
            .extend([&gap, "\"", &text.replace('"', "\"\""), "\""]);
        (column, last_column) = (place, last_column.max(place));
    }
    // The empty cells that end a row are not stored, but they are not missing.
    check_size(total + lines.len() as u64 * last_column as u64, limit)?;
    let padding = ",".repeat(last_column);
    for line in lines.iter_mut().filter(|line| !line.text.is_empty()) {
        line.text += &padding;
    }
    Ok(lines)
}

/// Whether the top of a sheet has the name of the text column, as a cover sheet has not.
fn names_text(
    workbook: &mut Xlsx<BufReader<File>>,
    sheet: &str,
    options: &ReadOptions,
) -> Result<bool, Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells
        .next_cell()?
        .filter(|cell| (cell.get_position().0 as usize) < SEARCHED_LINES)
    {
        if is_text_name(&text_of(cell.get_value()), options) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn text_of(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.abs() >= LEAST_ROUNDED => {
            format!("{number:E}").replace('E', "E+")
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}

fn check_size(bytes: u64, limit: u64) -> Result<(), Problem> {
    if bytes <= limit {
        Ok(())
    } else if limit < MAX_WORKBOOK_BYTES as u64 {
        Err(expansion_problem("save it as CSV").into())
    } else {
        Err(format!(
            "the workbook unpacks to over the limit of {} MiB; save it as CSV",
            limit >> 20
        )
        .into())
    }
}

fn unreadable(cause: impl StdError) -> Problem {
    format!("the workbook cannot be read: {cause}").into()
}
