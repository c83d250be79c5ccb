//! One step for a few nodes, which load the weights once for all.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::rounded::Weights;
use super::trie::{Node, Trie};
use crate::activation::{gated_tanh, sigmoid, times_sigmoid};
use crate::matrix::{LINE, Matrix, lanes, load, prefetch, store};
use crate::scan::{Cell, Layer};

/// The most nodes whose gates stay in the first cache between a product and its activations.
pub(super) const STRIP_ROWS: usize = 18;

/// A row for each node: its state, then an LSTM's memory.
pub(super) struct States {
    rows: Matrix,
    /// Later nodes take the rows of earlier ones, if not all are kept.
    mask: usize,
}

impl States {
    pub fn all(layer: &Layer, nodes: usize) -> Self {
        let width = carried_width(layer);
        Self {
            rows: Matrix::with_stride(nodes, width, width),
            mask: usize::MAX,
        }
    }

    pub fn latest(layer: &Layer, nodes: usize) -> Self {
        let rows = nodes.next_power_of_two();
        Self {
            mask: rows - 1,
            ..Self::all(layer, rows)
        }
    }

    #[inline(always)]
    pub fn row(&self, node: usize) -> &[f32] {
        self.rows.row(node & self.mask)
    }

    #[inline(always)]
    fn row_mut(&mut self, node: usize) -> &mut [f32] {
        self.rows.row_mut(node & self.mask)
    }
}

fn carried_width(layer: &Layer) -> usize {
    layer.units() * (1 + usize::from(layer.cell == Cell::Lstm))
}

pub(super) struct Strip<'a> {
    layer: &'a Layer,
    nodes: Range<usize>,
    gates: Matrix,
    /// The parents' rows.
    before: Matrix,
    staged: Matrix,
    /// The gate inputs of the nodes that come next. They are scattered over megabytes.
    ahead: Vec<&'a [f32]>,
}

impl<'a> Strip<'a> {
    pub fn new(layer: &'a Layer, sequences: usize) -> Self {
        let rows = sequences.min(STRIP_ROWS);
        Self {
            layer,
            nodes: 0..0,
            gates: Matrix::zeros(rows, layer.gates() * layer.units()),
            before: Matrix::zeros(rows, carried_width(layer)),
            staged: Matrix::zeros(rows, layer.units()),
            ahead: Vec::with_capacity(rows),
        }
    }

    /// Gathers the gate inputs of some nodes of one level, and their parents' states.
    #[inline(always)]
    pub fn load(
        &mut self,
        direction: usize,
        rows: &[&'a [f32]],
        trie: &Trie,
        nodes: Range<usize>,
        states: &States,
    ) {
        let (layer, width) = (self.layer, self.layer.gates() * self.layer.hidden);
        for (member, node) in trie.nodes[nodes.clone()].iter().enumerate() {
            let gates = self.gates.row_mut(member);
            layer.pad(direction, rows[node.token as usize], gates);
            let before = self.before.row_mut(member);
            match node.parent {
                Node::START => before.fill(0.0),
                parent => before.copy_from_slice(states.row(parent as usize)),
            }
        }
        let next = trie.nodes[nodes.end..].iter().take(nodes.len());
        self.ahead.clear();
        self.ahead
            .extend(next.map(|node| &rows[node.token as usize][direction * width..][..width]));
        self.nodes = nodes;
    }

    /// Writes the nodes' states. A first step, whose parents are zeros, needs no `weights`.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, weights: Option<&Weights>, states: &mut States) {
        let (units, count) = (self.layer.units(), self.nodes.len());
        if let Some(weights) = weights {
            for member in 0..count {
                let state = &self.before.row(member)[..units];
                Weights::stage(simd, state, self.staged.row_mut(member));
            }
            let is_gru = self.layer.cell == Cell::Gru;
            let columns = if is_gru { 2 * units } else { 4 * units };
            // They arrive during the product. Asking from inside it would spill its registers.
            for row in &self.ahead {
                row.iter().step_by(LINE).for_each(prefetch);
            }
            weights.add_product(simd, &self.staged, &mut self.gates, count, 0..columns);
            if is_gru {
                self.reset(simd);
                let candidate = columns..columns + units;
                weights.add_product(simd, &self.staged, &mut self.gates, count, candidate);
            }
        }
        for (member, node) in self.nodes.clone().enumerate() {
            let (gates, before) = (self.gates.row(member), self.before.row(member));
            match self.layer.cell {
                Cell::Gru => gru(simd, gates, before, states.row_mut(node)),
                Cell::Lstm => lstm(simd, gates, before, states.row_mut(node)),
            }
        }
    }

    /// Stages a GRU's states after its reset gate.
    #[inline(always)]
    fn reset<S: Simd>(&mut self, simd: S) {
        let units = self.layer.units();
        for member in 0..self.nodes.len() {
            let gate = &mut self.gates.row_mut(member)[units..][..units];
            let before = &self.before.row(member)[..units];
            for at in lanes::<S>(units) {
                let reset = times_sigmoid(simd, load(simd, before, at), load(simd, gate, at));
                store::<S>(reset, gate, at);
            }
        }
        for member in 0..self.nodes.len() {
            let reset = &self.gates.row(member)[units..][..units];
            Weights::stage(simd, reset, self.staged.row_mut(member));
        }
    }
}

#[inline(always)]
fn gru<S: Simd>(simd: S, gates: &[f32], before: &[f32], state: &mut [f32]) {
    let (units, before) = (state.len(), &before[..state.len()]);
    let (update, candidate) = (&gates[..units], &gates[2 * units..][..units]);
    for at in lanes::<S>(units) {
        let old = load(simd, before, at);
        let change = gated_tanh(simd, load(simd, update, at), load(simd, candidate, at), old);
        store::<S>(old + change, state, at);
    }
}

#[inline(always)]
fn lstm<S: Simd>(simd: S, gates: &[f32], before: &[f32], carried: &mut [f32]) {
    let (units, zero) = (carried.len() / 2, S::f32s::splat(simd, 0.0));
    for at in lanes::<S>(units) {
        let (input, forget) = (load(simd, gates, at), load(simd, gates, units + at));
        let candidate = load(simd, gates, 2 * units + at);
        let output = load(simd, gates, 3 * units + at);
        let added = gated_tanh(simd, input, candidate, zero);
        let memory = sigmoid(simd, forget).mul_add(load(simd, before, units + at), added);
        store::<S>(gated_tanh(simd, output, memory, zero), carried, at);
        store::<S>(memory, carried, units + at);
    }
}
