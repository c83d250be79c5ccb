//! Each platform's export, with no options. The records are made up, in the platforms' layouts.

use aggro_corpus::{Feed, Message, ReadOptions, Record, Result};
use serde_json::{Value, json};

use crate::{Folder, brief, described, messages, read_messages};

const X_TIME: &str = "Tue Mar 05 18:30:00 +0000 2024";
const TIME: &str = "2024-03-05T18:30:00.000Z";

/// Reads values as JSON Lines, and checks that they read alike pretty-printed and in a list.
#[track_caller]
fn read(values: &[Value]) -> Vec<Message> {
    let lines: String = values.iter().map(|value| format!("{value}\n")).collect();
    let found = messages("input", lines).unwrap();
    let pretty: String = values.iter().map(|value| format!("{value:#}\n")).collect();
    assert_eq!(messages("input", pretty).unwrap(), found);
    assert_eq!(messages("input", json!(values).to_string()).unwrap(), found);
    found
}

#[track_caller]
fn assert_reads(values: &[Value], expected: &[&str]) {
    let expected = expected
        .iter()
        .map(|line| line.replace("|T|", "|2024-03-05T18:30:00Z|"));
    assert_eq!(described(&read(values)), expected.collect::<Vec<_>>());
}

fn mentioned(message: &Message) -> Vec<&str> {
    message
        .mentions
        .iter()
        .map(|account| account.label())
        .collect()
}

#[test]
fn x_v1_gives_the_whole_text() {
    let ana = json!({"id": 11, "id_str": "11", "screen_name": "ana", "name": "Ana"});
    let reply = json!({
        "created_at": X_TIME, "id": 1.0e18, "id_str": "1000000000000000001", "user": ana,
        "text": "@beto pan &amp; ca… https://t.co/x", "truncated": true,
        "extended_tweet": {
            "full_text": "@beto pan &amp; café",
            "entities": {"user_mentions": [{"id_str": "22", "screen_name": "beto"}]},
        },
        "in_reply_to_status_id_str": "9", "in_reply_to_user_id_str": "22", "in_reply_to_screen_name": "beto",
    });
    let retweet = json!({
        "created_at": X_TIME, "id_str": "2", "user": {"id_str": "33", "screen_name": "cleo"},
        "text": "RT @ana: @beto pan…", "retweeted_status": reply, "in_reply_to_screen_name": null,
    });
    let quote = json!({"created_at": X_TIME, "id_str": "3", "user": ana, "full_text": "mira", "quoted_status": reply});
    let all = [reply, retweet, quote];
    let expected = [
        "1000000000000000001|ana/11|T|beto/22|9|@beto pan & café",
        "R 2|cleo/33|T|||RT @ana: @beto pan & café",
        "3|ana/11|T|||mira",
    ];
    assert_reads(&all, &expected);
    assert_reads(
        &[json!({"statuses": all, "search_metadata": {"count": 3}})],
        &expected,
    );
    assert_eq!(mentioned(&read(&all)[0]), ["beto"]);

    let named = ReadOptions::new().text_column("text");
    let (found, _) = read_messages(&named, "a.jsonl", all[0].to_string()).unwrap();
    assert_eq!(found[0].text, "@beto pan & café");
}

#[test]
fn a_streams_notices_are_counted() {
    let stream = r#"{"limit":{"track":4}}
{"id":1,"text":"uno"}

{"delete":{"status":{"id":1}}}
{"id":2,"full_text":"dos"}
{"id":3,"body":"tres"}"#;
    let (found, notices) = read_messages(&ReadOptions::new(), "input", stream).unwrap();
    assert_eq!(brief(&found), ["1|uno", "2|dos", "3|tres"]);
    assert!(
        notices.ends_with("not messages: 2, the first on line 1"),
        "{notices}"
    );
}

