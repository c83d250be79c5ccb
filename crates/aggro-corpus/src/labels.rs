//! Checks labels, and numbers them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::error::quote;
use crate::{Error, Result};

/// The distinct labels in sorted order, and each label's index among them.
///
/// ```
/// let labels = ["rude", "calm", "rude"].map(String::from);
/// let (names, classes) = aggro_corpus::encode_labels(&labels);
/// assert_eq!(names, ["calm", "rude"]);
/// assert_eq!(classes, [1, 0, 1]);
/// ```
pub fn encode_labels(labels: &[String]) -> (Vec<String>, Vec<usize>) {
    let names: Vec<String> = BTreeSet::from_iter(labels).into_iter().cloned().collect();
    let classes = labels
        .iter()
        .map(|label| names.partition_point(|name| name < label))
        .collect();
    (names, classes)
}

/// Refuses an empty label, and two spellings of what may be one label, which would split a class.
#[derive(Default)]
pub(crate) struct LabelCheck {
    /// By folded spelling: the first spelling met, and its line.
    seen: HashMap<String, (String, usize)>,
}

impl LabelCheck {
    pub(crate) fn accept(&mut self, label: &str, path: &Path, line: usize) -> Result<String> {
        let label = &tidy(label);
        if label.is_empty() {
            return Err(Error::line(
                path,
                line,
                "the label is empty; add one or remove the row",
            ));
        }
        let (first, first_line) = self
            .seen
            .entry(fold(label))
            .or_insert_with(|| (label.to_owned(), line));
        if first != label {
            let problem = format!(
                "the label {} is spelt {} on line {first_line}; use one spelling",
                quote(label),
                quote(first)
            );
            return Err(Error::line(path, line, problem));
        }
        Ok(label.to_owned())
    }

    pub(crate) fn distinct(&self) -> usize {
        self.seen.len()
    }
}

/// A label or an author without the differences that cannot be seen: edge spaces, and accents
/// that some systems store apart from their letters.
pub(crate) fn tidy(name: &str) -> String {
    match name.trim() {
        name if name.is_ascii() => name.to_owned(),
        name => name.nfc().collect(),
    }
}

/// What two spellings share if they are probably meant as one: `Yes` and `yes.`, `1` and `1.0`.
pub(crate) fn fold(name: &str) -> String {
    let name = name
        .strip_suffix(".0")
        .unwrap_or(name)
        .trim_end_matches('.');
    aggro_text::normalize(name).to_lowercase()
}
