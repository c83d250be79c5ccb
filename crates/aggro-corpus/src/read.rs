//! Reads labelled data into memory.

use std::path::Path;

use crate::error::{SHOWN, list, quote};
use crate::group::group_by_author;
use crate::labels::LabelCheck;
use crate::rows::{Needs, Row, Rows};
use crate::{Corpus, Error, Feeds, Line, Lines, ReadOptions, Result, Tweets, pan};

/// A label column that nobody named holds ids, not classes, if it has more values than this.
const MOST_GUESSED_CLASSES: usize = 50;

impl ReadOptions {
    /// Reads feeds from a PAN folder or if the author column is named, and otherwise tweets.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Corpus> {
        if path.as_ref().is_dir() || self.author_column.is_some() {
            self.read_feeds(path).map(Corpus::Feeds)
        } else {
            self.read_tweets(path).map(Corpus::Tweets)
        }
    }

    /// Reads labelled tweets from a table, JSON Lines, or a text file and its label file.
    pub fn read_tweets(&self, path: impl AsRef<Path>) -> Result<Tweets> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(Error::file(
                path,
                "this is a folder, but labelled tweets come in a file",
            ));
        }
        let (rows, mut notices) = self.labelled_rows(path, false)?;
        let mut empty = rows.iter().filter(|row| is_blank(row));
        if let Some(Row { line, .. }) = empty.next() {
            let (path, count, total) = (path.display(), 1 + empty.count(), rows.len());
            notices.push(format!(
                "{path}: {count} of {total} tweets are empty, the first on line {line}"
            ));
        }
        let mut tweets = Tweets {
            notices,
            ..Tweets::default()
        };
        for row in rows {
            tweets.ids.push(row.id);
            tweets.texts.push(row.text);
            tweets.labels.push(row.label);
        }
        Ok(tweets)
    }

    /// Reads labelled feeds from a PAN folder, or from a row a tweet with an author column.
    ///
    /// Authors with no text are left out, and named in the notices.
    pub fn read_feeds(&self, path: impl AsRef<Path>) -> Result<Feeds> {
        let path = path.as_ref();
        let (labelled, mut notices) = if path.is_dir() {
            pan::read_labelled(path, self)?
        } else {
            let (rows, mut notices) = self.labelled_rows(path, true)?;
            (
                group_by_author(rows.into_iter().map(Ok), path, &mut notices)?,
                notices,
            )
        };
        let (kept, silent): (Vec<_>, Vec<_>) =
            labelled.into_iter().partition(|(feed, _)| feed.has_text());
        if !silent.is_empty() {
            let ids: Vec<&String> = silent.iter().map(|(feed, _)| &feed.id).collect();
            let ids = list(&ids, SHOWN);
            if kept.is_empty() {
                return Err(Error::file(path, format!("no author has any text: {ids}")));
            }
            notices.push(format!(
                "{}: left out authors with no text: {ids}",
                path.display()
            ));
        }
        Ok(Feeds {
            notices,
            ..Feeds::new(kept)
        })
    }

    /// A file's rows with checked labels, and its notices.
    fn labelled_rows(&self, path: &Path, author: bool) -> Result<(Vec<Row>, Vec<String>)> {
        let lines = Lines::open(path, self.encoding)?;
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
        let mut source = Rows::new(
            lines,
            self,
            Needs {
                label: self.labels.is_none(),
                author,
            },
        )?;
        let mut rows = source.by_ref().collect::<Result<Vec<Row>>>()?;
        match &self.labels {
            Some(label_path) => rows = self.join_label_file(rows, path, label_path)?,
            None => self.check_label_column(&mut rows, &source)?,
        }
        if rows.is_empty() {
            return Err(Error::file(path, "the file holds no tweets"));
        }
        Ok((rows, source.notices))
    }

    fn check_label_column(&self, rows: &mut [Row], source: &Rows) -> Result<()> {
        let mut check = LabelCheck::default();
        for row in rows {
            row.label = check.accept(&row.label, source.path(), row.line)?;
        }
        if let Some(columns) = source.columns()
            && let Some(label) = columns.label
            && self.label_column.is_none()
            && check.distinct() > MOST_GUESSED_CLASSES
        {
            return Err(Error::Column {
                path: source.path().to_owned(),
                problem: format!(
                    "the column {} has {} different values, which look like ids; name the label \
                     column (that one, if they are labels), and for feeds the author column",
                    quote(&columns.names[label]),
                    check.distinct()
                ),
                columns: columns.names.clone(),
            });
        }
        Ok(())
    }

    fn join_label_file(
        &self,
        mut rows: Vec<Row>,
        path: &Path,
        label_path: &Path,
    ) -> Result<Vec<Row>> {
        let mut labels = Lines::open(label_path, self.encoding)?.collect::<Result<Vec<Line>>>()?;
        // Editors add blank lines at the end, but an empty last tweet that has a label is real.
        while labels.pop_if(|line| line.is_blank()).is_some() {}
        while rows.len() > labels.len() && rows.pop_if(|row| is_blank(row)).is_some() {}
        if rows.len() != labels.len() {
            return Err(Error::CountMismatch {
                text_path: path.to_owned(),
                texts: rows.len(),
                label_path: label_path.to_owned(),
                labels: labels.len(),
            });
        }
        let mut check = LabelCheck::default();
        rows.into_iter()
            .zip(labels)
            .filter(|(row, label)| !(is_blank(row) && label.is_blank()))
            .map(|(row, line)| {
                Ok(Row {
                    label: check.accept(&line.text, label_path, line.number)?,
                    ..row
                })
            })
            .collect()
    }
}

fn is_blank(row: &Row) -> bool {
    row.text.trim().is_empty()
}
