"""The Sites page, and the sites as of new rows."""

from functools import partial

import streamlit as st

from rfviz.analysis.pipeline import Analysis
from rfviz.fields.water import stages
from rfviz.fields.water.report import Study, caveats
from rfviz.fields.water.views import choosing, looking, status
from rfviz.present.report import report_html
from rfviz.ui.extension import Extension, Page
from rfviz.ui.views.report import with_or_without_names
from rfviz.ui.widgets import plain, switch


class WaterExtension(Extension):
    page = Page(
        "Sites", "Which wells are affected, and are they changing?", stages.sites, needs_a_look=True
    )

    def draw_page(self, analysis: Analysis) -> None:
        study = Study(analysis)
        with st.container():
            _doubts(study)
            choosing.questions(study)
        views = looking.available(study)
        with st.container(horizontal=True, vertical_alignment="center"):
            view = switch("sites view", list(views))
            st.space("stretch")
            choosing.controls(study)
        with st.container():
            views[view](study)

    def draw_new_rows(self, analysis: Analysis) -> None:
        study = Study(analysis, with_new_rows=True)
        after = analysis.get(stages.new_table).name
        _doubts(study)
        status.view(study)
        with st.container(horizontal=True):
            build = partial(report_html, with_new_rows=True)
            with st.container(width=300):
                label = "Report with these results"
                with_or_without_names(analysis, label, "report.html", build, after, type="primary")
            choosing.downloads(study, after)


def _doubts(study: Study) -> None:
    for doubt in caveats.doubts(study):
        st.warning(plain(doubt))
