//! Makes a message, and what labels it, from the cells of any source.

use std::borrow::Cow;

use super::columns::{Choice, Columns};
use super::details::Detail;
use super::ids::{is_rounded, rounded_problem, whole_number};
use super::names::is_id_name;
use crate::categories::{parse_number, parse_share};
use crate::error::quote;
use crate::labels::tidy;
use crate::markup::Markup;
use crate::notices::Notices;
use crate::{Account, Message, Time};

pub(super) enum Cell<'a> {
    Missing,
    Plain(Cow<'a, str>),
    /// A list or an object, as JSON.
    Nested(&'a str),
}

/// One message. The parts that were not asked for are empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row<M = Message> {
    /// The line on which it starts.
    pub(crate) line: usize,
    /// Its place among the rows, from 1. Skipped ones count.
    pub(crate) place: usize,
    pub(crate) message: M,
    /// Whether a missing author is the platform's doing, and no fault of the row.
    pub(crate) may_lack_author: bool,
    pub(crate) label: String,
    /// The cell of each category that has a column.
    pub(crate) shares: Vec<String>,
    /// The cell that lists categories.
    pub(crate) list: String,
    pub(crate) group: String,
    pub(crate) weight: Option<f32>,
}

/// What is kept of each message when all are held in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Brief {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) author: Option<Box<Account>>,
    pub(crate) time: Option<Time>,
}

impl Row {
    pub(crate) fn brief(self) -> Row<Brief> {
        let Message {
            id,
            text,
            author,
            time,
            ..
        } = self.message;
        let author = author.map(Box::new);
        Row {
            line: self.line,
            place: self.place,
            message: Brief {
                id,
                text,
                author,
                time,
            },
            may_lack_author: self.may_lack_author,
            label: self.label,
            shares: self.shares,
            list: self.list,
            group: self.group,
            weight: self.weight,
        }
    }

    /// Named columns replace what a platform's `layout` gave, and usual ones fill its gaps.
    pub(super) fn new<'a>(
        line: usize,
        layout: Option<Message>,
        columns: &Columns,
        cell: impl Fn(usize) -> Cell<'a>,
        notices: &mut Notices,
    ) -> Result<Self, String> {
        let cells = Cells { columns, cell };
        let is_from_platform = layout.is_some();
        let mut message = layout.unwrap_or_default();
        if !is_from_platform || columns.is_text_named {
            message.text = cells.text(is_from_platform.then_some(message.text))?;
        }
        if columns.id.is_some() || message.id.is_empty() {
            message.id = cells
                .named(columns.id)?
                .unwrap_or_else(|| cells.usual(Detail::Id));
        }
        if let Some(column) = columns.author {
            message.author = cells.account(column)?;
        }
        if columns.reads_details {
            cells.add_details(&mut message)?;
        }
        if columns.reads_times {
            cells.add_time(&mut message, |time| {
                notices.tally(
                    "times left out, as their format is unknown or ambiguous",
                    line,
                    time,
                );
            })?;
        }
        // Reddit's name for everyone who has left.
        let has_left = columns.reads_details
            && (message
                .author
                .take_if(|author| author.label() == "[deleted]"))
            .is_some();
        let group = tidy(&cells.named(columns.group)?.unwrap_or_default());
        if is_rounded(&group) {
            return Err(rounded_problem("group", &group));
        }
        Ok(Self {
            line,
            place: 0,
            message,
            may_lack_author: is_from_platform || has_left,
            label: cells.named(columns.label)?.unwrap_or_default(),
            list: cells.named(columns.list)?.unwrap_or_default(),
            group,
            shares: (columns.shares.iter().map(|&column| cells.get(column)))
                .collect::<Result<_, _>>()?,
            weight: (cells.named(columns.weight)?.as_deref().map(parse_weight)).transpose()?,
        })
    }
}

struct Cells<'c, F> {
    columns: &'c Columns,
    cell: F,
}

