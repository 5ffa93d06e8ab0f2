"""The layouts of particular tools. Each recogniser returns None for a file that is not its own."""

from collections.abc import Callable, Sequence

from rfviz.fields.omics import geo, matrix, maxquant
from rfviz.fields.survey import qualtrics, surveymonkey
from rfviz.fields.water.exports import esdat, usgs, wqp
from rfviz.table.options import Pivot
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.table.reading.transposing import TransposePlan
from rfviz.table.table import Column

# Where the header is, and what the rows around it hold.
HEADS: tuple[Callable[[Grid], HeaderLayout | None], ...] = (
    geo.head,
    usgs.head,
    qualtrics.head,
    surveymonkey.head,
    esdat.head,
)
# What its columns are, by their names, so also after a trip through R or SPSS.
COLUMNS: dict[str, Callable[[Sequence[Draft]], list[Draft] | None]] = {
    usgs.TOOL: usgs.columns,
    surveymonkey.TOOL: surveymonkey.columns,
    qualtrics.TOOL: qualtrics.columns,
}
# Which columns are samples, given the header's position and the end of the data.
TURNS: tuple[Callable[[Grid, int, int], TransposePlan | None], ...] = (
    geo.turn,
    maxquant.turn,
    matrix.turn,
)
# Which columns make a pivot.
PIVOTS: tuple[Callable[[Sequence[Column]], Pivot | None], ...] = (wqp.pivot,)
