"""Writes scikit-learn's χ² scores and linear SVMs for a small random problem.

Usage: python scripts/reference/linear.py > crates/aggro-linear/tests/fixtures/sklearn.json
"""

import json

import numpy as np
from sklearn.feature_selection import chi2
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

ROWS, COLUMNS = 90, 20


def problem(shares: list[float], cost: float, class_weights: bool) -> dict[str, object]:
    """Sparse counts whose rates depend on the class, and what scikit-learn makes of them."""
    random = np.random.default_rng(len(shares))
    classes = random.choice(len(shares), ROWS, p=shares)
    rates = random.gamma(0.6, 0.8, (len(shares), COLUMNS))
    rows = random.poisson(rates[classes])
    # As row weights, because `class_weight` leaves "the rest" unweighted with three classes.
    row_weights = compute_sample_weight("balanced" if class_weights else None, classes)
    svm = LinearSVC(C=cost, dual=False, tol=1e-10, max_iter=100_000)
    svm.fit(rows, classes, sample_weight=row_weights)
    return {
        "class_count": len(shares),
        "cost": cost,
        "class_weights": class_weights,
        "classes": classes.tolist(),
        "rows": rows.tolist(),
        "chi_squared": np.nan_to_num(chi2(rows, classes)[0]).round(6).tolist(),
        "weights": svm.coef_.round(6).tolist(),
        "biases": svm.intercept_.round(6).tolist(),
    }


if __name__ == "__main__":
    problems = [
        problem([0.75, 0.25], cost=0.5, class_weights=True),
        problem([0.5, 0.3, 0.2], cost=2.0, class_weights=False),
        problem([0.3, 0.2, 0.15, 0.15, 0.1, 0.1], cost=0.1, class_weights=True),
    ]
    print(json.dumps(problems, separators=(",", ":")))
