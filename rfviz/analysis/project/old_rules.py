"""How formats 1 and 2 placed a new row, turned into today's rule.

This part of the migration needs the rows' coordinates, so it runs once the forests are open.
"""

from dataclasses import dataclass, replace

import numpy as np

from rfviz.core.cluster.reassignment import NEVER, Reassignment
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.cluster.space import Partition

# The discriminant could overrule the forests, except for a row far from all the fitted ones.
# So small a guard stops such a row, and hardly another.
WEAK_GUARD = 0.02


@dataclass
class OldClassifier:
    slopes: np.ndarray
    offsets: np.ndarray
    allowed: np.ndarray  # (k, k) from one cluster to another


@dataclass
class OldRule:
    anchors: np.ndarray  # PAM's medoids; none if the clusters were islands
    owners: np.ndarray | None = None  # the cluster of each; format 1 has nothing but the anchors
    by_proximity: OldClassifier | None = None  # whose slopes are the centres
    by_values: OldClassifier | None = None


def with_rule(partition: Partition, old: OldRule, space: RefinedSpace) -> Partition:
    k = len(partition.medoids)
    coordinates = space.fitted.coordinates.astype(float)
    if not len(old.anchors):
        centres, owners = coordinates.T, partition.labels
    elif old.by_proximity and old.by_proximity.allowed.all():
        centres, owners = old.by_proximity.slopes, np.arange(k)
    else:
        centres = coordinates[old.anchors, : len(old.anchors)].T
        owners = partition.labels[old.anchors] if old.owners is None else old.owners
    n_components = space.fitted.components.shape[1]
    line = old.by_values or OldClassifier(np.zeros((n_components, k)), np.zeros(k), np.eye(k) > 0)
    closeness = space.closeness_weights(partition.members).astype(float)
    needed = np.where(line.allowed, WEAK_GUARD, NEVER)
    anywhere = np.zeros(n_components), NEVER
    rule = Reassignment(centres, owners, line.slopes, line.offsets, closeness, needed, *anywhere)
    return replace(partition, reassignment=rule)
