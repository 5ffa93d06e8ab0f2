"""Beside the picture: the clusters, or what is selected and what can be done with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import one_row, profiles
from rfviz.assess.picking import Picked
from rfviz.present import tables
from rfviz.present.figures import small, style
from rfviz.present.wording import doubts, numbers, stability
from rfviz.present.wording import picked as words
from rfviz.present.wording.traits import describe
from rfviz.ui.views import CONFIDENCE
from rfviz.ui.views.clusters import picking

FIRST_COLUMNS = 4
MOST_COLUMNS = 30
HINT = "Click a cluster, or draw around any dots. Shift-click another to compare the two."


def draw(analysis: Analysis, height: int) -> None:
    with st.container(gap="xsmall"):
        labels = analysis.get(stages.clustering).labels
        chooser = ui.bar(gap="xsmall")
        with st.container(height=height + 30, border=False, gap="xsmall", key="panel"):
            is_doubtful = picking.wants_doubtful(analysis)
            is_known = not is_doubtful or ui.ready(stages.doubtful_rows)
            picked = picking.picked(analysis) if is_known else None
            clusters = picked.clusters(labels) if picked and not is_doubtful else []
            if not picked:
                _clusters(analysis)
            elif is_doubtful:
                _doubtful(analysis)
            elif picked.rows.sum() == 1 and not clusters:
                _one_row(analysis, int(picked.rows.argmax()))
            else:
                _group(analysis, picked, clusters)
        with chooser:
            _chooser(analysis, clusters, bool(picked))


def _chooser(analysis: Analysis, clusters: list[int], is_picked: bool) -> None:
    options = {i: str(i + 1) for i in range(analysis.get(stages.clustering).k)}
    save = partial(picking.pick_clusters, analysis)
    look: dict[str, Any] = {
        "selection_mode": "multi",
        "label_visibility": "collapsed",
        "size": "small",
    }
    st.markdown(":small[Select]", width="content")
    ui.bound(st.pills, "Select clusters", "selected", clusters, save, options=options, **look)
    if is_picked:
        ui.quiet_button("Clear", "close", partial(picking.pick, analysis, None), key="clear")


def _facts(analysis: Analysis, i: int) -> str:
    clustering = analysis.get(stages.clustering)
    overlaps = analysis.known_stability
    size = analysis.get(stages.noun).count(clustering.sizes[i])
    holds = "" if overlaps is None else f" · {stability.with_figure(overlaps[i])}"
    return f"{size} ({text.percent(clustering.shares[i])}){holds}"


def _clusters(analysis: Analysis) -> None:
    shares = analysis.get(stages.clustering).shares
    st.caption(HINT)
    for i, name in enumerate(analysis.get(stages.names)):
        label = f"**{ui.plain(name)}**  \n{ui.plain(_facts(analysis, i))}"
        select = partial(picking.pick_clusters, analysis, [i])
        st.button(
            label, f"cluster-{i}", on_click=select, type="tertiary", width="stretch", wrap=True
        )
    st.html(small.share_bars(".st-key-cluster-{} button", shares))
    if analysis.known_stability is not None:
        st.caption(stability.MEANING)
    with ui.bar(wrap=False):
        query = ui.workspace().view.get("row query", "")
        look: dict[str, Any] = {"placeholder": "Find by ID", "label_visibility": "collapsed"}
        ui.bound(
            st.text_input, "Find by ID", "query", query, partial(picking.search, analysis), **look
        )
        st.button("Doubtful rows", on_click=picking.pick, args=(analysis, picking.DOUBTFUL))
    if query:
        st.info(ui.plain(f"No row in use has “{query}” in its ID. It may have been left out."))


def _heading(analysis: Analysis, picked: Picked, clusters: list[int]) -> None:
    clustering = analysis.get(stages.clustering)
    fills = list(map(style.colour, clusters))
    if len(clusters) == 1:
        _name(analysis, clusters[0])
        st.html(small.legend([_facts(analysis, clusters[0])], fills))
        said = ui.workspace().view.get("split off", {})
        ui.notes(said.get((clustering.fingerprint, *clusters), ""))
    elif len(clusters) == 2:
        names = analysis.get(stages.names)
        st.html(small.legend((f"{names[i]}: {_facts(analysis, i)}" for i in clusters), fills))
    else:
        selected = ui.plain(words.selected(picked, analysis.get(stages.noun)))
        whole = clusters and f"Clusters {numbers(clusters, 12)}."
        st.markdown(f"**{selected}** {whole or words.where(picked, clustering)}")


def _contrast(analysis: Analysis, picked: Picked, clusters: list[int]) -> None:
    """Show some rows against the rest, or one of two clusters against the other."""
    sides = picked.sides
    fills = style.colour(clusters[0]) if len(clusters) == 1 else style.ALERT, style.GREY
    ours, theirs = "These", "Others"
    if is_pair := len(clusters) == 2:
        labels = analysis.get(stages.clustering).labels
        sides = np.select([labels == i for i in clusters], [0, 1], -1)
        fills = style.colour(clusters[0]), style.colour(clusters[1])
        ours, theirs = (f"Cluster {i + 1}" for i in clusters)
    if not (sides == 1).any():
        return
    compared, reported = analysis.get(stages.compared), analysis.get(stages.reported)
    made_from = (analysis.key(stages.compared), analysis.key(stages.reported), sides.tobytes())
    found = partial(profiles.contrast, compared, reported, sides, MOST_COLUMNS)
    entries = {}
    for trait in map(describe, ui.last_made("traits", made_from, found)):
        # Of two clusters, "high" would not say which.
        title = reported.label(trait.column) if is_pair and trait.level is None else trait.label
        entries[trait.column] = title, f"{ours}: {trait.own}", f"{theirs}: {trait.others}"
    _columns(analysis, entries, sides, fills)


def _group(analysis: Analysis, picked: Picked, clusters: list[int]) -> None:
    _heading(analysis, picked, clusters)
    with ui.bar(gap="xsmall"):
        _actions(analysis, picked, clusters)
    _contrast(analysis, picked, clusters)
    clustering = analysis.get(stages.clustering)
    rows = np.flatnonzero(picked.rows)
    listed = rows[np.argsort(-clustering.confidence[rows], kind="stable")]
    listed = listed[np.argsort(~np.isin(listed, clustering.medoids), kind="stable")]
    _rows(analysis, listed, {"Confidence": clustering.confidence[listed].round(2)})
    ui.notes(CONFIDENCE, "The medoid, the most central row, is first." * (len(clusters) == 1))


def _name(analysis: Analysis, i: int) -> None:
    ui.bound(
        st.text_input,
        "Name",
        f"name {analysis.get(stages.clustering).fingerprint} {i}",
        analysis.get(stages.bare_names)[i],
        partial(ui.workspace().change, Analysis.annotated, "names", i),
        icon=":material/edit:",
        label_visibility="collapsed",
    )
    if ui.is_presenting():
        st.markdown(f"**{ui.plain(analysis.get(stages.names)[i])}**")


def _actions(analysis: Analysis, picked: Picked, clusters: list[int]) -> None:
    clustering = analysis.get(stages.clustering)
    parts = clustering.parts_of(clusters)
    others = [own for own in clustering.parts_of_each if own != parts]

    def offer(label: str, how: Callable[..., Analysis], *args: Any) -> None:
        if st.button(label, size="small"):
            work = ui.workspace()
            with st.spinner("Working…"):
                work.change(how, *args)
            if not (clusters or work.refusal):
                picking.follow(picked)
            st.rerun()

    if not clusters:
        offer("Split off", Analysis.split_off, picked)
    elif len(clusters) == 1:
        offer("Split in two", Analysis.halved, *clusters)
    elif len(clusters) < clustering.k:
        offer("Merge", Analysis.merged, [*others, parts])
    positions = analysis.get(stages.selection).rows[picked.rows]

    def content(now: Analysis) -> bytes:
        return tables.to_csv(tables.clustered_rows(now).take(positions))

    ui.download("Download", "selected.csv", content, size="small")


def _columns(
    analysis: Analysis,
    entries: dict[str, tuple[str, str, str]],
    sides: np.ndarray,
    fills: tuple[str, str],
    row: int | None = None,
) -> None:
    """Give each column's title, a line on each side and a picture. A click colours the map."""
    view = ui.workspace().view
    roles = analysis.get(stages.selection).roles
    is_open = view.get("more columns", False)
    for j, name in enumerate(list(entries)[: MOST_COLUMNS if is_open else FIRST_COLUMNS]):
        title, *lines = entries[name]
        is_chosen = view.get("map colour") == name
        with ui.card(f"{'chosen-' * is_chosen}column-{j}"):
            colour_by = partial(view.update, {"map colour": "" if is_chosen else name})
            aside = "described" * (roles[name] != "use")
            ui.card_button(title, f"column {j}", colour_by, aside)
            picture = small.mirrored(analysis.column(name), sides, fills, row)
            st.html(f'<div class="beside">{small.legend(lines, fills)}{picture}</div>')
    if not entries:
        st.markdown("No column sets them apart.")
    elif len(entries) > FIRST_COLUMNS:
        label, icon = (
            ("Fewer columns", "expand_less") if is_open else ("More columns", "expand_more")
        )
        ui.quiet_button(label, icon, partial(view.update, {"more columns": not is_open}))


