//! Where each platform keeps the parts of a message.
//!
//! Each part lists paths, and the first that gives something counts. In a path:
//!
//! | Form | Means |
//! |---|---|
//! | `a.b`, `a.0` | A key of an object, or a member of a list |
//! | `^a` | A key of the page or thread around the record |
//! | `a[type=x]` | `a`, or the member of it, whose `type` is `x` |
//! | `a[b]` | `a`, or the member of it, whose `id` is the record's `b` |
//! | `x/{a}/{b}` | Text with values put in |

use super::layout::{Layout, Mentions, NOTHING};
use crate::markup::Markup;
use crate::{Account, Message};

/// The first that fits a record is its layout.
#[rustfmt::skip]
pub(super) const LAYOUTS: &[Layout] = &[
    // X's API v1.1, and the tweets in an account's archive.
    Layout {
        marks: &["id_str", "full_text", "extended_tweet", "retweeted_status", "user.screen_name"],
        text: &["extended_tweet.full_text", "note_tweet.text", "full_text", "text"],
        reposted_text: &[
            "retweeted_status.extended_tweet.full_text", "retweeted_status.note_tweet.text",
            "retweeted_status.full_text", "retweeted_status.text",
        ],
        markup: Markup::Escaped,
        id: &["id_str", "id"],
        author_id: &["user.id_str", "user.id"],
        author_name: &["user.screen_name"],
        time: &["created_at"],
        reply_id: &["in_reply_to_status_id_str", "in_reply_to_status_id"],
        reply_author_id: &["in_reply_to_user_id_str", "in_reply_to_user_id"],
        reply_author_name: &["in_reply_to_screen_name"],
        repost: &["retweeted_status"],
        mentions: Mentions {
            lists: &["extended_tweet.entities.user_mentions", "entities.user_mentions"],
            id: &["id_str", "id"],
            name: &["screen_name"],
        },
        ..NOTHING
    },
    // X's API v2, with its expansions beside the tweets or, as twarc flattens them, inside.
    Layout {
        marks: &[
            "edit_history_tweet_ids", "conversation_id", "referenced_tweets", "note_tweet", "^includes",
            "^meta.result_count",
        ],
        text: &["note_tweet.text", "text"],
        reposted_text: &[
            "referenced_tweets[type=retweeted].note_tweet.text",
            "referenced_tweets[type=retweeted].text",
            "^includes.tweets[referenced_tweets[type=retweeted].id].note_tweet.text",
            "^includes.tweets[referenced_tweets[type=retweeted].id].text",
        ],
        markup: Markup::Escaped,
        id: &["id"],
        author_id: &["author_id", "author.id"],
        author_name: &["author.username", "^includes.users[author_id].username"],
        time: &["created_at"],
        reply_id: &["referenced_tweets[type=replied_to].id"],
        reply_author_id: &["in_reply_to_user_id"],
        reply_author_name: &[
            "in_reply_to_user.username",
            "^includes.users[in_reply_to_user_id].username",
            "entities.mentions[in_reply_to_user_id].username",
        ],
        repost: &["referenced_tweets[type=retweeted]"],
        mentions: Mentions {
            lists: &["note_tweet.entities.mentions", "entities.mentions"],
            id: &["id"],
            name: &["username"],
        },
        ..NOTHING
    },
    // Bluesky: a post view, from a search or a look-up.
    Layout {
        marks: &["author.did", "record.createdAt"],
        text: &["record.text"],
        id: &["uri"],
        author_id: &["author.did"],
        author_name: &["author.handle"],
        time: &["record.createdAt", "indexedAt"],
        reply_id: &["record.reply.parent.uri"],
        mentions: Mentions { lists: &["record.facets"], ..BLUESKY.mentions },
        ..BLUESKY
    },
    // Bluesky: an item of a feed or a thread.
    Layout {
        marks: &["post.uri"],
        text: &["post.record.text"],
        id: &["reason.uri", "{post.uri}#repost-{reason.by.did}", "post.uri"],
        author_id: &["reason.by.did", "post.author.did"],
        author_name: &["reason.by.handle", "post.author.handle"],
        time: &["reason.indexedAt", "post.record.createdAt", "post.indexedAt"],
        reply_id: &["post.record.reply.parent.uri"],
        reply_author_name: &["reply.parent.author.handle"],
        repost: &["reason.by"],
        mentions: Mentions { lists: &["post.record.facets"], ..BLUESKY.mentions },
        thread: &["parent", "replies"],
        ..BLUESKY
    },
    // Bluesky: an event from Jetstream.
    Layout {
        marks: &["commit[collection=app.bsky.feed.post]", "commit[collection=app.bsky.feed.repost]"],
        text: &["commit.record.text"],
        id: &["at://{did}/{commit.collection}/{commit.rkey}"],
        time: &["commit.record.createdAt", "time_us"],
        reply_id: &["commit.record.reply.parent.uri"],
        repost: &["commit.record.subject"],
        mentions: Mentions { lists: &["commit.record.facets"], ..BLUESKY.mentions },
        ..BLUESKY
    },
    // Bluesky: a record listed from a repository.
    Layout {
        marks: &["value[$type=app.bsky.feed.post]", "value[$type=app.bsky.feed.repost]"],
        text: &["value.text"],
        id: &["uri"],
        time: &["value.createdAt"],
        reply_id: &["value.reply.parent.uri"],
        repost: &["value.subject"],
        mentions: Mentions { lists: &["value.facets"], ..BLUESKY.mentions },
        ..BLUESKY
    },
    // Mastodon: a status.
    Layout {
        marks: &["account.acct"],
        heading: &["reblog.spoiler_text", "spoiler_text"],
        text: &["content"],
        reposted_text: &["reblog.content"],
        markup: Markup::Html,
        id: &["id"],
        author_id: &["account.id"],
        author_name: &["account.acct"],
        time: &["created_at"],
        reply_id: &["in_reply_to_id"],
        reply_author_id: &["in_reply_to_account_id"],
        reply_author_name: &["mentions[in_reply_to_account_id].acct", "account[in_reply_to_account_id].acct"],
        repost: &["reblog"],
        mentions: Mentions { lists: &["mentions"], id: &["id"], name: &["acct"] },
        ..NOTHING
    },
    // Mastodon: an ActivityPub activity, from an outbox.
    Layout {
        marks: &["[type=Create]", "[type=Announce]"],
        heading: &["object.summary"],
        text: &["object.content"],
        markup: Markup::Html,
        id: &["[type=Create].object.id", "id"],
        author_id: &["actor", "actor.id"],
        time: &["published", "object.published"],
        reply_id: &["object.inReplyTo"],
        repost: &["[type=Announce]"],
        mentions: Mentions { lists: &["object.tag"], id: &["[type=Mention].href"], name: &["[type=Mention].name"] },
        finish: name_fediverse_accounts,
        ..NOTHING
    },
    // Reddit: a comment or a submission. Names never change there, and not all dumps have ids.
    Layout {
        marks: &["subreddit", "link_id"],
        heading: &["title"],
        text: &["body", "selftext"],
        reposted_text: &["crosspost_parent_list.0.selftext"],
        markup: Markup::Escaped,
        id: &["id"],
        author_name: &["author"],
        time: &["created_utc"],
        reply_id: &["parent_id"],
        repost: &["crosspost_parent"],
        thread: &["replies"],
        ..NOTHING
    },
    // YouTube: a comment, with the text as it was typed or else as it is shown.
    Layout { text: &["snippet.textOriginal"], ..YOUTUBE },
    Layout { text: &["snippet.textDisplay"], markup: Markup::Html, ..YOUTUBE },
];

