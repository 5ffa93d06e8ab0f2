"""Dividing out what raises all of a row's values at once, such as dilution.

This is probabilistic quotient normalisation: each row is divided by its median ratio to the median
row.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rfviz.core.scaling import significant
from rfviz.table.table import Column

FEWEST_COLUMNS = 3
FOLLOWS = 0.3  # correlation with the rows' level, on logarithms
NEARLY_ALL = 0.8
_DIGITS, _LIMIT_DIGITS = 6, 3


@dataclass(frozen=True, eq=False)
class Quotient:
    columns: tuple[str, ...] = ()
    reference: np.ndarray = field(default_factory=lambda: np.empty(0))  # logarithms of the medians

    def applied(self, columns: Mapping[str, Column]) -> dict[str, Column]:
        """Those of its columns that are among `columns`, divided."""
        own = [columns[name] for name in self.columns if name in columns]
        if not own:
            return {}
        values = np.column_stack([column.values for column in own])
        return with_values(own, values / self.divisors(columns)[:, None])

    def divisors(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Return each row's median ratio to the median row."""
        present = [j for j, name in enumerate(self.columns) if name in columns]
        logs = logarithms([columns[self.columns[j]] for j in present], slice(None))
        return np.exp(np.nan_to_num(_median(logs - self.reference[present], 1)))


def with_values(columns: Sequence[Column], values: np.ndarray) -> dict[str, Column]:
    """A non-detect's limit has changed with its row's values."""
    values = significant(values, _DIGITS)
    limits = np.column_stack([column.censored for column in columns]) != 0
    values[limits] = significant(values[limits], _LIMIT_DIGITS)
    rows = np.ascontiguousarray(values.T)
    return {c.name: replace(c, values=own) for c, own in zip(columns, rows, strict=True)}


def is_amount(column: Column, rows: np.ndarray) -> bool:
    values = column.values[rows]
    return column.kind == "number" and not (values < 0).any() and bool((values > 0).any())


def logarithms(columns: Sequence[Column], rows: np.ndarray | slice) -> np.ndarray:
    """(n_rows, n_columns) of the positive measured values; NaN for the others."""
    values = np.column_stack([column.values[rows] for column in columns])
    measured = np.column_stack([column.censored[rows] for column in columns]) == 0
    return np.log(np.where(measured & (values > 0) & np.isfinite(values), values, np.nan))


def _median(values: np.ndarray, axis: int) -> np.ndarray:
    """NumPy's own is ten times slower where there are gaps."""
    ordered, counts = np.sort(values, axis), (~np.isnan(values)).sum(axis, keepdims=True)
    middle = (
        np.take_along_axis(ordered, np.maximum(i, 0), axis)
        for i in ((counts - 1) // 2, counts // 2)
    )
    return (next(middle) + next(middle)).squeeze(axis) / 2


def fit_quotient(amounts: Sequence[Column], rows: np.ndarray) -> tuple[Quotient, np.ndarray]:
    """And how closely each column follows the rows' level."""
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
