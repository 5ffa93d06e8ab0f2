"""Whether the clusters hold."""

import numpy as np
import pandas as pd

from rfviz.analysis.settings import most_compared
from rfviz.analysis.stages.filling import imputation
from rfviz.analysis.stages.grouping import clumps, clustering, ladder, scan, structure, suggestion
from rfviz.analysis.stages.growing import forest
from rfviz.analysis.stages.reading import (
    adjustment,
    features,
    field,
    labels,
    prepared,
    selection,
    visits,
)
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess import doubts
from rfviz.assess.drivers import Drivers, Scene, find_drivers
from rfviz.assess.rivals import Rival, try_rivals
from rfviz.assess.stability import Resample, by_k, of_clustering, resample
from rfviz.core.cluster.agreement import Agreement, agreement
from rfviz.core.cluster.methods import LabelsByK


@stage(ladder, clustering)
def silhouettes(given: Inputs) -> np.ndarray:
    return given[ladder].silhouettes(given[clustering].fitted_labels)


@stage(ladder, clustering)
def direct(given: Inputs) -> Agreement:
    """Merged clusters against asking for their number directly."""
    k = given[clustering].k
    return agreement(given[clustering].fitted_labels, given[ladder][k].labels, k)


@stage(forest, clumps, "dissimilarity", "max_k", "seed")
def resamples(given: Inputs) -> list[Resample]:
    ks = range(2, most_compared(given.settings.max_k) + 1)
    return resample(given[forest], given.settings.dissimilarity, ks, given.rng(), given[clumps])


@stage(resamples, forest, clumps, suggestion, "n_clusters", "dissimilarity", "max_k", "seed")
def resamples_at_k(given: Inputs) -> list[Resample]:
    """The same subsets, cut only into the chosen number of clusters, which is quicker."""
    k = given.settings.n_clusters or given[suggestion].k
    if k <= most_compared(given.settings.max_k) and (known := given.if_ready(resamples)):
        return [Resample(one.rows, {k: one.labels[k]} if k in one.labels else {}) for one in known]
    rng = given.rng(like=resamples)
    return resample(given[forest], given.settings.dissimilarity, [k], rng, given[clumps])


@stage(resamples_at_k, clustering)
def stability(given: Inputs) -> np.ndarray:
    return of_clustering(given[resamples_at_k], given[clustering])


@stage(resamples, scan)
def stability_by_k(given: Inputs) -> pd.Series:
    return by_k(given[resamples], given[scan].labels)


@stage(forest, imputation, "dissimilarity", "max_k", "seed")
def rivals(given: Inputs) -> dict[Rival, LabelsByK]:
    ks, kind = range(2, most_compared(given.settings.max_k) + 1), given.settings.dissimilarity
    return try_rivals(given[forest], given[imputation], kind, ks, given.rng())


@stage(forest, clustering, "seed")
def doubtful_rows(given: Inputs) -> doubts.DoubtfulRows:
    return doubts.doubtful_rows(given[forest], given[clustering], given.rng())


@stage(features, clustering, "guide")
def filled_shares(given: Inputs) -> doubts.FilledShares:
    return doubts.filled_shares(given[features].without(given.settings.guide), given[clustering])


@stage(
    prepared, selection, features, clustering, structure, visits, adjustment, labels, field, "guide"
)
def drivers(given: Inputs) -> Drivers:
    scene = Scene(
        given[prepared],
        given[selection],
        given[features].without(given.settings.guide),
        given[clustering].labels,
        given[visits],
        given[adjustment],
        given[labels],
        has_groups=given[structure].verdict == "groups",
        compares_sites=given[field].name == "water",
    )
    return find_drivers(scene)
