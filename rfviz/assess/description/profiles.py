"""How a cluster, or any group of rows, differs from the other rows in its observed values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.statistics import cliffs_delta, level_counts
from rfviz.table.features import Features, Variable
from rfviz.table.reported import Reported, ReportedTable

# What is compared: the medians, or the shares of the rows that are so related to a value.
Figure = Literal["median", "equal", "detected", "at least", "at most", "below", "above"]
MIN_EFFECT = 0.15
MIN_OBSERVED = 3
N_TRAITS = 4


@dataclass(frozen=True)
class Trait:
    variable: Variable  # as it is reported
    effect: float
    figure: Figure
    value: float
    inside: float  # the figure for the group
    outside: float
    median: float  # of the group, for a column with an order


def effects(features: Features, labels: np.ndarray, k: int) -> np.ndarray:
    """Return (n_columns, k) effect sizes from -1 to 1, on one scale for all kinds of column.

    For a number it is Cliff's delta. For a category it is how much commoner its most
    characteristic level is among members than among other rows.
    """
    members = [labels == i for i in range(k)]
    inside = np.array([(~features.missing[rows]).sum(axis=0) for rows in members], dtype=float).T
    outside = inside.sum(axis=1, keepdims=True) - inside
    rank_sums = np.array([features.ranks[rows].sum(axis=0, dtype=float) for rows in members]).T
    result = cliffs_delta(rank_sums, inside, outside)
    for j in np.flatnonzero(features.n_levels):
        counts = level_counts(labels, features.values[:, j], k, features.n_levels[j])
        others = (counts.sum(axis=0) - counts) / np.maximum(outside[j], 1)[:, None]
        result[j] = (counts / np.maximum(inside[j], 1)[:, None] - others).max(axis=1)
    enough = inside >= np.clip(np.bincount(labels, minlength=k), 1, MIN_OBSERVED)
    return np.where(enough & (outside > 0), result, 0)


def contrast(compared: Features, shown: ReportedTable, sides: np.ndarray, most: int) -> list[Trait]:
    """Return what sets the rows of side 0 apart from those of side 1. Side -1 takes no part."""
    both = sides >= 0
    compared = compared if both.all() else compared.rows(both)
    effect = effects(compared, sides[both], 2)[:, 0]
    return strongest(compared, lambda name: shown[name].of(both), sides[both] == 0, effect, most)


def strongest(
    compared: Features,
    shown: Callable[[str], Reported],
    members: np.ndarray,
    effect: np.ndarray,
    most: int,
) -> list[Trait]:
    """Return the columns with the largest `effect` for `members`. One fact is given once."""
    traits: list[Trait] = []
    seen = set()
    for j in np.argsort(-np.abs(effect).round(9), kind="stable")[: 10 * most]:
        if abs(effect[j]) < MIN_EFFECT or len(traits) == most:
            break
        variable = compared.variables[j]
        values = compared.values[:, j]
        column = shown(variable.name)
        level = _typical_level(variable, values, members)
        if level is None:
            traits.append(_of_order(variable, column, members, float(effect[j])))
        elif (fact := (values == level).tobytes()) not in seen:
            seen.add(fact)
            shares = shares_by_side(column, members, values == level)
            traits.append(Trait(column.variable, float(effect[j]), "equal", level, *shares, np.nan))
    return traits


def _typical_level(variable: Variable, values: np.ndarray, members: np.ndarray) -> float | None:
    """Return the value most characteristic of `members`, in a category or a binary number."""
    inside, outside = (values[rows & ~np.isnan(values)] for rows in (members, ~members))
    levels, counts = np.unique(np.concatenate([inside, outside]), return_counts=True)
    if not variable.is_nominal and (variable.floor or len(levels) > 2):
        return None
    n_inside = np.bincount(np.searchsorted(levels, inside), minlength=len(levels))
    return levels[np.argmax(n_inside / len(inside) - (counts - n_inside) / len(outside))]


def _of_order(compared: Variable, column: Reported, members: np.ndarray, effect: float) -> Trait:
    """Compare the medians or, if ties hide the difference in them, the shares beyond a value."""
    inside, outside = column.of(members).median, column.of(~members).median
    are_limits = column.variable.censored_text(inside) and column.variable.censored_text(outside)
    if inside != outside and (inside > outside) == (effect > 0) and not are_limits:
        return Trait(column.variable, effect, "median", np.nan, inside, outside, inside)

    def beyond(figure: Figure, value: float, hits: np.ndarray) -> Trait:
        shares = shares_by_side(column, members, hits)
        return Trait(column.variable, effect, figure, value, *shares, inside)

    values = column.values
    middle = float(np.quantile(column.of(~members).observed.values, 0.5, method="inverted_cdf"))
    if compared.floor and middle < (limit := compared.floor.limit):
        hides_values = column.variable.least_measured < limit
        return beyond("at least" if hides_values else "detected", limit, values >= limit)
    if compared.ceiling and middle > (limit := -compared.ceiling.limit):
        return beyond("at most", limit, values <= limit)
    sides = beyond("above", middle, values > middle), beyond("below", middle, values < middle)
    return max(sides, key=lambda trait: abs(trait.inside - trait.outside))


def shares_by_side(column: Reported, members: np.ndarray, hits: np.ndarray) -> tuple[float, float]:
    """Return the share of `hits` among the members, and among the other rows."""
    return column.of(members).share(hits[members]), column.of(~members).share(hits[~members])


@dataclass(frozen=True, eq=False)
class Profiles:
    traits: list[list[Trait]]  # per cluster, among the columns that shaped the clusters
    effects: pd.DataFrame  # all profiled columns × clusters, the most separating first
    shaping: list[str]  # the columns that shaped the clusters, in that order


def profile(
    compared: Features, reported: ReportedTable, shaping: Features, clustering: Clustering
) -> Profiles:
    effect = effects(compared, clustering.labels, clustering.k)
    shaped = np.isin(compared.names, shaping.names)
    shown = reported.__getitem__
    traits = [
        strongest(compared, shown, clustering.labels == i, effect[:, i] * shaped, N_TRAITS)
        for i in range(clustering.k)
    ]
    order = np.argsort(-(effect**2).mean(axis=1).round(9), kind="stable")
    ordered = pd.DataFrame(effect, index=compared.names).iloc[order]
    return Profiles(traits, ordered, ordered.index[shaped[order]].tolist())


def typical_values(
    shown: ReportedTable, columns: Sequence[str], labels: np.ndarray, k: int
) -> pd.DataFrame:
    """Return (columns, clusters) text: the median, or the commonest level with its share."""
    cells = [[shown[name].of(labels == i).typical for i in range(k)] for name in columns]
    return pd.DataFrame(cells, index=list(columns), columns=range(k))
