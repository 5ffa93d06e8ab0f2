"""The typing tree with its record on rows that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz.assess.typing.questions import MOST_BINS, Binned, Question, can_be_asked
from rfviz.assess.typing.tree import Node, Path, best_question, grow
from rfviz.core.scaling import sample_by_cluster
from rfviz.core.statistics import cross_table, phi_coefficient
from rfviz.table.labels import Labels
from rfviz.table.table import Table

TEST_SHARE = 0.3
TYPED_ROWS = 8_000
MOST_COLUMNS = 60
MIN_MEMBERS = 6  # for a cluster to have a rule
MOST_CONDITIONS = 4  # on a card
# The correlation between meeting a card's rule and being in its cluster. Unlike F1, it gives a rule
# that picks every row no credit, however large the cluster.
MIN_FIT = 0.3


@dataclass(frozen=True)
class Rule:
    """The way to a cluster's largest leaf. The counts are of rows that it was not fitted to."""

    path: Path
    n_matching: int
    n_members: int
    n_both: int

    @property
    def precision(self) -> float:
        return self.n_both / self.n_matching if self.n_matching else 0.0

    @property
    def coverage(self) -> float:
        return self.n_both / self.n_members


@dataclass(frozen=True, eq=False)
class Typing:
    table: Table
    root: Node
    binned: Sequence[Binned]  # of the fitted rows
    fitted_rows: np.ndarray
    fitted_labels: np.ndarray
    test_rows: np.ndarray  # positions in the table
    test_labels: np.ndarray
    label: Labels

    @property
    def k(self) -> int:
        return len(self.root.counts)

    @cached_property
    def confusion(self) -> np.ndarray:
        """The (k, k) held-out rows, by their cluster and by the tree's."""
        typed = self.root.predict(self.table, self.test_rows)
        return cross_table(self.test_labels, typed, self.k, self.k)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / max(self.confusion.sum(), 1))

    def accuracy_by_columns(self) -> pd.Series:
        """Return the accuracy with the first column, the first two and so on, by the one added."""
        names = self.root.columns
        by_name = {binned.column.name: binned for binned in self.binned}
        columns = [by_name[name] for name in names]
        trees = [grow(columns[:m], self.fitted_labels, self.k) for m in range(1, len(names))]
        typed = [tree.predict(self.table, self.test_rows) for tree in (*trees, self.root)]
        right = np.mean(np.equal(typed, self.test_labels), axis=1)
        return pd.Series(right[: len(names)], self.label.of(names), dtype=float)

    def rule(self, cluster: int) -> Rule | None:
        """Return a cluster's rule, unless it is too small to test one or no short one fits."""
        leaves = [(leaf, path) for leaf, path in self.root.leaves if leaf.cluster == cluster]
        members = self.test_labels == cluster
        n_members = members.sum() + self.root.counts[cluster]
        if not leaves or not members.any() or n_members < MIN_MEMBERS:
            return None
        path = self._shortest(max(leaves, key=lambda leaf: leaf[0].counts[cluster])[1], cluster)
        matching = self._following(path, self.test_rows)
        if not path or phi_coefficient(matching, members) < MIN_FIT:
            return None
        return Rule(path, int(matching.sum()), int(members.sum()), int((matching & members).sum()))

    def _following(self, path: Path, rows: np.ndarray) -> np.ndarray:
        """Return which rows follow a path. One with a missing value on the way does not."""
        matching = np.ones(len(rows), bool)
        for question, answer in path:
            column = self.table[question.column]
            matching &= (question.asked_of(column, rows) == answer) & ~column.missing[rows]
        return matching

    def _shortest(self, path: Path, cluster: int) -> Path:
        """Return a path without the steps that were taken for other clusters' sake."""
        members = self.fitted_labels == cluster
        while len(path) > 1:
            shorter = [path[:i] + path[i + 1 :] for i in range(len(path))]
            matching = (self._following(steps, self.fitted_rows) for steps in (path, *shorter))
            whole, *fits = (phi_coefficient(rows, members) for rows in matching)
            if len(path) <= MOST_CONDITIONS and max(fits) < whole - 0.02:
                break
            path = shorter[int(np.argmax(fits))]
        return path


def fit_typing(
    table: Table,
    names: Sequence[str],
    rows: np.ndarray,
    labels: np.ndarray,
    label: Labels,
    rng: np.random.Generator,
) -> Typing:
    """Fit a tree on part of the rows. `names` are its columns, the most separating first."""
    k = int(labels.max()) + 1
    sample = sample_by_cluster(labels, TYPED_ROWS, rng)
    rows, labels = rows[sample], labels[sample]
    held_out = np.zeros(len(sample), bool)
    for i in range(k):
        members = rng.permutation(np.flatnonzero(labels == i))
        held_out[members[: round(TEST_SHARE * len(members))]] = True
    columns = [table[name] for name in names[: 3 * MOST_COLUMNS] if can_be_asked(table[name])]
    binned = [Binned.of(column, rows[~held_out]) for column in columns[:MOST_COLUMNS]]
    root = grow(binned, labels[~held_out], k)
    fitted = (rows[~held_out], labels[~held_out])
    return Typing(table, root, binned, *fitted, rows[held_out], labels[held_out], label)


def telling_question(binned: Binned, members: np.ndarray) -> tuple[Question, bool] | None:
    """Return the question about one column that best picks out `members`, and their answer."""
    rows = np.flatnonzero(binned.bins < MOST_BINS)
    if not (members[rows].any() and (~members[rows]).any()):
        return None
    # As many of them as of the others, so that a small cluster counts.
    rng = np.random.default_rng(0)
    sides = (rows[members[rows]], rows[~members[rows]])
    size = min(max(map(len, sides)), TYPED_ROWS)
    balanced = np.concatenate([np.resize(rng.permutation(side), size) for side in sides])
    gain, _, says_yes = best_question([binned], balanced, members.astype(int), 2)
    inside, outside = (says_yes[binned.bins[side]].mean() for side in sides)
    return (binned.question(says_yes), bool(inside > outside)) if gain >= 0 else None
