"""A short rule for each cluster, fitted on some rows and measured on the others."""

from dataclasses import dataclass
from operator import sub
from typing import Any, Literal

import numpy as np

from rfviz import text
from rfviz.cluster.clustering import Clustering
from rfviz.data.features import Features, Variable
from rfviz.data.reported import FEW_VALUES, Reported, ReportedTable, ReportedVariable
from rfviz.data.scaling import sample_rows
from rfviz.explain.traits import effects

MAX_CONDITIONS = 3
# Both in the correlation between meeting a rule and being in its cluster.
MIN_GAIN = 0.02  # for a condition to be worth its words
MIN_FIT = 0.3  # on the test rows, for a rule to be shown
MIN_MEMBERS = 6
TEST_SHARE = 0.4
MAX_ROWS = 10_000
N_COLUMNS, N_CUTS, N_LEVELS = 25, 40, 20


@dataclass(frozen=True)
class Condition:
    """A gap satisfies no condition."""

    column: int
    relation: Literal["is", "is not", "under", "at least"]
    value: float
    is_limit: bool = False  # whether `value` is the column's detection limit

    def holds(self, values: np.ndarray) -> np.ndarray:
        cells = values[:, self.column]
        compare = {
            "is": np.equal,
            "is not": np.not_equal,
            "under": np.less,
            "at least": np.greater_equal,
        }
        return compare[self.relation](cells, self.value) & ~np.isnan(cells)

    def in_words(self, variable: ReportedVariable) -> str:
        name, under = variable.bare_name, self.relation == "under"
        if self.is_limit and self.value <= variable.least_measured:
            return f"{name} {'not detected' if under else 'detected'}"
        if variable.levels:
            return f"{name} {self.relation} “{variable.show(self.value)}”"
        of_dates = {"under": "before", "at least": "from"} if variable.is_date else {}
        relation = of_dates.get(self.relation, self.relation)
        return f"{name} {relation} {variable.show_with_unit(self.value)}"


@dataclass(frozen=True)
class Rule:
    """The counts are of rows that the rule was not fitted to."""

    words: str
    n_matching: int
    n_members: int
    n_both: int

    @property
    def precision(self) -> float:
        return self.n_both / self.n_matching if self.n_matching else 0.0

    @property
    def coverage(self) -> float:
        return self.n_both / self.n_members

    @property
    def record(self) -> str:
        return (
            f"Right for {text.percent(self.precision)} of the rows it picks, and finds "
            f"{text.percent(self.coverage)} of the cluster ({self.n_both:,} of {self.n_members:,} "
            "test rows)."
        )


def find_rules(
    features: Features, shown: ReportedTable, clustering: Clustering, rng: np.random.Generator
) -> list[Rule | None]:
    """None for a cluster that is too small to test a rule on, or that no short rule fits."""
    rows, features = features.sample(MAX_ROWS, rng)
    labels = clustering.labels[rows]
    held_out = np.zeros(len(rows), dtype=bool)
    for i in range(clustering.k):
        members = rng.permutation(np.flatnonzero(labels == i))
        held_out[members[: round(TEST_SHARE * len(members))]] = True
    training = features.rows(~held_out)
    strength = np.abs(effects(training, labels[~held_out], clustering.k))

    def rule(i: int) -> Rule | None:
        if (labels == i).sum() < MIN_MEMBERS:
            return None
        columns = np.argsort(-strength[:, i].round(9), kind="stable")[:N_COLUMNS]
        conditions = _fit(training, labels[~held_out] == i, columns)
        if not conditions:
            return None
        matching = np.all([c.holds(features.values[held_out]) for c in conditions], axis=0)
        members = labels[held_out] == i
        n_both = int((matching & members).sum())
        if _correlation(n_both, matching.sum(), members) < MIN_FIT:
            return None
        words = _in_words(conditions, features.names, shown)
        return Rule(words, int(matching.sum()), int(members.sum()), n_both)

    return [rule(i) for i in range(clustering.k)]


def _in_words(conditions: list[Condition], names: list[str], shown: ReportedTable) -> str:
    """A later bound on the same side replaces an earlier one."""
    kept = {(c.column, c.relation, c.value if c.relation == "is not" else 0): c for c in conditions}
    return " and ".join(c.in_words(shown[names[c.column]].variable) for c in kept.values())


