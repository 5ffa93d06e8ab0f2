"""From the bytes of a file to a `Table`.

Text and workbooks become a `Grid`, in which `layout` finds the table, with the help of the
recognisers of known exports. Every format then gives one `Draft` for each column, and `columns`
decides its kind and values. Start at `reader.read`, which has the steps in order.
"""

from rfviz.table.reading.formats import EXTENSIONS, read_codebook
from rfviz.table.reading.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from rfviz.table.reading.reader import load, read

__all__ = ["EXTENSIONS", "MAX_BYTES", "MAX_COLUMNS", "MAX_ROWS", "load", "read", "read_codebook"]
