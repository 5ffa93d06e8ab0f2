"""What stands over a table's data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rfviz.table.reading.codebook import Entry


@dataclass(frozen=True)
class Head:
    """Positions are in a grid without empty rows. The sequences go by column, and may be short."""

    header: int | None
    start: int  # the first row of data
    names: Sequence[str]
    labels: Sequence[str] = ()
    units: Sequence[str] = ()
    limits: Sequence[str] = ()
    end: int | None = None  # after the last row of data, if the layout marks it
    entries: Mapping[str, Entry] = field(default_factory=dict)  # by name, here or after a pivot
    tool: str = ""
    note: str = ""  # what was made of the rows around the header
