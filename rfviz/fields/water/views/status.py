"""The grid of sites by analytes, and the series of whichever cell is clicked."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st
from streamlit.column_config import TextColumn

from rfviz import ui
from rfviz.fields.water import stages
from rfviz.fields.water.figures import series
from rfviz.fields.water.monitoring.sites import AFFECTED, BACKGROUND, CHECK, TOO_LITTLE
from rfviz.fields.water.report import Study, caveats, grid
from rfviz.fields.water.views import choosing
from rfviz.table.table import Column

_MOST_CELLS = 20_000  # Streamlit colours each one slowly
_PREDICATES = {
    AFFECTED: "is **affected**",
    CHECK: "needs a **check**",
    BACKGROUND: "is **background**",
    TOO_LITTLE: "has **not enough data**",
}
_N_LEADING = 2  # columns before the analytes


def view(study: Study) -> None:
    shown = grid.grid(study, _MOST_CELLS // len(study.sites.samples.columns))
    _legend(study, shown)  # above, where it leaves room for the grid's toolbar
    site, j = _picked_cell(study, shown)
    left, right = st.columns([1, 2], gap="medium")
    with left:
        _about(study, site)
    column = shown.columns[j] if j >= 0 else _most_telling(study, shown, site)
    with right:
        ui.chart(series.series(study.panel(site, column)), "series")
        if (baseline := study.baselines.get(column.name)) and baseline.has_limit:
            st.caption("The UTL (upper tolerance limit) is meant to cover 95% of background.")
    st.caption(caveats.status_meaning(study))


def _picked_cell(study: Study, shown: grid.Grid) -> tuple[int, int]:
    """Draw the grid. Return the site that was clicked, and its analyte or a negative number."""
    rows = shown.cells.index
    view = ui.workspace().view
    limits = zip(shown.limits, shown.columns, strict=True)
    kind = "Provisional" if study.is_provisional else "Background"
    heads = {f"{kind} limit": [f"{limit} {column.unit}" for limit, column in limits]}
    heads |= {"Standard": shown.standards} if any(shown.standards) else {}
    cells = pd.concat([pd.DataFrame(heads.values()), shown.cells], ignore_index=True)
    cells = cells.rename(columns=str)
    cells.insert(0, "status", [""] * len(heads) + study.sites.statuses[rows].tolist())
    cells.insert(0, "site", [*heads, *study.names[rows]])
    styles = pd.DataFrame("", cells.index, cells.columns)
    styles.iloc[: len(heads)] = "background-color: rgba(140, 140, 140, 0.18)"
    styles.iloc[len(heads) :, _N_LEADING:] = shown.looks.map(grid.STYLES.get).to_numpy()
    width = max(map(ui.text_width, [study.noun.one, *cells["site"]]))
    titles = {
        "site": TextColumn(study.noun.one.capitalize(), width=width, pinned=True),
        "status": TextColumn("Status", width=105, pinned=True),
    }
    for j, column in enumerate(shown.columns):
        label = study.sites.label(column.name)
        titles[str(j)] = TextColumn(label, width=_width([label, *cells[str(j)]]), alignment="right")
    version = study.analysis.key(stages.next_sites if study.with_new_rows else stages.sites)
    event = st.dataframe(
        cells.style.apply(lambda _: styles, axis=None),
        hide_index=True,
        height=min(28 * len(cells) + 38, 318),
        row_height=28,
        column_config=titles,
        key=f"sites {version}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    # Kept by name, since a change of background sorts the grid anew.
    for row, title in event["selection"]["cells"]:
        if row >= len(heads):
            analyte = shown.columns[int(title)].name if title.isdigit() else ""
            view["site cell"] = study.names[rows[row - len(heads)]], analyte
    name, analyte = view.get("site cell", ("", ""))
    site = next((int(i) for i in rows if study.names[i] == name), int(rows[0]))
    return site, next((j for j, c in enumerate(shown.columns) if c.name == analyte), -1)


def _width(texts: Iterable[str]) -> int:
    """Return a column's width in pixels. Streamlit's own would cut off the odd long cell."""
    return min(7 * max(map(len, texts)) + 14, 260)


def _legend(study: Study, shown: grid.Grid) -> None:
    parts = ["Click a latest result for its history."]
    for words, style in grid.legend(study):
        parts.append(f'<span style="{style}; padding: 1px 6px">{words}</span>')
    parts.append(shown.key)
    if len(shown.cells) < len(study.names):
        parts.append(f"The {len(shown.cells):,} most urgent are shown.")
    st.html(f'<div style="font-size: 0.875rem">{" ".join(parts)}</div>')


def _most_telling(study: Study, shown: grid.Grid, site: int) -> Column:
    merits = list(zip(shown.marked.loc[site], shown.cells.loc[site] != "", strict=True))
    return next(iter(study.most_telling(site)), shown.columns[merits.index(max(merits))])


def _about(study: Study, site: int) -> None:
    facts = study.sites.table.loc[site]
    st.markdown(f"**{ui.plain(facts['site'])}** {_PREDICATES[facts['status']]}: {facts['reason']}.")
    lines = [f"Last measured on {facts['date']}."] if facts["date"] else []
    for key in filter(facts.get, ("free_product", "raised", "rising", "falling")):
        lines.append(f"{key.replace('_', ' ').capitalize()}: {ui.plain(facts[key])}.")
    st.caption("  \n".join(lines))
    if not study.with_new_rows:
        choosing.one_site(study, site)
