"""Clusters that follow when, where or in which batch the rows were collected."""

import re

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.drivers.scene import FEWEST_ROWS, Driver, Kind, Scene, indicators
from rfviz.core.statistics import eta_squared
from rfviz.table.options import ROW_ORDER
from rfviz.table.reading.draft import name_words
from rfviz.table.table import Column

_BATCH = re.compile(
    r"(\w+ )?(batch|plate|run|lot|lab(oratory)?|instrument|operator|analyst|wave|round|campaign"
    r"|order|injection|interviewer|device|browser|panel|vendor|collector|year|cent(re|er))"
    r"( (id|no|number|name|code|type|order))?|(survey |interview )?mode|(\w+ )?operating system"
)
_PLACE = re.compile(r"(site|station|hospital|clinic)( (id|name|code))?")
_FOLLOWS = 0.6  # of the variance, beyond chance
_ONE_CLUSTER_EACH = 0.8
_MOST_STRETCHES = 12
_FEW_SITES = 2


def _score(scene: Scene, values: np.ndarray, *, in_order: bool) -> float:
    """How well the column tells some cluster, or the clusters tell the column."""
    known = ~np.isnan(values)
    values, members = values[known], scene.members[known]
    n_distinct, n_stretches = (
        len(np.unique(values)),
        min(_MOST_STRETCHES, len(values) // FEWEST_ROWS),
    )
    if n_distinct < 2 or n_stretches < 2 or (not in_order and 2 * n_distinct > len(values)):
        return 0.0
    ranks = pd.Series(values).rank().to_numpy()
    groups = (
        np.ceil(ranks * n_stretches / len(ranks))
        if in_order and n_distinct > n_stretches
        else values
    )
    sizes = members.sum(axis=0)
    large = (sizes >= max(FEWEST_ROWS, 0.03 * len(values))) & (sizes < len(values))
    of_clusters = eta_squared(members[:, large].astype(float), groups).max(initial=0)
    told = ranks[:, None] if in_order else indicators(values, _MOST_STRETCHES)
    return max(float(of_clusters), float(eta_squared(told, scene.labels[known]).mean()))


def _follows(scene: Scene, column: Column) -> bool:
    return _score(scene, column.values[scene.rows], in_order=not column.levels) >= _FOLLOWS


def _driver(scene: Scene, kind: Kind, name: str, sentence: str) -> Driver:
    if scene.selection.roles.get(name) == "use":
        changes = scene.without([name])
        return Driver(kind, sentence, "Cluster without it" if changes else "", changes)
    has_numbers = any(not variable.levels for variable in scene.features.variables)
    if not has_numbers or name == scene.adjustment.levelling.by:
        return Driver(kind, sentence)
    return Driver(kind, sentence, "Take those differences out", {"level_by": name})


def _named(scene: Scene, matches: re.Pattern[str]) -> list[Column]:
    """Of the columns in use only the categories: a number called "Order value" is a measurement."""
    roles = scene.selection.roles
    about = [c for c in scene.table.columns if c.levels or roles[c.name] in ("describe", "id")]
    about = [c for c in about if c.kind != "date" and c.part != "option" and not c.ordered]
    return [
        c
        for c in about
        if roles[c.name] != "ignore" and matches.fullmatch(" ".join(name_words(c.name)))
    ]


def batch(scene: Scene) -> list[Driver] | None:
    handled = []
    if scene.adjustment.levelled_unasked:
        name = scene.label(scene.adjustment.levelling.by)
        sentence = (
            f"The measurements differed from batch to batch ({name}). That was taken out first."
        )
        handled = [Driver("batch", sentence, "Leave it in", {"level_by": ""}, is_handled=True)]
    candidates = _named(scene, _BATCH)
    for column in candidates:
        if _follows(scene, column):
            sentence = (
                f"The clusters follow {scene.label(column.name)}, so they may reflect the batch: "
                "how the rows were collected or measured, and not what they are."
            )
            return [_driver(scene, "batch", column.name, sentence)]
    return handled if candidates else None


def date(scene: Scene) -> list[Driver] | None:
    dates = [
        c
        for c in scene.table.columns
        if c.kind == "date" and scene.selection.roles[c.name] == "describe"
    ]
    for column in sorted(dates, key=lambda c: c.name != scene.visits.date):
        if _follows(scene, column):
            sentence = (
                f"The clusters follow the date ({scene.label(column.name)}): either things "
                "changed, or the way of measuring them did."
            )
            return [_driver(scene, "date", column.name, sentence)]
    return [] if dates else None


def order(scene: Scene) -> list[Driver] | None:
    if scene.visits.repeated:
        return None  # a file is sorted by site or by date, and those have their own tests
    positions = scene.rows.astype(float)
    if _score(scene, positions, in_order=True) < _FOLLOWS:
        return []
    for column in scene.table.columns:
        if 1 < len(column.levels) <= _MOST_STRETCHES and not column.missing[scene.rows].any():
            n_changes = np.count_nonzero(np.diff(column.values[scene.rows]))
            if n_changes < 2 * len(column.levels) and _follows(scene, column):
                return None  # the file is sorted by a class, which explains it
    sentence = (
        "The clusters follow the order of the rows in the file. That is harmless if the file is "
        "sorted by what you are looking for; otherwise something drifted, or files were joined."
    )
    return [_driver(scene, "row_order", ROW_ORDER, sentence)]


def site(scene: Scene) -> list[Driver] | None:
    """Real groups of sites also keep each site together, but they hold many sites."""
    few = _named(scene, _PLACE)
    column = scene.table[scene.visits.site] if scene.visits.repeated else next(iter(few), None)
    if column is None:
        return None
    sites = pd.factorize(column.values[scene.rows])[0]
    if 2 * (sites.max() + 1) > len(sites):
        return None
    large = scene.members[:, scene.members.sum(axis=0) >= FEWEST_ROWS]
    if not large.shape[1] or eta_squared(large.astype(float), sites).mean() < _ONE_CLUSTER_EACH:
        return []
    counts = np.sort(
        [np.bincount(sites[m] + 1, minlength=sites.max() + 2) for m in large.T], axis=1
    )
    of_few = counts[:, -_FEW_SITES:].sum(axis=1) >= 0.9 * counts.sum(axis=1)
    if scene.has_groups and of_few.mean() < 0.5:
        return []
    sentence = (
        f"The clusters follow the site ({scene.label(column.name)}): the samples of each resemble "
        f"one another, so the evidence is {text.count(sites.max() + 1, 'site')} and no more."
    )
    if scene.compares_sites:
        return [Driver("site", sentence)]
    return [_driver(scene, "site", column.name, sentence)]
