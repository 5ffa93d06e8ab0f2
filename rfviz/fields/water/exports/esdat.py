"""ESdat's table: analytes, units and limits at the top; the first columns are named lower down."""

import re

import numpy as np

from rfviz.table.reading.grid import Grid
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.table.reading.numbers import parse_cell
from rfviz.table.reading.row_types import LIMIT_LABEL
from rfviz.table.reading.units import is_unit

TOOL = "ESdat"
_MOST_ROWS_ABOVE = 40  # there is one for each guideline
_SUMMARY = re.compile(r"statistic(s|al summary)|(number|count) of results|env\w* st\w+.*", re.I)


def head(grid: Grid) -> HeaderLayout | None:
    filled = grid.places[: _MOST_ROWS_ABOVE + 1] > 0
    for row in range(2, len(filled) - 1):
        n_first = int(filled[row].argmin())
        opens_data = n_first and not filled[row, n_first:].any() and filled[row + 1, n_first:].any()
        if opens_data and (layout := _above(grid, row, n_first)):
            return layout
    return None


def _above(grid: Grid, row: int, n_first: int) -> HeaderLayout | None:
    """Return the layout if `row` names the first columns, and analytes and units top the rest."""
    firsts = grid.row(row)[:n_first]
    above = [grid.row(i) for i in range(row)]
    if any(parse_cell(name).is_number for name in firsts):
        return None
    n_units = [sum(map(is_unit, cells[n_first:])) for cells in above]
    units = int(np.argmax(n_units))
    if not units or n_units[units] < max(1, sum(map(bool, above[units - 1][n_first:])) / 2):
        return None
    names = above[units - 1]
    if any(names[: n_first - 1]) or (n_first == 1 and names[0]):
        return None  # an ordinary header, and a sample without results
    limits = next((c for c in above[units:] if any(map(LIMIT_LABEL.fullmatch, c[:n_first]))), [])
    openings = grid.texts(slice(row, None), 0)
    return HeaderLayout(
        units - 1,
        row + 1,
        [*firsts, *names[n_first:]],
        units=[""] * n_first + above[units][n_first:],
        limits=[""] * n_first + limits[n_first:],
        end=next((row + i for i, cell in enumerate(openings) if _SUMMARY.fullmatch(cell)), None),
        tool=TOOL,
        note="Units and detection limits were taken from the rows above the data. Any guideline "
        "values there were left out.",
    )
