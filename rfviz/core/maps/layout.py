"""Where the rows lie on a map, whichever method placed them. This is rfviz's own."""

from dataclasses import dataclass, replace

import numpy as np

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.scaling import sample_by_cluster


@dataclass(frozen=True, eq=False)
class Map:
    name: str
    rows: np.ndarray  # positions among the rows in use
    coordinates: np.ndarray  # (len(rows), 2 or 3)
    axis_shares: np.ndarray  # of the squared dissimilarity, per MDS axis; empty for UMAP

    def share(self, n_axes: int) -> float:
        return float(self.axis_shares[:n_axes].sum())

    def thinned(self, clustering: Clustering, most: int) -> "Map":
        """Return a copy with about `most` rows at most, the medoids among them."""
        kept = sample_by_cluster(clustering.labels[self.rows], most, np.random.default_rng(0))
        kept = np.union1d(kept, np.flatnonzero(np.isin(self.rows, clustering.medoids)))
        return replace(self, rows=self.rows[kept], coordinates=self.coordinates[kept])
