"""Writes SciPy's solution of a small logistic regression with offsets, soft targets and costs.

Usage: python scripts/reference/logistic.py > crates/aggro-linear/tests/fixtures/logistic.json
"""

import json

import numpy as np
from scipy.optimize import minimize

ROWS, DENSE, NGRAMS = 40, 10, 12


def main() -> None:
    random = np.random.default_rng(0)
    dense = random.normal(size=(ROWS, DENSE)).round(2)
    present = random.random((ROWS, NGRAMS)) < 0.3
    values = random.uniform(0.2, 1, ROWS).round(2)
    squared_scales = random.uniform(0.1, 4, NGRAMS).round(2)
    offsets = random.normal(0, 3, ROWS).round(2)
    targets = random.uniform(-0.5, 1.5, ROWS).clip(0, 1).round(2)
    costs = random.uniform(0.1, 5, ROWS).round(2)
    rows = np.hstack([dense, present * values[:, None] * np.sqrt(squared_scales)])

    def objective(weights: np.ndarray) -> float:
        scores = offsets + rows @ weights
        return float(weights @ weights / 2 + costs @ (np.logaddexp(0, scores) - targets * scores))

    weights = minimize(objective, np.zeros(DENSE + NGRAMS), tol=1e-10).x
    weights[DENSE:] *= np.sqrt(squared_scales)
    columns = [np.flatnonzero(row).tolist() for row in present]
    cases = np.column_stack([offsets, targets, costs, values]).tolist()
    problem = list(zip(cases, dense.tolist(), columns, strict=True))
    print(json.dumps([problem, squared_scales.tolist(), weights.round(6).tolist()]))


if __name__ == "__main__":
    main()