#[test]
fn x_v2_is_joined_with_its_expansions() {
    let users = json!([{"id": "11", "username": "ana"}, {"id": "22", "username": "beto"}]);
    let long = json!({"id": "8", "text": "muy lar…", "note_tweet": {"text": "muy largo"}, "author_id": "22"});
    let reply = json!({
        "id": "1", "text": "@beto ya…", "note_tweet": {"text": "@beto ya basta"}, "author_id": "11",
        "created_at": TIME, "in_reply_to_user_id": "22", "referenced_tweets": [{"type": "replied_to", "id": "8"}],
    });
    let retweet = json!({
        "id": "2", "text": "RT @beto: muy…", "author_id": "11", "created_at": TIME,
        "referenced_tweets": [{"type": "retweeted", "id": "8"}],
    });
    let expected = [
        "1|ana/11|T|beto/22|8|@beto ya basta",
        "R 2|ana/11|T|||RT @beto: muy largo",
    ];
    let includes = json!({"users": users, "tweets": [long]});
    let page = json!({"data": [reply, retweet], "includes": includes, "meta": {"result_count": 2}, "errors": []});
    assert_reads(&[page, json!({"meta": {"result_count": 0}})], &expected);
    let event =
        |tweet| json!({"data": tweet, "includes": includes, "matching_rules": [{"id": "5"}]});
    assert_reads(&[event(&reply), event(&retweet)], &expected);

    let (mut reply, mut retweet) = (reply, retweet);
    (reply["author"], reply["in_reply_to_user"]) = (users[0].clone(), users[1].clone());
    retweet["author"] = users[0].clone();
    retweet["referenced_tweets"][0]["note_tweet"] = long["note_tweet"].clone();
    assert_reads(&[reply, retweet], &expected);
}

#[test]
fn an_x_archive_is_completed_from_the_files_beside_it() {
    let tweets = json!([
        {"tweet": {"id_str": "1", "created_at": X_TIME, "full_text": "@beto el principio de algo muy… https://t.co/x",
            "in_reply_to_screen_name": "beto", "in_reply_to_user_id_str": "22", "in_reply_to_status_id_str": "9"}},
        {"tweet": {"id_str": "2", "created_at": X_TIME, "full_text": "RT @beto: otra cosa…", "favorite_count": "4"}},
    ]);
    let source = format!("window.YTD.tweets.part0 = {tweets:#}");
    let (alone, notices) =
        read_messages(&ReadOptions::new(), "input", format!("{source};\n{source}")).unwrap();
    assert_eq!(alone.len(), 4);
    assert_eq!(
        described(&alone)[1],
        "R 2|archive-owner|2024-03-05T18:30:00Z|||RT @beto: otra cosa…"
    );
    assert!(notices.contains("long posts are cut"));

    let folder = Folder::new();
    let account = json!([{"account": {"accountId": "11", "username": "ana"}}]);
    folder.write(
        "account.js",
        format!("window.YTD.account.part0 = {account:#}"),
    );
    let notes = json!([{"noteTweet": {"createdAt": TIME, "core": {"text": "el principio de algo muy largo"}}}]);
    folder.write(
        "note-tweet.js",
        format!("window.YTD.note_tweet.part0 = {notes:#}"),
    );
    let options = ReadOptions::new().kept_column("tweet.favorite_count");
    let found: Vec<_> = options
        .messages(folder.write("tweets.js", source))
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        described(&found),
        [
            "1|ana/11|2024-03-05T18:30:00Z|beto/22|9|@beto el principio de algo muy largo",
            "R 2|ana/11|2024-03-05T18:30:00Z|||RT @beto: otra cosa…"
        ]
    );
    assert_eq!([&found[0].kept, &found[1].kept], [&[""], &["4"]]);
}

