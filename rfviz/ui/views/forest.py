"""The Forest page's settings and views."""

from collections.abc import Callable

import streamlit as st

from rfviz.analysis.pipeline import Analysis
from rfviz.assess.diagnostics import Diagnostics
from rfviz.core.forest.growing import Forest
from rfviz.present.figures import forest as figures
from rfviz.ui.widgets import chart, known_column, labels, setting

METHODS = {"refined": "Refined", "published": "As published"}
REFERENCES = {"marginal": "Marginal (shuffled columns)", "uniform": "Uniform (even spread)"}
DISSIMILARITIES = {"sqrt": "√(1 − proximity)", "linear": "1 − proximity, as in R"}


def settings(analysis: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        setting(
            st.radio,
            "Method",
            "method",
            options=list(METHODS),
            format_func=METHODS.get,
            captions=[
                "Finds known groups more often, and is quicker.",
                "The method of Shi and Horvath (2006).",
            ],
            horizontal=True,
            label_visibility="collapsed",
        )
        with st.container(horizontal=True, horizontal_alignment="right"):
            with st.popover("Settings", key="forest settings"), st.container(width=320):
                _usual(analysis)
            with st.popover("Advanced", key="advanced settings"), st.container(width=320):
                _advanced(analysis)


def _usual(analysis: Analysis) -> None:
    setting(st.number_input, "Forests", "n_forests", help="Each gets a fresh set of made-up rows.")
    setting(
        st.number_input,
        "Trees in each",
        "n_trees",
        step=50,
        help="More trees give a more repeatable result, and take longer.",
    )
    setting(
        st.selectbox,
        "Made-up (synthetic) rows",
        "reference",
        options=list(REFERENCES),
        format_func=REFERENCES.get,
        disabled=bool(analysis.settings.guide),
        help="Marginal rows reuse each column's values but break the links between columns. "
        "Uniform rows spread evenly over each column's range.",
    )
    known_column(
        "Guided by a known column",
        "guide",
        {},
        help="Train on this column instead of on real against made-up rows. The clusters will "
        "then lean towards it.",
    )


def _advanced(analysis: Analysis) -> None:
    setting(
        st.number_input,
        "Columns per split",
        "max_features",
        placeholder="Automatic",
        help="How many a tree tries at each branch. Empty: the square root of their number.",
    )
    setting(st.number_input, "Leaf size", "leaf_size", help="The fewest rows at a branch's end.")
    setting(st.number_input, "Seed", "seed", help="The same seed gives the same result.")
    if analysis.settings.method == "published":
        setting(
            st.selectbox,
            "Dissimilarity",
            "dissimilarity",
            options=list(DISSIMILARITIES),
            format_func=DISSIMILARITIES.get,
            help="The distance between two rows, from which the clusters are formed.",
        )


def available(forest: Forest) -> dict[str, Callable[[Forest, Diagnostics], None]]:
    views: dict[str, Callable[[Forest, Diagnostics], None]] = {
        "Which columns matter": _importance,
        "Enough trees?": _settling,
        "Error": _error,
    }
    return {**views, "Confusion table": _confusion} if forest.guide else views


def _importance(forest: Forest, diagnostics: Diagnostics) -> None:
    chart(figures.importance(diagnostics, labels()), "importance", width=820)
    n_columns = len(diagnostics.importance)
    cut = f" The first {figures.MAX_BARS} of {n_columns:,}." if n_columns > figures.MAX_BARS else ""
    st.caption(
        "How much worse the trees do without the column, on rows that they did not see. Whiskers "
        f"show the uncertainty (two standard errors).{cut}"
    )


def _settling(forest: Forest, diagnostics: Diagnostics) -> None:
    chart(figures.settling(diagnostics), "settling", width=820)
    st.caption(
        "How closely two separate sets of trees agree on which rows are alike (a correlation). The "
        "open point, for all the trees, is estimated from the two halves."
    )


def _error(forest: Forest, diagnostics: Diagnostics) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        chart(figures.error_by_forest(forest, diagnostics), "by forest")
    with right:
        chart(figures.error_by_trees(forest, diagnostics), "by trees")
    st.caption("Out of bag means that each row is judged only by the trees grown without it.")


def _confusion(forest: Forest, diagnostics: Diagnostics) -> None:
    st.dataframe(diagnostics.confusion, width="content")
    st.caption(
        "Rows are the true values; columns are the votes of the trees grown without the row."
    )
