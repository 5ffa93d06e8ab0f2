"""Classical multidimensional scaling of the proximity, as in Shi and Horvath (2006)."""

import numpy as np

from rfviz.core.eigen import leading
from rfviz.core.forest.growing import Forest
from rfviz.core.maps.layout import Map


def mds_map(forest: Forest) -> Map:
    """Scale `sqrt(1 - q)`, whose inner products are the centred Q, halved."""
    proximity = forest.proximity
    n_rows = proximity.n_rows
    degree = float(proximity.times(np.ones(n_rows)).mean())  # about the largest eigenvalue

    def centred(vectors: np.ndarray) -> np.ndarray:
        product = proximity.times(vectors - vectors.mean(axis=0))
        return (product - product.mean(axis=0)) / degree

    # Two spare vectors make the third converge sooner.
    values, vectors = leading(centred, n_rows, 5, "Drawing the map")
    values = np.maximum(values[:3], 0) * degree / 2
    total = max((n_rows - degree) / 2, 1e-9)
    # The solver leaves identical rows a hair apart.
    coordinates = vectors[proximity.twins(proximity.leaves), :3] * np.sqrt(values)
    return Map("Classical MDS", forest.fitted, coordinates, values / total)