#[test]
fn bluesky_reads_from_views_feeds_repositories_and_jetstream() {
    let (uri, parent) = (
        "at://did:a/app.bsky.feed.post/1",
        "at://did:b/app.bsky.feed.post/9",
    );
    let record = json!({
        "$type": "app.bsky.feed.post", "text": "a &amp; b", "createdAt": TIME, "reply": {"parent": {"uri": parent}},
        "facets": [{"features": [{"tag": "x"}]}, {"features": [{"did": "did:c"}]}],
    });
    let post =
        json!({"uri": uri, "author": {"did": "did:a", "handle": "ana.test"}, "record": record});
    let line = |author, target| format!("{uri}|{author}|T|{target}|{parent}|a &amp; b");
    assert_reads(
        &[json!({"posts": [post], "cursor": "2"})],
        &[&line("ana.test/did:a", "did:b")],
    );
    assert_eq!(mentioned(&read(std::slice::from_ref(&post))[0]), ["did:c"]);

    let reason = json!({"by": {"did": "did:c", "handle": "cleo.test"}, "indexedAt": TIME});
    let reply = json!({"post": post, "reply": {"parent": {"author": {"did": "did:b", "handle": "beto.test"}}}});
    assert_reads(
        &[json!({"feed": [reply, {"post": post, "reason": reason}]})],
        &[
            &line("ana.test/did:a", "beto.test/did:b"),
            &format!("R {uri}#repost-did:c|cleo.test/did:c|T|||a &amp; b"),
        ],
    );
    let thread = json!({"thread": {"post": post, "replies": [{"post": post}, {"uri": parent, "notFound": true}]}});
    assert_eq!(read(&[thread]).len(), 2);
    assert_reads(
        &[json!({"records": [{"uri": uri, "value": record}]})],
        &[&line("did:a", "did:b")],
    );

    let event = |collection: &str, record: &Value| {
        let commit = json!({"collection": format!("app.bsky.feed.{collection}"), "rkey": "1", "record": record});
        json!({"did": "did:a", "time_us": 1_709_663_400_000_000_u64, "kind": "commit", "commit": commit})
    };
    let subject = json!({"subject": {"uri": parent}});
    assert_reads(
        &[
            event("like", &subject),
            event("post", &record),
            event("post", &Value::Null),
            event("repost", &subject),
        ],
        &[
            &line("did:a", "did:b"),
            "R at://did:a/app.bsky.feed.repost/1|did:a|T|||",
        ],
    );
}

const HTML: &str = "<p><span class=\"h-card\"><a href=\"https://b.test/@beto\">@<span>beto</span></a></span> \
                    1 &lt; 2<br />ya</p><p><a href=\"x\">#<span>fin</span></a></p>";
const TEXT: &str = "@beto 1 < 2\nya\n#fin";

#[test]
fn mastodon_statuses_lose_their_tags() {
    let status = json!({
        "id": "1", "created_at": TIME, "content": HTML, "spoiler_text": "aviso", "reblog": null,
        "account": {"id": "11", "acct": "ana"}, "in_reply_to_id": "9", "in_reply_to_account_id": "22",
        "mentions": [{"id": "5", "acct": "eva"}, {"id": "22", "acct": "beto@b.test"}],
    });
    let boost = json!({
        "id": "2", "created_at": TIME, "content": "", "spoiler_text": "", "reblog": status,
        "account": {"id": "33", "acct": "cleo"},
    });
    assert_reads(
        &[json!([status, boost])],
        &[
            &format!("1|ana/11|T|beto@b.test/22|9|aviso\n{TEXT}"),
            &format!("R 2|cleo/33|T|||aviso\n{TEXT}"),
        ],
    );
    assert_eq!(read(&[json!({"content": HTML})])[0].text, TEXT);
    let table = format!("id,content\n1,\"{}\"\n", HTML.replace('"', "\"\""));
    assert_eq!(messages("a.csv", table).unwrap()[0].text, TEXT);
}

#[test]
fn a_mastodon_outbox_gives_posts_and_boosts() {
    let (ana, beto) = ("https://a.test/users/ana", "https://b.test/users/beto");
    let note = json!({
        "id": format!("{ana}/statuses/1"), "type": "Note", "summary": null, "content": HTML,
        "inReplyTo": format!("{beto}/statuses/9"),
        "tag": [{"type": "Hashtag", "href": "x", "name": "#fin"}, {"type": "Mention", "href": beto, "name": "@beto@b.test"}],
    });
    let activity = |kind, object| json!({"id": "act", "type": kind, "actor": ana, "published": TIME, "object": object});
    let items = [
        activity("Create", note),
        activity("Announce", json!(format!("{beto}/statuses/9"))),
    ];
    let outbox = [json!({"id": "outbox.json", "type": "OrderedCollection", "orderedItems": items})];
    assert_reads(
        &outbox,
        &[
            &format!(
                "{ana}/statuses/1|ana@a.test/{ana}|T|beto@b.test/{beto}|{beto}/statuses/9|{TEXT}"
            ),
            &format!("R act|ana@a.test/{ana}|T|||"),
        ],
    );
    assert_eq!(mentioned(&read(&outbox)[0]), ["beto@b.test"]);
}

