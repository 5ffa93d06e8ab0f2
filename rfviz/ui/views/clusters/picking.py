"""Which rows are selected. It is kept as rows, so it outlasts a change of picture, page or k."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import one_row
from rfviz.assess.picking import Picked
from rfviz.core.statistics import jaccard
from rfviz.present.wording.picked import split_off

DOUBTFUL = "doubtful"  # in place of rows, since which are doubtful changes with the clusters


def _slot(analysis: Analysis) -> tuple[str, str]:
    return "picked", analysis.key(stages.in_use)  # a filter gives a position to another row


def wants_doubtful(analysis: Analysis) -> bool:
    return ui.workspace().view.get(_slot(analysis)) == DOUBTFUL


def picked(analysis: Analysis) -> Picked | None:
    """Return the selection. All of a cluster that a picture draws stands for the whole cluster."""
    clustering = analysis.get(stages.clustering)
    if wants_doubtful(analysis):
        if not (doubts := analysis.peek(stages.doubtful_rows)):
            return None
        return Picked.of(doubts.of_any_kind(clustering))
    rows = ui.workspace().view.get(_slot(analysis))
    if rows and (clusters := rows.clusters(clustering.labels)):
        return Picked.of(np.isin(clustering.labels, clusters))
    return rows


def pick(analysis: Analysis, rows: Picked | str | None) -> None:
    is_empty = isinstance(rows, Picked) and not rows.rows.any()
    ui.workspace().view.update({_slot(analysis): None if is_empty else rows, "row query": ""})


def pick_clusters(analysis: Analysis, clusters: Iterable[int]) -> None:
    pick(analysis, Picked.of(np.isin(analysis.get(stages.clustering).labels, list(clusters))))


def _mask(analysis: Analysis, rows: Any) -> np.ndarray:
    return np.isin(np.arange(len(analysis.get(stages.in_use).rows)), rows)


def pick_rows(analysis: Analysis, rows: Any) -> None:
    pick(analysis, Picked.of(_mask(analysis, rows)))


def search(analysis: Analysis, query: str) -> None:
    pick_rows(analysis, one_row.search(analysis.get(stages.row_names), query))
    ui.workspace().view["row query"] = query


def on_chart(analysis: Analysis, drawn: np.ndarray, event: dict[str, Any]) -> None:
    """Select what was drawn around or clicked: first a dot's cluster, and then the dot itself."""
    if "rows" in event:
        pick(analysis, Picked(_mask(analysis, event["rows"]), _mask(analysis, drawn)))
    elif (row := event.get("row", event.get("name_of"))) is not None:
        labels = analysis.get(stages.clustering).labels
        before = picked(analysis)
        clusters = set(before.clusters(labels) if before else ())
        if event.get("adds"):
            pick_clusters(analysis, clusters ^ {labels[row]})
        elif "row" in event and before and (before.rows[row] or before.rows.sum() == 1):
            pick_rows(analysis, [row])
        else:
            pick_clusters(analysis, [labels[row]])


def follow(drawn: Picked) -> None:
    """Select the cluster that was split off, and say how it stands to the rows that were drawn."""
    work = ui.workspace()
    assert work.analysis
    clustering = work.analysis.get(stages.clustering)
    counts = drawn.counts(clustering.labels)
    cluster = int(jaccard(counts)[0].argmax())
    pick_clusters(work.analysis, [cluster])
    work.view["split off"] = {(clustering.fingerprint, cluster): split_off(cluster, counts)}
