"""One column by cluster: its rates and means, percentiles, and counts over a threshold."""

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.description.columns import PERCENTILES, Exceedances, Outcome, percentiles
from rfviz.present.wording import Who
from rfviz.table.reported import Reported

_BEYOND_ITS_SHARE = 1.25


def estimate(value: float, is_share: bool, is_year: bool) -> str:
    if np.isnan(value):
        return ""
    return text.percent(value) if is_share else text.rounded(value, is_year)


def show(outcome: Outcome, value: float) -> str:
    return estimate(value, outcome.is_rate, outcome.is_year)


def sentence(outcome: Outcome, cluster: int) -> str:
    if not (value := show(outcome, outcome.values[cluster])):
        return "no values"
    words = f"{value}, against {show(outcome, outcome.overall)} overall"
    if outcome.shares_of_total and outcome.values[cluster] > outcome.overall:
        whole = "all such cases" if outcome.is_rate else "the total"
        words += f"; that is {text.percent(outcome.shares_of_total[cluster])} of {whole}"
    return words if outcome.is_rate else f"mean {words}"


def runs_from(outcome: Outcome, who: Who) -> str:
    """Say in which clusters an outcome is lowest and highest."""
    low, high = (
        f"{show(outcome, outcome.values[i])} in {who([int(i)])}"
        for i in (np.nanargmin(outcome.values), np.nanargmax(outcome.values))
    )
    return f"runs from {low} to {high}"


def finding(outcome: Outcome, who: Who) -> str:
    what = f"share with “{outcome.label}”" if outcome.is_rate else f"mean of {outcome.label}"
    return f"The {what} {runs_from(outcome, who)}."


def brings(amount: Outcome | None, shares: np.ndarray, cluster: int) -> str:
    """Return `49% of Spend`, if that is well beyond the cluster's share of the rows."""
    if not (amount and amount.shares_of_total):
        return ""
    share = amount.shares_of_total[cluster]
    is_much = share > max(_BEYOND_ITS_SHARE * shares[cluster], shares[cluster] + 0.05)
    return f"{text.percent(share)} of {amount.label}" if is_much else ""


def concentration(amount: Outcome | None, shares: np.ndarray, noun: text.Noun, who: Who) -> str:
    """Say which cluster brings far more than its share of an amount, if one does."""
    if not (amount and amount.shares_of_total):
        return ""
    i = int(np.argmax(amount.shares_of_total - shares))
    they = f"{text.percent(shares[i]).capitalize()} of {noun.many} ({who([i])})"
    return f"{they} bring {brought}" if (brought := brings(amount, shares, i)) else ""


def outcome_table(outcomes: list[Outcome], names: list[str], shares: np.ndarray) -> pd.DataFrame:
    """Return a row of text for each cluster, whose share of the rows is in `shares`."""
    table = {"Share of rows": list(map(text.percent, shares))}
    for outcome in outcomes:
        heading = outcome.label if outcome.is_rate else f"{outcome.label}, mean"
        table[heading] = [show(outcome, value) for value in outcome.values]
        if (of_total := outcome.shares_of_total) and (len(outcomes) == 1 or not outcome.is_rate):
            table[f"Share of all {outcome.label}"] = list(map(text.percent, of_total))
    return pd.DataFrame(table, index=names)


def percentile_table(column: Reported, labels: np.ndarray, names: list[str]) -> pd.DataFrame:
    table = percentiles(column, labels, len(names)).set_axis(names)
    marks = table.columns.intersection(list(PERCENTILES))
    return table.assign(**{mark: table[mark].map(column.variable.show) for mark in marks})


def exceedance_table(counts: Exceedances, names: list[str]) -> pd.DataFrame:
    shares = ["" if np.isnan(share) else text.percent(share) for share in counts.shares]
    table = {"Over": counts.over, "Observed": counts.observed, "Share over": shares}
    if counts.under is not None:
        table["Under the lower threshold"] = counts.under
    if counts.unknown.any():
        table["Cannot tell"] = counts.unknown
    return pd.DataFrame(table, names)
