"""In a wide table, the columns that most mark each cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.assess.description.profiles import MIN_EFFECT, Profiles
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.scaling import sample_by_cluster
from rfviz.core.statistics import normal_scores
from rfviz.table.features import Features
from rfviz.table.meanings.account import Accounts
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.reported import ReportedTable

WIDE_FROM = 40  # columns of measurements in use
MOST_LISTED = 50  # for a cluster
MOST_DRAWN = 36  # in all
DRAWN_ROWS = 300


@dataclass(frozen=True, eq=False)
class Markers:
    table: pd.DataFrame  # by cluster, the strongest first
    rows: np.ndarray  # drawn, among the rows in use, cluster by cluster
    drawn: list[str]  # columns
    scores: np.ndarray  # (drawn, rows) normal scores; NaN for a missing value


def find_markers(
    shaping: Features,
    accounts: Accounts,
    adjustment: Adjustment,
    reported: ReportedTable,
    profiles: Profiles,
    clustering: Clustering,
) -> Markers | None:
    """Return a wide table's markers."""
    labels = clustering.labels
    names = [
        v.name for v in shaping.variables if not (v.levels or accounts[v.name].meaning == "scale")
    ]
    if len(names) < WIDE_FROM:
        return None
    logs = adjustment.logs
    logged = set(logs.columns)
    lines = []
    for i, effect in profiles.effects.loc[names].items():
        sizes = effect.abs()[effect.abs() >= MIN_EFFECT]
        for rank, name in enumerate(sizes.round(9).nlargest(MOST_LISTED).index, 1):
            column = reported[name]
            inside, outside = (column.of(rows).median for rows in (labels == i, labels != i))
            is_limit = any(map(column.variable.censored_text, (inside, outside)))
            own, other = (
                logs.linear(np.array([inside, outside])) if name in logged else (inside, outside)
            )
            has_a_zero = name in logged or not (column.values < 0).any()  # unlike standard scores
            ratio = own / other if own > 0 < other and has_a_zero and not is_limit else np.nan
            direction = "higher" if effect[name] > 0 else "lower"
            figures = (round(sizes[name], 4), ratio, inside, outside)
            lines.append((i + 1, rank, name, reported.label(name), direction, *figures))
    titles = ["cluster", "rank", "column", "label", "direction", "separation", "ratio"]
    table = pd.DataFrame(lines, columns=[*titles, "median", "median_of_others"])
    top = table.sort_values("rank", kind="stable").drop_duplicates("column").head(MOST_DRAWN)
    drawn = top.sort_values(["cluster", "direction", "rank"])["column"].tolist()
    if not drawn:
        return None
    rows = sample_by_cluster(labels, DRAWN_ROWS, np.random.default_rng(0))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    values = np.column_stack([shaping.column(name)[1][rows] for name in drawn])
    scores = normal_scores(np.where(np.isnan(values).all(axis=0), 0, values))
    return Markers(table, rows, drawn, np.where(np.isnan(values), np.nan, scores).T)
