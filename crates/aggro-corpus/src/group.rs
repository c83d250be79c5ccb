//! Gathers the rows of a table into feeds.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::path::Path;

use crate::error::{SHOWN, list, quote};
use crate::labels::fold;
use crate::rows::Row;
use crate::{Error, Feed, Message, Result};

/// Each author's feed, with a row for its label, group and weight, in the order of their first rows.
pub(crate) fn group_by_author(
    rows: impl Iterator<Item = Result<Row>>,
    path: &Path,
) -> Result<Vec<(Feed, Row)>> {
    let mut feeds: Vec<(Feed, Row)> = Vec::new();
    let (mut places, mut labels) = (HashMap::new(), HashSet::new());
    for row in rows {
        let mut row = row?;
        let Message { author, text, .. } = mem::take(&mut row.message);
        let author = author.unwrap_or_default();
        // An account may change its name, and two may share one.
        let key = author.id.as_deref().unwrap_or(author.label());
        let place = places.get(key).copied().unwrap_or_else(|| {
            let is_free = labels.insert(author.label().to_owned());
            feeds.push((
                Feed::new(if is_free { author.label() } else { key }, [""; 0]),
                row.clone(),
            ));
            places.insert(key.to_owned(), feeds.len() - 1);
            feeds.len() - 1
        });
        let (feed, first) = &mut feeds[place];
        if first.group.is_empty() && !row.group.is_empty() {
            (first.group, first.line) = (row.group.clone(), row.line);
        }
        if let Some((what, here, there)) = disagreement(&row, first) {
            let problem = format!(
                "the author {} has the {what} {here} here but {there} on line {}; a feed has one \
                 {what}, so check the {what} and author columns",
                quote(&feed.id),
                first.line
            );
            return Err(Error::line(path, row.line, problem));
        }
        feed.tweets.push(text);
    }
    Ok(feeds)
}

fn disagreement(row: &Row, first: &Row) -> Option<(&'static str, String, String)> {
    if row.label != first.label {
        return Some(("label", quote(&row.label), quote(&first.label)));
    }
    if !row.group.is_empty() && row.group != first.group {
        return Some(("group", quote(&row.group), quote(&first.group)));
    }
    let (here, there) = row.weight.zip(first.weight)?;
    (here != there).then(|| ("weight", here.to_string(), there.to_string()))
}

/// Ids may be case-sensitive, so authors who look alike stay apart; but the user should know.
pub(crate) fn look_alike_notice(feeds: &[(Feed, Row)], path: &Path) -> Option<String> {
    let mut spellings = HashMap::new();
    let pairs: Vec<&String> = feeds
        .iter()
        .filter_map(|(feed, _)| Some([spellings.insert(fold(&feed.id), &feed.id)?, &feed.id]))
        .flatten()
        .collect();
    (!pairs.is_empty()).then(|| {
        let (path, ids) = (path.display(), list(&pairs, SHOWN));
        format!("{path}: authors spelt almost alike are read as different people: {ids}")
    })
}
