//! Gathers the rows of a table into feeds.

use std::collections::HashMap;
use std::mem;
use std::path::Path;

use crate::error::{SHOWN, list, quote};
use crate::labels::fold;
use crate::rows::{Brief, Row};
use crate::{Error, Feed, Result, Time};

/// Each author's feed, with a row for its label, group and weight, in the order of their first rows.
pub(crate) fn group_by_author(
    rows: impl Iterator<Item = Result<Row<Brief>>>,
    path: &Path,
) -> Result<Vec<(Feed, Row<Brief>)>> {
    let mut feeds: Vec<(Feed, Row<Brief>)> = Vec::new();
    let mut by_id = HashMap::new();
    // With whether an id has claimed the label.
    let mut by_label: HashMap<String, (usize, bool)> = HashMap::new();
    for row in rows {
        let mut row = row?;
        let Brief {
            author, text, time, ..
        } = mem::take(&mut row.message);
        let author = author.unwrap_or_default();
        // An account may change its name, two may share one, and a row may lack the id.
        let place = match author.id.as_ref().and_then(|id| by_id.get(id)) {
            Some(&place) => place,
            None => {
                let (label, new) = (author.label(), feeds.len());
                let (named, is_claimed) = by_label.entry(label.to_owned()).or_insert((new, false));
                let namesake = author.id.as_deref().filter(|_| *is_claimed);
                let place = namesake.map_or(*named, |_| new);
                if place == new {
                    feeds.push((Feed::new(namesake.unwrap_or(label), [""; 0]), row.clone()));
                }
                *is_claimed |= author.id.is_some();
                by_id.extend(author.id.map(|id| (id, place)));
                place
            }
        };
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
        feed.times.extend(time.map(Time::unix_seconds));
    }
    Ok(feeds)
}

fn disagreement(row: &Row<Brief>, first: &Row<Brief>) -> Option<(&'static str, String, String)> {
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
pub(crate) fn look_alike_notice(feeds: &[(Feed, Row<Brief>)], path: &Path) -> Option<String> {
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
