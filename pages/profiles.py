import streamlit as st

from rfviz import text, ui
from rfviz.figures.distributions import by_group
from rfviz.report import tables

ui.page("Profiles")
analysis = ui.require_forest()
ui.need("clustering", "names", "profiles")
clustering, names, profiles = (analysis.get(stage) for stage in ("clustering", "names", "profiles"))
ui.answer(f"The clusters differ most in {text.listing(profiles.effects.index[:3])}.")
ui.download(
    "Download the rows with their clusters",
    "clusters.csv",
    lambda: tables.to_csv(tables.clustered_rows(analysis)),
)
for name, profile in zip(names, profiles.clusters, strict=True):
    with st.container(border=True):
        st.markdown(
            f"**{ui.plain(name)}**: {text.count(profile.size, 'row')}, medoid "
            f"{ui.plain(profile.medoid)}"
        )
        ui.notes(f"{trait.label} ({trait.detail})" for trait in profile.traits)
columns = list(profiles.effects.index)
column = ui.remembered(st.selectbox, "Column", "profile column", columns[0], options=columns)
ui.chart(by_group(*analysis.column(column), clustering.labels, names), "distribution")
