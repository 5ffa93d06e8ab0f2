"""What the tests for drivers look at, and what they report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from rfviz.assess.structure.verdict import Structure
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.forest.growing import Forest
from rfviz.core.methods import LabelsByK, grow, labels_by_k
from rfviz.core.params import ForestParams
from rfviz.core.scaling import sample_by_cluster, spread_rows
from rfviz.core.statistics import indicators, level_indicators, normal_scores
from rfviz.table.features import Features
from rfviz.table.meanings.account import Accounts
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.suspect_rows import same_answer
from rfviz.table.table import Table
from rfviz.table.visits import Visits

Kind = Literal[
    "column", "level", "missing", "batch", "date", "row_order", "site", "answering", "repeats"
]
SEARCHED_ROWS = 1_500
MOST_COLUMNS = 500
MOST_LEVELS = 12  # of a category, or stretches of an ordered column
_REGROWN_TREES = 75
FEWEST_ROWS = 8  # in a cluster, for anything to be said of it


@dataclass(frozen=True)
class Driver:
    """Something dull that the clusters follow, with the figures that its kind has."""

    kind: Kind
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the settings: its remedy
    columns: tuple[str, ...] = ()
    clusters: tuple[int, ...] = ()  # that it is about
    shares: tuple[float, ...] = ()  # missing inside and outside them; or of the columns that rise
    count: int = 0  # of sites, or of distinct rows
    is_one_fact: bool = False  # the columns split the rows in exactly the same way
    is_handled: bool = False  # it was taken out unasked, and the changes put it back


@dataclass(frozen=True, eq=False)
class ConfounderInputs:
    """The clusters and the table, with a sample of both that the tests share."""

    prepared: Table
    accounts: Accounts
    selection: Selection
    shaping: Features
    complete: Features
    forest: Forest
    clustering: Clustering
    structure: Structure
    visits: Visits
    adjustment: Adjustment
    field: FieldChoice

    @cached_property
    def sample(self) -> np.ndarray:
        """Positions among the rows in use."""
        if len(self.clustering.labels) <= SEARCHED_ROWS:
            return np.arange(len(self.clustering.labels))
        return sample_by_cluster(self.clustering.labels, SEARCHED_ROWS, np.random.default_rng(0))

    @cached_property
    def rows(self) -> np.ndarray:
        """The same, as positions in the table."""
        return self.selection.rows[self.sample]

    @cached_property
    def labels(self) -> np.ndarray:
        return self.clustering.labels[self.sample]

    @cached_property
    def members(self) -> np.ndarray:
        return indicators(self.labels, self.clustering.labels.max() + 1)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.members.sum(axis=0)

    @cached_property
    def features(self) -> Features:
        features = self.shaping.rows(self.sample)
        n_columns = len(features.variables)
        kept = np.isin(np.arange(n_columns), spread_rows(n_columns, MOST_COLUMNS))
        varies = np.fmax.reduce(features.values) > np.fmin.reduce(features.values)
        return features.columns(kept & varies)

    @cached_property
    def scores(self) -> np.ndarray:
        """The columns' normal scores, with 0 where missing. They mean nothing for a category."""
        return normal_scores(self.features.values)

    @cached_property
    def terms(self) -> tuple[np.ndarray, np.ndarray]:
        """Those scores, with a category's commoner levels in its place; and each term's column."""
        blocks = [self.scores[:, [j]] for j in range(self.scores.shape[1])]
        for j in np.flatnonzero(self.features.n_levels):
            blocks[j] = level_scores(self.features.values[:, j])
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return np.hstack([np.empty((len(self.rows), 0)), *blocks]), owners

    @cached_property
    def same_answer(self) -> np.ndarray | None:
        """Whether each row gives one answer throughout; None without rating scales."""
        same = same_answer([self.prepared[name] for name in self.features.names], self.accounts)
        return None if same is None else same[self.rows]

    def labels_without(
        self, names: Sequence[str], rows: np.ndarray, ks: range, seed: int
    ) -> LabelsByK:
        """Cluster these of the sampled rows anew, by a small forest on the other columns."""
        others = self.complete.select([name for name in self.features.names if name not in names])
        params = ForestParams(n_forests=2, n_trees=_REGROWN_TREES)
        regrown = grow(others.rows(self.sample[rows]), params, np.random.default_rng(seed))
        return labels_by_k(regrown, "sqrt", ks)

    def without(self, names: Sequence[str]) -> dict[str, Any]:
        """Return the change that stops clustering on these columns, if enough would be left."""
        enough = len(self.shaping.variables) - len(names) >= 2
        return {"roles": dict.fromkeys(names, "describe")} if enough else {}


def level_scores(codes: np.ndarray) -> np.ndarray:
    """Return standardised indicators of a category's commonest levels."""
    members = level_indicators(codes, MOST_LEVELS)
    return (members - members.mean(axis=0)) / np.maximum(members.std(axis=0), 1e-9)
