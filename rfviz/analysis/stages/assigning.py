"""New rows."""

import numpy as np

from rfviz.analysis.assigning import Assigner, Assignment
from rfviz.analysis.stages.filling import imputation
from rfviz.analysis.stages.grouping import clustering, fill_doubt, ladder, landmarks, spectral
from rfviz.analysis.stages.reading import (
    adjustment,
    as_read,
    codes,
    features,
    field,
    selection,
    shared_ions,
    sums,
    table,
)
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess.description.traits import effects
from rfviz.core import progress
from rfviz.table.features import encode
from rfviz.table.matching import Matches, read_like
from rfviz.table.preparation.repeating import Preparation
from rfviz.table.selection import FLAT
from rfviz.table.table import Table


@stage(
    table,
    selection,
    codes,
    shared_ions,
    sums,
    adjustment,
    features,
    imputation,
    ladder,
    clustering,
    fill_doubt,
    "derived",
)
def assigner(given: Inputs) -> Assigner:
    # In a column that was left out for never varying, another value would be news.
    columns = [given[table][name] for name in given[selection].because(*FLAT)]
    flat = encode(columns, given[selection].rows)
    watched = given[features].beside(flat.columns(flat.n_observed > 0))
    space = given[ladder].space
    preparation = Preparation(
        given[codes], given.settings.derived, given[adjustment], given[shared_ions], given[sums]
    )
    return Assigner.of(
        given[table],
        watched,
        given[imputation],
        space,
        given[clustering],
        given[fill_doubt],
        preparation,
    )


@stage(as_read, "read", "new_rows")
def new_table(given: Inputs) -> Table:
    progress.report("Reading the new rows")
    return read_like(given.new_rows, given.settings.read, given[as_read])


@stage(assigner, new_table, "matches")
def matched(given: Inputs) -> Matches:
    return given[assigner].match(given[new_table], given.settings.matches)


@stage(assigner, new_table, matched, field, features, clustering, "keep_qc_rows")
def assignment(given: Inputs) -> Assignment:
    if given[field].name == "water":  # a well's status must not rest on filled-in key analytes
        sizes = (effects(given[features], given[clustering].labels, given[clustering].k) ** 2).mean(
            axis=1
        )
        given[assigner].check_key_columns(
            given[new_table], given[matched], dict(zip(given[features].names, sizes, strict=True))
        )
    odd = (
        [] if given.settings.keep_qc_rows else given[field].knowledge.odd_rows(given[new_table], [])
    )
    return given[assigner].assign(given[new_table], given[matched], odd)


@stage(spectral, landmarks, assignment)
def new_positions(given: Inputs) -> np.ndarray:
    if not len(filled := given[assignment].filled):
        return np.empty((0, 3))
    return given[landmarks].positions(given[spectral].locate(filled).coordinates)
