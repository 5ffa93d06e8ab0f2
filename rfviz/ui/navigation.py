"""The pages in order, and the sidebar that says what is done and what is next."""

from functools import partial
from typing import Any

import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import save_project
from rfviz.analysis.staging import Stage
from rfviz.fields import FIELDS, GENERAL, Field
from rfviz.present.wording.method import made_by
from rfviz.ui import session
from rfviz.ui.extension import Page
from rfviz.ui.session import resume, workspace
from rfviz.ui.widgets import download, plain, quiet_button


def _page(title: str, question: str, done_with: Stage[Any], **more: bool) -> Page:
    return Page(title, question, done_with, f"pages/{title.lower().replace(' ', '_')}.py", **more)


_result_page = partial(_page, needs_a_look=True)
_working_page = partial(_page, is_presented=False)
_UP_TO_PROFILES = (
    _working_page("Data", "What did I load, and which columns count?", stages.selection),
    _working_page(
        "Missing values", "What is missing, and how well was it filled?", stages.imputation
    ),
    _working_page(
        "Forest", "Did the forests learn anything, and are there enough trees?", stages.forest
    ),
    _page("Proximity", "Which rows resemble each other?", stages.main_map),
    _result_page("Clusters", "Are there groups, how many, and do they hold?", stages.partitions),
    _result_page("Profiles", "What is each group, in the data's own units?", stages.typing_rules),
)
_LAST = (
    _working_page(
        "New rows",
        "Where do new samples belong, and is any unusual?",
        stages.assignment,
        optional=True,
    ),
    _result_page("Report", "What do I hand over?", stages.stability, is_presented=False),
)
GENERAL_PAGES = (*_UP_TO_PROFILES, *_LAST)


def field_at_work() -> Field:
    """Return the field whose outputs apply to the analysis, or else the general one."""
    analysis = workspace().analysis
    return next((f for f in FIELDS if analysis and f.outputs(analysis).applies), GENERAL)


def page_named(title: str) -> Page:
    of_fields = (field.extension.page for field in FIELDS)
    return next(p for p in (*GENERAL_PAGES, *of_fields) if p and p.title == title)


def _pages() -> list[Page]:
    """Return the pages in order. A user sees only those of their own field."""
    present = page_named(st.session_state["page"])
    of_field = field_at_work().extension.page if present in GENERAL_PAGES else present
    return [page for page in (*_UP_TO_PROFILES, of_field, *_LAST) if page]


def presented_pages() -> list[Page]:
    return [page for page in _pages() if page.is_presented]


def start_sidebar() -> None:
    with st.sidebar:
        st.markdown("## rfviz", anchors=False)
        st.session_state.update(sidebar=st.empty(), ticked=None)
        st.session_state["save slot"] = st.container()
        resume()
        work = workspace()
        st.session_state["offers undoing"] = bool(work.history and work.history.steps)
        if st.session_state["offers undoing"]:
            about = "Its results come back with it."
            quiet_button("Undo the last change", "undo", work.undo, help=about)
    update_sidebar()


def update_sidebar() -> None:
    """Draw the list of pages. It is drawn again whenever a page has changed what is done."""
    analysis = workspace().analysis
    pages = _pages()
    done = list(filter(_is_done, pages))
    if st.session_state["ticked"] == (pages, done):
        return
    st.session_state["ticked"] = pages, done
    later = pages[pages.index(done[-1]) + 1 :] if done else pages
    following = next((page for page in later if not page.optional), None)
    with st.session_state["sidebar"].container():
        for page in pages:
            is_next = page == following and page.title != st.session_state["page"]
            label = f"{page.title} :blue-badge[next]" if is_next else page.title
            icon = "check" if page in done else "radio_button_unchecked"
            st.page_link(page.path, label=label, icon=f":material/{icon}:", width="stretch")
        if analysis:
            _about(analysis)
    # A button can be drawn only once in a run. Saving computes whatever is left.
    if analysis and analysis.has(stages.forest) and "save slot" in st.session_state:
        with st.session_state.pop("save slot"):
            download("Save analysis", "analysis.rfviz", save_project, width="stretch")
            st.caption("It contains all your rows.")


def _is_done(page: Page) -> bool:
    work = workspace()
    if not work.analysis or work.awaits_reshaping or not work.analysis.has(page.done_with):
        return False
    was_seen = work.view.get(("seen", page.title)) == work.analysis.key(page.done_with)
    return was_seen or not page.needs_a_look


def _about(analysis: Analysis) -> None:
    selection = analysis.get(stages.selection)
    rows = analysis.get(stages.noun).count(len(selection.rows))
    lines = [f"{rows} × {text.count(len(selection.named('use')), 'column')}"]
    if forest := analysis.peek(stages.forest):
        lines.append(made_by(forest, analysis.settings.guide))
    with st.container(gap=None):
        st.markdown(f"**{plain(analysis.data.name)}**", wrap=False)
        st.caption("  \n".join(map(plain, lines)))


def link(title: str, label: str | None = None) -> None:
    st.page_link(
        page_named(title).path, label=label or f"Go to {title}", icon=":material/arrow_forward:"
    )


def end_page() -> None:
    """Tick the page off, and link to the next."""
    present = page_named(st.session_state["page"])
    workspace().view["seen", present.title] = session.analysis().key(present.done_with)
    update_sidebar()
    with st.container(key="next"):
        for page in _pages()[_pages().index(present) + 1 :]:
            word = "Optional" if page.optional else "Next"
            link(page.title, f"**{word}: {page.title}.** {page.question}")
            if not page.optional:
                break
