"""What a method provides: PAM partitions of the fitted rows, and a place in them for others.

The probabilities are rfviz's own.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

import numpy as np
from scipy.optimize import linear_sum_assignment

from rfviz.core.cluster.reassignment import Reassignment
from rfviz.core.forest.growing import Forest
from rfviz.core.statistics import indicators

# What a partition was made from. The last two are only in projects of releases 0.1 and 0.2.
Source = Literal["pam", "islands", "joined_pieces", "vote"]


@dataclass(frozen=True, eq=False)
class Partition:
    """PAM's answer for the fitted rows."""

    medoids: np.ndarray  # (k,) positions among the fitted rows
    labels: np.ndarray  # (n_fitted,) counted from 0
    cost: float  # what the method minimises, per row or per cluster
    reassignment: Reassignment | None = None  # how the refined method places a row
    source: Source = "pam"
    rival_share: float = 0.0  # of the rows, which a cut that is about as good places otherwise
    n_tied: int = 0  # rows with several nearest medoids, placed by their mean proximity
    n_by_gower: int = 0  # rows that the proximity could not place
    n_isolated: int = 0  # rows that met no other in any tree

    @property
    def size_power(self) -> float:
        """A row's summed proximity to a cluster is divided by that one's size to this power."""
        return 0.5 if self.reassignment else 1.0

    @property
    def members(self) -> np.ndarray:
        return indicators(self.labels, len(self.medoids))

    def renumbered(self, order: np.ndarray) -> "Partition":
        """Return a copy in which cluster `order[i]` has become cluster `i`."""
        labels = np.argsort(order)[self.labels]
        reassignment = self.reassignment and self.reassignment.renumbered(order)
        return replace(self, medoids=self.medoids[order], labels=labels, reassignment=reassignment)


@dataclass(frozen=True, eq=False)
class Placement:
    """The cluster of each of some rows, and its probability of every cluster."""

    labels: np.ndarray  # (n_rows,)
    probabilities: np.ndarray  # (n_rows, k); a doubtful row's own need not be the largest
    # Per row, whether its cluster rests on filled values; None until that has been weighed.
    on_fills: np.ndarray | None = field(default=None, kw_only=True)

    @staticmethod
    def of_parts(is_first: np.ndarray, first: "Placement", second: "Placement") -> "Placement":
        """Join the placements of the rows in a mask and of the others."""
        order = np.argsort(np.argsort(~is_first, kind="stable"))
        labels = np.concatenate([first.labels, second.labels])
        return Placement(
            labels[order], np.vstack([first.probabilities, second.probabilities])[order]
        )

    @property
    def numbers(self) -> np.ndarray:
        """The labels as readers see them."""
        return self.labels + 1

    @property
    def resting_on_fills(self) -> np.ndarray:
        return np.zeros(len(self.labels), dtype=bool) if self.on_fills is None else self.on_fills

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.labels)), self.labels]


class Space(Protocol):
    """The space in which a method runs PAM, and measures a row's closeness to a cluster."""

    forest: Forest

    @property
    def vectors(self) -> np.ndarray | None:
        """All that must be saved beside the forest."""

    def partition(self, n_clusters: int) -> Partition: ...

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Return the distances between fitted rows, by one measure for every k."""

    def place_fitted(self, partition: Partition) -> Placement: ...

    def locate(self, values: np.ndarray) -> Any:
        """Do the part of placing other filled rows that does not depend on k."""

    def place(self, partition: Partition, located: Any) -> Placement: ...


def matching_order(counts: np.ndarray) -> np.ndarray:
    """Order a cross-table's columns: the best match for each row in turn, then the rest by size."""
    matches = linear_sum_assignment(counts, maximize=True)[1]
    by_size = np.argsort(-counts.sum(axis=0), kind="stable")
    return np.concatenate([matches, by_size[~np.isin(by_size, matches)]])


def share_matched(counts: np.ndarray) -> float:
    """Return the share of a cross-table's rows on the best one-to-one matching of its groups."""
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def as_probabilities(closeness: np.ndarray) -> np.ndarray:
    """Scale each row to sum to 1."""
    closeness = np.maximum(closeness, 0).astype(float) + 1e-12
    return closeness / closeness.sum(axis=1, keepdims=True)
