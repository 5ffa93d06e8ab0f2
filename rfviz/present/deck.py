"""The PowerPoint deck: a slide for each part, whose title is its finding.

Charts, tables and shapes are PowerPoint's own, so they can be edited.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_MARK
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Inches, Pt

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions
from rfviz.present.blocks import Bars, Part, Table, Text, Tree
from rfviz.present.document import Document
from rfviz.present.figures.style import INK, OTHERS, PLAIN, colour, colours
from rfviz.present.sections import parts

QUIET = "#5C6873"
_ACCENT = "#0B6E8A"
# In inches.
SLIDE_WIDTH = 13.333
SLIDE_HEIGHT = 7.5
MARGIN = 0.6
TOP = 1.65  # of the body, under the titles
HEIGHT = 5.35  # of the body
TEXT_WIDTH = 5.5
TREE_WIDTH = 9.3
FULL_WIDTH = SLIDE_WIDTH - 2 * MARGIN
_RIGHT_HALF = MARGIN + TEXT_WIDTH + 0.3


def deck_pptx(analysis: Analysis) -> bytes:
    document = Document(analysis, "deck")
    deck = Presentation()
    deck.slide_width = Inches(SLIDE_WIDTH)
    deck.slide_height = Inches(SLIDE_HEIGHT)
    deck.core_properties.title = _clean(document.title)[:250]
    for field in ("author", "last_modified_by", "comments"):  # the library's template fills these
        setattr(deck.core_properties, field, "")
    first, *rest = parts(document)
    for part in (_introduced(first, analysis.settings.report), *rest):
        _draw(deck.slides.add_slide(deck.slide_layouts.get_by_name("Title Only")), part)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _introduced(first: Part, options: ReportOptions) -> Part:
    """Return the first slide under the analyst's own title and summary, if there are any."""
    typed = [Text(line) for line in options.summary.splitlines() if line.strip()]
    if options.title:
        subtitle = f"{first.title.removesuffix('.')} · {first.subtitle}"
        first = replace(first, title=options.title, subtitle=subtitle)
    return replace(first, blocks=[*typed, *first.blocks])


def _draw(slide: Any, part: Part) -> None:
    """Draw the part's text, and beside it the one picture or table."""
    _titles(slide, part)
    lines = [(b.lead, b.words or b.aside) for b in part.blocks if isinstance(b, Text)]
    match part.the_one(Bars, Tree, Table):
        case Bars() as bars:
            _paragraphs(slide, lines)
            _bars(slide, bars)
        case Tree() as tree:
            _tree(slide, tree)
            _paragraphs(slide, lines, SLIDE_WIDTH - TREE_WIDTH - MARGIN, TREE_WIDTH)
        case Table() as table:
            _table(slide, table, _RIGHT_HALF if lines else MARGIN)
            if lines:
                _paragraphs(slide, lines)
        case None:
            _paragraphs(slide, lines, FULL_WIDTH)


def _clean(words: str) -> str:
    """Replace the control characters, which XML cannot hold."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", words)


def _defused(words: str) -> str:
    """Return text for a chart's worksheet, whose writer would make formulas or links of some."""
    return _clean(re.sub(r"^(?=[={]|\w+://|mailto:|(in|ex)ternal:)", "\u2060", words[:90]))


def _style(font: Any, size: float, shade: str, bold: bool = False) -> None:
    font.size = Pt(size)
    font.bold = bold
    font.color.rgb = RGBColor.from_string(shade[1:])


