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
from rfviz.table.source import Source
from rfviz.table.table import Table

Saved = TypeVar("Saved")


def save_project(analysis: Analysis) -> bytes:
    """Return the project file of an analysis. It holds the original file, and so every row.

    Parameters
    ----------
    analysis : Analysis
        Its clusters are computed if they have not been.

    Returns
    -------
    bytes
    """
    analysis = analysis.settled()
    parts = analysis.get(stages.parts)
    partitions = analysis.get(stages.partitions)
    table = analysis.get(stages.as_read)
    cuts = {"scored_rows": partitions.scored_rows, "partitions": dict(partitions.by_k)}
    cuts["splits"] = [
        copied(schema.SavedSplit, split, vectors=split.space.vectors)
        for split in analysis.get(stages.splits)
    ]
    results = {stage.name: analysis.get(stage) for stage in schema.AS_THEY_ARE}
    results |= {stage.name: analysis.peek(stage) for stage in schema.OPTIONAL}
    saved = schema.SavedAnalysis(
        settings=analysis.settings,
        table=_table(table),
        imputation=_imputation(analysis),
        forest=_forest(analysis),
        clusters=copied(schema.SavedClusters, parts, vectors=partitions.space.vectors, **cuts),
        replicates=analysis.get(stages.visits).replicates,
        solutions=analysis.solutions,
        **results,
    )
    members = {"cells.parquet": _cells(table)}
    if isinstance(analysis.data, Source):
        members["source"] = analysis.data.content
    return archive.pack(saved, members)


def copied(kind: type[Saved], origin: object, **given: Any) -> Saved:
    """Return a `kind` with the fields `given`, and those of `origin` that have the same name."""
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
    """Return the columns end to end, as Parquet. Unpacked, it is as large as it is in memory."""
    cells = pa.chunked_array([column.cells for column in table.columns], pa.string())
    output = io.BytesIO()
    pq.write_table(pa.table({"cell": cells}), output, compression="none", use_dictionary=False)
    return output.getvalue()


def _imputation(analysis: Analysis) -> schema.SavedImputation:
    imputation = analysis.get(stages.imputation)
    return copied(
        schema.SavedImputation,
        imputation,
        response=analysis.get(stages.filling_response),
        variables=imputation.observed.variables,
        variable_notes=imputation.observed.notes,
        changes=np.array([(c.numbers, c.categories) for c in imputation.changes]).reshape(-1, 2),
    )


def _forest(analysis: Analysis) -> schema.SavedForest:
    forest = analysis.get(stages.forest)
    guide = analysis.get(stages.guide_response)
    trees = forest.trees
    splits = trees.column >= 0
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
