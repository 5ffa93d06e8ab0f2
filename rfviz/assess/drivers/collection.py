"""Clusters that follow when, where or in which batch the rows were collected."""

import numpy as np
import pandas as pd

from rfviz.assess.drivers.inputs import (
    FEWEST_ROWS,
    MOST_LEVELS,
    ConfounderInputs,
    Driver,
    Kind,
    level_scores,
)
from rfviz.core.statistics import cross_table, eta_squared
from rfviz.table.meanings.account import because, meaning
from rfviz.table.options import ROW_ORDER, Meaning
from rfviz.table.reasons import Cause
from rfviz.table.table import Column

_FOLLOWS = 0.6  # of the variance, beyond chance
_ONE_CLUSTER_EACH = 0.8
_FEW_SITES = 2


def _follows(inputs: ConfounderInputs, values: np.ndarray, *, in_order: bool) -> bool:
    """Return whether the values predict some cluster well, or the clusters predict the values."""
    known = ~np.isnan(values)
    values = values[known]
    n_distinct = len(np.unique(values))
    n_stretches = min(MOST_LEVELS, len(values) // FEWEST_ROWS)
    if n_distinct < 2 or n_stretches < 2 or (not in_order and 2 * n_distinct > len(values)):
        return False
    ranks = pd.Series(values).rank().to_numpy()
    is_binned = in_order and n_distinct > n_stretches
    groups = np.ceil(ranks * n_stretches / len(ranks)) if is_binned else values
    members = inputs.members[known]
    sizes = members.sum(axis=0)
    large = (sizes >= max(FEWEST_ROWS, 0.03 * len(values))) & (sizes < len(values))
    of_clusters = eta_squared(members[:, large].astype(float), groups).max(initial=0)
    scores = ranks[:, None] if in_order else level_scores(values)
    return max(of_clusters, eta_squared(scores, inputs.labels[known]).mean()) >= _FOLLOWS


def _follows_column(inputs: ConfounderInputs, column: Column) -> bool:
    return _follows(inputs, column.values[inputs.rows], in_order=not column.levels)


def _driver(inputs: ConfounderInputs, kind: Kind, name: str, count: int = 0) -> Driver:
    """Return a driver whose remedy is to stop clustering on the column, or else to level by it."""
    has_numbers = any(not variable.levels for variable in inputs.features.variables)
    can_level = has_numbers and name != inputs.adjustment.levelling.by
    if kind == "site" and inputs.field.rules.compares_sites:  # their differences are the finding
        changes = {}
    elif inputs.selection.roles.get(name) == "use":
        changes = inputs.without([name])
    else:
        changes = {"level_by": name} if can_level else {}
    return Driver(kind, changes, (name,), count=count)


def _meaning(inputs: ConfounderInputs, *meanings: Meaning) -> list[Column]:
    """Return the columns with these meanings, unless they are ignored or are coordinates."""
    names = set(meaning(inputs.accounts, *meanings)) - {*because(inputs.accounts, Cause.COORDINATE)}
    names -= set(inputs.selection.named("ignore"))
    return [column for column in inputs.prepared.columns if column.name in names]


def batch(inputs: ConfounderInputs) -> list[Driver] | None:
    # Unlike a browser, a timer or a footnote may follow the clusters without having made them.
    candidates = [
        column
        for column in _meaning(inputs, "batch", "record")
        if inputs.accounts[column.name].cause is not Cause.FLAGS
        if column.levels or column.part != "paradata"
    ]
    if any(account.is_feature for account in inputs.accounts.values()):
        candidates += _meaning(inputs, "place")  # each centre runs its own assays
    if not candidates:
        return None
    for column in candidates:
        if _follows_column(inputs, column):
            return [_driver(inputs, "batch", column.name)]
    handled = Driver("batch", {"level_by": ""}, (inputs.adjustment.levelling.by,), is_handled=True)
    return [handled] if inputs.adjustment.levelled_unasked else []


def date(inputs: ConfounderInputs) -> list[Driver] | None:
    dates = [c for c in _meaning(inputs, "date") if inputs.selection.roles[c.name] == "describe"]
    for column in sorted(dates, key=lambda c: c.name != inputs.visits.date):
        if _follows_column(inputs, column):
            return [_driver(inputs, "date", column.name)]
    return [] if dates else None


def order(inputs: ConfounderInputs) -> list[Driver] | None:
    if inputs.prepared.roll_up:
        return None  # its order is that of the IDs
    if inputs.visits.repeated:
        return None  # a file is sorted by site or by date, and those have their own tests
    if not _follows(inputs, inputs.rows.astype(float), in_order=True):
        return []
    for column in inputs.prepared.columns:
        if 1 < len(column.levels) <= MOST_LEVELS and not column.missing[inputs.rows].any():
            n_changes = np.count_nonzero(np.diff(column.values[inputs.rows]))
            if n_changes < 2 * len(column.levels) and _follows_column(inputs, column):
                return None  # the file is sorted by a class, which explains it
    return [_driver(inputs, "row_order", ROW_ORDER)]


def site(inputs: ConfounderInputs) -> list[Driver] | None:
    """Find clusters that are single sites. Real groups keep sites together too, but hold many."""
    places = _meaning(inputs, "place")
    if not (inputs.visits.repeated or places):
        return None
    column = inputs.prepared[inputs.visits.site] if inputs.visits.repeated else places[0]
    sites = pd.factorize(column.values[inputs.rows])[0]
    n_sites = int(sites.max()) + 1
    if 2 * n_sites > len(sites):
        return None
    large = inputs.sizes >= FEWEST_ROWS
    members = inputs.members[:, large].astype(float)
    if not large.any() or eta_squared(members, sites).mean() < _ONE_CLUSTER_EACH:
        return []
    counts = np.sort(cross_table(inputs.labels, sites + 1, len(large))[large], axis=1)
    of_few = counts[:, -_FEW_SITES:].sum(axis=1) >= 0.9 * counts.sum(axis=1)
    if inputs.structure.verdict == "groups" and of_few.mean() < 0.5:
        return []
    return [_driver(inputs, "site", column.name, n_sites)]
