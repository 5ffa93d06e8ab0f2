"""One column by cluster, in figures: percentiles, counts over a threshold, rates and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.assess.description.differences import boxes
from rfviz.core.scaling import spread_rows
from rfviz.core.statistics import (
    cross_table,
    eta_squared,
    level_indicators,
    mid_ranks,
    normal_scores,
    standardised,
)
from rfviz.table.censoring import breaches
from rfviz.table.features import Features
from rfviz.table.reported import FEW_VALUES, Reported
from rfviz.table.table import ABOVE, BELOW, Column

PERCENTILES = {
    "Lowest": 0,
    "5%": 0.05,
    "25%": 0.25,
    "Median": 0.5,
    "75%": 0.75,
    "90%": 0.9,
    "95%": 0.95,
    "Highest": 1,
}
MAX_OUTCOMES = 6
MAX_OUTCOME_LEVELS = 4
_ECHO = 0.7  # a correlation
_COMPARED_ROWS = 1_000
_COMPARED_COLUMNS = 200  # among thousands of markers, one always fits
MAX_COMPARED = 50  # outcomes, and levels of one, between solutions


def level_totals(
    column: Reported, labels: np.ndarray, k: int, most: int
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the commonest levels, then the rest as one, with (k, n_levels) rows and weights."""
    variable = column.variable
    distinct, codes = np.unique(column.observed.values, return_inverse=True)
    counts, totals = (
        cross_table(labels[~column.missing], codes, k, len(distinct), weights)
        for weights in (None, column.observed.weights)
    )
    order = np.argsort(-totals.sum(axis=0), kind="stable")
    first, rest = (order, order[:0]) if len(order) <= most else np.split(order, [most - 1])
    shown = sorted(first, key=lambda i: variable.show(distinct[i]) if variable.is_nominal else i)
    names = [variable.show(distinct[i]) for i in shown]
    names += [f"{len(rest):,} others"] if len(rest) else []

    def gathered(table: np.ndarray) -> np.ndarray:
        return np.column_stack([table[:, shown], table[:, rest].sum(axis=1)])[:, : len(names)]

    return names, gathered(counts), gathered(totals)


def shares_of(totals: np.ndarray, axis: int) -> np.ndarray:
    """Return shares of the sums along an axis, or NaN where a sum is 0."""
    whole = totals.sum(axis=axis, keepdims=True)
    return totals / np.where(whole == 0, np.nan, whole)


def explained(column: Reported, labels: np.ndarray) -> float:
    """Return the share of variance between clusters, of a number's ranks or a category's levels."""
    known = column.observed.values
    if column.has_levels and not column.variable.ordered:  # a few numbers may be codes
        coded = level_indicators(known, MAX_COMPARED).astype(float)
    else:
        coded = mid_ranks(known, np.ones(len(known)))[:, None]
    shares = eta_squared(coded, labels[~column.missing])
    return max(float(np.average(shares, weights=coded.var(axis=0))), 0.0)


def percentiles(column: Reported, labels: np.ndarray, k: int) -> pd.DataFrame:
    """Return a row per cluster: counts, then for an ordered column its PERCENTILES, coded."""
    rows = []
    for part in (column.of(labels == i) for i in range(k)):
        row = {"Observed": len(part.observed.values), "Missing": int(part.missing.sum())}
        if floor := column.variable.floor:
            row["Non-detects"] = int((part.values < floor.limit).sum())
        if not column.variable.is_nominal:
            row |= dict(zip(PERCENTILES, part.quantiles(list(PERCENTILES.values())), strict=True))
        rows.append(row)
    return pd.DataFrame(rows)


@dataclass(frozen=True, eq=False)
class Exceedances:
    """Per cluster, the rows beyond a column's thresholds."""

    over: np.ndarray
    under: np.ndarray | None  # the lower threshold, if there is one
    observed: np.ndarray
    shares: np.ndarray  # weighted, if a weight is set
    unknown: np.ndarray  # given only as a limit that lies on the wrong side of the threshold


def exceedances(
    column: Column,
    rows: np.ndarray,
    labels: np.ndarray,
    k: int,
    threshold: float,
    weights: np.ndarray | None = None,
    lowest: float = np.nan,
) -> Exceedances:
    """Count from the values as reported. A non-detect under a higher limit could be either."""
    censored = column.censored[rows]
    observed = ~column.missing[rows]
    over = breaches(column, rows, threshold)
    is_under = column.values[rows] <= threshold
    unknown = ((censored == BELOW) & ~is_under) | ((censored == ABOVE) & ~over)
    mass = np.ones(len(rows)) if weights is None else weights
    totals = np.array([np.bincount(labels, mass * part, k) for part in (over, observed & ~over)])
    n_over, n_observed, n_unknown = (
        np.bincount(labels[cells], minlength=k) for cells in (over, observed, unknown)
    )
    n_under = None
    if not np.isnan(lowest):
        n_under = np.bincount(labels[breaches(column, rows, np.inf, lowest)], minlength=k)
    return Exceedances(n_over, n_under, n_observed, shares_of(totals, 0)[0], n_unknown)


@dataclass(frozen=True)
class Outcome:
    """A level's rate, or a number's mean, per cluster; and each cluster's share of its total."""

    column: str
    label: str  # "Churn: Yes", or "Spend"
    is_rate: bool
    values: tuple[float, ...]
    overall: float
    shares_of_total: tuple[float, ...] | None  # None where a total means nothing
    n_missing: int
    level: str = ""  # as the table of differences calls the figure
    is_year: bool = False
    clear: tuple[bool, ...] = ()  # whether each cluster clearly differs from another
    echoes: str = ""  # a column in use that it all but repeats


