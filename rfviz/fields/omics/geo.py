"""GEO's series matrix: lines that start with `!` describe the samples, which are in columns."""

import numpy as np
import pyarrow as pa

from rfviz.errors import InputError
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.table.reading.transposing import TransposePlan

TOOL = "GEO"
_BEGIN = "!series_matrix_table_begin"
_END = "!series_matrix_table_end"


def head(grid: Grid) -> HeaderLayout | None:
    header = grid.n_opening_with("!")
    if not header or _BEGIN not in grid.texts(slice(header), 0):
        return None
    end = len(grid) - (grid.row(len(grid) - 1)[0] == _END)
    if header + 1 >= end:
        raise InputError(
            "This GEO series matrix describes its samples but holds no values. They are in the "
            "series' supplementary files."
        )
    return HeaderLayout(header, header + 1, grid.row(header), end=end, tool=TOOL)


def turn(grid: Grid, header: int, end: int) -> TransposePlan | None:
    if not header or grid.row(header - 1)[0] != _BEGIN:
        return None
    samples = {j: name for j, name in enumerate(grid.row(header)) if j and name}
    facts: dict[str, list[list[str]]] = {}
    for line, *cells in map(grid.row, range(header)):
        for i, j in enumerate(samples if line.startswith("!Sample_") else ()):
            # Each cell names its own characteristic, and they need not line up.
            key, named, value = cells[j - 1].partition(": ")
            if not (named and "characteristics" in line):
                key = line[1:]
                value = cells[j - 1]
            if value:
                facts.setdefault(key, [[] for _ in samples])[i].append(value)
    annotations = [
        Draft(key, pa.array([" ".join(parts) or None for parts in values], pa.string()))
        for key, values in facts.items()
    ]
    return TransposePlan(TOOL, samples, np.arange(header + 1, end), annotations=annotations)
