"""The Profiles page's typing tool."""

import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.typing.questions import can_be_asked
from rfviz.present.blocks import Text
from rfviz.present.document import Document
from rfviz.present.figures import typing as figures
from rfviz.present.sections.typing import confusion, tree_part
from rfviz.present.summary import Summary
from rfviz.present.tables import PREPARED, prepared_csv
from rfviz.present.typing import table_for_sql, typing_sql
from rfviz.ui.blocks import show_blocks
from rfviz.ui.session import workspace
from rfviz.ui.waiting import ready
from rfviz.ui.widgets import bound, chart, download


def tool(analysis: Analysis, summary: Summary) -> None:
    document = Document(analysis, "page")
    typing = analysis.get(stages.typing)
    table = analysis.get(stages.table)
    own = analysis.settings.typing_columns
    left, right = st.columns([3, 2], gap="large")
    with left:
        part = tree_part(document)
        show_blocks([Text(lead=f"{part.title}."), *part.blocks], "tree")
    with right:
        usable = [n for n in analysis.get(stages.profiles).effects.index if can_be_asked(table[n])]
        bound(
            st.multiselect,
            "Use only the columns that you will have",
            "typing columns",
            list(own),
            lambda new: workspace().update(typing_columns=tuple(new)),
            options=list(dict.fromkeys([*usable, *own])),
            format_func=analysis.get(stages.labels).with_name,
            placeholder="Any column in use",
        )
        if typing.root.branches and ready(stages.typing_curve):
            chart(figures.by_columns(analysis.get(stages.typing_curve)), "typing curve")
        st.dataframe(
            confusion(document).frame.assign(Cluster=range(1, summary.k + 1)), hide_index=True
        )
        with st.container(horizontal=True):
            download("As SQL", "typing.sql", typing_sql)
            if table_for_sql(analysis) == PREPARED:
                download("The table that it is for", PREPARED, prepared_csv)
        st.caption("The workbook, on the Report page, has it as a live formula.")