#[test]
fn reddit_reads_from_dumps_and_listings() {
    let post = json!({"id": "p", "subreddit": "s", "author": "ana", "created_utc": 1_709_663_400, "title": "Título", "selftext": "&gt; cita"});
    let comment = json!({"id": "c", "link_id": "t3_p", "parent_id": "t3_p", "author": "[deleted]", "created_utc": "1709663400", "body": "no"});
    let crosspost = json!({
        "id": "x", "subreddit": "t", "author": "beto", "created_utc": 1_709_663_400.0, "title": "Otro", "selftext": "",
        "crosspost_parent": "t3_p", "crosspost_parent_list": [post],
    });
    let dump = [post, comment, crosspost];
    let expected = [
        "p|ana|T|||Título\n> cita",
        "c||T||p|no",
        "R x|beto|T|||Otro\n> cita",
    ];
    assert_reads(&dump, &expected);

    let listing = |children| json!({"kind": "Listing", "data": {"children": children}});
    let mut top = dump[0].clone();
    top["replies"] = listing(
        json!([{"kind": "t1", "data": dump[1]}, {"kind": "more", "data": {"children": ["z"]}}]),
    );
    assert_reads(
        &[listing(json!([{"kind": "t3", "data": top}]))],
        &expected[..2],
    );

    let source = std::io::Cursor::new(json!(dump).to_string());
    let feeds = ReadOptions::new()
        .messages_from(source, "a")
        .unwrap()
        .into_feeds()
        .unwrap();
    assert!(feeds.notices()[0].contains("author is unknown: 1"));
    let expected = [
        Feed::new("ana", ["Título\n> cita"]),
        Feed::new("beto", ["Otro\n> cita"]),
    ];
    let expected = expected.map(|feed| Record::Feed(feed.with_times([1_709_663_400])));
    assert!(feeds.map(Result::unwrap).eq(expected));
}

#[test]
fn youtube_threads_give_their_replies_too() {
    let comment = |id: &str, name: &str, more: Value| {
        let mut snippet = json!({
            "authorDisplayName": name, "authorChannelId": {"value": format!("UC{id}")}, "publishedAt": TIME,
            "textDisplay": "ya &lt;3<br><b>hoy</b>",
        });
        snippet
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        json!({"kind": "youtube#comment", "id": id, "snippet": snippet})
    };
    let thread = json!({
        "id": "1", "snippet": {"topLevelComment": comment("1", "@ana", json!({"textOriginal": "<b> tal cual"}))},
        "replies": {"comments": [comment("1.2", "@beto", json!({"parentId": "1"}))]},
    });
    assert_reads(
        &[json!({"kind": "youtube#commentThreadListResponse", "items": [thread]})],
        &[
            "1|@ana/UC1|T|||<b> tal cual",
            "1.2|@beto/UC1.2|T|@ana/UC1|1|ya <3\nhoy",
        ],
    );
}

#[test]
fn an_export_with_labels_trains_on_tweets_or_on_feeds() {
    let line = |id: u8, user: u8, name: &str, label: &str| {
        let tweet = json!({"id_str": id.to_string(), "full_text": format!("t{id}"), "user": {"id": user, "screen_name": name}});
        format!("{}\n", json!({"tweet": tweet, "label": label}))
    };
    let lines = [
        line(1, 7, "ana", "a"),
        line(2, 8, "beto", "b"),
        line(3, 7, "ana_2", "a"),
    ];
    let folder = Folder::new();
    let path = folder.write("a.jsonl", lines.concat());
    assert_eq!(
        crate::pairs(&ReadOptions::new().read_tweets(&path).unwrap()),
        [("t1", "a"), ("t2", "b"), ("t3", "a")]
    );
    let feeds = ReadOptions::new().read_feeds(&path).unwrap();
    assert_eq!(
        feeds.feeds(),
        [Feed::new("ana", ["t1", "t3"]), Feed::new("beto", ["t2"])]
    );
    assert_eq!(
        ReadOptions::new()
            .author_column("user.screen_name")
            .read(&path)
            .unwrap()
            .len(),
        3
    );
}
