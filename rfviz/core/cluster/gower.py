"""Gower's distance: the mean difference over columns, each scaled from 0 to 1."""

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.table.features import Features


def gower(rows: np.ndarray, others: np.ndarray, fitted: Features) -> np.ndarray:
    """Between filled rows, with the ranges of `fitted`."""
    nominal = fitted.n_levels > 0
    total = np.zeros((len(rows), len(others)))
    if nominal.any():
        total += cdist(rows[:, nominal], others[:, nominal], "hamming") * nominal.sum()
    if not nominal.all():
        low, high = fitted.values[:, ~nominal].min(axis=0), fitted.values[:, ~nominal].max(axis=0)
        span = np.where(high > low, high / 2 - low / 2, 1)
        first, second = (
            (np.clip(x[:, ~nominal], low, high) / 2 - low / 2) / span for x in (rows, others)
        )
        total += cdist(first, second, "cityblock")
    return total / len(nominal)