def _correlation(n_both: Any, n_matching: Any, members: np.ndarray) -> Any:
    """Unlike F1, it gives a rule that picks every row no credit, however large the cluster."""
    n_rows, n_members = len(members), float(members.sum())
    spread = n_members * (n_rows - n_members) * n_matching * (n_rows - n_matching)
    return (n_both * n_rows - n_matching * n_members) / np.sqrt(np.maximum(spread, 1))


def _fit(training: Features, members: np.ndarray, columns: np.ndarray) -> list[Condition]:
    """Add the condition that most improves the fit, while it improves it enough."""
    candidates = [c for j in columns for c in _candidates(training, int(j), members)]
    holds = np.array([c.holds(training.values) for c in candidates]).reshape(-1, len(members))
    chosen: list[Condition] = []
    matching = np.ones(len(members), dtype=bool)
    score = 0.0
    while candidates and len(chosen) < MAX_CONDITIONS:
        both = holds[:, matching & members].sum(axis=1)
        scores = _correlation(both, holds[:, matching].sum(axis=1), members)
        best = int(scores.argmax())
        if scores[best] < score + MIN_GAIN:
            break
        chosen.append(candidates[best])
        matching, score = matching & holds[best], scores[best]
    return chosen


def _candidates(training: Features, j: int, members: np.ndarray) -> list[Condition]:
    variable, values = training.variables[j], training.values[:, j]
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if variable.is_nominal or (len(distinct) == 2 and not variable.floor):
        levels = distinct[np.argsort(-counts, kind="stable")[:N_LEVELS]]
        return [Condition(j, relation, level) for relation in ("is", "is not") for level in levels]
    if len(distinct) < 2:
        return []
    shares = np.linspace(0, 1, N_CUTS // 2).tolist()
    sides = (values[rows & ~np.isnan(values)] for rows in (members, ~members))
    marks = [np.quantile(side, shares, method="inverted_cdf") for side in sides if len(side)]
    at = np.searchsorted(distinct, np.concatenate(marks))
    upper = np.unique(np.clip(np.concatenate([at, at + 1]), 1, len(distinct) - 1))
    cuts = [_round_cut(variable, distinct[i - 1], distinct[i]) for i in upper]
    if not (variable.levels or variable.is_date):
        # Two digits read better than four, if that moves hardly any rows across the cut.
        ordered, slack = np.sort(values), 0.03 * min(members.sum(), (~members).sum())
        for i, cut in enumerate(cuts):
            short = float(f"{cut:.2g}")
            n_moved = np.ptp(np.searchsorted(ordered, [cut, short]))
            if n_moved <= slack and not variable.censored_text(short):
                cuts[i] = short
    limit = variable.floor and variable.floor.limit
    bounds = [
        Condition(j, relation, cut, cut == limit)
        for cut in cuts
        for relation in ("under", "at least")
    ]
    if len(distinct) > FEW_VALUES or variable.floor or variable.ceiling:
        return bounds
    return [*(Condition(j, "is", value) for value in distinct), *bounds]  # answers on a scale


def _round_cut(variable: Variable, low: float, high: float) -> float:
    """The roundest number above `low` and up to `high`."""
    if variable.levels or variable.is_date:
        return high
    if variable.floor and low < variable.floor.limit:
        return variable.floor.limit
    for digits in range(1, 5):
        cut = float(f"{low / 2 + high / 2:.{digits}g}")
        if low < cut <= high and (variable.decimals != 0 or cut.is_integer()):
            return cut
    return float(f"{high:.4g}") if abs(high) < 1_000 else float(np.floor(high))  # as it is shown


@dataclass(frozen=True)
class Marker:
    """A yes-or-no form of a trait, so that traits in different units fit one chart."""

    words: str
    own_share: float
    other_share: float


def marker(compared: Features, column: Reported, members: np.ndarray) -> Marker:
    """The condition on one column that most separates `members` from the other rows."""
    rng, sides = np.random.default_rng(0), [np.flatnonzero(members), np.flatnonzero(~members)]
    samples = [rows[sample_rows(len(rows), MAX_ROWS, rng)] for rows in sides]

    def shares(condition: Condition, parts: list[Reported]) -> list[float]:
        return [part.share(condition.holds(part.values[:, None])) for part in parts]

    both, sampled = np.concatenate(samples), [column.of(rows) for rows in samples]
    candidates = _candidates(compared.select([column.variable.name]).rows(both), 0, members[both])
    best = max(
        (condition for condition in candidates if condition.relation != "is not"),
        key=lambda condition: sub(*shares(condition, sampled)),
    )
    return Marker(
        best.in_words(column.variable), *shares(best, [column.of(rows) for rows in sides])
    )
