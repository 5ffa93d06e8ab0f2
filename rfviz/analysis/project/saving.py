"""From an analysis to the bytes of its project file."""

import io
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import archive, schema
from rfviz.core.forest.growing import Forest
from rfviz.core.impute.imputation import Imputation
from rfviz.table.features import Features
from rfviz.table.selection import Response
from rfviz.table.table import Source, Table

Saved = TypeVar("Saved")


def save_project(analysis: Analysis) -> bytes:
    """The project file of an analysis. It holds the original file, and so every row.

    Parameters
    ----------
    analysis : Analysis
        Its clusters are computed if they have not been.

    Returns
    -------
    bytes
    """
    analysis = analysis.settled()
    parts, partitions, table = (
        analysis.get(stages.parts),
        analysis.get(stages.partitions),
        analysis.get(stages.as_read),
    )
    results = {stage.name: analysis.get(stage) for stage in schema.AS_THEY_ARE}
    results |= {stage.name: analysis.peek(stage) for stage in schema.OPTIONAL}
    saved = schema.SavedAnalysis(
        settings=analysis.settings,
        table=_table(table),
        imputation=_imputation(
            analysis.get(stages.imputation), analysis.get(stages.filling_response)
        ),
        forest=_forest(analysis.get(stages.forest), analysis.get(stages.guide_response)),
        clusters=schema.SavedClusters(
            partitions.space.vectors,
            partitions.scored_rows,
            dict(partitions.by_k),
            parts.labels,
            parts.probabilities,
        ),
        **results,
    )
    members = {"cells.parquet": _cells(table)}
    if isinstance(analysis.data, Source):
        members["source"] = analysis.data.content
    return archive.pack(saved, members)


def copied(kind: type[Saved], origin: object, **given: Any) -> Saved:
    """A `kind` with the fields `given`, and those of `origin` that have the same name."""
    names = [field.name for field in fields(kind) if hasattr(origin, field.name)]  # type: ignore[arg-type]
    return kind(**{name: getattr(origin, name) for name in names} | given)


def _table(table: Table) -> schema.SavedTable:
    return copied(
        schema.SavedTable,
        table,
        columns=[copied(schema.SavedColumn, column) for column in table.columns],
        values=np.array([column.values for column in table.columns], dtype=float),
        censored=np.array([column.censored for column in table.columns], dtype=np.int8),
    )


def _cells(table: Table) -> bytes:
    """One column after another. Plain and unpacked, so that its size in memory is its size."""
    cells = pa.chunked_array([column.cells for column in table.columns], pa.string())
    output = io.BytesIO()
    pq.write_table(pa.table({"cell": cells}), output, compression="none", use_dictionary=False)
    return output.getvalue()


def _imputation(
    imputation: Imputation[Features], response: Response | None
) -> schema.SavedImputation:
    return copied(
        schema.SavedImputation,
        imputation,
        response=response,
        variables=imputation.observed.variables,
        variable_notes=imputation.observed.notes,
        changes=np.array([(c.numbers, c.categories) for c in imputation.changes]).reshape(-1, 2),
    )


def _forest(forest: Forest, guide: Response | None) -> schema.SavedForest:
    trees, splits = forest.trees, forest.trees.column >= 0
    return copied(
        schema.SavedForest,
        forest,
        recipe=forest.params,
        guide=guide and guide.of_rows(forest.fitted),
        n_nodes=trees.n_nodes,
        column=trees.column.astype(np.int8 if trees.column.max() < 2**7 else np.int32),
        threshold=trees.threshold[splits],
        to_right=trees.link[splits].astype(np.uint16),
        level_orders=trees.level_orders,
    )
