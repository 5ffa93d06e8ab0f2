"""Every column by cluster: estimates with intervals, and which differences are real."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from rfviz import text
from rfviz.core import statistics
from rfviz.core.statistics import LEVEL, q_values
from rfviz.table.features import Features
from rfviz.table.reported import Reported, ReportedTable

COLUMNS = [
    "column",
    "level",
    "role",
    "cluster",
    "n",
    "estimate",
    "low",
    "high",
    "effect",
    "p",
    "q",
    "letters",
]
CLAIMED = 0.01  # the q under which a headline, a card or a slide may speak of a difference
MOST_LEVELS = 30
TOP_TWO, DETECTED, MEDIAN = "top two", "detected", "median"
_Z = special.ndtri(0.975)


@dataclass(frozen=True, eq=False)
class Differences:
    table: pd.DataFrame  # COLUMNS; `level` is empty for a mean

    @cached_property
    def tests(self) -> pd.DataFrame:
        """By described column, its p and q."""
        return self.table.dropna(subset="p").groupby("column", sort=False)[["p", "q"]].first()

    def passes(self, name: str) -> bool:
        return name in self.tests.index and bool(self.tests.loc[name, "q"] < CLAIMED)

    def standing_out(self, name: str, level: str, k: int) -> np.ndarray:
        """Which clusters are clearly above or below another in that figure."""
        own = self.table[(self.table["column"] == name) & (self.table["level"] == level)]
        named = {x for cell in own["letters"] for x in cell.split()}
        above = set(own["cluster"][own["letters"] != ""])
        return np.array([i + 1 in above or letter(i) in named for i in range(k)])


def letter(cluster: int) -> str:
    return chr(65 + cluster % 26) * (cluster // 26 + 1)


@dataclass(frozen=True, eq=False)
class Design:
    labels: np.ndarray
    k: int
    weights: np.ndarray
    independent: np.ndarray  # the rows that are tested: all, or one of each site

    @cached_property
    def shrinking(self) -> np.ndarray:
        """Per cluster, the share of its rows that count towards its precision."""
        counted = np.bincount(self.labels[self.independent], minlength=self.k).clip(1)
        return counted / np.bincount(self.labels, minlength=self.k)


def find_differences(
    compared: Features,
    shown: ReportedTable,
    used: Sequence[str],
    tested: Sequence[str],
    scales: Sequence[str],
    design: Design,
) -> Differences:
    """Columns in use differ by construction, so they get an effect size and no test."""
    wanted, special_names = {*used, *tested}, {*tested, *scales}
    features = compared.select(
        [
            v.name
            for v in compared.variables
            if v.name in wanted and not v.is_date and len(v.levels) <= MOST_LEVELS
        ]
    )
    effect = pd.Series(_effect_sizes(features, design), features.names)
    # A wide table's thousands of plain numbers are done at once.
    plain = np.array(
        [
            not (v.levels or v.encoding.stand_ins or v.name in special_names)
            for v in features.variables
        ],
        dtype=bool,
    )
    names = np.array(features.names, dtype=object)
    parts = [_means(names[plain], features.values[:, plain], design)]
    p = {}
    for name in names[~plain]:
        column = shown[name]
        figures = dict(_figures(column, name in scales))
        part = pd.concat(
            [_estimates(column, level, scores, design) for level, scores in figures.items()]
        )
        if name in tested:
            p[name], letters = _test(column, figures, design)
            part["letters"] = letters
        parts.append(part)
    table = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True).reindex(
        columns=COLUMNS
    )
    q = dict(zip(p, q_values(np.array(list(p.values()), dtype=float)), strict=True))
    table["role"] = np.where(table["column"].isin(p), "describe", "use")
    table["effect"], table["p"], table["q"] = (
        table["column"].map(x).astype(float) for x in (effect, p, q)
    )
    table["letters"] = table["letters"].where(table["q"] < LEVEL, "").fillna("").astype(str)
    order = np.lexsort((-table["effect"].round(9), table["role"] == "use"))
    return Differences(table.iloc[order].reset_index(drop=True))


def _effect_sizes(features: Features, design: Design) -> np.ndarray:
    """From 0 to 1: Cramér's V for a category, and for a number its correlation ratio on ranks."""
    members = (design.labels[:, None] == np.arange(design.k)) * design.weights[:, None]
    result = np.zeros(len(features.variables))
    for j in np.flatnonzero(features.n_levels):
        known = ~features.missing[:, j]
        counts = np.array(
            [
                np.bincount(features.values[known, j].astype(int), w[known], features.n_levels[j])
                for w in members.T
            ]
        )
        counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
        phi = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
        result[j] = phi / max(min(counts.shape) - 1, 1)
    for block in _blocks(np.flatnonzero(features.n_levels == 0), len(design.labels)):
        ranks, totals = (
            features.ranks[:, block].astype(float),
            members.T @ ~features.missing[:, block],
        )
        sums = members.T @ ranks
        overall = sums.sum(axis=0) ** 2 / np.maximum(totals.sum(axis=0), 1e-300)
        between = (sums**2 / np.maximum(totals, 1e-300)).sum(axis=0) - overall
        result[block] = between / np.maximum(
            design.weights @ ranks**2 - overall, 1e-9 * overall + 1e-300
        )
    return np.sqrt(result.clip(0, 1))


