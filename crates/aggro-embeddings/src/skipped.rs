//! The count of a vector file's rows that were left out.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The rows that a reader passed over, up to where a limit stopped it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Rows whose word is empty or not UTF-8.
    pub unreadable: usize,
    /// Rows whose word came before. The first row is the one kept.
    pub repeated: usize,
    /// Rows whose word the filter refused.
    pub filtered: usize,
}

impl Skipped {
    /// The rows left out through a fault of the file, not at the caller's wish.
    pub fn unusable(&self) -> usize {
        self.unreadable + self.repeated
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let causes = [
            (self.unreadable, "whose word is empty or not UTF-8"),
            (self.repeated, "whose word came before"),
            (self.filtered, "whose word was not asked for"),
        ];
        let mut separator = "skipped";
        for (count, cause) in causes.into_iter().filter(|&(count, _)| count > 0) {
            let rows = if count == 1 { "row" } else { "rows" };
            write!(formatter, "{separator} {count} {rows} {cause}")?;
            separator = ", and";
        }
        if *self == Self::default() {
            formatter.write_str("skipped no row")?;
        }
        Ok(())
    }
}
