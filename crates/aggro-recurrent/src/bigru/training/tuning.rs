//! The training words' vectors, changed only where a batch reads them.
//!
//! As a burn parameter the whole table would get a gradient and an Adam step for every batch,
//! which costs more than the rest of the network.

/// Input rows with row-wise Adagrad, under which a frequent word settles and a rare one still moves.
#[derive(Clone, Debug)]
pub(super) struct WordTable {
    /// A row for each word: its vector, then the constant 1.
    pub rows: Vec<f32>,
    pub width: usize,
    pub squared_gradients: Vec<f32>,
}

/// Keeps a word's first, tiny gradient from moving it by a whole step. It is of one example's loss.
const INITIAL_GRADIENT: f32 = 0.01;

impl WordTable {
    pub fn new(rows: Vec<f32>, width: usize, batch_size: usize) -> Self {
        let initial = (INITIAL_GRADIENT / batch_size as f32)
            .powi(2)
            .max(f32::MIN_POSITIVE);
        Self {
            squared_gradients: vec![initial; rows.len() / width],
            rows,
            width,
        }
    }

    pub fn gather(&self, words: &[u32]) -> Vec<f32> {
        let rows: Vec<_> = words
            .iter()
            .map(|&word| &self.rows[word as usize * self.width..][..self.width])
            .collect();
        rows.concat()
    }

    pub fn step(&mut self, word: usize, gradient: &[f32], rate: f32) {
        let gradient = &gradient[..self.width - 1];
        let sum = &mut self.squared_gradients[word];
        *sum += gradient.iter().map(|value| value * value).sum::<f32>() / gradient.len() as f32;
        let factor = rate / sum.sqrt();
        for (value, gradient) in self.rows[word * self.width..].iter_mut().zip(gradient) {
            *value -= factor * gradient;
        }
    }
}
