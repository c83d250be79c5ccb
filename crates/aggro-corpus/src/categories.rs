//! Reads categories from cells: a share in each, or a list of names such as `insult,threat`.

use std::collections::{BTreeMap, HashSet};

use crate::labels::tidy;
use crate::{Category, Meaning};

/// The most categories in one set of data.
pub const MAX_CATEGORIES: usize = 64;

const SEPARATORS: [char; 3] = [',', ';', '|'];
pub(crate) const UNKNOWN: [&str; 6] = ["?", "na", "n/a", "#n/a", "nan", "null"];
const NO: [&str; 5] = ["false", "falso", "no", "n", "f"];

/// A number, with a decimal point or a decimal comma.
pub(crate) fn parse_number(cell: &str) -> Option<f32> {
    let number: f32 = cell.trim().replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

/// What a cell of a category's own column says, or none if it cannot be understood.
pub(crate) fn parse_share(cell: &str) -> Option<Option<f32>> {
    if let Some(number) = parse_number(cell) {
        let is_share = (0.0..=1.0).contains(&number);
        return (is_share || number == -1.0).then(|| is_share.then_some(number));
    }
    match cell.trim().to_lowercase().as_str() {
        word if word.is_empty() || UNKNOWN.contains(&word) => Some(None),
        word if NO.contains(&word) => Some(Some(0.0)),
        word if word == "t" || Meaning::of(word) == Meaning::Yes => Some(Some(1.0)),
        _ => None,
    }
}

/// Whether a name is that of a kind of aggression, or of swearing.
pub(crate) fn is_known(name: &str) -> bool {
    matches!(Meaning::of(name), Meaning::Aggressive | Meaning::Profanity)
}

/// What the spellings of one category share.
pub(crate) fn key(name: &str) -> String {
    let mut key = aggro_text::normalize(name).to_lowercase();
    key.retain(|c| !c.is_whitespace() && !matches!(c, '-' | '_' | '.' | '?'));
    key
}

/// What is inside an array of strings, as JSON or Python writes it.
fn inside_array(cell: &str) -> Option<&str> {
    let inside = cell.trim().strip_prefix('[')?.strip_suffix(']')?.trim();
    (inside.is_empty() || inside.starts_with(['"', '\''])).then_some(inside)
}

fn names(cell: &str) -> impl Iterator<Item = &str> {
    (inside_array(cell).unwrap_or(cell).split(SEPARATORS))
        .map(|name| name.trim().trim_matches(['"', '\'']).trim())
        .filter(|name| !name.is_empty())
}

/// Whether label cells list categories. A comma alone does not tell: `Guadalajara, Jalisco`.
pub(crate) fn are_lists<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
    let cells: HashSet<&str> = cells.into_iter().collect();
    if cells.iter().any(|cell| inside_array(cell).is_some()) {
        return true;
    }
    let (several, single): (Vec<&str>, Vec<&str>) = (cells.into_iter())
        .filter(|cell| parse_number(cell).is_none())
        .partition(|cell| names(cell).nth(1).is_some());
    if several.is_empty() {
        return false;
    }
    let alone: HashSet<String> = single.into_iter().flat_map(names).map(key).collect();
    let is_combination = |cell: &&&str| names(cell).all(|name| alone.contains(&key(name)));
    let mut listed = several.iter().flat_map(|cell| names(cell));
    listed.any(|name| is_known(name.trim_end_matches('?')))
        || 2 * several.iter().filter(is_combination).count() >= several.len()
}

/// The categories that cells list, sorted, each in its commonest spelling. It stops at one more
/// than [`MAX_CATEGORIES`], which is enough to refuse them.
pub(crate) fn from_lists<'a>(cells: impl IntoIterator<Item = &'a str>) -> Vec<Category> {
    #[derive(Default)]
    struct Mentions<'a> {
        spellings: BTreeMap<&'a str, usize>,
        shares: Vec<(usize, Option<f32>)>,
    }
    let mut found: BTreeMap<String, Mentions<'_>> = BTreeMap::new();
    // Each row's share of the categories that it does not name.
    let mut unnamed = Vec::new();
    for (row, cell) in cells.into_iter().enumerate() {
        unnamed.push(Some(0.0));
        for written in names(cell) {
            let (name, key) = (written.trim_end_matches(['?', ' ']), key(written));
            if name.is_empty() || UNKNOWN.contains(&key.as_str()) {
                unnamed[row] = None;
            } else if found.contains_key(&key)
                || (found.len() <= MAX_CATEGORIES
                    && !key.is_empty()
                    && Meaning::of(name) != Meaning::Harmless)
            {
                let mentions = found.entry(key).or_default();
                *mentions.spellings.entry(name).or_default() += 1;
                mentions
                    .shares
                    .push((row, (name == written).then_some(1.0)));
            }
        }
    }
    let category = |mentions: Mentions<'_>| {
        let (name, _) = mentions.spellings.into_iter().max_by_key(|each| each.1)?;
        let mut shares = unnamed.clone();
        for (row, share) in mentions.shares {
            shares[row] = share;
        }
        let name = tidy(name);
        Some(Category { name, shares })
    };
    found.into_values().filter_map(category).collect()
}
