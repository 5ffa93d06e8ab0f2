"""Rows that the analyst picked out by eye, and the splits that come closest to them."""

from dataclasses import dataclass

import numpy as np

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.splitting import Splitter
from rfviz.core.statistics import cross_table

MOST_SPLITS = 5  # enough to reach a thirtieth of a cluster by halving
WORTH_A_SPLIT = 0.03  # of Jaccard overlap; for less, the simpler cut is kept


@dataclass(frozen=True, eq=False)
class Picked:
    """Masks over the rows in use."""

    rows: np.ndarray
    among: np.ndarray  # those that could have been picked, since a picture may draw a sample

    @classmethod
    def of(cls, rows: np.ndarray) -> "Picked":
        return cls(rows, np.ones_like(rows))

    @property
    def sides(self) -> np.ndarray:
        """0 for a picked row, 1 for one that was passed over, and -1 for the others."""
        return np.select([self.rows, self.among], [0, 1], -1)

    def counts(self, labels: np.ndarray) -> np.ndarray:
        """Return how many of each cluster's rows are picked, and how many were passed over."""
        return cross_table(self.sides[self.among], labels[self.among], 2, labels.max() + 1)

    def clusters(self, labels: np.ndarray) -> list[int]:
        """Return the clusters that make up exactly these rows, or none if there are no such."""
        inside, outside = self.counts(labels)
        return [] if outside[inside > 0].any() else np.flatnonzero(inside).tolist()


@dataclass(frozen=True)
class Isolation:
    splits: tuple[int, ...]  # the parts to split, in turn
    parts: list[int]  # those that then make up the new cluster
    overlap: float  # of that cluster and the picked rows (Jaccard)


def isolation(
    picked: Picked, clustering: Clustering, fitted_rows: np.ndarray, splitter: Splitter
) -> Isolation:
    """Split the most mixed part again and again, and stop where whole parts fit the rows best."""
    fitted = Picked(picked.rows[fitted_rows], picked.among[fitted_rows])
    labels = clustering.part_labels
    splits: tuple[int, ...] = ()
    best = Isolation(splits, [], 0.0)
    while True:
        inside, outside = fitted.counts(labels)
        mostly = inside > outside
        overlap = inside[mostly].sum() / max(inside.sum() + outside[mostly].sum(), 1)
        if overlap > best.overlap + WORTH_A_SPLIT:
            best = Isolation(splits, np.flatnonzero(mostly).tolist(), float(overlap))
        if len(splits) == MOST_SPLITS or best.overlap >= 1 - WORTH_A_SPLIT:
            return best
        part = int(np.minimum(inside, outside).argmax())
        if not (split := splitter(labels, part)):
            return best
        splits += (part,)
        labels = split.relabelled(labels)
