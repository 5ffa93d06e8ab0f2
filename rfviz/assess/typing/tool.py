"""The typing tree with its record on rows that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.typing.questions import MOST_BINS, Binned, Question, can_be_asked
from rfviz.assess.typing.tree import Node, Path, best_question, grow
from rfviz.core.scaling import sample_by_cluster
from rfviz.table.labels import Labels
from rfviz.table.table import Table

TEST_SHARE = 0.3
TYPED_ROWS, MOST_COLUMNS = 8_000, 60
MIN_MEMBERS = 6
MOST_CONDITIONS = 4  # on a card
MIN_FIT = 0.3  # the correlation between meeting a card's rule and being in its cluster


@dataclass(frozen=True)
class Rule:
    """The way to a cluster's largest leaf. The counts are of rows that it was not fitted to."""

    words: str
    n_matching: int
    n_members: int
    n_both: int

    @property
    def precision(self) -> float:
        return self.n_both / self.n_matching if self.n_matching else 0.0

    @property
    def coverage(self) -> float:
        return self.n_both / self.n_members

    @property
    def record(self) -> str:
        return (
            f"Right for {text.percent(self.precision)} of those it picks, and finds "
            f"{text.percent(self.coverage)} of the cluster ({self.n_both:,} of {self.n_members:,} "
            "held back as a test)."
        )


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
        """(k, k) held-out rows, by their cluster and by the tree's."""
        typed = self.root.predict(self.table, self.test_rows)
        return np.bincount(self.test_labels * self.k + typed, minlength=self.k**2).reshape(
            self.k, -1
        )

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / max(self.confusion.sum(), 1))

    def finding(self, noun: text.Noun) -> str:
        n_columns = len(self.root.columns)
        if not n_columns:
            return "No short tree tells these clusters apart"
        places = "places" if n_columns == 1 else "place"
        return (
            f"{text.count(n_columns, 'column')} {places} {text.percent(self.accuracy)} of "
            f"{noun.many} in their cluster"
        )

    @property
    def about(self) -> str:
        lacking = sorted(set(range(self.k)) - {leaf.cluster for leaf, _ in self.root.leaves})
        never = (
            f" It never gives cluster {text.listing(str(i + 1) for i in lacking)}."
            if lacking
            else ""
        )
        return (
            f"Measured on {text.count(len(self.test_rows), 'row')} that the tree was not fitted "
            f"to. For a gap or a new level, the answer is no.{never}"
        )

    def accuracy_by_columns(self) -> pd.Series:
        """Of trees that may use only the first one, two and so on; by the column that was added."""
        by_name, names = {binned.column.name: binned for binned in self.binned}, self.root.columns
        trees = [
            grow([by_name[n] for n in names[:m]], self.fitted_labels, self.k)
            for m in range(1, len(names))
        ]
        right = [
            (t.predict(self.table, self.test_rows) == self.test_labels).mean()
            for t in (*trees, self.root)
        ]
        return pd.Series(right[: len(names)], self.label.of(names), dtype=float)

    def words(self, question: Question, answer: bool = True) -> str:
        return question.in_words(
            self.table[question.column], self.label.bare(question.column), answer
        )

    def rule(self, cluster: int) -> Rule | None:
        """None for a cluster that is too small to test one on, or that no short one fits."""
        leaves = [
            (leaf.counts[cluster], path)
            for leaf, path in self.root.leaves
            if leaf.cluster == cluster
        ]
        members = self.test_labels == cluster
        if (
            not leaves
            or members.sum() + self.root.counts[cluster] < MIN_MEMBERS
            or not members.any()
        ):
            return None
        path = self._shortest(max(leaves, key=lambda leaf: leaf[0])[1], cluster)
        matching = self._following(path, self.test_rows)
        if not path or _fit(matching, members) < MIN_FIT:
            return None
        words = ", and ".join(self.words(*step) for step in path)
        return Rule(words, int(matching.sum()), int(members.sum()), int((matching & members).sum()))

    def _following(self, path: Path, rows: np.ndarray) -> np.ndarray:
        """A rule in words says nothing of a gap, so a row with one does not follow it."""
        matching = np.ones(len(rows), bool)
        for question, answer in path:
            column = self.table[question.column]
            matching &= (question.asked_of(column, rows) == answer) & ~column.missing[rows]
        return matching

    def _shortest(self, path: Path, cluster: int) -> Path:
        """Without the steps that were taken for other clusters' sake."""
        members = self.fitted_labels == cluster
        while len(path) > 1:
            shorter = [path[:i] + path[i + 1 :] for i in range(len(path))]
            whole, *fits = (
                _fit(self._following(p, self.fitted_rows), members) for p in (path, *shorter)
            )
            if len(path) <= MOST_CONDITIONS and max(fits) < whole - 0.02:
                break
            path = shorter[int(np.argmax(fits))]
        return path


def _fit(matching: np.ndarray, members: np.ndarray) -> float:
    """Unlike F1, it gives a rule that picks every row no credit, however large the cluster."""
    spread = matching.std() * members.std()
    return (
        float(((matching & members).mean() - matching.mean() * members.mean()) / spread)
        if spread
        else 0.0
    )


def fit_typing(
    table: Table,
    names: Sequence[str],
    rows: np.ndarray,
    labels: np.ndarray,
    label: Labels,
    rng: np.random.Generator,
) -> Typing:
    """`names` are the columns that it may use, the most separating first."""
    sample, k = sample_by_cluster(labels, TYPED_ROWS, rng), int(labels.max()) + 1
    rows, labels, held_out = rows[sample], labels[sample], np.zeros(len(sample), bool)
    for i in range(k):
        members = rng.permutation(np.flatnonzero(labels == i))
        held_out[members[: round(TEST_SHARE * len(members))]] = True
    columns = [table[name] for name in names[: 3 * MOST_COLUMNS] if can_be_asked(table[name])]
    binned = [Binned.of(column, rows[~held_out]) for column in columns[:MOST_COLUMNS]]
    root = grow(binned, labels[~held_out], k)
    return Typing(
        table,
        root,
        binned,
        rows[~held_out],
        labels[~held_out],
        rows[held_out],
        labels[held_out],
        label,
    )


def telling_question(binned: Binned, members: np.ndarray) -> tuple[Question, bool] | None:
    """The question about one column that best picks out `members`, with their usual answer."""
    rows = np.flatnonzero(binned.bins < MOST_BINS)
    if not (members[rows].any() and (~members[rows]).any()):
        return None
    # As many of them as of the others, so that a small cluster counts.
    rng, sides = np.random.default_rng(0), (rows[members[rows]], rows[~members[rows]])
    balanced = np.concatenate(
        [np.resize(rng.permutation(side), min(max(map(len, sides)), TYPED_ROWS)) for side in sides]
    )
    gain, _, says_yes = best_question([binned], balanced, members.astype(int), 2)
    inside, outside = (says_yes[binned.bins[side]].mean() for side in sides)
    return (binned.question(says_yes), bool(inside > outside)) if gain >= 0 else None
