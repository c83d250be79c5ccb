//! A JSON value that is parsed only as far as it is looked into.
//!
//! A platform's record has far more keys than are needed. Numbers stay as they were written, so
//! long ids are exact.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A key and its value. A list's members have empty keys.
pub(super) type Member<'a> = (Cow<'a, str>, Node<'a>);

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub(super) json: &'a str,
    members: OnceCell<Vec<Member<'a>>>,
    places_by_id: OnceCell<HashMap<Cow<'a, str>, usize>>,
}

impl<'a> Node<'a> {
    /// Checks the syntax of all of `json`.
    pub(super) fn parse(json: &'a str) -> serde_json::Result<Self> {
        if !json.starts_with(['{', '[']) {
            return serde_json::from_str::<&RawValue>(json).map(|raw| Self::new(raw.get()));
        }
        let Members(members) = serde_json::from_str(json)?;
        Ok(Self {
            members: members.into(),
            ..Self::new(json)
        })
    }

    pub(super) fn object(members: Vec<Member<'a>>) -> Self {
        Self {
            members: members.into(),
            ..Self::new("{}")
        }
    }

    fn new(json: &'a str) -> Self {
        Self {
            json,
            members: OnceCell::new(),
            places_by_id: OnceCell::new(),
        }
    }

    pub(super) fn is_object(&self) -> bool {
        self.json.starts_with('{')
    }

    pub(super) fn is_list(&self) -> bool {
        self.json.starts_with('[')
    }

    pub(super) fn is_nested(&self) -> bool {
        self.is_object() || self.is_list()
    }

    pub(super) fn is_null(&self) -> bool {
        self.json == "null"
    }

    /// A string's text, or the spelling of a number or a boolean. Null is empty.
    pub(super) fn text(&self) -> Option<Cow<'a, str>> {
        match self
            .json
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
        {
            Some(inside) if !inside.contains('\\') => Some(inside.into()),
            Some(_) => serde_json::from_str(self.json).ok().map(|Text(text)| text),
            None if self.is_null() => Some("".into()),
            None => (!self.is_nested()).then_some(self.json.into()),
        }
    }

    pub(super) fn members(&self) -> &[Member<'a>] {
        if !self.is_nested() {
            return &[];
        }
        (self.members)
            .get_or_init(|| serde_json::from_str(self.json).map_or(Vec::new(), |Members(all)| all))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &Self> {
        self.members().iter().map(|(_, value)| value)
    }

    /// The value of a key, or a list's member by its place from 0.
    pub(super) fn member(&self, key: &str) -> Option<&Self> {
        let member = match self.is_list() {
            true => self.members().get(key.parse::<usize>().ok()?),
            false => self.members().iter().rfind(|(name, _)| name == key),
        };
        member.map(|(_, value)| value)
    }

    /// The value at a dotted path. A key may hold dots itself.
    pub(super) fn at(&self, path: &str) -> Option<&Self> {
        self.member(path).or_else(|| {
            (path.match_indices('.'))
                .find_map(|(dot, _)| self.member(&path[..dot])?.at(&path[dot + 1..]))
        })
    }

    /// This object if it has that `id`, or this list's member that has.
    pub(super) fn with_id(&self, id: &str) -> Option<&Self> {
        let id_of = |node: &Self| node.member("id")?.text();
        if !self.is_list() {
            return (id_of(self)? == id).then_some(self);
        }
        let places = self.places_by_id.get_or_init(|| {
            let ids = self.values().enumerate();
            ids.filter_map(|(place, node)| Some((id_of(node)?, place)))
                .collect()
        });
        Some(&self.members()[*places.get(id)?].1)
    }
}

/// A string, in which half an emoji becomes U+FFFD. As a `str`, serde_json would refuse it.
struct Text<'a>(Cow<'a, str>);

impl<'a> Deserialize<'a> for Text<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Text("".into()))
    }
}

impl<'a> Visitor<'a> for Text<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'a [u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes)))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        // Each of a surrogate's three bytes is replaced.
        Ok(Self(
            String::from_utf8_lossy(bytes)
                .replace("\u{FFFD}\u{FFFD}\u{FFFD}", "\u{FFFD}")
                .into(),
        ))
    }
}

struct Members<'a>(Vec<Member<'a>>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Members(Vec::with_capacity(8)))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push((key, Node::new(value.get())));
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(value) = list.next_element::<&RawValue>()? {
            self.0.push(("".into(), Node::new(value.get())));
        }
        Ok(self)
    }
}
