"""The cost and silhouette of each number of clusters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.core import progress
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.forest.growing import Forest


@dataclass(frozen=True, eq=False)
class Scan:
    scores: pd.DataFrame  # by k: cost, silhouette
    labels: dict[int, np.ndarray]  # by k, for the fitted rows


def scanned_ks(forest: Forest, max_k: int) -> range:
    """Return the numbers of clusters up to `max_k` for which there are enough distinct rows."""
    return range(2, max(2, min(max_k, forest.proximity.n_distinct - 1)) + 1)


def scan_partitions(partitions: PartitionsByK, max_k: int) -> Scan:
    ks = scanned_ks(partitions.space.forest, max_k)

    def score(k: int) -> tuple[float, float]:
        return partitions[k].cost, float(partitions.silhouettes(partitions[k].labels).mean())

    scores = progress.each("Trying each number of clusters", score, ks)
    labels = {k: partitions[k].labels for k in ks}
    return Scan(pd.DataFrame(scores, index=ks, columns=["cost", "silhouette"]), labels)
