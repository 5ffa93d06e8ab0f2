"""What new samples show: which sites changed cluster, and which results exceed a limit."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rfviz.data.table import Column
from rfviz.monitoring.background import Background
from rfviz.monitoring.standards import breaches


def moves(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """Each has `site` and `cluster` in order of time. Sites that moved come first."""
    latest = [
        rows.assign(key=rows["site"].map(site_key)).drop_duplicates("key", keep="last")
        for rows in (before, now)
    ]
    both = latest[1].merge(latest[0], on="key", suffixes=("_now", "_before"))
    both = both.assign(
        site=both["site_before"], moved=both["cluster_before"] != both["cluster_now"]
    )
    columns = ["site", "cluster_before", "cluster_now", "moved"]
    return both[columns].sort_values("moved", ascending=False, kind="stable")


def site_key(name: str) -> str:
    """MW-01, mw 1 and MW1 are one well; F1.1 and F11 are two."""
    return (
        " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", name.casefold()))
        or name
    )


def exceedances(
    columns: Mapping[str, Column],
    rows: np.ndarray,
    names: np.ndarray,
    dates: np.ndarray,
    background: Background,
    standards: tuple[Mapping[str, float], Mapping[str, float]],
) -> pd.DataFrame:
    """A row for each result that is over background or outside a standard.

    `columns` are under the fitted names and in their units; `names` and `dates` go with `rows`.
    """
    lines = []
    for baseline in background.baselines:
        if (column := columns.get(baseline.column.name)) is None:
            continue
        highest, lowest = (limits.get(column.name, np.nan) for limits in standards)
        over, breach = baseline.exceeded(column, rows), breaches(column, rows, highest, lowest)
        found = np.flatnonzero(over | breach)
        lines += [
            (
                names[i],
                dates[i],
                column.name,
                shown,
                column.unit,
                baseline.limits.utl,
                over[i],
                highest,
                breach[i],
            )
            for i, shown in zip(found, column.shown(rows[found]), strict=True)
        ]
    titles = [
        "site",
        "date",
        "analyte",
        "result",
        "unit",
        "utl",
        "over_background",
        "standard",
        "outside_standard",
    ]
    table = pd.DataFrame(lines, columns=titles)
    return table.sort_values(
        ["outside_standard", "site", "date"], ascending=[False, True, True], kind="stable"
    )
