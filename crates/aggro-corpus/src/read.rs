//! Reads labelled data into memory.

use std::path::Path;

use crate::annotate::Sheet;
use crate::categories::are_lists;
use crate::error::{SHOWN, list};
use crate::group::{group_by_author, look_alike_notice};
use crate::input::Input;
use crate::rows::{Brief, Needs, Row, Rows};
use crate::{Annotations, Corpus, Error, Feeds, Line, Lines, ReadOptions, Result, Tweets, pan};

impl ReadOptions {
    /// Reads feeds from a PAN folder or if the author column is named, and otherwise tweets.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Corpus> {
        if path.as_ref().is_dir() || self.author_column.is_some() {
            self.read_feeds(path).map(Corpus::Feeds)
        } else {
            self.read_tweets(path).map(Corpus::Tweets)
        }
    }

    /// Reads tweets with labels or categories from a file that has them, or from one of texts and
    /// its label file.
    pub fn read_tweets(&self, path: impl AsRef<Path>) -> Result<Tweets> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(Error::file(
                path,
                "this is a folder, but labelled tweets come in a file",
            ));
        }
        let mut sheet = self.read_sheet(path, false)?;
        let mut tweets = Tweets {
            annotations: sheet.annotate()?,
            notices: sheet.notices.held,
            ..Tweets::default()
        };
        let mut empty = sheet.rows.iter().filter(|row| is_blank(row));
        if let Some(Row { line, .. }) = empty.next() {
            let (path, count, total) = (path.display(), 1 + empty.count(), sheet.rows.len());
            tweets.notices.push(format!(
                "{path}: {count} of {total} tweets are empty, the first on line {line}"
            ));
        }
        for row in sheet.rows {
            tweets.ids.push(row.message.id);
            tweets.texts.push(row.message.text);
            if !row.label.is_empty() {
                tweets.labels.push(row.label);
            }
        }
        Ok(tweets)
    }

    /// Reads labelled feeds from a PAN folder, or from a row a tweet with an author column.
    ///
    /// Authors with no text are left out, and named in the notices.
    pub fn read_feeds(&self, path: impl AsRef<Path>) -> Result<Feeds> {
        let path = path.as_ref();
        if self.names_categories() {
            let problem = "categories are for single tweets; an author's feed has one label";
            return Err(Error::file(path, problem));
        }
        let mut all = if path.is_dir() {
            let (labelled, notices) = pan::read_labelled(path, self)?;
            Feeds {
                notices,
                ..Feeds::new(labelled)
            }
        } else {
            self.read_table_of_feeds(path)?
        };
        let (kept, silent): (Vec<_>, Vec<_>) =
            (0..all.len()).partition(|&index| all.feeds[index].has_text());
        if silent.is_empty() {
            return Ok(all);
        }
        let ids: Vec<&String> = silent.iter().map(|&index| &all.feeds[index].id).collect();
        let ids = list(&ids, SHOWN);
        if kept.is_empty() {
            return Err(Error::file(path, format!("no author has any text: {ids}")));
        }
        let notice = format!("{}: left out authors with no text: {ids}", path.display());
        all.notices.push(notice);
        let feeds = all.subset(&kept);
        Ok(Feeds {
            notices: all.notices,
            ..feeds
        })
    }

    fn read_table_of_feeds(&self, path: &Path) -> Result<Feeds> {
        let mut sheet = self.read_sheet(path, true)?;
        sheet.check_labels()?;
        let authors = group_by_author(sheet.rows.into_iter().map(Ok), path)?;
        sheet.notices.held.extend(look_alike_notice(&authors, path));
        let (feeds, rows): (Vec<_>, Vec<_>) = authors.into_iter().unzip();
        Ok(Feeds {
            feeds,
            annotations: Annotations::of_rows(&rows, &sheet.columns),
            labels: rows.into_iter().map(|row| row.label).collect(),
            notices: sheet.notices.held,
        })
    }

    fn read_sheet<'a>(&'a self, path: &'a Path, author: bool) -> Result<Sheet<'a>> {
        let input = Input::open(path)?;
        if self.trait_column.is_some() {
            let problem = "a trait number is for PAN folders; for a table, name the label column";
            return Err(Error::file(path, problem));
        }
        if self.labels.is_some() && self.label_column.is_some() {
            return Err(Error::file(
                path,
                "give a label file or a label column, not both",
            ));
        }
        let needs = Needs {
            label: self.labels.is_none(),
            annotations: true,
            author,
            details: false,
        };
        let mut source = Rows::new(input, self, needs)?;
        let mut sheet = Sheet {
            rows: source
                .by_ref()
                .map(|row| row.map(Row::brief))
                .collect::<Result<_>>()?,
            columns: source.columns().cloned().unwrap_or_default(),
            path,
            label_file: None,
            notices: source.notices,
        };
        if let Some(label_path) = &self.labels {
            let mut labels: Vec<Line> =
                Lines::open(label_path, self.encoding)?.collect::<Result<_>>()?;
            // A row that was left out takes its label with it.
            let is_read = |place| {
                sheet
                    .rows
                    .binary_search_by_key(&place, |row| row.place)
                    .is_ok()
            };
            labels.retain(|label| label.number > source.count || is_read(label.number));
            join_label_file(&mut sheet, labels, label_path)?;
        }
        if self.skip_bad_rows {
            sheet.skip_bad_rows();
        }
        sheet.notices.finish(path);
        if sheet.rows.is_empty() {
            return Err(Error::file(path, "the file holds no tweets"));
        }
        Ok(sheet)
    }
}

fn join_label_file<'a>(
    sheet: &mut Sheet<'a>,
    mut labels: Vec<Line>,
    label_path: &'a Path,
) -> Result<()> {
    let mut rows = std::mem::take(&mut sheet.rows);
    // Editors add blank lines at the end. But an empty last tweet that has a label is real, and so
    // is a last tweet's empty list of categories.
    let are_lists = are_lists(labels.iter().map(|line| line.text.as_str()));
    let least = if are_lists { rows.len() } else { 0 };
    while labels.len() > least && labels.pop_if(|line| line.is_blank()).is_some() {}
    while rows.len() > labels.len() && rows.pop_if(|row| is_blank(row)).is_some() {}
    if rows.len() != labels.len() {
        return Err(Error::CountMismatch {
            text_path: sheet.path.to_owned(),
            texts: rows.len(),
            label_path: label_path.to_owned(),
            labels: labels.len(),
        });
    }
    let lines;
    (sheet.rows, lines) = (rows.into_iter().zip(labels))
        .filter(|(row, label)| !(is_blank(row) && label.is_blank()))
        .map(|(row, Line { number, text })| (Row { label: text, ..row }, number))
        .unzip();
    sheet.label_file = Some((label_path, lines));
    Ok(())
}

fn is_blank(row: &Row<Brief>) -> bool {
    row.message.text.trim().is_empty()
}
