//! Read labelled tweets and author feeds, and split them into folds.
