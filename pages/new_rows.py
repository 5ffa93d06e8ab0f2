from functools import partial

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present import tables, wave
from rfviz.present.figures import clusters, maps
from rfviz.present.outputs import outputs_of
from rfviz.ui.views import new_rows

ui.page("New rows")
analysis = ui.require_forest()
ui.need(stages.verdict, stages.clustering, stages.names, stages.main_map, stages.assigner)
clustering = analysis.get(stages.clustering)
names = analysis.get(stages.names)
finding = st.container()
choosing = st.container()

readable = analysis.new_rows is not None and ui.ready(stages.new_table, stages.matched)
with choosing:
    new_rows.chooser(analysis)
if readable:
    new_rows.matching(analysis)
if not (readable and ui.ready(stages.assignment, stages.new_positions)):
    with finding:
        ui.answer(
            f"Give new samples to these {clustering.k} clusters.",
            "The clusters stay as they are. Rows unlike their cluster are flagged.",
        )
    ui.end_page()
    st.stop()

assignment = analysis.get(stages.assignment)
positions = analysis.get(stages.new_positions)
if (outputs := outputs_of(analysis, with_new_rows=True)).applies:
    ui.need(*outputs.needs())
    with finding:
        ui.headline(outputs)
    ui.field_at_work().extension.draw_new_rows(analysis)
    finding = st.container()
with finding:
    ui.answer(
        assignment.finding, f"{wave.shift_finding(analysis)} {wave.moves_finding(analysis)}".strip()
    )
    ui.caution(analysis)
    ui.listed_notes(assignment.notes)

new_names = tables.new_row_names(assignment, analysis)
left, right = st.columns(2, gap="large")
with left:
    canvas = maps.Canvas.thinned(
        analysis.get(stages.main_map), clustering, analysis.get(stages.row_names)
    )
    ui.chart(maps.with_new_rows(canvas, clustering, names, assignment, positions, new_names), "map")
    st.caption("New rows are the large markers, among the original rows. A cross is unusual.")
with right:
    ui.chart(clusters.shares_beside(assignment.shares_beside(clustering), names), "shares")

new_rows.moves(analysis)

listing = tables.assigned_listing(assignment, new_names, names)
shares = dict.fromkeys(listing.select_dtypes("number"), ui.SHARE)
ui.table(
    listing,
    placeholder="",
    column_config={
        **shares,
        "Remark": st.column_config.TextColumn(width=200),
        "Unusual": st.column_config.TextColumn(width=380 if "Remark" in listing else 520),
    },
)
st.caption(
    "“In 1” is how much of the row's likeness goes to cluster 1, and so on. Double-click a flag to "
    "read all of it."
)
offer = partial(ui.download, after=assignment.table.name)
with st.container(horizontal=True):
    offer("New rows with their clusters", "clusters.csv", tables.assigned_csv, type="primary")
    offer("With probabilities and map positions", "details.csv", tables.details_csv)
    if len(assignment.rows):
        offer("Slides on the change", "deck.pptx", wave.deck)
ui.end_page()
