//! The kernels alone, beside the most that one core can do. Only the products' operations count.

use std::hint::black_box;

use aggro_kernels::transformer::{Activation, QuantizedDense, Weights, quantize};
use aggro_kernels::{Batch, Cell, InstructionSet, Layer, Readout, Scan};
use aggro_store::Shared;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::{Outcome, report, seconds};

pub fn against_peak() -> Outcome {
    let mut operations = 0;
    let time = seconds(9, || {
        operations = dispatch!(Level::new(), simd => multiply_and_add(simd))
    });
    report("peak", operations as f64 / time / 1e9, "GFLOP/s");

    let layer = |cell, hidden, bidirectional, readout| Layer {
        cell,
        hidden,
        bidirectional,
        readout,
    };
    scan(
        "bigru-128",
        layer(Cell::Gru, 128, true, Readout::MaxAndMean),
        16,
    );
    scan("gru-48", layer(Cell::Gru, 48, false, Readout::Last), 500);
    scan("lstm-48", layer(Cell::Lstm, 48, false, Readout::Last), 500);

    let (rows, depth, columns) = (1024, 384, 1536);
    let (left, weights) = (
        noise(rows * depth),
        Weights::new(InstructionSet::best(), &noise(depth * columns), columns),
    );
    let time = seconds(9, || weights.multiply(&left, None, Activation::Identity));
    report(
        "dense",
        (2 * rows * depth * columns) as f64 / time / 1e9,
        "GFLOP/s",
    );
    let (values, scales) = quantize(&noise(depth * columns), depth);
    let dense = QuantizedDense::new(Shared::from(values), &scales, depth).ok_or("wrong sizes")?;
    let bias = noise(columns);
    let time = seconds(9, || dense.multiply(InstructionSet::best(), &left, &bias));
    report(
        "dense-8-bit",
        (2 * rows * depth * columns) as f64 / time / 1e9,
        "GOP/s",
    );
    Ok(())
}

/// Enough independent sums to keep every multiplier busy, and nothing else.
#[inline(always)]
fn multiply_and_add<S: Simd>(simd: S) -> usize {
    const ROUNDS: usize = 5_000_000;
    let (factor, term) = (
        S::f32s::splat(simd, black_box(0.5)),
        S::f32s::splat(simd, black_box(1.0)),
    );
    let mut sums = black_box([term; 12]);
    for _ in 0..ROUNDS {
        for sum in &mut sums {
            *sum = sum.mul_add(factor, term);
        }
    }
    2 * ROUNDS * black_box(sums).len() * S::f32s::LEN
}

fn scan(name: &str, layer: Layer, length: u32) {
    let (sequences, words) = (108, 500);
    let mut batch = Batch::default();
    for sequence in 0..sequences {
        batch.push((0..length).map(|place| (sequence * 31 + place * 7) % words));
    }
    let weights = layer.hidden * layer.gate_width();
    let (scan, rows) = (
        Scan::new(layer, &noise(weights)),
        noise(words as usize * layer.gate_width()),
    );
    let operations = 2e-9 * weights as f64 * f64::from(sequences * length);
    report(
        &format!("{name}-forward"),
        operations / seconds(15, || scan.forward(&rows, &batch)),
        "GFLOP/s",
    );
    // It repeats the forward pass, and then has a product for the states and one for the weights.
    let of_output = noise(batch.len() * layer.output_width());
    let time = seconds(9, || scan.backward(&rows, &batch, &of_output));
    report(
        &format!("{name}-backward"),
        3.0 * operations / time,
        "GFLOP/s",
    );
}

fn noise(count: usize) -> Vec<f32> {
    (0..count).map(|at| (at as f32).sin() * 0.1).collect()
}
