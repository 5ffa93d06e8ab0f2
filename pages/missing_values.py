import streamlit as st

from rfviz import text, ui
from rfviz.data import missingness
from rfviz.figures import missing as figures
from rfviz.impute.accuracy import median_gain
from rfviz.impute.imputation import default_imputer
from rfviz.report import tables

IMPUTERS = {
    "missforest": (
        "missForest",
        "Predicts each gap from the row's other values. Usually the best.",
    ),
    "proximity": ("Proximity", "Breiman's method: borrows from the most similar rows."),
    "median": ("Median or mode", "One typical value for all of a column's gaps."),
}

ui.page("Missing values")
analysis = ui.require_table()
ui.need("missingness", "features")
missing, features = analysis.get("missingness"), analysis.get("features")

non_detects = (
    f"Another {text.count(missing.n_non_detects, 'cell')} lie beyond a detection limit. "
    "These non-detects are results, not gaps, and are never filled."
    if missing.n_non_detects
    else ""
)
if missing.n_gaps:
    ui.answer(
        f"{text.percent(missing.gap_share).capitalize()} of the values are missing: "
        f"{text.count(missing.n_gaps, 'gap')} in "
        f"{text.count(len(missing.incomplete_columns), 'column')} "
        f"and {text.count(missing.n_incomplete_rows, 'row')}.",
        non_detects,
    )
else:
    ui.answer(
        "Nothing is missing in the rows and columns in use.", non_detects.removeprefix("Another ")
    )
ui.notes([*analysis.get("selection").row_notes, *features.notes])
if features.notes or not analysis.settings.common_limits:
    ui.setting(
        st.toggle,
        "One detection limit per column",
        "common_limits",
        help="If this is off, rows can cluster by the limit they were measured under.",
    )

if missing.n_gaps or missing.n_non_detects:
    views = ["By column", "By row", "Pattern"] + (
        ["Missing together"] if len(missing.together) > 1 else []
    )
    view = ui.switch("Show", "missing view", views)
    if view == "By column":
        ui.chart(figures.by_column(missing), "by column")
        st.caption(f"Columns with gaps or non-detects, at most {figures.MAX_BARS}.")
    elif view == "By row":
        ui.chart(figures.by_row(missing), "by row")
    elif view == "Pattern":
        ui.chart(figures.pattern(missing), "pattern")
        st.caption(
            f"Up to {missingness.MAX_PATTERN_ROWS} evenly spaced rows and the "
            f"{missingness.MAX_PATTERN_COLUMNS} least complete columns."
        )
    else:
        ui.chart(figures.together(missing), "together")
        st.caption("Of the rows that lack either column, the share that lack both.")

if missing.n_gaps:
    st.subheader("Fill the gaps", anchor=False)
    imputer = ui.setting(
        st.radio,
        "Method",
        "imputer",
        default_imputer(features),
        options=list(IMPUTERS),
        format_func=lambda name: IMPUTERS[name][0],
        captions=[caption for _, caption in IMPUTERS.values()],
        horizontal=True,
        label_visibility="collapsed",
    )
    if imputer == "proximity":
        ui.known_column("Guided by a known column (optional)", "impute_response")
    ui.expected_wait("imputation")

if missing.n_gaps and ui.on_request("Fill the gaps", "imputation", "accuracy"):
    imputation, accuracy = analysis.get("imputation"), analysis.get("accuracy")
    verdict = ""
    if accuracy and imputer != "median":
        gain = median_gain(accuracy)
        verdict = (
            " On known values hidden as a test, the typical column's error was "
            f"{text.percent(abs(gain))} {'lower' if gain >= 0 else 'higher'} than with the median "
            "or mode."
        )
    st.markdown(ui.plain(f"{imputation.notes[0]}{verdict}"))
    ui.download(
        "Download the filled table",
        "filled.csv",
        lambda: tables.to_csv(tables.filled_rows(analysis)),
    )

    views = ["Error by column", "Filled and observed"] + (
        ["Convergence"] if imputation.changes else []
    )
    view = ui.switch("Show", "filling view", views)
    if view == "Error by column":
        st.dataframe(
            [
                {
                    "Column": name,
                    "Gaps": column.n_gaps,
                    "Values tested": len(column.true),
                    "Error": figures.error_text(column, column.error),
                    "Error of the median or mode": figures.error_text(
                        column, column.baseline_error
                    ),
                    "Error avoided": round(column.gain, 2),
                }
                for name, column in accuracy.items()
            ],
            column_config={
                "Error avoided": st.column_config.NumberColumn(format="percent", step=0.01)
            },
        )
        st.caption(
            "A tenth of each incomplete column's known values were hidden and filled again. For "
            "numbers, the error is the root mean square, in the column's units."
        )
    elif view == "Filled and observed":
        names = missing.incomplete_columns
        name = ui.remembered(
            st.selectbox, "Column", "filled column", names[0], options=names, width=320
        )
        left, right = st.columns(2)
        with left:
            ui.chart(figures.filled_beside_observed(imputation, name), "filled")
            st.caption("Filled values usually vary less than observed ones.")
        if name in accuracy and not accuracy[name].variable.levels:
            with right:
                ui.chart(figures.hidden_against_estimated(accuracy[name]), "hidden")
                st.caption("The values hidden as a test. Perfect filling lies on the line.")
    else:
        ui.chart(figures.convergence(imputation), "convergence")
        st.caption(
            "How far the filled values moved in each round. They have settled once this stops "
            "falling."
        )
ui.next_step()
