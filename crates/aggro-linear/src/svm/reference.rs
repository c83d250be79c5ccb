//! Compares χ² and the solver with scikit-learn. `scripts/reference/linear.py` wrote the fixture.

use super::SvmSettings;
use crate::{DenseBlock, SparseRow, Task, chi_squared};
use aggro_learn::Targets;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    class_count: usize,
    cost: f32,
    class_weights: bool,
    classes: Vec<usize>,
    rows: Vec<Vec<f32>>,
    chi_squared: Vec<f32>,
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

impl Reference {
    fn targets(&self) -> Targets {
        Targets::new(self.classes.clone(), self.class_count).unwrap()
    }
}

fn references() -> Vec<Reference> {
    serde_json::from_str(include_str!("../../tests/fixtures/sklearn.json")).unwrap()
}

fn assert_close(ours: &[f32], theirs: &[f32]) {
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!((ours - theirs).abs() < 2e-4, "{ours} is not {theirs}");
    }
}

#[test]
fn chi_squared_matches_scikit_learn() {
    for reference in references() {
        let scores = chi_squared(&reference.rows, &reference.targets());
        assert_close(&scores, &reference.chi_squared);
    }
}

#[test]
fn hyperplanes_match_scikit_learn() {
    for reference in references() {
        let task = Task::new(&reference.targets(), 2, 0).unwrap();
        let width = reference.rows[0].len();
        let block = DenseBlock::new(width, reference.rows.concat());
        let settings = SvmSettings {
            cost: reference.cost,
            class_weights: reference.class_weights,
            tolerance: 2e-5,
            max_passes: 100_000,
            ..SvmSettings::default()
        };
        let (model, converged) = settings.fit_view(&task, &[&block], task.folds().count());
        assert!(converged);

        // With two classes, scikit-learn gives the second's hyperplane only.
        let first = reference.class_count - reference.biases.len();
        assert_close(
            &model.scores(&SparseRow::default())[first..],
            &reference.biases,
        );
        for column in 0..width {
            let planes = reference.weights.iter().zip(&reference.biases);
            let expected: Vec<f32> = planes.map(|(plane, bias)| plane[column] + bias).collect();
            let unit = SparseRow::from_iter([(column, 1.0)]);
            assert_close(&model.scores(&unit)[first..], &expected);
        }
    }
}
