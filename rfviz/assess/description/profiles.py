"""How a cluster, or any group of rows, differs from the other rows in its observed values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.scaling import spread_rows, standard_scores
from rfviz.core.statistics import cliffs_delta, level_counts, normal_scores, standardised
from rfviz.table.features import Features, Variable
from rfviz.table.reported import Reported, ReportedTable

# What is compared: the medians, or the shares of the rows that are so related to a value.
Figure = Literal["median", "equal", "detected", "at least", "at most", "below", "above"]
MIN_EFFECT = 0.15
MIN_OBSERVED = 3
_LEAST_OBSERVED = 0.1  # of either side; fewer do not speak for it
N_TRAITS = 4
_ONE_FAMILY = 0.7  # correlation of the ranks
_MIRRORED = -0.95  # the same, for a share and its remainder
_COMPARED_ROWS = 1_000
_MANY_COLUMNS = 40


@dataclass(frozen=True)
class Trait:
    variable: Variable  # as it is reported
    effect: float
    figure: Figure
    value: float
    inside: float  # the figure for the group
    outside: float
    median: float  # of the group, for a column with an order
    is_extreme: bool = True  # whether no other cluster lies further that way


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
    sizes = np.bincount(labels, minlength=k)
    enough = inside >= np.maximum(sizes.clip(1, MIN_OBSERVED), _LEAST_OBSERVED * sizes)
    return np.where(enough & (outside > _LEAST_OBSERVED * (len(labels) - sizes)), result, 0)


def contrast(compared: Features, shown: ReportedTable, sides: np.ndarray, most: int) -> list[Trait]:
    """Return what sets the rows of side 0 apart from those of side 1. Side -1 takes no part."""
    both = sides >= 0
    compared = compared if both.all() else compared.rows(both)
    effect = effects(compared, sides[both], 2)[:, 0]
    order = _by_size(effect, most).tolist()
    traits = _traits(compared, lambda name: shown[name].of(both), sides[both] == 0, effect, order)
    return list(islice(traits, most))


def _by_size(effect: np.ndarray, most: int) -> np.ndarray:
    """Return the columns from which `most` traits can be drawn, the largest effect first."""
    order = np.argsort(-np.abs(effect).round(9), kind="stable")[: 10 * most]
    return order[np.abs(effect[order]) >= MIN_EFFECT]


def _traits(
    compared: Features,
    shown: Callable[[str], Reported],
    members: np.ndarray,
    effect: np.ndarray,
    order: Sequence[int],
) -> Iterator[Trait]:
    """Yield a trait of the `members` for each of these columns, unless it repeats another."""
    seen = set()
    for j in order:
        variable = compared.variables[j]
        values = compared.values[:, j]
        column = shown(variable.name)
        level = _typical_level(variable, values, members)
        if level is None:
            yield _of_order(variable, column, members, float(effect[j]))
        elif (fact := (values == level).tobytes()) not in seen:
            seen.add(fact)
            shares = shares_by_side(column, members, values == level)
            yield Trait(column.variable, float(effect[j]), "equal", level, *shares, np.nan)


def _unlike(compared: Features, order: np.ndarray, most: int) -> list[int]:
    """Return the columns in order, less those that correlate closely with an earlier one."""
    rows = spread_rows(len(compared.values), _COMPARED_ROWS)
    scores = standardised(normal_scores(compared.values[np.ix_(rows, order)]))
    scores[:, compared.n_levels[order] > 2] = 0  # their codes have no order
    links = scores.T @ scores / len(rows)
    are_alike = (links >= _ONE_FAMILY) | (links <= _MIRRORED)
    kept: list[int] = []
    for i in range(len(order)):
        kept += [] if are_alike[i, kept].any() else [i]
    # Where all the columns go together, as markers do, one alone would say too little.
    is_enough = len(kept) > 1 or compared.n_columns < _MANY_COLUMNS
    return (order[kept] if is_enough else order[:most]).tolist()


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
    differ = column.variable.show(inside) != column.variable.show(outside)
    if differ and (inside > outside) == (effect > 0) and not are_limits:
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
    if effect > 0:
        sides = (
            beyond("above", middle, values > middle),
            beyond("at least", middle, values >= middle),
        )
    else:
        sides = (
            beyond("below", middle, values < middle),
            beyond("at most", middle, values <= middle),
        )
    return max(sides, key=lambda trait: round(trait.inside - trait.outside, 9))


def shares_by_side(column: Reported, members: np.ndarray, hits: np.ndarray) -> tuple[float, float]:
    """Return the share of `hits` among the members, and among the other rows."""
    return column.of(members).share(hits[members]), column.of(~members).share(hits[~members])


@dataclass(frozen=True, eq=False)
class Profiles:
    traits: list[list[Trait]]  # per cluster, among the columns that shaped the clusters
    effects: pd.DataFrame  # all profiled columns × clusters, the most separating first
    shaping: list[str]  # the columns that shaped the clusters, in that order


def profile(
    compared: Features,
    reported: ReportedTable,
    shaping: Features,
    clustering: Clustering,
    effect_sizes: np.ndarray,
) -> Profiles:
    """Return each cluster's traits, and the columns in the order of their `effect_sizes`."""
    labels = clustering.labels
    effect = _untied(effects(compared, labels, clustering.k), compared, labels)
    shaped = np.isin(compared.names, shaping.names)
    shown = reported.__getitem__

    def traits_of(i: int) -> Iterator[Trait]:
        order = _unlike(compared, _by_size(effect[:, i] * shaped, N_TRAITS), N_TRAITS)
        for trait in islice(_traits(compared, shown, labels == i, effect[:, i], order), N_TRAITS):
            name = trait.variable.name
            yield _placed(trait, i, effect[compared.names.index(name)], shown(name), labels)

    traits = [list(traits_of(i)) for i in range(clustering.k)]
    for j in np.flatnonzero(compared.n_levels == 2):  # so that its shading follows the one share
        column = shown(compared.names[j])
        if column.yes is not None:
            for i in range(clustering.k):
                inside, outside = shares_by_side(column, labels == i, column.values == column.yes)
                effect[j, i] *= np.sign(inside - outside)
    clearest = np.abs(effect).max(axis=1)  # 0 where too few values speak for any cluster
    # Effects that print alike are tied: a repeated value moves a perfect marker's by a trifle.
    order = np.lexsort((-clearest.round(9), -(effect_sizes * (clearest > 0)).round(2)))
    ordered = pd.DataFrame(effect, index=compared.names).iloc[order]
    return Profiles(traits, ordered, ordered.index[shaped[order]].tolist())


