"""Writes scikit-learn's and SciPy's figures for aggro-metrics to be tested against.

Run: python scripts/reference/metrics.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest, bootstrap
from sklearn import metrics
from sklearn.calibration import calibration_curve

FIXTURE = Path(__file__).parents[2] / "crates/aggro-metrics/tests/fixtures/sklearn.json"
BINS = 10
SHARES = [(0, 1), (1, 1), (0, 40), (3, 7), (15, 100), (40, 40), (12_345, 5_000_000)]


def calibration_error(probabilities: NDArray[Any], truth: NDArray[Any]) -> float:
    """Weighs the gaps of scikit-learn's calibration curve by the size of each bin."""
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == truth
    accuracy, mean = calibration_curve(right, confidence, n_bins=BINS, pos_label=True)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], confidence))
    return float(np.average(abs(accuracy - mean), weights=sizes[sizes > 0]))


def case(seed: int, count: int, skill: list[float], classes: int) -> dict[str, Any]:
    """Only the classes with a skill occur in the truth; a negative one is seldom predicted."""
    random = np.random.default_rng(seed)
    truth = random.integers(len(skill), size=count)
    logits = random.normal(size=(count, classes))
    logits[:, len(skill) :] = -20
    logits[np.arange(count), truth] += np.take(skill, truth)
    logits[:, [index for index, value in enumerate(skill) if value < 0]] -= 20
    exact = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    # Sixty-fourths are exact in 32 bits, and give ties.
    probabilities = np.round(exact * 64) / 64
    predicted = probabilities.argmax(axis=1)

    labels = list(range(classes))
    scores = metrics.precision_recall_fscore_support
    per_class = scores(truth, predicted, labels=labels, zero_division=0)
    interval = bootstrap((truth == predicted,), np.mean, method="percentile", rng=random)
    curve = metrics.precision_recall_curve(truth == 1, probabilities[:, 1])
    return {
        "truth": truth.tolist(),
        "predicted": predicted.tolist(),
        "probabilities": probabilities.tolist(),
        "matrix": metrics.confusion_matrix(truth, predicted, labels=labels).tolist(),
        "classes": np.transpose(per_class).tolist(),
        "macro_scores": scores(truth, predicted, average="macro", zero_division=0)[:3],
        "accuracy": metrics.accuracy_score(truth, predicted),
        "auc": metrics.roc_auc_score(truth == 1, probabilities[:, 1]),
        "curve": [list(point) for point in zip(*curve, strict=False)],
        "calibration_error": calibration_error(probabilities, truth),
        "accuracy_interval": list(interval.confidence_interval),
    }


def main() -> None:
    cases = [
        case(seed=1, count=200, skill=[1.5, 0.7], classes=2),
        case(seed=2, count=100, skill=[1.0, 2.0, -1.0], classes=4),
    ]
    FIXTURE.write_text(json.dumps(cases, separators=(",", ":")) + "\n")
    intervals = [[*share, *binomtest(*share).proportion_ci(method="wilson")] for share in SHARES]
    FIXTURE.with_name("wilson.json").write_text(json.dumps(intervals) + "\n")


if __name__ == "__main__":
    main()
