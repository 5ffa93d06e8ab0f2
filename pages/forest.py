import streamlit as st

from rfviz import text, ui
from rfviz.figures import forest as figures

ui.page("Forest")
analysis = ui.require_table()
finding = st.container()

with st.container(border=True):
    method = ui.setting(
        st.radio,
        "Method",
        "method",
        options=["refined", "published"],
        format_func={"refined": "Refined", "published": "As published"}.get,
        captions=[
            "Finds known groups more often, and is quicker.",
            "Exactly as in Shi and Horvath (2006).",
        ],
        horizontal=True,
        label_visibility="collapsed",
    )
    forests, trees, reference, guide = st.columns([2, 2, 3, 3])
    ui.setting(
        forests.number_input,
        "Forests",
        "n_forests",
        help="Each is grown against a fresh set of synthetic rows.",
    )
    ui.setting(
        trees.number_input,
        "Trees in each",
        "n_trees",
        step=50,
        help="More trees give a more repeatable result, and take longer.",
    )
    ui.setting(
        reference.selectbox,
        "Synthetic rows",
        "reference",
        options=["marginal", "uniform"],
        format_func={
            "marginal": "Marginal (shuffled columns)",
            "uniform": "Uniform (even spread)",
        }.get,
        disabled=bool(analysis.settings.guide),
        help="The forests learn to tell your rows from made-up ones. Marginal rows reuse each "
        "column's values but break the links between columns. Uniform rows spread evenly "
        "over each column's range.",
    )
    with guide:
        ui.known_column(
            "Guided by a known column",
            "guide",
            help="Train on this column instead of on real against synthetic rows. The clusters "
            "will then lean towards it.",
        )
    with st.expander("Advanced", type="compact"), st.container(horizontal=True):
        ui.setting(
            st.number_input,
            "Columns per split",
            "max_features",
            placeholder="Automatic",
            help="Empty: the square root of the number of columns.",
        )
        ui.setting(st.number_input, "Leaf size", "leaf_size", help="The fewest rows in a leaf.")
        ui.setting(st.number_input, "Seed", "seed", help="The same seed gives the same result.")
        ui.setting(
            st.selectbox,
            "Dissimilarity",
            "dissimilarity",
            options=["sqrt", "linear"],
            disabled=method == "refined",
            help="What PAM runs on in the published method.",
            format_func={"sqrt": "√(1 − proximity)", "linear": "1 − proximity, as in R"}.get,
        )

if not ui.on_request("Grow the forests", "forest", "diagnostics"):
    ui.expected_wait("clustering")
    st.stop()
forest, diagnostics = analysis.get("forest"), analysis.get("diagnostics")

task = (
    f"predicting {forest.guide.name}" if forest.guide else "telling real rows from synthetic ones"
)
with finding:
    ui.answer(
        "The forests "
        f"{'learned a pattern' if diagnostics.learned else 'learned little or nothing'}, and "
        f"{len(forest.trees):,} trees are "
        f"{'enough' if diagnostics.settled else 'too few for a repeatable result'}.",
        f"In {task}, they get {text.percent(diagnostics.oob_error)} wrong, against "
        f"{text.percent(diagnostics.chance_error)} for guessing. "
        + (
            ""
            if forest.guide
            else "A low error shows that columns are related; it does not by itself show groups."
        ),
    )
    ui.notes([*analysis.get("imputation").notes, *forest.notes, forest.made_by])

left, right = st.columns(2, gap="large")
with left:
    st.subheader("Which columns matter", anchor=False)
    ui.chart(figures.importance(diagnostics), "importance")
    st.caption(
        f"At most {figures.MAX_BARS} columns. Measured on rows that a tree did not see, so a "
        "column gains nothing by having many levels. Whiskers are two standard errors."
    )
with right:
    st.subheader("Are there enough trees", anchor=False)
    ui.chart(figures.settling(diagnostics), "settling")
    st.caption(
        "The correlation between the proximities of two separate sets of trees. The open point, "
        "for all the trees, is estimated from the two halves."
    )

st.subheader("Out-of-bag error", anchor=False)
st.caption("Each row is judged only by the trees that were grown without it.")
left, right = st.columns(2, gap="large")
with left:
    ui.chart(figures.error_by_forest(forest, diagnostics), "by forest")
with right:
    ui.chart(figures.error_by_trees(forest, diagnostics), "by trees")
if diagnostics.confusion is not None:
    st.subheader("Confusion table", anchor=False)
    st.caption("Rows are the true values; columns are the out-of-bag votes.")
    st.dataframe(diagnostics.confusion, width="content")
ui.next_step()
