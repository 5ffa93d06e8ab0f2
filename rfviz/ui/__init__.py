"""Streamlit pieces that the pages and their views share."""

# ruff: noqa: F401
from rfviz.ui.blocks import headline, show, show_blocks
from rfviz.ui.frame import caution, find_clusters, page, require_forest, require_table
from rfviz.ui.navigation import end_page, field_at_work, link, page_named
from rfviz.ui.session import workspace
from rfviz.ui.waiting import check_stability, head_start, is_started, need, on_request, ready
from rfviz.ui.widgets import (
    SHARE,
    Build,
    Widget,
    answer,
    bar,
    bound,
    chart,
    download,
    editor,
    flag,
    known_column,
    listed_notes,
    notes,
    pick,
    pick_several,
    plain,
    quiet_button,
    remembered,
    sample_note,
    select,
    setting,
    switch,
    table,
    titled,
    upload,
    warn,
)
