//! Streams unlabelled messages and records.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::vec;

use crate::group::group_by_author;
use crate::notices::Notices;
use crate::rows::{Needs, Row, Rows};
use crate::{Account, Encoding, Error, Feed, Lines, Message, ReadOptions, Record, Result, pan};

/// One [`Message`] for each of a source's, empty ones too, in order, up to the first error.
///
/// Memory is constant. A PAN author's messages have the ids `author:1`, `author:2` and so on.
#[derive(Debug)]
pub struct Messages {
    source: Source,
    /// What is left of the PAN author being read.
    unread: vec::IntoIter<Message>,
    notices: Notices,
}

#[derive(Debug)]
enum Source {
    Rows(Box<Rows>),
    Authors(vec::IntoIter<PathBuf>, Option<Encoding>),
}

/// One [`Record`] for each record of a source, empty ones too, in order, up to the first error.
///
/// Memory is constant, except for feeds from a table: an author's rows may be anywhere in it, so
/// all are read first.
#[derive(Debug)]
pub struct Records {
    messages: Messages,
    grouped: Option<vec::IntoIter<(Feed, Row)>>,
}

impl ReadOptions {
    /// Streams the messages of a file, a PAN folder or one PAN author's XML file.
    pub fn messages(&self, path: impl AsRef<Path>) -> Result<Messages> {
        let path = path.as_ref();
        let files = if path.is_dir() {
            pan::author_files(path)?.into_values().collect()
        } else if self.format.is_none() && pan::author_id(path).is_some() {
            vec![path.to_owned()]
        } else {
            return self.messages_of(Lines::open(path, self.encoding)?);
        };
        if !self.kept_columns.is_empty() {
            return Err(Error::file(path, "PAN's files have no columns to keep"));
        }
        let source = Source::Authors(files.into_iter(), self.encoding);
        Ok(Messages::new(source, Notices::default()))
    }

    /// Streams the messages of any reader, such as standard input; errors call it `name`.
    ///
    /// A line of text or JSON is yielded as soon as it ends. This call waits for the first line.
    pub fn messages_from(
        &self,
        reader: impl Read + Send + 'static,
        name: &str,
    ) -> Result<Messages> {
        self.messages_of(Lines::new(reader, Path::new(name), self.encoding)?)
    }

    /// Streams feeds from PAN's files or if the author column is named, and otherwise tweets.
    ///
    /// Labels are not read, so a folder needs no truth file. Its feeds come by author id.
    pub fn records(&self, path: impl AsRef<Path>) -> Result<Records> {
        self.records_of(self.messages(path)?)
    }

    /// Streams the records of any reader, as [`messages_from`](Self::messages_from) does messages.
    pub fn records_from(&self, reader: impl Read + Send + 'static, name: &str) -> Result<Records> {
        self.records_of(self.messages_from(reader, name)?)
    }

    /// Streams the text of every tweet in a source, in constant memory, as for training vectors.
    pub fn texts<P: AsRef<Path>>(
        &self,
        path: P,
    ) -> Result<impl Iterator<Item = Result<String>> + Send + use<P>> {
        Ok(self.messages(path)?.map(|message| Ok(message?.text)))
    }

    fn messages_of(&self, lines: Lines) -> Result<Messages> {
        let needs = Needs {
            label: false,
            annotations: false,
            author: self.author_column.is_some(),
        };
        let mut rows = Rows::new(lines, self, needs)?;
        let mut notices = Notices::default();
        notices.held = std::mem::take(&mut rows.notices);
        Ok(Messages::new(Source::Rows(Box::new(rows)), notices))
    }

    fn records_of(&self, messages: Messages) -> Result<Records> {
        match self.author_column {
            Some(_) => messages.into_feeds(),
            None => Ok(messages.into_records()),
        }
    }
}

impl Messages {
    fn new(source: Source, notices: Notices) -> Self {
        Self {
            source,
            unread: vec::IntoIter::default(),
            notices,
        }
    }

    /// Whether the source says who wrote its messages. Some may still have no author.
    pub fn has_authors(&self) -> bool {
        match &self.source {
            Source::Rows(rows) => rows
                .columns()
                .is_some_and(|columns| columns.author.is_some()),
            Source::Authors(..) => true,
        }
    }

    /// Whether the source is PAN's files, which are feeds already.
    pub fn is_pan(&self) -> bool {
        matches!(self.source, Source::Authors(..))
    }

    /// What the reader has skipped or assumed so far. Show these to the user.
    ///
    /// Counts come when the stream ends. Only the first 1,000 skipped rows are named here.
    pub fn notices(&self) -> &[String] {
        &self.notices.held
    }

    /// Hands every notice to `listener` as it comes, in place of [`notices`](Self::notices).
    #[must_use]
    pub fn on_notice(mut self, listener: impl FnMut(&str) + Send + 'static) -> Self {
        self.notices.listen(listener);
        self
    }

    /// A feed for each author, in the order of their first messages. All are read first, except
    /// from PAN's files.
    pub fn into_feeds(mut self) -> Result<Records> {
        let grouped = match &mut self.source {
            Source::Authors(..) => None,
            Source::Rows(rows) => {
                let (path, mut notices) = (rows.path().to_owned(), Vec::new());
                let feeds = group_by_author(rows, &path, &mut notices)?;
                notices
                    .into_iter()
                    .for_each(|notice| self.notices.push_for_row(notice));
                Some(feeds.into_iter())
            }
        };
        Ok(Records {
            messages: self,
            grouped,
        })
    }

    /// The records as the source has them: feeds from PAN's files, and otherwise tweets.
    pub fn into_records(self) -> Records {
        Records {
            messages: self,
            grouped: None,
        }
    }

    fn next_author(&mut self) -> Option<Result<Feed>> {
        let Source::Authors(files, encoding) = &mut self.source else {
            return None;
        };
        let feed = pan::read_author(&files.next()?, *encoding);
        Some(feed.inspect_err(|_| *files = vec::IntoIter::default()))
    }
}

impl Iterator for Messages {
    type Item = Result<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Source::Rows(rows) = &mut self.source {
            return Some(rows.next()?.map(|row| Message {
                id: row.id,
                author: Account::new("", row.author),
                ..Message::new(row.text)
            }));
        }
        while self.unread.len() == 0 {
            let Feed { id, tweets, .. } = match self.next_author()? {
                Ok(feed) => feed,
                Err(error) => return Some(Err(error)),
            };
            let message = |(text, place): (String, usize)| Message {
                id: format!("{id}:{place}"),
                author: Account::new("", &id),
                ..Message::new(text)
            };
            self.unread = Vec::from_iter(tweets.into_iter().zip(1..).map(message)).into_iter();
        }
        self.unread.next().map(Ok)
    }
}

impl Records {
    /// Whether the records are feeds, not tweets. A source never mixes the two.
    pub fn yields_feeds(&self) -> bool {
        self.grouped.is_some() || self.messages.is_pan()
    }

    /// What the reader has skipped or assumed so far. Show these to the user.
    pub fn notices(&self) -> &[String] {
        self.messages.notices()
    }
}

impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match &mut self.grouped {
            Some(feeds) => Ok(Record::Feed(feeds.next()?.0)),
            None if self.messages.is_pan() => self.messages.next_author()?.map(Record::Feed),
            None => self.messages.next()?.map(Record::from),
        })
    }
}
