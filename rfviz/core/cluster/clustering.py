"""A cluster for every row in use, and the merging of clusters into fewer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.space import Partition, Placement, as_probabilities
from rfviz.core.forest.growing import Forest


@dataclass(frozen=True, eq=False)
class Clustering(Placement):
    """In the order of the rows in use. Labels count from 0; readers see them from 1."""

    partition: Partition  # PAM's, before any merging
    merged_into: np.ndarray  # per cluster of the partition, the cluster that it is part of
    medoids: np.ndarray  # (k,) each cluster's most central row, among the rows in use
    carried: bool = False  # whether the merges were made on earlier clusters

    @classmethod
    def of(cls, placement: Placement, partition: Partition, forest: Forest) -> "Clustering":
        """A refined cluster is made of pieces, and none of their medoids need be central in it."""
        published = forest.params.method == "published"
        centres = partition.medoids if published else _most_central(forest, partition.members)
        unmerged = np.arange(len(centres))
        return cls(
            placement.labels, placement.probabilities, partition, unmerged, forest.fitted[centres]
        )

    @property
    def k(self) -> int:
        return len(self.medoids)

    @property
    def n_parts(self) -> int:
        return len(self.merged_into)

    @property
    def fitted_labels(self) -> np.ndarray:
        """Of the rows that the forests were grown on."""
        return self.merged_into[self.partition.labels]

    def parts_of(self, clusters: Sequence[int]) -> list[int]:
        return np.flatnonzero(np.isin(self.merged_into, clusters)).tolist()

    @property
    def parts_of_each(self) -> list[list[int]]:
        return [self.parts_of([i]) for i in range(self.k)]

    def ranking(self, row: int) -> list[int]:
        """The clusters from the row's own to its least likely."""
        return np.argsort(-self.probabilities[row], kind="stable").tolist()

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def shares(self) -> np.ndarray:
        return self.sizes / len(self.labels)

    @cached_property
    def fingerprint(self) -> str:
        """Names and merges are kept under this, so they belong to the partition given them."""
        return hashlib.sha256(self.labels.astype("<i4").tobytes()).hexdigest()[:16]


def cluster(partitions: PartitionsByK, k: int, n_rows: int, others: Any) -> Clustering:
    """`others` is what the space located for the rows that were not fitted, if there are any."""
    partition, fitted = partitions[k], partitions.space.forest.fitted
    placement = partitions.space.place_fitted(partition)
    labels, probabilities = np.empty(n_rows, dtype=int), np.empty((n_rows, k))
    labels[fitted], probabilities[fitted] = placement.labels, placement.probabilities
    if others is not None:
        rest = np.delete(np.arange(n_rows), fitted)
        placement = partitions.space.place(partition, others)
        labels[rest], probabilities[rest] = placement.labels, placement.probabilities
    return Clustering.of(Placement(labels, probabilities), partition, partitions.space.forest)


def _most_central(forest: Forest, members: np.ndarray) -> np.ndarray:
    """Per cluster, the fitted row with the highest mean proximity to its members."""
    return np.where(members, forest.proximity.times(members), -1).argmax(axis=0)


def recentred(clustering: Clustering, forest: Forest) -> Clustering:
    """Rows that were filled alike make a dense heap, but none of them is typical of a cluster."""
    doubted = clustering.resting_on_fills
    if forest.params.method == "published" or not doubted.any():
        return clustering
    members = clustering.fitted_labels[:, None] == np.arange(clustering.k)
    sound = members & ~doubted[forest.fitted, None]
    centres = _most_central(forest, np.where(sound.any(axis=0), sound, members))
    return replace(clustering, medoids=forest.fitted[centres])


def merge_placement(placement: Placement, merged_into: np.ndarray) -> Placement:
    if merged_into.max() + 1 == len(merged_into):
        return placement
    labels = merged_into[placement.labels]
    summed = np.zeros((len(labels), merged_into.max() + 1))
    for part, target in enumerate(merged_into):
        summed[:, target] += placement.probabilities[:, part]
    return Placement(labels, as_probabilities(summed, labels))


def merge(parts: Clustering, plan: Sequence[int], forest: Forest) -> Clustering:
    merged_into = np.array(plan)
    placement = merge_placement(parts, merged_into)
    members = merged_into[parts.partition.labels, None] == np.arange(merged_into.max() + 1)
    centres = forest.fitted[_most_central(forest, members)]
    whole = np.bincount(merged_into) == 1
    centres[whole] = parts.medoids[np.unique(merged_into, return_index=True)[1]][whole]
    return replace(
        parts,
        labels=placement.labels,
        probabilities=placement.probabilities,
        merged_into=merged_into,
        medoids=centres,
    )
