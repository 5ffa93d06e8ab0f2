"""How a group of rows differs from other rows, column by column, in observed values."""

from dataclasses import dataclass

import numpy as np

from rfviz import text
from rfviz.data.features import Features, Variable

MIN_EFFECT = 0.15
MIN_OBSERVED = 3


@dataclass(frozen=True)
class Trait:
    column: str
    effect: float
    label: str  # "high chloride"
    own: str  # "median 250 mg/L"
    others: str  # "28"

    @property
    def detail(self) -> str:
        return f"{self.own}; others {self.others}"


def quantiles(values: np.ndarray, shares: float | list[float]) -> np.ndarray:
    """Always values that were observed, so that a non-detect is never averaged with a number."""
    observed = values[~np.isnan(values)]
    if not len(observed):
        return np.full(np.shape(shares), np.nan)
    return np.quantile(observed, shares, method="inverted_cdf")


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
    inside = np.array([(~features.gaps[rows]).sum(axis=0) for rows in members], dtype=float).T
    outside = inside.sum(axis=1, keepdims=True) - inside
    rank_sums = np.array([features.ranks[rows].sum(axis=0, dtype=float) for rows in members]).T
    result = 2 * (rank_sums - inside * (inside + 1) / 2) / np.maximum(inside * outside, 1) - 1
    for j in np.flatnonzero(features.n_levels):
        counts = level_counts(features.values[:, j], labels, k, features.n_levels[j])
        others = (counts.sum(axis=0) - counts) / np.maximum(outside[j], 1)[:, None]
        result[j] = (counts / np.maximum(inside[j], 1)[:, None] - others).max(axis=1)
    enough = inside >= np.clip(np.bincount(labels, minlength=k), 1, MIN_OBSERVED)
    return np.where(enough & (outside > 0), result, 0)


def contrast(features: Features, rows: list[int], most: int) -> list[Trait]:
    """What sets any chosen rows apart from the rest."""
    members = np.isin(np.arange(len(features.values)), rows)
    return strongest(features, members, effects(features, members.astype(int), 2)[:, 1], most)


def strongest(
    features: Features, members: np.ndarray, effect: np.ndarray, most: int
) -> list[Trait]:
    """The columns with the largest `effect` for `members`, in words. One fact is said once."""
    traits: list[Trait] = []
    said = set()
    for j in np.argsort(-np.abs(effect).round(9), kind="stable")[: 10 * most]:
        if abs(effect[j]) < MIN_EFFECT or len(traits) == most:
            break
        trait, rows = _trait(
            features.variables[j], features.values[:, j], members, float(effect[j])
        )
        if rows is None or (fact := rows.tobytes()) not in said:
            traits.append(trait)
            said.add(None if rows is None else fact)
    return traits


def _trait(
    variable: Variable, values: np.ndarray, members: np.ndarray, effect: float
) -> tuple[Trait, np.ndarray | None]:
    """Also the rows that have the trait, if it is a level."""
    inside, outside = (values[rows & ~np.isnan(values)] for rows in (members, ~members))
    name, show = variable.bare_name, variable.show

    def counted(label: str, what: str, matches: np.ndarray, other_matches: np.ndarray) -> Trait:
        own, others = text.percent(matches.mean()), text.percent(other_matches.mean())
        return Trait(variable.name, effect, label, f"{what}{own}", others)

    ends = np.array([np.nanmin(values), np.nanmax(values)])
    two_valued = not variable.floor and np.isin(inside, ends).all() and np.isin(outside, ends).all()
    if variable.is_nominal or two_valued:
        levels, counts = np.unique(np.concatenate([inside, outside]), return_counts=True)
        own_counts = np.bincount(np.searchsorted(levels, inside), minlength=len(levels))
        level = levels[np.argmax(own_counts / len(inside) - (counts - own_counts) / len(outside))]
        trait = counted(f"{name}: {show(level)}", "", inside == level, outside == level)
        return trait, values == level

    higher = effect > 0
    words = ("later", "earlier") if variable.is_date else ("high", "low")
    label = f"{words[0] if higher else words[1]} {name}"
    own, other = float(quantiles(inside, 0.5)), float(quantiles(outside, 0.5))
    if own != other and (own > other) == higher:
        median = f"median {variable.show_with_unit(own)}"
        return Trait(variable.name, effect, label, median, show(other)), None
    # With many tied values the medians can hide the difference, so count instead.
    above = np.mean(inside > other) - np.mean(outside > other)
    below = np.mean(inside < other) - np.mean(outside < other)
    if abs(above) < abs(below):
        return counted(label, f"below {show(other)} in ", inside < other, outside < other), None
    what = "detected in " if variable.censored_text(other) else f"above {show(other)} in "
    return counted(label, what, inside > other, outside > other), None
