"""The one picture or table on a slide."""

import io
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Inches, Pt

from rfviz.present.blocks import Bars, Plot, Shades, Table, Tree
from rfviz.present.deck.shapes import (
    FULL_WIDTH,
    HEIGHT,
    MARGIN,
    QUIET,
    SLIDE_WIDTH,
    TOP,
    defused,
    fill,
    flat_shape,
    set_font,
    text_box,
    write,
)
from rfviz.present.figures.heatmap import SCORE_REACH, SCORE_SHADES, SCORE_TICKS
from rfviz.present.figures.style import INK, OTHERS, PLAIN, colour, colours, shortened

_KEY_WIDTH = 3.4  # inches
_LETTER = 0.11  # inches
_INSET = 0.11  # of a chart's width, left of its curves
_PLOT_AREA = """<c:layout {}><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/>
<c:yMode val="edge"/><c:x val="{}"/><c:y val="{}"/><c:w val="{}"/><c:h val="{}"/>
</c:manualLayout></c:layout>"""


def _place(chart: Any, *box: float) -> None:
    """Fix the plotting area's left, top, width and height, as shares of the chart's."""
    area = chart._chartSpace.xpath("c:chart/c:plotArea")[0]  # python-pptx has no call for it
    area.insert(0, parse_xml(_PLOT_AREA.format(nsdecls("c"), *box)))


def bars(slide: Any, block: Bars, left: float) -> None:
    data = CategoryChartData(block.number_format)
    data.categories = [defused(category) for category in block.categories]
    for name, values in block.series.items():
        data.add_series(name, [None if np.isnan(value) else value for value in values])
    box = map(Inches, (left, TOP, SLIDE_WIDTH - left - MARGIN, HEIGHT))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data).chart
    set_font(chart.font, 13 if len(block.categories) < 9 else 10, INK)
    chart.chart_title.text_frame.text = block.title
    set_font(chart.chart_title.text_frame.paragraphs[0].runs[0].font, 15, QUIET)
    chart.has_legend = len(block.series) > 1
    if chart.has_legend:
        chart.legend.position = XL_LEGEND_POSITION.BOTTOM
        chart.legend.include_in_layout = False
    chart.category_axis.reverse_order = True
    longest = _LETTER * max(map(len, block.categories), default=0) + 0.3
    inset = min(longest / (SLIDE_WIDTH - left - MARGIN), 0.5)  # longer labels wrap
    _place(chart, inset, 0.11, 0.93 - inset, 0.79)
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
        fill(part.format, shade)
    # PowerPoint draws negative bars white unless told otherwise, for a series and for each point.
    for series in plot.series:
        series.invert_if_negative = False
        for position in series._element.xpath("c:dPt/c:idx"):  # python-pptx has no call for points
            position.addnext(position.makeelement(qn("c:invertIfNegative"), {"val": "0"}))


def table(slide: Any, block: Table, left: float) -> None:
    """Draw a table whose first row and first column name the others."""
    rows = [list(block.frame.columns), *block.frame.astype(str).to_numpy().tolist()]
    n_columns = len(rows[0])
    headings = colours(n_columns - 1) if block.clusters == "columns" else [QUIET] * (n_columns - 1)
    shades = [["#FFFFFF", *headings], *(block.shades or [[PLAIN] * n_columns] * len(block.frame))]
    width = SLIDE_WIDTH - left - MARGIN
    lengths = np.char.str_len(rows).clip(1)
    first = min(3.6, width / 3)
    widths = np.array([first, *[(width - first) / (n_columns - 1)] * (n_columns - 1)])
    if not block.clusters:  # which are all as wide as each other
        needs = lengths.max(axis=0) + 6
        widths = width * needs / needs.sum()

    def heights(size: int) -> np.ndarray:
        n_lines = np.ceil(lengths * 0.7 * size / 72 / (widths - 0.2)).max(axis=1)
        return (1.2 * n_lines + 0.9) * size / 72

    size = next((size for size in range(14, 7, -1) if heights(size).sum() <= HEIGHT), 7)
    grid = slide.shapes.add_table(*lengths.shape, *map(Inches, (left, TOP, width, HEIGHT))).table
    for column, across in zip(grid.columns, widths, strict=True):
        column.width = Inches(across)
    for row, down in zip(grid.rows, heights(size), strict=True):
        row.height = Inches(down)
    for i, j in np.ndindex(len(rows), n_columns):
        cell = grid.cell(i, j)
        cell.vertical_anchor = MSO_ANCHOR.MIDDLE
        cell.margin_top = cell.margin_bottom = Inches(0.02)
        paragraph = cell.text_frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.CENTER if j else PP_ALIGN.LEFT
        is_name = i == 0 and j > 0
        write(paragraph, rows[i][j], size, "#FFFFFF" if is_name else INK, bold=is_name)
        fill(cell, shades[i][j])


