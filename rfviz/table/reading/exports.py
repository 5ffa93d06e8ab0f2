"""The layouts of particular tools. Each recogniser returns None for a file that is not its own."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from itertools import chain
from typing import TypeVar

from rfviz.fields import FIELDS
from rfviz.table.options import Pivot
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.table.reading.transposing import TransposePlan
from rfviz.table.table import Column

T = TypeVar("T")


@dataclass(frozen=True)
class Exports:
    """The recognisers of one field."""

    # Where the header is, and what the rows around it hold.
    headers: Sequence[Callable[[Grid], HeaderLayout | None]] = ()
    # With the tool's name: what its columns are, by their names, so also after a trip through R.
    columns: Sequence[tuple[str, Callable[[Sequence[Draft]], list[Draft] | None]]] = ()
    # Which columns are samples, given the header's position and the end of the data.
    transposes: Sequence[Callable[[Grid, int, int], TransposePlan | None]] = ()
    # Which columns make a pivot.
    pivots: Sequence[Callable[[Sequence[Column]], Pivot | None]] = ()


def known() -> Exports:
    """Return the recognisers of all the fields."""
    each = (astuple(field.rules.exports) for field in FIELDS)
    return Exports(*(tuple(chain(*kind)) for kind in zip(*each, strict=True)))


def first_answer(recognisers: Sequence[Callable[..., T | None]], *arguments: object) -> T | None:
    """Return the answer of the first recogniser that knows the file."""
    return next(filter(None, (recognise(*arguments) for recognise in recognisers)), None)
