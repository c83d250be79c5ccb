//! Gathers the rows of a table into feeds.

use std::collections::HashMap;
use std::mem;
use std::path::Path;

use crate::error::{SHOWN, list, quote};
use crate::labels::fold;
use crate::rows::Row;
use crate::{Error, Feed, Result};

/// Each author's feed, with a row for its label, group and weight, in the order of their first rows.
pub(crate) fn group_by_author(
    rows: impl Iterator<Item = Result<Row>>,
    path: &Path,
    notices: &mut Vec<String>,
) -> Result<Vec<(Feed, Row)>> {
    let mut feeds: Vec<(Feed, Row)> = Vec::new();
    let mut places = HashMap::new();
    for row in rows {
        let mut row = row?;
        if row.author.is_empty() {
            let problem = "the author is empty; add one or remove the row";
            return Err(Error::line(path, row.line, problem));
        }
        let (author, text) = (mem::take(&mut row.author), mem::take(&mut row.text));
        let place = *places.entry(author).or_insert_with_key(|author| {
            feeds.push((Feed::new(author, [""; 0]), row.clone()));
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
    notices.extend(look_alike_notice(&feeds, path));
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
fn look_alike_notice(feeds: &[(Feed, Row)], path: &Path) -> Option<String> {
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