def tree(slide: Any, block: Tree) -> None:
    step = min(0.42, (HEIGHT + 0.2) / len(block.lines))
    indent = 0.26
    size = min(16, int(step * 58))
    for i, line in enumerate(block.lines):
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
        flat_shape(slide, kind, shade, x - side / 2, y - side / 2, side, side)
        frame = text_box(slide, x + 0.06, y - step / 2, FULL_WIDTH - x, step)
        frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        frame.margin_top = frame.margin_bottom = 0
        write(frame.paragraphs[0], line.answer and f"{line.answer}: ", size, QUIET)
        write(frame.paragraphs[0], line.words[:130], size, INK, bold=line.cluster is None)


def _key(slide: Any, cluster: int, name: str, left: float, top: float, size: float) -> None:
    """Write a cluster's whole name beside its colour."""
    flat_shape(slide, MSO_SHAPE.RECTANGLE, colour(cluster), left, top + 0.11, 0.14, 0.14)
    frame = text_box(slide, left + 0.12, top, _KEY_WIDTH - 0.2, 0.34)
    write(frame.paragraphs[0], name, size, INK)


def _keys(slide: Any, names: Sequence[str], height: float) -> None:
    step = min(0.75, height / len(names))
    for i, name in enumerate(names):
        _key(slide, i, name, SLIDE_WIDTH - MARGIN - _KEY_WIDTH, TOP + step * i, min(14, 24 * step))


def plot(slide: Any, block: Plot) -> None:
    data = XyChartData()
    # LibreOffice loses every series that comes before a longer one.
    by_length = sorted(enumerate(block.series.items()), key=lambda one: -len(one[1][1]))
    for _, (name, points) in by_length:
        series = data.add_series(defused(name))
        for x, y in points.round(4).tolist():
            series.add_data_point(x, y)
    line = min(0.27, 2 / len(block.series))
    height = HEIGHT - (0 if block.counts is None else line * (len(block.series) + 1))
    width = FULL_WIDTH - _KEY_WIDTH
    kind = XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS if block.axes else XL_CHART_TYPE.XY_SCATTER
    chart = slide.shapes.add_chart(kind, *map(Inches, (MARGIN, TOP, width, height)), data).chart
    chart.has_legend = chart.has_title = False
    set_font(chart.font, 12, INK)
    for (i, _), series in zip(by_length, chart.plots[0].series, strict=True):
        if block.axes:
            series.format.line.color.rgb = RGBColor.from_string(colour(i)[1:])
            series.format.line.width = Pt(2)
            series.smooth = False
        else:
            series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, 6
            fill(series.marker.format, colour(i))
            series.marker.format.line.fill.background()
    for axis, title in zip(
        (chart.category_axis, chart.value_axis), block.axes or ("", ""), strict=True
    ):
        axis.has_major_gridlines = False
        axis.visible = bool(title)
        if title:
            write(axis.axis_title.text_frame.paragraphs[0], title, 12, QUIET)
    _keys(slide, list(block.series), height)
    if block.ticks is not None and block.counts is not None:
        _counts(slide, chart, block, width, height, line)


