//! Weights in 8 bits, in the order in which the product reads them. Model files hold that order.

use std::fmt;

use super::rows::Rows;
use super::{BAND, GROUP, PANEL, QUAD};
use crate::InstructionSet;
use crate::activation::ROUNDER;

/// The most that the weights of one sign in a 16-bit sum add up to: 255 times this fits an `i16`.
const ROOM: f32 = 128.0;

/// Rounds a row of `depth` weights for each output. Gives the values and the scales of a
/// [`QuantizedDense`].
///
/// Without VNNI, 8-bit products beat 16-bit ones only if eight of them can be added in 16 bits. So
/// each output's scale is the finest at which no such sum overflows, which costs about one bit.
pub fn quantize(weights: &[f32], depth: usize) -> (Vec<i8>, Vec<f32>) {
    let padded = depth.next_multiple_of(GROUP);
    let mut values = vec![0; (weights.len() / depth).next_multiple_of(PANEL) * padded];
    let (mut row, mut rounded) = (vec![0.0; padded], vec![0.0; padded]);
    let mut scales = Vec::new();
    for (column, weights) in weights.chunks_exact(depth).enumerate() {
        row[..depth].copy_from_slice(weights);
        let mut scale = (heaviest_sum(&row) / (ROOM - 1.0)).max(1e-30);
        loop {
            for (rounded, weight) in rounded.iter_mut().zip(&row) {
                *rounded = (weight / scale + ROUNDER) - ROUNDER;
            }
            // Rounding may have pushed a sum over.
            if heaviest_sum(&rounded) <= ROOM {
                break;
            }
            scale *= 1.01;
        }
        for (at, &weight) in rounded.iter().enumerate() {
            values[place(column, at, padded)] = weight as i8;
        }
        scales.push(scale);
    }
    (values, scales)
}

/// A 16-bit sum takes the first two values of each quad in a group, or the last two.
fn heaviest_sum(row: &[f32]) -> f32 {
    let mut heaviest = 0f32;
    for group in row.as_chunks::<GROUP>().0 {
        let mut sums = [[0.0; 2]; 2];
        for (at, weight) in group.iter().enumerate() {
            let [positive, negative] = &mut sums[at % QUAD / 2];
            *positive += weight.max(0.0);
            *negative -= weight.min(0.0);
        }
        heaviest = sums.into_iter().flatten().fold(heaviest, f32::max);
    }
    heaviest
}

/// Where a column's weight number `at` lies.
fn place(column: usize, at: usize, padded_depth: usize) -> usize {
    column / BAND * BAND * padded_depth + (at / QUAD * BAND + column % BAND) * QUAD + at % QUAD
}

/// A dense layer in 8 bits. It reads its values where they lie, fastest from the start of a cache line.
///
/// ```
/// use aggro_kernels::InstructionSet;
/// use aggro_kernels::transformer::{QuantizedDense, quantize};
///
/// // Two outputs of three inputs, as PyTorch keeps them.
/// let (values, scales) = quantize(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3);
/// let dense = QuantizedDense::new(values, &scales, 3).unwrap();
/// let output = dense.multiply(InstructionSet::best(), &[1.0, 0.0, -1.0], &[0.5, 0.0]);
/// assert!((output[0] + 1.5).abs() < 0.1 && (output[1] + 2.0).abs() < 0.1);
/// ```
pub struct QuantizedDense {
    values: Box<dyn AsRef<[i8]> + Send + Sync>,
    pub(super) scales: Vec<f32>,
    /// Of each column's values, to take the inputs' zero back out.
    pub(super) totals: Vec<i32>,
    pub(super) depth: usize,
}

impl QuantizedDense {
    /// From what [`quantize`] gave. `None` if the sizes disagree.
    pub fn new(
        values: impl AsRef<[i8]> + Send + Sync + 'static,
        scales: &[f32],
        depth: usize,
    ) -> Option<Self> {
        let band = depth.checked_next_multiple_of(GROUP)?.checked_mul(BAND)?;
        let size = band.checked_mul(scales.len().next_multiple_of(PANEL) / BAND)?;
        (size > 0 && size == values.as_ref().len()).then(|| Self {
            totals: totals(values.as_ref(), band),
            values: Box::new(values),
            scales: scales.to_vec(),
            depth,
        })
    }

    /// The values that it was made from.
    pub fn values(&self) -> &[i8] {
        (*self.values).as_ref()
    }

    /// What one unit of each output's values is worth.
    pub fn scales(&self) -> &[f32] {
        &self.scales
    }

    /// The numbers in a row of its inputs.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The weights that it stands for, a row for each output.
    pub fn dequantize(&self) -> Vec<f32> {
        let (values, padded) = (self.values(), self.depth.next_multiple_of(GROUP));
        let row = |(column, scale): (usize, f32)| {
            (0..self.depth).map(move |at| f32::from(values[place(column, at, padded)]) * scale)
        };
        let scales = self.scales.iter().copied();
        scales.enumerate().flat_map(row).collect()
    }

    /// `inputs · self + bias`, on this thread.
    pub fn multiply(&self, set: InstructionSet, inputs: &[f32], bias: &[f32]) -> Vec<f32> {
        let mut rows = Rows::default();
        rows.round(set, inputs, self.depth);
        let mut output = vec![0.0; rows.len() * self.scales.len()];
        self.multiply_into(set, &rows, bias, &mut output);
        output
    }
}

fn totals(values: &[i8], band: usize) -> Vec<i32> {
    let of_band = |band: &[i8]| {
        let mut sums = [0i32; BAND * QUAD];
        for line in band.as_chunks::<{ BAND * QUAD }>().0 {
            for (sum, &value) in sums.iter_mut().zip(line) {
                *sum = sum.wrapping_add(value.into());
            }
        }
        let quads = sums.as_chunks::<QUAD>().0;
        std::array::from_fn::<_, BAND, _>(|at| quads[at].into_iter().fold(0, i32::wrapping_add))
    };
    values.chunks_exact(band).flat_map(of_band).collect()
}

impl fmt::Debug for QuantizedDense {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("QuantizedDense")
            .field("depth", &self.depth)
            .field("columns", &self.scales.len())
            .finish_non_exhaustive()
    }
}
