//! Finds the columns that say who wrote a message, when, and to whom, by their usual names.
//!
//! A wrong choice here changes no verdict, so several candidates are no error: the first that a
//! row fills counts.

/// What a column may say of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    /// The text, where the text column may hold only its start.
    WholeText,
    RepostedText,
    Id,
    AuthorId,
    AuthorName,
    Time,
    ReplyId,
    ReplyAuthorId,
    ReplyAuthorName,
    /// The author or the message that is answered, as the value shows.
    Reply,
    Repost,
    /// Anything here, such as the id of what is repeated, marks a repost.
    RepostOf,
}

/// Folded names, in order of preference. They cover tables that were flattened from JSON.
#[rustfmt::skip]
const USUAL_NAMES: [(Detail, &[&str]); 12] = [
    (Detail::WholeText, &["extendedtweetfulltext", "notetweettext", "fulltext"]),
    (Detail::RepostedText, &[
        "retweetedstatusextendedtweetfulltext", "retweetedstatusfulltext", "retweetedstatustext",
    ]),
    (Detail::Id, &["idstr", "id", "tweetid", "commentid"]),
    (Detail::AuthorId, &["useridstr", "authorid", "userid", "accountid", "authordid", "externalauthorid"]),
    (Detail::AuthorName, &[
        "author", "autor", "screenname", "userscreenname", "authorscreenname", "authorusername",
        "userusername", "accountusername", "username", "handle", "authorhandle", "userhandle",
        "accountacct", "user", "usuario", "authorname", "authordisplayname",
    ]),
    (Detail::Time, &[
        "createdat", "createdutc", "timestamp", "datetime", "publishedat", "published", "publishdate",
        "postedat", "tweetcreated", "commentcreatetimestamp", "created", "date", "fecha", "time",
    ]),
    (Detail::ReplyId, &[
        "inreplytostatusidstr", "inreplytostatusid", "inreplytotweetid", "inreplytoid", "replytoid",
        "referencedtweetsrepliedtoid", "parentid", "parentcommentid",
    ]),
    (Detail::ReplyAuthorId, &["inreplytouseridstr", "inreplytouserid", "inreplytoaccountid", "replytouserid"]),
    (Detail::ReplyAuthorName, &[
        "inreplytoscreenname", "inreplytousername", "inreplytouserusername", "inreplytouser",
        "replytoscreenname", "replytouser", "replytoauthor", "parentauthor",
    ]),
    (Detail::Reply, &["replyto", "inreplyto", "respondea"]),
    (Detail::Repost, &["isrepost", "isretweet", "repost", "retweet"]),
    (Detail::RepostOf, &[
        "retweetedstatusid", "retweetedstatusidstr", "retweetedstatus", "referencedtweetsretweetedid",
        "reblogid",
    ]),
];

/// The columns of each detail, the best first.
#[derive(Clone, Debug, Default)]
pub(super) struct Details([Vec<(usize, usize)>; USUAL_NAMES.len()]);

impl Details {
    /// What a column of this folded name holds, and its rank among those that do.
    pub(super) fn of_name(folded: &str) -> Option<(Detail, usize)> {
        (USUAL_NAMES.iter()).find_map(|(detail, names)| {
            Some((*detail, names.iter().position(|&name| name == folded)?))
        })
    }

    pub(super) fn add(&mut self, column: usize, (detail, rank): (Detail, usize)) {
        let columns = &mut self.0[detail as usize];
        columns.push((rank, column));
        columns.sort_unstable();
    }

    pub(super) fn columns(&self, detail: Detail) -> impl Iterator<Item = usize> {
        self.0[detail as usize].iter().map(|&(_, column)| column)
    }

    pub(super) fn has(&self, detail: Detail) -> bool {
        !self.0[detail as usize].is_empty()
    }
}
