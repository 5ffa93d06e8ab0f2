"""The space in which each method runs PAM."""

from collections.abc import Iterable

import numpy as np

from rfviz.analysis.settings import Dissimilarity
from rfviz.core.cluster.published import PublishedSpace
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.cluster.space import Space
from rfviz.core.forest.growing import Forest

LabelsByK = dict[int, np.ndarray]


def space_of(
    forest: Forest, dissimilarity: Dissimilarity, vectors: np.ndarray | None = None
) -> Space:
    if forest.recipe.method == "refined":
        return RefinedSpace(forest, vectors)
    return PublishedSpace(forest, dissimilarity)


def labels_by_k(forest: Forest, dissimilarity: Dissimilarity, ks: Iterable[int]) -> LabelsByK:
    """The fitted rows' labels for each k that the rows allow."""
    space = space_of(forest, dissimilarity)
    return {k: space.partition(k).labels for k in ks if k < forest.proximity.n_distinct}
