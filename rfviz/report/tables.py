"""The tables that users download, with their text kept as text."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz import progress
from rfviz.assigning import Assignment
from rfviz.data.matching import same_columns
from rfviz.data.selection import names_of_rows
from rfviz.data.table import Table
from rfviz.pipeline import Analysis, stages

CELLS_PER_BLOCK = 2_000_000
MAX_LISTED = 5_000
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A signed number in any spelling, or a lone dash, is harmless and must stay as it is.
_HARMLESS = r"(?i)^\s*[+\-]\s*([\d.,'\s%$€£]*(e[+\-]?\d+)?|inf(inity)?|-+)\s*$"


def with_results(table: Table, results: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Every input row as given, plus `results`, which are indexed by row position."""
    names = free_names([column.name for column in table.columns], results)
    given = {
        name: pd.array(column.cells, dtype="str")
        for name, column in zip(names, table.columns, strict=True)
    }
    return pd.DataFrame({**given, **results}, index=range(table.n_rows))


def free_names(names: list[str], reserved: Iterable[str]) -> list[str]:
    """`names`, with any that our own columns need moved aside."""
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


def clustered_rows(analysis: Analysis) -> pd.DataFrame:
    rows, clustering = analysis.get(stages.selection).rows, analysis.get(stages.clustering)
    results = {
        "cluster": pd.Series(clustering.numbers, rows, dtype="Int64"),
        "confidence": pd.Series(clustering.confidence.round(3), rows),
    }
    return with_results(analysis.get(stages.table), results)


def assigned_rows(assignment: Assignment) -> pd.DataFrame:
    rows = assignment.rows
    results = {
        "cluster": pd.Series(assignment.numbers, rows, dtype="Int64"),
        "confidence": pd.Series(assignment.confidence.round(3), rows),
        "unusual": pd.Series(assignment.unusual, dtype="str"),
    }
    return with_results(assignment.table, results)


def assigned_details(assignment: Assignment, positions: np.ndarray) -> pd.DataFrame:
    """As `assigned_rows`, with each cluster's probability and the place on the MDS map."""
    columns = {f"probability_{i + 1}": p for i, p in enumerate(assignment.probabilities.T)}
    columns |= {f"mds_{i + 1}": axis for i, axis in enumerate(positions.T)}
    extra = pd.DataFrame(columns, index=assignment.rows).round(4)
    basic = assigned_rows(assignment)
    basic.columns = free_names(list(basic.columns), columns)
    return basic.join(extra)


def filled_rows(analysis: Analysis) -> pd.DataFrame:
    """Every row, cleaned, with the gaps of the rows and columns in use filled.

    A column's unit goes into its name, since the file may have had it in a row or in the cells.
    """
    table, rows = analysis.get(stages.table), analysis.get(stages.selection).rows
    imputation = analysis.get(stages.imputation)
    position = {name: j for j, name in enumerate(imputation.observed.names)}
    columns = {}
    for column, title in zip(table.columns, titles(table), strict=True):
        cells = column.texts()
        if (j := position.get(column.name)) is not None:
            gaps, variable = imputation.observed.gaps[:, j], imputation.observed.variables[j]
            new = [variable.exact(value) for value in imputation.values[gaps, j].tolist()]
            mask = np.zeros(table.n_rows, dtype=bool)
            mask[rows[gaps]] = True
            cells = pc.replace_with_mask(cells, mask, pa.array(new, cells.type))
        columns[title] = pd.array(cells.fill_null(""), dtype="str")
    return pd.DataFrame(columns)


