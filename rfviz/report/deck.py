"""The PowerPoint deck. Its charts are PowerPoint's own, so they can be edited."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_MARK
from pptx.enum.text import PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Inches, Pt

from rfviz import text
from rfviz.explain.columns import Outcome
from rfviz.explain.rules import marker
from rfviz.figures.style import INK, colour
from rfviz.pipeline import Analysis, stages
from rfviz.report import contents
from rfviz.report.monitoring import Monitoring
from rfviz.report.summary import Card, Summary

QUIET, OTHERS = "#5C6873", "#B8C0C8"
MARGIN, TOP, HEIGHT, WIDTH = 0.6, 1.55, 5.35, 13.333
TEXT_WIDTH = 5.5
MAX_OUTCOME_SLIDES = 3
Run = tuple[str, str]  # (a bold line, the plain text under it); either may be empty


def deck_pptx(analysis: Analysis) -> bytes:
    summary = contents.shareable(analysis)
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(7.5)
    deck.core_properties.title = _clean(contents.title(analysis))[:250]
    for field in ("author", "last_modified_by", "comments"):  # the library's template fills these
        setattr(deck.core_properties, field, "")
    colours = [colour(i) for i in range(summary.k)]

    slide = _slide(deck, contents.title(analysis), f"{summary.file} · {summary.made_by}")
    opening = (
        [Monitoring(analysis).headline, *Monitoring(analysis).findings]
        if analysis.is_monitoring
        else []
    )
    first, *rest = opening + summary.finding + contents.cautions(analysis)
    typed = [("", line) for line in analysis.settings.report.summary.splitlines() if line.strip()]
    _paragraphs(slide, [*typed, (first, ""), *(("", sentence) for sentence in rest)])
    _bars(
        slide,
        f"Share of the {summary.noun.many}",
        summary.names,
        {"Share": [c.share for c in summary.clusters]},
        colours,
    )

    sections = analysis.settings.report.sections
    for card in summary.clusters if "cards" in sections else ():
        _cluster_slide(deck, analysis, summary, card)
    for outcome in summary.outcomes[:MAX_OUTCOME_SLIDES]:
        _outcome_slide(deck, summary, outcome, colours)
    if "methods" in sections:
        _methods_slide(deck, analysis)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _methods_slide(deck: Any, analysis: Analysis) -> None:
    slide = _slide(deck, "How the clusters were found", "The report has the full methods.")
    methods = contents.methods(analysis, contents.withheld(analysis))
    shown = ("Rows", "Gaps", "Forests", "Clusters", "Verdict", "Stability")
    _paragraphs(slide, [(heading, methods[heading]) for heading in shown], WIDTH - 2 * MARGIN)


def _cluster_slide(deck: Any, analysis: Analysis, summary: Summary, card: Card) -> None:
    facts: list[str | None] = [
        card.size_text,
        card.stability_text,
        card.medoid and f"medoid {card.medoid}",
    ]
    facts.append(summary.weight and f"weighted by {summary.weight}")
    slide = _slide(deck, card.name, " · ".join(filter(None, facts)), colour(card.number - 1))
    lines: list[Run] = [("", card.comment)] if card.comment else []
    lines += [(trait.label, trait.detail) for trait in card.traits]
    lines += [(label, sentence) for label, sentence in summary.outcomes_of(card)]
    if card.rule:
        lines.append((f"Rule: {card.rule.words}", card.rule.record))
    _paragraphs(slide, lines or [("", "Too few rows, or too little difference, to describe.")])
    members = analysis.get(stages.clustering).labels == card.number - 1
    if markers := [
        marker(analysis.get(stages.compared), analysis.column(trait.column), members)
        for trait in card.traits
    ]:
        series = {
            "This cluster": [m.own_share for m in markers],
            f"Other {summary.noun.many}": [m.other_share for m in markers],
        }
        _bars(
            slide,
            f"Share of {summary.noun.many} where…",
            [m.words for m in markers],
            series,
            [colour(card.number - 1), OTHERS],
        )


def _outcome_slide(deck: Any, summary: Summary, outcome: Outcome, colours: list[str]) -> None:
    about = "This column did not shape the clusters."
    about += f" Weighted by {summary.weight}." if summary.weight else ""
    about += f" Missing in {text.count(outcome.n_missing, 'row')}." if outcome.n_missing else ""
    slide = _slide(deck, f"{outcome.label}, by cluster", about)
    _paragraphs(slide, [(name, outcome.sentence(i)) for i, name in enumerate(summary.names)])
    what, form = ("Share of the cluster", "0%") if outcome.is_rate else ("Mean", "General")
    values = [v if outcome.is_rate else float(f"{v:.4g}") for v in outcome.values]
    _bars(slide, what, summary.names, {what: values}, colours, form)


def _clean(words: str) -> str:
    """XML cannot hold control characters."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", words)