impl<'a, F: Fn(usize) -> Cell<'a>> Cells<'_, F> {
    fn get(&self, column: usize) -> Result<String, String> {
        let columns = self.columns;
        let may_list = [columns.label, columns.list].contains(&Some(column));
        let lists_names = |json| serde_json::from_str::<Vec<String>>(json).ok();
        let problem = match (self.cell)(column) {
            Cell::Plain(text) => return Ok(text.into_owned()),
            Cell::Nested(json) => match lists_names(json).filter(|_| may_list) {
                Some(names) => return Ok(serde_json::Value::from(names).to_string()),
                // Whoever reads a share refuses this, or leaves out a column that was only a guess.
                None if columns.shares.contains(&column) => return Ok(json.to_owned()),
                None if columns.choice == Choice::Optional && columns.list == Some(column) => {
                    return Ok("?".to_owned());
                }
                None if may_list => "holds a list or an object, not a name or a list of names",
                None => "holds a list or an object, not a string or a number",
            },
            Cell::Missing if !columns.is_required(column) => return Ok(String::new()),
            Cell::Missing => "is missing, though other objects have it",
        };
        Err(format!(
            "the key {} {problem}",
            quote(&columns.names[column])
        ))
    }

    fn named(&self, column: Option<usize>) -> Result<Option<String>, String> {
        column.map(|column| self.get(column)).transpose()
    }

    /// The first cell that gives a detail, or nothing.
    fn usual(&self, detail: Detail) -> String {
        let filled = |column| match (self.cell)(column) {
            Cell::Plain(text) if !is_absent(&text) => Some(text.into_owned()),
            _ => None,
        };
        self.columns
            .details
            .columns(detail)
            .find_map(filled)
            .unwrap_or_default()
    }

    fn text(&self, from_layout: Option<String>) -> Result<String, String> {
        let columns = self.columns;
        let whole = from_layout.unwrap_or_else(|| self.usual(Detail::WholeText));
        let text = match columns.text {
            _ if !columns.is_text_named && !whole.is_empty() => whole,
            Some(column) => match self.get(column)? {
                named if is_start_of(&named, &whole) => whole,
                named => named,
            },
            None => {
                return Err(
                    "this is not a message of the platform that those above are from".to_owned(),
                );
            }
        };
        let text = match self.usual(Detail::RepostedText) {
            reposted if reposted.is_empty() || columns.is_text_named => text,
            reposted => with_reposted(&text, &reposted),
        };
        let markup = columns.markup.unwrap_or_else(|| Markup::of_unknown(&text));
        Ok(markup.text(text))
    }

    fn account(&self, column: usize) -> Result<Option<Account>, String> {
        let cell = tidy(&self.get(column)?);
        Ok(
            match is_id_name(&self.columns.names[column]) || is_rounded(&cell) {
                true => Account::new(whole_number(cell), ""),
                false => Account::new("", cell),
            },
        )
    }

    fn add_time(
        &self,
        message: &mut Message,
        unreadable_time: impl FnOnce(&str),
    ) -> Result<(), String> {
        let columns = self.columns;
        if columns.time.is_some() || message.time.is_none() {
            let time = self
                .named(columns.time)?
                .unwrap_or_else(|| self.usual(Detail::Time));
            let as_stated =
                (columns.time_format.as_ref()).and_then(|form| Time::parse_as(&time, form));
            message.time = None;
            if !is_absent(&time) {
                match as_stated.map_or_else(|| time.parse(), Ok) {
                    Ok(time) => message.time = Some(time),
                    Err(error) if columns.time.is_some() => return Err(error.to_string()),
                    Err(_) => unreadable_time(&time),
                }
            }
        }
        Ok(())
    }

    fn add_details(&self, message: &mut Message) -> Result<(), String> {
        let columns = self.columns;
        let id = |detail| whole_number(tidy(&self.usual(detail)));
        let account = |ids, names| Account::new(id(ids), tidy(&self.usual(names)));
        if columns.author.is_none() && message.author.is_none() {
            message.author = account(Detail::AuthorId, Detail::AuthorName);
        }

        if let Some(flag) = self.named(columns.repost)? {
            message.is_repost = !is_absent(&flag) && parse_share(&flag) != Some(Some(0.0));
        } else {
            message.is_repost |= repost_prefix(&message.text).is_some()
                || columns.details.has(Detail::Repost)
                    && parse_share(&self.usual(Detail::Repost)) == Some(Some(1.0))
                || !self.usual(Detail::RepostOf).is_empty();
        }

        let reply = id(Detail::Reply);
        let is_message = reply.contains("://") || reply.bytes().all(|byte| byte.is_ascii_digit());
        if message.reply_to_id.is_none() {
            let ids = [
                id(Detail::ReplyId),
                if is_message {
                    reply.clone()
                } else {
                    String::new()
                },
            ];
            message.reply_to_id = ids.into_iter().find(|id| !id.is_empty());
        }
        if let Some(id) = &mut message.reply_to_id
            && ["t1_", "t3_"].iter().any(|kind| id.starts_with(kind))
        {
            // Reddit puts the kind before a parent's id, but not before a message's own.
            id.drain(..3);
        }
        if let Some(column) = columns.reply {
            message.reply_to = self
                .account(column)?
                .filter(|account| !is_absent(account.label()));
        } else if message.reply_to.is_none() {
            message.reply_to = account(Detail::ReplyAuthorId, Detail::ReplyAuthorName)
                .or_else(|| Account::new("", reply).filter(|_| !is_message));
        }

        let kept = |&column: &usize| match (self.cell)(column) {
            Cell::Missing => String::new(),
            Cell::Plain(text) => text.into_owned(),
            Cell::Nested(json) => json.to_owned(),
        };
        message.kept = columns.kept.iter().map(kept).collect();
        Ok(())
    }
}

/// How R, pandas and databases write a missing value.
fn is_absent(cell: &str) -> bool {
    matches!(
        cell.trim(),
        "" | "NA" | "NaN" | "nan" | "NaT" | "None" | "null" | "NULL" | "\\N"
    )
}

/// Whether X has cut `whole` down to `text`, which may still have its character references.
fn is_start_of(text: &str, whole: &str) -> bool {
    (text.rsplit_once('…'))
        .map(|(start, _)| start.split('&').next().unwrap_or(start))
        .is_some_and(|start| {
            !whole.is_empty() && whole.starts_with(&start[..start.floor_char_boundary(20)])
        })
}

/// The `RT @name: ` at the start of a retweet.
pub(crate) fn repost_prefix(text: &str) -> Option<&str> {
    let name = text.strip_prefix("RT @")?;
    let after = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let rest = after.strip_prefix(':')?.trim_start_matches(' ');
    Some(&text[..text.len() - rest.len()])
}

/// A repost's text, which X cuts, with all that it repeats. Profilers read the prefix.
pub(super) fn with_reposted(own: &str, reposted: &str) -> String {
    [repost_prefix(own).unwrap_or_default(), reposted].concat()
}

fn parse_weight(cell: &str) -> Result<f32, String> {
    let may_be_thousands = (cell.trim().split_once(','))
        .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.starts_with('0'));
    match parse_number(cell) {
        Some(weight) if weight > 0.0 && !may_be_thousands => Ok(weight),
        _ => Err(format!(
            "the weight is {}; write a number above 0, such as 0.5 or 1200",
            quote(cell)
        )),
    }
}
