"""Does each cluster come back when the rows are resampled and the forests regrown?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfviz.assess.agreement import merged_like
from rfviz.assess.structure.clumps import Clumps
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.forest.growing import Forest
from rfviz.core.methods import LabelsByK, labels_by_k, regrow
from rfviz.core.parallel import in_threads
from rfviz.core.params import Dissimilarity
from rfviz.core.scaling import sample_rows
from rfviz.core.statistics import cross_table, jaccard

N_RESAMPLES = 8
ROW_SHARE = 0.8
RESAMPLED_ROWS = 2_000
MAX_FORESTS, MAX_TREES = {"refined": 3, "published": 5}, 100
STABLE, DOUBTFUL = 0.75, 0.6
MEANING = "Stability, from 0 to 1, is how much of a cluster is found again on part of the rows."


@dataclass(frozen=True, eq=False)
class Resample:
    rows: np.ndarray  # positions among the fitted rows
    labels: LabelsByK


def resample(
    forest: Forest,
    dissimilarity: Dissimilarity,
    ks: Sequence[int],
    rng: np.random.Generator,
    clumps: Clumps | None = None,
) -> list[Resample]:
    """Without replacement: a row drawn twice would be its own nearest neighbour."""
    n_rows, params = len(forest.fitted), forest.params
    n_forests = min(params.n_forests, MAX_FORESTS[params.method])
    params = replace(params, n_forests=n_forests, n_trees=min(params.n_trees, MAX_TREES))

    def one(rng: np.random.Generator) -> Resample:
        if clumps:  # a site's other rows would bring it back whatever was left out
            rows = clumps.of(forest.fitted).some(ROW_SHARE, rng)
            rows = rows[sample_rows(len(rows), RESAMPLED_ROWS, rng)]
        else:
            rows = sample_rows(n_rows, min(round(ROW_SHARE * n_rows), RESAMPLED_ROWS), rng)
        regrown = regrow(forest, rows, params, rng)
        return Resample(rows, labels_by_k(regrown, dissimilarity, ks))

    return progress.each("Checking the stability", one, rng.spawn(N_RESAMPLES), in_threads)


def stability(
    resamples: list[Resample], parts: np.ndarray, merged_into: np.ndarray | None = None
) -> np.ndarray:
    """Per cluster, the mean Jaccard overlap with its best counterpart; 0 if it never appears.

    `parts` are the fitted rows' labels before merging.
    """
    n_parts = parts.max() + 1
    labels = parts if merged_into is None else merged_into[parts]
    k = labels.max() + 1
    totals, counts = np.zeros(k), np.zeros(k)
    for one in resamples:
        if n_parts not in one.labels:
            continue
        ours, theirs = labels[one.rows], one.labels[n_parts]
        both = cross_table(ours, merged_like(theirs, ours) if k < n_parts else theirs, k)
        totals += jaccard(both).max(axis=1)
        counts += both.any(axis=1)
    return totals / np.maximum(counts, 1)


def of_clustering(resamples: list[Resample], clustering: Clustering) -> np.ndarray:
    return stability(resamples, clustering.partition.labels, clustering.merged_into)


def by_k(resamples: list[Resample], labels: LabelsByK) -> pd.Series:
    """The least stable cluster's overlap, for each k."""
    return pd.Series({k: stability(resamples, parts).min() for k, parts in labels.items()})


def with_figure(overlap: float) -> str:
    return f"{in_words(overlap)} ({overlap:.2f})"


def in_words(overlap: float) -> str:
    overlap = round(overlap, 2)  # as it is printed
    return "stable" if overlap >= STABLE else "uncertain" if overlap >= DOUBTFUL else "unstable"
