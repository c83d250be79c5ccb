//! One direction's recurrent weights, and their product in a forward step.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::matmul::{Left, multiply_add, multiply_add_pairs};
use crate::matrix::Matrix;
use crate::pairs::round_states;

pub(super) enum Weights<'a> {
    Exact(&'a Matrix),
    /// With room for each member's rounded state.
    Rounded(&'a Matrix, Matrix),
}

impl Weights<'_> {
    /// `gates += states · self`, in these rows and columns of `gates`.
    #[inline(always)]
    pub fn add_product<S: Simd>(
        &mut self,
        simd: S,
        states: &Matrix,
        gates: &mut Matrix,
        rows: Range<usize>,
        columns: Range<usize>,
    ) {
        let out = (gates, rows.start, columns.start);
        match self {
            Self::Exact(weights) => {
                let sizes = [rows.len(), states.width, columns.len()];
                multiply_add(
                    simd,
                    sizes,
                    Left::at(states, rows.start, 0),
                    (weights, 0, columns.start),
                    out,
                );
            }
            Self::Rounded(weights, pairs) => {
                for (member, row) in rows.clone().enumerate() {
                    round_states(simd, states.row(row), pairs.row_mut(member));
                }
                let sizes = [rows.len(), states.width / 2, columns.len()];
                multiply_add_pairs(
                    simd,
                    sizes,
                    Left::at(pairs, 0, 0),
                    (weights, 0, columns.start),
                    out,
                );
            }
        }
    }
}
