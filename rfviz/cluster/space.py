"""What a method provides: PAM partitions of the fitted rows, and a place in them for others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from rfviz import progress
from rfviz.forest.growing import Forest

LEAVES_PER_CHUNK = 20_000_000


@dataclass(frozen=True, eq=False)
class Partition:
    """PAM's answer for the fitted rows."""

    medoids: np.ndarray  # (k,) positions among the fitted rows
    labels: np.ndarray  # (n_fitted,) counted from 0
    cost: float  # what the method minimises, per row or per cluster
    anchors: np.ndarray  # all of PAM's medoids: a row has the cluster of the nearest
    notes: tuple[str, ...] = ()

    @property
    def members(self) -> np.ndarray:
        return self.labels[:, None] == np.arange(len(self.medoids))

    def renumbered(self, order: np.ndarray) -> "Partition":
        """Cluster `order[i]` becomes cluster `i`."""
        return replace(self, medoids=self.medoids[order], labels=np.argsort(order)[self.labels])


@dataclass(frozen=True, eq=False)
class Placement:
    labels: np.ndarray  # (n_rows,)
    probabilities: np.ndarray  # (n_rows, k); the largest is the row's label

    @property
    def numbers(self) -> np.ndarray:
        """The labels as readers see them."""
        return self.labels + 1

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.labels)), self.labels]


class Space(Protocol):
    """Where PAM runs."""

    forest: Forest

    @property
    def vectors(self) -> np.ndarray | None:
        """All that must be saved beside the forest."""

    def partition(self, n_clusters: int) -> Partition: ...

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Between fitted rows, by one measure for every k."""

    def place_fitted(self, partition: Partition) -> Placement: ...

    def locate(self, values: np.ndarray) -> Any:
        """The part of placing other filled rows that does not depend on k."""

    def place(self, partition: Partition, located: Any) -> Placement: ...


def routed(forest: Forest, values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Chunks of filled rows with their leaves, so that memory does not grow with the rows."""
    size = max(1, LEAVES_PER_CHUNK // len(forest.trees))
    starts = range(0, len(values), size)
    for start in progress.track("Passing rows down the trees", starts, len(starts)):
        yield values[start : start + size], forest.leaves(values[start : start + size])


def as_probabilities(closeness: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scale each row to sum to 1, with its own cluster the largest.

    PAM goes by medoids, so a row can be closer on average to another cluster. Such a row is in
    doubt between them: they share their total equally, with a hair more for its own.
    """
    closeness = np.maximum(closeness, 0).astype(float) + 1e-12
    shares = closeness / closeness.sum(axis=1, keepdims=True)
    own = (np.arange(len(labels)), labels)
    rivals = shares >= shares[own][:, None]
    pooled = (shares * rivals).sum(axis=1, keepdims=True) / rivals.sum(axis=1, keepdims=True)
    shares = np.where(rivals, pooled, shares)
    shares[own] += 1e-6
    return shares / shares.sum(axis=1, keepdims=True)