def _cell(words: str) -> str:
    """A chart's data is a worksheet, whose writer would take these for formulas or links."""
    return _clean(re.sub(r"^(?=[={]|\w+://|mailto:|(in|ex)ternal:)", "\u2060", words[:90]))


def _style(font: Any, size: float, shade: str, bold: bool = False) -> None:
    font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor.from_string(shade[1:])


def _slide(deck: Any, title: str, subtitle: str, accent: str = "#0B6E8A") -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Title Only"))
    heading, width = slide.shapes.title, Inches(WIDTH - 2 * MARGIN)
    heading.left, heading.top = Inches(MARGIN), Inches(0.35)
    heading.width, heading.height = width, Inches(0.7)
    heading.text = _clean(title)
    heading.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT
    _style(heading.text_frame.paragraphs[0].font, 28 if len(title) < 60 else 18, INK, bold=True)
    line = slide.shapes.add_textbox(Inches(MARGIN), Inches(1.0), width, Inches(0.4)).text_frame
    line.word_wrap, line.text = True, _clean(subtitle)
    _style(line.paragraphs[0].font, 15, QUIET)
    band = slide.shapes.add_shape(1, 0, 0, Inches(0.2), deck.slide_height)
    band.fill.solid()
    band.fill.fore_color.rgb = RGBColor.from_string(accent[1:])
    band.line.fill.background()
    band.shadow.inherit = False
    return slide


def _paragraphs(slide: Any, lines: Sequence[Run], width: float = TEXT_WIDTH) -> None:
    """In the largest type that fits, taking a character to be half as wide as it is tall."""

    def height(size: int) -> float:
        per_line = width * 72 / (0.52 * size)
        n_lines = sum(np.ceil(len(words) / per_line) for line in lines for words in line)
        return (1.2 * n_lines + 0.6 * len(lines)) * size / 72

    size = next((size for size in range(18, 8, -1) if height(size) <= HEIGHT), 8)
    frame = slide.shapes.add_textbox(*map(Inches, (MARGIN, TOP, width, HEIGHT))).text_frame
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
        run.text = _clean(words)
        _style(run.font, size, QUIET if paired and not bold else INK, bold)


def _bars(
    slide: Any,
    title: str,
    categories: Sequence[str],
    series: dict[str, list[float]],
    colours: Sequence[str],
    number_format: str = "0%",
) -> None:
    """`colours` go by series if there are several, otherwise by bar."""
    data = CategoryChartData(number_format)
    data.categories = [_cell(category) for category in categories]
    for name, values in series.items():
        data.add_series(name, [None if np.isnan(value) else value for value in values])
    left = MARGIN + TEXT_WIDTH + 0.3
    box = map(Inches, (left, TOP, WIDTH - left - MARGIN, HEIGHT))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data).chart
    _style(chart.font, 13 if len(categories) < 9 else 10, INK)
    chart.chart_title.text_frame.text = title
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
    for part, shade in zip(
        plot.series if len(series) > 1 else plot.series[0].points, colours, strict=True
    ):
        part.format.fill.solid()
        part.format.fill.fore_color.rgb = RGBColor.from_string(shade[1:])
    _keep_negative_bars_filled(plot)


def _keep_negative_bars_filled(plot: Any) -> None:
    """PowerPoint draws them white unless told otherwise, for the series and for each point."""
    for series in plot.series:
        series.invert_if_negative = False
        for position in series._element.xpath("c:dPt/c:idx"):  # python-pptx has no call for points
            position.addnext(position.makeelement(qn("c:invertIfNegative"), {"val": "0"}))
