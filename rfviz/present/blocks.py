"""What a section is made of. The report, the deck, the workbook and the pages each draw these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from rfviz.present.figures.typing import Line
from rfviz.present.sheets import Heading, SheetWriter


@dataclass(frozen=True)
class Text:
    """A paragraph. Any of its three parts may be empty."""

    words: str = ""
    lead: str = ""  # in bold, before them
    aside: str = ""  # in grey, after them
    look: Literal["plain", "quiet", "typed", "doubt", "bullet", "heading", "code"] = "plain"


def quiet(*sentences: str) -> Text:
    """Return a caption of those sentences that are not empty."""
    return Text(" ".join(filter(None, sentences)), look="quiet")


def heading(words: str, aside: str = "") -> Text:
    return Text(words, aside=aside, look="heading")


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # its index is not shown
    most: int | None = None  # rows, in the report
    look: str = ""  # a class of the report's style sheet
    clusters: Literal["", "rows", "columns"] = ""  # where they stand, to be given their colours
    shades: Sequence[Sequence[str]] = ()  # on a slide, the colour of each cell

    @classmethod
    def by_cluster(cls, frame: pd.DataFrame) -> "Table":
        """Return a table whose index names the clusters."""
        return cls(frame.rename_axis("Cluster").reset_index(), clusters="rows")


@dataclass(frozen=True, eq=False)
class Chart:
    """A Plotly figure, for the report and the pages."""

    figure: go.Figure | dict[str, Any]


@dataclass(frozen=True)
class Bars:
    """A bar chart that PowerPoint can edit, for the deck."""

    title: str
    categories: Sequence[str]
    series: dict[str, list[float]]
    colours: Sequence[str] = ()  # by series if there are several, or by bar; else the clusters'
    number_format: str = "0%"


@dataclass(frozen=True, eq=False)
class Plot:
    """Dots or lines by cluster that PowerPoint can edit, for the deck."""

    series: dict[str, np.ndarray]  # (n_points, 2)
    axes: tuple[str, str] | None = None  # with their titles, it is of lines from 0 to 100%
    ticks: np.ndarray | None = None
    counts: np.ndarray | None = None  # (n_series, n_ticks), which stand under the ticks


@dataclass(frozen=True, eq=False)
class Shades:
    """A heatmap of normal scores, whose columns are sorted by cluster, for the deck."""

    scores: np.ndarray
    rows: Sequence[str]
    labels: np.ndarray
    names: Sequence[str]


@dataclass(frozen=True)
class Tree:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Worksheet:
    """Cells that are written one by one, for the workbook."""

    write: Callable[[SheetWriter, str], object]  # takes the sheet's name
    waits: bool = False  # for the stability, so that the other sheets are written first

    @classmethod
    def of(
        cls, headings: Sequence[Heading], rows: Sequence[Sequence[Any]], **look: Any
    ) -> "Worksheet":
        return cls(lambda writer, name: writer.sheet(name, headings, rows, **look))


Block = (
    Text | Table | Chart | Bars | Plot | Shades | Tree | Worksheet | Markup
)  # the last is for the report


@dataclass(frozen=True)
class Part:
    """Blocks under one title: a slide, a sheet, or a stretch of the report or of a page."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
    accent: str = ""  # a colour
    # "together" is kept on one printed page, and "loose" may run over several.
    look: Literal["together", "loose", "finding", "card", "methods"] = "together"
    notes: Sequence[str] = ()  # for the speaker, on a slide

    def the_one(self, *kinds: type) -> Block | None:
        """Return the block of these kinds, if there is one. A slide or a sheet holds no more."""
        blocks = [block for block in self.blocks if isinstance(block, kinds)]
        if len(blocks) > 1:
            raise ValueError(f"“{self.title}” needs a part for each of its tables and pictures")
        return blocks[0] if blocks else None
