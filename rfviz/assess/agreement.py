"""How far two groupings of the same rows agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from rfviz.core.cluster.space import matching_order
from rfviz.core.parallel import late_import
from rfviz.core.statistics import cross_table


@dataclass(frozen=True, eq=False)
class Agreement:
    counts: np.ndarray  # (our clusters, their groups), theirs ordered to face ours
    groups: list[str]
    adjusted_rand: float
    n_different: int  # rows off the best one-to-one matching of groups

    @property
    def share_same(self) -> float:
        return 1 - self.n_different / int(self.counts.sum())

    @property
    def in_words(self) -> str:
        bands = ((0.9, "the same"), (0.7, "much the same"), (0.4, "partly the same"))
        return next((words for least, words in bands if self.adjusted_rand >= least), "different")


def merged_like(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Merge their clusters as the analyst would: each into our cluster that holds most of it."""
    return cross_table(ours, theirs).argmax(axis=0)[theirs]


def agreement(ours: np.ndarray, theirs: np.ndarray, k: int, names: Sequence[str] = ()) -> Agreement:
    counts = cross_table(ours, theirs, k)
    matched = counts[linear_sum_assignment(counts, maximize=True)].sum()
    order = matching_order(counts)
    order = order[counts.sum(axis=0)[order] > 0]
    groups = [names[j] if names else f"Group {i + 1}" for i, j in enumerate(order)]
    score = float(late_import("sklearn.metrics").adjusted_rand_score(ours, theirs))
    return Agreement(counts[:, order], groups, score, int(len(ours) - matched))
