"""The report's sections for a regulator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfviz.analysis import stages
from rfviz.fields.water.figures import series, sites
from rfviz.fields.water.figures.piper import piper
from rfviz.fields.water.monitoring.sites import AFFECTED
from rfviz.fields.water.report import caveats, findings, grid, tables
from rfviz.fields.water.report.study import Study

MOST_LISTED = 200  # sites, or trends
_GRID_COLUMNS, _SERIES_A_SITE = 9, 3  # that fit across a page


@dataclass(frozen=True)
class GridBlock:
    titles: list[str]
    limits: list[str]
    confidences: list[str]
    standards: list[str]
    rows: list[tuple[str, str, str, list[tuple[str, str]]]]  # name, status, month, styled cells


def context(study: Study) -> dict[str, Any]:
    """Return all that water.html shows."""
    whole, names = grid.grid(study, MOST_LISTED), study.analysis.get(stages.names)
    typed = study.typed_samples
    n_shown = max(int(whole.marked.any().sum()), min(_GRID_COLUMNS, len(whole.columns)))
    shown = np.argsort(~whole.marked.any().to_numpy(), kind="stable")
    return {
        "study": study,
        "most_listed": MOST_LISTED,
        "headline": findings.headline(study),
        "findings": findings.findings(study),
        "doubts": [*caveats.doubts(study), *(q.words for q in caveats.questions(study))],
        "blocks": list(_blocks(study, whole, shown[:n_shown].tolist())),
        "key": whole.key,
        "unmarked": [study.sites.label(whole.columns[j].name) for j in shown[n_shown:]],
        "legend": grid.legend(study),
        "has_standards": bool(study.sites.standards.columns),
        "reasons": tables.reasons(study, 40),
        "product": tables.free_product(study),
        "status_meaning": caveats.status_meaning(study),
        "map": study.places and sites.by_status(study.places, study.sites, study.names),
        "series": list(_series(study)),
        "background": findings.background(study),
        "limits": tables.background_in_words(study),
        "limits_meaning": caveats.limits_meaning(study),
        "set_aside": caveats.set_aside(study),
        "trends": tables.trends_in_words(study),
        "trend_finding": findings.trends(study),
        "check": [*findings.cluster_check(study), findings.subdivision(study)],
        "history": sites.history(study.sites, study.names, names) if study.has_history else None,
        "piper": None if typed is None else piper(typed, names),
        "doubtful": None if typed is None else tables.doubtful_analyses(study),
    }


def _blocks(study: Study, whole: grid.Grid, shown: list[int]) -> Iterator[GridBlock]:
    """Cut the grid to the page. After the first block, only the sites with a mark are repeated."""
    table, limited = study.sites.table, (b for b in study.baselines.values() if b.has_limit)
    confidences = {b.column.name: f"{b.limits.confidence:.0%}" for b in limited}
    for start in range(0, len(shown), _GRID_COLUMNS):
        own = shown[start : start + _GRID_COLUMNS]
        rows = whole.cells.index[whole.marked[own].any(axis=1) | (start == 0)]
        cells, looks = (part.loc[rows, own].to_numpy() for part in (whole.cells, whole.looks))
        yield GridBlock(
            [study.title(whole.columns[j]) for j in own],
            [whole.limits[j] for j in own],
            [confidences.get(whole.columns[j].name, "") for j in own],
            [whole.standards[j] for j in own],
            [
                (
                    study.names[site],
                    table["status"][site],
                    table["date"][site][:7],
                    list(zip(texts, [grid.STYLES[kind] for kind in kinds], strict=True)),
                )
                for site, texts, kinds in zip(rows, cells, looks, strict=True)
            ],
        )


def _series(study: Study) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each affected site with the charts of what is most raised there."""
    table = study.sites.table
    for site in table.index[(table["status"] == AFFECTED) & (table["samples"] > 1)][:MOST_LISTED]:
        panels = [study.panel(site, column) for column in study.most_telling(site)[:_SERIES_A_SITE]]
        yield study.names[site], series.side_by_side(panels, _SERIES_A_SITE)
