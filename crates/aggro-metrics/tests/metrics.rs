//! Every figure against scikit-learn's (see `scripts/reference/metrics.py`), and the edge cases.

use aggro_metrics::{
    Bootstrap, ClassScores, Confusion, Error, auc, calibration_error, precision_recall_curve,
    wilson_interval,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    truth: Vec<usize>,
    predicted: Vec<usize>,
    probabilities: Vec<Vec<f32>>,
    matrix: Vec<Vec<usize>>,
    classes: Vec<[f64; 4]>,
    macro_scores: [f64; 3],
    accuracy: f64,
    auc: f64,
    curve: Vec<[f64; 3]>,
    calibration_error: f64,
    accuracy_interval: [f64; 2],
}

fn references() -> [(Reference, Confusion); 2] {
    let cases: [Reference; 2] =
        serde_json::from_str(include_str!("fixtures/sklearn.json")).unwrap();
    cases.map(|case| {
        let confusion = Confusion::new(case.matrix.len(), &case.truth, &case.predicted).unwrap();
        (case, confusion)
    })
}

#[track_caller]
fn assert_near<const N: usize>(ours: [f64; N], theirs: [f64; N], tolerance: f64) {
    let is_near = ours
        .iter()
        .zip(theirs)
        .all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{ours:?} is not {theirs:?}");
}

#[test]
fn the_precision_recall_curve_is_scikit_learns() {
    for (case, _) in references() {
        let examples = case.probabilities.iter().zip(&case.truth);
        let curve =
            precision_recall_curve(examples.map(|(row, &class)| (row[1], f32::from(class == 1))));
        assert_eq!(curve.len(), case.curve.len());
        for (ours, theirs) in curve.iter().rev().zip(case.curve) {
            assert_near(
                [ours.precision, ours.recall, ours.threshold.into()],
                theirs,
                1e-12,
            );
        }
    }
}

#[test]
fn the_confusion_figures_are_scikit_learns() {
    for (case, confusion) in references() {
        assert!(confusion.rows().eq(case.matrix.iter().map(Vec::as_slice)));
        assert_near([confusion.accuracy()], [case.accuracy], 1e-12);
        let means = [
            confusion.macro_precision(),
            confusion.macro_recall(),
            confusion.macro_f1(),
        ];
        assert_near(means, case.macro_scores, 1e-12);
        for (class, expected) in case.classes.into_iter().enumerate() {
            let ClassScores {
                precision,
                recall,
                f1,
                support,
            } = confusion.class(class);
            assert_near([precision, recall, f1, support as f64], expected, 1e-12);
        }
    }
}

#[test]
fn auc_and_calibration_error_are_scikit_learns() {
    for (case, _) in references() {
        let scores: Vec<f32> = case.probabilities.iter().map(|row| row[1]).collect();
        let positive: Vec<bool> = case.truth.iter().map(|&class| class == 1).collect();
        let error = calibration_error(&case.probabilities, &case.truth, 10).unwrap();
        assert_near(
            [auc(&scores, &positive).unwrap(), error],
            [case.auc, case.calibration_error],
            1e-12,
        );
    }
}

#[test]
fn the_interval_is_scipys_within_one_example() {
    let mut bootstrap = Bootstrap::default();
    bootstrap.resamples = 5000;
    for (case, confusion) in references() {
        let interval = bootstrap.interval(&confusion, Confusion::accuracy).unwrap();
        let one_example = 1.001 / confusion.total() as f64;
        assert_near(
            [interval.low, interval.high],
            case.accuracy_interval,
            one_example,
        );
        assert_eq!(
            bootstrap.interval(&confusion, Confusion::accuracy),
            Ok(interval)
        );
    }
}

#[test]
fn input_with_no_answer_is_refused() {
    assert_eq!(Confusion::new(2, &[], &[]), Err(Error::Empty));
    assert_eq!(
        Confusion::new(2, &[0], &[]),
        Err(Error::LengthMismatch {
            truth: 1,
            predicted: 0
        })
    );
    assert_eq!(
        Confusion::new(2, &[0], &[2]),
        Err(Error::UnknownClass {
            class: 2,
            class_count: 2
        })
    );
    assert!(Confusion::new(usize::MAX, &[0], &[0]).is_err());

    assert_eq!(auc(&[0.2, 0.4], &[true, true]), None);
    assert_eq!(auc(&[0.2, f32::NAN], &[true, false]), None);
    assert_eq!(auc(&[0.2], &[true, false]), None);

    assert!(calibration_error(&[[0.5, f32::NAN]], &[0], 10).is_err());
    assert!(calibration_error(&[[0.5, 0.5]], &[2], 10).is_err());
    assert!(calibration_error(&[[0.5, 0.5]], &[0], 0).is_err());

    let mut bootstrap = Bootstrap::default();
    assert_eq!(bootstrap.interval_by(0, |_| Some(1.0)), Err(Error::Empty));
    assert!(bootstrap.interval_by(3, |_| Some(f64::NAN)).is_err());
    bootstrap.level = 95.0;
    assert!(bootstrap.interval_by(3, |_| Some(1.0)).is_err());
}

#[test]
fn wilson_intervals_match_scipy() {
    let cases: Vec<(u64, u64, f64, f64)> =
        serde_json::from_str(include_str!("fixtures/wilson.json")).unwrap();
    for (count, total, low, high) in cases.into_iter().chain([(0, 0, 0.0, 1.0)]) {
        let interval = wilson_interval(count, total);
        assert_near([interval.low, interval.high], [low, high], 1e-12);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_figure_is_a_share(pairs in prop::collection::vec((0..4_usize, 0..4_usize), 1..8)) {
        let (truth, predicted): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let confusion = Confusion::new(4, &truth, &predicted).unwrap();
        let classes = (0..5).map(|class| confusion.class(class));
        let mut figures = classes
            .flat_map(|scores| [scores.precision, scores.recall, scores.f1])
            .chain([confusion.accuracy(), confusion.macro_f1()]);
        prop_assert!(figures.all(|figure| (0.0..=1.0).contains(&figure)));
    }
}
