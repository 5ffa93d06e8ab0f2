"""The Forest page's settings and views."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.agreement import agreement
from rfviz.present.figures import forest as figures
from rfviz.present.wording.stability import change_of_forests

METHODS = {"refined": "Refined", "published": "As published"}
REFERENCES = {"marginal": "Marginal (shuffled columns)", "uniform": "Uniform (even spread)"}
DISSIMILARITIES = {"sqrt": "√(1 − proximity)", "linear": "1 − proximity, as in R"}


def settings(analysis: Analysis) -> None:
    with ui.bar(gap="large"):
        ui.setting(
            st.radio,
            "Method",
            "method",
            options=METHODS,
            captions=[
                "Finds known groups more often, and is quicker.",
                "The method of Shi and Horvath (2006).",
            ],
            horizontal=True,
            label_visibility="collapsed",
        )
        right = st.container(horizontal=True, horizontal_alignment="right")
        with right.popover("More settings", key="forest settings"), st.container(width=320):
            _more(analysis)


def _number(label: str, name: str, about: str, **look: Any) -> None:
    ui.setting(st.number_input, label, name, help=about, **look)


def size() -> None:
    _number("Forests", "n_forests", "Each gets a fresh set of made-up rows.")
    about = "More trees give a more repeatable result, and take longer."
    _number("Trees in each", "n_trees", about, step=50)


def rows_moved(analysis: Analysis) -> None:
    """Say how many rows changed cluster since the forests were last grown otherwise."""
    history = ui.workspace().history
    if ui.ready(stages.parts) and history and (earlier := history.last_grown_otherwise()):
        before = earlier.get(stages.parts)
        now = analysis.with_settings(n_clusters=before.k).get(stages.parts)
        moved = agreement(before.labels, now.labels, before.k)
        st.markdown(ui.plain(change_of_forests(moved, analysis.get(stages.noun))))


def _more(analysis: Analysis) -> None:
    ui.setting(
        st.selectbox,
        "Made-up (synthetic) rows",
        "reference",
        options=REFERENCES,
        disabled=bool(analysis.settings.guide),
        help="Marginal rows reuse each column's values but break the links between columns. "
        "Uniform rows spread evenly over each column's range.",
    )
    ui.known_column(
        "Guided by a known column",
        "guide",
        {},
        help="Train on this column instead of on real against made-up rows. The clusters will "
        "then lean towards it.",
    )
    about = "How many a tree tries at each branch. Empty: the square root of their number."
    _number("Columns per split", "max_features", about, placeholder="Automatic")
    _number("Leaf size", "leaf_size", "The fewest rows at a branch's end.")
    _number("Seed", "seed", "The same seed gives the same result.")
    if analysis.settings.method == "published":
        ui.setting(
            st.selectbox,
            "Dissimilarity",
            "dissimilarity",
            options=DISSIMILARITIES,
            help="The distance between two rows, from which the clusters are formed.",
        )


def available(analysis: Analysis) -> Mapping[str, Callable[[Analysis], None]]:
    views = {"Enough trees?": _settling, "Which columns matter": _importance, "Error": _error}
    return {**views, "Confusion table": _confusion} if analysis.get(stages.forest).guide else views


def _importance(analysis: Analysis) -> None:
    diagnostics = analysis.get(stages.diagnostics)
    ui.chart(figures.importance(diagnostics, analysis.get(stages.labels)), "importance", width=820)
    n_columns = len(diagnostics.importance)
    cut = f" The first {figures.MAX_BARS} of {n_columns:,}." if n_columns > figures.MAX_BARS else ""
    st.caption(
        "How much worse the trees do without the column, on rows that they did not see. Whiskers "
        f"show the uncertainty (two standard errors).{cut}"
    )


def _settling(analysis: Analysis) -> None:
    ui.chart(figures.settling(analysis.get(stages.diagnostics)), "settling", width=820)
    st.caption(
        "How closely two separate sets of trees agree on which rows are alike (a correlation). The "
        "open point, for all the trees, is estimated from the two halves."
    )


def _error(analysis: Analysis) -> None:
    forest = analysis.get(stages.forest)
    diagnostics = analysis.get(stages.diagnostics)
    left, right = st.columns(2, gap="large")
    with left:
        ui.chart(figures.error_by_forest(forest, diagnostics), "by forest")
    with right:
        ui.chart(figures.error_by_trees(forest, diagnostics), "by trees")
    st.caption("Out of bag means that each row is judged only by the trees grown without it.")


def _confusion(analysis: Analysis) -> None:
    st.dataframe(analysis.get(stages.diagnostics).confusion, width="content")
    st.caption(
        "Rows are the true values; columns are the votes of the trees grown without the row."
    )
