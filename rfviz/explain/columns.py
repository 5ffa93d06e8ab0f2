"""One column by cluster, in figures: percentiles, counts over a threshold, rates and totals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.data.features import Variable
from rfviz.data.table import ABOVE, BELOW, Column
from rfviz.errors import InputError
from rfviz.explain.traits import quantiles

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
FEW_VALUES = 7  # a number with no more values than this is treated like a category


def has_levels(variable: Variable, values: np.ndarray) -> bool:
    return bool(variable.levels) or len(np.unique(values[~np.isnan(values)])) <= FEW_VALUES


def level_totals(
    variable: Variable,
    values: np.ndarray,
    labels: np.ndarray,
    k: int,
    most: int,
    weights: np.ndarray | None = None,
) -> tuple[list[str], np.ndarray]:
    """The commonest levels, then the rest as one, with their (k, n_levels) weighted counts."""
    observed = ~np.isnan(values)
    distinct, codes = np.unique(values[observed], return_inverse=True)
    cells = labels[observed] * len(distinct) + codes
    counts = np.bincount(cells, None if weights is None else weights[observed], k * len(distinct))
    counts = counts.reshape(k, -1)
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    shown, rest = (order, order[:0]) if len(order) <= most else np.split(order, [most - 1])
    shown = np.array(
        sorted(shown, key=lambda i: variable.show(distinct[i]) if variable.is_nominal else i),
        dtype=int,
    )
    names, table = [variable.show(distinct[i]) for i in shown], counts[:, shown]
    if len(rest):
        names.append(f"{len(rest):,} others")
        table = np.column_stack([table, counts[:, rest].sum(axis=1)])
    return names, table


def shares_of(totals: np.ndarray, axis: int) -> np.ndarray:
    """NaN where there is nothing to take a share of."""
    whole = totals.sum(axis=axis, keepdims=True)
    return totals / np.where(whole == 0, np.nan, whole)


def percentiles(variable: Variable, values: np.ndarray, labels: np.ndarray, k: int) -> pd.DataFrame:
    """A row per cluster: counts, then for an ordered column its percentiles as text."""
    rows = []
    for i in range(k):
        own = values[labels == i]
        row: dict[str, object] = {
            "Observed": int((~np.isnan(own)).sum()),
            "Missing": int(np.isnan(own).sum()),
        }
        if variable.floor:
            row[variable.show(variable.floor.stand_in)] = int((own < variable.floor.limit).sum())
        if not variable.is_nominal:
            marks = quantiles(own, list(PERCENTILES.values()))
            row |= dict(zip(PERCENTILES, map(variable.show, marks), strict=True))
        rows.append(row)
    return pd.DataFrame(rows)


def exceedances(
    column: Column, rows: np.ndarray, labels: np.ndarray, k: int, threshold: float
) -> pd.DataFrame:
    """From the values as reported. A non-detect under a higher limit could be either."""
    values, censored = column.values[rows], column.censored[rows]
    over = np.where(censored == ABOVE, values >= threshold, (censored == 0) & (values > threshold))
    unknown = ((censored == BELOW) & ~(values <= threshold)) | ((censored == ABOVE) & ~over)
    observed = np.bincount(labels[~column.missing[rows]], minlength=k)
    n_over = np.bincount(labels[over], minlength=k)
    result = pd.DataFrame({"Over": n_over, "Observed": observed})
    result["Share over"] = [
        text.percent(n / total) if total else "" for n, total in zip(n_over, observed, strict=True)
    ]
    if unknown.any():
        result["Cannot tell"] = np.bincount(labels[unknown], minlength=k)
    return result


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

    def show(self, value: float) -> str:
        if np.isnan(value):
            return ""
        return text.percent(value) if self.is_rate else text.number(value)

    def sentence(self, cluster: int) -> str:
        own = f"{'' if self.is_rate else 'mean '}{self.show(self.values[cluster])}"
        result = f"{own}, against {self.show(self.overall)} overall"
        if self.shares_of_total:
            whole = "all such rows" if self.is_rate else "the total"
            result += f"; {text.percent(self.shares_of_total[cluster])} of {whole}"
        return "no values" if np.isnan(self.values[cluster]) else result


def outcomes(
    variable: Variable, values: np.ndarray, labels: np.ndarray, k: int, weights: np.ndarray | None
) -> list[Outcome]:
    """Nothing for dates, or for columns with non-detects, whose mean is unknown."""
    observed = ~np.isnan(values)
    if variable.is_date or variable.floor or variable.ceiling or not observed.any():
        return []
    n_missing = int((~observed).sum())
    if variable.levels or set(np.unique(values[observed])) <= {0, 1}:
        names, totals = level_totals(variable, values, labels, k, MAX_OUTCOME_LEVELS + 1, weights)
        rates, shares = shares_of(totals, 1), shares_of(totals, 0)
        overall = totals.sum(axis=0) / totals.sum()
        # Of two levels, the rarer is the event; its rate implies the other's.
        picked = [int(overall.argmin())] if len(names) == 2 else range(len(names))
        return [
            Outcome(
                variable.name,
                f"{variable.name}: {names[j]}",
                True,
                tuple(rates[:, j].tolist()),
                float(overall[j]),
                tuple(shares[:, j].tolist()),
                n_missing,
            )
            for j in picked
        ]
    mass = (np.ones(len(values)) if weights is None else weights)[observed]
    size = np.abs(values[observed]).max() or 1.0
    sums = np.bincount(labels[observed], mass * (values[observed] / size), k)
    counts = np.bincount(labels[observed], mass, k)
    means = sums / np.where(counts, counts, np.nan) * size
    of_total = (
        tuple(shares_of(sums, 0).tolist()) if values[observed].min() >= 0 and sums.any() else None
    )
    mean = float(sums.sum() / counts.sum() * size) if counts.any() else np.nan
    return [
        Outcome(
            variable.name, variable.title, False, tuple(means.tolist()), mean, of_total, n_missing
        )
    ]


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
