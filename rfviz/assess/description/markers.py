"""In a wide table, the columns that most mark each cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.assess.description.traits import MIN_EFFECT
from rfviz.core.scaling import sample_by_cluster
from rfviz.core.statistics import normal_scores
from rfviz.table.features import Features, Variable
from rfviz.table.reported import ReportedTable

WIDE_FROM = 40  # columns of measurements in use
MOST_LISTED, MOST_DRAWN, DRAWN_ROWS = 50, 36, 300  # for a cluster; in all; rows drawn


@dataclass(frozen=True, eq=False)
class Markers:
    table: pd.DataFrame  # by cluster, the strongest first
    rows: np.ndarray  # drawn, among the rows in use, cluster by cluster
    drawn: list[str]  # columns
    scores: np.ndarray  # (drawn, rows) normal scores; NaN for a gap


def find_markers(
    features: Features, shown: ReportedTable, effects: pd.DataFrame, labels: np.ndarray
) -> Markers | None:
    """`effects` go from -1 to 1, by column and cluster. None unless the table is wide."""
    names = [v.name for v in features.variables if not (v.levels or _is_short_scale(v))]
    if len(names) < WIDE_FROM:
        return None
    effects, lines, k = effects.loc[names], [], labels.max() + 1
    for i in range(k):
        own = effects[i][effects[i].abs() >= MIN_EFFECT]
        for rank, name in enumerate(own.abs().round(9).nlargest(MOST_LISTED).index, 1):
            inside, outside = (shown[name].of(rows).median for rows in (labels == i, labels != i))
            is_known = inside > 0 < outside and not any(
                map(shown[name].variable.censored_text, (inside, outside))
            )
            way, ratio = (
                "higher" if own[name] > 0 else "lower",
                inside / outside if is_known else np.nan,
            )
            lines.append(
                (i + 1, rank, name, shown.label(name), way, abs(own[name]), ratio, inside, outside)
            )
    titles = [
        "cluster",
        "rank",
        "column",
        "label",
        "direction",
        "separation",
        "ratio",
        "median",
        "median_of_others",
    ]
    table = pd.DataFrame(lines, columns=titles)
    top = table.sort_values("rank", kind="stable").drop_duplicates("column").head(MOST_DRAWN)
    drawn = top.sort_values(["cluster", "direction", "rank"])["column"].tolist()
    if not drawn:
        return None
    rows = sample_by_cluster(labels, DRAWN_ROWS, np.random.default_rng(0))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    values = np.column_stack([features.column(name)[1][rows] for name in drawn])
    scores = np.where(
        np.isnan(values), np.nan, normal_scores(np.where(np.isnan(values).all(axis=0), 0, values))
    )
    return Markers(table, rows, drawn, scores.T)


def _is_short_scale(variable: Variable) -> bool:
    return variable.decimals == 0 and variable.extremes[0] > -2 and variable.extremes[1] < 12


def in_words(markers: Markers, names: list[str], most: int) -> pd.DataFrame:
    own = markers.table[markers.table["rank"] <= most]
    return pd.DataFrame(
        {
            "Cluster": [names[number - 1] for number in own["cluster"]],
            "Marker": own["label"],
            "Is": own["direction"],
            "Separation": own["separation"].round(2),
            "Times the others' median": [
                "" if np.isnan(x) else f"{x:.2g}" if x < 100 else f"{x:,.0f}" for x in own["ratio"]
            ],
        }
    )


MEANING = (
    "Separation runs from 0 to 1, where the cluster's values and the others' do not overlap. These "
    "columns formed the clusters, so they describe them and are no test of them."
)
