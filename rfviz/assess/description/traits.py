"""How a group of rows differs from other rows, column by column, in observed values."""

from dataclasses import dataclass

import numpy as np

from rfviz import text
from rfviz.table.features import Features, Variable
from rfviz.table.reported import Reported, ReportedTable

MIN_EFFECT = 0.15
MIN_OBSERVED = 3


@dataclass(frozen=True)
class Trait:
    column: str
    effect: float
    label: str  # "high chloride"
    own: str  # "median 250 mg/L"
    others: str  # "28"
    is_level: bool = False  # then the label starts with the column's name, whose case matters
    level: float | None = None  # the one that the figures are shares of

    @property
    def detail(self) -> str:
        return f"{self.own}; others {self.others}"


def level_counts(values: np.ndarray, labels: np.ndarray, k: int, n_levels: int) -> np.ndarray:
    """(k, n_levels) counts of the observed values."""
    observed = ~np.isnan(values)
    cells = labels[observed] * n_levels + values[observed].astype(int)
    return np.bincount(cells, minlength=k * n_levels).reshape(k, n_levels)


def effects(features: Features, labels: np.ndarray, k: int) -> np.ndarray:
    """(n_columns, k) from -1 to 1, on one scale for all kinds of column.

    For a number: how much more often a member is above another row than below it. For a category:
    how much commoner its most characteristic level is among members than among other rows.
    """
    members = [labels == i for i in range(k)]
    inside = np.array([(~features.missing[rows]).sum(axis=0) for rows in members], dtype=float).T
    outside = inside.sum(axis=1, keepdims=True) - inside
    rank_sums = np.array([features.ranks[rows].sum(axis=0, dtype=float) for rows in members]).T
    result = 2 * (rank_sums - inside * (inside + 1) / 2) / np.maximum(inside * outside, 1) - 1
    for j in np.flatnonzero(features.n_levels):
        counts = level_counts(features.values[:, j], labels, k, features.n_levels[j])
        others = (counts.sum(axis=0) - counts) / np.maximum(outside[j], 1)[:, None]
        result[j] = (counts / np.maximum(inside[j], 1)[:, None] - others).max(axis=1)
    enough = inside >= np.clip(np.bincount(labels, minlength=k), 1, MIN_OBSERVED)
    return np.where(enough & (outside > 0), result, 0)


def contrast(compared: Features, shown: ReportedTable, rows: list[int], most: int) -> list[Trait]:
    """What sets any chosen rows apart from the rest."""
    members = np.isin(np.arange(len(compared.values)), rows)
    effect = effects(compared, members.astype(int), 2)[:, 1]
    return strongest(compared, shown, members, effect, most)


def strongest(
    compared: Features, shown: ReportedTable, members: np.ndarray, effect: np.ndarray, most: int
) -> list[Trait]:
    """The columns with the largest `effect` for `members`, in words. One fact is said once."""
    traits: list[Trait] = []
    said = set()
    for j in np.argsort(-np.abs(effect).round(9), kind="stable")[: 10 * most]:
        if abs(effect[j]) < MIN_EFFECT or len(traits) == most:
            break
        variable, values = compared.variables[j], compared.values[:, j]
        column, size = shown[variable.name], float(effect[j])
        level = _telling_level(variable, values, members)
        name = column.variable.bare_name
        if level is None:
            medians = _medians(column, members, size > 0)
            figures = medians or _counts(variable, column, members)
            words = ("later", "earlier") if variable.is_date else ("high", "low")
            word = words[0] if size > 0 else words[1]
            # A worded scale says it best in its own words.
            worded = bool(variable.levels) and column.of(members).typical.lower() != word
            if worded:
                word = column.of(members).typical if medians else f"{word}er"
            named_first = worded or name.count(" ") > 2 or name.endswith(("?", "…"))
            label = f"{name}: {word}" if named_first else f"{word} {name}"
            traits.append(Trait(variable.name, size, label, *figures, is_level=named_first))
        elif (fact := (values == level).tobytes()) not in said:
            said.add(fact)
            label = f"{name}: {column.variable.show(level)}"
            figures = _shares("", column, members, values == level)
            traits.append(Trait(variable.name, size, label, *figures, is_level=True, level=level))
    return traits


def _telling_level(variable: Variable, values: np.ndarray, members: np.ndarray) -> float | None:
    """Of a category, or of a number with two values: the one most characteristic of `members`."""
    inside, outside = (values[rows & ~np.isnan(values)] for rows in (members, ~members))
    levels, counts = np.unique(np.concatenate([inside, outside]), return_counts=True)
    if not variable.is_nominal and (variable.floor or len(levels) > 2):
        return None
    own_counts = np.bincount(np.searchsorted(levels, inside), minlength=len(levels))
    return levels[np.argmax(own_counts / len(inside) - (counts - own_counts) / len(outside))]


def _medians(column: Reported, members: np.ndarray, higher: bool) -> tuple[str, str] | None:
    """None if they hide the difference, as they can when many values are tied."""
    variable, own, other = column.variable, column.of(members).median, column.of(~members).median
    limits_only = variable.censored_text(own) and variable.censored_text(other)
    if own == other or (own > other) != higher or limits_only:
        return None
    return f"median {variable.show_with_unit(own)}", variable.show(other)


def _counts(compared: Variable, column: Reported, members: np.ndarray) -> tuple[str, str]:
    """How many lie beyond the other rows' median."""
    values, variable, others = column.values, column.variable, column.of(~members).observed
    middle = float(np.quantile(others.values, 0.5, method="inverted_cdf"))
    if compared.floor and middle < (limit := compared.floor.limit):
        hides = variable.least_measured < limit
        what = f"at least {compared.show_with_unit(limit)}" if hides else "detected"
        return _shares(f"{what} in ", column, members, values >= limit)
    if compared.ceiling and middle > (limit := -compared.ceiling.limit):
        return _shares(
            f"at most {compared.show_with_unit(limit)} in ", column, members, values <= limit
        )

    def difference(matches: np.ndarray) -> float:
        own, rest = (column.of(rows).share(matches[rows]) for rows in (members, ~members))
        return abs(own - rest)

    if difference(values > middle) < difference(values < middle):
        return _shares(f"below {variable.show(middle)} in ", column, members, values < middle)
    return _shares(f"above {variable.show(middle)} in ", column, members, values > middle)


def _shares(what: str, column: Reported, members: np.ndarray, hits: np.ndarray) -> tuple[str, str]:
    own, others = (text.percent(column.of(r).share(hits[r])) for r in (members, ~members))
    return f"{what}{own}", others
