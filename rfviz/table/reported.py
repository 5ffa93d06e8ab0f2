"""Columns as people see them: what the lab reported, under any survey weights.

The forests see one detection limit per column. Here every measured value is itself, and each
non-detect keeps its own limit and ranks below them all.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfviz import text
from rfviz.table.features import Variable, encode
from rfviz.table.labels import Labels
from rfviz.table.meanings.account import Accounts
from rfviz.table.options import Meaning, by_field
from rfviz.table.selection import Selection
from rfviz.table.table import Column, Table, with_unit

_YES = ("yes", "true", "1", "y", "ja", "sí", "sim", "oui")
FEW_VALUES = 7  # a number with no more values than this is treated like a category
_MANY = 30  # values
_SPREAD = 1e-3  # of the way from the stand-in to the limit: tells limits apart, unseen on a chart


@dataclass(frozen=True)
class ReportedVariable(Variable):
    """A column as it is shown. Its `label` is empty unless it is shown in place of the name."""

    limits: tuple[tuple[float, str], ...] = ()  # each stand-in with its text, such as "<0.5"
    least_measured: float = np.inf
    meaning: Meaning = "measurement"

    @property
    def bare_name(self) -> str:
        return self.label or super().bare_name

    def show(self, value: float) -> str:
        shown = super().show(value)
        meaning = None if self.levels else dict(self.value_labels).get(shown)
        return f"{shown} ({meaning})" if meaning else shown

    def censored_text(self, value: float) -> str | None:
        if super().censored_text(value) is None:
            return None
        return min(self.limits, key=lambda limit: abs(limit[0] - value))[1]


@dataclass(frozen=True, eq=False)
class Reported:
    """One column in some rows."""

    variable: ReportedVariable
    values: np.ndarray  # NaN for a missing value
    weights: np.ndarray | None = None

    @property
    def missing(self) -> np.ndarray:
        return np.isnan(self.values)

    def of(self, rows: np.ndarray) -> "Reported":
        weights = None if self.weights is None else self.weights[rows]
        return Reported(self.variable, self.values[rows], weights)

    @cached_property
    def observed(self) -> "Reported":
        return self.of(~self.missing)

    def hiding(self, rows: np.ndarray) -> "Reported":
        return replace(self, values=np.where(rows, np.nan, self.values))

    @property
    def has_levels(self) -> bool:
        return has_levels(self.variable, self.values)

    @property
    def yes(self) -> int | None:
        """Of two levels, the one whose share is given: "yes", or else the later by name."""
        levels = [level.lower() for level in self.variable.levels]
        if len(levels) != 2 or self.variable.ordered:
            return None
        return max(range(2), key=lambda i: (levels[i] in _YES, levels[i]))

    def share(self, matches: np.ndarray) -> float:
        """Return the weighted share of `matches` among the rows that have a value."""
        weights = np.where(self.missing, 0, 1 if self.weights is None else self.weights)
        return float(weights[matches].sum() / weights.sum()) if weights.any() else 0.0

    def quantiles(self, shares: list[float]) -> np.ndarray:
        """Return quantiles as Excel does, but take the lower of two levels or non-detects.

        Under unequal weights, each is the least value with that share of the weight at or below it.
        """
        values = self.observed.values
        weights = self.observed.weights
        if not len(values):
            return np.full(len(shares), np.nan)
        if weights is not None and np.ptp(weights) > 0:
            return np.quantile(values, shares, weights=weights, method="inverted_cdf")
        ordered = np.sort(values)
        places = np.round(np.multiply(shares, len(values) - 1), 9)
        low, high = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
        limit = self.variable.censored_text
        whole = [
            bool(a == b or self.variable.levels or limit(a) or limit(b))
            for a, b in zip(low, high, strict=True)
        ]
        return np.where(whole, low, low * (1 - places % 1) + high * (places % 1))

    @property
    def median(self) -> float:
        return float(self.quantiles([0.5])[0])

    @property
    def has_a_wild_value(self) -> bool:
        """Whether one value among many outweighs all the rest, so that a mean says nothing."""
        sizes = np.abs(self.observed.values)
        return bool(np.count_nonzero(sizes) > _MANY and (sizes / sizes.max()).sum() < 2)

    @property
    def typical(self) -> str:
        """The median, or the commonest level with its share; and the base, if most lack one."""
        known = self.observed
        n_known = len(known.values)
        base = f", n = {n_known:,}" if 0 < 2 * n_known < len(self.values) else ""
        if not self.variable.is_nominal or not n_known:
            return self.variable.show(self.median) + base
        commonest = np.bincount(known.values.astype(int), known.weights).argmax()
        level = int(commonest) if self.yes is None else self.yes
        words = self.variable.levels[level]
        words = "Yes" if self.yes is not None and words == "1" else words
        return f"{words} ({text.percent(self.share(self.values == level))}){base}"

    def filled(self, coded: Variable, estimates: np.ndarray) -> "Reported":
        """Return the column filled from `estimates`, which are coded as the forests see them."""
        values = np.where(self.missing, estimates, self.values)
        stand_ins = {words: value for value, words in self.variable.limits}
        for sign, bound in coded.bounds:
            outermost = min(stand_ins.values()) if sign > 0 else max(stand_ins.values())
            beyond = self.missing & (sign * estimates < bound.limit)
            values[beyond] = stand_ins.get(coded.show(sign * bound.stand_in), outermost)
        return Reported(self.variable, values)


def has_levels(variable: Variable, values: np.ndarray) -> bool:
    return bool(variable.levels) or len(np.unique(values[~np.isnan(values)])) <= FEW_VALUES


def _report(
    column: Column, rows: np.ndarray, weights: np.ndarray | None, label: str, meaning: Meaning
) -> Reported:
    """Code a column so that each of its limits has a stand-in of its own."""
    variable, values = encode([column], rows, common_limits=False).column(column.name)
    limits: list[tuple[float, str]] = []
    for sign, bound in variable.bounds:
        cells = np.flatnonzero(column.censored[rows] == -sign)
        sizes = np.nan_to_num(sign * column.values[rows[cells]], nan=-np.inf)  # a bare "ND" first
        distinct, first, rank = np.unique(sizes, return_index=True, return_inverse=True)
        step = _SPREAD * (bound.limit - bound.stand_in) / len(distinct)
        stand_ins = sign * (bound.stand_in + step * np.arange(len(distinct)))
        values[cells] = stand_ins[rank]
        limits += zip(stand_ins.tolist(), column.shown(rows[cells[first]]), strict=True)
    least = float(np.fmin.reduce(values[column.censored[rows] == 0], initial=np.inf))
    label = "" if label == column.name else label
    variable = replace(variable, label=label, title=with_unit(label or column.name, column.unit))
    shown = ReportedVariable(
        **by_field(variable), limits=tuple(limits), least_measured=least, meaning=meaning
    )
    return Reported(shown, values, weights)


class ReportedTable:
    """Any of a table's columns by name, each prepared when it is first asked for."""

    def __init__(
        self,
        prepared: Table,
        accounts: Accounts,
        selection: Selection,
        weights: np.ndarray | None,
        labels: Labels,
    ) -> None:
        self.label = labels
        self._table = prepared
        self._accounts = accounts
        self._rows = selection.rows
        self._weights = weights
        self._columns: dict[str, Reported] = {}

    def __getitem__(self, name: str) -> Reported:
        if name not in self._columns:
            about = self.label(name), self._accounts[name].meaning
            self._columns[name] = _report(self._table[name], self._rows, self._weights, *about)
        return self._columns[name]
