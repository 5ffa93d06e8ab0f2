"""Each cluster's traits and typical values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.assess.description.traits import Trait, effects, strongest
from rfviz.core.cluster.clustering import Clustering
from rfviz.table.features import Features
from rfviz.table.reported import ReportedTable

N_TRAITS = 4
MAX_COMPARED = 200


@dataclass(frozen=True, eq=False)
class Profiles:
    traits: list[list[Trait]]  # per cluster, among the columns that shaped the clusters
    effects: pd.DataFrame  # all profiled columns × clusters, the most separating first
    shaping: list[str]  # the columns that shaped the clusters, in that order


def profile(
    compared: Features, shown: ReportedTable, used: list[str], clustering: Clustering
) -> Profiles:
    effect = effects(compared, clustering.labels, clustering.k)
    shaped = np.isin(compared.names, used)
    traits = [
        strongest(compared, shown, clustering.labels == i, effect[:, i] * shaped, N_TRAITS)
        for i in range(clustering.k)
    ]
    order = np.argsort(-(effect**2).mean(axis=1).round(9), kind="stable")
    ordered = pd.DataFrame(effect, index=compared.names).iloc[order]
    return Profiles(traits, ordered, ordered.index[shaped[order]].tolist())


def typical_values(
    shown: ReportedTable, columns: Sequence[str], labels: np.ndarray, clusters: Sequence[int]
) -> pd.DataFrame:
    """Return (columns, clusters) text: the median, or the commonest level with its share."""
    cells = [[shown[name].of(labels == i).typical for i in clusters] for name in columns]
    return pd.DataFrame(cells, index=list(columns), columns=range(len(clusters)))


def compare(
    compared: Features, shown: ReportedTable, labels: np.ndarray, first: int, second: int
) -> pd.DataFrame:
    """Return two clusters' typical values and their difference, greatest first."""
    pair = np.select([labels == first, labels == second], [0, 1], -1)
    both = compared.rows(pair >= 0)
    difference = pd.Series(np.abs(effects(both, pair[pair >= 0], 2)).max(axis=1), both.names)
    difference = difference.sort_values(ascending=False, kind="stable").head(MAX_COMPARED)
    table = typical_values(shown, difference.index, labels, (first, second))
    return table.assign(difference=difference)
