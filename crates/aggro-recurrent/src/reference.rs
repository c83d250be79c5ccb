//! Both networks against PyTorch's logits and gradients, from `scripts/reference/recurrent.py`.
//! What scores without burn is held to the same logits as what trains.

use std::collections::BTreeMap;

use aggro_learn::Targets;
use aggro_neural::{Loss, Random, assign_weights, matrix, values};
use burn::module::{ModuleVisitor, Param};
use burn::prelude::*;
use burn::tensor::Gradients;
use serde::Deserialize;

use crate::bigru::architecture::Sizes;
use crate::bigru::training::module::BiGru;
use crate::hierarchical::training::module::Hierarchy;
use crate::layers::features;
use crate::parameters::{Layout, Parameters};
use crate::{HierarchicalSettings, bigru, hierarchical};

const VECTOR: usize = 4;
const HIDDEN: usize = 5;
const CLASSES: usize = 3;

#[derive(Deserialize)]
struct Case {
    weights: BTreeMap<String, Vec<f32>>,
    table: Vec<f32>,
    sequences: Vec<Vec<u32>>,
    #[serde(default)]
    profiles: Vec<f32>,
    logits: Vec<f32>,
    gradients: BTreeMap<String, Vec<f32>>,
    table_gradient: Vec<f32>,
}

fn cpu() -> Device {
    aggro_neural::Device::default().open().unwrap()
}

fn assert_close(ours: &[f32], theirs: &[f32], what: &str) {
    assert_eq!(ours.len(), theirs.len(), "{what}");
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!((ours - theirs).abs() < 2e-5, "{what}: {ours} for {theirs}");
    }
}

struct Collect<'a>(&'a Gradients, Vec<Vec<f32>>);

impl ModuleVisitor for Collect<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.1.push(values(param.val().grad(self.0).unwrap()));
    }
}

impl Case {
    fn named(name: &str) -> Self {
        let fixture = include_str!("../tests/fixtures/pytorch.json");
        serde_json::from_str::<BTreeMap<String, Self>>(fixture)
            .unwrap()
            .remove(name)
            .unwrap()
    }

    fn check<M: Module>(&self, network: M, logits: impl FnOnce(&M) -> Tensor<2>) -> Gradients {
        let mut names = Vec::new();
        let network = assign_weights(network, |name, _| {
            names.push(name.to_owned());
            Some(self.weights[name].clone())
        });
        assert_eq!(names.len(), self.weights.len());
        let logits = logits(&network);
        assert_close(&values(logits.clone()), &self.logits, "logits");

        let targets = Targets::new([0, 1, 2, 0], CLASSES).unwrap();
        let gradients = Loss::new(&targets, 0.0)
            .sum(logits, &[0, 1, 2, 3])
            .backward();
        let mut collected = Collect(&gradients, Vec::new());
        network.visit(&mut collected);
        for (name, gradient) in names.iter().zip(collected.1) {
            assert_close(&gradient, &self.gradients[name], name);
        }
        gradients
    }

    fn parameters(&self, mut layout: Layout) -> Parameters {
        layout.sort();
        let sizes = self
            .weights
            .iter()
            .map(|(name, values)| (name.clone(), values.len()));
        assert_eq!(layout, sizes.collect::<Layout>());
        Parameters(self.weights.clone())
    }

    /// Scoring multiplies the states in 16 bits.
    fn check_scoring(&self, logits: &[f32]) {
        assert_eq!(logits.len(), self.logits.len());
        for (ours, theirs) in logits.iter().zip(&self.logits) {
            assert!((ours - theirs).abs() < 8e-5, "{ours} for {theirs}");
        }
    }

    fn check_hierarchy(self, settings: HierarchicalSettings) {
        let settings = HierarchicalSettings {
            hidden: HIDDEN,
            chunk_tokens: 6,
            ..settings
        };
        let network = Hierarchy::new(
            settings.architecture(),
            VECTOR + 1,
            CLASSES,
            &mut Random::new(0),
            &cpu().autodiff(),
        );
        let features = features(self.table.clone(), VECTOR + 1);
        let feeds: Vec<&[u32]> = self.sequences.iter().map(Vec::as_slice).collect();
        self.check(network, |network| {
            network.logits(&settings, &features, &feeds, None)
        });

        use hierarchical::network::{ChunkedFeeds, Network};
        let parameters = self.parameters(Network::layout(
            settings.architecture(),
            VECTOR + 1,
            CLASSES,
        ));
        let network = Network::new(settings.architecture(), parameters);
        let feeds = ChunkedFeeds::new(settings.architecture(), &features, &feeds);
        self.check_scoring(&network.logits(&feeds, crate::Device::Cpu));
    }
}

#[test]
fn the_bigru_matches_pytorch() {
    let (case, device) = (Case::named("bigru"), cpu().autodiff());
    let sizes = Sizes {
        inputs: VECTOR + 1,
        hidden: HIDDEN,
        profile_features: 2,
        outputs: CLASSES,
    };
    let table = matrix(case.table.clone(), VECTOR + 1, &device).require_grad();
    let gradients = case.check(BiGru::new(sizes, &mut Random::new(0), &device), |network| {
        let batch = case.sequences.iter().map(Vec::as_slice).collect();
        network.logits(table.clone(), batch, case.profiles.clone(), |dense| dense)
    });
    let gradient = table.grad(&gradients).unwrap().narrow(1, 0, VECTOR);
    assert_close(&values(gradient), &case.table_gradient, "vectors");

    use bigru::network::Network;
    let network = Network::new(sizes, case.parameters(Network::layout(sizes)));
    let batch = case.sequences.iter().map(Vec::as_slice).collect();
    let states = network.gru.read(
        &features(case.table.clone(), VECTOR + 1),
        &batch,
        crate::Device::Cpu,
    );
    case.check_scoring(network.logits(states, &case.profiles).as_ref());
}

#[test]
fn the_papers_hierarchy_matches_pytorch() {
    Case::named("hierarchical").check_hierarchy(HierarchicalSettings::paper());
}

#[test]
fn the_pooled_hierarchy_matches_pytorch() {
    Case::named("pooled").check_hierarchy(HierarchicalSettings::default());
}
