//! Reads a message by a [platform's](super::platforms) layout.

use std::sync::LazyLock;

use super::node::Member;
use super::platforms::LAYOUTS;
use super::scope::Scope;
use crate::markup::Markup;
use crate::rows::row::with_reposted;
use crate::{Account, Message, Time};

type Paths = &'static [&'static str];

pub(super) struct Layout {
    /// A record has this layout if it has one of these, and a text or the mark of a repost.
    pub(super) marks: Paths,
    /// A title or a content warning, which comes before the text.
    pub(super) heading: Paths,
    pub(super) text: Paths,
    pub(super) reposted_text: Paths,
    pub(super) markup: Markup,
    pub(super) id: Paths,
    pub(super) author_id: Paths,
    pub(super) author_name: Paths,
    pub(super) time: Paths,
    pub(super) reply_id: Paths,
    pub(super) reply_author_id: Paths,
    pub(super) reply_author_name: Paths,
    pub(super) repost: Paths,
    pub(super) mentions: Mentions,
    /// Where further messages are nested in this one.
    pub(super) thread: Paths,
    /// Fills in what no path can say.
    pub(super) finish: fn(&mut Message),
}

pub(super) struct Mentions {
    pub(super) lists: Paths,
    pub(super) id: Paths,
    pub(super) name: Paths,
}

pub(super) const NOTHING: Layout = Layout {
    marks: &[],
    heading: &[],
    text: &[],
    reposted_text: &[],
    markup: Markup::Plain,
    id: &[],
    author_id: &[],
    author_name: &[],
    time: &[],
    reply_id: &[],
    reply_author_id: &[],
    reply_author_name: &[],
    repost: &[],
    mentions: Mentions {
        lists: &[],
        id: &[],
        name: &[],
    },
    thread: &[],
    finish: |_| {},
};

/// The keys at which the marks start. Looking for these first keeps plain records quick.
static MARKED_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let marks = LAYOUTS.iter().flat_map(|layout| layout.marks);
    marks
        .filter_map(|mark| mark.trim_start_matches('[').split(['.', '[', '=']).next())
        .collect()
});

impl Layout {
    pub(super) fn of(record: Scope<'_, '_>) -> Option<&'static Self> {
        let is_marked = |(key, _): &Member<'_>| MARKED_KEYS.contains(&key.as_ref());
        if record.outer.is_none() && !record.node.members().iter().any(is_marked) {
            return None;
        }
        let has_text = |paths: Paths| {
            paths
                .iter()
                .any(|path| record.find(path).is_some_and(|text| !text.is_nested()))
        };
        LAYOUTS.iter().find(|layout| {
            record.has_any(layout.marks) && (has_text(layout.text) || record.has_any(layout.repost))
        })
    }

    pub(super) fn read(&self, record: Scope<'_, '_>) -> Message {
        let mut message = Message {
            id: record.text(self.id),
            author: Account::new(record.text(self.author_id), record.text(self.author_name)),
            time: self
                .time
                .iter()
                .find_map(|path| Time::parse(&record.text(&[path]))),
            is_repost: record.has_any(self.repost),
            ..Message::new(self.whole_text(record))
        };
        // The rest of a repost is about the message that it repeats.
        if !message.is_repost {
            let (id, name) = (
                record.text(self.reply_author_id),
                record.text(self.reply_author_name),
            );
            message.reply_to = Account::new(id, name);
            message.reply_to_id = Some(record.text(self.reply_id)).filter(|id| !id.is_empty());
            let Mentions { lists, id, name } = self.mentions;
            let list = lists.iter().find_map(|path| record.find(path));
            message.mentions = (list.iter().flat_map(|list| list.values()).map(Scope::new))
                .filter_map(|mention| Account::new(mention.text(id), mention.text(name)))
                .collect();
        }
        (self.finish)(&mut message);
        message
    }

    fn whole_text(&self, record: Scope<'_, '_>) -> String {
        let text = self.markup.text(
            match (record.text(self.text), record.text(self.reposted_text)) {
                (own, reposted) if reposted.is_empty() => own,
                (own, reposted) => with_reposted(&own, &reposted),
            },
        );
        match Markup::Escaped.text(record.text(self.heading)) {
            heading if heading.is_empty() => text,
            heading if text.is_empty() => heading,
            heading => format!("{heading}\n{text}"),
        }
    }
}
