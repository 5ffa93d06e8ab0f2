"""Every column by cluster: estimates with intervals, and which differences are real."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core import statistics
from rfviz.core.statistics import LEVEL
from rfviz.table.features import Features
from rfviz.table.reported import Reported, ReportedTable

_ESTIMATES = ["n", "estimate", "low", "high"]
COLUMNS = ["column", "level", "role", "cluster", *_ESTIMATES, "effect", "p", "q", "letters"]
CLAIMED = 0.01  # the q under which a headline, a card or a slide may speak of a difference
MOST_LEVELS = 30
MEDIAN = "median"


@dataclass(frozen=True, eq=False)
class Differences:
    table: pd.DataFrame  # COLUMNS; `level` is empty for a mean
    # By tested column and level, (k, k) whether one cluster is clearly above another.
    above: dict[tuple[str, str], np.ndarray]

    @cached_property
    def tests(self) -> pd.DataFrame:
        """By described column, its p and q."""
        return self.table.dropna(subset="p").groupby("column", sort=False)[["p", "q"]].first()

    def passes(self, name: str) -> bool:
        return name in self.tests.index and bool(self.tests.loc[name, "q"] < CLAIMED)

    def standing_out(self, name: str, level: str, k: int) -> np.ndarray:
        """Return which clusters are clearly above or below another in that figure."""
        above = self.above.get((name, level), np.zeros((k, k), bool))
        return (above | above.T).any(axis=0)


def letter(cluster: int) -> str:
    return chr(65 + cluster % 26) * (cluster // 26 + 1)


@dataclass(frozen=True, eq=False)
class Design:
    """The clusters, and how the rows were sampled."""

    labels: np.ndarray
    k: int
    weights: np.ndarray
    independent: np.ndarray  # the rows that are tested: all, or one of each site

    @cached_property
    def independent_shares(self) -> np.ndarray:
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
    effect_sizes: np.ndarray,
) -> Differences:
    """Estimate each column by cluster. Those `used` differ by construction, so get no test."""
    wanted = {*used, *tested}
    fitting = (v.name for v in compared.variables if not v.is_date and len(v.levels) <= MOST_LEVELS)
    features = compared.select([name for name in fitting if name in wanted])
    effects = pd.Series(effect_sizes, compared.names)
    # A wide table's thousands of plain numbers are done at once.
    apart = {*tested, *scales}
    is_apart = [v.levels or v.encoding.stand_ins or v.name in apart for v in features.variables]
    plain = np.array([not x for x in is_apart], dtype=bool)
    names = np.array(features.names, dtype=object)
    means = _means(features.values[:, plain], design)
    parts = [_frame(np.repeat(names[plain], design.k), "", means, design.k)]
    p = {}
    above: dict[tuple[str, str], np.ndarray] = {}
    for name in names[~plain]:
        figures = dict(_figures(shown[name], name in scales))
        part = pd.concat(
            _frame(name, level, _estimates(shown[name], level, scores, design), design.k)
            for level, scores in figures.items()
        )
        if name in tested:
            p[name], higher = _test(shown[name], figures, design)
            lower = (np.flatnonzero(row).tolist() for row in higher.reshape(-1, design.k))
            part["letters"] = [" ".join(map(letter, clusters)) for clusters in lower]
            above |= {(name, level): pairs for level, pairs in zip(figures, higher, strict=True)}
        parts.append(part)
    table = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    table = table.reindex(columns=COLUMNS)
    q = dict(zip(p, statistics.q_values(np.array(list(p.values()), dtype=float)), strict=True))
    table["role"] = np.where(table["column"].isin(p), "describe", "use")
    for title, by_column in (("effect", effects), ("p", p), ("q", q)):
        table[title] = table["column"].map(by_column).astype(float)
    table["letters"] = table["letters"].where(table["q"] < LEVEL, "").fillna("").astype(str)
    order = np.lexsort((-table["effect"].round(9), table["role"] == "use"))
    above = {key: pairs for key, pairs in above.items() if q[key[0]] < LEVEL}
    return Differences(table.iloc[order].reset_index(drop=True), above)


def find_effect_sizes(
    features: Features, labels: np.ndarray, k: int, weights: np.ndarray
) -> np.ndarray:
    """Return a category's Cramér's V or a number's correlation ratio of ranks, less chance."""
    members = statistics.indicators(labels, k)
    result = np.zeros(features.n_columns)
    n_groups = np.full(features.n_columns, k)
    for j in np.flatnonzero(features.n_levels):
        counts = statistics.level_counts(
            labels, features.values[:, j], k, features.n_levels[j], weights
        )
        result[j] = statistics.cramers_v(counts)
        n_groups[j] = max(k, counts.any(axis=0).sum())
    for block in _blocks(np.flatnonzero(features.n_levels == 0), len(labels)):
        ranks = features.ranks[:, block].astype(float)
        observed = ~features.missing[:, block]
        result[block] = statistics.correlation_ratio(ranks, observed, members, weights)
    worth = weights.mean() ** 2 / (weights**2).mean()  # of a row, by Kish's effective size
    n = worth * (len(labels) - features.missing.sum(axis=0))
    return np.sqrt(statistics.beyond_chance(result**2, n, n_groups).clip(0) * (n > n_groups))


