"""From the bytes of a file to a `Table`.

Text and workbooks become a `Grid`, in which `layout` finds the table. Every format then gives
one `Draft` for each column, and `columns` decides its kind and values.
"""

from rfviz.data.reading.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from rfviz.data.reading.reader import EXTENSIONS, load, read

__all__ = ["EXTENSIONS", "MAX_BYTES", "MAX_COLUMNS", "MAX_ROWS", "load", "read"]
