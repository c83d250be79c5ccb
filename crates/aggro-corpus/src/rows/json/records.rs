//! Finds the records in a JSON value: a record itself, a list, a page, or a table as pandas writes it.

use super::layout::Layout;
use super::node::{Member, Node};
use super::platforms::{CONTAINERS, NOT_MESSAGES};
use super::scope::Scope;
use crate::ReadOptions;
use crate::rows::names::is_text_name;

pub(super) enum Found<'s, 'a> {
    Record(Scope<'s, 'a>, Option<&'static Layout>),
    NotAMessage(&'s Node<'a>),
    NotAnObject(&'s Node<'a>),
    /// The key under which a record has further ones, which are not read.
    Unread(&'s Node<'a>, &'s str),
}

pub(super) struct Finder<'f, 'a> {
    pub(super) options: &'f ReadOptions,
    /// The key that has held the text so far, which saves a search in most records.
    pub(super) text_key: Option<&'f str>,
    pub(super) visit: &'f mut dyn FnMut(Found<'_, 'a>),
}

impl<'a> Finder<'_, 'a> {
    pub(super) fn search(&mut self, scope: Scope<'_, 'a>) {
        let node = scope.node;
        if node.is_list() {
            return node.values().for_each(|node| {
                self.search(Scope {
                    node,
                    is_wrapped: false,
                    ..scope
                })
            });
        }
        if !node.is_object() {
            return (self.visit)(Found::NotAnObject(node));
        }
        let nested = |paths: &'static [&'static str]| {
            (paths.iter().filter_map(move |path| scope.find(path))).filter(|node| node.is_nested())
        };
        if let Some(layout) = Layout::of(scope) {
            (self.visit)(Found::Record(scope, Some(layout)));
            return nested(layout.thread).for_each(|node| self.search(Scope::new(node)));
        }
        // Reddit's mark of a gap holds a list too, of ids.
        let is_container =
            || nested(CONTAINERS).next().is_some() && scope.find("[kind=more]").is_none();
        // An API may put a `message` of its own beside the data.
        if self
            .text_key(node)
            .is_some_and(|key| key != "message" || !is_container())
        {
            (self.visit)(Found::Record(scope, None));
            let holds_records = |(key, list): &&Member<'a>| {
                list.is_list()
                    && (key == "replies" || CONTAINERS.contains(&key.as_ref()))
                    && list.values().any(Node::is_object)
            };
            if let Some((key, _)) = node.members().iter().find(holds_records) {
                (self.visit)(Found::Unread(node, key));
            }
        } else if self.search_table(node) {
        } else if is_container() {
            nested(CONTAINERS).for_each(|inner| self.search_inside(node, inner));
        } else if nested(NOT_MESSAGES).next().is_some() {
            (self.visit)(Found::NotAMessage(node));
        } else {
            (self.visit)(Found::Record(scope, None));
        }
    }

    pub(super) fn search_inside(&mut self, outer: &Node<'a>, node: &Node<'a>) {
        if node.members().is_empty() && node.is_nested() {
            return (self.visit)(Found::NotAMessage(outer));
        }
        self.search(Scope {
            node,
            outer: Some(outer),
            is_wrapped: true,
        });
    }

    fn text_key<'s>(&'s self, record: &'s Node<'a>) -> Option<&'s str> {
        let is_plain = |key: &&str| record.at(key).is_some_and(|value| !value.is_nested());
        let known = self.text_key.or(self.options.text_column.as_deref());
        let keys = record.members().iter().map(|(key, _)| key.as_ref());
        (known
            .into_iter()
            .chain(keys.filter(|key| is_text_name(key, self.options))))
        .find(is_plain)
    }

    /// Visits the rows, if `table` is one of pandas' orientations: columns, split or index.
    fn search_table(&mut self, table: &Node<'a>) -> bool {
        let members = table.members();
        let texts = members
            .iter()
            .find(|(key, _)| is_text_name(key, self.options));
        if let Some((_, texts)) = texts.filter(|(_, texts)| is_column(texts, members)) {
            for (place, (index, _)) in texts.members().iter().enumerate() {
                let cell = |(name, column): &Member<'a>| {
                    let (_, cell) = column
                        .members()
                        .get(place)
                        .filter(|(key, _)| key == index)?;
                    Some((name.clone(), cell.clone()))
                };
                self.visit_row(members.iter().filter_map(cell).collect());
            }
        } else if let (Some(names), Some(rows)) = (table.member("columns"), table.member("data"))
            && rows.is_list()
            && rows.values().all(Node::is_list)
        {
            for row in rows.values() {
                let names = names.values().map(|name| name.text().unwrap_or_default());
                self.visit_row(names.zip(row.values().cloned()).collect());
            }
        } else if self.is_by_index(members) {
            table.values().for_each(|row| self.search(Scope::new(row)));
        } else {
            return false;
        }
        true
    }

    /// Whether these are rows under numbers, or several with a text under names that say nothing.
    fn is_by_index(&self, members: &[Member<'a>]) -> bool {
        let is_numbered = |(key, row): &Member<'a>| is_number(key) && row.is_object();
        let is_named = |(key, row): &Member<'a>| {
            !CONTAINERS.contains(&key.as_ref()) && self.text_key(row).is_some()
        };
        !members.is_empty() && members.iter().all(is_numbered)
            || members.len() > 1 && members.iter().all(is_named)
    }

    fn visit_row(&mut self, cells: Vec<Member<'a>>) {
        let row = Node::object(cells);
        let scope = Scope::new(&row);
        (self.visit)(Found::Record(scope, Layout::of(scope)));
    }
}

/// Whether `texts` is one of several `columns` with the same rows, or has pandas' own index.
fn is_column(texts: &Node<'_>, columns: &[Member<'_>]) -> bool {
    let rows = texts.members();
    let has_same_rows = |(_, column): &Member<'_>| {
        column.members().len() == rows.len()
            && column.members().iter().zip(rows).all(|(a, b)| a.0 == b.0)
    };
    texts.is_nested()
        && !texts.values().any(Node::is_nested)
        && columns.iter().all(has_same_rows)
        && (columns.len() > 1 || rows.iter().all(|(key, _)| key.is_empty() || is_number(key)))
}

fn is_number(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit())
}
