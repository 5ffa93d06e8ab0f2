"""Widgets whose truth is kept outside Streamlit, and output that shows users' text as text."""

import re
import time
from collections.abc import Callable, Iterable, Sequence, Sized
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.assess.description.profiles import Trait
from rfviz.assess.rivals import Agreement
from rfviz.errors import InputError
from rfviz.forms import Whole, forms_of
from rfviz.present.figures.style import toolbar
from rfviz.present.wording.stability import group_names
from rfviz.present.wording.traits import describe
from rfviz.table.labels import Labels
from rfviz.table.selection import possible_responses
from rfviz.ui.session import analysis, workspace

Widget = Callable[..., Any]
# A click on a download also hands in what was being typed, which arrives a moment later.
TYPING_SECONDS = 0.4
# Round to two places first: Streamlit cuts the rest off.
SHARE = st.column_config.NumberColumn(format="percent", step=0.01)
# Streamlit makes links, emoji and arrows after Markdown's escapes are gone; a word joiner, which
# has no width, breaks those patterns.
_REWRITTEN = re.compile(r"(:(?=\S)|www(?=\.)|@|<(?=[-=])|-(?=[->])|[>~](?==))", re.IGNORECASE)
_COPY_HTML = "<button>Copy the command</button>"
_COPY_CSS = """button {
  font: inherit; color: inherit; background: none; cursor: pointer; padding: 0.3rem 0.75rem;
  border: 1px solid var(--st-border-color); border-radius: var(--st-button-radius);
}"""
_COPY_JS = """
export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button");
  button.textContent = "Copy the command";
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(data);
      button.textContent = "Copied";
    } catch {
      button.textContent = "This browser does not allow it. Select the text above instead.";
    }
  };
}
"""


def plain(text: object) -> str:
    """Users' text for anywhere that Streamlit renders Markdown."""
    joined = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def labels() -> Labels:
    return analysis().get(stages.labels)


def answer(sentence: str, more: str = "") -> None:
    """The page's finding. Both parts are escaped here."""
    st.markdown(f"#### {plain(sentence)}", anchors=False)
    if more:
        st.markdown(plain(more))


def notes(lines: Iterable[str]) -> None:
    if lines := list(lines):
        st.caption(plain(" ".join(lines)))


def listed_notes(lines: Iterable[str]) -> None:
    with st.container(key="notes"):  # the page's style sets these in two columns
        st.caption("\n".join(f"- {plain(line)}" for line in lines))


def chart(figure: Any, key: str, **options: Any) -> Any:
    selecting = "lasso" in options.get("selection_mode", ())
    return st.plotly_chart(figure, key=key, config=toolbar(figure, selecting), **options)


def command(line: str, key: str) -> None:
    """The setting that keeps tables from being exported also takes the copy button off code."""
    st.code(line, None, wrap_lines=True)
    copier = st.components.v2.component("rfviz_copy", html=_COPY_HTML, css=_COPY_CSS, js=_COPY_JS)
    copier(data=line, key=key)


def cross_table(found: Agreement, names: list[str]) -> None:
    st.dataframe(pd.DataFrame(found.counts, names, group_names(found)), width="content")


def trait_list(traits: Iterable[Trait], otherwise: str) -> None:
    lines = [
        f"- **{plain(t.label)}** :gray[{plain(f'({t.detail})')}]" for t in map(describe, traits)
    ]
    st.markdown("\n".join(lines) or otherwise)


def download(
    label: str, ending: str, build: Callable[[Analysis], bytes], *, after: str = "", **options: Any
) -> None:
    """Named `after` a file, and built when clicked, from the analysis as it is by then."""
    work, drawn_for = workspace(), analysis()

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


def bound(
    widget: Widget, label: str, key: str, value: Any, save: Callable[[Any], None], **options: Any
) -> Any:
    """A widget that shows `value`, wherever that was last changed.

    The one in the user's hand is left alone: told its last value, it would undo their next move.
    """
    state = st.session_state

    def changed() -> None:
        state["touched"] = key
        save(state[key])

    if not (state.get("touched") == key and key in state and state[key] == value):
        state[key] = value
    if widget is st.number_input:  # or an emptied box would hand in its least value
        options["value"] = None
    widget(label, key=key, on_change=changed, **options)
    return value


def setting(widget: Widget, label: str, name: str, value: Any = None, **options: Any) -> Any:
    """A widget for one of the analysis's settings. `value` is shown while that is None."""
    if isinstance(form := forms_of(Settings).get(name), Whole) and "options" not in options:
        options = {"min_value": form.low, "max_value": form.high, **options}
    current = getattr(analysis().settings, name)

    def save(new: Any) -> None:
        """An emptied box changes nothing, unless the setting can be left to rfviz."""
        if new is not None or getattr(Settings, name) is None:
            workspace().update(**{name: new})

    return bound(widget, label, name, value if current is None else current, save, **options)


def known_column(label: str, name: str, implied: dict[str, Any], **options: Any) -> None:
    """The setting `name`, among the columns that can guide a forest, with those it implies."""
    current = analysis()
    names = possible_responses(current.get(stages.table), current.get(stages.selection))
    chosen = getattr(current.settings.in_effect, name) or ""
    bound(
        st.selectbox,
        label,
        name,
        chosen,
        lambda new: workspace().update(**{name: new or None}, **implied),
        options=list(dict.fromkeys(["", *names, chosen])),
        format_func=lambda column: current.get(stages.labels).with_name(column) or "No",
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


def switch(key: str, options: Sequence[str]) -> str:
    """One of a few views; only the chosen one is computed."""
    look = {"required": True, "label_visibility": "collapsed"}
    return remembered(
        st.segmented_control, key.capitalize(), key, options[0], options=options, **look
    )
