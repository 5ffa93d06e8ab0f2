"""A cluster for every row in use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rfviz import text
from rfviz.cluster.ladder import Ladder
from rfviz.cluster.space import Partition, Placement


@dataclass(frozen=True, eq=False)
class Clustering(Placement):
    """In the order of the rows in use. Labels count from 0; readers see them from 1."""

    partition: Partition
    medoids: np.ndarray  # (k,) positions among the rows in use
    scored_rows: np.ndarray  # the rows that have a silhouette
    silhouette: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def k(self) -> int:
        return len(self.medoids)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def shares(self) -> np.ndarray:
        return self.sizes / len(self.labels)

    @property
    def mean_silhouette(self) -> float:
        return float(self.silhouette.mean())


def cluster(ladder: Ladder, k: int, n_rows: int, others: Any) -> Clustering:
    """`others` is what the space located for the rows that were not fitted, if there are any."""
    partition, fitted = ladder[k], ladder.space.forest.fitted
    placement = ladder.space.place_fitted(partition)
    labels, probabilities = np.empty(n_rows, dtype=int), np.empty((n_rows, k))
    labels[fitted], probabilities[fitted] = placement.labels, placement.probabilities
    if others is not None:
        rest = np.delete(np.arange(n_rows), fitted)
        placement = ladder.space.place(partition, others)
        labels[rest], probabilities[rest] = placement.labels, placement.probabilities

    notes = list(partition.notes)
    if len(lone := np.flatnonzero(np.bincount(labels) == 1)):
        numbers = text.listing(str(i + 1) for i in lone)
        notes.append(
            f"Cluster {numbers} is a single row: an outlier, not a segment."
            if len(lone) == 1
            else f"Clusters {numbers} are single rows: outliers, not segments."
        )
    return Clustering(
        labels,
        probabilities,
        partition,
        fitted[partition.medoids],
        fitted[ladder.scored_rows],
        ladder.silhouettes(partition.labels),
        tuple(notes),
    )
