//! An encoder's widest dense layer in 32, 16 and 8 bits, and a whole layer in 8, on each instruction set.

use aggro_kernels::InstructionSet;
use aggro_kernels::transformer::{
    Activation, IntegerDense, QuantizedDense, QuantizedLayer, Weights, Workspace, quantize,
};
use aggro_store::Shared;
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};

/// MiniLM's.
const WIDTH: usize = 384;
const HIDDEN: usize = 1536;

fn noise(count: usize) -> Vec<f32> {
    (0..count).map(|at| (at as f32).sin() * 0.1).collect()
}

fn quantized(outputs: usize, depth: usize) -> (QuantizedDense, Vec<f32>) {
    let (values, scales) = quantize(&noise(outputs * depth), depth);
    let dense = QuantizedDense::new(Shared::from(values), &scales, depth);
    (dense.expect("the sizes are its own"), noise(outputs))
}

/// Such as `Avx2`.
fn name(set: InstructionSet) -> String {
    format!("{set:?}")
        .split('(')
        .nth(1)
        .unwrap_or_default()
        .into()
}

fn dense(criterion: &mut Criterion) {
    let rows = 96;
    let (inputs, weights) = (noise(rows * WIDTH), noise(HIDDEN * WIDTH));
    let (bytes, bias) = quantized(HIDDEN, WIDTH);
    let mut group = criterion.benchmark_group("dense");
    group.throughput(Throughput::Elements((2 * rows * WIDTH * HIDDEN) as u64));
    for set in InstructionSet::available() {
        let floats = Weights::transposed(set, &weights, WIDTH);
        group.bench_function(format!("f32/{}", name(set)), |bencher| {
            bencher.iter(|| floats.multiply(&inputs, Some(&bias), Activation::Identity));
        });
        let pairs = IntegerDense::transposed(set, &weights, WIDTH);
        group.bench_function(format!("16-bit/{}", name(set)), |bencher| {
            bencher.iter(|| pairs.multiply(&inputs, Some(&bias), Activation::Identity));
        });
        group.bench_function(format!("8-bit/{}", name(set)), |bencher| {
            bencher.iter(|| bytes.multiply(set, &inputs, &bias));
        });
    }
}

fn layer(criterion: &mut Criterion) {
    let shapes = [
        [3 * WIDTH, WIDTH],
        [WIDTH, WIDTH],
        [HIDDEN, WIDTH],
        [WIDTH, HIDDEN],
    ];
    let dense = shapes.map(|[outputs, depth]| quantized(outputs, depth));
    let (scale, shift) = (vec![1.0; WIDTH], noise(WIDTH));
    let mut group = criterion.benchmark_group("8-bit-layer");
    for set in InstructionSet::available() {
        let layer = QuantizedLayer {
            set,
            dense: dense.each_ref().map(|(dense, bias)| (dense, &bias[..])),
            norms: [[&scale, &shift]; 2],
            heads: 12,
            epsilon: 1e-12,
        };
        for (count, length) in [(6, 32), (1, 500)] {
            let (lengths, states) = (vec![length; count], noise(count * length * WIDTH));
            let mut workspace = Workspace::default();
            group.throughput(Throughput::Elements((count * length) as u64));
            group.bench_function(format!("{count}x{length}/{}", name(set)), |bencher| {
                let forward =
                    |states: &mut Vec<f32>| layer.forward(states, &lengths, &mut workspace);
                bencher.iter_batched_ref(|| states.clone(), forward, BatchSize::LargeInput);
            });
        }
    }
}

criterion_group!(benches, dense, layer);
criterion_main!(benches);
