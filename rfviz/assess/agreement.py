"""How far the clusters agree with another grouping of the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.space import matching_order, share_matched
from rfviz.core.parallel import late_import
from rfviz.core.statistics import cross_table
from rfviz.table.reported import Reported


@dataclass(frozen=True, eq=False)
class Grouping:
    """Named groups of rows."""

    labels: np.ndarray
    names: Sequence[str]

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.names))


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: np.ndarray  # (clusters, other groups), those ordered to face the clusters
    groups: list[str]  # their names, if they have any
    adjusted_rand: float
    n_different: int  # rows off the best one-to-one matching of groups

    @property
    def share_same(self) -> float:
        return 1 - self.n_different / int(self.counts.sum())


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


def against_column(column: Reported, clustering: Clustering) -> Agreement:
    """Compare the clusters with a column's levels, over the rows that have a value."""
    levels, codes = np.unique(column.observed.values, return_inverse=True)
    names = [column.variable.show(level) for level in levels]
    return agreement(clustering.labels[~column.missing], codes, clustering.k, names)
