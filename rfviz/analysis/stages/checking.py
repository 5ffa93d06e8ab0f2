"""Whether the clusters hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from rfviz.analysis.settings import most_compared
from rfviz.analysis.staging import Lazy, stage, stage_with_stream
from rfviz.assess import doubts
from rfviz.assess.drivers import ConfounderInputs, Drivers, find_drivers
from rfviz.assess.rivals import Agreement, Rival, agreement, try_rivals
from rfviz.assess.scan import Scan
from rfviz.assess.stability import Resample, mean_jaccard, resample
from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.assess.structure.suggestion import Suggestion
from rfviz.assess.structure.verdict import Structure
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.forest.growing import Forest
from rfviz.core.impute.imputation import Imputation
from rfviz.core.methods import LabelsByK
from rfviz.core.params import Dissimilarity
from rfviz.present.wording.doubts import uncertain_sizes
from rfviz.table.features import Features
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits


@stage
def silhouettes(partitions: PartitionsByK, clustering: Clustering) -> np.ndarray:
    return partitions.silhouettes(clustering.fitted_labels)


@stage
def direct(partitions: PartitionsByK, clustering: Clustering) -> Agreement:
    """Compare merged clusters with asking for their number directly."""
    k = clustering.k
    return agreement(clustering.fitted_labels, partitions[k].labels, k)


@stage
def resamples(
    forest: Forest,
    site_groups: SiteGroups | None,
    *,
    dissimilarity: Dissimilarity,
    max_k: int | None,
    rng: Generator,
) -> list[Resample]:
    ks = range(2, most_compared(max_k) + 1)
    return resample(forest, dissimilarity, ks, rng, site_groups)


@stage_with_stream("resamples")
def resamples_at_k(
    resamples: Lazy[list[Resample]],
    forest: Forest,
    site_groups: SiteGroups | None,
    suggestion: Lazy[Suggestion],
    *,
    n_clusters: int | None,
    dissimilarity: Dissimilarity,
    max_k: int | None,
    rng: Generator,
) -> list[Resample]:
    """Return the same subsets, cut only into the chosen number of clusters, which is quicker."""
    k = n_clusters or suggestion.get().k
    if k <= most_compared(max_k) and resamples.is_ready():
        known = resamples.get()
        return [Resample(one.rows, {k: one.labels[k]} if k in one.labels else {}) for one in known]
    return resample(forest, dissimilarity, [k], rng, site_groups)


@stage
def stability(resamples_at_k: list[Resample], clustering: Clustering) -> np.ndarray:
    return mean_jaccard(resamples_at_k, clustering.partition.labels, clustering.merged_into)


@stage
def stability_by_k(resamples: list[Resample], scan: Scan) -> pd.Series:
    """Return the least stable cluster's overlap, for each k."""
    return pd.Series({k: mean_jaccard(resamples, parts).min() for k, parts in scan.labels.items()})


@stage
def rivals(
    forest: Forest,
    imputation: Imputation[Features],
    shaping: Features,
    *,
    dissimilarity: Dissimilarity,
    max_k: int | None,
    rng: Generator,
) -> dict[Rival, LabelsByK]:
    ks = range(2, most_compared(max_k) + 1)
    return try_rivals(forest, imputation, shaping, dissimilarity, ks, rng)


@stage
def doubtful_rows(forest: Forest, clustering: Clustering, *, rng: Generator) -> doubts.DoubtfulRows:
    return doubts.doubtful_rows(forest, clustering, rng)


@dataclass(frozen=True, eq=False)
class FilledShares:
    shares: np.ndarray  # (k,) of each cluster's cells
    notes: tuple[str, ...]


@stage
def filled_shares(shaping: Features, clustering: Clustering) -> FilledShares:
    shares = np.bincount(clustering.labels, shaping.missing.mean(axis=1)) / clustering.sizes
    return FilledShares(shares, uncertain_sizes(clustering))


@stage
def drivers(
    prepared: Table,
    selection: Selection,
    shaping: Features,
    clustering: Clustering,
    structure: Structure,
    visits: Visits,
    adjustment: Adjustment,
    field: FieldChoice,
) -> Drivers:
    inputs = ConfounderInputs(
        prepared,
        selection,
        shaping,
        clustering.labels,
        visits,
        adjustment,
        has_groups=structure.verdict == "groups",
        compares_sites=field.rules.compares_sites,
    )
    return find_drivers(inputs)