def _counts(slide: Any, chart: Any, block: Plot, width: float, height: float, line: float) -> None:
    """Fix the chart's axes and its plotting area, and set the numbers at risk under its ticks."""
    assert block.ticks is not None and block.counts is not None
    across, up = chart.category_axis, chart.value_axis
    last = max(float(points[:, 0].max()) for points in block.series.values()) or 1
    across.minimum_scale, across.maximum_scale, across.major_unit = 0, last, float(block.ticks[1])
    up.minimum_scale, up.maximum_scale, up.major_unit = 0, 1, 0.25
    up.tick_labels.number_format, up.tick_labels.number_format_is_linked = "0%", False
    _place(chart, _INSET, 0.02, 0.96 - _INSET, 1 - 0.8 / height)
    heading = text_box(slide, MARGIN, TOP + height - 0.1, 2, line)
    write(heading.paragraphs[0], "Number at risk", 11, QUIET)
    for (i, j), n in np.ndenumerate(block.counts):
        x = MARGIN + width * (_INSET + (0.96 - _INSET) * block.ticks[j] / last)
        y = TOP + height + line * (i + 0.6)
        paragraph = text_box(slide, x - 0.45, y, 0.9, line).paragraphs[0]
        paragraph.alignment = PP_ALIGN.CENTER
        write(paragraph, f"{n:,}", min(12, 50 * line), colour(i), bold=True)


def shades(slide: Any, block: Shades) -> None:
    """Draw the heatmap as one image, with its names and its scale as text."""
    left, width = MARGIN + 1.9, FULL_WIDTH - _KEY_WIDTH - 2.1
    step = (HEIGHT - 0.25) / len(block.rows)
    _image(slide, block.scores, left, TOP + 0.25, width, HEIGHT - 0.25)
    edges = np.searchsorted(block.labels, np.arange(len(block.names) + 1))
    for i, (start, end) in enumerate(pairwise(edges / len(block.labels) * width)):
        flat_shape(slide, MSO_SHAPE.RECTANGLE, colour(i), left + start, TOP, end - start, 0.2)
    for i, name in enumerate(block.rows):
        frame = text_box(slide, MARGIN - 0.3, TOP + 0.25 + step * i, 2.2, step)
        frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        frame.margin_top = frame.margin_bottom = 0
        frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
        write(frame.paragraphs[0], shortened(name, 30), min(12, int(62 * step)), INK)
    _keys(slide, block.names, HEIGHT - 1.2)
    x, y = SLIDE_WIDTH - MARGIN - _KEY_WIDTH + 0.1, TOP + HEIGHT - 0.55
    write(
        text_box(slide, x - 0.1, y - 0.35, 2.6, 0.3).paragraphs[0],
        "Percentile among the rows",
        11,
        QUIET,
    )
    _image(slide, np.linspace(-SCORE_REACH, SCORE_REACH, 50)[None], x, y, 2.4, 0.18)
    for score, words in SCORE_TICKS.items():
        paragraph = text_box(
            slide, x + 1.2 * (1 + score / SCORE_REACH) - 0.3, y + 0.15, 0.6, 0.3
        ).paragraphs[0]
        paragraph.alignment = PP_ALIGN.CENTER
        write(paragraph, words, 11, INK)


def _image(slide: Any, scores: np.ndarray, *box: float) -> None:
    stops = np.array([list(bytes.fromhex(shade[1:])) for _, shade in SCORE_SHADES])
    reach = [-SCORE_REACH, 0, SCORE_REACH]
    pixels = np.dstack([np.interp(np.nan_to_num(scores), reach, band) for band in stops.T])
    enlarged = (
        pixels.astype(np.uint8).repeat(16, axis=0).repeat(1_200 // scores.shape[1] + 1, axis=1)
    )
    Image.fromarray(enlarged).save(file := io.BytesIO(), "PNG")
    slide.shapes.add_picture(file, *map(Inches, box))
