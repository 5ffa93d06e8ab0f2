"""Streamlit pieces that the pages and their views share."""

# ruff: noqa: F401
from rfviz.ui.blocks import headline, show, show_blocks
from rfviz.ui.frame import caution, find_clusters, fragment, page, require_forest, require_table
from rfviz.ui.navigation import end_page, field_at_work, link, page_named
from rfviz.ui.session import workspace
from rfviz.ui.waiting import (
    check_stability,
    head_start,
    head_start_each_k,
    is_started,
    need,
    on_request,
    ready,
)
from rfviz.ui.widgets import (
    SHARE,
    Build,
    Widget,
    answer,
    bar,
    beside_list,
    bound,
    card,
    card_button,
    chart,
    download,
    editor,
    flag,
    is_presenting,
    known_column,
    last_made,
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
    text_width,
    titled,
    type_size,
    upload,
    warn,
)
