"""New rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rfviz.analysis.assigning import Assigner, Assignment
from rfviz.analysis.staging import stage
from rfviz.assess.description.profiles import effects
from rfviz.assess.moves import Recurrence, find_moves, find_recurrence, visits_in_order
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.fill_doubt import FillDoubt
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.impute.imputation import Imputation
from rfviz.core.maps.landmarks import Landmarks
from rfviz.table.features import Features, encode
from rfviz.table.matching import Matches, NewRows, read_like
from rfviz.table.options import Derived, ReadOptions
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.codes import Codes
from rfviz.table.preparation.shares import Composition
from rfviz.table.preparation.steps import Preparation
from rfviz.table.rules import FieldChoice, Roles
from rfviz.table.selection import FLAT, Selection
from rfviz.table.sums import Sum
from rfviz.table.table import Table
from rfviz.table.visits import Visits


@stage
def assigner(
    table: Table,
    selection: Selection,
    codes: Codes,
    compositions: tuple[Composition, ...],
    sums: tuple[Sum, ...],
    adjustment: Adjustment,
    features: Features,
    shaping: Features,
    imputation: Imputation[Features],
    partitions: PartitionsByK,
    clustering: Clustering,
    fill_doubt: FillDoubt,
    *,
    derived: tuple[Derived, ...],
) -> Assigner:
    # In a column that was left out for never varying, another value would be news.
    columns = [table[name] for name in selection.because(*FLAT)]
    flat = encode(columns, selection.rows)
    watched = features.beside(flat.columns(flat.n_observed > 0))
    preparation = Preparation(codes, derived, adjustment, compositions, sums)
    return Assigner.of(
        table,
        watched,
        shaping.names,
        imputation,
        partitions.space,
        clustering,
        fill_doubt,
        preparation,
    )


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
    clustering: Clustering,
    *,
    keep_qc_rows: bool,
) -> Assignment:
    if field.rules.compares_sites:  # a site's status must not rest on filled-in key columns
        sizes = (effects(features, clustering.labels, clustering.k) ** 2).mean(axis=1)
        assigner.check_key_columns(
            new_table, matched, dict(zip(features.names, sizes, strict=True))
        )
    odd = [] if keep_qc_rows else field.rules.suspect_rows(new_table, [])
    return assigner.assign(new_table, matched, odd)


@stage
def new_positions(
    spectral: RefinedSpace, landmarks: Landmarks, assignment: Assignment
) -> np.ndarray:
    if not len(filled := assignment.filled):
        return np.empty((0, 3))
    return landmarks.positions(spectral.locate(filled).coordinates)


@stage
def recurrence(
    suggested_roles: Roles, selection: Selection, visits: Visits, new_table: Table
) -> Recurrence:
    # A row number that recurs is not the same site.
    ids = [name for name in selection.named("id") if not suggested_roles[name].reason.is_a_count]
    return find_recurrence(visits, ids, new_table)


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
    ours, theirs = (recurrence.fitted, recurrence.new) if recurrence.new else ("", "")
    return find_moves(
        visits_in_order(table, ours, selection.rows, clustering.numbers, days),
        visits_in_order(
            assignment.table, theirs, assignment.rows, assignment.numbers, recurrence.days
        ),
    )