def _untied(effect: np.ndarray, compared: Features, labels: np.ndarray) -> np.ndarray:
    """Lower each perfect separation by a trifle, and the more the narrower its margin."""
    for i in range(effect.shape[1]):
        tied = np.flatnonzero((np.abs(effect[:, i]) > 1 - 1e-9) & (compared.n_levels == 0))
        if len(tied):
            scores = standard_scores(compared.values[:, tied])
            means = [np.nanmean(scores[rows], axis=0) for rows in (labels == i, labels != i)]
            within = np.nanvar(scores - np.where(labels[:, None] == i, *means), axis=0)
            effect[tied, i] *= 1 - 1e-5 * within
    return effect


def _placed(
    trait: Trait, cluster: int, effect: np.ndarray, column: Reported, labels: np.ndarray
) -> Trait:
    """Say whether the cluster is the highest or lowest: by median, and in a tie by a clear lead."""
    if trait.figure == "equal" or len(effect) == 2:
        return trait
    sign = np.sign(trait.effect)
    medians = sign * np.array([column.of(labels == i).median for i in range(len(effect))])
    rivals = (medians >= medians[cluster]) & (np.arange(len(effect)) != cluster)
    is_behind = sign * (effect[cluster] - effect[rivals]) >= MIN_EFFECT
    return replace(
        trait, is_extreme=bool((is_behind & (medians[rivals] == medians[cluster])).all())
    )


def typical_values(
    shown: ReportedTable, columns: Sequence[str], labels: np.ndarray, k: int
) -> pd.DataFrame:
    """Return (columns, clusters) text: the median, or the commonest level with its share."""
    cells = [[shown[name].of(labels == i).typical for i in range(k)] for name in columns]
    return pd.DataFrame(cells, index=list(columns), columns=range(k))