def echoed(described: Reported, shaping: Features) -> str:
    """Return a column in use whose ranks go closely with the described one's, if there is one."""
    rows = spread_rows(len(described.values), _COMPARED_ROWS)
    ordered = np.flatnonzero(shaping.n_levels <= 2)
    if not 0 < len(ordered) <= _COMPARED_COLUMNS or described.variable.is_nominal:
        return ""
    values = np.column_stack([described.values[rows], shaping.values[np.ix_(rows, ordered)]])
    scores = standardised(normal_scores(values))
    links = np.abs(scores[:, 0] @ scores[:, 1:]) / len(rows)
    return shaping.names[ordered[links.argmax()]] if links.max() >= _ECHO else ""


def outcomes(column: Reported, labels: np.ndarray, k: int) -> list[Outcome]:
    """Return a column's rates or its mean. Dates have none; with non-detects it is unknown."""
    variable = column.variable
    if variable.is_date or variable.floor or variable.ceiling or column.missing.all():
        return []
    if variable.ordered and len(np.unique(column.observed.values)) > 3:
        return _boxes(column, labels, k)
    if variable.levels or np.isin(column.observed.values, (0, 1)).all():
        return _rates(column, labels, k)
    if column.has_a_wild_value:
        return []
    return [mean_of(column, labels, k, has_total=adds_up(column))]


def mean_of(column: Reported, labels: np.ndarray, k: int, *, has_total: bool) -> Outcome:
    variable = column.variable
    labels = labels[~column.missing]
    values = column.observed.values
    weights = np.ones(len(values)) if column.weights is None else column.observed.weights
    size = np.abs(values).max() or 1.0  # keeps the sums finite
    sums = np.bincount(labels, weights * (values / size), k)
    counts = np.bincount(labels, weights, k)
    return Outcome(
        variable.name,
        variable.title,
        is_rate=False,
        values=tuple((sums / np.where(counts, counts, np.nan) * size).tolist()),
        overall=float(sums.sum() / counts.sum() * size) if counts.any() else np.nan,
        shares_of_total=tuple(shares_of(sums, 0).tolist()) if has_total and sums.any() else None,
        n_missing=int(column.missing.sum()),
        is_year=variable.is_year,
    )


def _rates(column: Reported, labels: np.ndarray, k: int) -> list[Outcome]:
    names, _, totals = level_totals(column, labels, k, MAX_OUTCOME_LEVELS + 1)
    overall = totals.sum(axis=0) / totals.sum()
    # Of two levels, "yes" or else the rarer is the event; its rate implies the other's.
    said_yes = [j for j, name in enumerate(names) if name.lower() in ("yes", "true", "1")]
    picked = (said_yes or [int(overall.argmin())]) if len(names) == 2 else range(len(names))
    return [
        Outcome(
            column.variable.name,
            f"{column.variable.bare_name}: {names[j]}",
            is_rate=True,
            values=tuple(shares_of(totals, 1)[:, j].tolist()),
            overall=float(overall[j]),
            shares_of_total=tuple(shares_of(totals, 0)[:, j].tolist()),
            n_missing=int(column.missing.sum()),
            level=names[j] if column.variable.levels else "",
        )
        for j in picked
    ]


def _boxes(column: Reported, labels: np.ndarray, k: int) -> list[Outcome]:
    """Return the rates of a scale's top two answers, and of its bottom two."""
    name, known = column.variable.name, column.observed
    weights = np.ones(len(known.values)) if column.weights is None else known.weights
    n_missing = int(column.missing.sum())
    found = []
    for level, (words, hits) in boxes(column).items():
        totals = cross_table(labels[~column.missing], hits[~column.missing] * 1, k, 2, weights)
        rates = tuple(shares_of(totals, 1)[:, 1].tolist())
        label = f"{column.variable.bare_name}: {words}"
        found.append(Outcome(name, label, True, rates, column.share(hits), None, n_missing, level))
    return found


def adds_up(column: Reported) -> bool:
    """Return whether a total of the column means something, as of spend, and not of age."""
    is_amount = column.variable.meaning == "amount"
    return is_amount and not column.has_levels and not (column.values < 0).any()


def can_be_summed(column: Column, rows: np.ndarray) -> bool:
    values = column.values[rows]
    is_exact = column.kind == "number" and not column.censored[rows].any()
    return bool(is_exact and (values > 0).any() and not ((values < 0) | np.isinf(values)).any())


def main_amount(amounts: Sequence[Column], rows: np.ndarray) -> str:
    """Return the amount that is likeliest to be what customers bring: money, and the most of it."""

    def merit(column: Column) -> tuple[bool, bool, float]:
        is_no_income = bool(
            re.search("balance|limit|quantity|advance|claim|cost", column.name.lower())
        )
        is_money = bool(column.unit) or bool(np.nanmax(column.values[rows] % 1) > 0)
        return not is_no_income, is_money, float(np.nansum(column.values[rows] / len(rows)))

    summed = [
        c for c in amounts if can_be_summed(c, rows) and len(np.unique(c.observed)) > FEW_VALUES
    ]
    return max(summed, key=merit).name if summed else ""
