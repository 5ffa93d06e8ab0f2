"""Tables to and from pandas."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rfviz.data.options import ReadOptions
from rfviz.data.reading import load, read
from rfviz.data.table import Column, Table


def from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    """Every row and column of a DataFrame, in order."""
    columns = []
    for label, series in frame.items():
        cells = pa.array(series.astype("str"), pa.string(), from_pandas=True)
        none = np.zeros(len(frame), np.int8)
        if pd.api.types.is_numeric_dtype(series):
            columns.append(Column(str(label), "number", cells, series.to_numpy(float), none))
        else:
            codes, levels = pd.factorize(series, sort=True)
            values = np.where(codes < 0, np.nan, codes)
            columns.append(
                Column(str(label), "category", cells, values, none, tuple(map(str, levels)))
            )
    return Table(name, tuple(columns), np.arange(len(frame)) + 1, ReadOptions())


def to_frame(table: Table) -> pd.DataFrame:
    """The understood values as a DataFrame."""
    return pd.DataFrame(
        {
            c.name: pd.Categorical.from_codes(np.nan_to_num(c.values, nan=-1).astype(int), c.levels)
            if c.levels
            else c.values
            for c in table.columns
        }
    )


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read a file into a DataFrame."""
    return to_frame(read(load(path), ReadOptions(**options)))
