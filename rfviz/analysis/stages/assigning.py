"""New rows."""

from collections.abc import Mapping

import numpy as np

from rfviz.analysis.assigning import Assigner, Assignment
from rfviz.analysis.settings import Derived
from rfviz.analysis.staging import stage
from rfviz.assess.description.traits import effects
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.fill_doubt import FillDoubt
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.impute.imputation import Imputation
from rfviz.core.maps.landmarks import Landmarks
from rfviz.fields import FieldChoice
from rfviz.fields.water.ions import Ion
from rfviz.table.features import Features, encode
from rfviz.table.matching import Matches, NewRows, read_like
from rfviz.table.options import ReadOptions
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.codes import Codes
from rfviz.table.preparation.repeating import Preparation
from rfviz.table.selection import FLAT, Selection
from rfviz.table.sums import Sum
from rfviz.table.table import Table


@stage
def assigner(
    table: Table,
    selection: Selection,
    codes: Codes,
    shared_ions: dict[str, Ion],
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
    preparation = Preparation(codes, derived, adjustment, shared_ions, sums)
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
    if field.name == "water":  # a well's status must not rest on filled-in key analytes
        sizes = (effects(features, clustering.labels, clustering.k) ** 2).mean(axis=1)
        assigner.check_key_columns(
            new_table, matched, dict(zip(features.names, sizes, strict=True))
        )
    odd = [] if keep_qc_rows else field.knowledge.odd_rows(new_table, [])
    return assigner.assign(new_table, matched, odd)


@stage
def new_positions(
    spectral: RefinedSpace, landmarks: Landmarks, assignment: Assignment
) -> np.ndarray:
    if not len(filled := assignment.filled):
        return np.empty((0, 3))
    return landmarks.positions(spectral.locate(filled).coordinates)
