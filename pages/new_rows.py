import streamlit as st

from rfviz import text, ui
from rfviz.figures import clusters, maps
from rfviz.report import tables
from rfviz.ui import new_rows

ui.page("New rows")
analysis = ui.require_forest()
ui.need("structure", "clustering", "names", "mds", "assigner")
clustering, names = analysis.get("clustering"), analysis.get("names")
finding, choosing = st.container(), st.container()

readable = analysis.new_rows is not None and ui.ready("new_table")
with choosing:
    new_rows.chooser(analysis)
if readable:
    new_rows.matching(analysis)
if not (readable and ui.ready("assignment", "new_positions")):
    with finding:
        ui.answer(
            f"Give new samples to these {clustering.k} clusters.",
            "The clusters stay as they are. Rows unlike their cluster are flagged.",
        )
    ui.next_step()
    st.stop()

assignment, positions = analysis.get("assignment"), analysis.get("new_positions")
n_flagged = int(assignment.flagged.sum())
with finding:
    ui.answer(
        f"{text.count(len(assignment.rows), 'new row')} from {assignment.table.name} now "
        f"{'has' if len(assignment.rows) == 1 else 'have'} a cluster. "
        f"{n_flagged or 'None'} {'is' if n_flagged < 2 else 'are'} flagged as unusual."
    )
    ui.caution(analysis)
ui.notes([*assignment.notes, analysis.get("forest").made_by])

new_names = tables.new_row_names(assignment, analysis)
left, right = st.columns(2, gap="large")
with left:
    canvas = maps.Canvas(
        analysis.get("mds").thinned(clustering, maps.MAX_POINTS), analysis.get("row_names")
    )
    ui.chart(maps.with_new_rows(canvas, clustering, names, assignment, positions, new_names), "map")
    st.caption(
        "New rows are the large markers, on the map of the original rows. A cross is flagged as "
        "unusual."
    )
with right:
    ui.chart(clusters.shares_beside(assignment.shares_beside(clustering), names), "shares")

listing = tables.assigned_listing(assignment, new_names, names)
shares = {
    name: st.column_config.NumberColumn(format="percent", step=0.01)
    for name in listing.select_dtypes("number")
}
st.dataframe(
    listing,
    hide_index=True,
    placeholder="",
    column_config={**shares, "Unusual": st.column_config.TextColumn(width=520)},
)
with st.container(horizontal=True):
    ui.download(
        "New rows with their clusters",
        "new_clusters.csv",
        lambda: tables.to_csv(tables.assigned_rows(assignment)),
        type="primary",
    )
    ui.download(
        "With probabilities and map positions",
        "new_details.csv",
        lambda: tables.to_csv(tables.assigned_details(assignment, positions)),
    )
ui.next_step()
