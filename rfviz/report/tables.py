"""The tables that users download, with their text kept as text."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.data.features import Variable
from rfviz.data.table import Table
from rfviz.pipeline import Analysis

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
        "cluster": pd.Series(clustering.labels + 1, rows, dtype="Int64"),
        "confidence": pd.Series(clustering.confidence.round(3), rows),
    }
    return with_results(analysis.get("table"), results)


def filled_rows(analysis: Analysis) -> pd.DataFrame:
    """Every row, cleaned, with the gaps of the rows and columns in use filled."""
    table, rows = analysis.get("table"), analysis.get("selection").rows
    imputation = analysis.get("imputation")
    position = {name: j for j, name in enumerate(imputation.observed.names)}
    columns = {}
    for column in table.columns:
        cells = np.array(column.shown(np.arange(table.n_rows)), dtype=object)
        if (j := position.get(column.name)) is not None:
            gaps, variable = imputation.observed.gaps[:, j], imputation.observed.variables[j]
            cells[rows[gaps]] = [_exact(variable, value) for value in imputation.values[gaps, j]]
        columns[column.name] = pd.array(cells, dtype="str")
    return pd.DataFrame(columns)


def _exact(variable: Variable, value: float) -> str:
    if variable.levels or variable.is_date or variable.censored_text(value):
        return variable.show(value)
    return repr(float(value) + 0.0).removesuffix(".0")


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before text that a spreadsheet would run as a formula."""
    safe = {
        j: _defused(column) if pd.api.types.is_string_dtype(column) else column.array
        for j, (_, column) in enumerate(frame.items())
    }
    header = _defused(frame.columns.astype("str")).tolist()
    content = pd.DataFrame(safe).to_csv(index=False, header=header, lineterminator="\r\n")
    # Excel needs the mark to read µ or é; plain tools are spared it where they can be.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig")


def _defused(cells: pd.Series | pd.Index) -> pd.api.extensions.ExtensionArray:
    strings = pa.array(cells, type=pa.large_string(), from_pandas=True)
    risky = pc.match_substring_regex(strings, _FORMULA)
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(strings, _HARMLESS))
        strings = pc.if_else(risky, pc.utf8_replace_slice(strings, 0, 0, "'"), strings)
    return pd.array(strings, dtype="str")
