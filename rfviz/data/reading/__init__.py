"""From the bytes of a file to a `Table`."""

import io
from pathlib import Path

import pandas as pd

from rfviz.data.options import ReadOptions
from rfviz.data.reading.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from rfviz.data.table import Source, Table
from rfviz.errors import InputError

__all__ = ["EXTENSIONS", "MAX_BYTES", "MAX_COLUMNS", "MAX_ROWS", "load", "read"]

EXTENSIONS = ("csv", "tsv", "txt", "xlsx", "xls", "ods", "parquet", "sav", "dta")


def load(path: str | Path) -> Source:
    """The file at `path`."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    return Source(path.name, path.read_bytes())


def read(source: Source, options: ReadOptions = ReadOptions()) -> Table:  # noqa: B008
    """The table in a file."""
    from rfviz.data.frames import from_frame

    try:
        return from_frame(pd.read_csv(io.BytesIO(source.content)), source.name)
    except ValueError as error:
        raise InputError(f"{source.name} could not be read as a table.") from error
