"""Streamlit pieces that the pages share."""

from rfviz.ui.frame import (
    caution,
    expected_wait,
    link,
    need,
    next_step,
    on_request,
    page,
    ready,
    require_forest,
    require_table,
)
from rfviz.ui.widgets import (
    answer,
    chart,
    download,
    known_column,
    notes,
    plain,
    remembered,
    sample_note,
    setting,
    switch,
)

__all__ = [
    "answer",
    "caution",
    "chart",
    "download",
    "expected_wait",
    "known_column",
    "link",
    "need",
    "next_step",
    "notes",
    "on_request",
    "page",
    "plain",
    "ready",
    "remembered",
    "require_forest",
    "require_table",
    "sample_note",
    "setting",
    "switch",
]
