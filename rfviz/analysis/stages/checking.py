"""Whether the clusters hold."""

import numpy as np
from numpy.random import Generator

from rfviz.analysis.staging import Lazy, stage, stage_with_stream
from rfviz.assess import doubts
from rfviz.assess.drivers import ConfounderInputs, find_drivers
from rfviz.assess.stability import Resample, mean_jaccard, resample, stability_of
from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.assess.structure.suggestion import Scan
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.forest.growing import Forest
from rfviz.core.params import Dissimilarity
from rfviz.table.features import Features


@stage
def silhouettes(partitions: PartitionsByK, clustering: Clustering) -> np.ndarray:
    return partitions.silhouettes(clustering.fitted_labels)


@stage
def resamples(
    forest: Forest,
    spectral: RefinedSpace,
    site_groups: SiteGroups | None,
    compared_ks: range,
    *,
    dissimilarity: Dissimilarity,
    rng: Generator,
) -> list[Resample]:
    return resample(forest, dissimilarity, compared_ks, rng, site_groups, spectral.islands)


@stage_with_stream("resamples")
def resamples_at_k(
    resamples: Lazy[list[Resample]],
    forest: Forest,
    spectral: RefinedSpace,
    site_groups: SiteGroups | None,
    divided: Clustering,
    compared_ks: range,
    *,
    dissimilarity: Dissimilarity,
    rng: Generator,
) -> list[Resample]:
    """Return the same subsets, cut only into the chosen number of clusters, which is quicker."""
    k = divided.k_asked
    if k in compared_ks and not divided.split_from and resamples.is_ready():
        known = resamples.get()
        return [Resample(one.rows, {k: one.labels[k]} if k in one.labels else {}) for one in known]
    return resample(forest, dissimilarity, [k], rng, site_groups, spectral.islands, divided)


@stage
def stability(resamples_at_k: list[Resample], clustering: Clustering) -> np.ndarray:
    return stability_of(resamples_at_k, clustering)


@stage
def stability_by_k(resamples: list[Resample], scan: Scan) -> dict[int, np.ndarray]:
    """Return each cluster's stability, for each k."""
    return {k: mean_jaccard(resamples, parts) for k, parts in scan.labels.items()}


doubtful_rows = stage(doubts.doubtful_rows)


@stage
def filled_shares(shaping: Features, clustering: Clustering) -> np.ndarray:
    """Return the share of each cluster's cells that were filled."""
    return np.bincount(clustering.labels, shaping.missing.mean(axis=1)) / clustering.sizes


confounder_inputs = stage(ConfounderInputs, "confounder_inputs")
drivers = stage(find_drivers, "drivers")  # anything dull that the clusters merely follow
