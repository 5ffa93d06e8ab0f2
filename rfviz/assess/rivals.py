"""How far the clusters agree with a known column, and with what other choices would give."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rfviz.core import progress
from rfviz.core.cluster import pam
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.space import matching_order, share_matched
from rfviz.core.dataset import Dataset
from rfviz.core.forest.growing import Forest
from rfviz.core.impute.imputation import Imputation
from rfviz.core.methods import LabelsByK, grow, labels_by_k
from rfviz.core.parallel import late_import
from rfviz.core.params import MAX_PAIRWISE_ROWS, Dissimilarity, Method
from rfviz.core.published import impute
from rfviz.core.scaling import sample_rows, standard_scores
from rfviz.core.statistics import cross_table, gower
from rfviz.table.features import Features
from rfviz.table.reported import Reported

Rival = Literal["seed", "refined", "published", "median", "proximity", "k_means", "gower"]
MAX_ONE_HOT_LEVELS = 100  # rarer levels share the all-zero code


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: np.ndarray  # (clusters, other groups), those ordered to face the clusters
    groups: list[str]  # their names, if they have any
    adjusted_rand: float
    n_different: int  # rows off the best one-to-one matching of groups

    @property
    def share_same(self) -> float:
        return 1 - self.n_different / int(self.counts.sum())


def merged_like(other: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Merge the `other` clusters as the analyst would: each into the one that holds most of it."""
    return cross_table(labels, other).argmax(axis=0)[other]


def agreement(
    labels: np.ndarray, other: np.ndarray, k: int, names: Sequence[str] = ()
) -> Agreement:
    """Compare `k` clusters with another grouping, whose groups may have `names`."""
    counts = cross_table(labels, other, k)
    order = matching_order(counts)
    order = order[counts.sum(axis=0)[order] > 0]
    groups = [names[j] for j in order] if names else []
    score = float(late_import("sklearn.metrics").adjusted_rand_score(labels, other))
    return Agreement(
        counts[:, order], groups, score, round(len(labels) * (1 - share_matched(counts)))
    )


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
    model = late_import("sklearn.cluster").KMeans
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of duplicate rows
        return {k: model(k, n_init=10, random_state=seed).fit_predict(points) for k in ks}


def gower_pam(features: Dataset, ks: Sequence[int], rng: np.random.Generator) -> LabelsByK:
    sample = features.values[sample_rows(len(features.values), MAX_PAIRWISE_ROWS, rng)]
    distances = gower(sample, sample, features)
    result = {}
    for k in (k for k in ks if k < len(np.unique(sample, axis=0))):
        medoids = sample[pam.find_medoids(distances, k)]
        result[k] = gower(features.values, medoids, features).argmin(axis=1)
    return result


def try_rivals(
    forest: Forest,
    imputation: Imputation[Features],
    shaping: Features,
    compared_ks: range,
    dissimilarity: Dissimilarity,
    rng: np.random.Generator,
) -> dict[Rival, LabelsByK]:
    """Return the labels that another seed, method or imputer would give."""

    def regrown(data: Dataset = forest.data, method: Method = forest.params.method) -> LabelsByK:
        grown = grow(data, replace(forest.params, method=method), rng, forest.guide)
        return labels_by_k(grown, dissimilarity, compared_ks)

    other: Method = "published" if forest.params.method == "refined" else "refined"
    plans: dict[Rival, Callable[[], LabelsByK]] = {"seed": regrown}
    plans[other] = lambda: regrown(method=other)
    observed = shaping.rows(forest.fitted)
    observed = observed.columns(observed.n_observed > 0)
    if observed.missing.any():
        imputer: Literal["proximity", "median"]
        imputer = "proximity" if imputation.imputer == "median" else "median"
        plans[imputer] = lambda: regrown(impute(observed, imputer, imputation.seed).filled)
    plans["k_means"] = lambda: k_means(forest.data, compared_ks, rng)
    plans["gower"] = lambda: gower_pam(forest.data, compared_ks, rng)
    results = progress.each("Trying other choices", lambda plan: plan(), list(plans.values()))
    return dict(zip(plans, results, strict=True))


def compare(rivals: dict[Rival, LabelsByK], clustering: Clustering) -> dict[Rival, Agreement]:
    """Compare the clusters with each rival that was tried with as many."""
    labels = clustering.fitted_labels
    result = {}
    for rival, by_k in rivals.items():
        if (other := by_k.get(clustering.n_parts)) is not None:
            other = merged_like(other, labels) if clustering.is_merged else other
            result[rival] = agreement(labels, other, clustering.k)
    return result


def against_column(column: Reported, clustering: Clustering) -> Agreement:
    """Compare the clusters with a column's levels, over the rows that have a value."""
    levels, codes = np.unique(column.observed.values, return_inverse=True)
    names = [column.variable.show(level) for level in levels]
    return agreement(clustering.labels[~column.missing], codes, clustering.k, names)
