//! The inner loop of word2vec and fastText: gradient steps of negative sampling.
//!
//! An example averages some rows of an input table, and learns to tell one true row of an output
//! table from a few drawn at random. CBOW averages a word's context and predicts the word; skip-gram
//! averages a word's subwords and predicts each word of its context in turn.
//!
//! ```
//! use aggro_kernels::word2vec::{Examples, Learner, Table};
//!
//! let (mut input, mut output) = (Table::zeros(1, 2)?, Table::zeros(2, 2)?);
//! input.row_mut(0).for_each(|value| *value = 1.0);
//!
//! // Input row 0 goes with output row 0, and not with the one negative, row 1.
//! let mut examples = Examples::new(1);
//! examples.push_inputs(&[0]);
//! examples.push_prediction(0);
//! examples.end_example();
//! examples.draw_negatives(|| 1);
//! Learner::new(&input, &output).learn(&examples, 0.5);
//!
//! assert!(output.row_mut(0).all(|value| *value == 0.25));
//! assert!(output.row_mut(1).all(|value| *value == -0.25));
//! # Ok::<(), std::collections::TryReserveError>(())
//! ```

mod examples;
mod learner;
mod line;
mod table;
#[cfg(test)]
mod tests;

pub use examples::Examples;
pub use learner::Learner;
pub use table::Table;
