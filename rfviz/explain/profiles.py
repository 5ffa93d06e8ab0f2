"""Each cluster's size, medoid and traits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.cluster.clustering import Clustering
from rfviz.data.features import Features
from rfviz.explain import traits
from rfviz.explain.traits import Trait

N_TRAITS = 4


@dataclass(frozen=True, eq=False)
class Profile:
    size: int
    share: float
    medoid: str  # the row's name
    traits: list[Trait]  # among the columns that shaped the clusters
    described_traits: list[Trait]


@dataclass(frozen=True, eq=False)
class Profiles:
    clusters: list[Profile]
    effects: pd.DataFrame  # columns × clusters, the most separating column first


def profile(
    observed: Features, used: list[str], clustering: Clustering, row_names: np.ndarray
) -> Profiles:
    effects = traits.effects(observed, clustering.labels, clustering.k)
    shaped = np.isin(observed.names, used)
    clusters = []
    for i in range(clustering.k):
        members = clustering.labels == i
        clusters.append(
            Profile(
                int(clustering.sizes[i]),
                float(clustering.shares[i]),
                str(row_names[clustering.medoids[i]]),
                traits.strongest(observed, members, effects[:, i] * shaped, N_TRAITS),
                traits.strongest(observed, members, effects[:, i] * ~shaped, 2),
            )
        )
    order = np.argsort(-(effects**2).mean(axis=1), kind="stable")
    return Profiles(clusters, pd.DataFrame(effects, index=observed.names).iloc[order])
