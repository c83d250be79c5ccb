//! The table of word embeddings, which is most of a multilingual encoder.

use aggro_store::Shared;
use rayon::prelude::*;

use crate::checkpoint::{Array, Checkpoint};
use crate::layers::Visitor;

const NAME: &str = "words";

/// Adding this rounds a float to an integer, which lands in the low bits of the mantissa.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

pub(crate) enum Words {
    Floats(Vec<f32>),
    /// With a scale for each row.
    Bytes(Shared<i8>, Vec<f32>),
}

impl Words {
    pub fn load<C: Checkpoint>(from: &C, shape: [usize; 2]) -> Result<Self, C::Error> {
        let fitting = |values: Shared<i8>, scales| {
            (shape[0].checked_mul(shape[1]) == Some(values.len()))
                .then_some(Self::Bytes(values, scales))
        };
        match from.quantized(NAME, shape[0], fitting)? {
            Some(words) => Ok(words),
            None => from.values(NAME, shape).map(Self::Floats),
        }
    }

    pub fn append_row(&self, id: usize, width: usize, to: &mut Vec<f32>) {
        match self {
            Self::Floats(values) => to.extend_from_slice(&values[id * width..][..width]),
            Self::Bytes(values, scales) => {
                let (row, scale) = (&values[id * width..][..width], scales[id]);
                to.extend(row.iter().map(|&value| f32::from(value) * scale));
            }
        }
    }

    pub fn quantized(&self, width: usize) -> Self {
        let floats = match self {
            Self::Floats(floats) => floats,
            Self::Bytes(values, scales) => return Self::Bytes(values.clone(), scales.clone()),
        };
        let round = |(bytes, row): (&mut [i8], &[f32])| {
            // Compared as integers, which vectorises.
            let sizes = row.iter().map(|value| value.abs().to_bits());
            let scale = f32::from_bits(sizes.fold(1e-30f32.to_bits(), u32::max)) / 127.0;
            for (byte, value) in bytes.iter_mut().zip(row) {
                *byte = (value / scale + ROUNDER).to_bits() as i8;
            }
            scale
        };
        let mut values = vec![0; floats.len()];
        let rows = values.par_chunks_mut(width).zip(floats.par_chunks(width));
        let scales = rows.map(round).collect();
        Self::Bytes(values.into(), scales)
    }

    pub fn visit(&self, visitor: Visitor<'_>) {
        match self {
            Self::Floats(values) => visitor(NAME, Array::Floats(values)),
            Self::Bytes(values, scales) => visitor(NAME, Array::Bytes(values, scales)),
        }
    }
}
