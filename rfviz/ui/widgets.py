"""Widgets whose truth is kept outside Streamlit, and output that shows users' text as text."""

import re
import time
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence, Sized
from functools import partial
from pathlib import PurePath
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.column_config import TextColumn
from streamlit.delta_generator import DeltaGenerator

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.errors import InputError
from rfviz.forms import Whole, forms_of
from rfviz.present.figures.style import file_name, toolbar
from rfviz.table.selection import possible_responses
from rfviz.table.source import Source
from rfviz.ui.session import analysis, workspace

Widget = Callable[..., Any]
Build = Callable[[Analysis], bytes]
Made = TypeVar("Made")
WIDEST_COLUMN = 420  # pixels
Save = Callable[[Any], object]
# A click on a download also hands in what was being typed, which arrives a moment later.
TYPING_SECONDS = 0.4
# Round to two places first: Streamlit cuts the rest off.
SHARE = st.column_config.NumberColumn(format="percent", step=0.01)
# Streamlit makes links, emoji and arrows after Markdown's escapes are gone; a word joiner, which
# has no width, breaks those patterns.
_REWRITTEN = re.compile(r"(:(?=\S)|www(?=\.)|@|<(?=[-=])|-(?=[->])|[>~](?==))", re.IGNORECASE)


def plain(text: object) -> str:
    """Escape users' text for anywhere that Streamlit renders Markdown."""
    joined = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def answer(sentence: str, more: str = "") -> None:
    """Give the page's finding. Both parts are escaped here."""
    st.markdown(f"#### {plain(sentence)}", anchors=False)
    if more:
        st.markdown(plain(more))


def notes(*sentences: str) -> None:
    """Give those sentences that are not empty as one caption."""
    if any(sentences):
        st.caption(plain(" ".join(sentences)))


def flag(sentence: str, icon: str = "info", **look: Any) -> None:
    st.markdown(f":orange[:material/{icon}:] {plain(sentence)}", **look)


def warn(lines: Collection[str]) -> None:
    if lines:
        st.warning("  \n".join(map(plain, lines)))


def listed_notes(lines: Iterable[str]) -> None:
    with st.container(key="notes"):  # the page's style sets these in two columns
        st.caption("\n".join(f"- {plain(line)}" for line in lines))


def is_presenting() -> bool:
    return bool(workspace().view.get("present") and st.session_state.get("can present"))


def type_size() -> int:
    """Return the size of the charts' type, in pixels."""
    return 16 if is_presenting() else 12


def chart_name(name: str) -> str:
    return file_name(f"{PurePath(analysis().data.name).stem} {name}")


def chart(figure: go.Figure, name: str, **options: Any) -> None:
    figure.layout.meta = chart_name(name)
    if is_presenting():
        type_ = {"size": type_size()}
        axes = {"tickfont": type_, "title_font": type_}
        figure.update_layout(font=type_, legend_font=type_).update_xaxes(axes).update_yaxes(axes)
    st.plotly_chart(figure, key=name, config=toolbar(figure), **options)


def last_made(name: str, made_from: Hashable, make: Callable[[], Made]) -> Made:
    """Return what `make` gave the last time, unless it would now be made from something else."""
    made = st.session_state.setdefault("last made", {})
    source = (workspace().history, made_from)  # the stages' keys do not tell two files apart
    if name not in made or made[name][0] != source:
        made[name] = (source, make())
    return made[name][1]


def card(key: str, **look: Any) -> DeltaGenerator:
    """Return a container that is all one button, the first in it."""
    return st.container(key=f"card-{key}", gap=None, **look)


def card_button(label: str, key: str, action: Callable[[], None], aside: str = "") -> None:
    """Draw a card's title, which is its button."""
    words = f"**{plain(label)}**" + (aside and f" :gray[({aside})]")
    st.button(words, key=f"button {key}", type="tertiary", on_click=action, wrap=True)


