"""What a method provides: PAM partitions of the fitted rows, and a place in them for others."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from rfviz import text
from rfviz.core import progress
from rfviz.core.cluster.polish import Polish
from rfviz.core.forest.growing import Forest

LEAVES_PER_CHUNK = 20_000_000
ON_FILLS = "cluster rests on filled values"


@dataclass(frozen=True, eq=False)
class Partition:
    """PAM's answer for the fitted rows."""

    medoids: np.ndarray  # (k,) positions among the fitted rows
    labels: np.ndarray  # (n_fitted,) counted from 0
    cost: float  # what the method minimises, per row or per cluster
    anchors: np.ndarray  # all of PAM's medoids, if it made the pieces: a row joins the nearest
    notes: tuple[str, ...] = ()
    polish: Polish | None = None  # that then moves some rows

    @property
    def members(self) -> np.ndarray:
        return self.labels[:, None] == np.arange(len(self.medoids))

    def renumbered(self, order: np.ndarray) -> "Partition":
        """Cluster `order[i]` becomes cluster `i`."""
        labels, polish = np.argsort(order)[self.labels], self.polish
        polish = polish and polish.renumbered(order)
        return replace(self, medoids=self.medoids[order], labels=labels, polish=polish)


@dataclass(frozen=True, eq=False)
class Placement:
    labels: np.ndarray  # (n_rows,)
    probabilities: np.ndarray  # (n_rows, k); the largest is the row's label
    # Per row, whether its cluster rests on filled values; None until that has been weighed.
    on_fills: np.ndarray | None = field(default=None, kw_only=True)

    @property
    def numbers(self) -> np.ndarray:
        """The labels as readers see them."""
        return self.labels + 1

    @property
    def resting_on_fills(self) -> np.ndarray:
        return np.zeros(len(self.labels), dtype=bool) if self.on_fills is None else self.on_fills

    @property
    def remarks(self) -> np.ndarray:
        return np.array(["", ON_FILLS], dtype=object)[self.resting_on_fills.astype(int)]

    @property
    def remark_notes(self) -> tuple[str, ...]:
        n_rows = int(self.resting_on_fills.sum())
        note = (
            f"For {text.count(n_rows, 'row')}, the cluster rests on filled values: other plausible "
            "values would often give another. The confidence allows for that."
        )
        return (note,) if n_rows else ()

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


def routed(forest: Forest, values: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Filled rows as they are, on the grid, and as leaves; in chunks, so that memory is bounded."""
    size = max(1, LEAVES_PER_CHUNK // len(forest.trees))
    starts = range(0, len(values), size)
    for start in progress.track("Passing rows down the trees", starts, len(starts)):
        table = forest.grid.rows(values[start : start + size])
        yield values[start : start + size], table, forest.leaves(table)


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
