"""Batch correction by mean-centring. Users call it levelling, by any column or the row order."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from scipy import special

from rfviz.table.options import ROW_ORDER
from rfviz.table.preparation.quotient import with_values
from rfviz.table.table import Column, Table

_FEWEST_ROWS = 10  # in a stretch of time, on average in a batch, for its mean to be known
_MOST_STRETCHES = 20
_CLEAR_STEP = 12  # times the variance from one row to the next, in its strongest direction
_MOST_COLUMNS = 200  # in which steps are looked for


def _empty() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class BatchCorrection:
    """Each batch's mean is moved to the overall one; on logarithms, where a column is positive."""

    by: str = ""
    levels: tuple[str, ...] = ()  # that name the batches
    edges: np.ndarray = field(default_factory=_empty)  # or else, between stretches of a number
    columns: tuple[str, ...] = ()
    logged: np.ndarray = field(default_factory=_empty)
    offsets: np.ndarray = field(default_factory=_empty)  # (n_batches, n_columns)

    def batches(self, by: Column | None, n_rows: int) -> np.ndarray:
        """Return each row's batch, or -1 for one that was not fitted."""
        if by is None:
            return np.full(n_rows, -1)
        if not self.levels:
            return np.where(by.missing, -1, np.searchsorted(self.edges, by.values))
        position = {level: i for i, level in enumerate(self.levels)}
        return np.array([position.get(level, -1) for level in by.shown()], dtype=int)

    def applied(self, columns: Mapping[str, Column], batches: np.ndarray) -> dict[str, Column]:
        present = [j for j, name in enumerate(self.columns) if name in columns]
        if not present:
            return {}
        levelled = [columns[self.columns[j]] for j in present]
        values = np.column_stack([column.values for column in levelled])
        return with_values(levelled, self.shifted(values, present, batches, -1))

    def shifted(
        self, values: np.ndarray, columns: list[int], batches: np.ndarray, sign: int
    ) -> np.ndarray:
        """Return `values` of these columns with their batches' offsets added or taken off."""
        offsets = sign * np.vstack([self.offsets[:, columns], np.zeros(len(columns))])[batches]
        logged = self.logged[columns] > 0
        return np.where(logged, values * np.exp(offsets * logged), values + offsets)


def batch_column(table: Table, name: str) -> Column:
    """Return the column of this name, or for `ROW_ORDER` the rows' numbers in the file."""
    if name != ROW_ORDER:
        return table[name]
    uncensored = np.zeros(table.n_rows, np.int8)
    return Column(ROW_ORDER, "number", None, table.file_rows.astype(float), uncensored)


def fit_batch_correction(
    by: Column,
    numbers: Sequence[Column],
    rows: np.ndarray,
    *,
    is_site: bool,
    are_logs: bool = False,
) -> tuple[BatchCorrection, float]:
    """Fit batch offsets; return them and the share of columns with a batch effect."""
    values = np.column_stack([column.exact_values(rows) for column in numbers])
    values[np.abs(values) > 1e100] = np.nan
    logged = ~(values <= 0).any(axis=0) & (not are_logs)
    with warnings.catch_warnings(action="ignore"):
        values = np.where(logged, np.log(values), values)
        known = ~np.isnan(values)
        values = np.nan_to_num(values - np.nanmean(values, axis=0))
    if by.levels or is_site or _FEWEST_ROWS * len(np.unique(by.values[rows])) <= len(rows):
        start = BatchCorrection(by.name, tuple(filter(None, dict.fromkeys(by.shown(rows)))))
    else:
        start = BatchCorrection(by.name, edges=_steps(by.values[rows], values[:, :_MOST_COLUMNS]))
    batches = start.batches(by, len(by.values))[rows]
    members = [batches == i for i in range(len(start.levels) or len(start.edges) + 1)]
    counts = np.array([known[m].sum(axis=0) for m in members])
    offsets = np.array([values[m].sum(axis=0) for m in members]) / np.maximum(counts, 1)
    between = (counts * offsets**2).sum(axis=0) / np.maximum((values**2).sum(axis=0), 1e-300)
    freedom = max(len(members) - 1, 1) / 2, np.maximum(known.sum(axis=0) - len(members), 1) / 2
    differing = float((special.betainc(*freedom, between.clip(0, 1)) > 0.999).mean())
    names = tuple(column.name for column in numbers)
    return replace(start, columns=names, logged=logged.astype(float), offsets=offsets), differing


def _steps(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return change points of the means, by binary segmentation. A drift becomes a staircase."""
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    times = times[order]
    values = values[order] / np.maximum(values.std(axis=0), 1e-300)
    if len(times) < 2 * _FEWEST_ROWS:
        return _empty()
    noise = np.linalg.norm(np.diff(values, axis=0), 2) ** 2 / (2 * len(times))
    cuts = [0, len(times)]
    while len(cuts) <= _MOST_STRETCHES:
        gains = np.zeros(len(times))
        for start, end in pairwise(cuts):
            n = end - start
            before = np.arange(1, n)
            sums = (values[start:end] - values[start:end].mean(axis=0)).cumsum(axis=0)[:-1]
            allowed = np.minimum(before, n - before) >= _FEWEST_ROWS
            allowed &= np.diff(times[start:end]) > 0
            gains[start + 1 : end] = allowed * (sums**2).sum(axis=1) * n / (before * (n - before))
        if gains.max() <= _CLEAR_STEP * noise + values.shape[1]:
            break
        cuts = sorted([*cuts, int(gains.argmax())])
    return np.array([times[cut - 1] / 2 + times[cut] / 2 for cut in cuts[1:-1]])
