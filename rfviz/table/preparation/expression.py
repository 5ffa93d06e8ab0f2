"""Counts and intensities: each row's total divided out, logarithms, and the most variable kept."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.options import Normalisation
from rfviz.table.preparation.quotient import with_values
from rfviz.table.table import Column

MILLION = 1e6
_PRIOR_COUNT = 2  # added at the median depth, so that 0 against 1 is no great difference
_FEWEST_ROWS = 3  # in which a feature must rise above the noise floor
_CLEAR = {"counts": 5, "array": 1}  # times the floor: ten counts at the median depth
_WEAK = 0.25  # of an array's positive values are taken for noise
_NEGATIVE = 0.02  # the quantile whose distance under zero shows how far noise reaches


@dataclass(frozen=True, eq=False)
class LogScale:
    """Turns x into log2(x / size + floor), where a row's size is its total over the `usual` one."""

    kind: Normalisation = "none"
    columns: tuple[str, ...] = ()  # that are, or become, logarithms
    summed: tuple[str, ...] = ()
    usual: np.ndarray = field(default_factory=lambda: np.empty(0))  # each one's part of a total
    floor: float = 0.0

    @property
    def changed(self) -> tuple[str, ...]:
        return self.columns if self.summed else ()

    def sizes(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Return each row's size. A column that is absent counts on neither side."""
        present = [j for j, name in enumerate(self.summed) if name in columns]
        totals = _amounts([columns[self.summed[j]] for j in present], slice(None)).sum(axis=1)
        return np.where(totals > 0, totals, np.nan) / self.usual[present].sum()

    def applied(self, columns: Mapping[str, Column]) -> dict[str, Column]:
        """Return those of its columns that are among `columns`, as logarithms."""
        if not (present := [columns[name] for name in self.changed if name in columns]):
            return {}
        values = np.column_stack([column.values for column in present])
        unit = "log2 CPM" if self.kind == "counts" else "log2"
        numbers = [replace(column, kind="number", levels=(), unit=unit) for column in present]
        return with_values(numbers, self.logged(values, self.sizes(columns)))

    def logged(self, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return np.log2(values.clip(0, 1e100) / sizes[:, None] + self.floor)

    def linear(self, logs: np.ndarray) -> np.ndarray:
        """Return the values that have these logarithms, in a row of the usual size."""
        return (np.exp2(logs) - self.floor).clip(0)

    @property
    def note(self) -> str:
        floor = text.rounded(self.floor)
        return {
            "counts": f"Each row's depth was divided out: the values are log2(counts per "
            f"million + {floor}), in profiles too.",
            "array": f"Each row was scaled to the same total, and the values are log2(value + "
            f"{floor}), in profiles too. That number is the noise floor.",
            "log2": "The values were taken to be base-2 logarithms already, and were not changed.",
        }.get(self.kind, "")


def is_count(column: Column) -> bool:
    """Return whether a column may hold counts. One with only 0 and 1 was read as a category."""
    return column.kind == "number" or column.levels == ("0", "1")


def _amounts(columns: Sequence[Column], rows: np.ndarray | slice) -> np.ndarray:
    values = np.column_stack([column.values[rows] for column in columns])
    return np.nan_to_num(values, copy=False, posinf=0).clip(0, 1e100, out=values)


def fit_log_scale(kind: Normalisation, features: Sequence[Column], rows: np.ndarray) -> LogScale:
    """Fit the usual total and the floor."""
    names = tuple(column.name for column in features)
    if kind == "log2":
        return LogScale(kind, names)
    amounts = _amounts(features, rows) if len(features) > 1 else np.zeros((1, 1))
    if not (depth := float(np.median(amounts.sum(axis=1)))):
        raise InputError(f"Normalising as “{kind}” needs several columns of positive numbers.")
    shares = amounts.sum(axis=0) / amounts.sum()
    if kind == "counts":
        return LogScale(kind, names, names, shares * MILLION, _PRIOR_COUNT * MILLION / depth)
    given = np.concatenate([c.values[rows] for c in features[:: len(features) // 2_000 + 1]])
    floor = max(np.quantile(given[given > 0], _WEAK), -np.nanquantile(given, _NEGATIVE))
    return LogScale(kind, names, names, shares * depth, float(floor))


def least_informative(
    features: Sequence[Column], scale: LogScale, rows: np.ndarray, most: int
) -> tuple[list[str], list[str]]:
    """Return the features at the noise floor, and the others beyond the `most` variable."""
    values = np.column_stack([column.values[rows] for column in features])
    is_clear = np.ones(len(features), bool)
    if scale.summed:
        values = scale.logged(values, scale.sizes({c.name: c for c in features})[rows])
        clearly = np.log2(scale.floor * (1 + _CLEAR[scale.kind]))
        is_clear = (values > clearly).sum(axis=0) >= _FEWEST_ROWS
    with warnings.catch_warnings(action="ignore"):
        # Weighted by how often it was seen, or a feature with few values would win by chance.
        spread = np.nan_to_num(np.nanvar(values, axis=0)) * (~np.isnan(values)).mean(axis=0)
    names = np.array([column.name for column in features], object)
    ranked = np.flatnonzero(is_clear)[np.argsort(-spread[is_clear].round(9), kind="stable")]
    return names[~is_clear].tolist(), names[ranked[most or len(ranked) :]].tolist()
