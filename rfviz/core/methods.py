"""The choice between the published method and the refined one, which is rfviz's own."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rfviz.core import published
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.cluster.space import Space
from rfviz.core.dataset import Dataset, Guide
from rfviz.core.forest.growing import Forest, TrainingData, grow_guided, grow_refined
from rfviz.core.params import Dissimilarity, ForestParams

LabelsByK = dict[int, np.ndarray]


def grow(
    data: Dataset,
    params: ForestParams,
    rng: np.random.Generator,
    guide: Guide | None = None,
    outliers: Sequence[int] = (),
) -> Forest:
    """Grow the forests on the filled `data`, or on a sample if it has too many rows.

    The refined method leaves out the gross `outliers`. The published trees see only ranks.
    """
    left_out = outliers if params.method == "refined" else ()
    return _grow(TrainingData.of(data, params, rng, guide, left_out), rng)


def regrow(
    forest: Forest, rows: np.ndarray, params: ForestParams, rng: np.random.Generator
) -> Forest:
    """Grow forests on some of the fitted rows, with the columns on the same scales."""
    return _grow(replace(forest.of_rows(rows), params=params), rng)


def _grow(training: TrainingData, rng: np.random.Generator) -> Forest:
    if training.guide:
        return grow_guided(training, rng)
    if training.params.method == "published":
        return published.grow_forests(training, rng)
    return grow_refined(training, rng)


def space_of(
    forest: Forest, dissimilarity: Dissimilarity, vectors: np.ndarray | None = None
) -> Space:
    """Return the space in which the forest's method runs PAM; `vectors` are saved eigenvectors."""
    if forest.params.method == "refined":
        return RefinedSpace(forest, vectors)
    return published.PublishedSpace(forest, dissimilarity)


def labels_by_k(forest: Forest, dissimilarity: Dissimilarity, ks: Iterable[int]) -> LabelsByK:
    """Return the fitted rows' labels for each k that the rows allow."""
    space = space_of(forest, dissimilarity)
    return {k: space.partition(k).labels for k in ks if k < forest.proximity.n_distinct}
