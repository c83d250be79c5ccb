//! Looks values up in a record, and in what surrounds it.

use std::borrow::Cow;

use super::node::Node;

#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub(super) node: &'s Node<'a>,
    /// The object that holds it, such as a page.
    pub(super) outer: Option<&'s Node<'a>>,
    /// Whether it is alone in that, as in `{"tweet": {…}, "label": 1}`, and not in a list.
    pub(super) is_wrapped: bool,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub(super) fn new(node: &'s Node<'a>) -> Self {
        Self {
            node,
            outer: None,
            is_wrapped: false,
        }
    }

    fn wrapper(self) -> Option<&'s Node<'a>> {
        self.outer.filter(|_| self.is_wrapped)
    }

    /// The keys that serve as its columns.
    pub(super) fn keys(self) -> impl Iterator<Item = &'s str> {
        let around = self.wrapper().map_or(&[][..], Node::members).iter();
        let around = around
            .filter(move |(key, value)| !value.is_nested() && self.node.member(key).is_none());
        self.node
            .members()
            .iter()
            .chain(around)
            .map(|(key, _)| key.as_ref())
    }

    /// The value of a column: a key, or a dotted path.
    pub(super) fn column(self, name: &str) -> Option<&'s Node<'a>> {
        self.node.at(name).or_else(|| self.wrapper()?.at(name))
    }

    /// The value at one of a layout's [paths](super::platforms), unless it is null.
    pub(super) fn find(self, path: &str) -> Option<&'s Node<'a>> {
        let (mut node, mut rest) = match path.strip_prefix('^') {
            Some(rest) => (self.outer?, rest),
            None => (self.node, path),
        };
        while !rest.is_empty() {
            let end;
            (node, end) = if rest.starts_with('[') {
                let end = closing_bracket(rest)?;
                (self.select(node, &rest[1..end])?, end + 1)
            } else {
                let end = rest
                    .bytes()
                    .position(|byte| matches!(byte, b'.' | b'['))
                    .unwrap_or(rest.len());
                (node.member(&rest[..end])?, end)
            };
            rest = rest[end..].strip_prefix('.').unwrap_or(&rest[end..]);
        }
        (!node.is_null()).then_some(node)
    }

    fn select(self, among: &'s Node<'a>, condition: &str) -> Option<&'s Node<'a>> {
        let Some((key, wanted)) = condition
            .split_once('=')
            .filter(|_| !condition.contains('['))
        else {
            return among.with_id(&self.find(condition)?.text()?);
        };
        let fits = |node: &&Node<'_>| {
            node.member(key)
                .and_then(Node::text)
                .is_some_and(|value| value == wanted)
        };
        match among.is_list() {
            true => among.values().find(fits),
            false => Some(among).filter(fits),
        }
    }

    pub(super) fn has_any(self, paths: &[&str]) -> bool {
        paths.iter().any(|path| self.find(path).is_some())
    }

    /// The first of these paths or templates to give any text, or nothing.
    pub(super) fn text(self, paths: &[&str]) -> String {
        let mut texts = paths.iter().filter_map(|path| self.fill(path));
        texts
            .find(|text| !text.is_empty())
            .unwrap_or_default()
            .into_owned()
    }

    fn fill(self, template: &str) -> Option<Cow<'a, str>> {
        if !template.ends_with('}') {
            return self.find(template)?.text();
        }
        let mut text = String::new();
        for part in template.split_terminator('}') {
            let (literal, path) = part.split_once('{')?;
            text.extend([literal, &self.find(path)?.text()?]);
        }
        Some(text.into())
    }
}

fn closing_bracket(path: &str) -> Option<usize> {
    let mut depth = 0;
    path.bytes().position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })
}
