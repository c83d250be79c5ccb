//! Operations over all of a window's tokens at once: fetching their rows, and summing gradients.

use burn::prelude::*;

use super::kernels::{self, each_value};
use super::upload::{buffer, indices, primitive};

/// Tokens in one partial product of a weight's gradient, at least.
const BLOCK_ROWS: usize = 128;

/// Blocks grow by this much, so that burn compiles few variants of its product.
const BLOCK_STEP: usize = 32;

/// A window's rows, in equal blocks that end in rows of zeros.
///
/// A weight's gradient is a small matrix summed over very many tokens. As one product it would
/// keep a few workgroups busy, so each block gets its own and those are added up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocks {
    count: usize,
    rows: usize,
}

impl Blocks {
    /// Blocks have `widest_input` rows or more, so the products take no more room than the gates.
    pub fn new(tokens: usize, widest_input: usize) -> Self {
        let count = (tokens / widest_input.max(BLOCK_ROWS)).max(1);
        Self {
            count,
            rows: tokens.div_ceil(count).next_multiple_of(BLOCK_STEP),
        }
    }

    pub fn rows(self) -> usize {
        self.count * self.rows
    }

    /// `inputsᵀ · gate_gradients` for each of a stack of matrices.
    pub fn product(self, inputs: Tensor<3>, gate_gradients: Tensor<3>) -> Tensor<3> {
        let ([stack, _, height], [_, _, width]) = (inputs.dims(), gate_gradients.dims());
        let inputs = inputs.reshape([stack * self.count, self.rows, height]);
        let gate_gradients = gate_gradients.reshape([stack * self.count, self.rows, width]);
        let partial = inputs.transpose().matmul(gate_gradients);
        partial
            .reshape([stack, self.count, height * width])
            .sum_dim(1)
            .reshape([stack, height, width])
    }
}

/// The named rows of a matrix that is in consecutive shards, then zeros.
pub(super) fn gather(shards: &[Tensor<2>], names: &[u32], blocks: Blocks) -> Tensor<2> {
    let [_, width] = shards[0].dims();
    let gathered = Tensor::zeros([blocks.rows(), width], &shards[0].device());
    let target = primitive(gathered.clone());
    let (count, dim) = each_value(&target.client, names.len() * width);
    let names = indices(names.to_vec(), &target.device);
    let mut first = 0;
    for shard in shards {
        let names = names.clone().into_buffer_arg();
        kernels::gather::launch(
            &target.client,
            count.clone(),
            dim,
            buffer(shard),
            names,
            buffer(&gathered),
            first,
            width,
        );
        first += shard.dims()[0];
    }
    gathered
}

/// Adds each of `rows` to the row of `sums` that it names, in a fixed order.
pub(super) fn scatter(rows: &Tensor<2>, names: &[u32], sums: &Tensor<2>) {
    let name = |row: &u32| names[*row as usize];
    let mut order: Vec<u32> = (0..names.len() as u32).collect();
    order.sort_by_key(name);
    let mut runs = Vec::new();
    let mut start = 0;
    for run in order.chunk_by(|a, b| name(a) == name(b)) {
        runs.push([name(&run[0]), start, start + run.len() as u32]);
        start += run.len() as u32;
    }

    let (target, [_, width]) = (primitive(sums.clone()), sums.dims());
    let (count, dim) = each_value(&target.client, runs.len() * width);
    let [order, runs] = [order, runs.into_flattened()]
        .map(|values| indices(values, &target.device).into_buffer_arg());
    kernels::scatter::launch(
        &target.client,
        count,
        dim,
        buffer(rows),
        order,
        runs,
        buffer(sums),
        width,
    );
}
