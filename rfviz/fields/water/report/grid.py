"""Sites by analytes: each latest result, against background and the standards."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.fields.water.report.study import Study
from rfviz.fields.water.report.tables import limit_text, result_text, standard_text
from rfviz.table.table import Column

RAISED, OVER = "raised", "over"
# Dark and light, so that they differ in print and to colour-blind readers too.
STYLES = {
    RAISED: "background-color: #B3202C; color: white",
    OVER: "background-color: #FCE3B0; color: #1F2933",
    "": "",
}
BREACH, OLD, DOUBTED = "▲", "†", "?"
_RECENT_DAYS = 100
_KEY = {
    BREACH: f"{BREACH} Outside a standard.",
    OLD: f"{OLD} From an earlier sample.",
    DOUBTED: f"{DOUBTED} The units are in doubt.",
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

    @property
    def key(self) -> str:
        """Explain the signs that occur."""
        shown = "".join([*self.cells.to_numpy().ravel(), *self.limits])
        return " ".join(words for sign, words in _KEY.items() if sign in shown)


def legend(study: Study) -> list[tuple[str, str]]:
    """Return what each colour means, with its style."""
    product = ", or free product" if study.sites.product["now"].any() else ""
    return [
        (f"Raised beyond chance{product}", STYLES[RAISED]),
        ("Over background, or far above most of it", STYLES[OVER]),
    ]


def grid(study: Study, most_sites: int | None = None) -> Grid:
    sites, found = study.sites, study.sites.evidence
    columns, rows = list(sites.samples.columns), sites.table.index[:most_sites]
    latest, breach = sites.latest, sites.breach
    over = found.over | found.repeated | found.apart | found.masked
    looks = np.full(latest.shape, "", dtype=object)
    looks[:, : over.shape[1]] = np.select([found.raised, over], [RAISED, OVER], "")
    order = np.lexsort((-((looks != "") | breach).sum(axis=0), -(looks == RAISED).sum(axis=0)))
    if product := sites.samples.product:
        order = np.append(len(columns), order)
        columns.append(product)
        latest = np.column_stack([latest, sites.product["last"]])
        breach = np.column_stack([breach, np.zeros(len(breach), bool)])
        looks = np.column_stack([looks, np.where(sites.product["now"] > 0, RAISED, "")])
    days = sites.samples.days
    last_days = days[latest.max(axis=1)]

    def cell(site: int, j: int) -> str:
        if (i := latest[site, j]) < 0:
            return ""
        in_doubt = columns[j].name in sites.doubted and sites.doubted[columns[j].name][i]
        result = result_text(columns[j].values[i], columns[j].censored[i])
        is_old = days[i] < last_days[site] - _RECENT_DAYS
        marks = DOUBTED * bool(in_doubt) + OLD * bool(is_old)
        return result + marks + f" {BREACH}" * bool(breach[site, j])

    ordered = [columns[j] for j in order]
    return Grid(
        ordered,
        pd.DataFrame([[cell(site, j) for j in order] for site in rows], rows),
        pd.DataFrame(looks[rows][:, order], rows),
        pd.DataFrame(((looks != "") | breach)[rows][:, order], rows),
        [limit_text(study.baselines[c.name]) if c.name in study.baselines else "" for c in ordered],
        [standard_text(sites.standards, column.name) for column in ordered],
    )