def table(frame: Any, most_rows: int = 0, widget: Widget = st.dataframe, **look: Any) -> Any:
    """Draw a table without its index. It scrolls if it has more than `most_rows`.

    The first column is as wide as its longest cell. Streamlit would go by the first few, and cut
    a longer ID to one that reads as another.
    """
    frame = frame if isinstance(frame, pd.DataFrame) else pd.DataFrame(frame)
    first = look.get("column_order", frame.columns)[0]
    width = max([text_width(first), *map(text_width, set(frame[first]))])
    config = {first: TextColumn(pinned=len(frame.columns) > 4, width=min(width, WIDEST_COLUMN))}
    height = 33 * min(len(frame), most_rows) + 36 if most_rows else "auto"
    look["column_config"] = config | look.get("column_config", {})
    return widget(frame, hide_index=True, height=height, **look)


def text_width(words: object) -> int:
    """Return the pixels that a table's cell needs, at most."""
    return 24 + sum(7 if letter.islower() or letter in " .,-" else 9 for letter in str(words))


def editor(frame: pd.DataFrame, key: str, save: Save, most_rows: int, **look: Any) -> None:
    """Draw a table to edit. `save` takes the edited cells, by row number and column."""
    key = f"{key} {workspace().view.get('editor resets', 0)}"

    def edited() -> None:
        save({int(row): cells for row, cells in st.session_state[key]["edited_rows"].items()})

    table(frame, most_rows, st.data_editor, key=key, on_change=edited, **look)


def bar(**look: Any) -> DeltaGenerator:
    """Return a container that sets its elements side by side, centred on one line."""
    return st.container(horizontal=True, vertical_alignment="center", **look)


