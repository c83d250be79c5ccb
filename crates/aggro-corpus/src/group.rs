//! Gathers the rows of a table into feeds.

use std::collections::HashMap;
use std::path::Path;

use crate::error::{SHOWN, list, quote};
use crate::labels::fold;
use crate::rows::Row;
use crate::{Error, Feed, Result};

/// Each author's feed and label, in the order of their first rows.
pub(crate) fn group_by_author(
    rows: impl Iterator<Item = Result<Row>>,
    path: &Path,
    notices: &mut Vec<String>,
) -> Result<Vec<(Feed, String)>> {
    let mut feeds: Vec<(Feed, String)> = Vec::new();
    let mut first_seen = HashMap::new();
    for row in rows {
        let Row {
            line,
            text,
            label,
            author,
            ..
        } = row?;
        if author.is_empty() {
            return Err(Error::line(
                path,
                line,
                "the author is empty; add one or remove the row",
            ));
        }
        let &mut (index, first_line) = first_seen.entry(author).or_insert_with_key(|author| {
            feeds.push((
                Feed {
                    id: author.clone(),
                    ..Feed::default()
                },
                label.clone(),
            ));
            (feeds.len() - 1, line)
        });
        let (feed, first_label) = &mut feeds[index];
        if label != *first_label {
            let problem = format!(
                "the author {} has the label {} here but {} on line {first_line}; a feed has one \
                 label, so check the label and author columns",
                quote(&feed.id),
                quote(&label),
                quote(first_label)
            );
            return Err(Error::line(path, line, problem));
        }
        feed.tweets.push(text);
    }
    notices.extend(look_alike_notice(&feeds, path));
    Ok(feeds)
}

/// Ids may be case-sensitive, so authors who look alike stay apart; but the user should know.
fn look_alike_notice(feeds: &[(Feed, String)], path: &Path) -> Option<String> {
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
