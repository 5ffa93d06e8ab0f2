"""The clusters as a second opinion on which sites are background."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.fields.water.monitoring.contrast import RECENT_VISITS
from rfviz.fields.water.monitoring.samples import Samples


@dataclass(frozen=True, eq=False)
class ClusterCheck:
    clusters: tuple[int, ...]  # that look like background
    alike: np.ndarray  # per site: most of its recent samples are in those
    unlike: np.ndarray  # most are not. Neither holds for a site that has no cluster
    has_structure: bool


def background_clusters(labels: np.ndarray, is_background: np.ndarray, k: int) -> tuple[int, ...]:
    """Return the clusters that hold a larger share of the background than of the other samples."""
    inside = np.bincount(labels[is_background & (labels >= 0)], minlength=k)
    others = np.bincount(labels[~is_background & (labels >= 0)], minlength=k)
    is_enriched = (inside > 0) & (inside * others.sum() >= others * inside.sum())
    return tuple(np.flatnonzero(is_enriched).tolist())


def check_with_clusters(
    samples: Samples, labels: np.ndarray, clusters: tuple[int, ...], *, has_structure: bool
) -> ClusterCheck:
    """Place each site in or out of `clusters`. `labels` has each sample's cluster, or -1."""
    inside = np.where(labels < 0, np.nan, np.isin(labels, clusters))
    shares = pd.DataFrame(samples.recent(inside, RECENT_VISITS)).mean(axis=1).to_numpy()
    return ClusterCheck(clusters, shares >= 0.5, shares < 0.5, has_structure)
