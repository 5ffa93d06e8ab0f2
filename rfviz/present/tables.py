"""The tables that users download."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.analysis import stages
from rfviz.analysis.assigning import Assignment
from rfviz.analysis.pipeline import Analysis
from rfviz.core import progress
from rfviz.core.cluster.space import Placement
from rfviz.core.parallel import in_chunks
from rfviz.errors import InputError
from rfviz.present.csv_text import CELLS_PER_BLOCK, LEAST_BLOCK_ROWS, csv_of, splits_cells, to_csv
from rfviz.present.wording.doubts import far_out
from rfviz.present.wording.method import row_remarks
from rfviz.table.matching import same_columns
from rfviz.table.selection import names_of_rows
from rfviz.table.table import Column, Table

MAX_LISTED = 5_000
PREPARED = "prepared.csv"
_LONGEST_SQL_NAME = 63  # bytes
OF_A_CLUSTERING = ("cluster", "confidence", "cluster_name", "remark")


def with_results(table: Table, results: Mapping[str, pd.Series]) -> pa.Table:
    """Return every input row as given, plus `results`, which are indexed by row position."""
    ours = [pa.array(result.reindex(range(table.n_rows))) for result in results.values()]
    cells = [column.cells for column in table.columns]
    return pa.table([*cells, *ours], [*headings(table, results), *results])


def headings(table: Table, reserved: Iterable[str]) -> list[str]:
    """Return the headings of the input's columns, in a file that also has the `reserved` ones."""
    # A pivot's analytes were brought to one unit, which is then nowhere else in the file.
    titled = zip(table.columns, titles(table), strict=True)
    return free_names([title if c.part == "result" else c.name for c, title in titled], reserved)


def free_names(names: list[str], reserved: Iterable[str]) -> list[str]:
    """Return `names`, with any that our own columns need moved aside."""
    ours = {name.casefold() for name in reserved}
    taken = ours | {name.casefold() for name in names}
    result = []
    for name in names:
        if name.casefold() in ours:
            while name.casefold() in taken:
                name += "_input"
            taken.add(name.casefold())
        result.append(name)
    return result


def clustered_rows(analysis: Analysis) -> pa.Table:
    rows = analysis.get(stages.selection).rows
    clustering = analysis.get(stages.clustering)
    results = _placed(clustering, rows)
    results["cluster_name"] = _named(analysis, clustering.labels, rows)
    results["remark"] = pd.Series(remarks(analysis), dtype="str")
    return with_results(analysis.get(stages.table), results)


def _placed(placement: Placement, rows: np.ndarray) -> dict[str, pd.Series]:
    numbers = pd.Series(placement.numbers, rows, dtype="Int64")
    return {"cluster": numbers, "confidence": pd.Series(placement.confidence.round(3), rows)}


def _named(analysis: Analysis, labels: np.ndarray, rows: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(analysis.get(stages.bare_names), dtype="str").take(labels), rows)


def differences_csv(analysis: Analysis) -> bytes:
    return to_csv(analysis.get(stages.differences).table)


def survival_csv(analysis: Analysis) -> bytes:
    if not (curves := analysis.get(stages.survival_curves)):
        raise InputError(
            "survival.csv needs a follow-up time and its event. Name them with --survival."
        )
    return to_csv(curves.table)


def remarks(analysis: Analysis) -> np.ndarray:
    """Return, for every row of the table, why it has no cluster, or why its cluster is in doubt."""
    selection = analysis.get(stages.selection)
    result = selection.why_left_out(analysis.get(stages.table))
    result[selection.rows] = row_remarks(analysis.get(stages.clustering))
    for row, column in analysis.get(stages.outliers).items():
        result[selection.rows[row]] = far_out(column)
    return result


def assigned_rows(analysis: Analysis, **more: pd.Series) -> pa.Table:
    """Return every new row as given, with its cluster and why it is unusual."""
    assignment = analysis.get(stages.assignment)
    results = _placed(assignment, assignment.rows)
    results["unusual"] = pd.Series(assignment.unusual, dtype="str")
    results["cluster_name"] = _named(analysis, assignment.labels, assignment.rows)
    results["remark"] = pd.Series(row_remarks(assignment), assignment.rows, dtype="str")
    return with_results(assignment.table, results | more)


def assigned_csv(analysis: Analysis) -> bytes:
    return to_csv(assigned_rows(analysis))


def details_csv(analysis: Analysis) -> bytes:
    """Return the new rows with each cluster's probability and the place on the MDS map."""
    assignment = analysis.get(stages.assignment)
    columns = {f"probability_{i + 1}": p for i, p in enumerate(assignment.probabilities.T)}
    columns |= {f"mds_{i + 1}": x for i, x in enumerate(analysis.get(stages.new_positions).T)}
    more = {name: pd.Series(values.round(4), assignment.rows) for name, values in columns.items()}
    return to_csv(assigned_rows(analysis, **more))


