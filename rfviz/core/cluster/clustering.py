"""A cluster for every row in use, and the merging of clusters into fewer. This is rfviz's own."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.space import Partition, Placement, as_probabilities
from rfviz.core.forest.growing import Forest
from rfviz.core.statistics import indicators


@dataclass(frozen=True, eq=False)
class Clustering(Placement):
    """The clusters of the rows in use. Labels count from 0; readers see them from 1."""

    partition: Partition  # the method's, before any splitting or merging
    part_labels: np.ndarray  # the fitted rows' parts, which are the clusters after splitting
    merged_into: np.ndarray  # per part, its cluster
    medoids: np.ndarray  # (k,) each cluster's most central row, among the rows in use
    split_from: tuple[int, ...] = ()  # for each part beyond the partition's, the one that it left
    carried: bool = False  # whether the merges were made on earlier clusters

    @classmethod
    def of(cls, placement: Placement, partition: Partition, forest: Forest) -> "Clustering":
        """Return the unmerged clusters. A refined one's medoid is its most central row."""
        published = forest.params.method == "published"
        centres = partition.medoids if published else _most_central(forest, partition.members)
        unmerged = np.arange(len(centres))
        medoids = forest.fitted[centres]
        labels = placement.labels
        return cls(labels, placement.probabilities, partition, partition.labels, unmerged, medoids)

    @property
    def k(self) -> int:
        return len(self.medoids)

    @property
    def n_parts(self) -> int:
        return len(self.merged_into)

    @property
    def k_asked(self) -> int:
        """The number of clusters before any splitting or merging."""
        return len(self.partition.medoids)

    @property
    def origins(self) -> np.ndarray:
        """For each part, the cluster of the method's own that it comes from."""
        origins = list(range(self.k_asked))
        for part in self.split_from:
            origins.append(origins[part])
        return np.array(origins)

    @property
    def is_merged(self) -> bool:
        return self.k < self.n_parts

    @property
    def is_edited(self) -> bool:
        return bool(self.split_from) or self.is_merged

    @property
    def fitted_labels(self) -> np.ndarray:
        """The labels of the rows that the forests were grown on."""
        return self.merged_into[self.part_labels]

    def parts_of(self, clusters: Sequence[int]) -> list[int]:
        return np.flatnonzero(np.isin(self.merged_into, clusters)).tolist()

    @property
    def parts_of_each(self) -> list[list[int]]:
        return [self.parts_of([i]) for i in range(self.k)]

    def ranking(self, row: int) -> list[int]:
        """Return the clusters, the row's own first, and then from the likeliest."""
        order = np.argsort(-self.probabilities[row], kind="stable").tolist()
        return sorted(order, key=lambda cluster: cluster != self.labels[row])

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def shares(self) -> np.ndarray:
        return self.sizes / len(self.labels)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the labels, under which the names and merges given to them are kept."""
        return hashlib.sha256(self.labels.astype("<i4").tobytes()).hexdigest()[:16]


def cluster(partitions: PartitionsByK, k: int, n_rows: int, others: Any) -> Clustering:
    """Place all the rows. `others` are those not fitted, if any, as the space located them."""
    space = partitions.space
    partition = partitions[k]
    whole = space.place_fitted(partition)
    if others is not None:
        is_fitted = np.isin(np.arange(n_rows), space.forest.fitted)
        whole = Placement.of_parts(is_fitted, whole, space.place(partition, others))
    return Clustering.of(whole, partition, space.forest)


def _most_central(forest: Forest, members: np.ndarray) -> np.ndarray:
    """Return, per cluster, the fitted row with the highest mean proximity to its members."""
    return np.where(members, forest.proximity.times(members), -1).argmax(axis=0)


def recentred(clustering: Clustering, forest: Forest) -> Clustering:
    """Choose medoids that do not rest on filled values, since rows filled alike make a heap."""
    doubted = clustering.resting_on_fills
    if forest.params.method == "published" or not doubted.any():
        return clustering
    members = indicators(clustering.fitted_labels, clustering.k)
    sound = members & ~doubted[forest.fitted, None]
    centres = _most_central(forest, np.where(sound.any(axis=0), sound, members))
    return replace(clustering, medoids=forest.fitted[centres])


def merge_placement(placement: Placement, parts: Clustering, merged_into: np.ndarray) -> Placement:
    """Give each row its merged cluster, with the summed probabilities of that one's parts.

    What was split keeps its share, and divides it as the method would among what it became.
    """
    if merged_into.max() + 1 == len(merged_into) == parts.k_asked:  # nothing was edited
        return placement
    probabilities = placement.probabilities.copy()
    for origin in set(parts.origins[parts.k_asked :]):
        kin = parts.origins == origin
        sizes = np.bincount(merged_into[kin], np.bincount(parts.part_labels)[kin])[merged_into[kin]]
        share = probabilities[:, kin].sum(axis=1, keepdims=True)
        closeness = probabilities[:, kin] / sizes**parts.partition.size_power
        probabilities[:, kin] = share * as_probabilities(closeness)
    summed = np.zeros((len(probabilities), merged_into.max() + 1))
    for part, target in enumerate(merged_into):
        summed[:, target] += probabilities[:, part]
    return Placement(merged_into[placement.labels], summed)


def merge(parts: Clustering, plan: Sequence[int], forest: Forest) -> Clustering:
    """Merge each cluster `i` into cluster `plan[i]`. One that stays alone keeps its medoid."""
    merged_into = np.array(plan)
    placement = merge_placement(parts, parts, merged_into)
    centres = parts.medoids[np.unique(merged_into, return_index=True)[1]]
    if (joined := np.bincount(merged_into) > 1).any():
        members = indicators(merged_into[parts.part_labels])[:, joined]
        centres[joined] = forest.fitted[_most_central(forest, members)]
    return replace(
        parts,
        labels=placement.labels,
        probabilities=placement.probabilities,
        merged_into=merged_into,
        medoids=centres,
    )
