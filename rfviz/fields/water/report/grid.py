"""Sites by analytes: each latest result, against background and the standards."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.fields.water.report.study import Study
from rfviz.fields.water.report.tables import limit_text, result_text, standard_text
from rfviz.table.table import Column

RAISED = "raised"
OVER = "over"
# Dark and light, so that they differ in print and to colour-blind readers too.
STYLES = {
    RAISED: "background-color: #B3202C; color: white",
    OVER: "background-color: #FCE3B0; color: #1F2933",
    "": "",
}
_RECENT_DAYS = 100
_KEY = {
    "▲": "▲ Outside a standard.",
    "†": "† From an earlier sample.",
    "?": "? The units are in doubt.",
    "[": "[ ] Background's highest result, where there are too few for a limit.",
}


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows are sites by position, the most urgent first. The most telling column comes first."""

    columns: list[Column]
    cells: pd.DataFrame  # text; the columns are numbered
    looks: pd.DataFrame  # keys of STYLES
    marked: pd.DataFrame  # whether it has a look or is outside a standard
    limits: list[str]
    standards: list[str]
    key: str  # explains the signs that occur


def legend(study: Study) -> list[tuple[str, str]]:
    """Return what each colour means, with its style."""
    product = ", or free product" if study.sites.product["now"].any() else ""
    return [
        (f"Raised beyond chance{product}", STYLES[RAISED]),
        ("Over background, or far above most of it", STYLES[OVER]),
    ]


def grid(study: Study, most_sites: int | None = None) -> Grid:
    sites = study.sites
    evidence = sites.evidence
    columns = list(sites.samples.columns)
    rows = sites.table.index[:most_sites]
    latest = sites.latest
    breach = sites.breach
    over = evidence.over | evidence.repeated | evidence.apart | evidence.masked
    looks = np.full(latest.shape, "", dtype=object)
    looks[:, : over.shape[1]] = np.select([evidence.raised, over], [RAISED, OVER], "")
    order = np.lexsort((-((looks != "") | breach).sum(axis=0), -(looks == RAISED).sum(axis=0)))
    if product := sites.samples.product:
        order = np.append(len(columns), order)
        columns.append(product)
        latest = np.column_stack([latest, sites.product["last"]])
        breach = np.column_stack([breach, np.zeros(len(breach), bool)])
        looks = np.column_stack([looks, np.where(sites.product["now"] > 0, RAISED, "")])
    days = sites.samples.days
    last_days = days[latest.max(axis=1)]
    signs = {"[" for b in study.baselines.values() if len(b.data) and not b.has_limit}

    def cell(site: int, j: int) -> str:
        if (i := latest[site, j]) < 0:
            return ""
        in_doubt = columns[j].name in sites.doubted and sites.doubted[columns[j].name][i]
        is_old = days[i] < last_days[site] - _RECENT_DAYS
        marks = "?" * bool(in_doubt) + "†" * bool(is_old) + " ▲" * bool(breach[site, j])
        signs.update(marks)
        return result_text(columns[j].values[i], columns[j].censored[i]) + marks

    ordered = [columns[j] for j in order]
    cells = pd.DataFrame([[cell(site, j) for j in order] for site in rows], rows)
    return Grid(
        ordered,
        cells,
        pd.DataFrame(looks[rows][:, order], rows),
        pd.DataFrame(((looks != "") | breach)[rows][:, order], rows),
        [limit_text(study.baselines[c.name]) if c.name in study.baselines else "" for c in ordered],
        [standard_text(sites.standards, column.name) for column in ordered],
        " ".join(words for sign, words in _KEY.items() if sign in signs),
    )