def filled_rows(analysis: Analysis) -> pa.Table:
    """Return every row, cleaned, with the missing values of the rows and columns in use filled.

    A column's unit goes into its name, since the file may have had it in a row or in the cells.
    """
    table = analysis.get(stages.filled)
    worded = analysis.get(stages.unfillable).worded

    def texts(column: Column) -> pa.Array:
        if column.name in worded:
            return pc.if_else(worded[column.name], column.cells, column.texts())
        return column.texts()

    spelled = in_chunks(texts, table.columns, CELLS_PER_BLOCK // table.n_rows)
    return pa.table(list(spelled), titles(table))


def prepared_headings(analysis: Analysis) -> list[str]:
    """Return the headings of prepared.csv, which mark the columns whose values were changed."""
    table = analysis.get(stages.prepared)
    marked = {n: f"{n} (adjusted)" for n in analysis.get(stages.adjustment).changed_columns}
    plain = free_names(titles(table), marked.values())
    names = [marked.get(name, title) for name, title in zip(table.by_name, plain, strict=True)]
    clashing = clashing_in_sql(names)
    return [f"{i} {name}" if name in clashing else name for i, name in enumerate(names, 1)]


def clashing_in_sql(names: list[str]) -> set[str]:
    """Return the names that a database confuses: SQLite ignores case, and PostgreSQL long ends."""
    keys = [name.lower().encode()[:_LONGEST_SQL_NAME] for name in names]
    times = Counter(keys)
    return {name for name, key in zip(names, keys, strict=True) if times[key] > 1}


def prepared_csv(analysis: Analysis) -> bytes:
    """Return every row as it is profiled and typed: cleaned and adjusted, but not filled."""
    texts = [column.texts() for column in analysis.get(stages.prepared).columns]
    return to_csv(pa.table(texts, prepared_headings(analysis)))


def titles(table: Table) -> list[str]:
    """Return the names with their units, except where two would then be the same."""
    counts = Counter(column.title for column in table.columns)
    return [
        c.title if counts[c.title] == 1 and c.title not in table.by_name else c.name
        for c in table.columns
    ]


def map_rows(analysis: Analysis) -> pd.DataFrame:
    """Return the MDS position of each fitted row, and UMAP's if that was drawn."""
    rows = analysis.get(stages.main_map).rows
    labels = analysis.get(stages.clustering).labels[rows]
    names = analysis.get(stages.row_names)[rows]
    result = pd.DataFrame({"row": names, "cluster": labels + 1}, rows)
    layouts = {"mds": analysis.get(stages.main_map), "umap": analysis.peek(stages.umap_2d)}
    for prefix, layout in layouts.items():
        if layout:
            for axis, values in enumerate(layout.coordinates.T, 1):
                result[f"{prefix}_{axis}"] = pd.Series(values.round(6), layout.rows)
    return result.assign(cluster_name=_named(analysis, labels, rows))


def clusters_csv(analysis: Analysis) -> bytes:
    return to_csv(clustered_rows(analysis))


def filled_csv(analysis: Analysis) -> bytes:
    return to_csv(filled_rows(analysis))


def map_csv(analysis: Analysis) -> bytes:
    return to_csv(map_rows(analysis))


def proximity_csv(analysis: Analysis) -> bytes:
    """Return the proximity matrix of the rows that the forests were grown on."""
    forest = analysis.get(stages.forest)
    labels = pa.array(analysis.get(stages.row_names)[forest.fitted], pa.string())
    n_trees = forest.proximity.n_trees
    matrix = forest.proximity.dense()
    # Every cell is a count of trees over their number, so each is spelled only once.
    spelled = pa.array([f"{n / n_trees:.6g}" for n in range(n_trees + 1)])

    def blocks() -> Iterator[pa.Array]:
        yield pa.concat_arrays([pa.array(["row"]), labels])
        starts = range(0, len(labels), LEAST_BLOCK_ROWS)
        for start in progress.track("Writing the matrix", starts, len(starts)):
            rows = slice(start, start + LEAST_BLOCK_ROWS)
            counts = np.rint(matrix[rows].T.ravel() * n_trees).astype(int)
            yield pa.concat_arrays([labels[rows], spelled.take(counts)])

    return csv_of(blocks(), len(labels) + 1, quote_all=splits_cells(labels))


def new_row_names(assignment: Assignment, analysis: Analysis) -> np.ndarray:
    table = assignment.table
    ids = same_columns(analysis.get(stages.selection).named("id"), table).values()
    return names_of_rows(table, list(ids), np.arange(table.n_rows))


def assigned_listing(
    assignment: Assignment, row_names: np.ndarray, names: list[str]
) -> pd.DataFrame:
    """Return the new rows for reading on a page, with the flagged ones first."""
    in_each = [f"In {i + 1}" for i in range(len(names))]
    placed = pd.DataFrame(assignment.probabilities.round(2), assignment.rows, in_each)
    placed.insert(0, "Cluster", np.take(names, assignment.labels))
    listing = pd.DataFrame({"Row": row_names}).join(placed)
    listing.insert(2, "Unusual", assignment.unusual)
    if assignment.resting_on_fills.any():
        listing.insert(2, "Remark", pd.Series(row_remarks(assignment), assignment.rows))
    flagged_first = listing.sort_values("Unusual", key=lambda flags: flags == "", kind="stable")
    return flagged_first.head(MAX_LISTED)
