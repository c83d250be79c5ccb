//! Streams unlabelled messages and records.

use std::io::Read;
use std::path::Path;
use std::vec;

use crate::group::{group_by_author, look_alike_notice};
use crate::input::Input;
use crate::notices::Notices;
use crate::rows::{Authors, Brief, Needs, Row, Rows, repost_prefix};
use crate::{Account, Error, Feed, Message, ReadOptions, Record, Result, pan};

/// One [`Message`] for each of a source's, empty ones too, in order, up to the first error.
///
/// Memory is constant. A PAN author's messages have the ids `author:1`, `author:2` and so on.
#[derive(Debug)]
pub struct Messages(Source);

#[derive(Debug)]
enum Source {
    Rows(Box<Rows>),
    /// With what is left of the author being read.
    Pan(Box<pan::Authors>, vec::IntoIter<Message>),
}

/// One [`Record`] for each record of a source, empty ones too, in order, up to the first error.
///
/// Memory is constant, except for feeds from a table: an author's rows may be anywhere in it, so
/// all are read first.
#[derive(Debug)]
pub struct Records {
    messages: Messages,
    grouped: Option<vec::IntoIter<(Feed, Row<Brief>)>>,
}

impl ReadOptions {
    /// Streams the messages of a file, a PAN folder or one PAN author's XML file.
    pub fn messages(&self, path: impl AsRef<Path>) -> Result<Messages> {
        self.open(path.as_ref(), true)
    }

    /// Streams the messages of any reader, such as standard input; errors call it `name`.
    ///
    /// A line of text or JSON is yielded as soon as it ends. This call waits for the first line.
    pub fn messages_from(
        &self,
        reader: impl Read + Send + 'static,
        name: &str,
    ) -> Result<Messages> {
        self.messages_of(Input::new(reader, Path::new(name))?, true)
    }

    /// Streams feeds from PAN's files or if the author column is named, and otherwise tweets.
    ///
    /// Labels are not read, so a folder needs no truth file. Its feeds come by author id.
    pub fn records(&self, path: impl AsRef<Path>) -> Result<Records> {
        self.records_of(self.open(path.as_ref(), self.author_column.is_some())?)
    }

    /// Streams the records of any reader, as [`messages_from`](Self::messages_from) does messages.
    pub fn records_from(&self, reader: impl Read + Send + 'static, name: &str) -> Result<Records> {
        let input = Input::new(reader, Path::new(name))?;
        self.records_of(self.messages_of(input, self.author_column.is_some())?)
    }

    /// Streams the text of every tweet in a source, in constant memory, as for training vectors.
    pub fn texts<P: AsRef<Path>>(
        &self,
        path: P,
    ) -> Result<impl Iterator<Item = Result<String>> + Send + use<P>> {
        let options = Self {
            author_column: None,
            ..self.clone()
        };
        Ok(options
            .open(path.as_ref(), false)?
            .map(|message| Ok(message?.text)))
    }

    fn open(&self, path: &Path, details: bool) -> Result<Messages> {
        let is_author = self.format.is_none() && pan::author_id(path).is_some();
        if !(is_author || path.is_dir()) {
            return self.messages_of(Input::open(path)?, details);
        }
        if !self.kept_columns.is_empty() {
            return Err(Error::file(path, "PAN's files have no columns to keep"));
        }
        let authors = Box::new(pan::Authors::open(path, self)?);
        Ok(Messages(Source::Pan(authors, vec::IntoIter::default())))
    }

    fn messages_of(&self, input: Input, details: bool) -> Result<Messages> {
        let needs = Needs {
            details,
            ..Needs::default()
        };
        Ok(Messages(Source::Rows(Box::new(Rows::new(
            input, self, needs,
        )?))))
    }

    fn records_of(&self, messages: Messages) -> Result<Records> {
        match self.author_column {
            Some(_) => messages.into_feeds(),
            None => Ok(messages.into_records()),
        }
    }
}

impl Messages {
    /// Whether the source says who wrote its messages. Some may still have no author.
    pub fn has_authors(&self) -> bool {
        match &self.0 {
            Source::Rows(rows) => rows.has_authors(),
            Source::Pan(..) => true,
        }
    }

    /// Refuses a source that has no authors, and from here on, an author who could be taken for
    /// another because a spreadsheet has rounded the id.
    pub fn require_authors(mut self) -> Result<Self> {
        if let Source::Rows(rows) = &mut self.0 {
            rows.require(Authors::Distinct)?;
        }
        Ok(self)
    }

    /// Whether the source is PAN's files, which are feeds already.
    pub fn is_pan(&self) -> bool {
        matches!(self.0, Source::Pan(..))
    }

    /// What the reader has skipped or assumed so far. Show these to the user.
    ///
    /// Counts come when the stream ends. Only the first 1,000 skipped rows are named here.
    pub fn notices(&self) -> &[String] {
        match &self.0 {
            Source::Rows(rows) => &rows.notices.held,
            Source::Pan(authors, _) => &authors.notices.held,
        }
    }

    /// Hands every notice to `listener` as it comes, in place of [`notices`](Self::notices).
    #[must_use]
    pub fn on_notice(mut self, listener: impl FnMut(&str) + Send + 'static) -> Self {
        let notices: &mut Notices = match &mut self.0 {
            Source::Rows(rows) => &mut rows.notices,
            Source::Pan(authors, _) => &mut authors.notices,
        };
        notices.listen(listener);
        self
    }

    /// A feed for each author, in the order of their first messages. All are read first, except
    /// from PAN's files.
    pub fn into_feeds(mut self) -> Result<Records> {
        let mut grouped = None;
        if let Source::Rows(rows) = &mut self.0 {
            rows.require(Authors::Required)?;
            let path = rows.path.clone();
            let feeds = group_by_author(rows.by_ref().map(|row| row.map(Row::brief)), &path)?;
            rows.notices.finish(&path);
            if let Some(notice) = look_alike_notice(&feeds, &path) {
                rows.notices.push(notice);
            }
            grouped = Some(feeds.into_iter());
        }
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
}

impl Iterator for Messages {
    type Item = Result<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Source::Rows(rows) => {
                let row = rows.next();
                if !matches!(row, Some(Ok(_))) {
                    rows.notices.finish(&rows.path);
                }
                Some(row?.map(|row| row.message))
            }
            Source::Pan(authors, unread) => {
                while unread.len() == 0 {
                    match authors.next()? {
                        Ok(feed) => *unread = messages_of(feed).into_iter(),
                        Err(error) => return Some(Err(error)),
                    }
                }
                unread.next().map(Ok)
            }
        }
    }
}

fn messages_of(Feed { id, tweets, .. }: Feed) -> Vec<Message> {
    let message = |(text, place): (String, usize)| Message {
        id: format!("{id}:{place}"),
        author: Account::new("", &id),
        is_repost: repost_prefix(&text).is_some(),
        ..Message::new(text)
    };
    tweets.into_iter().zip(1..).map(message).collect()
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
        Some(match (&mut self.grouped, &mut self.messages.0) {
            (Some(feeds), _) => Ok(Record::Feed(feeds.next()?.0)),
            (None, Source::Pan(authors, _)) => authors.next()?.map(Record::Feed),
            (None, Source::Rows(_)) => self.messages.next()?.map(Record::from),
        })
    }
}
