"""Dividing out what raises all of a row's values at once, such as dilution.

This is probabilistic quotient normalisation: each row is divided by its median ratio to the median
row.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from rfviz.core.scaling import significant
from rfviz.errors import InputError
from rfviz.table.table import Column

FEWEST_COLUMNS = 3
FOLLOWS = 0.3  # correlation with the rows' level, on logarithms
NEARLY_ALL = 0.8  # of the columns follow it
_DIGITS = 6  # significant ones
_LIMIT_DIGITS = 3


@dataclass(frozen=True, eq=False)
class Quotient:
    columns: tuple[str, ...] = ()
    reference: np.ndarray = field(default_factory=lambda: np.empty(0))  # logarithms of the medians

    def applied(self, columns: Mapping[str, Column]) -> dict[str, Column]:
        """Return those of its columns that are among `columns`, divided."""
        present = [columns[name] for name in self.columns if name in columns]
        if not present:
            return {}
        values = np.column_stack([column.values for column in present])
        return with_values(present, values / self.divisors(columns)[:, None])

    def divisors(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Return each row's median ratio to the median row."""
        present = [j for j, name in enumerate(self.columns) if name in columns]
        logs = logarithms([columns[self.columns[j]] for j in present], slice(None))
        return np.exp(np.nan_to_num(_median(logs - self.reference[present], 1)))


def with_values(columns: Sequence[Column], values: np.ndarray) -> dict[str, Column]:
    """Return the columns with new values, rounded. A non-detect's limit changes with its row."""
    values = significant(values, _DIGITS)
    limits = np.column_stack([column.censored for column in columns]) != 0
    values[limits] = significant(values[limits], _LIMIT_DIGITS)
    rows = np.ascontiguousarray(values.T)
    return {c.name: replace(c, values=row) for c, row in zip(columns, rows, strict=True)}


def _is_amount(column: Column, rows: np.ndarray) -> bool:
    values = column.values[rows]
    return column.kind == "number" and not (values < 0).any() and bool((values > 0).any())


def logarithms(columns: Sequence[Column], rows: np.ndarray | slice) -> np.ndarray:
    """Return (n_rows, n_columns) logarithms of the positive exact values, and NaN for others."""
    values = np.column_stack([column.exact_values(rows) for column in columns])
    return np.log(np.where((values > 0) & np.isfinite(values), values, np.nan))


def _median(values: np.ndarray, axis: int) -> np.ndarray:
    """Return the median of the values that are not NaN. NumPy's own is ten times slower."""
    counts = (~np.isnan(values)).sum(axis, keepdims=True)
    middle = np.concatenate([np.maximum(counts - 1, 0) // 2, counts // 2], axis)
    return np.take_along_axis(np.sort(values, axis), middle, axis).sum(axis) / 2


def fit_quotient(
    used: Sequence[Column], rows: np.ndarray, *, asked: bool, of_one_kind: bool
) -> Quotient:
    """Fit the division. Unless it was `asked` for, nearly every column must follow the level."""
    amounts = [column for column in used if _is_amount(column, rows)]
    if len(amounts) < FEWEST_COLUMNS:
        if not asked:
            return Quotient()
        raise InputError(
            f"Quotient normalisation needs at least {FEWEST_COLUMNS} columns in use whose values "
            "are never negative."
        )
    quotient, correlations = _fit(amounts, rows)
    share_following = (correlations > FOLLOWS).mean()
    if not asked and (share_following < NEARLY_ALL or 2 * len(amounts) < len(used)):
        return Quotient()
    # Dividing pH or an age by the level would put the level into it.
    kept = list(compress(amounts, correlations > FOLLOWS / 2))
    if not of_one_kind and share_following > 0.5 and FEWEST_COLUMNS <= len(kept) < len(amounts):
        return _fit(kept, rows)[0]
    return quotient


def _fit(amounts: Sequence[Column], rows: np.ndarray) -> tuple[Quotient, np.ndarray]:
    """Return the division, and each column's correlation with the rows' level."""
    logs = logarithms(amounts, rows)
    reference = _median(logs, 0)
    levels = np.nan_to_num(_median(logs - reference, 1))
    known = ~np.isnan(logs)
    with warnings.catch_warnings(action="ignore"):
        logs = np.nan_to_num(logs - np.nanmean(logs, axis=0))
        levels = levels - levels.mean()
        spread = np.sqrt((logs**2).sum(axis=0) * (levels[:, None] ** 2 * known).sum(axis=0))
        following = np.nan_to_num((logs * levels[:, None]).sum(axis=0) / spread)
    return Quotient(tuple(column.name for column in amounts), reference), following
