//! One step for a few nodes, which load the weights once for all.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::rounded::Weights;
use super::states::States;
use super::trie::{Node, Trie};
use crate::activation::one_plus_exp2;
use crate::blocks::prefetch;
use crate::matrix::{Matrix, lanes, load, store};
use crate::scan::{Cell, Layer};

/// The most nodes whose gates stay in the first cache between a product and its activations.
pub(super) const STRIP_ROWS: usize = 18;

/// What a gate's weights are multiplied by. With `d = 1 + 2ˣ`, its sigmoid is then `1 / d`, and the
/// tanh of the candidate, which is third in either cell, is `2 / d − 1`.
pub(super) fn scale(gate: usize) -> f32 {
    if gate == 2 { -2.0 * LOG2_E } else { -LOG2_E }
}

/// One direction over one block.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub trie: &'a Trie,
    pub weights: &'a Weights,
    pub direction: usize,
}

pub(super) struct Strip<'a> {
    layer: &'a Layer,
    rows: &'a [&'a [f32]],
    /// The recurrent part of each gate.
    products: Matrix,
    staged: Matrix,
    /// Each node's gate inputs, and those of the node that comes a full strip later.
    inputs: Vec<[&'a [f32]; 2]>,
}

/// The two parts of one gate of a node.
#[derive(Clone, Copy)]
struct Gate<'a> {
    inputs: &'a [f32],
    products: &'a [f32],
    /// Inputs to fetch meanwhile, since they are scattered over megabytes.
    ahead: &'a [f32],
}

impl<'a> Gate<'a> {
    #[inline(always)]
    fn new(
        [inputs, ahead]: [&'a [f32]; 2],
        products: &'a [f32],
        first: usize,
        units: usize,
    ) -> Self {
        Self {
            inputs: &inputs[first..][..units],
            products: &products[first..][..units],
            ahead: &ahead[first..][..units],
        }
    }

    /// The `d` of [`scale`].
    #[inline(always)]
    fn divisor<S: Simd>(self, simd: S, at: usize) -> S::f32s {
        prefetch(&self.ahead[at]);
        one_plus_exp2(
            simd,
            load(simd, self.inputs, at) + load(simd, self.products, at),
        )
    }
}

impl<'a> Strip<'a> {
    pub fn new(layer: &'a Layer, rows: &'a [&'a [f32]], sequences: usize) -> Self {
        let members = sequences.min(STRIP_ROWS);
        Self {
            layer,
            rows,
            products: Matrix::zeros(members, layer.gates() * layer.units()),
            staged: Matrix::zeros(members, layer.units()),
            inputs: Vec::with_capacity(members),
        }
    }

    /// Writes the states of some nodes of one level.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &mut self,
        simd: S,
        walk: Walk<'_>,
        places: Range<usize>,
        states: &mut States,
    ) {
        let (units, width, all) = (self.layer.units(), self.products.width, &walk.trie.nodes);
        self.inputs.clear();
        for place in places.clone() {
            let row =
                |node: Node| &self.rows[node.token as usize][walk.direction * width..][..width];
            let ahead = row(all[(place + STRIP_ROWS).min(all.len() - 1)]);
            // A row need not start on a line, so it may end on one more.
            prefetch(&ahead[width - 1]);
            self.inputs.push([row(all[place]), ahead]);
        }
        let nodes = &all[places.clone()];
        match nodes[0].parent {
            Node::START => self.products.at_mut(0, 0).fill(0.0),
            _ => self.multiply(simd, walk.weights, nodes, states),
        }
        for (member, (node, place)) in nodes.iter().zip(places).enumerate() {
            let (inputs, products) = (self.inputs[member], self.products.row(member));
            let gate = |gate: usize| Gate::new(inputs, products, gate * units, units);
            let [before, after] = states.step(node.parent, place);
            match self.layer.cell {
                Cell::Gru => gru(simd, [gate(0), gate(2)], before, after),
                Cell::Lstm => lstm(simd, [gate(0), gate(1), gate(2), gate(3)], before, after),
            }
        }
    }

    /// A GRU's candidate reads the states after its reset gate.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S, weights: &Weights, nodes: &[Node], states: &States) {
        let (units, count) = (self.layer.units(), nodes.len());
        for (member, node) in nodes.iter().enumerate() {
            let state = &states.row(node.parent as usize)[..units];
            Weights::stage::<S>(
                simd,
                #[inline(always)]
                |at| load(simd, state, at),
                &mut self.staged.row_mut(member)[..units],
            );
        }
        if self.layer.cell == Cell::Lstm {
            return weights.multiply(simd, &self.staged, &mut self.products, count, 0..4 * units);
        }
        weights.multiply(simd, &self.staged, &mut self.products, count, 0..2 * units);
        for (member, node) in nodes.iter().enumerate() {
            let state = &states.row(node.parent as usize)[..units];
            let reset = Gate::new(self.inputs[member], self.products.row(member), units, units);
            Weights::stage::<S>(
                simd,
                #[inline(always)]
                |at| load(simd, state, at) / reset.divisor(simd, at),
                &mut self.staged.row_mut(member)[..units],
            );
        }
        weights.multiply(
            simd,
            &self.staged,
            &mut self.products,
            count,
            2 * units..3 * units,
        );
    }
}

/// `sigmoid · (tanh − less)` from the two functions' `d`, with one division.
#[inline(always)]
fn gated<S: Simd>(sigmoid: S::f32s, tanh: S::f32s, less: S::f32s) -> S::f32s {
    (-(less + 1.0)).mul_add(tanh, 2.0) / (tanh * sigmoid)
}

#[inline(always)]
fn gru<S: Simd>(simd: S, [update, candidate]: [Gate<'_>; 2], before: &[f32], state: &mut [f32]) {
    let units = update.inputs.len();
    let (before, state) = (&before[..units], &mut state[..units]);
    for at in lanes::<S>(units) {
        let old = load(simd, before, at);
        let change = gated::<S>(update.divisor(simd, at), candidate.divisor(simd, at), old);
        store::<S>(old + change, state, at);
    }
}

#[inline(always)]
fn lstm<S: Simd>(simd: S, gates: [Gate<'_>; 4], before: &[f32], carried: &mut [f32]) {
    let (units, zero) = (carried.len() / 2, S::f32s::splat(simd, 0.0));
    let [input, forget, candidate, output] = gates;
    for at in lanes::<S>(units) {
        let added = gated::<S>(input.divisor(simd, at), candidate.divisor(simd, at), zero);
        let memory = load(simd, before, units + at) / forget.divisor(simd, at) + added;
        let shown = one_plus_exp2(simd, memory * scale(2));
        store::<S>(
            gated::<S>(output.divisor(simd, at), shown, zero),
            carried,
            at,
        );
        store::<S>(memory, carried, units + at);
    }
}
