//! Row-major matrices whose rows start on cache lines, and vector access to their rows.

use fearless_simd::prelude::*;

use crate::blocks::transpose;

/// Floats in a cache line, which is also the widest vector.
pub(crate) const LINE: usize = 16;

#[derive(Debug)]
pub(crate) struct Matrix {
    values: Vec<f32>,
    start: usize,
    pub width: usize,
    pub stride: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, width: usize) -> Self {
        // An odd number of lines a row spreads a column over all the sets of the cache.
        Self::with_stride(rows, width, (width.div_ceil(LINE) | 1) * LINE)
    }

    /// Zeros, in rows that start `stride` floats apart: a whole number of lines.
    pub fn with_stride(rows: usize, width: usize, stride: usize) -> Self {
        let values = vec![0.0; rows * stride + LINE];
        let start = values.as_ptr().align_offset(LINE * size_of::<f32>()) % LINE;
        Self {
            values,
            start,
            width,
            stride,
        }
    }

    /// Everything from one cell onwards.
    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> &[f32] {
        &self.values[self.start + row * self.stride + column..]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, row: usize, column: usize) -> &mut [f32] {
        &mut self.values[self.start + row * self.stride + column..]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.at(row, 0)[..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let width = self.width;
        &mut self.at_mut(row, 0)[..width]
    }

    #[inline(always)]
    pub fn transposed<S: Simd>(&self, simd: S, rows: usize) -> Self {
        let mut transposed = Self::zeros(self.width, rows);
        let (from, stride) = ((self.at(0, 0), self.stride), transposed.stride);
        transpose(
            simd,
            [rows, self.width],
            from,
            (transposed.at_mut(0, 0), stride),
        );
        transposed
    }
}

/// Where each vector starts in a row of `width` floats.
#[inline(always)]
pub(crate) fn lanes<S: Simd>(width: usize) -> impl Iterator<Item = usize> {
    (0..width / S::f32s::LEN).map(|vector| vector * S::f32s::LEN)
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, row: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &row[at..at + S::f32s::LEN])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(value: S::f32s, row: &mut [f32], at: usize) {
    value.store_slice(&mut row[at..at + S::f32s::LEN]);
}
