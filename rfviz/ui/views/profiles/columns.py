"""The Profiles page's views of the columns, all at once or one by one."""

import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import columns
from rfviz.assess.description.profiles import compare
from rfviz.present import tables
from rfviz.present.figures.distributions import MAX_DOTS, by_group
from rfviz.present.sections.columns import BOXES
from rfviz.present.summary import Summary
from rfviz.present.wording.differences import MEANING, difference_table
from rfviz.present.wording.outcomes import exceedance_table, outcome_table, percentile_table
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, chart, download, plain, remembered

MOST_SHOWN = 150  # columns
SHARED_WIDTH, FIRST_WIDTH, LETTER_WIDTH = 820, 330, 6  # pixels, on a laptop


def differences(analysis: Analysis, summary: Summary) -> None:
    found, names = analysis.get(stages.differences), summary.names
    with st.container(horizontal=True, vertical_alignment="center"):
        intervals = remembered(st.toggle, "95% intervals", "intervals", False)
        pair = (
            remembered(
                st.multiselect,
                "Compare two",
                "compared",
                [],
                options=range(summary.k),
                format_func=names.__getitem__,
                max_selections=2,
                placeholder="Compare just two clusters",
                label_visibility="collapsed",
                width=520,
            )
            if summary.k > 2
            else []
        )
        st.space("stretch")
        download("Download", "differences.csv", tables.differences_csv)
    if len(pair) == 2:
        _two_clusters(analysis, summary, *pair)
        return
    table = difference_table(
        found, analysis.get(stages.reported), names, MOST_SHOWN, intervals=intervals
    )
    first = min(FIRST_WIDTH, LETTER_WIDTH * (int(table["Column"].str.len().max()) + 3))
    each = max((SHARED_WIDTH - first) // summary.k, 170 if intervals else 80)
    widths = {
        title: st.column_config.TextColumn(width=each, help=plain(title))
        for title in table.columns[1:-2]
    }
    st.dataframe(
        table,
        hide_index=True,
        height=min(33 * len(table) + 36, 399),
        column_config={
            **widths,
            "Column": st.column_config.TextColumn(pinned=True, width=first),
            "Test": st.column_config.TextColumn(width=125),
            "Effect": st.column_config.NumberColumn(format="%.2f", width=55),
        },
    )
    cut = (
        f" The first {MOST_SHOWN} columns are shown."
        if found.table["column"].nunique() > MOST_SHOWN
        else ""
    )
    st.caption(f"{MEANING} Click a heading to sort.{cut}")


def _two_clusters(analysis: Analysis, summary: Summary, first: int, second: int) -> None:
    labels = analysis.get(stages.clustering).labels
    table = compare(
        analysis.get(stages.compared), analysis.get(stages.reported), labels, first, second
    )
    table = table.set_axis([summary.names[first], summary.names[second], "difference"], axis=1)
    difference = st.column_config.ProgressColumn(
        "Difference",
        format="%.2f",
        min_value=0,
        max_value=1,
        help="0 if the two overlap fully, 1 if they do not overlap at all.",
    )
    st.dataframe(
        table.rename(index=analysis.get(stages.labels)).reset_index(names="Column"),
        hide_index=True,
        column_config={"difference": difference},
    )
    st.caption("Medians and commonest levels, the greatest difference first.")


def any_column(analysis: Analysis, summary: Summary) -> None:
    table, clustering = analysis.get(stages.table), analysis.get(stages.clustering)
    ranked = list(analysis.get(stages.profiles).effects.index)
    options = list(
        dict.fromkeys([*ranked, *(c.name for c in table.columns if not c.missing.all())])
    )
    name = remembered(
        st.selectbox,
        "Column, most separating first",
        "profile column",
        options[0],
        options=options,
        format_func=analysis.get(stages.labels).with_name,
        width=520,
    )
    column = analysis.column(name)
    labels, k = clustering.labels, clustering.k
    if (in_full := analysis.get(stages.labels).in_full[name] or name) not in (
        column.variable.bare_name,
        column.variable.title,
    ):
        st.caption(plain(in_full))
    chart(by_group(column, labels, summary.names), "distribution")
    if not column.has_levels:
        st.caption(f"{BOXES} Dots are rows, at most {MAX_DOTS} of a cluster.")
    st.dataframe(percentile_table(column, labels, summary.names), width="content")
    found = columns.outcomes(column, labels, k)
    if found and (found[0].is_rate or found[0].shares_of_total):
        st.dataframe(outcome_table(found, summary.names, summary.shares), width="content")
    if table[name].kind == "number":
        _threshold(analysis, name, summary.names)


def _threshold(analysis: Analysis, name: str, names: list[str]) -> None:
    known = analysis.settings.thresholds

    def save(limit: float | None) -> None:
        others = {column: value for column, value in known.items() if column != name}
        workspace().update(thresholds=others if limit is None else {**others, name: limit})

    limit = bound(
        st.number_input,
        "Count the rows over a threshold",
        f"threshold {name}",
        known.get(name),
        save,
        format="%g",
        step=1.0,
        placeholder="Such as a drinking-water limit",
        width=300,
    )
    if limit is not None:
        counts = analysis.get(stages.exceedances)[name]
        st.dataframe(exceedance_table(counts, names), width="content")
        if counts.unknown.any():
            st.caption(
                "“Cannot tell” counts results given only as a limit that lies on the wrong side "
                "of the threshold."
            )
