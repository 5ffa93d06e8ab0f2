"""How a group of rows differs from the other rows, column by column, in observed values."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from rfviz import text
from rfviz.data.features import Features, Variable

MIN_EFFECT = 0.15
MIN_OBSERVED = 3


@dataclass(frozen=True)
class Trait:
    column: str
    effect: float
    label: str  # "high chloride"
    detail: str  # "median 250 mg/L; others 28"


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
    result = np.zeros((len(features.variables), k))
    for j, variable in enumerate(features.variables):
        observed = ~features.gaps[:, j]
        values, groups = features.values[observed, j], labels[observed]
        inside = np.bincount(groups, minlength=k)
        outside = len(values) - inside
        if variable.is_nominal:
            counts = level_counts(values, groups, k, len(variable.levels))
            others = (counts.sum(axis=0) - counts) / np.maximum(outside, 1)[:, None]
            effect = (counts / np.maximum(inside, 1)[:, None] - others).max(axis=1)
        else:
            wins = np.bincount(groups, rankdata(values), minlength=k) - inside * (inside + 1) / 2
            effect = 2 * wins / np.maximum(inside * outside, 1) - 1
        enough = inside >= np.clip(np.bincount(labels, minlength=k), 1, MIN_OBSERVED)
        result[j] = np.where(enough & (outside > 0), effect, 0)
    return result


def strongest(
    features: Features, members: np.ndarray, effect: np.ndarray, most: int
) -> list[Trait]:
    """The columns with the largest `effect` for `members`, in words."""
    order = np.argsort(-np.abs(effect), kind="stable")[:most]
    return [
        _trait(features.variables[j], features.values[:, j], members, float(effect[j]))
        for j in order
        if abs(effect[j]) >= MIN_EFFECT
    ]


def _trait(variable: Variable, values: np.ndarray, members: np.ndarray, effect: float) -> Trait:
    inside, outside = (values[rows & ~np.isnan(values)] for rows in (members, ~members))

    def shares(matches: np.ndarray, other_matches: np.ndarray) -> str:
        return f"{text.percent(matches.mean())}; others {text.percent(other_matches.mean())}"

    name, show = variable.name, variable.show
    distinct = np.unique(np.concatenate([inside, outside]))
    if variable.is_nominal or (len(distinct) == 2 and not variable.floor):
        level = max(distinct, key=lambda v: np.mean(inside == v) - np.mean(outside == v))
        label = f"{name}: {show(level)}"
        return Trait(name, effect, label, shares(inside == level, outside == level))

    higher = effect > 0
    words = ("later", "earlier") if variable.is_date else ("high", "low")
    label = f"{words[0] if higher else words[1]} {name}"
    own, other = float(quantiles(inside, 0.5)), float(quantiles(outside, 0.5))
    if own != other and (own > other) == higher:
        unit = f" {variable.unit}" if variable.title != name else ""
        return Trait(name, effect, label, f"median {show(own)}{unit}; others {show(other)}")
    # With many tied values the medians can hide the difference, so count instead.
    above = np.mean(inside > other) - np.mean(outside > other)
    below = np.mean(inside < other) - np.mean(outside < other)
    if abs(above) >= abs(below):
        where = "detected" if variable.censored_text(other) else f"above {show(other)}"
        return Trait(name, effect, label, f"{where} in {shares(inside > other, outside > other)}")
    detail = f"below {show(other)} in {shares(inside < other, outside < other)}"
    return Trait(name, effect, label, detail)