def beside_list(width: Any = "stretch") -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return a place for lists, and one for their buttons. A list opens upwards or downwards."""
    row = st.container(horizontal=True, vertical_alignment="bottom", wrap=False, width=width)
    return row.container(), row.container(width="content", gap="xsmall")


def quiet_button(label: str, icon: str, action: Callable[[], None], **look: Any) -> None:
    st.button(plain(label), type="tertiary", icon=f":material/{icon}:", on_click=action, **look)


def upload(label: str, types: Iterable[str], key: str, use: Callable[[Source], None]) -> None:
    """Draw an uploader. If `use` refuses the file, the page says why."""

    def uploaded() -> None:
        if file := st.session_state[key]:
            with workspace().noting_refusal():
                use(Source(file.name, file.getvalue()))

    st.file_uploader(label, list(types), key=key, on_change=uploaded)


def download(label: str, ending: str, build: Build, *, after: str = "", **options: Any) -> None:
    """Offer a file named `after` another, built on a click from the analysis as it is by then."""
    work = workspace()
    drawn_for = analysis()

    def content() -> bytes:
        time.sleep(TYPING_SECONDS)
        try:
            return build(work.analysis or drawn_for)
        except InputError as error:
            work.refusal = str(error)  # the button itself can say only that it failed
            raise

    st.download_button(
        label,
        content,
        f"{PurePath(after or drawn_for.data.name).stem}_{ending}",
        icon=":material/download:",
        on_click="ignore",
        **options,
    )


def bound(widget: Widget, label: str, key: str, value: Any, save: Save, **options: Any) -> Any:
    """Draw a widget that shows `value`, wherever that was last changed, and return the value.

    The one in the user's hand is left alone: told its last value, it would undo their next move.
    Its `options` may be a mapping to their titles, and always come to include the value. A choice
    of several is saved as a tuple.
    """
    state = st.session_state
    is_several = isinstance(value, list | tuple)
    value = list(value) if is_several else value

    def changed() -> None:
        state["touched"] = key
        save(tuple(state[key]) if is_several else state[key])

    if (offered := options.get("options")) is not None:
        chosen = value if is_several else [] if value is None else [value]
        options["options"] = list(dict.fromkeys([*offered, *chosen]))
        if isinstance(offered, Mapping):
            options["format_func"] = lambda option: offered.get(option, option)
    if not (state.get("touched") == key and key in state and state[key] == value):
        state[key] = value
    if widget in (st.number_input, st.date_input):  # or it could not be emptied
        options["value"] = None
    if widget is st.multiselect:  # or Enter would add all that match what was typed
        options["select_all"] = False
    widget(label, key=key, on_change=changed, **options)
    return value


def select(
    label: str, key: str, value: Any, save: Save, options: Iterable[Any], **look: Any
) -> Any:
    """Draw a `bound` list to choose from: several if `value` is a list or a tuple, or else one."""
    widget: Any = st.multiselect if isinstance(value, list | tuple) else st.selectbox
    return bound(widget, label, key, value, save, options=options, **look)


def titled(names: Iterable[str], empty: str = "") -> dict[str, str]:
    """Return columns as options, under their labels. `empty` is the title of the name ""."""
    labels = analysis().get(stages.labels)
    return {name: labels.with_name(name) or empty for name in names}


def setting(widget: Widget, label: str, name: str, value: Any = None, **options: Any) -> Any:
    """Draw a widget for one of the settings. `value` is shown while that is None."""
    if isinstance(form := forms_of(Settings).get(name), Whole) and "options" not in options:
        options = {"min_value": form.low, "max_value": form.high, **options}
    current = getattr(analysis().settings, name)

    def save(new: Any) -> None:
        # An emptied box changes nothing, unless the setting can be left to rfviz.
        if new is not None or getattr(Settings, name) is None:
            workspace().update(**{name: new})

    return bound(widget, label, name, value if current is None else current, save, **options)


def known_column(label: str, name: str, implied: dict[str, Any], **look: Any) -> None:
    """Offer the columns that can guide a forest as the setting `name`, with those it implies."""
    current = analysis()
    names = possible_responses(current.get(stages.table), current.get(stages.selection))
    chosen = getattr(current.settings.in_effect, name) or ""

    def save(new: str) -> None:
        workspace().update(**{name: new or None}, **implied)

    select(label, name, chosen, save, titled(["", *names, chosen], "No"), **look)


def sample_note(shown: Sized, start: str = "Shows") -> str:
    """Return a sentence saying that only these rows are shown, or "" if they are all in use."""
    n_rows = len(analysis().get(stages.clustering).labels)
    is_sample = len(shown) + len(analysis().get(stages.outliers)) < n_rows
    note = f"{start} {'a sample of ' * is_sample}{len(shown):,} of the {n_rows:,} rows."
    return "" if len(shown) == n_rows else note


def remembered(widget: Widget, label: str, key: str, default: Any, **options: Any) -> Any:
    """Draw a widget for a choice of what to look at, which changes no result."""
    view = workspace().view
    value = view.get(key, default)
    if "options" in options:
        if isinstance(value, list | tuple):
            value = [item for item in value if item in options["options"]]
        elif value not in options["options"]:
            value = default
    return bound(widget, label, key, value, lambda new: view.update({key: new}), **options)


def pick(label: str, key: str, options: Collection[Any], **look: Any) -> Any:
    """Return a `remembered` choice. It starts at the first option, or empty with a placeholder."""
    default = None if "placeholder" in look else next(iter(options))
    return remembered(st.selectbox, label, key, default, options=options, **look)


def pick_several(
    label: str, key: str, options: Collection[Any], start: Sequence[Any] = (), **look: Any
) -> list[Any]:
    return remembered(st.multiselect, label, key, start, options=options, **look)


def switch(key: str, options: Collection[str], **look: Any) -> str:
    """Return the chosen one of a few views; only that one is computed."""
    widget = partial(st.segmented_control, required=True, label_visibility="collapsed", **look)
    return remembered(widget, key.capitalize(), key, next(iter(options)), options=list(options))
