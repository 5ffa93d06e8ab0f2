"""The Profiles page's views of single rows, and of rows picked on the map."""

from typing import Any

import numpy as np
import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import one_row, profiles
from rfviz.present import tables
from rfviz.present.figures import maps
from rfviz.present.summary import Summary
from rfviz.present.wording.doubts import row_evidence
from rfviz.ui.session import workspace
from rfviz.ui.widgets import (
    SHARE,
    bound,
    chart,
    download,
    plain,
    remembered,
    sample_note,
    trait_list,
)


def _canvas(analysis: Analysis) -> maps.Canvas:
    layout, clustering = analysis.get(stages.main_map), analysis.get(stages.clustering)
    return maps.Canvas.thinned(layout, clustering, analysis.get(stages.row_names), maps.MAX_POINTS)


def _picked(event: Any) -> list[int]:
    """A point's index is within its trace, so each carries its row."""
    points = event["selection"]["points"]
    return sorted(
        {int(np.ravel(point["customdata"])[0]) for point in points if "customdata" in point}
    )


def picked(analysis: Analysis, summary: Summary) -> None:
    """One row, found or clicked; or several, lassoed. The choice outlasts a change of view."""
    clustering, row_names = analysis.get(stages.clustering), analysis.get(stages.row_names)
    view = workspace().view
    # A position means another row once rows are filtered.
    slot = f"rows {analysis.key(stages.in_use)}"
    left, right = st.columns([1, 2], gap="medium")
    with left:
        query = bound(
            st.text_input,
            "Find a row by its ID, or click it",
            "row query",
            view.get("row query", ""),
            lambda new: view.update({"row query": new, slot: []}),
            placeholder=row_names[0],
        )
        matches = one_row.search(row_names, query)
        if not matches:
            st.info(plain(f"No row in use has “{query}” in its ID. It may have been left out."))
            return
        rows = view.get(slot) or matches[:1]
        if query and len(matches) > 1:
            bound(
                st.selectbox,
                "Matches",
                "row match",
                rows[0] if rows[0] in matches else matches[0],
                lambda new: view.update({slot: [new]}),
                options=matches,
                format_func=lambda i: f"{row_names[i]} (#{i + 1})",
            )

        def chosen() -> None:
            if new := _picked(st.session_state["row map"]):
                view.update({slot: new, "row query": ""})

        # Streamlit takes no click on a chart while its lasso is out.
        is_drawing = remembered(st.toggle, "Draw around several", "lasso", False)
        figure = maps.with_rows(_canvas(analysis), clustering, summary.names, rows)
        chart(
            figure.update_layout(dragmode="lasso" if is_drawing else "pan"),
            "row map",
            on_select=chosen,
            selection_mode=("points", "lasso", "box"),
        )
        st.caption(sample_note(_canvas(analysis).layout.rows, clustering.labels))
        if len(rows) == 1:
            _neighbours(analysis, rows[0])
    with right:
        if len(rows) == 1:
            _why(analysis, summary, rows[0])
        else:
            _several(analysis, rows)


def _neighbours(analysis: Analysis, row: int) -> None:
    filled = analysis.get(stages.imputation).filled.select(analysis.get(stages.shaping).names)
    nearest, proximity = one_row.neighbours(analysis.get(stages.forest), filled, row)
    table = {
        "Nearest rows": analysis.get(stages.row_names)[nearest],
        "Cluster": analysis.get(stages.clustering).numbers[nearest],
        "Proximity": proximity.round(2),
    }
    st.dataframe(table, hide_index=True, column_config={"Proximity": SHARE})


def _why(analysis: Analysis, summary: Summary, row: int) -> None:
    clustering, row_names = analysis.get(stages.clustering), analysis.get(stages.row_names)
    own, *others = clustering.ranking(row)
    st.subheader(
        plain(
            f"{row_names[row]} is in “{summary.names[own]}”, with confidence "
            f"{text.percent(clustering.confidence[row])}."
        ),
        anchor=False,
    )
    if clustering.resting_on_fills[row]:
        st.warning(
            "Its cluster rests on filled values: with other plausible ones in its gaps, it "
            "would often be in another."
        )
    other = remembered(
        st.selectbox,
        "Why not in",
        f"other than {own}",
        others[0],
        options=others,
        format_func=lambda i: (
            f"{summary.names[i]} ({text.percent(clustering.probabilities[row, i])})"
        ),
    )
    evidence = row_evidence(
        analysis.get(stages.features),
        analysis.get(stages.reported),
        clustering.labels,
        row,
        other,
    )
    width = st.column_config.TextColumn
    titles: dict[str, Any] = {
        "column": width("Column", width=125),
        "reading": width("Reading", width=145),
        "value": "This row",
        "own": "Its cluster",
        "other": "The other",
    }
    st.dataframe(
        evidence,
        hide_index=True,
        height=min(33 * len(evidence) + 36, 564),
        column_config=titles,
        column_order=list(titles),
    )
    st.caption(
        "Ranges hold the middle 90% of a cluster's observed values. The most telling column "
        "is first. Confidence is how much of the row's likeness goes to its own cluster."
    )


def _several(analysis: Analysis, rows: list[int]) -> None:
    clustering = analysis.get(stages.clustering)
    st.subheader(f"{text.count(len(rows), 'row')} selected", anchor=False)
    found = profiles.contrast(analysis.get(stages.compared), analysis.get(stages.reported), rows, 8)
    trait_list(found, "No column sets them apart.")
    st.dataframe(
        {
            "Row": analysis.get(stages.row_names)[rows],
            "Cluster": clustering.numbers[rows],
        },
        height=213,
        hide_index=True,
    )
    positions = analysis.get(stages.selection).rows[rows]
    download(
        "Download the selected rows",
        "selected.csv",
        lambda _: tables.to_csv(tables.clustered_rows(analysis).take(positions)),
    )
