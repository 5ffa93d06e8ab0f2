"""The Missing values page's views: where values are missing, and how well they were filled."""

from collections.abc import Callable

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.core.params import DEFAULT_IMPUTER
from rfviz.present.figures import missing as figures
from rfviz.present.wording.method import filling_accuracy, filling_error
from rfviz.table import missingness

IMPUTERS = {"missforest": "missForest", "proximity": "Proximity", "median": "Median or mode"}
ABOUT_IMPUTERS = {
    "missforest": "Predicts each missing value from the row's other values. Usually the best.",
    "proximity": "Breiman's method: borrows from the most similar rows.",
    "median": "One typical value for all of a column's missing values.",
}


def filling(analysis: Analysis) -> bool:
    """Offer to fill the missing values, or say how it went. Return whether that is known."""
    if not ui.is_started(stages.imputation):
        imputer = analysis.settings.imputer or DEFAULT_IMPUTER
        with ui.bar():
            ui.on_request("Fill the missing values", stages.imputation, stages.accuracy)
            st.caption(f"**{IMPUTERS[imputer]}.** {ABOUT_IMPUTERS[imputer]}", width="content")
        return False
    if not ui.ready(stages.imputation, stages.accuracy):
        return False
    sentences = list(analysis.get(stages.filling).by_the_imputer)
    tested = analysis.get(stages.accuracy)
    if tested and analysis.get(stages.imputation).imputer != "median":
        sentences.append(filling_accuracy(tested))
    st.markdown(ui.plain(" ".join(sentences)))
    return True


def available(analysis: Analysis, *, filled: bool) -> dict[str, Callable[[Analysis], None]]:
    account = analysis.get(stages.missing_summary)
    views = {
        "By column": (_by_column, len(account.affected)),
        "By row": (_by_row, account.n_to_fill),
        "Pattern": (_pattern, analysis.get(stages.missingness).pattern.any(axis=None)),
        "Filling error": (_errors, filled),
        "Filled and observed": (_filled_and_observed, filled),
    }
    return {name: view for name, (view, applies) in views.items() if applies}


def _by_column(analysis: Analysis) -> None:
    account = analysis.get(stages.missing_summary)
    ui.chart(figures.by_column(account, analysis.get(stages.labels)), "by column")
    if len(account.affected) > figures.MAX_BARS:
        st.caption(f"The first {figures.MAX_BARS} of {len(account.affected):,} columns.")


def _by_row(analysis: Analysis) -> None:
    ui.chart(figures.by_row(analysis.get(stages.missingness)), "by row")
    st.caption("Among the rows and columns in use.")


def _pattern(analysis: Analysis) -> None:
    ui.chart(figures.pattern(analysis.get(stages.missingness)), "pattern")
    st.caption(
        f"Of those in use, up to {missingness.MAX_PATTERN_ROWS} evenly spaced rows and the "
        f"{missingness.MAX_PATTERN_COLUMNS} least complete columns."
    )
    if len(analysis.get(stages.missingness).together) > 1:
        ui.chart(figures.together(analysis.get(stages.missingness)), "together")
        st.caption("Of the rows in use that lack either column, the share that lack both.")


def _errors(analysis: Analysis) -> None:
    to_fill = analysis.get(stages.missing_summary).columns["to_fill"]
    lines = [
        {
            "Column": analysis.get(stages.labels)(name),
            "Missing": to_fill[name],
            "Values tested": len(column.true),
            "Error": filling_error(column, column.error),
            "Error of the median or mode": filling_error(column, column.baseline_error),
            "Error avoided": round(column.gain, 2),
        }
        for name, column in analysis.get(stages.accuracy).items()
        if to_fill[name]
    ]
    st.dataframe(lines, column_config={"Error avoided": ui.SHARE})
    st.caption(
        "A tenth of each incomplete column's known values were hidden and filled again. For "
        "numbers, the error is the typical miss (root mean square), in the column's units."
    )
    if analysis.get(stages.imputation).changes:
        ui.chart(figures.convergence(analysis.get(stages.imputation)), "convergence")
        st.caption(
            "How far the filled values moved in each round. They have settled once this stops "
            "falling."
        )


def _filled_and_observed(analysis: Analysis) -> None:
    affected = analysis.get(stages.missing_summary).affected
    names = affected.index[affected["to_fill"] > 0]
    name = ui.pick("Column", "filled column", ui.titled(names), width=420)
    fillable = analysis.get(stages.unfillable).fillable(analysis.get(stages.computed)[name])
    missing = fillable[analysis.get(stages.in_use).rows]
    imputation = analysis.get(stages.imputation)
    left, right = st.columns(2)
    with left:
        figure = figures.filled_beside_observed(imputation, analysis.column(name), missing)
        ui.chart(figure, "filled")
        st.caption("Filled values usually vary less than observed ones.")
    if (tested := analysis.get(stages.accuracy).get(name)) and not tested.variable.levels:
        with right:
            ui.chart(figures.hidden_against_estimated(tested), "hidden")
            st.caption("The values hidden as a test. Perfect filling lies on the line.")


def settings(analysis: Analysis) -> None:
    has_missing = analysis.get(stages.missing_summary).n_to_fill
    fills = has_missing or analysis.settings.imputer  # a chosen imputer also fills new rows
    has_limits = analysis.get(stages.features).notes or not analysis.settings.common_limits
    if not (fills or has_limits):
        return
    with st.expander("Settings", key="filling settings"):
        if fills:
            imputer = ui.setting(
                st.radio,
                "Fill the missing values with",
                "imputer",
                DEFAULT_IMPUTER,
                options=IMPUTERS,
                captions=list(ABOUT_IMPUTERS.values()),
            )
            if imputer == "proximity" and has_missing:
                ui.known_column(
                    "Guided by a known column", "impute_response", {"imputer": imputer}, width=320
                )
        if has_limits:
            ui.setting(
                st.toggle,
                "One detection limit per column",
                "common_limits",
                help="If this is off, rows can cluster by the limit they were measured under.",
            )
