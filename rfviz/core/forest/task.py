"""What trees learn from, how they are grown, and what comes back.

The task of telling real rows from synthetic ones is Breiman's, as in Shi and Horvath (2006).
"""

from dataclasses import dataclass

import numpy as np

from rfviz.core.forest.column_plan import ColumnPlan
from rfviz.core.forest.trees import Trees

DRAWS_PER_TREE = 2_000  # at most, in the refined method
CELLS_PER_BLOCK = 200_000  # of synthetic rows drawn at once


def synthetic_rows(
    real: np.ndarray, n_levels: np.ndarray, uniform: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return as many rows as `real`, with each column drawn independently of the others.

    `uniform` is each column's share of values drawn evenly over its range or levels. The others
    are drawn from its own values, which is the marginal reference.
    """
    n_rows, width = real.shape
    rows = np.empty_like(real)
    for block in np.array_split(rows, 1 + real.size // CELLS_PER_BLOCK):
        block[:] = real.take(rng.integers(n_rows, size=block.shape) * width + np.arange(width))
    for j in np.flatnonzero(uniform):
        values = real[:, j]
        even = rng.random(n_rows) < uniform[j]
        rows[even, j] = (
            rng.choice(np.unique(values), even.sum())
            if n_levels[j]
            else rng.uniform(values.min(), values.max(), even.sum())
        )
    return rows


@dataclass(frozen=True, eq=False)
class Task:
    """A table, and the target that trees learn to predict from it."""

    table: np.ndarray  # (n_rows, n_columns) float32, on the `SplitGrid`
    n_levels: np.ndarray  # per column; 0 where values have an order
    target: np.ndarray  # per row: integers are classes, and floats are numbers from -1 to 1
    shown: np.ndarray  # per column, the share of the trees that see it

    @classmethod
    def real_against_synthetic(
        cls, real: np.ndarray, n_levels: np.ndarray, plan: ColumnPlan, rng: np.random.Generator
    ) -> "Task":
        """Return the task of telling the `real` rows, which come first, from synthetic ones."""
        table = np.vstack([real, synthetic_rows(real, n_levels, plan.uniform, rng)])
        return cls(table, n_levels, np.repeat([1, 0], len(real)), plan.shown)

    @property
    def has_classes(self) -> bool:
        return self.target.dtype.kind != "f"


@dataclass(frozen=True)
class TreeParams:
    n_draws: int  # of rows, for each tree
    with_replacement: bool
    columns_per_split: int
    leaf_size: int = 1  # in draws
    least_split: int = 2  # a node with fewer draws is a leaf
    most_columns: int = 500  # that one tree sees
    best_split: bool = False  # as published: a whole bootstrap, and every column and cut


@dataclass(frozen=True, eq=False)
class FittedTrees:
    trees: Trees
    outputs: np.ndarray  # per leaf, float64: its commonest class or its mean
    draws: np.ndarray  # (n_trees, n_rows) how often each tree drew each row

    def predictions(self, table: np.ndarray, trees: range | None = None) -> np.ndarray:
        """Return each tree's prediction for each row, as (n_trees, n_rows)."""
        starts = self.trees.leaf_starts[trees or slice(None), None]
        return self.outputs[starts + self.trees.leaves(table, trees)]
