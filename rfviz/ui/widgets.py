"""Widgets whose truth is kept outside Streamlit, and output that shows users' text as text."""

import re
from collections.abc import Callable, Iterable, Sequence, Sized
from pathlib import PurePath
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from rfviz.data.selection import possible_responses
from rfviz.figures.style import CONFIG
from rfviz.settings import RANGES
from rfviz.ui.session import analysis, workspace

Widget = Callable[..., Any]
# Streamlit makes links, emoji and arrows after Markdown's escapes are gone; a word joiner, which
# has no width, breaks those patterns.
_REWRITTEN = re.compile(r"(:(?=\S)|www(?=\.)|@|<(?=[-=])|-(?=[->])|[>~](?==))", re.IGNORECASE)


def plain(text: object) -> str:
    """Users' text for anywhere that Streamlit renders Markdown."""
    joined = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def answer(sentence: str, more: str = "") -> None:
    """The page's finding. Both parts are escaped here."""
    st.markdown(f"#### {plain(sentence)}", anchors=False)
    if more:
        st.markdown(plain(more))


def notes(lines: Iterable[str]) -> None:
    if lines := list(lines):
        st.caption(plain(" ".join(lines)))


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=CONFIG, **options)


def download(label: str, ending: str, build: Callable[[], bytes], **options: Any) -> None:
    """Built only when clicked, and named after the user's file."""
    name = f"{PurePath(analysis().data.name).stem}_{ending}"
    st.download_button(label, build, name, icon=":material/download:", on_click="ignore", **options)


def bound(
    widget: Widget, label: str, key: str, value: Any, save: Callable[[Any], None], **options: Any
) -> Any:
    """Streamlit forgets a widget on leaving its page, so it is told `value` each time."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: save(st.session_state[key]), **options)
    return value


def setting(widget: Widget, label: str, name: str, value: Any = None, **options: Any) -> Any:
    """A widget for one of the analysis's settings. `value` is shown while that is None."""
    if name in RANGES and "options" not in options:
        options = {"min_value": RANGES[name][1], "max_value": RANGES[name][2], **options}
    current = getattr(analysis().settings, name)
    shown = value if current is None else current
    return bound(
        widget, label, name, shown, lambda new: workspace().update(**{name: new}), **options
    )


def known_column(label: str, name: str, **options: Any) -> None:
    """The setting `name`, chosen among the columns that can guide a forest."""
    current = analysis()
    names = possible_responses(current.get("table"), current.get("selection"))
    chosen = getattr(current.settings, name) or ""
    bound(
        st.selectbox,
        label,
        name,
        chosen,
        lambda new: workspace().update(**{name: new or None}),
        options=list(dict.fromkeys(["", *names, chosen])),
        format_func=lambda column: column or "No",
        **options,
    )


def sample_note(shown: Sized, all_rows: Sized) -> str:
    if len(shown) == len(all_rows):
        return ""
    return f"Shows a sample of {len(shown):,} of the {len(all_rows):,} rows."


def remembered(widget: Widget, label: str, key: str, default: Any, **options: Any) -> Any:
    """A choice of what to look at."""
    view = workspace().view
    value = view.get(key, default)
    if "options" in options:
        if isinstance(value, list):
            value = [item for item in value if item in options["options"]]
        elif value not in options["options"]:
            value = default
    return bound(widget, label, key, value, lambda new: view.update({key: new}), **options)


def switch(label: str, key: str, options: Sequence[str], **more: Any) -> str:
    """One of a few views; only the chosen one is computed."""
    more = {"required": True, "label_visibility": "collapsed", **more}
    return remembered(st.segmented_control, label, key, options[0], options=options, **more)
