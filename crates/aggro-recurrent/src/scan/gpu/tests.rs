//! Splitting, forced by limits far below any adapter's.

use std::sync::Arc;

use aggro_kernels::{Cell, Features, Readout};
use aggro_neural::Device;

use super::kernels::Blueprint;
use super::pass::Pass;
use super::split::Limits;
use super::upload::shards;
use crate::scan::tests::{Case, Inputs, layer, layers};

/// Gives the pass's number of groups, and the most windows in one.
fn check(case: &Case, lower: impl Fn(Limits) -> Limits) -> (usize, usize) {
    let [source, recurrent, output_gradient] = case.tensors(&Device::Gpu.open().unwrap());
    let mut pass = Pass::new(&[source, recurrent], case.scan.layer, &case.scan.batch).unwrap();
    let limits = lower(pass.limits);
    pass.limits = limits;
    let [source_gradient, recurrent_gradient] = pass.gradients(&output_gradient);
    case.assert_agrees(
        [pass.output(), source_gradient, recurrent_gradient],
        &format!("{limits:?}"),
    );

    let (capacity, batch) = (
        pass.capacity(Blueprint::new(&case.scan.layer, true)),
        &case.scan.batch,
    );
    let groups = capacity.groups(batch);
    let windows = groups
        .iter()
        .map(|group| capacity.windows(batch, group.clone()).len());
    (groups.len(), windows.max().unwrap())
}

#[test]
fn split_batches_agree() {
    for layer in layers(19) {
        for inputs in [Inputs::MaskedProjected, Inputs::MaskedFeatures] {
            let case = Case::new(layer, inputs, &[5, 0, 12, 1, 0, 0, 0, 9]);
            let (groups, windows) = check(&case, |limits| Limits {
                workgroups: 3,
                iterations: 40,
                ..limits
            });
            assert_eq!((groups, windows), (3, 3));
        }
    }
}

#[test]
fn a_sequence_and_a_table_larger_than_a_buffer_agree() {
    let case = Case::new(
        layer(Cell::Gru, 1, true, Readout::MaxAndMean),
        Inputs::MaskedFeatures,
        &[3, 4, 19, 2],
    );
    assert_eq!(
        check(&case, |limits| Limits {
            buffer_floats: 160,
            ..limits
        }),
        (3, 3)
    );
    let features = case.scan.batch.features.as_ref().unwrap();
    assert_eq!(shards(features, 160, &Device::Gpu.open().unwrap()).len(), 3);
}

#[test]
fn the_models_usual_batches_are_one_launch() {
    let tweets = Case::new(
        layer(Cell::Gru, 128, true, Readout::MaxAndMean),
        Inputs::Projected,
        &[20; 32],
    );
    let chunks = Case::new(
        layer(Cell::Gru, 48, false, Readout::Last),
        Inputs::MaskedFeatures,
        &[500; 32],
    );
    for case in [tweets, chunks] {
        assert_eq!(check(&case, |limits| limits), (1, 1));
    }
}

#[test]
fn a_table_is_uploaded_once() {
    let device = Device::Gpu.open().unwrap();
    let features = Features {
        table: Arc::new(vec![1.0; 12]),
        width: 3,
        masks: None,
    };
    assert_eq!(shards(&features, 6, &device).len(), 2);
    // A second upload would follow the new limit.
    assert_eq!(shards(&features.clone(), 12, &device).len(), 2);
    let equal = Features {
        table: Arc::new(vec![1.0; 12]),
        ..features
    };
    assert_eq!(shards(&equal, 12, &device).len(), 1);
}