def _write(paragraph: Any, words: str, size: float, shade: str, bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text = _clean(words)
    _style(run.font, size, shade, bold)


def _fill(shape: Any, shade: str) -> None:
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor.from_string(shade[1:])


def _text_box(slide: Any, *box: float) -> Any:
    """Add a frame for wrapped text. A `box` is the left, top, width and height."""
    frame = slide.shapes.add_textbox(*map(Inches, box)).text_frame
    frame.word_wrap = True
    return frame


def _flat_shape(slide: Any, kind: MSO_SHAPE, shade: str, *box: float) -> None:
    shape = slide.shapes.add_shape(kind, *map(Inches, box))
    _fill(shape, shade)
    shape.line.fill.background()
    shape.shadow.inherit = False


def _titles(slide: Any, part: Part) -> None:
    title = part.title.removesuffix(".")
    shape = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = map(Inches, (MARGIN, 0.25, FULL_WIDTH, 0.85))
    shape.text = _clean(title)
    paragraph = shape.text_frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.LEFT
    _style(paragraph.font, 26 if len(title) < 58 else 22 if len(title) < 150 else 16, INK, True)
    line = _text_box(slide, MARGIN, 1.1, FULL_WIDTH, 0.4)
    line.text = _clean(part.subtitle)
    _style(line.paragraphs[0].font, 15 if len(part.subtitle) < 120 else 12, QUIET)
    _flat_shape(slide, MSO_SHAPE.RECTANGLE, part.accent or _ACCENT, 0, 0, 0.2, SLIDE_HEIGHT)


def _paragraphs(
    slide: Any, lines: Sequence[tuple[str, str]], width: float = TEXT_WIDTH, left: float = MARGIN
) -> None:
    """Write each bold lead and the words under it, in the largest type that fits."""

    def height(size: int) -> float:
        per_line = width * 72 / (0.52 * size)  # a character is about half as wide as it is tall
        n_lines = sum(np.ceil(len(words) / per_line) for line in lines for words in line)
        return (1.2 * n_lines + 0.6 * len(lines)) * size / 72

    size = next((size for size in range(18, 8, -1) if height(size) <= HEIGHT), 8)
    frame = _text_box(slide, left, TOP, width, HEIGHT)
    runs = [(line, j) for line in lines for j in range(2) if line[j]]
    for i, ((lead, words), is_body) in enumerate(runs):
        paragraph = frame.add_paragraph() if i else frame.paragraphs[0]
        paragraph.space_after = Pt(0.6 * size if is_body or not words else 0)
        shade = QUIET if lead and is_body else INK
        _write(paragraph, words if is_body else lead, size, shade, bold=not is_body)


def _bars(slide: Any, block: Bars) -> None:
    data = CategoryChartData(block.number_format)
    data.categories = [_defused(category) for category in block.categories]
    for name, values in block.series.items():
        data.add_series(name, [None if np.isnan(value) else value for value in values])
    box = map(Inches, (_RIGHT_HALF, TOP, SLIDE_WIDTH - _RIGHT_HALF - MARGIN, HEIGHT))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data).chart
    _style(chart.font, 13 if len(block.categories) < 9 else 10, INK)
    chart.chart_title.text_frame.text = block.title
    _style(chart.chart_title.text_frame.paragraphs[0].runs[0].font, 15, QUIET)
    chart.has_legend = len(block.series) > 1
    if chart.has_legend:
        chart.legend.position = XL_LEGEND_POSITION.BOTTOM
        chart.legend.include_in_layout = False
    chart.category_axis.reverse_order = True
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    if not any(value < 0 for values in block.series.values() for value in values):
        chart.value_axis.minimum_scale = 0
    plot = chart.plots[0]
    plot.gap_width = 60
    plot.has_data_labels = True
    plot.data_labels.show_value = True
    coloured = plot.series if chart.has_legend else plot.series[0].points
    for part, shade in zip(coloured, block.colours or colours(len(coloured)), strict=True):
        _fill(part.format, shade)
    # PowerPoint draws negative bars white unless told otherwise, for a series and for each point.
    for series in plot.series:
        series.invert_if_negative = False
        for position in series._element.xpath("c:dPt/c:idx"):  # python-pptx has no call for points
            position.addnext(position.makeelement(qn("c:invertIfNegative"), {"val": "0"}))


def _table(slide: Any, block: Table, left: float) -> None:
    """Draw a table whose first row and first column name the others."""
    rows = [list(block.frame.columns), *block.frame.astype(str).to_numpy().tolist()]
    n_columns = len(rows[0])
    headings = colours(n_columns - 1) if block.clusters == "columns" else [QUIET] * (n_columns - 1)
    shades = [["#FFFFFF", *headings], *(block.shades or [[PLAIN] * n_columns] * len(block.frame))]
    width = SLIDE_WIDTH - left - MARGIN
    first = min(3.6, width / 3)
    size = 13 if n_columns <= 5 and len(rows) <= 11 else 11 if n_columns <= 8 else 8
    box = map(Inches, (left, TOP, width, min(HEIGHT, 0.42 * len(rows) + 0.3)))
    table = slide.shapes.add_table(len(rows), n_columns, *box).table
    for j, column in enumerate(table.columns):
        column.width = Inches((width - first) / (n_columns - 1) if j else first)
    for i, j in np.ndindex(len(rows), n_columns):
        cell = table.cell(i, j)
        cell.vertical_anchor = MSO_ANCHOR.MIDDLE
        cell.margin_top = cell.margin_bottom = Inches(0.02)
        paragraph = cell.text_frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.CENTER if j else PP_ALIGN.LEFT
        is_name = i == 0 and j > 0
        _write(paragraph, rows[i][j], size, "#FFFFFF" if is_name else INK, bold=is_name)
        _fill(cell, shades[i][j])


def _tree(slide: Any, tree: Tree) -> None:
    step = min(0.42, (HEIGHT + 0.2) / len(tree.lines))
    indent = 0.26
    size = min(16, int(step * 58))
    for i, line in enumerate(tree.lines):
        x, y = MARGIN + 0.15 + indent * line.depth, TOP + step * (i + 0.5)
        if line.parent is not None:
            above = TOP + step * (line.parent + 0.5) + 0.03
            for ends in ((x - indent, above, x - indent, y), (x - indent, y, x, y)):
                link = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Inches, ends))
                link.line.color.rgb = RGBColor.from_string(OTHERS[1:])
                link.line.width = Pt(1)
                link.shadow.inherit = False
        side = 0.08 if line.cluster is None else min(0.18, 0.8 * step)
        kind = MSO_SHAPE.OVAL if line.cluster is None else MSO_SHAPE.RECTANGLE
        shade = QUIET if line.cluster is None else colour(line.cluster)
        _flat_shape(slide, kind, shade, x - side / 2, y - side / 2, side, side)
        frame = _text_box(slide, x + 0.06, y - step / 2, TREE_WIDTH - x, step)
        frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        frame.margin_top = frame.margin_bottom = 0
        _write(frame.paragraphs[0], line.answer and f"{line.answer}: ", size, QUIET)
        _write(frame.paragraphs[0], line.words[:90], size, INK, bold=line.cluster is None)