def _rows(analysis: Analysis, rows: np.ndarray, more: dict[str, Any]) -> None:
    """List some rows. Ticking one selects it."""
    n_rows = len(rows)
    rows = rows[: tables.MAX_LISTED]
    table = {
        "Row": analysis.get(stages.row_names)[rows],
        "Cluster": analysis.get(stages.clustering).numbers[rows],
        **{title: np.asarray(cells)[: len(rows)] for title, cells in more.items()},
    }
    key = "rows"  # the same for any rows, since a new table takes long to set up

    def clicked() -> None:
        for position in st.session_state[key]["selection"]["rows"]:
            picking.pick_rows(analysis, rows[position : position + 1])
        st.session_state[key] = {"selection": {"rows": []}}

    shares = dict.fromkeys(("Confidence", "Proximity"), ui.SHARE)
    # Not by cell: passing through the table with the keyboard would select its first.
    selecting: dict[str, Any] = {"on_select": clicked, "selection_mode": "single-row"}
    with st.container(key="controls-rows"):
        ui.table(pd.DataFrame(table), 8, key=key, column_config=shares, placeholder="", **selecting)
        ui.notes(
            f"The first {len(rows):,} are listed. The download has all." * (len(rows) < n_rows)
        )


def _doubtful(analysis: Analysis) -> None:
    found = analysis.get(stages.doubtful_rows)
    clustering = analysis.get(stages.clustering)
    for kind, meaning in doubts.counts(found, clustering).items():
        st.markdown(f"**{kind}.** {meaning}")
    names = analysis.get(stages.names)
    table = doubts.doubtful_table(found, clustering, analysis.get(stages.row_names), names)
    if not table.empty:
        ui.download("Download", "doubtful_rows.csv", lambda _: tables.to_csv(table), size="small")
        _rows(analysis, table.index.to_numpy(), dict(table[["Confidence", "Why"]]))
        st.caption(CONFIDENCE)


