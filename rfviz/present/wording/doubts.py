"""Doubtful and unusual rows, and why one row is in its cluster."""

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.description import one_row
from rfviz.assess.doubts import DoubtfulRows
from rfviz.assess.unusual import Fences
from rfviz.core.cluster.clustering import Clustering
from rfviz.present.wording import Who
from rfviz.table.features import Features, Variable
from rfviz.table.reported import Reported, ReportedTable

UNCERTAIN_FROM = 0.15  # of a cluster's rows rest on filled values
_READINGS: dict[one_row.Reading, str] = {
    "": "",
    "missing": "missing, so filled in",
    "own": "pulls it to its cluster",
    "other": "points to the other",
    "rare": "unusual for its cluster",
}


def uncertain_sizes(clustering: Clustering, who: Who) -> tuple[str, ...]:
    resting = np.bincount(clustering.labels, clustering.resting_on_fills) / clustering.sizes
    return tuple(
        f"{text.percent(resting[i]).capitalize()} of {who([int(i)])} is there on filled "
        "values, so its size is uncertain."
        for i in np.flatnonzero(resting >= UNCERTAIN_FROM)
    )


def far_out(column: str) -> str:
    return f"far outside the usual range of {column}"


def outlier_note(columns: list[str], noun: text.Noun, *, were_fitted: bool) -> str:
    """Say how many rows are gross outliers, given each one's most remote column."""
    is_one = len(columns) == 1
    its, it = ("its", "It") if is_one else ("their", "They")
    distinct = dict.fromkeys(columns)
    where = "at least one of " * (len(distinct) > 1) + text.listing(distinct, 4)
    found = (
        f"{noun.count(len(columns))} {'lies' if is_one else 'lie'} {far_out(where)}. That may be "
        f"real, or a slip: check {its} values."
    )
    spared = (
        f" {it} did not shape the clusters, and {'is' if is_one else 'are'} not on the maps. "
        f"{it} joined the nearest cluster afterwards."
    )
    return found if were_fitted else found + spared


def counts(doubts: DoubtfulRows, clustering: Clustering) -> dict[str, str]:
    """Return what each kind of doubt means, under its name and number."""
    kinds = {
        f"Borderline: {doubts.borderline.sum():,}": "Another cluster fits about as well or better.",
        f"Outliers: {doubts.outlying.sum():,}": "They are far from the rest of their cluster.",
    }
    if n_rows := clustering.resting_on_fills.sum():
        kinds[f"Resting on filled values: {n_rows:,}"] = (
            "Other plausible values would often move them."
        )
    return kinds


def cautions(row: int, outliers: dict[int, str], clustering: Clustering) -> list[str]:
    said = (
        [f"It is {far_out(outliers[row])}, so its cluster means little."] if row in outliers else []
    )
    on_fills = "Its cluster rests on filled values: other plausible ones would often move it."
    return said + [on_fills] * bool(clustering.resting_on_fills[row])


def doubtful_table(
    doubts: DoubtfulRows, clustering: Clustering, row_names: np.ndarray, names: list[str]
) -> pd.DataFrame:
    """List the doubtful rows: outliers first, then the least confident."""
    on_fills = clustering.resting_on_fills
    rows = np.flatnonzero(doubts.of_any_kind(clustering))
    remoteness = np.where(doubts.outlying, doubts.outlier_scores, 0)
    is_gross = np.isin(rows, list(doubts.gross))
    rows = rows[np.lexsort((clustering.confidence[rows], -remoteness[rows], ~is_gross))]
    why = np.select([doubts.outlying, on_fills], ["outlier", "filled values"], "borderline")
    table = {
        "Row": row_names[rows],
        "Why": [
            far_out(doubts.gross[row]) if row in doubts.gross else why[row] for row in rows.tolist()
        ],
        "Cluster": np.take(names, clustering.labels[rows]),
        "Confidence": clustering.confidence[rows].round(2),
        "Likeliest other": np.take(names, doubts.runner_up[rows]),
        "Outlier score": np.where(remoteness, remoteness, np.nan)[rows].round(1),
    }
    return pd.DataFrame(table, rows).dropna(axis=1, how="all")


def row_evidence(
    features: Features, shown: ReportedTable, labels: np.ndarray, row: int, other: int
) -> pd.DataFrame:
    """Return the row's values beside its own cluster's and cluster `other`'s."""
    sides = [labels == labels[row], labels == other]
    sides[0][row] = False
    lines = []
    readings = one_row.readings(features, row, sides)
    for name, reading in readings.items():
        column = shown[name]
        value = column.variable.show(column.values[row])
        usual = (_usual(column.of(rows)) for rows in sides)
        lines.append((column.variable.title, value, *usual, _READINGS[reading]))
    return pd.DataFrame(lines, list(readings), ["column", "value", "own", "other", "reading"])


def _usual(column: Reported) -> str:
    if column.variable.is_nominal:
        return column.typical
    low, high = map(column.variable.show, column.quantiles([0.05, 0.95]))
    return low if low == high else f"{low} to {high}"


def range_seen(fences: Fences, variable: Variable, cluster: int, column: int) -> str:
    """Say which range a new row's value is far outside."""
    low, high = map(variable.show, fences.seen[:, cluster, column])
    whose = "the original rows" if fences.pooled[cluster, column] else "its cluster"
    return f"{whose} always had {low}" if low == high else f"{whose} ran from {low} to {high}"
