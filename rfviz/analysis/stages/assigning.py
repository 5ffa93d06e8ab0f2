"""New rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rfviz.analysis.assigning import Assigner, Assignment
from rfviz.analysis.staging import stage
from rfviz.assess.moves import (
    Recurrence,
    Shift,
    find_moves,
    find_recurrence,
    find_shift,
    latest_clusters,
)
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.maps.landmarks import Landmarks
from rfviz.table.features import Features
from rfviz.table.matching import Matches, NewRows, read_like
from rfviz.table.options import ReadOptions
from rfviz.table.preparation.steps import Preparation
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits

preparation = stage(Preparation, "preparation")  # the steps to repeat on new rows
assigner = stage(Assigner, "assigner")


@stage
def new_table(as_read: Table, *, read: ReadOptions, new_rows: NewRows) -> Table:
    progress.report("Reading the new rows")
    return read_like(new_rows, read, as_read)


@stage
def matched(assigner: Assigner, new_table: Table, *, matches: Mapping[str, str]) -> Matches:
    return assigner.match(new_table, matches)


@stage
def assignment(
    assigner: Assigner,
    new_table: Table,
    matched: Matches,
    field: FieldChoice,
    features: Features,
    *,
    keep_qc_rows: bool,
) -> Assignment:
    if field.rules.compares_sites:  # a site's status must not rest on filled-in key columns
        assigner.check_key_columns(new_table, matched, features)
    suspect = [] if keep_qc_rows else field.rules.suspect_rows(new_table, [])
    return assigner.assign(new_table, matched, suspect)


@stage
def new_positions(
    spectral: RefinedSpace, landmarks: Landmarks, assignment: Assignment
) -> np.ndarray:
    if not len(filled := assignment.filled):
        return np.empty((0, 3))
    return landmarks.positions(spectral.locate(filled).coordinates)


recurrence = stage(find_recurrence, "recurrence")  # the column that names a site in both tables


@stage
def moves(
    table: Table,
    selection: Selection,
    visits: Visits,
    clustering: Clustering,
    assignment: Assignment,
    recurrence: Recurrence,
) -> pd.DataFrame:
    """Return each recurring site's or ID's cluster before and now. It is empty if none recurs."""
    days = table[visits.date].values if visits.date else np.zeros(table.n_rows)
    fitted = recurrence.fitted if recurrence.new else ""
    before = latest_clusters(table, fitted, selection.rows, clustering, days)
    new = assignment.table
    now = latest_clusters(new, recurrence.new, assignment.rows, assignment, recurrence.days)
    return find_moves(before, now)


@stage
def shift(moves: pd.DataFrame, clustering: Clustering, assignment: Assignment) -> Shift:
    return find_shift(moves, clustering.labels, assignment.labels, clustering.k)
