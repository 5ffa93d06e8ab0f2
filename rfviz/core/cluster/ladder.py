"""The partitions for k = 2, 3, …, numbered so that a cluster keeps its number as k grows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz.core import progress
from rfviz.core.cluster.agreement import cross_table, facing_order
from rfviz.core.cluster.pam import check_n_clusters
from rfviz.core.cluster.space import Partition, Space
from rfviz.core.forest.growing import Forest
from rfviz.core.parallel import late_import

CHAINED_UP_TO = 10  # a larger k takes its numbers from this one, so it needs no other partition


class Ladder:
    """Computes each partition once, when it is first asked for."""

    def __init__(
        self, space: Space, scored_rows: np.ndarray, partitions: dict[int, Partition]
    ) -> None:
        self.space = space
        self.scored_rows = scored_rows  # the fitted rows that get a silhouette
        self.partitions = partitions

    def __getitem__(self, k: int) -> Partition:
        if k not in self.partitions:
            self.space.forest.check_leaf_size(k)
            check_n_clusters(k, self.space.forest.proximity.n_distinct)
            found = self.space.partition(k)
            coarser = self[min(k - 1, CHAINED_UP_TO)].labels if k > 2 else 0 * found.labels
            self.partitions[k] = found.renumbered(facing_order(cross_table(coarser, found.labels)))
        return self.partitions[k]

    @cached_property
    def _distances(self) -> np.ndarray:
        return self.space.distances(self.scored_rows)

    def silhouettes(self, labels: np.ndarray) -> np.ndarray:
        """For `scored_rows`, given the labels of all the fitted rows."""
        scored = labels[self.scored_rows]
        if not 1 < len(np.unique(scored)) < len(scored):
            return np.zeros(len(scored))
        metrics = late_import("sklearn.metrics")
        return metrics.silhouette_samples(self._distances, scored, metric="precomputed")


@dataclass(frozen=True, eq=False)
class Scan:
    scores: pd.DataFrame  # by k: cost, silhouette
    labels: dict[int, np.ndarray]  # by k, for the fitted rows


def scanned_ks(forest: Forest, max_k: int) -> range:
    return range(2, max(2, min(max_k, forest.proximity.n_distinct - 1)) + 1)


def scan_ladder(ladder: Ladder, max_k: int) -> Scan:
    ks = scanned_ks(ladder.space.forest, max_k)

    def score(k: int) -> tuple[float, float]:
        return ladder[k].cost, float(ladder.silhouettes(ladder[k].labels).mean())

    scores = progress.each("Trying each number of clusters", score, ks)
    labels = {k: ladder[k].labels for k in ks}
    return Scan(pd.DataFrame(scores, index=ks, columns=["cost", "silhouette"]), labels)
