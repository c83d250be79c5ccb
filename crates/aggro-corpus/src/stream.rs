//! Streams unlabelled records.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::vec;

use crate::group::group_by_author;
use crate::rows::{Needs, Row, Rows};
use crate::{Encoding, Feed, Lines, ReadOptions, Record, Result, pan};

/// One [`Record`] for each record of a source, empty ones too, in order, up to the first error.
///
/// Memory is constant, except for feeds from a table: an author's rows may be anywhere in it, so
/// all are read first.
#[derive(Debug)]
pub struct Records {
    source: Source,
    notices: Vec<String>,
}

#[derive(Debug)]
enum Source {
    Rows(Rows),
    Grouped(vec::IntoIter<(Feed, Row)>),
    Files(vec::IntoIter<PathBuf>, Option<Encoding>),
}

impl ReadOptions {
    /// Streams the records of a file, a PAN folder (by author id) or one PAN author's XML file.
    ///
    /// Labels are not read, so a folder needs no truth file.
    pub fn records(&self, path: impl AsRef<Path>) -> Result<Records> {
        let path = path.as_ref();
        let files = if path.is_dir() {
            pan::author_files(path)?.into_values().collect()
        } else if self.format.is_none() && pan::author_id(path).is_some() {
            vec![path.to_owned()]
        } else {
            return self.records_of(Lines::open(path, self.encoding)?);
        };
        Ok(Records {
            source: Source::Files(files.into_iter(), self.encoding),
            notices: Vec::new(),
        })
    }

    /// Streams the records of any reader, such as standard input; errors call it `name`.
    ///
    /// A line of text or JSON is yielded as soon as it ends. This call waits for the first line.
    pub fn records_from(&self, reader: impl Read + Send + 'static, name: &str) -> Result<Records> {
        self.records_of(Lines::new(reader, Path::new(name), self.encoding)?)
    }

    /// Streams the text of every tweet in a source, in constant memory, as for training vectors.
    pub fn texts<P: AsRef<Path>>(
        &self,
        path: P,
    ) -> Result<impl Iterator<Item = Result<String>> + Send + use<P>> {
        let ungrouped = Self {
            author_column: None,
            ..self.clone()
        };
        Ok(ungrouped.records(path)?.flat_map(|record| {
            let (tweets, error) = match record {
                Ok(record) => (record.into_tweets(), None),
                Err(error) => (Vec::new(), Some(Err(error))),
            };
            tweets.into_iter().map(Ok).chain(error)
        }))
    }

    fn records_of(&self, lines: Lines) -> Result<Records> {
        let needs = Needs {
            label: false,
            annotations: false,
            author: self.author_column.is_some(),
        };
        let mut rows = Rows::new(lines, self, needs)?;
        let mut notices = std::mem::take(&mut rows.notices);
        let source = if needs.author {
            let path = rows.path().to_owned();
            Source::Grouped(group_by_author(rows, &path, &mut notices)?.into_iter())
        } else {
            Source::Rows(rows)
        };
        Ok(Records { source, notices })
    }
}

impl Records {
    /// Whether the records are feeds, not tweets. A source never mixes the two.
    pub fn yields_feeds(&self) -> bool {
        !matches!(self.source, Source::Rows(_))
    }

    /// What the reader skipped or assumed on opening the source. Show these to the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }
}

impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match &mut self.source {
            Source::Rows(rows) => rows.next()?.map(|row| Record::Tweet {
                id: row.id,
                text: row.text,
            }),
            Source::Grouped(feeds) => Ok(Record::Feed(feeds.next()?.0)),
            Source::Files(files, encoding) => pan::read_author(&files.next()?, *encoding)
                .map(Record::Feed)
                .inspect_err(|_| *files = vec::IntoIter::default()),
        })
    }
}
