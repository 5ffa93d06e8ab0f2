"""What an analysis will cost, from the table's shape alone. Times are for two ordinary cores."""

from dataclasses import dataclass

import numpy as np

from rfviz.data.table import Table
from rfviz.errors import InputError
from rfviz.forest.growing import DRAWS_PER_TREE, Recipe
from rfviz.forest.task import Rules
from rfviz.impute import missforest
from rfviz.impute.predictors import MAX_PREDICTORS
from rfviz.pipeline import memory
from rfviz.settings import DEFAULT_IMPUTER, MAX_FITTED_ROWS, MAX_LEAF_ENTRIES, Settings

BYTES_PER_LEAF_ENTRY = 20
BYTES_PER_CELL = 50  # its text and value, coded and filled
UNDOING_SHARE = 1 / 8  # of the free memory
WORTH_SAYING_SECONDS = 12


@dataclass(frozen=True)
class Shape:
    n_rows: int
    n_columns: int
    n_incomplete_columns: int


def filling_seconds(shape: Shape, settings: Settings) -> float:
    imputer = settings.imputer or DEFAULT_IMPUTER
    if not shape.n_incomplete_columns or imputer == "median":
        return 0.0
    if imputer == "proximity":
        return (
            1_000 * _tree_seconds(shape, "refined") + 1e-3 * shape.n_columns + 1e-4 * shape.n_rows
        )
    n_columns = shape.n_incomplete_columns
    n_forests = n_columns + min(2 * n_columns, missforest.MAX_REFITS)
    per_row = 8e-8 + 3e-9 * min(shape.n_columns, MAX_PREDICTORS)
    growing = missforest.trees_per_column(n_columns) * min(shape.n_rows, missforest.ROWS_PER_TREE)
    return n_forests * (2e-4 + growing * per_row + 2e-7 * shape.n_rows)


def _tree_seconds(shape: Shape, method: str) -> float:
    fitted = min(shape.n_rows, MAX_FITTED_ROWS)
    if method == "published":
        return 4e-4 + 9e-7 * fitted * np.sqrt(shape.n_columns)
    per_draw = 1e-7 + 2e-9 * min(shape.n_columns, Rules.most_columns)
    return 3e-5 + min(2 * fitted, DRAWS_PER_TREE) * per_draw + 6e-8 * fitted


def clustering_seconds(shape: Shape, settings: Settings) -> float:
    """From the filled table to the first clusters."""
    n_trees, fitted = settings.n_forests * settings.n_trees, min(shape.n_rows, MAX_FITTED_ROWS)
    placing = 2e-8 * (shape.n_rows - fitted) * n_trees
    pam = 1e-7 * fitted**2 if settings.method == "published" else 0
    trees = n_trees * _tree_seconds(shape, settings.method)
    return float(1 + trees + placing + pam + 2e-4 * shape.n_columns)


def _pair_bytes(fitted: int, method: str) -> int:
    return 8 * fitted**2 if method == "published" else 0


def bytes_held(table: Table | None, settings: Settings) -> int:
    """By one finished analysis."""
    n_rows, n_columns = (table.n_rows, len(table.columns)) if table else (0, 0)
    fitted = min(n_rows, MAX_FITTED_ROWS)
    leaves = BYTES_PER_LEAF_ENTRY * fitted * settings.n_forests * settings.n_trees
    return BYTES_PER_CELL * n_rows * n_columns + leaves + _pair_bytes(fitted, settings.method)


def room_for_undoing() -> int:
    return int(UNDOING_SHARE * memory.available())


def check_memory(n_rows: int, n_columns: int, recipe: Recipe) -> None:
    """Refuse forests that cannot fit, before growing any."""
    fitted, n_trees = min(n_rows, MAX_FITTED_ROWS), recipe.n_forests * recipe.n_trees
    fixed = 24 * fitted * n_columns + 250 * n_rows + _pair_bytes(fitted, recipe.method)
    free = memory.available()
    most = min(MAX_LEAF_ENTRIES, (free - fixed) // BYTES_PER_LEAF_ENTRY) // fitted
    if n_trees > most:
        advice = (
            f"Lower the forests or the trees to {most:,} trees in all."
            if most >= 100
            else "Use fewer rows or columns, or close other programs."
        )
        raise InputError(f"{n_trees:,} trees on {fitted:,} rows would not fit in memory. {advice}")
