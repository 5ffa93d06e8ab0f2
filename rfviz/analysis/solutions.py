"""Clusters that the analyst has kept under a name, to compare them and to return to them."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from rfviz.analysis.carrying import Membership
from rfviz.analysis.settings import FIELD_TABLE_SETTINGS, MethodSettings, Settings, TableSettings

MOST_KEPT = 6


@dataclass(frozen=True, eq=False)
class Solution:
    """It holds no data and no forests: its settings and seed grow those again."""

    name: str
    settings: Settings | None  # None if an earlier release made it, in a way that rfviz now cannot
    members: Membership
    suggested_names: tuple[str, ...]
    columns: tuple[str, ...]  # that shaped the clusters
    stability: np.ndarray | None = None
    is_edited: bool = False  # by splits or merges

    @property
    def k(self) -> int:
        return len(self.suggested_names)

    @property
    def choices(self) -> dict[str, Any]:
        """The settings that made its clusters, as against those that only describe them."""
        groups = (MethodSettings, TableSettings, FIELD_TABLE_SETTINGS)
        names = {field.name for group in groups for field in fields(group)} - {"labels", "row_word"}
        names |= {"read", "splits", "merges"}
        return {name: getattr(self.settings, name) for name in names} if self.settings else {}

    def is_the_same_as(self, other: "Solution") -> bool:
        """Return whether both are the same clusters of the same forests, however cut."""
        cutting = dict.fromkeys(("n_clusters", "max_k", "splits", "merges"))
        is_alike = self.members.fingerprint == other.members.fingerprint
        return is_alike and self.choices | cutting == other.choices | cutting
