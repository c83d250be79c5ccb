//! Load, look up, train and save word vectors.
