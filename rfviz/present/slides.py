"""Drawing on slides. Charts, tables and shapes are PowerPoint's own, so they can be edited."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_MARK
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Inches, Pt

from rfviz.present.blocks import Bars, Table
from rfviz.present.figures.style import INK, colour
from rfviz.present.figures.typing import Line

QUIET = "#5C6873"
OTHERS = "#B8C0C8"
PLAIN = "#F6F8FA"
_ACCENT = "#0B6E8A"
# In inches.
WIDTH = 13.333
MARGIN = 0.6
TOP = 1.65
HEIGHT = 5.35
TEXT_WIDTH = 5.5
FULL_WIDTH = WIDTH - 2 * MARGIN
_RIGHT_HALF = MARGIN + TEXT_WIDTH + 0.3

Run = tuple[str, str]  # (a bold line, the plain text under it); either may be empty


def clean(words: str) -> str:
    """XML cannot hold control characters."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", words)


def _cell(words: str) -> str:
    """A chart's data is a worksheet, whose writer would take these for formulas or links."""
    return clean(re.sub(r"^(?=[={]|\w+://|mailto:|(in|ex)ternal:)", "\u2060", words[:90]))


def _style(font: Any, size: float, shade: str, bold: bool = False) -> None:
    font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor.from_string(shade[1:])


