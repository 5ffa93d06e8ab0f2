"""The partitions for k = 2, 3, …, numbered so that a cluster keeps its number as k grows.

The numbering is rfviz's own. Silhouettes follow Rousseeuw (1987).
"""

from functools import cached_property

import numpy as np

from rfviz.core.cluster.pam import check_n_clusters
from rfviz.core.cluster.space import Partition, Space, matching_order
from rfviz.core.parallel import late_import
from rfviz.core.statistics import cross_table

CHAINED_UP_TO = 10  # a larger k takes its numbers from this one, so it needs no other partition


class PartitionsByK:
    """Computes each partition once, when it is first asked for."""

    def __init__(self, space: Space, scored_rows: np.ndarray, by_k: dict[int, Partition]) -> None:
        self.space = space
        self.scored_rows = scored_rows  # the fitted rows that get a silhouette
        self.by_k = by_k

    def __getitem__(self, k: int) -> Partition:
        if k not in self.by_k:
            self.space.forest.check_leaf_size(k)
            check_n_clusters(k, self.space.forest.proximity.n_distinct)
            new = self.space.partition(k)
            coarser = self[min(k - 1, CHAINED_UP_TO)].labels if k > 2 else 0 * new.labels
            self.by_k[k] = new.renumbered(matching_order(cross_table(coarser, new.labels)))
        return self.by_k[k]

    @cached_property
    def _distances(self) -> np.ndarray:
        return self.space.distances(self.scored_rows)

    def silhouettes(self, labels: np.ndarray) -> np.ndarray:
        """Return the silhouettes of the `scored_rows`, given the labels of all the fitted rows."""
        scored = labels[self.scored_rows]
        if not 1 < len(np.unique(scored)) < len(scored):
            return np.zeros(len(scored))
        metrics = late_import("sklearn.metrics")
        return metrics.silhouette_samples(self._distances, scored, metric="precomputed")
