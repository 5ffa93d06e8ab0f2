"""The widget for the QC samples."""

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.fields.omics import OMICS
from rfviz.fields.omics.rules import USUAL_QC_VARIATION, pooled_rows
from rfviz.ui.extension import Extension


class OmicsExtension(Extension):
    def draw_preparation(self, analysis: Analysis) -> None:
        if len(pooled_rows(analysis.get(stages.table))):
            usual = USUAL_QC_VARIATION if analysis.get(stages.field).name == OMICS.name else 0
            ui.setting(
                st.number_input,
                "Most variation among QC samples (%)",
                "max_qc_variation",
                usual,
                step=5,
                help="Columns that vary more are too poorly measured to use. 0 keeps them all.",
            )