def _one_row(analysis: Analysis, row: int) -> None:
    clustering = analysis.get(stages.clustering)
    names = analysis.get(stages.names)
    own, *others = clustering.ranking(row)
    place = f"{analysis.get(stages.row_names)[row]} is in “{names[own]}”"
    st.markdown(
        f"**{ui.plain(place)}**, with confidence {text.percent(clustering.confidence[row])}."
    )
    ui.warn(doubts.cautions(row, analysis.get(stages.outliers), clustering))
    shares = clustering.probabilities[row]
    titles = {i: f"Why not in {names[i]} ({text.percent(shares[i])})" for i in others}
    other = ui.pick("Why not in", f"other than {own}", titles, label_visibility="collapsed")
    features, reported = analysis.get(stages.features), analysis.get(stages.reported)
    evidence = doubts.row_evidence(features, reported, clustering.labels, row, other)
    entries = {
        str(line.Index): (
            f"{line.column}: {line.value or '?'}{line.reading and ', '}{line.reading}",
            f"Cluster {own + 1}: {line.own}",
            f"Cluster {other + 1}: {line.other}",
        )
        for line in evidence.head(MOST_COLUMNS).itertuples()
    }
    sides = np.select([clustering.labels == own, clustering.labels == other], [0, 1], -1)
    _columns(analysis, entries, sides, (style.colour(own), style.colour(other)), row)
    ui.notes("Red marks this row. Ranges hold the middle 90% of a cluster.", CONFIDENCE)
    filled = analysis.get(stages.complete)
    nearest, proximity = one_row.neighbours(analysis.get(stages.forest), filled, row)
    st.caption("Its nearest rows:")
    _rows(analysis, nearest, {"Proximity": proximity.round(2)})
