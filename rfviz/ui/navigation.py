"""The pages in order, and the sidebar that says what is done and what is next."""

from itertools import chain

import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import save_project
from rfviz.fields import FIELDS, GENERAL, Field
from rfviz.present.wording.method import made_by
from rfviz.ui.extension import Page
from rfviz.ui.session import resume, workspace
from rfviz.ui.widgets import download, plain

_UP_TO_PROFILES = (
    Page("Data", "What did I load, and which columns count?", stages.selection, "pages/data.py"),
    Page(
        "Missing values",
        "What is missing, and how well was it filled?",
        stages.imputation,
        "pages/missing_values.py",
    ),
    Page(
        "Forest",
        "Did the forests learn anything, and are there enough trees?",
        stages.forest,
        "pages/forest.py",
    ),
    Page("Proximity", "Which rows resemble each other?", stages.main_map, "pages/proximity.py"),
    Page(
        "Clusters",
        "Are there groups, how many, and do they hold?",
        stages.partitions,
        "pages/clusters.py",
        needs_a_look=True,
    ),
    Page(
        "Profiles",
        "What is each group, in the data's own units?",
        stages.rules,
        "pages/profiles.py",
        needs_a_look=True,
    ),
)
_LAST = (
    Page(
        "New rows",
        "Where do new samples belong, and is any unusual?",
        stages.assignment,
        "pages/new_rows.py",
        optional=True,
    ),
    Page("Report", "What do I hand over?", stages.stability, "pages/report.py", needs_a_look=True),
)
GENERAL_PAGES = (*_UP_TO_PROFILES, *_LAST)


def field_at_work() -> Field:
    """Return the field whose outputs apply to the analysis, or else the general one."""
    analysis = workspace().analysis
    return next((f for f in FIELDS if analysis and f.outputs(analysis).applies), GENERAL)


def page_named(title: str) -> Page:
    of_fields = (field.extension.page for field in FIELDS)
    return next(p for p in chain(GENERAL_PAGES, of_fields) if p and p.title == title)


def _pages() -> dict[str, Page]:
    """Return the pages in order. A user sees only those of their own field."""
    present = page_named(st.session_state["page"])
    of_field = field_at_work().extension.page if present in GENERAL_PAGES else present
    return {page.title: page for page in (*_UP_TO_PROFILES, of_field, *_LAST) if page}


def start_sidebar() -> None:
    with st.sidebar:
        st.markdown("## rfviz", anchors=False)
        st.session_state["sidebar"], st.session_state["save slot"] = st.empty(), st.container()
        resume()
        if (history := workspace().history) and history.steps:
            st.button(
                "Undo the last change",
                type="tertiary",
                icon=":material/undo:",
                help="Its results come back with it.",
                on_click=workspace().undo,
            )
    update_sidebar()


def update_sidebar() -> None:
    """Draw the list of pages. It is drawn again whenever a page has changed what is done."""
    analysis = workspace().analysis
    done = _done()
    pages = _pages()
    last = max((i for i, title in enumerate(pages) if title in done), default=-1)
    following = next((t for t in list(pages)[last + 1 :] if not pages[t].optional), None)
    with st.session_state["sidebar"].container():
        for title, page in pages.items():
            badge = title == following and title != st.session_state["page"]
            st.page_link(
                page.path,
                label=f"{title} :blue-badge[next]" if badge else title,
                icon=f":material/{'check' if title in done else 'radio_button_unchecked'}:",
                width="stretch",
            )
        if analysis:
            _about(analysis)
    # A button can be drawn only once in a run. Saving computes whatever is left.
    if (
        analysis
        and analysis.has(stages.forest)
        and (slot := st.session_state.pop("save slot", None))
    ):
        with slot:
            download("Save analysis", "analysis.rfviz", save_project, width="stretch")
            st.caption("It contains all your rows.")


def _done() -> set[str]:
    work = workspace()
    if work.analysis is None or work.awaits_reshaping:
        return set()
    return {
        title
        for title, page in _pages().items()
        if work.analysis.has(page.done_with)
        and (
            not page.needs_a_look
            or work.view.get(("seen", title)) == work.analysis.key(page.done_with)
        )
    }


def _about(analysis: Analysis) -> None:
    selection, forest = analysis.get(stages.selection), analysis.peek(stages.forest)
    rows, columns = len(selection.rows), len(selection.named("use"))
    with st.container(gap=None):
        st.markdown(f"**{plain(analysis.data.name)}**", wrap=False)
        lines = [
            f"{plain(analysis.get(stages.noun).count(rows))} × {text.count(columns, 'column')}"
        ]
        lines += (
            [plain(made_by(forest, analysis.settings.guide).removesuffix("."))] if forest else []
        )
        st.caption("  \n".join(lines))


def link(title: str, label: str | None = None) -> None:
    st.page_link(
        page_named(title).path, label=label or f"Go to {title}", icon=":material/arrow_forward:"
    )


def end_page() -> None:
    """Tick the page off, and link to the next."""
    work = workspace()
    title = st.session_state["page"]
    assert work.analysis
    work.view["seen", title] = work.analysis.key(page_named(title).done_with)
    update_sidebar()
    if later := list(_pages())[list(_pages()).index(title) + 1 :]:
        st.space("xsmall")
    for following in later:
        word = "Optional" if page_named(following).optional else "Next"
        link(following, f"**{word}: {following}.** {page_named(following).question}")
        if not page_named(following).optional:
            break