def _blocks(columns: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """Of about two million cells, so that memory stays small."""
    return np.array_split(columns, min(len(columns), 1 + len(columns) * n_rows // 2_000_000) or 1)


def _means(names: np.ndarray, values: np.ndarray, design: Design) -> pd.DataFrame:
    figures = np.full((4, len(names), design.k), np.nan)
    for i in range(design.k):
        rows = np.flatnonzero((design.labels == i) & (design.weights > 0))
        for block in _blocks(np.arange(len(names)), len(rows)):
            own = values[np.ix_(rows, block)]
            weights, own = ~np.isnan(own) * design.weights[rows, None], np.nan_to_num(own)
            # Powers of two change no digit, and keep the squares finite.
            powers = np.frexp(np.abs(own).max(axis=0, initial=0))[1]
            own = np.ldexp(own, -powers)
            n, totals = np.count_nonzero(weights, axis=0), weights.sum(axis=0)
            with np.errstate(all="ignore"):
                means = (weights * own).sum(axis=0) / totals
                variances = ((weights * (own - means)) ** 2).sum(axis=0) / totals**2 * n / (n - 1)
                freedom = n * design.shrinking[i] - 1
                distinct, place = np.unique(freedom, return_inverse=True)
                margins = special.stdtrit(distinct, 0.975)[place] * np.sqrt(
                    variances / design.shrinking[i]
                )
                figures[:, block, i] = (
                    n,
                    *np.ldexp([means, means - margins, means + margins], powers),
                )
    n, means, lows, highs = figures.reshape(4, -1)
    return _frame(np.repeat(names, design.k), "", n, means, lows, highs, design)


def _frame(
    column: object,
    level: str,
    n: np.ndarray,
    estimate: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    design: Design,
) -> pd.DataFrame:
    clusters = np.arange(len(n)) % design.k + 1
    figures = {"n": n.astype(int), "estimate": estimate, "low": low, "high": high}
    return pd.DataFrame({"column": column, "level": level, "cluster": clusters, **figures})


def _figures(column: Reported, is_scale: bool) -> Iterator[tuple[str, np.ndarray]]:
    """What is estimated of a column, each with its rows' values: 0 or 1 for a share."""
    variable, values = column.variable, column.values
    points = np.unique(column.observed.values)
    if variable.encoding.stand_ins:
        yield MEDIAN, values
        if variable.floor:
            yield DETECTED, values >= variable.floor.limit
    elif not variable.levels and points.tolist() == [-1, 1]:  # a tick box
        yield variable.show(1), values == 1
    elif not variable.levels:
        yield "", values
    if is_scale and len(points) > 3:
        yield (
            f"{TOP_TWO} ({variable.show(points[-2])}, {variable.show(points[-1])})",
            values >= points[-2],
        )
    if variable.levels:
        order = points if variable.ordered else sorted(points, key=variable.show)
        yield from ((variable.show(point), values == point) for point in order)


def _estimates(column: Reported, level: str, scores: np.ndarray, design: Design) -> pd.DataFrame:
    name = column.variable.name
    if scores.dtype != bool and not level:
        return _means(np.array([name], dtype=object), scores[:, None], design)
    weights = design.weights * ~column.missing
    n, totals, squares = (
        np.bincount(design.labels, w, design.k) for w in (weights > 0, weights, weights**2)
    )
    with np.errstate(all="ignore"):
        size = totals**2 / squares * design.shrinking
        if scores.dtype != bool:  # a median's interval is between two percentiles
            reach = np.nan_to_num(_Z / 2 / np.sqrt(size)).clip(max=0.5)
            marks = np.array(
                [
                    column.of(design.labels == i).quantiles([0.5, 0.5 - r, 0.5 + r])
                    for i, r in enumerate(reach)
                ]
            )
            is_limit = [[bool(column.variable.censored_text(x)) for x in row] for row in marks]
            median, low, high = np.where(is_limit, np.nan, marks).T
            return _frame(name, level, n, median, low, high, design)
        share = np.bincount(design.labels, weights * scores, design.k) / totals
        middle = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)  # Wilson's interval
        margin = (
            _Z * np.sqrt(share * (1 - share) / size + (_Z / (2 * size)) ** 2) / (1 + _Z**2 / size)
        )
    return _frame(
        name, level, n, share, (middle - margin).clip(0, 1), (middle + margin).clip(0, 1), design
    )


def _test(
    column: Reported, figures: dict[str, np.ndarray], design: Design
) -> tuple[float, list[str]]:
    """The column's p; and for each figure and cluster, the clusters that it is clearly above."""
    rows = design.independent[
        ~column.missing[design.independent] & (design.weights[design.independent] > 0)
    ]
    present, groups = np.unique(design.labels[rows], return_inverse=True)
    if len(present) < 2 or len(rows) <= len(present):
        return np.nan, [""] * (len(figures) * design.k)
    values, weights = column.values[rows], design.weights[rows]
    if column.variable.floor:  # under the highest limit, nothing can be ranked
        values = np.maximum(
            values, column.variable.floor.limit - 1e-9 * abs(column.variable.floor.limit)
        )
    if column.variable.is_nominal:
        p = statistics.chi_square_p(np.unique(values, return_inverse=True)[1], groups, weights)
    else:
        p = statistics.kruskal_p(values, groups, weights)
    letters = []
    for scores in figures.values():
        own = (
            scores[rows].astype(float)
            if scores.dtype == bool
            else statistics.mid_ranks(values, weights)
        )
        above = dict(zip(present, statistics.pairwise_higher(own, groups, weights), strict=True))
        letters += [
            " ".join(map(letter, present[above[i]])) if i in above else "" for i in range(design.k)
        ]
    return p, letters


def in_words(
    differences: Differences,
    shown: ReportedTable,
    names: Sequence[str],
    most: int,
    *,
    intervals: bool = False,
) -> pd.DataFrame:
    """A row for each figure and a column for each cluster, for the first `most` columns."""
    table, lines = differences.table, []
    table = table[table["column"].isin(table["column"].unique()[:most])]
    for (name, level), own in table.groupby(["column", "level"], sort=False):
        variable = shown[name].variable
        is_share = bool(variable.levels) or level not in ("", MEDIAN)
        if len(variable.levels) == 2 and level.lower() in ("no", "0", "false"):
            continue  # the other share says it all

        def show(value: float, is_share: bool = is_share, is_year: bool = variable.is_year) -> str:
            return (
                ""
                if np.isnan(value)
                else text.percent(value)
                if is_share
                else text.rounded(value, is_year)
            )

        cells = [
            " ".join(
                filter(
                    None,
                    [
                        show(r.estimate) or ("ND" if r.n else ""),
                        f"({show(r.low)} to {show(r.high)})"
                        if intervals and r.low < r.high
                        else "",
                        r.letters,
                    ],
                )
            )
            for r in own.itertuples()
        ]
        first = own.iloc[0]
        figure = (
            f"{variable.bare_name}: {level}" if is_share else f"{variable.title}, {level or 'mean'}"
        )
        lines.append(
            (name, figure, *cells, round(first["effect"], 2), verdict_of(first["q"], first["role"]))
        )
    titles = [f"{letter(i)}: {name}" for i, name in enumerate(names)]
    return pd.DataFrame(lines, columns=["name", "Column", *titles, "Effect", "Test"]).set_index(
        "name"
    )


def verdict_of(q: float, role: str) -> str:
    if role == "use" or np.isnan(q):
        return "descriptive" if role == "use" else "too few to test"
    figure = "q < 0.001" if q < 0.001 else f"q = {q:.3f}" if q < LEVEL else f"q = {q:.2f}"
    return f"{'differs' if q < CLAIMED else 'may differ' if q < LEVEL else 'not clear'}, {figure}"


OF_TESTED = (
    "Letters name the clusters that a figure is clearly above. Effect runs from 0 to 1. q is the "
    "share of such differences that chance alone would give."
)
MEANING = (
    f"{OF_TESTED} Columns that formed the clusters differ by construction, so they are descriptive "
    "and get no test."
)
