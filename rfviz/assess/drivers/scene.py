"""What the tests for drivers look at, and what they report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from rfviz import text
from rfviz.analysis.settings import Settings
from rfviz.core.scaling import sample_by_cluster, spread_rows
from rfviz.core.statistics import normal_scores
from rfviz.table.features import Features
from rfviz.table.labels import Labels
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits

Kind = Literal[
    "column", "level", "missing", "batch", "date", "row_order", "site", "answering", "repeats"
]
SEARCHED_ROWS, MOST_COLUMNS = 1_500, 500
FEWEST_ROWS = 8  # in a cluster, for anything to be said of it


@dataclass(frozen=True)
class Driver:
    kind: Kind
    sentence: str
    remedy: str = ""  # on its button
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the settings
    is_handled: bool = False  # it was taken out unasked, and the button puts it back

    def applied_to(self, settings: Settings) -> dict[str, Any]:
        """The changes, added to what is set already."""
        changes = dict(self.changes)
        if "roles" in changes:
            changes["roles"] = {**settings.roles, **changes["roles"]}
        if "drop_rows" in changes:
            changes["drop_rows"] = tuple(
                dict.fromkeys([*settings.drop_rows, *changes["drop_rows"]])
            )
        return changes


@dataclass(frozen=True, eq=False)
class Scene:
    table: Table
    selection: Selection
    all_features: Features
    all_labels: np.ndarray
    visits: Visits
    adjustment: Adjustment
    label: Labels
    has_groups: bool
    compares_sites: bool  # then their differences are the finding, and never to be taken out

    @cached_property
    def sample(self) -> np.ndarray:
        """Positions among the rows in use."""
        if len(self.all_labels) <= SEARCHED_ROWS:
            return np.arange(len(self.all_labels))
        return sample_by_cluster(self.all_labels, SEARCHED_ROWS, np.random.default_rng(0))

    @cached_property
    def rows(self) -> np.ndarray:
        """The same, as positions in the table."""
        return self.selection.rows[self.sample]

    @cached_property
    def labels(self) -> np.ndarray:
        return self.all_labels[self.sample]

    @cached_property
    def members(self) -> np.ndarray:
        """(n_rows, k)"""
        return self.labels[:, None] == np.arange(self.all_labels.max() + 1)

    @cached_property
    def features(self) -> Features:
        features = self.all_features.rows(self.sample)
        n_columns = len(features.variables)
        kept = np.isin(np.arange(n_columns), spread_rows(n_columns, MOST_COLUMNS))
        return features.columns(
            kept & (np.fmax.reduce(features.values) > np.fmin.reduce(features.values))
        )

    @cached_property
    def scores(self) -> np.ndarray:
        """The columns' normal scores, with 0 for a gap. They mean nothing for a category."""
        return normal_scores(self.features.values)

    @cached_property
    def terms(self) -> tuple[np.ndarray, np.ndarray]:
        """Those scores, with a category's commoner levels in its place; and each term's column."""
        blocks = [self.scores[:, [j]] for j in range(self.scores.shape[1])]
        for j in np.flatnonzero(self.features.n_levels):
            blocks[j] = indicators(self.features.values[:, j], 12)
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return np.hstack([np.empty((len(self.rows), 0)), *blocks]), owners

    def without(self, names: list[str]) -> dict[str, Any]:
        """The change that stops clustering on these, if enough would be left."""
        enough = len(self.all_features.variables) - len(names) >= 2
        return {"roles": dict.fromkeys(names, "describe")} if enough else {}


def indicators(codes: np.ndarray, most: int) -> np.ndarray:
    """Standardised, for the commonest levels."""
    levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    members = codes[:, None] == levels[np.argsort(-counts, kind="stable")[:most]]
    return (members - members.mean(axis=0)) / np.maximum(members.std(axis=0), 1e-9)


def clusters_in_words(clusters: np.ndarray) -> str:
    """`Cluster 2 is`, or `Clusters 2 and 3 are`."""
    numbers = text.listing(str(i + 1) for i in clusters)
    return f"Cluster {numbers} is" if len(clusters) == 1 else f"Clusters {numbers} are"
