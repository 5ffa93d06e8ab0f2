"""From the file to the rows and columns in use."""

import numpy as np

from rfviz import progress
from rfviz.data.features import Features, encode
from rfviz.data.labels import Labels
from rfviz.data.reading import read
from rfviz.data.roles import SuggestedRole, suggest_roles
from rfviz.data.selection import InUse, Selection, names_of_rows, select
from rfviz.data.table import Table
from rfviz.pipeline.staging import Inputs, stage


@stage("read")
def table(given: Inputs) -> Table:
    progress.report("Reading the file")
    return given.data if isinstance(given.data, Table) else read(given.data, given.settings.read)


@stage(table, "labels")
def labels(given: Inputs) -> Labels:
    for name in given.settings.labels:
        given[table][name]  # raises, listing the columns there are
    return Labels(given[table], given.settings.labels)


@stage(table)
def suggested_roles(given: Inputs) -> dict[str, SuggestedRole]:
    return suggest_roles(given[table])


@stage(table, suggested_roles, "roles", "keep_only", "leave_out", "keep_sparse_rows")
def selection(given: Inputs) -> Selection:
    return select(
        given[table],
        given[suggested_roles],
        roles=given.settings.roles,
        keep_only=given.settings.keep_only,
        leave_out=given.settings.leave_out,
        keep_sparse_rows=given.settings.keep_sparse_rows,
    )


@stage(table, selection, by_result=True)
def in_use(given: Inputs) -> InUse:
    return InUse.of(given[table], given[selection])


@stage(table, selection)
def row_names(given: Inputs) -> np.ndarray:
    return names_of_rows(given[table], given[selection].named("id"), given[selection].rows)


@stage(in_use, "common_limits")
def features(given: Inputs) -> Features:
    used = given[in_use]
    return encode(used.columns, used.rows, common_limits=given.settings.common_limits)
