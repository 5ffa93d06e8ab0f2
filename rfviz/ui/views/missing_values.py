"""The Missing values page's views: where the gaps are, and how well they were filled."""

from collections.abc import Callable

import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.core.params import DEFAULT_IMPUTER, Imputer
from rfviz.present.figures import missing as figures
from rfviz.present.wording.method import filling_accuracy, filling_error
from rfviz.table import missingness
from rfviz.ui.waiting import is_started, on_request, ready
from rfviz.ui.widgets import SHARE, chart, known_column, labels, plain, remembered, setting

IMPUTERS = {
    "missforest": (
        "missForest",
        "Predicts each gap from the row's other values. Usually the best.",
    ),
    "proximity": ("Proximity", "Breiman's method: borrows from the most similar rows."),
    "median": ("Median or mode", "One typical value for all of a column's gaps."),
}


def filling(analysis: Analysis) -> bool:
    """Offers to fill the gaps, or says how it went. True once that has been tested."""
    if not is_started(stages.imputation):
        name, about = IMPUTERS[_imputer(analysis)]
        with st.container(horizontal=True, vertical_alignment="center"):
            on_request("Fill the gaps", stages.imputation, stages.accuracy)
            st.caption(f"**{name}.** {about}", width="content")
        return False
    if not ready(stages.imputation, stages.accuracy):
        return False
    imputation, tested = analysis.get(stages.imputation), analysis.get(stages.accuracy)
    compared = [filling_accuracy(tested)] if tested and imputation.imputer != "median" else []
    st.markdown(plain(" ".join([*analysis.get(stages.filling).by_the_imputer, *compared])))
    return True


def _imputer(analysis: Analysis) -> Imputer:
    return analysis.settings.imputer or DEFAULT_IMPUTER


def available(analysis: Analysis, *, filled: bool) -> dict[str, Callable[[Analysis], None]]:
    account, missing = analysis.get(stages.missing_summary), analysis.get(stages.missingness)
    views = {
        "By column": (_by_column, len(account.affected)),
        "By row": (_by_row, account.n_to_fill),
        "Pattern": (_pattern, missing.pattern.any(axis=None)),
        "Filling error": (_errors, filled),
        "Filled and observed": (_filled_and_observed, filled),
    }
    return {name: view for name, (view, applies) in views.items() if applies}


def _by_column(analysis: Analysis) -> None:
    account = analysis.get(stages.missing_summary)
    chart(figures.by_column(account, labels()), "by column")
    if len(account.affected) > figures.MAX_BARS:
        st.caption(f"The first {figures.MAX_BARS} of {len(account.affected):,} columns.")


def _by_row(analysis: Analysis) -> None:
    chart(figures.by_row(analysis.get(stages.missingness)), "by row")
    st.caption("Among the rows and columns in use.")


def _pattern(analysis: Analysis) -> None:
    chart(figures.pattern(analysis.get(stages.missingness)), "pattern")
    st.caption(
        f"Of those in use, up to {missingness.MAX_PATTERN_ROWS} evenly spaced rows and the "
        f"{missingness.MAX_PATTERN_COLUMNS} least complete columns."
    )
    if len(analysis.get(stages.missingness).together) > 1:
        _together(analysis)


def _together(analysis: Analysis) -> None:
    chart(figures.together(analysis.get(stages.missingness)), "together")
    st.caption("Of the rows in use that lack either column, the share that lack both.")


def _errors(analysis: Analysis) -> None:
    to_fill = analysis.get(stages.missing_summary).columns["to_fill"]
    lines = [
        {
            "Column": labels()(name),
            "Gaps": to_fill[name],
            "Values tested": len(column.true),
            "Error": filling_error(column, column.error),
            "Error of the median or mode": filling_error(column, column.baseline_error),
            "Error avoided": round(column.gain, 2),
        }
        for name, column in analysis.get(stages.accuracy).items()
        if to_fill[name]
    ]
    st.dataframe(lines, column_config={"Error avoided": SHARE})
    st.caption(
        "A tenth of each incomplete column's known values were hidden and filled again. For "
        "numbers, the error is the typical miss (root mean square), in the column's units."
    )
    if analysis.get(stages.imputation).changes:
        _convergence(analysis)


def _filled_and_observed(analysis: Analysis) -> None:
    affected, tested = analysis.get(stages.missing_summary).affected, analysis.get(stages.accuracy)
    names = affected.index[affected["to_fill"] > 0].tolist()
    name = remembered(
        st.selectbox,
        "Column",
        "filled column",
        names[0],
        options=names,
        format_func=labels().with_name,
        width=420,
    )
    left, right = st.columns(2)
    column, imputation = analysis.get(stages.computed)[name], analysis.get(stages.imputation)
    gaps = analysis.get(stages.unfillable).fillable(column)[analysis.get(stages.in_use).rows]
    with left:
        chart(figures.filled_beside_observed(imputation, analysis.column(name), gaps), "filled")
        st.caption("Filled values usually vary less than observed ones.")
    if name in tested and not tested[name].variable.levels:
        with right:
            chart(figures.hidden_against_estimated(tested[name]), "hidden")
            st.caption("The values hidden as a test. Perfect filling lies on the line.")


def _convergence(analysis: Analysis) -> None:
    chart(figures.convergence(analysis.get(stages.imputation)), "convergence")
    st.caption(
        "How far the filled values moved in each round. They have settled once this stops falling."
    )


def settings(analysis: Analysis) -> None:
    has_missing = analysis.get(stages.missing_summary).n_to_fill
    fills = has_missing or analysis.settings.imputer  # a chosen imputer also fills new rows
    has_limits = analysis.get(stages.features).notes or not analysis.settings.common_limits
    if not (fills or has_limits):
        return
    with st.expander("Settings", key="gap settings"):
        if fills:
            imputer = setting(
                st.radio,
                "Fill the gaps with",
                "imputer",
                _imputer(analysis),
                options=list(IMPUTERS),
                format_func=lambda name: IMPUTERS[name][0],
                captions=[about for _, about in IMPUTERS.values()],
            )
            if imputer == "proximity" and has_missing:
                known_column(
                    "Guided by a known column", "impute_response", {"imputer": imputer}, width=320
                )
        if has_limits:
            setting(
                st.toggle,
                "One detection limit per column",
                "common_limits",
                help="If this is off, rows can cluster by the limit they were measured under.",
            )