def new_slide(deck: Any, title: str, subtitle: str, accent: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Title Only"))
    heading, width = slide.shapes.title, Inches(WIDTH - 2 * MARGIN)
    heading.left, heading.top = Inches(MARGIN), Inches(0.25)
    heading.width, heading.height = width, Inches(0.85)
    heading.text = clean(title)
    heading.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    _style(
        heading.text_frame.paragraphs[0].font,
        26 if len(title) < 58 else 22 if len(title) < 150 else 16,
        INK,
        bold=True,
    )
    line = slide.shapes.add_textbox(Inches(MARGIN), Inches(1.1), width, Inches(0.4)).text_frame
    line.word_wrap, line.text = True, clean(subtitle)
    _style(line.paragraphs[0].font, 15 if len(subtitle) < 120 else 12, QUIET)
    band = slide.shapes.add_shape(1, 0, 0, Inches(0.2), deck.slide_height)
    _fill(band, accent or _ACCENT)
    band.line.fill.background()
    band.shadow.inherit = False
    return slide


def paragraphs(
    slide: Any, lines: Sequence[Run], width: float = TEXT_WIDTH, left: float = MARGIN
) -> None:
    """In the largest type that fits, taking a character to be half as wide as it is tall."""

    def height(size: int) -> float:
        per_line = width * 72 / (0.52 * size)
        n_lines = sum(np.ceil(len(words) / per_line) for line in lines for words in line)
        return (1.2 * n_lines + 0.6 * len(lines)) * size / 72

    size = next((size for size in range(18, 8, -1) if height(size) <= HEIGHT), 8)
    frame = slide.shapes.add_textbox(*map(Inches, (left, TOP, width, HEIGHT))).text_frame
    frame.word_wrap = True
    parts = [
        (words, i == 0, i == 1 or not line[1], all(line))
        for line in lines
        for i, words in enumerate(line)
        if words
    ]
    for i, (words, bold, last, paired) in enumerate(parts):
        paragraph = frame.add_paragraph() if i else frame.paragraphs[0]
        paragraph.space_after = Pt(0.6 * size * last)
        run = paragraph.add_run()
        run.text = clean(words)
        _style(run.font, size, QUIET if paired and not bold else INK, bold)


def bars(slide: Any, block: Bars) -> None:
    series = block.series
    data = CategoryChartData(block.number_format)
    data.categories = [_cell(category) for category in block.categories]
    for name, values in series.items():
        data.add_series(name, [None if np.isnan(value) else value for value in values])
    box = map(Inches, (_RIGHT_HALF, TOP, WIDTH - _RIGHT_HALF - MARGIN, HEIGHT))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data).chart
    _style(chart.font, 13 if len(block.categories) < 9 else 10, INK)
    chart.chart_title.text_frame.text = block.title
    _style(chart.chart_title.text_frame.paragraphs[0].runs[0].font, 15, QUIET)
    chart.has_legend = len(series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    chart.category_axis.reverse_order, chart.category_axis.major_tick_mark = True, XL_TICK_MARK.NONE
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    if not any(value < 0 for values in series.values() for value in values):
        chart.value_axis.minimum_scale = 0
    plot = chart.plots[0]
    plot.gap_width, plot.has_data_labels = 60, True
    plot.data_labels.show_value = True
    coloured = plot.series if len(series) > 1 else plot.series[0].points
    for part, shade in zip(coloured, block.colours, strict=True):
        _fill(part.format, shade)
    _keep_negative_bars_filled(plot)


def _keep_negative_bars_filled(plot: Any) -> None:
    """PowerPoint draws them white unless told otherwise, for the series and for each point."""
    for series in plot.series:
        series.invert_if_negative = False
        for position in series._element.xpath("c:dPt/c:idx"):  # python-pptx has no call for points
            position.addnext(position.makeelement(qn("c:invertIfNegative"), {"val": "0"}))


def _fill(shape: Any, shade: str) -> None:
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor.from_string(shade[1:])


def grid(slide: Any, block: Table, *, beside_text: bool) -> None:
    """Draw a table whose first row and first column name the others."""
    rows = [list(block.frame.columns), *block.frame.astype(str).to_numpy().tolist()]
    n_columns = len(rows[0])
    shades = [["#FFFFFF"], *(block.shades or [[PLAIN] * n_columns] * len(block.frame))]
    left = _RIGHT_HALF if beside_text else MARGIN
    width = WIDTH - left - MARGIN
    first = min(3.6, width / 3)
    size = 13 if n_columns <= 5 and len(rows) <= 11 else 11 if n_columns <= 8 else 8
    box = map(Inches, (left, TOP, width, min(HEIGHT, 0.42 * len(rows) + 0.3)))
    table = slide.shapes.add_table(len(rows), n_columns, *box).table
    for j, column in enumerate(table.columns):
        column.width = Inches((width - first) / (n_columns - 1) if j else first)
    for i, row in enumerate(rows):
        for j, words in enumerate(row):
            cell, is_name = table.cell(i, j), i == 0 and j > 0
            cell.vertical_anchor, paragraph = MSO_ANCHOR.MIDDLE, cell.text_frame.paragraphs[0]
            cell.margin_top = cell.margin_bottom = Inches(0.02)
            paragraph.alignment, run = PP_ALIGN.CENTER if j else PP_ALIGN.LEFT, paragraph.add_run()
            run.text = clean(words)
            _style(run.font, size, "#FFFFFF" if is_name else INK, bold=is_name)
            heading = colour(j - 1) if block.clusters == "columns" else QUIET
            _fill(cell, heading if is_name else shades[i][j])


def tree(slide: Any, lines: Sequence[Line], width: float) -> None:
    step, indent = min(0.42, (HEIGHT + 0.2) / len(lines)), 0.26
    for i, line in enumerate(lines):
        x, y = MARGIN + 0.15 + indent * line.depth, TOP + step * (i + 0.5)
        if line.parent is not None:
            above = TOP + step * (line.parent + 0.5) + 0.03
            for ends in ((x - indent, above, x - indent, y), (x - indent, y, x, y)):
                link = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Inches, ends))
                link.line.color.rgb, link.line.width = RGBColor.from_string(OTHERS[1:]), Pt(1)
                link.shadow.inherit = False
        side = 0.08 if line.cluster is None else min(0.18, 0.8 * step)
        kind = MSO_SHAPE.OVAL if line.cluster is None else MSO_SHAPE.RECTANGLE
        mark = slide.shapes.add_shape(kind, *map(Inches, (x - side / 2, y - side / 2, side, side)))
        _fill(mark, QUIET if line.cluster is None else colour(line.cluster))
        mark.line.fill.background()
        mark.shadow.inherit = False
        frame = slide.shapes.add_textbox(
            *map(Inches, (x + 0.06, y - step / 2, width - x, step))
        ).text_frame
        frame.vertical_anchor, frame.margin_top, frame.margin_bottom = MSO_ANCHOR.MIDDLE, 0, 0
        frame.word_wrap = True
        for words, shade in ((line.answer and f"{line.answer}: ", QUIET), (line.words[:90], INK)):
            run = frame.paragraphs[0].add_run()
            run.text = clean(words)
            _style(
                run.font, min(16, int(step * 58)), shade, bold=shade == INK and line.cluster is None
            )
