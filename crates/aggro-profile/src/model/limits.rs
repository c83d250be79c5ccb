//! How much text one example may hold.

use aggro_text::Document;

use crate::{Error, Result};

/// The longest single tweet or comment, in bytes.
pub const MAX_TWEET_BYTES: usize = 256 << 10;

/// The most text in one author's feed, in bytes.
pub const MAX_FEED_BYTES: usize = 32 << 20;

/// Refuses the first document that is too long. `id` names the one at a place.
pub(crate) fn check_lengths(
    documents: &[Document<'_>],
    id: impl Fn(usize) -> String,
) -> Result<()> {
    for (place, document) in documents.iter().enumerate() {
        let (what, limit) = match document {
            Document::Tweet(_) => ("tweet", MAX_TWEET_BYTES),
            _ => ("feed", MAX_FEED_BYTES),
        };
        if document.bytes() > limit {
            return Err(Error::TooLong {
                what,
                id: id(place),
                bytes: document.bytes(),
                limit,
            });
        }
    }
    Ok(())
}
