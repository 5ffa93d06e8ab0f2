"""What an analysis will cost, from the table's shape alone. Times are for two ordinary cores."""

from dataclasses import dataclass

import numpy as np
import psutil

from rfviz.errors import InputError
from rfviz.settings import MAX_FITTED_ROWS, MAX_LEAF_ENTRIES, Settings, default_imputer_for

BYTES_PER_LEAF_ENTRY = 30
WORTH_SAYING_SECONDS = 12


@dataclass(frozen=True)
class Shape:
    n_rows: int
    n_columns: int
    n_incomplete_columns: int


def filling_seconds(shape: Shape, settings: Settings) -> float:
    imputer = settings.imputer or default_imputer_for(shape.n_incomplete_columns)
    if not shape.n_incomplete_columns or imputer == "median":
        return 0.0
    if imputer == "proximity":
        trees = 1_000 * _tree_seconds(shape, "published")
        return trees + 1.2e-3 * shape.n_columns + 1e-4 * shape.n_rows
    cells = min(shape.n_rows, 2_000) * min(shape.n_columns + 20, 100)
    per_tree = 4e-4 + 3.5e-8 * cells + 4e-9 * shape.n_rows
    return 150 * shape.n_incomplete_columns * per_tree


def _tree_seconds(shape: Shape, method: str) -> float:
    fitted = min(shape.n_rows, MAX_FITTED_ROWS)
    if method == "published":
        return 4e-4 + 9e-7 * fitted * np.sqrt(shape.n_columns)
    return 6e-4 + 1.2e-7 * min(fitted, 1_000) * np.sqrt(min(shape.n_columns, 500)) + 4e-7 * fitted


def clustering_seconds(shape: Shape, settings: Settings) -> float:
    """From the filled table to the first clusters."""
    n_trees, fitted = settings.n_forests * settings.n_trees, min(shape.n_rows, MAX_FITTED_ROWS)
    placing = 7e-8 * (shape.n_rows - fitted) * n_trees
    pam = 4e-7 * fitted**2 if settings.method == "published" else 0
    return float(
        2 + n_trees * _tree_seconds(shape, settings.method) + placing + pam + 7e-4 * shape.n_columns
    )


def check_memory(n_rows: int, n_columns: int, n_trees: int, method: str) -> None:
    """Refuse forests that cannot fit, before growing any."""
    fitted = min(n_rows, MAX_FITTED_ROWS)
    fixed = 24 * fitted * n_columns + 250 * n_rows + (8 * fitted**2 if method == "published" else 0)
    free = psutil.virtual_memory().available
    most = min(MAX_LEAF_ENTRIES, (free - fixed) // BYTES_PER_LEAF_ENTRY) // fitted
    if n_trees > most:
        advice = (
            f"Lower the forests or the trees to {most:,} trees in all."
            if most >= 100
            else "Use fewer rows or columns, or close other programs."
        )
        raise InputError(f"{n_trees:,} trees on {fitted:,} rows would not fit in memory. {advice}")
