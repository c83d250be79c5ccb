//! Treats the keys of JSON objects as columns, though no two objects need have the same ones.

use std::collections::HashSet;
use std::path::Path;

use super::node::Node;
use super::scope::Scope;
use crate::notices::Notices;
use crate::rows::names::{is_account_name, is_annotation, is_named, is_text_name};
use crate::rows::{Cell, Columns, MAX_COLUMNS, Needs};
use crate::{Error, Message, ReadOptions, Result};

/// Where an object that stands for an author says who that is, the best first.
#[rustfmt::skip]
const ACCOUNT_KEYS: [&str; 7] = ["screen_name", "username", "handle", "acct", "id", "did", "name"];

pub(super) struct Keys {
    pub(super) columns: Columns,
    seen: HashSet<String>,
    /// Named columns that no record has had so far.
    unseen: Vec<String>,
    /// Other keys with a usual name for the text, for records that lack the first one's.
    other_texts: Vec<String>,
}

impl Keys {
    /// Chooses among the keys of the `first` record, and the annotations among those of `later` ones.
    pub(super) fn choose(
        first: Scope<'_, '_>,
        platform: Option<&Message>,
        later: &[String],
        path: &Path,
        options: &ReadOptions,
        needs: Needs,
        notices: &mut Notices,
    ) -> Result<Self> {
        let mut seen = HashSet::new();
        let annotations = later
            .iter()
            .map(String::as_str)
            .filter(|key| is_annotation(key, options));
        let keys = first.keys().chain(annotations).map(str::to_owned);
        let mut names: Vec<String> = keys.filter(|key| seen.insert(key.clone())).collect();
        let is_optional = |name: &&String| {
            options
                .detail_columns()
                .chain(options.annotation_columns())
                .any(|other| other == *name)
                && (name.contains('.') || !needs.annotations)
        };
        let mut unseen = Vec::new();
        for name in options.text_column.iter().chain(options.other_columns()) {
            let is_here = first.column(name).is_some();
            let is_listed = names
                .iter()
                .any(|key| key == name || !is_here && is_named(key, name));
            if !is_listed && (is_here || is_optional(&name)) {
                names.push(name.clone());
                seen.insert(name.clone());
                unseen.extend((!is_here).then(|| name.clone()));
            }
        }
        let mut columns = Columns::choose(names, platform, path, options, needs, notices)
            .map_err(|error| suggest_nested(error, first))?;
        for key in first.keys() {
            add_account_keys(&mut columns, key);
        }
        Ok(Self {
            columns,
            seen,
            unseen,
            other_texts: Vec::new(),
        })
    }

    /// Gives roles to the keys that no earlier record had.
    pub(super) fn learn(&mut self, record: Scope<'_, '_>, options: &ReadOptions) {
        self.unseen.retain(|name| record.column(name).is_none());
        for key in record.keys() {
            if !self.seen.contains(key) && self.seen.len() < MAX_COLUMNS {
                self.seen.insert(key.to_owned());
                self.columns.add(key.to_owned());
                add_account_keys(&mut self.columns, key);
                // A late `message` is likelier a server's complaint.
                if is_text_name(key, options) && key != "message" {
                    self.other_texts.push(key.to_owned());
                }
            }
        }
    }

    pub(super) fn text_key(&self) -> Option<&str> {
        Some(&self.columns.names[self.columns.text?])
    }

    pub(super) fn cell<'a>(&self, record: Scope<'_, 'a>, column: usize) -> Cell<'a> {
        let other_text = || self.other_texts.iter().find_map(|key| record.column(key));
        let is_text = self.columns.text == Some(column);
        let named = record.column(&self.columns.names[column]);
        let Some(mut node) = named.or_else(|| is_text.then(other_text)?) else {
            return Cell::Missing;
        };
        if [self.columns.author, self.columns.reply, self.columns.group].contains(&Some(column)) {
            let filled = |key: &&str| node.member(key).filter(|inner| !inner.is_null());
            node = ACCOUNT_KEYS.iter().find_map(filled).unwrap_or(node);
        }
        node.text().map_or(Cell::Nested(node.json), Cell::Plain)
    }

    pub(super) fn unseen(&self) -> &[String] {
        &self.unseen
    }
}

fn suggest_nested(mut error: Error, record: Scope<'_, '_>) -> Error {
    if let Error::Column { problem, .. } = &mut error
        && problem.contains("text")
        && record.node.values().any(Node::is_nested)
    {
        problem.push_str("; a dotted path names a nested key, or the list of records");
    }
    error
}

fn add_account_keys(columns: &mut Columns, key: &str) {
    if is_account_name(key) {
        ACCOUNT_KEYS
            .iter()
            .for_each(|inner| columns.add(format!("{key}.{inner}")));
    }
}
