//! Detect aggressive tweets and profile their authors, offline.
