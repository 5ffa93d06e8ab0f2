"""A cluster for every row in use, and the merging of clusters into fewer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rfviz import text
from rfviz.core.cluster.ladder import Ladder
from rfviz.core.cluster.space import Partition, Placement, as_probabilities
from rfviz.core.forest.growing import Forest
from rfviz.errors import InputError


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
        published = forest.recipe.method == "published"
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

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.partition.notes)
        for i in np.flatnonzero(np.bincount(self.merged_into) > 1):
            parts = text.listing(str(part + 1) for part in np.flatnonzero(self.merged_into == i))
            notes.append(f"Cluster {i + 1} was made by merging {parts} of {self.n_parts} clusters.")
        if self.carried and self.k < self.n_parts:
            notes.append("Your merges were carried over, as the clusters are nearly the same.")
        if len(lone := np.flatnonzero(self.sizes == 1)):
            numbers = text.listing(str(i + 1) for i in lone)
            notes.append(
                f"Cluster {numbers} is a single row: an outlier, not a segment."
                if len(lone) == 1
                else f"Clusters {numbers} are single rows: outliers, not segments."
            )
        return (*notes, *self.remark_notes)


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
    return Clustering.of(Placement(labels, probabilities), partition, ladder.space.forest)


def _most_central(forest: Forest, members: np.ndarray) -> np.ndarray:
    """Per cluster, the fitted row with the highest mean proximity to its members."""
    return np.where(members, forest.proximity.times(members), -1).argmax(axis=0)


def recentred(clustering: Clustering, forest: Forest) -> Clustering:
    """Rows that were filled alike make a dense heap, but none of them is typical of a cluster."""
    doubted = clustering.resting_on_fills
    if forest.recipe.method == "published" or not doubted.any():
        return clustering
    members = clustering.fitted_labels[:, None] == np.arange(clustering.k)
    sound = members & ~doubted[forest.fitted, None]
    centres = _most_central(forest, np.where(sound.any(axis=0), sound, members))
    return replace(clustering, medoids=forest.fitted[centres])


def merge_plan(n_parts: int, sets: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """Where each cluster goes when the clusters of each set, counted from 0, become one."""
    target = np.arange(n_parts)
    for parts in sets:
        if not all(0 <= part < n_parts for part in parts):
            raise InputError(f"Only clusters 1 to {n_parts} can be merged.")
        joined = np.isin(target, target[list(parts)])
        target[joined] = target[joined].min()
    plan = np.unique(target, return_inverse=True)[1]
    if not plan.any():
        raise InputError("Merging all the clusters would leave only one. Keep at least two.")
    return tuple(plan.tolist())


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
