"""The published method: PAM directly on the forest's dissimilarity."""

from functools import cached_property

import numpy as np

from rfviz import text
from rfviz.analysis.settings import Dissimilarity
from rfviz.core.cluster import pam
from rfviz.core.cluster.gower import gower
from rfviz.core.cluster.space import Partition, Placement, as_probabilities, routed
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import dissimilarity


class PublishedSpace:
    def __init__(self, forest: Forest, kind: Dissimilarity) -> None:
        self.forest = forest
        self.vectors: np.ndarray | None = None
        self._kind = kind
        self._built = np.empty(0, dtype=int)

    @cached_property
    def _matrix(self) -> np.ndarray:
        return dissimilarity(self.forest.proximity.dense(), self._kind)

    def partition(self, n_clusters: int) -> Partition:
        built = self._built = pam.build(self._matrix, n_clusters, self._built)
        medoids = pam.swap(self._matrix, built[:n_clusters])
        distances = self._matrix[medoids].T
        values = self.forest.features.values
        labels, settled_by = pam.break_ties(
            pam.nearest(distances),
            self.forest.proximity.times,
            lambda _: self._likeness(values, medoids),
        )
        cost = float(distances.min(axis=1).mean(dtype=float))
        return Partition(medoids, labels, cost, medoids, _tie_notes(settled_by))

    def distances(self, rows: np.ndarray) -> np.ndarray:
        return self._matrix[np.ix_(rows, rows)]

    def place_fitted(self, partition: Partition) -> Placement:
        members = partition.members
        to_others = self.forest.proximity.times(members) - members
        n_others = members.sum(axis=0) - members
        closeness = np.where(n_others > 0, to_others / np.maximum(n_others, 1), 0)
        return Placement(partition.labels, as_probabilities(closeness, partition.labels))

    def locate(self, values: np.ndarray) -> np.ndarray:
        return values  # the proximity to a medoid cannot be known before the medoid

    def place(self, partition: Partition, located: np.ndarray) -> Placement:
        proximity, fitted = self.forest.proximity, self.place_fitted(partition)
        weights = pam.mean_weights(partition.members)
        labels, probabilities = [], []
        for values, _, leaves in routed(self.forest, located):
            closeness = proximity.times(weights, leaves)
            candidates = pam.nearest(-proximity.to_rows(leaves, partition.medoids))
            for measure in (closeness, self._likeness(values, partition.medoids)):
                candidates = pam.narrow(candidates, measure)
            nearest, twins = candidates.argmax(axis=1), proximity.twins(leaves)
            labels.append(np.where(twins >= 0, fitted.labels[twins], nearest))
            shares = as_probabilities(closeness, nearest)
            probabilities.append(np.where(twins[:, None] >= 0, fitted.probabilities[twins], shares))
        return Placement(np.concatenate(labels), np.concatenate(probabilities))

    def _likeness(self, values: np.ndarray, medoids: np.ndarray) -> np.ndarray:
        features = self.forest.features
        return -gower(values, features.values[medoids], features)


def _tie_notes(settled_by: np.ndarray) -> tuple[str, ...]:
    notes = []
    if n_tied := int((settled_by == 0).sum()):
        notes.append(
            f"{text.count(n_tied, 'row')} had no single nearest medoid, and joined the cluster "
            "with the highest mean proximity."
        )
    if n_unreached := int((settled_by > 0).sum()):
        notes.append(
            f"{text.count(n_unreached, 'row')} could not be placed by proximity, and joined the "
            "medoid with the most similar values (Gower distance)."
        )
    return tuple(notes)
