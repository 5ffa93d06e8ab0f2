"""Streamlit pieces that the pages share."""

from rfviz.ui.blocks import headline
from rfviz.ui.frame import (
    caution,
    find_clusters,
    page,
    preload_charts,
    require_forest,
    require_table,
)
from rfviz.ui.navigation import end_page, field_at_work, link, page_named
from rfviz.ui.session import workspace
from rfviz.ui.waiting import check_stability, head_start, need, on_request, ready
from rfviz.ui.widgets import (
    SHARE,
    answer,
    chart,
    download,
    listed_notes,
    notes,
    plain,
    remembered,
    sample_note,
    setting,
    switch,
)

__all__ = [
    "SHARE",
    "answer",
    "caution",
    "chart",
    "check_stability",
    "download",
    "end_page",
    "field_at_work",
    "find_clusters",
    "head_start",
    "headline",
    "link",
    "listed_notes",
    "need",
    "notes",
    "on_request",
    "page",
    "page_named",
    "plain",
    "preload_charts",
    "ready",
    "remembered",
    "require_forest",
    "require_table",
    "sample_note",
    "setting",
    "switch",
    "workspace",
]