def titles(table: Table) -> list[str]:
    """The names with their units, except where two would then be the same."""
    counts = Counter(column.title for column in table.columns)
    return [
        c.title if counts[c.title] == 1 and c.title not in table.by_name else c.name
        for c in table.columns
    ]


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before text that a spreadsheet would run as a formula."""
    columns = [
        pa.array(cells, from_pandas=True).cast(pa.large_string()) for _, cells in frame.items()
    ]
    cells = pa.table(columns, names=[""] * len(columns))
    header = _as_text(pa.array(map(str, frame.columns), pa.large_string()))

    def rows() -> Iterator[Iterable[str]]:
        yield header
        # A block at a time, as one array: column by column, a wide table takes minutes.
        for block in cells.to_batches(max(1, CELLS_PER_BLOCK // len(columns))):
            yield from (
                _as_text(pa.concat_arrays(block.columns)).reshape(len(columns), -1).T.tolist()
            )

    return _csv(rows(), [pa.array(header), *columns])


def _as_text(cells: pa.Array) -> np.ndarray:
    cells = cells.fill_null("")
    risky = pc.and_not(*(pc.match_substring_regex(cells, p) for p in (_FORMULA, _HARMLESS)))
    safe = pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
    return safe.to_numpy(zero_copy_only=False)


def _csv(rows: Iterable[Iterable[str]], texts: list[pa.Array]) -> bytes:
    """Some spreadsheets also start a cell at a semicolon or tab, so those need quotes too."""
    splits = any(pc.any(pc.match_substring_regex(cells, "[;\t]")).as_py() for cells in texts)
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    csv.writer(output, quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL).writerows(rows)
    content = output.detach().getvalue()
    # Excel needs the mark to read µ or é; plain tools are spared it where they can be.
    return content if content.isascii() else codecs.BOM_UTF8 + content


def map_rows(analysis: Analysis) -> pd.DataFrame:
    """The MDS position of each row that the forests were grown on, and UMAP's if it was drawn."""
    layout = analysis.get(stages.mds)
    result = pd.DataFrame(
        {
            "row": analysis.get(stages.row_names)[layout.rows],
            "cluster": analysis.get(stages.clustering).numbers[layout.rows],
        },
        index=layout.rows,
    )
    for prefix, found in (("mds", layout), ("umap", analysis.peek(stages.umap_2d))):
        if found:
            for axis, values in enumerate(found.coordinates.T, 1):
                result[f"{prefix}_{axis}"] = pd.Series(values.round(6), found.rows)
    return result


def clusters_csv(analysis: Analysis) -> bytes:
    return to_csv(clustered_rows(analysis))


def filled_csv(analysis: Analysis) -> bytes:
    return to_csv(filled_rows(analysis))


def map_csv(analysis: Analysis) -> bytes:
    return to_csv(map_rows(analysis))


def proximity_csv(analysis: Analysis) -> bytes:
    """Among the rows that the forests were grown on."""
    forest = analysis.get(stages.forest)
    proximity, names = forest.proximity, analysis.get(stages.row_names)[forest.fitted]
    labels = _as_text(pa.array(names, pa.large_string()))
    # Every cell is a count of trees over their number, so each is spelled only once.
    n_trees = proximity.n_trees
    spelled = np.array([f"{n / n_trees:.6g}" for n in range(n_trees + 1)], dtype=object)
    pairs = zip(labels, proximity.dense(), strict=True)
    rows = (
        [label, *spelled[np.rint(row * n_trees).astype(int)]]
        for label, row in progress.track("Writing the matrix", pairs, len(labels))
    )
    return _csv(chain([["row", *labels]], rows), [pa.array(labels)])


def new_row_names(assignment: Assignment, analysis: Analysis) -> np.ndarray:
    table = assignment.table
    ids = same_columns(analysis.get(stages.selection).named("id"), table).values()
    return names_of_rows(table, list(ids), np.arange(table.n_rows))


def assigned_listing(
    assignment: Assignment, row_names: np.ndarray, names: list[str]
) -> pd.DataFrame:
    """For reading on a page: flagged rows first."""
    placed = pd.DataFrame(
        assignment.probabilities.round(2),
        assignment.rows,
        [f"In {i + 1}" for i in range(len(names))],
    )
    placed.insert(0, "Cluster", np.take(names, assignment.labels))
    listing = pd.DataFrame({"Row": row_names}).join(placed)
    listing.insert(2, "Unusual", assignment.unusual)
    flagged_first = listing.sort_values("Unusual", key=lambda flags: flags == "", kind="stable")
    return flagged_first.head(MAX_LISTED)
