//! Normalise and tokenise tweets, keeping offsets into the original.
