//! A word's vector as a network reads it.

use aggro_embeddings::Vectors;

/// The root mean square of a rescaled vector's values.
const SPREAD: f32 = 0.5;

/// Writes zeros and gives false for a word that has no vector.
pub(crate) fn write_word_vector(
    vectors: &Vectors,
    word: &str,
    rescaled: bool,
    out: &mut [f32],
) -> bool {
    let known = vectors.write_vector(word, out);
    if rescaled {
        rescale(out);
    }
    known
}

/// Brings a vector to the common length. Vector files differ a hundredfold in scale, and a word's
/// length says more about its frequency than about its meaning.
pub(crate) fn rescale(vector: &mut [f32]) {
    let mean_square = vector.iter().map(|value| value * value).sum::<f32>() / vector.len() as f32;
    if mean_square.is_normal() {
        let factor = SPREAD / mean_square.sqrt();
        vector.iter_mut().for_each(|value| *value *= factor);
    }
}
