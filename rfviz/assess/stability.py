"""Does each cluster come back when the rows are resampled and the forests regrown?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.splitting import split_of
from rfviz.core.forest.growing import Forest
from rfviz.core.methods import LabelsByK, labels_by_k, regrow
from rfviz.core.parallel import in_threads
from rfviz.core.params import Dissimilarity
from rfviz.core.scaling import sample_by_cluster, sample_rows
from rfviz.core.statistics import cross_table, jaccard

N_RESAMPLES = 8
ROW_SHARE = 0.8
RESAMPLED_ROWS = 2_000
MAX_FORESTS = {"refined": 3, "published": 5}
MAX_TREES = 100
STABLE = 0.75  # mean Jaccard overlap
DOUBTFUL = 0.6  # under this, a cluster has dissolved


@dataclass(frozen=True, eq=False)
class Resample:
    rows: np.ndarray  # positions among the fitted rows
    labels: LabelsByK


def resample(
    forest: Forest,
    dissimilarity: Dissimilarity,
    ks: Sequence[int],
    rng: np.random.Generator,
    sites: SiteGroups | None,
    islands: np.ndarray,
    like: Clustering | None = None,
) -> list[Resample]:
    """Cluster subsets of the rows anew. A bootstrap would make a row its own nearest neighbour.

    A long table's subsets are thinned, but not its small `islands`, which would then be lost.
    With clusters to be `like`, their splits are repeated on the counterparts.
    """
    n_rows = len(forest.fitted)
    params = forest.params
    n_forests = min(params.n_forests, MAX_FORESTS[params.method])
    params = replace(params, n_forests=n_forests, n_trees=min(params.n_trees, MAX_TREES))

    def one(rng: np.random.Generator) -> Resample:
        if sites:  # a site's other rows would bring it back whatever was left out
            rows = sites.of(forest.fitted).some(ROW_SHARE, rng)
        else:
            rows = sample_rows(n_rows, round(ROW_SHARE * n_rows), rng)
        if len(rows) > RESAMPLED_ROWS:
            rows = rows[sample_by_cluster(islands[rows], RESAMPLED_ROWS, rng)]
        regrown = regrow(forest, rows, params, rng)
        by_k = labels_by_k(regrown, dissimilarity, ks)
        if like and like.k_asked in by_k:
            labels = _split_like(regrown, by_k[like.k_asked], like, rows, dissimilarity)
            by_k[like.n_parts] = labels
        return Resample(rows, by_k)

    return progress.each("Checking the stability", one, rng.spawn(N_RESAMPLES), in_threads)


def _split_like(
    forest: Forest, labels: np.ndarray, like: Clustering, rows: np.ndarray, kind: Dissimilarity
) -> np.ndarray:
    """Split, in turn, the cluster that best matches each one that the analyst split."""
    for new, old in enumerate(like.split_from, like.k_asked):
        family = {old}
        for later, origin in enumerate(like.split_from[new - like.k_asked :], new):
            family |= {later} if origin in family else set()
        inside = np.isin(like.part_labels[rows], list(family)).astype(int)
        match = int(jaccard(cross_table(inside, labels, 2))[1].argmax())
        if split := split_of(forest, labels, match, kind):
            labels = split.relabelled(labels)
    return labels


def merged_like(other: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Merge the `other` clusters as the analyst would: each into the one that holds most of it."""
    return cross_table(labels, other).argmax(axis=0)[other]


def mean_jaccard(
    resamples: list[Resample], parts: np.ndarray, merged_into: np.ndarray | None = None
) -> np.ndarray:
    """Return each cluster's mean Jaccard overlap with its best counterpart; 0 if never drawn.

    `parts` are the fitted rows' labels before merging.
    """
    n_parts = parts.max() + 1
    labels = parts if merged_into is None else merged_into[parts]
    k = labels.max() + 1
    totals, counts = np.zeros((2, k))
    for one in resamples:
        if n_parts not in one.labels:
            continue
        original = labels[one.rows]
        regrown = one.labels[n_parts]
        both = cross_table(original, merged_like(regrown, original) if k < n_parts else regrown, k)
        totals += jaccard(both).max(axis=1)
        counts += both.any(axis=1)
    return totals / np.maximum(counts, 1)


def stability_of(resamples: list[Resample], clustering: Clustering) -> np.ndarray:
    """Return each cluster's stability. One that no split has cut keeps what it had before."""
    merged_into = clustering.merged_into
    overlaps = mean_jaccard(resamples, clustering.part_labels, merged_into)
    if clustering.split_from:
        clusters, plan = np.unique(merged_into[: clustering.k_asked], return_inverse=True)
        before = mean_jaccard(resamples, clustering.partition.labels, plan)
        homes = merged_into[clustering.origins]
        has_left = homes != merged_into
        is_whole = ~np.isin(clusters, [homes[has_left], merged_into[has_left]])
        overlaps[clusters[is_whole]] = before[is_whole]
    return overlaps
