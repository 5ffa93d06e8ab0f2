"""The tables that users download, with their text kept as text."""

import codecs
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz import progress
from rfviz.assigning import Assignment
from rfviz.data.features import Variable
from rfviz.data.matching import same_columns
from rfviz.data.selection import row_names
from rfviz.data.table import Table
from rfviz.pipeline import Analysis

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
    rows, clustering = analysis.get("selection").rows, analysis.get("clustering")
    results = {
        "cluster": pd.Series(clustering.numbers, rows, dtype="Int64"),
        "confidence": pd.Series(clustering.confidence.round(3), rows),
    }
    return with_results(analysis.get("table"), results)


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
    """Every row, cleaned, with the gaps of the rows and columns in use filled."""
    table, rows = analysis.get("table"), analysis.get("selection").rows
    imputation = analysis.get("imputation")
    position = {name: j for j, name in enumerate(imputation.observed.names)}
    columns = {}
    for column in table.columns:
        cells = column.texts()
        if (j := position.get(column.name)) is not None:
            gaps, variable = imputation.observed.gaps[:, j], imputation.observed.variables[j]
            new = [_exact(variable, value) for value in imputation.values[gaps, j].tolist()]
            mask = np.zeros(table.n_rows, dtype=bool)
            mask[rows[gaps]] = True
            cells = pc.replace_with_mask(cells, mask, pa.array(new, cells.type))
        columns[column.name] = pd.array(cells.fill_null(""), dtype="str")
    return pd.DataFrame(columns)


def _exact(variable: Variable, value: float) -> str:
    if variable.levels or variable.is_date or variable.censored_text(value):
        return variable.show(value)
    return repr(float(value) + 0.0).removesuffix(".0")


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before text that a spreadsheet would run as a formula.

    Put together in Arrow, a block of cells at a time: pandas takes minutes on a wide table.
    """
    columns = [
        pa.array(series, from_pandas=True).cast(pa.large_string()) for _, series in frame.items()
    ]
    parts = [_lines(pa.array(map(str, frame.columns), pa.large_string()), len(columns))]
    step = max(1, CELLS_PER_BLOCK // len(columns))
    for start in range(0, len(frame), step):
        cells = pa.concat_arrays([_whole(column.slice(start, step)) for column in columns])
        by_row = np.arange(len(cells)).reshape(len(columns), -1).T.ravel()
        parts.append(_lines(cells.take(by_row), len(columns)))
    # Excel needs the mark to read µ or é; plain tools are spared it where they can be.
    mark = b"" if all(part.isascii() for part in parts) else codecs.BOM_UTF8
    return b"".join([mark, *parts])


def _whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _lines(cells: pa.Array, per_line: int) -> bytes:
    cells = _fields(cells)
    starts = np.arange(0, len(cells) + 1, per_line)
    lines = pc.binary_join(
        pa.LargeListArray.from_arrays(starts, cells), pa.scalar(",", pa.large_string())
    )
    return "\r\n".join([*lines.to_pylist(), ""]).encode()


def _fields(cells: pa.Array) -> pa.Array:
    """Made harmless, then quoted where they need it."""
    cells = cells.fill_null("")
    risky = pc.and_not(*(pc.match_substring_regex(cells, p) for p in (_FORMULA, _HARMLESS)))
    cells = pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
    # A semicolon or tab is quoted too: where it is the separator, it would start a new cell.
    special = pc.match_substring_regex(cells, '[",;\t\r\n]')
    doubled = pc.replace_substring(cells.filter(special), '"', '""')
    quoted = pc.replace_substring_regex(doubled, "(?s)^(.*)$", r'"\1"', max_replacements=1)
    return pc.replace_with_mask(cells, special, quoted)


def map_rows(analysis: Analysis) -> pd.DataFrame:
    """The MDS position of each row that the forests were grown on, and UMAP's if it was drawn."""
    layout = analysis.get("mds")
    result = pd.DataFrame(
        {
            "row": analysis.get("row_names")[layout.rows],
            "cluster": analysis.get("clustering").numbers[layout.rows],
        },
        index=layout.rows,
    )
    for prefix, found in (("mds", layout), ("umap", analysis.peek("umap_2d"))):
        if found:
            for axis, values in enumerate(found.coordinates.T, 1):
                result[f"{prefix}_{axis}"] = pd.Series(values.round(6), found.rows)
    return result


def proximity_csv(analysis: Analysis) -> bytes:
    """Among the rows that the forests were grown on, written a block at a time."""
    forest = analysis.get("forest")
    proximity, names = forest.proximity, analysis.get("row_names")[forest.fitted]
    header = to_csv(pd.DataFrame(columns=["row", *names]))
    # Every cell is a count of trees over their number, so each is spelled only once.
    spelled = np.array(
        [f"{n / proximity.n_trees:.6g}" for n in range(proximity.n_trees + 1)], dtype=object
    )
    matrix, lines = proximity.dense(), [header]
    labels = _fields(pa.array(names, pa.large_string())).to_pylist()
    for label, row in progress.track(
        "Writing the matrix", zip(labels, matrix, strict=True), len(names)
    ):
        cells = ",".join(spelled[np.rint(row * proximity.n_trees).astype(int)])
        lines.append(f"{label},{cells}\r\n".encode())
    return b"".join(lines)


def new_row_names(assignment: Assignment, analysis: Analysis) -> np.ndarray:
    table = assignment.table
    ids = same_columns(analysis.get("selection").named("id"), table).values()
    return row_names(table, list(ids), np.arange(table.n_rows))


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
    return listing.sort_values("Unusual", key=lambda flags: flags == "", kind="stable").head(
        MAX_LISTED
    )
