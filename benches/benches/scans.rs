//! The fused scans, forward and backward, beside burn's stock layers on the same shapes.
//!
//! `AGGRO_DEVICE=cpu|ndarray|gpu cargo bench -p aggro-benches --bench scans`; the last two need the
//! `ndarray` and `wgpu` features.

use std::sync::Arc;
use std::time::Duration;

use aggro_kernels::{Batch, Cell, Features, Layer, Readout};
use aggro_neural::{Device, Random, matrix, values};
use aggro_recurrent::Recurrence;
use burn::module::Module;
use burn::nn::LstmConfig;
use burn::nn::gru::{BiGruConfig, GruConfig};
use burn::tensor::Tensor;
use criterion::measurement::WallTime;
use criterion::{
    BenchmarkGroup, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main,
};

/// Sequences and their length.
const SIZES: [(usize, usize); 4] = [(1, 20), (64, 20), (1, 500), (64, 500)];

fn device() -> burn::tensor::Device {
    let name = std::env::var("AGGRO_DEVICE").unwrap_or_else(|_| "cpu".to_owned());
    let device = name.parse().and_then(Device::open);
    device.unwrap_or_else(|error| panic!("{error}")).autodiff()
}

/// Reading a result back makes a GPU finish inside the timed part.
fn time<M: Module>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    size: &str,
    layer: &M,
    run: impl Fn(&M) -> Tensor<1>,
) {
    let settled = layer.valid();
    group.bench_function(BenchmarkId::new(format!("{name}/forward"), size), |b| {
        b.iter(|| values(run(&settled)))
    });
    group.bench_function(
        BenchmarkId::new(format!("{name}/with-backward"), size),
        |b| {
            b.iter(|| {
                let loss = run(layer);
                (loss.backward(), loss.device().sync())
            });
        },
    );
}

fn compare<M: Module>(
    criterion: &mut Criterion,
    name: &str,
    (layer, inputs): (Layer, usize),
    stock: M,
    run_stock: impl Fn(&M, Tensor<3>) -> Tensor<3>,
) {
    let mut group = criterion.benchmark_group(name);
    let mut random = Random::new(0);
    let fused = Recurrence::new(layer, inputs, &mut random, &device());
    for (sequences, length) in SIZES {
        let (tokens, size) = (sequences * length, format!("{sequences}x{length}"));
        group.throughput(Throughput::Elements(tokens as u64));
        // Every token is distinct, so the fused layer saves nothing on repeated words.
        let table = values(random.weights(tokens, inputs, &device()).val());
        let dense = matrix(table.clone(), inputs, &device().without_autodiff())
            .reshape([sequences, length, inputs]);
        let mut batch = Batch::default();
        (0..tokens as u32)
            .step_by(length)
            .for_each(|first| batch.push((first..).take(length)));
        batch.features = Some(Features {
            table: Arc::new(table),
            width: inputs,
            masks: None,
        });

        time(&mut group, "fused", &size, &fused, |fused| {
            fused.read_features(batch.clone()).sum()
        });
        time(&mut group, "burn", &size, &stock, |stock| {
            run_stock(stock, dense.clone()).sum()
        });
    }
}

fn scans(criterion: &mut Criterion) {
    let device = device();
    let bigru = Layer {
        cell: Cell::Gru,
        hidden: 128,
        bidirectional: true,
        readout: Readout::MaxAndMean,
    };
    let gru = Layer {
        cell: Cell::Gru,
        hidden: 48,
        bidirectional: false,
        readout: Readout::Last,
    };
    let lstm = Layer {
        cell: Cell::Lstm,
        ..gru
    };
    let stock = BiGruConfig::new(300, 128, true).init(&device);
    compare(criterion, "bigru", (bigru, 300), stock, |stock, inputs| {
        stock.forward(inputs, None).0
    });
    let stock = GruConfig::new(42, 48, true).init(&device);
    compare(criterion, "gru", (gru, 42), stock, |stock, inputs| {
        stock.forward(inputs, None)
    });
    let stock = LstmConfig::new(48, 48, true).init(&device);
    compare(criterion, "lstm", (lstm, 48), stock, |stock, inputs| {
        stock.forward(inputs, None).0
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = scans
}
criterion_main!(benches);
