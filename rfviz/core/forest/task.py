"""What trees learn from, how they are grown, and what comes back."""

from dataclasses import dataclass

import numpy as np

from rfviz.core.forest.trees import Trees


@dataclass(frozen=True, eq=False)
class Task:
    table: np.ndarray  # (n_rows, n_columns) float32, on the `SplitGrid`
    n_levels: np.ndarray  # per column; 0 where values have an order
    target: np.ndarray  # per row: integers are classes, and floats are numbers from -1 to 1
    shown: np.ndarray  # per column, the share of the trees that see it

    @property
    def has_classes(self) -> bool:
        return self.target.dtype.kind != "f"


@dataclass(frozen=True)
class Rules:
    n_draws: int  # of rows, for each tree
    with_replacement: bool
    columns_per_split: int
    leaf_size: int = 1  # in draws
    least_split: int = 2  # a node with fewer draws is a leaf
    most_columns: int = 500  # that one tree sees
    best_split: bool = False  # as published: a whole bootstrap, and every column and cut


@dataclass(frozen=True, eq=False)
class Grown:
    trees: Trees
    outputs: np.ndarray  # per leaf, float64: its commonest class or its mean
    draws: np.ndarray  # (n_trees, n_rows) how often each tree drew each row

    def predictions(self, table: np.ndarray, trees: range | None = None) -> np.ndarray:
        """(n_trees, n_rows)"""
        starts = self.trees.leaf_starts[trees or slice(None), None]
        return self.outputs[starts + self.trees.leaves(table, trees)]
