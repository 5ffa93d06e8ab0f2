"""The grid of sites by analytes, and the series of whichever cell is clicked."""

import pandas as pd
import streamlit as st

from rfviz.fields.water import stages
from rfviz.fields.water.figures import series
from rfviz.fields.water.monitoring.sites import AFFECTED, BACKGROUND, CHECK, TOO_LITTLE
from rfviz.fields.water.report import Study, caveats, grid
from rfviz.fields.water.views import choosing
from rfviz.table.table import Column
from rfviz.ui.session import workspace
from rfviz.ui.widgets import chart, plain

_MOST_CELLS = 20_000  # Streamlit colours each one slowly
_PREDICATES = {
    AFFECTED: "is **affected**",
    CHECK: "needs a **check**",
    BACKGROUND: "is **background**",
    TOO_LITTLE: "has **not enough data**",
}
_N_LEADING = 2  # columns before the analytes


def view(study: Study) -> None:
    found = grid.grid(study, _MOST_CELLS // len(study.sites.samples.columns))
    _legend(study, found)  # above, where it leaves room for the grid's toolbar
    site, j = _picked_cell(study, found)
    left, right = st.columns([1, 2], gap="medium")
    with left:
        _about(study, site)
    column = found.columns[j] if j >= 0 else _most_telling(study, found, site)
    with right:
        chart(series.series(study.panel(site, column)), "series")
    st.caption(caveats.status_meaning(study))


def _picked_cell(study: Study, found: grid.Grid) -> tuple[int, int]:
    """Draw the grid. Return the site that was clicked, and its analyte or a negative number."""
    rows, view = found.cells.index, workspace().view
    limits = zip(found.limits, found.columns, strict=True)
    kind = "Provisional" if study.is_provisional else "Background"
    heads = {f"{kind} limit": [f"{limit} {column.unit}" for limit, column in limits]}
    heads |= {"Standard": found.standards} if any(found.standards) else {}
    cells = pd.concat([pd.DataFrame(heads.values()), found.cells], ignore_index=True)
    cells = cells.rename(columns=str)
    cells.insert(0, "status", [""] * len(heads) + study.sites.statuses[rows].tolist())
    cells.insert(0, "site", [*heads, *study.names[rows]])
    styles = pd.DataFrame("", cells.index, cells.columns)
    styles.iloc[: len(heads)] = "background-color: rgba(140, 140, 140, 0.18)"
    styles.iloc[len(heads) :, _N_LEADING:] = found.looks.map(grid.STYLES.get).to_numpy()
    width = min(7 * int(cells["site"].str.len().max()) + 10, 260)
    titles = {
        "site": st.column_config.TextColumn(study.noun.one.capitalize(), width=width, pinned=True),
        "status": st.column_config.TextColumn("Status", width=105, pinned=True),
    }
    for j, column in enumerate(found.columns):
        titles[str(j)] = st.column_config.TextColumn(
            study.sites.label(column.name), alignment="right"
        )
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
            analyte = found.columns[int(title)].name if title.isdigit() else ""
            view["site cell"] = study.names[rows[row - len(heads)]], analyte
    name, analyte = view.get("site cell", ("", ""))
    site = next((int(i) for i in rows if study.names[i] == name), int(rows[0]))
    return site, next((j for j, c in enumerate(found.columns) if c.name == analyte), -1)


def _legend(study: Study, found: grid.Grid) -> None:
    parts = ["Click a latest result for its history."]
    for words, style in grid.legend(study):
        parts.append(f'<span style="{style}; padding: 1px 6px">{words}</span>')
    parts.append(found.key)
    if len(found.cells) < len(study.names):
        parts.append(f"The {len(found.cells):,} most urgent are shown.")
    st.html(f'<div style="font-size: 0.875rem">{" ".join(parts)}</div>')


def _most_telling(study: Study, found: grid.Grid, site: int) -> Column:
    merits = list(zip(found.marked.loc[site], found.cells.loc[site] != "", strict=True))
    return next(iter(study.most_telling(site)), found.columns[merits.index(max(merits))])


def _about(study: Study, site: int) -> None:
    own = study.sites.table.loc[site]
    st.markdown(f"**{plain(own['site'])}** {_PREDICATES[own['status']]}: {own['reason']}.")
    titles = {
        "free_product": "Free product",
        "raised": "Raised",
        "rising": "Rising",
        "falling": "Falling",
    }
    lines = [f"{title}: {plain(own[key])}." for key, title in titles.items() if own.get(key)]
    st.caption("  \n".join([f"Last measured on {own['date']}."] * bool(own["date"]) + lines))
    if not study.with_new_rows:
        choosing.one_site(study, site)
