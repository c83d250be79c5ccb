//! What the first line of a vector file promises.

use super::source::Source;
use crate::Error;

/// The line `<rows> <dimensions>` that all but GloVe start with.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub rows: u64,
    pub dimensions: usize,
    pub line: u64,
}

impl Header {
    /// The error for a file that does not have as many rows as this says.
    pub fn broken(&self, source: &Source<'_>, finding: &str) -> Error {
        let Self {
            rows,
            dimensions,
            line,
        } = *self;
        source.at_line(
            line,
            format!(
                "the header promises {rows} rows of {dimensions} values, but the file {finding}; copy \
                 or download it again or, if you edited it, correct the header"
            ),
        )
    }
}
