"""From the table that the analyst has to the one to cluster."""

from functools import partial

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.table.reading import EXTENSIONS
from rfviz.ui.views.data import rereading

_MOST_LISTED = 200  # columns


def proposal(analysis: Analysis) -> None:
    """Offer to reshape a table whose rows are not its samples."""
    table = analysis.get(stages.table)
    work = ui.workspace()
    if table.suggested_pivot:
        ui.answer(
            f"{table.name} looks like a lab export: {table.n_rows:,} results, one in each row.",
            "Clustering needs one row per sample. Check the columns below, then convert it.",
        )
        with st.container(border=True):
            rereading.pivot_step(rereading.of_analysis(analysis), table, work.decline_reshaping)
        return
    decline = work.decline_reshaping
    if by := table.suggested_roll_up:
        ui.answer(
            f"{table.name} looks like a log: {table.n_rows:,} lines, several for each {by}.",
            "Clustering the lines would put one customer in several segments. Summed up, each "
            "has a row that says how recently, how often, how much and what they bought.",
        )
        accept = partial(work.reread, one_row_per=by)
        decline = partial(work.reread, one_row_per="")
    else:
        ui.answer(
            f"{table.name} seems to have its samples in columns.",
            f"Its {table.n_rows:,} rows look like what was measured, such as genes or analytes. To "
            "find groups of samples, turn the table: only the samples' columns are kept.",
        )
        accept = partial(work.reread, transpose=True)
    with st.container(horizontal=True):
        st.button(ui.plain(f"Make one row per {by or 'sample'}"), type="primary", on_click=accept)
        st.button("Keep the rows as they are", on_click=decline)


def summaries(analysis: Analysis) -> None:
    """Let the analyst untick what is said of each customer."""
    table = analysis.get(stages.table)
    if not (recipe := table.roll_up):
        return
    roles = analysis.get(stages.selection).roles
    given = {recipe.by, *recipe.constants}
    made = [c.name for c in table.columns if c.name not in given and roles[c.name] != "ignore"]
    choices: dict[str, list[str]] = {}
    for name in made:
        category = next((c for c in recipe.shares if name.startswith(f"{c}: ")), None)
        choices.setdefault(f"Shares of {category}" if category else name, []).append(name)

    def save(names: list[str], is_used: bool) -> None:
        chosen = dict.fromkeys(names, "use" if is_used else "describe")
        ui.workspace().update(roles={**analysis.settings.roles, **chosen})
        ui.workspace().reset_editor()

    with ui.bar():
        st.markdown("**Cluster on**", width="content")
        for label, names in choices.items():
            is_used = any(roles[name] == "use" for name in names)
            ui.bound(
                st.checkbox, ui.plain(label), f"summary {label}", is_used, partial(save, names)
            )


def one_row_per(analysis: Analysis) -> None:
    table = analysis.get(stages.as_read)
    reread = ui.workspace().reread
    if table.roll_up:
        undo = partial(reread, one_row_per="")
        st.button(ui.plain(f"Undo: one row per {table.roll_up.by}"), on_click=undo)
        return
    ui.select(
        "Sum the rows up to one for each",
        "one_row_per",
        None,
        lambda name: reread(one_row_per=name),
        ui.titled([column.name for column in table.columns[:_MOST_LISTED]]),
        placeholder="Choose a column, such as the customer",
        width=400,
    )


def second_table(analysis: Analysis) -> None:
    """Offer to join a sample sheet."""
    options = analysis.settings.read
    reread = ui.workspace().reread
    label = ui.plain(f"Joined: {options.join.name}") if options.join else "Join a second table"
    with st.popover(label, key=f"join {options.join}"), st.container(width=480):
        words = "A table with the same IDs, such as a sample sheet. Its columns are only described."
        on = ui.pick(
            "The IDs are in",
            "join on",
            ui.titled(list(analysis.get(stages.as_read).by_name)[:_MOST_LISTED]),
            placeholder="The column that matches best",
        )
        ui.upload(words, EXTENSIONS, "second table", lambda file: reread(join=file, join_on=on))
        if options.join and on != options.join_on:
            st.button("Join by that column", on_click=partial(reread, join_on=on))
        if options.join:
            remove = partial(reread, join=None, join_on=None)
            st.button(ui.plain(f"Stop using {options.join.name}"), on_click=remove)
