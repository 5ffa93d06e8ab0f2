"""Did the forests learn anything, from which columns, and are there enough trees?"""

import numpy as np
import pandas as pd
from numpy.random import Generator

from rfviz.core import progress
from rfviz.core.forest.batches import forest_batches
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import Proximity
from rfviz.core.forest.task import FittedTrees, Task
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import sample_rows
from rfviz.core.statistics import cross_table
from rfviz.table.features import Features
from rfviz.table.selection import Response

SETTLING_ROWS = 400
SETTLED = 0.95  # correlation between two runs, from which there are enough trees
IMPORTANCE_FORESTS = 5
IMPORTANCE_TREES = 40
IMPORTANCE_ROWS = 300


class Diagnostics:
    """The forests' out-of-bag error beside guessing's, their convergence, and what they used."""

    def __init__(
        self, forest: Forest, shaping: Features, guide_response: Response | None, rng: Generator
    ) -> None:
        self.guide = guide_response.name if guide_response else None
        self.confusion: pd.DataFrame | None = None  # guided forests only: true level by OOB vote
        self.oob_error = float(forest.oob_curves[:, -1].mean())
        self.chance_error = 0.5  # of always voting for the commonest class
        if guide_response:
            counts = confusion_counts(forest)
            self.confusion = pd.DataFrame(counts, guide_response.levels, guide_response.levels)
            self.oob_error, self.chance_error = guide_errors(counts)
        n_voted = len(forest.fitted) * (1 if guide_response else 2)
        self.learned = beats_chance(self.oob_error, self.chance_error, n_voted)
        self.settling = settling(forest, rng)  # by number of trees
        self.settled = bool(self.settling.iloc[-1] >= SETTLED)
        self.importance = importance(forest, shaping.names, rng)  # by column, greatest first


def beats_chance(error: float, chance: float, n_rows: int) -> bool:
    """Return whether an error is under guessing's by a tenth, and by two standard errors."""
    return bool(error < min(0.9 * chance, chance - 2 * np.sqrt(chance * (1 - chance) / n_rows)))


def guide_errors(counts: np.ndarray) -> tuple[float, float]:
    """Return the error rates of the out-of-bag vote, and of always naming the commonest class."""
    return 1 - np.trace(counts) / counts.sum(), 1 - counts.sum(axis=1).max() / counts.sum()


def confusion_counts(forest: Forest) -> np.ndarray:
    """Count a guided forest's rows by true level and out-of-bag vote."""
    assert forest.guide
    classes = forest.guide.classes
    voted = forest.oob_votes.any(axis=1)
    votes = np.unique(classes)[forest.oob_votes[voted].argmax(axis=1)]
    return cross_table(classes[voted], votes, forest.guide.n_classes, forest.guide.n_classes)


def settling(forest: Forest, rng: Generator) -> pd.Series:
    """Return the correlation between the proximities of two halves of the trees, as they grow.

    The last point, for all the trees, follows from the halves by the Spearman-Brown formula.
    """
    proximity = forest.proximity
    half = proximity.n_trees // 2
    leaves = proximity.leaves[sample_rows(proximity.n_rows, SETTLING_ROWS, rng)]
    # The last trees see mixtures. Each half needs its share of them, or the two never agree.
    trees = np.roll(np.arange(proximity.n_trees), -(forest.oob_curves.size // 2))
    runs = [rng.permutation(trees[:half]), rng.permutation(trees[half:])]
    pairs = np.triu_indices(len(leaves), 1)

    def correlation(n_trees: int) -> float:
        first, second = (Proximity(leaves[:, run[:n_trees]]).dense()[pairs] for run in runs)
        if first.std() == 0 or second.std() == 0:
            return 0.0
        return max(0.0, float(np.corrcoef(first, second)[0, 1]))

    sizes = np.unique(np.geomspace(min(5, half), half, 8).round().astype(int)).tolist()
    values = progress.each("Checking that the proximities settle", correlation, sizes)
    return pd.Series([*values, 2 * values[-1] / (1 + values[-1])], [*sizes, proximity.n_trees])


def importance(forest: Forest, names: list[str], rng: Generator) -> pd.DataFrame:
    """Return the permutation importance: the rise in out-of-bag error when a column is shuffled.

    Unlike impurity, this gives nothing for splits that only fit noise, however many levels offer
    them. It uses trees of its own, because the forests do not keep their synthetic rows.
    """

    def one_forest(forest_rng: Generator) -> list[np.ndarray]:
        task = forest.task(forest_rng)
        batches = forest_batches([(task, IMPORTANCE_TREES)], forest.params, forest_rng)
        return [
            _error_rises(task, grown, t, forest_rng)
            for grown in (batch.grow() for batch in batches)
            for t in range(len(grown.trees))
        ]

    streams = rng.spawn(IMPORTANCE_FORESTS)
    rises = np.vstack(progress.each("Ranking the columns", one_forest, streams, in_threads))
    errors = rises.std(axis=0) / np.sqrt(len(rises))
    result = pd.DataFrame({"mean": rises.mean(axis=0), "standard_error": errors}, index=names)
    return result.sort_values("mean", ascending=False, kind="stable")


def _error_rises(task: Task, grown: FittedTrees, tree: int, rng: Generator) -> np.ndarray:
    progress.report("Ranking the columns")
    held_out = rng.permutation(np.flatnonzero(grown.draws[tree] == 0))[:IMPORTANCE_ROWS]
    rows = np.asfortranarray(task.table[held_out])  # as they are routed
    classes = task.target[held_out]
    rises = np.zeros(len(task.shown))

    def n_wrong() -> int:
        return int((grown.predictions(rows, range(tree, tree + 1)) != classes).sum())

    unshuffled = n_wrong()
    for j in grown.trees.columns_of(tree):
        kept = rows[:, j].copy()
        rows[:, j] = rng.permutation(kept)
        rises[j] = (n_wrong() - unshuffled) / max(len(rows), 1)
        rows[:, j] = kept
    return rises
