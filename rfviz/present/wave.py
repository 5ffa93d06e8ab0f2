"""The next wave: how the shares shifted, and who moved from which cluster to which."""

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.core.statistics import LEVEL
from rfviz.present.blocks import Bars, Part, Table
from rfviz.present.csv_text import to_csv
from rfviz.present.deck import slides
from rfviz.present.document import Document
from rfviz.present.figures.style import MAIN, OTHERS, PLAIN
from rfviz.present.tables import free_names
from rfviz.present.wording import p_value

_STAYED = "#D2E4F4"
_MOST_ON_A_SLIDE = 12  # clusters


def moves(analysis: Analysis) -> pd.DataFrame:
    """Return those in both tables, under their ID's own name; sampled sites are always `site`."""
    table = analysis.get(stages.moves)
    if analysis.get(stages.field).rules.compares_sites:
        return table
    (name,) = free_names([analysis.get(stages.recurrence).fitted], table.columns[1:])
    return table.rename(columns={"site": name})


def moves_csv(analysis: Analysis) -> bytes:
    return to_csv(moves(analysis))


def from_to(analysis: Analysis, names: list[str]) -> pd.DataFrame:
    counts = pd.DataFrame(analysis.get(stages.shift).from_to.astype(int), names, names)
    return counts.rename_axis("From \\ to").reset_index()


def from_to_csv(analysis: Analysis) -> bytes:
    return to_csv(from_to(analysis, analysis.get(stages.names)))


def _shares(analysis: Analysis) -> np.ndarray:
    """Return the (2, k) shares before and now, of the rows that were tested."""
    shift = analysis.get(stages.shift)
    counts = np.array([shift.from_to.sum(axis=1), shift.from_to.sum(axis=0)])
    if not shift.is_paired:
        placed = analysis.get(stages.clustering), analysis.get(stages.assignment)
        counts = np.array([np.bincount(one.labels, minlength=counts.shape[1]) for one in placed])
    return counts / counts.sum(axis=1, keepdims=True).clip(1)


def shift_finding(analysis: Analysis) -> str:
    shift = analysis.get(stages.shift)
    if np.isnan(shift.p):
        return ""
    if shift.p >= LEVEL:
        return f"Any shift in the clusters' shares could be chance ({p_value(shift.p)})."
    before, now = _shares(analysis)
    i = int(np.abs(now - before).argmax())
    among = " of those seen before" * shift.is_paired
    return (
        f"The shares have shifted ({p_value(shift.p)}): {analysis.get(stages.who)([i])} went from "
        f"{text.percent(before[i])} to {text.percent(now[i])}{among}."
    )


def moves_finding(analysis: Analysis, *, listing: bool = True) -> str:
    """Say how many changed cluster with the new rows, and which if they are few."""
    table = analysis.get(stages.moves)
    moved = table[table["moved"]]
    who = analysis.get(stages.who)
    steps = (
        f"{m.site} ({who([m.cluster_before - 1])} to {who([m.cluster_now - 1])})"
        for m in moved.itertuples()
    )
    listed = f": {text.listing(steps)}" if listing and 0 < len(moved) <= 6 else ""
    seen = analysis.get(stages.site_noun).count(len(table))
    n_moved = f"{len(moved):,}" if len(moved) else "none"
    return f"Of the {seen} seen before, {n_moved} changed cluster{listed}." if len(table) else ""


def deck(analysis: Analysis) -> bytes:
    """Return a slide on the shares, and one on the moves. Neither names a row."""
    document = Document(analysis, "deck")
    names = document.names
    shift = analysis.get(stages.shift)
    files = f"{analysis.get(stages.table).name}, then {analysis.get(stages.new_table).name}"
    series = dict(zip(("Before", "Now"), _shares(analysis).tolist(), strict=True))
    whose = (
        f"Share of the {analysis.get(stages.site_noun if shift.is_paired else stages.noun).many}"
    )
    bars = Bars(whose + " in both files" * shift.is_paired, names, series, [OTHERS, MAIN])
    test = "Stuart and Maxwell's, on those in both files" if shift.is_paired else "chi-square"
    parts = [
        Part(shift_finding(analysis), [bars], files, notes=[f"The test is {test}, unweighted."])
    ]
    if shift.from_to.any() and len(names) <= _MOST_ON_A_SLIDE:
        shades = [[PLAIN, *np.where(row, _STAYED, PLAIN)] for row in np.eye(len(names), dtype=bool)]
        table = Table(from_to(analysis, names), clusters="columns", shades=shades)
        about = "Each row is a cluster before, and each column a cluster now."
        parts.append(Part(moves_finding(analysis, listing=False), [table], about))
    return slides(parts, document.title)
