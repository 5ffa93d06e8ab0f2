"""The classical methods that the forests are measured against."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from rfviz.core.cluster import pam
from rfviz.core.dataset import Dataset
from rfviz.core.methods import LabelsByK
from rfviz.core.params import MAX_PAIRWISE_ROWS
from rfviz.core.scaling import sample_rows, standard_scores
from rfviz.core.statistics import gower

MAX_ONE_HOT_LEVELS = 100  # rarer levels share the all-zero code


def k_means(features: Dataset, ks: Sequence[int], rng: np.random.Generator) -> LabelsByK:
    """Return the labels of k-means on standardised numbers and one-hot categories."""
    columns = []
    for values, n_levels in zip(features.values.T, features.n_levels, strict=True):
        if n_levels:
            commonest = np.argsort(-np.bincount(values.astype(int)))[:MAX_ONE_HOT_LEVELS]
            columns.append(values[:, None] == commonest)
        else:
            columns.append(standard_scores(values))
    points = np.column_stack(columns).astype(float)
    seed = int(rng.integers(2**31))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of duplicate rows
        return {k: KMeans(k, n_init=10, random_state=seed).fit_predict(points) for k in ks}


def gower_pam(features: Dataset, ks: Sequence[int], rng: np.random.Generator) -> LabelsByK:
    sample = features.values[sample_rows(len(features.values), MAX_PAIRWISE_ROWS, rng)]
    distances = gower(sample, sample, features)
    result = {}
    for k in (k for k in ks if k < len(np.unique(sample, axis=0))):
        medoids = sample[pam.find_medoids(distances, k)]
        result[k] = gower(features.values, medoids, features).argmin(axis=1)
    return result
