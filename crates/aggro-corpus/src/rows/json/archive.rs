//! What an X archive keeps in the files beside its tweets: their author, and the long ones' text.

use std::collections::HashMap;
use std::path::Path;

use super::scope::Scope;
use super::values::ARCHIVE_PREFIX;
use super::{ValueSource, Values};
use crate::{Account, Message, ReadOptions, Result, Time, open_text};

/// The author of tweets that come without the rest of their archive.
const UNKNOWN_OWNER: &str = "archive-owner";

#[derive(Default)]
pub(in crate::rows) struct Archive {
    owner: Option<Account>,
    /// Only its time and its first words tie a long post to its tweet.
    long_texts: HashMap<Time, Vec<String>>,
}

impl Archive {
    /// None, unless `head` starts a file of an archive.
    pub(in crate::rows) fn open(head: &str, file: Option<&Path>) -> Result<Option<Self>> {
        if !head.trim_start().starts_with(ARCHIVE_PREFIX) {
            return Ok(None);
        }
        let mut archive = Self::default();
        let beside = |name| file.map(|file| file.with_file_name(name));
        for_each(beside("account.js").as_deref(), |entry| {
            archive.owner = Account::new(
                entry.text(&["account.accountId"]),
                entry.text(&["account.username"]),
            );
        })?;
        for_each(beside("note-tweet.js").as_deref(), |entry| {
            let text = entry.text(&["noteTweet.core.text"]);
            if let Some(time) =
                Time::parse(&entry.text(&["noteTweet.createdAt"])).filter(|_| !text.is_empty())
            {
                archive.long_texts.entry(time).or_default().push(text);
            }
        })?;
        Ok(Some(archive))
    }

    pub(super) fn notice(&self) -> Option<String> {
        self.owner.is_none().then(|| {
            format!(
                "without the archive's other files beside it, the author is called {UNKNOWN_OWNER} \
                 and long posts are cut"
            )
        })
    }

    pub(super) fn complete(&self, message: &mut Message) {
        let owner = || self.owner.clone().or(Account::new("", UNKNOWN_OWNER));
        message.author = message.author.take().or_else(owner);
        let notes = message.time.and_then(|time| self.long_texts.get(&time));
        if let Some(((start, _), notes)) = message.text.rsplit_once('…').zip(notes) {
            // The mentions that start a reply are not in its note.
            let whole = |note: &String| {
                let at = start.find(&note[..note.floor_char_boundary(20)])?;
                Some([&start[..at], note].concat())
            };
            if let Some(whole) = notes.iter().find_map(whole) {
                message.text = whole;
            }
        }
    }
}

fn for_each(file: Option<&Path>, mut visit: impl FnMut(Scope<'_, '_>)) -> Result<()> {
    let Some(path) = file.filter(|path| path.is_file()) else {
        return Ok(());
    };
    let mut values = Values::new(open_text(path, None)?, path, &ReadOptions::new());
    while let Some(value) = values.next()? {
        visit(Scope::new(&value.parse(path)?));
    }
    Ok(())
}
