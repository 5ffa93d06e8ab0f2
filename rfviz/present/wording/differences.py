"""The tables of differences between the clusters, and of markers."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.description.differences import CLAIMED, MEDIAN, Differences, letter
from rfviz.assess.description.markers import Markers
from rfviz.core.statistics import LEVEL
from rfviz.present.wording.outcomes import estimate
from rfviz.table.reported import ReportedTable

N_LEADING = 3  # columns, in the headline
_OFTEN_MISSING = 0.1  # of the rows; the numbers with a value are then given
OF_TESTED = (
    "Letters name the clusters that a figure is clearly above. The effect, from 0 to 1, and the "
    "test are of the whole column. q is the share of such differences that chance alone would give."
)
MEANING = (
    f"{OF_TESTED} Columns that formed the clusters differ by construction, so they are descriptive "
    "and get no test."
)
OF_MARKERS = (
    "Separation runs from 0 to 1, where the cluster's values and the others' do not overlap. These "
    "columns formed the clusters, so they describe them and are no test of them."
)


def finding(k: int, leading: list[str]) -> str:
    # A question among the columns would otherwise run into the sentence.
    quoted = any(len(name.split()) > 2 for name in leading)
    names = (f"“{name}”" if quoted else name for name in leading)
    return f"The {k} clusters differ most in {text.listing(names)}."


def difference_table(
    differences: Differences,
    shown: ReportedTable,
    names: Sequence[str],
    most: int,
    *,
    intervals: bool = False,
) -> pd.DataFrame:
    """Return a row for each figure and a column for each cluster, for the first `most` columns."""
    table = differences.table
    table = table[table["column"].isin(table["column"].unique()[:most])]
    lines: list[tuple[object, ...]] = []
    bases: dict[object, tuple[object, ...]] = {}
    for (name, level), clusters in table.groupby(["column", "level"], sort=False):
        variable = shown[name].variable
        if len(variable.levels) == 2 and level.lower() in ("no", "0", "false"):
            continue  # the other share says it all
        is_share = bool(variable.levels) or level not in ("", MEDIAN)
        cells = []
        for row in clusters.itertuples():
            figures = (row.estimate, row.low, row.high)
            value, low, high = (estimate(x, is_share, variable.is_year) for x in figures)
            interval = f"({low} to {high})" if intervals and row.low < row.high else ""
            parts = [value or ("ND" if row.n else ""), interval, row.letters]
            cells.append(" ".join(filter(None, parts)))
        title = f"{variable.bare_name}: " if is_share else f"{variable.title}, "
        first = clusters.iloc[0]
        test = _test(first["q"], first["role"])
        # The effect and the test are the whole column's, so its first line alone has them.
        is_first = not lines or lines[-1][0] != name
        of_column = (round(first["effect"], 2), test) if is_first else (np.nan, "")
        lines.append((name, title + (level or "mean"), *cells, *of_column))
        if is_first and shown[name].missing.mean() > _OFTEN_MISSING:
            counts = (f"n = {n:,}" for n in clusters["n"])
            bases[name] = (name, f"{variable.bare_name}: base", *counts, np.nan, "")
    lines = [
        line
        for name, own in groupby(lines, itemgetter(0))
        for line in (*own, bases.get(name))
        if line
    ]
    titles = ["name", "Column", *(f"{letter(i)}: {name}" for i, name in enumerate(names))]
    return pd.DataFrame(lines, columns=[*titles, "Effect", "Test"]).set_index("name")


def _test(q: float, role: str) -> str:
    if role == "use" or np.isnan(q):
        return "descriptive" if role == "use" else "too few to test"
    figure = "q < 0.001" if q < 0.001 else f"q = {q:.3f}" if q < LEVEL else f"q = {q:.2f}"
    return f"{'differs' if q < CLAIMED else 'may differ' if q < LEVEL else 'not clear'}, {figure}"


def marker_table(markers: Markers, names: list[str], most: int) -> pd.DataFrame:
    top = markers.table
    if len(names) == 2:  # what is lower in one is higher in the other
        top = top[top["direction"] == "higher"]
    top = top.groupby("cluster").head(most)
    ratios = ["" if np.isnan(x) else f"{x:.2g}" if x < 100 else f"{x:,.0f}" for x in top["ratio"]]
    table = {
        "Cluster": [names[number - 1] for number in top["cluster"]],
        "Marker": top["label"],
        "Is": top["direction"],
        "Separation": top["separation"].round(2),
    }
    return pd.DataFrame(table | ({"Times the others' median": ratios} if any(ratios) else {}))