#[rustfmt::skip]
const BLUESKY: Layout = Layout {
    mentions: Mentions { lists: &[], id: &["features.0.did"], name: &[] },
    finish: find_bluesky_accounts,
    ..NOTHING
};

const YOUTUBE: Layout = Layout {
    marks: &["snippet"],
    id: &["id"],
    author_id: &["snippet.authorChannelId.value"],
    author_name: &["snippet.authorDisplayName"],
    time: &["snippet.publishedAt"],
    reply_id: &["snippet.parentId"],
    reply_author_id: &["^snippet.topLevelComment[snippet.parentId].snippet.authorChannelId.value"],
    reply_author_name: &["^snippet.topLevelComment[snippet.parentId].snippet.authorDisplayName"],
    ..NOTHING
};

/// Where an object that is no message keeps its messages.
#[rustfmt::skip]
pub(super) const CONTAINERS: &[&str] = &[
    "data", "statuses", "results", "tweet", "tweets", "feed", "posts", "thread", "records",
    "orderedItems", "children", "items", "snippet.topLevelComment", "replies.comments", "comments",
    "messages", "rows",
];

/// The objects that mark a record with no text as a stream's notice, a deletion, a like or a gap.
#[rustfmt::skip]
pub(super) const NOT_MESSAGES: &[&str] = &[
    // X
    "delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning",
    "errors", "meta[result_count=0]",
    // Bluesky
    "[kind=commit]", "[kind=identity]", "[kind=account]", "[notFound=true]", "[blocked=true]",
    // ActivityPub
    "[type=Create]", "[type=Update]", "[type=Delete]", "[type=Undo]", "[type=Like]", "[type=Follow]",
    // Reddit
    "[kind=more]",
];

/// A post's address starts with its author's id: `at://did:plc:…/app.bsky.feed.post/…`.
fn find_bluesky_accounts(message: &mut Message) {
    let complete = |account: &mut Option<Account>, address: &str| {
        if let Some((id, _)) = address
            .strip_prefix("at://")
            .and_then(|rest| rest.split_once('/'))
        {
            account
                .get_or_insert_default()
                .id
                .get_or_insert_with(|| id.to_owned());
        }
    };
    complete(&mut message.author, &message.id);
    complete(
        &mut message.reply_to,
        message.reply_to_id.as_deref().unwrap_or_default(),
    );
    // Every account whose handle cannot be verified has this one.
    for account in message.author.iter_mut().chain(&mut message.reply_to) {
        account.name.take_if(|name| name == "handle.invalid");
    }
}

/// An account's id is `https://host/users/name`, and its posts' addresses start with that.
fn name_fediverse_accounts(message: &mut Message) {
    if let Some(parent) = &message.reply_to_id {
        let owner = parent
            .split_once("/statuses/")
            .and_then(|(id, _)| Account::new(id, ""));
        let known = (message.mentions.iter())
            .find(|known| owner.as_ref().is_none_or(|owner| owner.id == known.id));
        message.reply_to = known.cloned().or(owner);
    }
    for account in
        (message.author.iter_mut().chain(&mut message.reply_to)).chain(&mut message.mentions)
    {
        let parts = (account.id.as_deref())
            .and_then(|id| id.strip_prefix("https://")?.split_once("/users/"));
        account.name = match parts.filter(|(host, _)| !host.contains('/')) {
            Some((host, name)) => Some(format!("{name}@{host}")),
            None => account
                .name
                .as_ref()
                .map(|name| name.trim_start_matches('@').to_owned()),
        };
    }
}
