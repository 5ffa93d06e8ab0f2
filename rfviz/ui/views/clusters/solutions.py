"""Keeping solutions, comparing any two, and going back to one."""

from collections.abc import Callable
from functools import partial
from itertools import count

import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.solutions import MOST_KEPT, Solution
from rfviz.core.statistics import cross_table
from rfviz.present import solutions
from rfviz.present.figures.choosing_k import who_goes_where

ON_SCREEN = "On screen"


def draw(analysis: Analysis) -> None:
    if analysis.known_stability is None or not analysis.has(stages.resamples):
        return  # the page is checking it, and shows that
    present = analysis.as_solution(ON_SCREEN)
    kept_as = next((s for s in analysis.solutions if s.is_the_same_as(present)), None)
    with ui.bar(key="controls-keeping", gap="xsmall"):
        _keeping(analysis, kept_as)
    for kept in () if kept_as else analysis.solutions:
        if kept.settings and kept.choices == present.choices:
            ui.flag(f"This release grows other clusters from the choices of “{kept.name}”.")
    _comparison(analysis, _comparable(analysis, present, kept_as))


def _keeping(analysis: Analysis, kept_as: Solution | None) -> None:
    work = ui.workspace()
    taken = {kept.name for kept in analysis.solutions}
    usual = next(name for i in count(1) if (name := f"Solution {i}") not in taken)

    def keep() -> None:
        work.change(Analysis.keeping, st.session_state.get("solution name", "").strip() or usual)
        if not work.refusal:
            st.session_state["solution name"] = ""

    def try_with(**changes: object) -> None:
        if not kept_as:
            keep()
        if not work.refusal:
            work.change(
                lambda now: now.with_k(now.get(stages.clustering).k).with_settings(**changes)
            )
            ui.find_clusters()

    if not kept_as:
        label = "Name for this solution"
        st.text_input(
            label,
            key="solution name",
            placeholder=label,
            max_chars=40,
            label_visibility="collapsed",
            width=240,
        )
        st.button("Keep", type="primary", on_click=keep, help=f"Up to {MOST_KEPT}")
    for i, kept in enumerate(analysis.solutions):
        with ui.bar(width="content", gap="xsmall", key=f"kept-{i}"):
            _kept(analysis, kept, kept is kept_as)
    other = "published" if analysis.settings.method == "refined" else "refined"
    about = "What is on screen is kept first."
    st.button(
        "Try another seed",
        on_click=partial(try_with, seed=(analysis.settings.seed + 1) % 2**32),
        help=about,
    )
    st.button(f"Try the {other} method", on_click=partial(try_with, method=other), help=about)


def _kept(analysis: Analysis, kept: Solution, is_shown: bool) -> None:
    work = ui.workspace()

    def go_back() -> None:
        work.change_columns(**kept.choices)
        work.reset_editor()
        ui.find_clusters()

    name = f"**{ui.plain(kept.name)}** · {kept.k} clusters"
    st.markdown(name + " :blue-badge[on screen]" * is_shown, width="content")
    if kept.settings and not is_shown:
        ui.quiet_button("Return to it", "undo", go_back, key=f"return {kept.name}")
    others = (other for other in analysis.solutions if other is not kept)
    remove = partial(work.change, Analysis.with_solutions, *others)
    ui.quiet_button("Remove", "delete", remove, key=f"remove {kept.name}")


def _comparable(
    analysis: Analysis, present: Solution, kept_as: Solution | None
) -> dict[str, Callable[[], Solution]]:
    """Return what can be compared: the method's own cuts, those kept, and last the present one."""
    clustering = analysis.get(stages.clustering)
    ks = dict.fromkeys(
        [clustering.k_asked, *analysis.get(stages.suggestion).shortlist, clustering.k]
    )
    titles = {
        k: f"The method's {k} clusters"
        for k in reversed(ks)
        if clustering.is_edited or k != clustering.k
    }
    own = {name: partial(analysis.with_k(k).as_solution, name) for k, name in titles.items()}
    kept = [*(other for other in analysis.solutions if other is not kept_as), kept_as or present]
    return own | {one.name: partial(lambda it: it, one) for one in kept}


def _comparison(analysis: Analysis, comparable: dict[str, Callable[[], Solution]]) -> None:
    if len(names := list(comparable)) < 2:
        st.markdown("Keep these clusters, change anything, and come back here to compare.")
        return
    left, right = st.columns([5, 6], gap="medium")
    with left:
        with ui.bar(wrap=False, key="controls-compared"):
            first = ui.pick("Compare", f"compare {names}", names[-2::-1] + names[-1:])
            second = ui.pick("with", f"with {names}", [n for n in names[::-1] if n != first])
        pair = comparable[first](), comparable[second]()
        table = solutions.side_by_side(pair, analysis)
        st.table(table.map(ui.plain).rename(columns=ui.plain), hide_index=True, border="horizontal")
        st.caption(solutions.EXPLAINS)
    with right:
        if not (alike := solutions.alike(*pair)):
            st.markdown("They have no rows in common.")
            return
        rows = analysis.get(stages.noun).count(alike.counts.sum())
        st.markdown(
            ui.plain(f"Of the {rows} in both, {text.percent(alike.share_same)} are placed alike.")
        )
        counts = cross_table(*solutions.shared_labels(*pair), pair[0].k, pair[1].k)
        sides = (solutions.described(pair[i], counts.sum(axis=1 - i), analysis) for i in range(2))
        ui.chart(who_goes_where(counts, *sides), "who goes where")
        ui.notes(f"Left: {first}. Right: {second}.")
