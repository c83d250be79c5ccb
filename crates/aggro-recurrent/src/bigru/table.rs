//! The vectors that training gave to words, in 32 bits or in 8.

use aggro_embeddings::Vectors;
use aggro_learn::all_moderate;
use aggro_store::{Reader, Shared, Writer};

/// For each word, a vector from each network that was trained: a column of the table.
#[derive(Clone, Debug)]
pub(super) struct Table {
    /// A word's row joins its vectors or, if there are `codes`, their scales.
    pub words: Vectors,
    codes: Option<Shared<i8>>,
    dimensions: usize,
}

impl Table {
    /// `rows` holds, word by word, `columns` vectors of `dimensions` values.
    pub fn new(
        words: Vec<String>,
        mut rows: Vec<f32>,
        [columns, dimensions]: [usize; 2],
        quantize: bool,
    ) -> Result<Self, aggro_embeddings::Error> {
        let (mut width, mut codes) = (columns * dimensions, None);
        if quantize {
            let scale = |vector: &[f32]| {
                let largest = vector
                    .iter()
                    .fold(0f32, |most, value| most.max(value.abs()));
                (largest / f32::from(i8::MAX)).max(f32::MIN_POSITIVE)
            };
            let scales: Vec<f32> = rows.chunks(dimensions).map(scale).collect();
            let code = |(at, value): (usize, &f32)| (value / scales[at / dimensions]).round() as i8;
            codes = Some(rows.iter().enumerate().map(code).collect::<Vec<_>>().into());
            (rows, width) = (scales, columns);
        }
        Ok(Self {
            words: Vectors::from_rows(words, width, rows)?,
            codes,
            dimensions,
        })
    }

    pub fn is_quantized(&self) -> bool {
        self.codes.is_some()
    }

    pub fn columns(&self) -> usize {
        match self.codes {
            Some(_) => self.words.dimensions(),
            None => self.words.dimensions() / self.dimensions,
        }
    }

    pub fn write_vector(&self, word: usize, column: usize, vector: &mut [f32]) {
        let (row, length) = (self.words.row(word), self.dimensions);
        let Some(codes) = &self.codes else {
            return vector.copy_from_slice(&row[column * length..][..length]);
        };
        let codes = &codes[(word * row.len() + column) * length..];
        for (value, &code) in vector.iter_mut().zip(codes) {
            *value = f32::from(code) * row[column];
        }
    }

    pub fn store(&self, out: &mut Writer) {
        match &self.codes {
            None => out.part("trained", &self.words),
            Some(codes) => {
                out.part("scales", &self.words);
                out.array("codes", &codes[..]);
            }
        }
    }

    pub fn restore(from: &Reader<'_>, dimensions: usize) -> Result<Self, aggro_store::Error> {
        let (words, codes): (Vectors, _) = match from.optional_part("scales")? {
            Some(scales) => (scales, Some(from.shared::<i8>("codes")?)),
            None => (from.part("trained")?, None),
        };
        let fits = match &codes {
            Some(codes) => {
                (words.len() * words.dimensions()).checked_mul(dimensions) == Some(codes.len())
                    && (0..words.len()).all(|word| all_moderate(words.row(word)))
            }
            None => words.dimensions().is_multiple_of(dimensions),
        };
        let table = Self {
            words,
            codes,
            dimensions,
        };
        fits.then_some(table)
            .ok_or_else(|| from.invalid("its word vectors do not fit together"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bits_keep_each_vector_to_half_a_step_of_its_own_scale() {
        let vectors = [
            [1.0, -0.3, 0.01],
            [0.0; 3],
            [-200.0, 7.0, 90.0],
            [1e-3, 2e-4, -5e-4],
        ];
        let table =
            Table::new(vec!["a".into(), "b".into()], vectors.concat(), [2, 3], true).unwrap();
        for (place, expected) in vectors.iter().enumerate() {
            let mut found = [9.0; 3];
            table.write_vector(place / 2, place % 2, &mut found);
            let half_step = expected[0].abs() / 254.0;
            let is_near = |at: usize| (found[at] - expected[at]).abs() <= half_step;
            assert!((0..3).all(is_near), "{found:?}");
        }
    }
}