def _blocks(columns: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """Split columns into blocks of about two million cells, so that memory stays small."""
    return np.array_split(columns, min(len(columns), 1 + len(columns) * n_rows // 2_000_000) or 1)


def _means(values: np.ndarray, design: Design) -> list[np.ndarray]:
    """Return the _ESTIMATES of each column's mean in each cluster, with Student's interval."""
    result = np.full((4, values.shape[1], design.k), np.nan)
    for i, independent in enumerate(design.independent_shares):
        rows = np.flatnonzero((design.labels == i) & (design.weights > 0))
        for block in _blocks(np.arange(values.shape[1]), len(rows)):
            x = values[np.ix_(rows, block)]
            weights = ~np.isnan(x) * design.weights[rows, None]
            x = np.nan_to_num(x)
            # Powers of two change no digit, and keep the squares finite.
            powers = np.frexp(np.abs(x).max(axis=0, initial=0))[1]
            x = np.ldexp(x, -powers)
            n = result[0, block, i] = np.count_nonzero(weights, axis=0)
            totals = weights.sum(axis=0)
            with np.errstate(all="ignore"):
                means = (weights * x).sum(axis=0) / totals
                variances = ((weights * (x - means)) ** 2).sum(axis=0) / totals**2 * n / (n - 1)
                freedoms, place = np.unique(n * independent - 1, return_inverse=True)
                margins = special.stdtrit(freedoms, 0.975)[place] * np.sqrt(variances / independent)
                result[1:, block, i] = np.ldexp([means, means - margins, means + margins], powers)
    return list(result.reshape(4, -1))


def _frame(column: object, level: str, estimates: list[np.ndarray], k: int) -> pd.DataFrame:
    n, *rest = estimates
    figures = dict(zip(_ESTIMATES, [n.astype(int), *rest], strict=True))
    clusters = np.arange(len(n)) % k + 1
    return pd.DataFrame({"column": column, "level": level, "cluster": clusters, **figures})


def boxes(column: Reported) -> dict[str, tuple[str, np.ndarray]]:
    """Return a scale's top and bottom two boxes, by their level: in words, and as a mask."""
    points = np.unique(column.observed.values)
    result = {}
    for end, two in (("top", points[-2:]), ("bottom", points[:2])):
        shown = list(map(column.variable.show, two))
        result[f"{end} two ({', '.join(shown)})"] = " or ".join(shown), np.isin(column.values, two)
    return result


def _figures(column: Reported, is_scale: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Yield what is estimated of a column, each with its rows' values: booleans for a share."""
    variable = column.variable
    values = column.values
    points = np.unique(column.observed.values)
    if variable.encoding.stand_ins:
        yield MEDIAN, values
        if variable.floor:
            yield "detected", values >= variable.floor.limit
    elif not variable.levels and points.tolist() == [-1, 1]:  # a tick box
        yield variable.show(1), values == 1
    elif not variable.levels:
        yield MEDIAN if column.has_a_wild_value else "", values
    if is_scale and len(points) > 3:
        yield from ((level, hits) for level, (_, hits) in boxes(column).items())
    if variable.levels:
        order = points if variable.ordered else sorted(points, key=variable.show)
        yield from ((variable.show(point), values == point) for point in order)


def _estimates(
    column: Reported, level: str, scores: np.ndarray, design: Design
) -> list[np.ndarray]:
    """Return each cluster's _ESTIMATES of one of a column's `_figures`."""
    if scores.dtype != bool and not level:
        return _means(scores[:, None], design)
    labels = design.labels
    weights = design.weights * ~column.missing
    n = np.bincount(labels, weights > 0, design.k)
    with np.errstate(all="ignore"):
        sizes = statistics.effective_sizes(labels, weights, design.k) * design.independent_shares
        if scores.dtype == bool:
            hits, totals = (np.bincount(labels, w, design.k) for w in (weights * scores, weights))
            return [n, hits / totals, *statistics.wilson_interval(hits / totals, sizes)]
        # A median's interval is between two percentiles.
        reach = np.nan_to_num(statistics.Z / 2 / np.sqrt(sizes)).clip(max=0.5)
        marks = [
            column.of(labels == i).quantiles([0.5, 0.5 - r, 0.5 + r]) for i, r in enumerate(reach)
        ]
    is_limit = [[bool(column.variable.censored_text(x)) for x in row] for row in marks]
    return [n, *np.where(is_limit, np.nan, marks).T]


def _test(
    column: Reported, figures: dict[str, np.ndarray], design: Design
) -> tuple[float, np.ndarray]:
    """Return the column's p, and (figures, k, k) whether a cluster is clearly above another."""
    above = np.zeros((len(figures), design.k, design.k), dtype=bool)
    rows = design.independent[(~column.missing & (design.weights > 0))[design.independent]]
    present, groups = np.unique(design.labels[rows], return_inverse=True)
    if len(present) < 2 or len(rows) <= len(present):
        return np.nan, above
    values = column.values[rows]
    weights = design.weights[rows]
    if floor := column.variable.floor:  # under the highest limit, nothing can be ranked
        values = np.maximum(values, floor.limit - 1e-9 * abs(floor.limit))
    if column.variable.is_nominal:
        p = statistics.chi_square_p(np.unique(values, return_inverse=True)[1], groups, weights)
    else:
        p = statistics.kruskal_p(values, groups, weights)
    for pairs, scores in zip(above, figures.values(), strict=True):
        is_share = scores.dtype == bool
        scores = scores[rows].astype(float) if is_share else statistics.mid_ranks(values, weights)
        pairs[np.ix_(present, present)] = statistics.pairwise_higher(scores, groups, weights)
    return p, above
