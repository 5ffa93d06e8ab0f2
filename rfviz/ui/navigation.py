"""The pages in order, and the sidebar that says what is done and what is next."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import save_project
from rfviz.analysis.staging import Stage
from rfviz.present.wording.method import made_by
from rfviz.ui.session import resume, workspace
from rfviz.ui.widgets import download, plain


@dataclass(frozen=True)
class Page:
    path: str
    question: str
    done_with: Stage[Any]  # whose result ticks the page off
    needs_a_look: bool = False  # other pages compute that stage too, so it is not enough
    optional: bool = False


PAGES = {
    "Data": Page("pages/data.py", "What did I load, and which columns count?", stages.selection),
    "Missing values": Page(
        "pages/missing_values.py", "What is missing, and how well was it filled?", stages.imputation
    ),
    "Forest": Page(
        "pages/forest.py",
        "Did the forests learn anything, and are there enough trees?",
        stages.forest,
    ),
    "Proximity": Page("pages/proximity.py", "Which rows resemble each other?", stages.main_map),
    "Clusters": Page(
        "pages/clusters.py",
        "Are there groups, how many, and do they hold?",
        stages.partitions,
        needs_a_look=True,
    ),
    "Profiles": Page(
        "pages/profiles.py",
        "What is each group, in the data's own units?",
        stages.rules,
        needs_a_look=True,
    ),
    "Sites": Page(
        "pages/sites.py",
        "Which wells are affected, and are they changing?",
        stages.sites,
        needs_a_look=True,
    ),
    "New rows": Page(
        "pages/new_rows.py",
        "Where do new samples belong, and is any unusual?",
        stages.assignment,
        optional=True,
    ),
    "Report": Page("pages/report.py", "What do I hand over?", stages.stability, needs_a_look=True),
}


def _pages() -> dict[str, Page]:
    """A user sees only the pages of their own field."""
    analysis = workspace().analysis
    has_sites = st.session_state["page"] == "Sites" or (analysis and analysis.is_monitoring)
    return {title: page for title, page in PAGES.items() if has_sites or title != "Sites"}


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
    """Called again whenever a page has changed what is done."""
    analysis, done, pages = workspace().analysis, _done(), _pages()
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
        for title, page in PAGES.items()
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
        PAGES[title].path, label=label or f"Go to {title}", icon=":material/arrow_forward:"
    )


def end_page() -> None:
    """Ticks the page off, and links to the next."""
    work, title = workspace(), st.session_state["page"]
    assert work.analysis
    work.view["seen", title] = work.analysis.key(PAGES[title].done_with)
    update_sidebar()
    if later := list(_pages())[list(_pages()).index(title) + 1 :]:
        st.space("xsmall")
    for following in later:
        word = "Optional" if PAGES[following].optional else "Next"
        link(following, f"**{word}: {following}.** {PAGES[following].question}")
        if not PAGES[following].optional:
            break
