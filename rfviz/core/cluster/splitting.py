"""Cutting one cluster in two, by the same method on its own rows and the same trees.

The larger half keeps the cluster's number, and the other gets the next. This is rfviz's own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.space import Partition, Placement, Space, as_probabilities
from rfviz.core.errors import TooFewRowsError
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import Proximity
from rfviz.core.methods import space_of
from rfviz.core.params import Dissimilarity

FEWEST_DISTINCT = 4  # rows in a cluster that can be split
REMEMBERED = 12


@dataclass(frozen=True, eq=False)
class Split:
    cluster: int
    space: Space  # of the cluster's fitted rows alone
    halves: Partition

    def relabelled(self, labels: np.ndarray) -> np.ndarray:
        """Return the fitted rows' labels after the split, given those before it."""
        result = labels.copy()
        result[labels == self.cluster] = np.where(
            self.halves.labels, labels.max() + 1, self.cluster
        )
        return result

    def applied(self, placement: Placement, within: Placement) -> Placement:
        """Divide the cluster's rows as `within` does. The others' share of it goes by size.

        Its share is divided by summed proximity, which adds up whatever is split or merged next.
        `merge_placement` then allows for the sizes.
        """
        inside = placement.labels == self.cluster
        labels = placement.labels.copy()
        labels[inside] = np.where(within.labels, placement.probabilities.shape[1], self.cluster)
        shares = np.tile(self.halves.members.mean(axis=0), (len(labels), 1))
        shares[inside] = as_probabilities(
            within.probabilities * shares[:1] ** self.halves.size_power
        )
        kept, new = (placement.probabilities[:, [self.cluster]] * shares).T
        probabilities = np.column_stack([placement.probabilities, new])
        probabilities[:, self.cluster] = kept
        return Placement(labels, probabilities)

    def place(self, values: np.ndarray) -> Placement:
        """Give other filled rows of the cluster to its halves."""
        if not len(values):
            return Placement(np.zeros(0, int), np.zeros((0, 2)))
        return self.space.place(self.halves, self.space.locate(values))


def among(forest: Forest, members: np.ndarray) -> Forest:
    """Return the same trees, with only these of the fitted rows."""
    return replace(
        forest.of_rows(np.flatnonzero(members)),
        proximity=Proximity(forest.proximity.leaves[members]),
    )


def split_of(
    forest: Forest, labels: np.ndarray, cluster: int, dissimilarity: Dissimilarity
) -> Split | None:
    """Return the halves of a cluster of the fitted rows, or None if they are too few or alike."""
    own = among(forest, labels == cluster)
    if own.proximity.n_distinct < FEWEST_DISTINCT:
        return None
    space = space_of(own, dissimilarity)
    try:
        halves = space.partition(2)
    except TooFewRowsError:  # they meet no other in any tree, and so all lie at one point
        return None
    by_size = np.argsort(-np.bincount(halves.labels), kind="stable")
    return Split(cluster, space, halves.renumbered(by_size))


class Splitter:
    """Gives `split_of`, and remembers the latest, since each new split asks for those before it."""

    def __init__(self, forest: Forest, dissimilarity: Dissimilarity) -> None:
        @lru_cache(REMEMBERED)
        def halved(members: bytes) -> Split | None:
            return split_of(forest, np.frombuffer(members, bool), True, dissimilarity)

        self._halved = halved

    def __call__(self, labels: np.ndarray, cluster: int) -> Split | None:
        split = self._halved((labels == cluster).tobytes())
        return split and replace(split, cluster=cluster)


def divide(
    parts: Clustering, splits: Sequence[Split], forest: Forest, values: np.ndarray
) -> Clustering:
    """Apply the splits in turn to all the rows in use, whose filled `values` are given."""
    for split in splits:
        rows = np.flatnonzero(parts.labels == split.cluster)
        is_fitted = np.isin(rows, forest.fitted)
        within = Placement.of_parts(
            is_fitted, split.space.place_fitted(split.halves), split.place(values[rows[~is_fitted]])
        )
        placed = split.applied(parts, within)
        halves = Clustering.of(within, split.halves, split.space.forest)
        medoids = np.append(parts.medoids, halves.medoids[1])
        medoids[split.cluster] = halves.medoids[0]
        parts = replace(
            parts,
            labels=placed.labels,
            probabilities=placed.probabilities,
            part_labels=placed.labels[forest.fitted],
            merged_into=np.arange(len(medoids)),
            medoids=medoids,
            split_from=(*parts.split_from, split.cluster),
        )
    return parts
