"""One column by cluster, in figures: percentiles, counts over a threshold, rates and totals."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.reading.draft import name_words
from rfviz.table.reading.units import CURRENCIES
from rfviz.table.reported import Reported
from rfviz.table.table import ABOVE, BELOW, Column
from rfviz.table.thresholds import breaches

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
_AMOUNT = re.compile(
    r"spen[dt]|revenue|\bsales|turnover|amount|\bmnt|charges|\bcosts?\b|profit|purchases|orders"
    r"|visits|donat|payments?|claims|balance|monetary|\bc?ltv|\bclv|premium|transactions|quantity"
)
_NO_AMOUNT = re.compile(
    r"\b(av(era)?ge?|mean|median|rate|ratio|per|score|share|pct|percent|index|days|since)\b"
)
MAX_OUTCOMES = 6
MAX_OUTCOME_LEVELS = 4


def level_totals(
    column: Reported, labels: np.ndarray, k: int, most: int
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The commonest levels, then the rest as one, with (k, n_levels) rows and their weight."""
    variable, values, observed = column.variable, column.values, ~column.missing
    distinct, codes = np.unique(values[observed], return_inverse=True)
    cells = labels[observed] * len(distinct) + codes
    counts, totals = (
        np.bincount(cells, weights, k * len(distinct)).reshape(k, -1)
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
    """NaN where there is nothing to take a share of."""
    whole = totals.sum(axis=axis, keepdims=True)
    return totals / np.where(whole == 0, np.nan, whole)


def percentiles(column: Reported, labels: np.ndarray, k: int) -> pd.DataFrame:
    """A row per cluster: counts, then for an ordered column its PERCENTILES, coded."""
    rows, floor = [], column.variable.floor
    for own in (column.of(labels == i) for i in range(k)):
        row = {"Observed": len(own.observed.values), "Missing": int(own.missing.sum())}
        if floor:
            row["Non-detects"] = int((own.values < floor.limit).sum())
        if not column.variable.is_nominal:
            row |= dict(zip(PERCENTILES, own.quantiles(list(PERCENTILES.values())), strict=True))
        rows.append(row)
    return pd.DataFrame(rows)


def percentiles_in_words(column: Reported, labels: np.ndarray, names: list[str]) -> pd.DataFrame:
    table = percentiles(column, labels, len(names)).set_axis(names)
    marks = table.columns.intersection(list(PERCENTILES))
    return table.assign(**{mark: table[mark].map(column.variable.show) for mark in marks})


@dataclass(frozen=True, eq=False)
class Exceedances:
    """Per cluster."""

    over: np.ndarray
    under: np.ndarray | None  # the lower threshold, if there is one
    observed: np.ndarray
    shares: np.ndarray  # weighted, if a weight is set
    unknown: np.ndarray  # given only as a limit that lies on the wrong side of the threshold

    def table(self, names: list[str]) -> pd.DataFrame:
        shares = ["" if np.isnan(share) else text.percent(share) for share in self.shares]
        cells = {"Over": self.over, "Observed": self.observed, "Share over": shares}
        if self.under is not None:
            cells["Under the lower threshold"] = self.under
        return pd.DataFrame(
            cells | ({"Cannot tell": self.unknown} if self.unknown.any() else {}), names
        )


def exceedances(
    column: Column,
    rows: np.ndarray,
    labels: np.ndarray,
    k: int,
    threshold: float,
    weights: np.ndarray | None = None,
    lowest: float = np.nan,
) -> Exceedances:
    """From the values as reported. A non-detect under a higher limit could be either."""
    values, censored, observed = column.values[rows], column.censored[rows], ~column.missing[rows]
    over = breaches(column, rows, threshold)
    unknown = ((censored == BELOW) & ~(values <= threshold)) | ((censored == ABOVE) & ~over)
    mass = np.ones(len(rows)) if weights is None else weights
    totals = np.array([np.bincount(labels, mass * part, k) for part in (over, observed & ~over)])
    n_over, n_observed, n_unknown = (
        np.bincount(labels[cells], minlength=k) for cells in (over, observed, unknown)
    )
    n_under = None
    if not np.isnan(lowest):
        n_under = np.bincount(labels[breaches(column, rows, np.inf, lowest)], minlength=k)
    return Exceedances(n_over, n_under, n_observed, shares_of(totals, 0)[0], n_unknown)


def survey_weights(column: Column, rows: np.ndarray) -> np.ndarray:
    weights = column.values[rows]
    bad = ~(np.isfinite(weights) & (weights >= 0))
    if column.kind != "number" or bad.any() or not weights.any():
        where = f"; {text.count(bad.sum(), 'row')} lack one" if bad.any() else ""
        raise InputError(
            f"As a weight, “{column.name}” needs a number of 0 or more in every row{where}."
        )
    return weights / weights.max()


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

    def show(self, value: float) -> str:
        if np.isnan(value):
            return ""
        return text.percent(value) if self.is_rate else text.rounded(value, self.is_year)

    def sentence(self, cluster: int) -> str:
        own = f"{'' if self.is_rate else 'mean '}{self.show(self.values[cluster])}"
        result = f"{own}, against {self.show(self.overall)} overall"
        if self.shares_of_total:
            whole = "them all" if self.is_rate else "the total"
            result += f"; holds {text.percent(self.shares_of_total[cluster])} of {whole}"
        return "no values" if np.isnan(self.values[cluster]) else result


def outcomes(column: Reported, labels: np.ndarray, k: int) -> list[Outcome]:
    """Nothing for dates, or for columns with non-detects, whose mean is unknown."""
    variable, values, weights, observed = (
        column.variable,
        column.values,
        column.weights,
        ~column.missing,
    )
    if variable.is_date or variable.floor or variable.ceiling or not observed.any():
        return []
    n_missing = int((~observed).sum())
    if variable.levels or set(np.unique(values[observed])) <= {0, 1}:
        names, _, totals = level_totals(column, labels, k, MAX_OUTCOME_LEVELS + 1)
        rates, shares = shares_of(totals, 1), shares_of(totals, 0)
        overall = totals.sum(axis=0) / totals.sum()
        # Of two levels, "yes" or else the rarer is the event; its rate implies the other's.
        said_yes = [j for j, name in enumerate(names) if name.lower() in ("yes", "true", "1")]
        picked = (said_yes or [int(overall.argmin())]) if len(names) == 2 else range(len(names))
        return [
            Outcome(
                variable.name,
                f"{variable.bare_name}: {names[j]}",
                True,
                tuple(rates[:, j].tolist()),
                float(overall[j]),
                tuple(shares[:, j].tolist()),
                n_missing,
                names[j] if variable.levels else "",
            )
            for j in picked
        ]
    mass = (np.ones(len(values)) if weights is None else weights)[observed]
    size = np.abs(values[observed]).max() or 1.0
    sums = np.bincount(labels[observed], mass * (values[observed] / size), k)
    counts = np.bincount(labels[observed], mass, k)
    means = sums / np.where(counts, counts, np.nan) * size
    of_total = tuple(shares_of(sums, 0).tolist()) if adds_up(column) and sums.any() else None
    mean = float(sums.sum() / counts.sum() * size) if counts.any() else np.nan
    return [
        Outcome(
            variable.name,
            variable.title,
            False,
            tuple(means.tolist()),
            mean,
            of_total,
            n_missing,
            is_year=variable.is_year,
        )
    ]


def adds_up(column: Reported) -> bool:
    """Whether a total of it means something, as of spend, and not of age or depth."""
    variable = column.variable
    if (
        variable.levels
        or variable.is_date
        or variable.encoding.stand_ins
        or (column.values < 0).any()
    ):
        return False
    is_money = re.fullmatch(CURRENCIES, variable.unit) and not _NO_AMOUNT.search(
        variable.name.lower()
    )
    is_amount = is_money or names_an_amount(variable.name, variable.label)
    return bool(is_amount and "/" not in variable.unit and not column.has_levels)


def names_an_amount(name: str, label: str) -> bool:
    words = " ".join(name_words(f"{name} {label}"))
    return bool(_AMOUNT.search(words) and not _NO_AMOUNT.search(words))


def outcome_table(found: list[Outcome], names: list[str], row_shares: np.ndarray) -> pd.DataFrame:
    """Text, a row per cluster."""
    table = {"Share of rows": [text.percent(share) for share in row_shares]}
    for outcome in found:
        heading = outcome.label if outcome.is_rate else f"{outcome.label}, mean"
        table[heading] = [outcome.show(value) for value in outcome.values]
        if outcome.shares_of_total and (len(found) == 1 or not outcome.is_rate):
            shares = [text.percent(share) for share in outcome.shares_of_total]
            table[f"Share of all {outcome.label}"] = shares
    return pd.DataFrame(table, index=names)
