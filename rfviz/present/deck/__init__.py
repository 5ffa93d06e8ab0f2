"""The PowerPoint deck: a slide for each part, whose title is its finding.

But for the heatmap, charts, tables and shapes are PowerPoint's own, so they can be edited.
"""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions
from rfviz.present.blocks import Bars, Part, Plot, Shades, Table, Text, Tree
from rfviz.present.deck import pictures
from rfviz.present.deck.shapes import (
    ACCENT,
    FULL_WIDTH,
    HEIGHT,
    MARGIN,
    QUIET,
    RIGHT_HALF,
    SLIDE_HEIGHT,
    SLIDE_WIDTH,
    TEXT_WIDTH,
    TOP,
    clean,
    flat_shape,
    set_font,
    text_box,
    write,
)
from rfviz.present.document import Document
from rfviz.present.figures.style import INK
from rfviz.present.sections import parts


def deck_pptx(analysis: Analysis) -> bytes:
    document = Document(analysis, "deck")
    first, *rest = parts(document)
    return slides([_introduced(first, analysis.settings.report), *rest], document.title)


def slides(shown: Sequence[Part], title: str) -> bytes:
    deck = Presentation()
    deck.slide_width = Inches(SLIDE_WIDTH)
    deck.slide_height = Inches(SLIDE_HEIGHT)
    deck.core_properties.title = clean(title)[:250]
    for field in ("author", "last_modified_by", "comments"):  # the library's template fills these
        setattr(deck.core_properties, field, "")
    for part in shown:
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
    left = RIGHT_HALF if lines else MARGIN
    if notes := list(filter(None, part.notes)):
        slide.notes_slide.notes_text_frame.text = "\n".join(map(clean, notes))
    match part.the_one(Bars, Tree, Table, Plot, Shades):
        case Bars() as bars:
            _paragraphs(slide, lines)
            pictures.bars(slide, bars, left)
        case Table() as table:
            _paragraphs(slide, lines)
            pictures.table(slide, table, left)
        case Tree() as tree:
            pictures.tree(slide, tree)
        case Plot() as plot:
            pictures.plot(slide, plot)
        case Shades() as shades:
            pictures.shades(slide, shades)
        case None:
            _paragraphs(slide, lines, FULL_WIDTH)


def _titles(slide: Any, part: Part) -> None:
    title = part.title.removesuffix(".")
    shape = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = map(Inches, (MARGIN, 0.25, FULL_WIDTH, 0.85))
    shape.text = clean(title)
    paragraph = shape.text_frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.LEFT
    set_font(paragraph.font, 26 if len(title) < 58 else 22 if len(title) < 120 else 16, INK, True)
    line = text_box(slide, MARGIN, 1.1, FULL_WIDTH, 0.4)
    line.text = clean(part.subtitle)
    set_font(line.paragraphs[0].font, 15 if len(part.subtitle) < 120 else 12, QUIET)
    flat_shape(slide, MSO_SHAPE.RECTANGLE, part.accent or ACCENT, 0, 0, 0.2, SLIDE_HEIGHT)


def _paragraphs(
    slide: Any, lines: Sequence[tuple[str, str]], width: float = TEXT_WIDTH, left: float = MARGIN
) -> None:
    """Write each bold lead and the words under it, in the largest type that fits."""
    if not lines:
        return

    def height(size: int) -> float:
        per_line = width * 72 / (0.52 * size)  # a character is about half as wide as it is tall
        n_lines = sum(np.ceil(len(words) / per_line) for line in lines for words in line)
        return (1.2 * n_lines + 0.6 * len(lines)) * size / 72

    size = next((size for size in range(18, 8, -1) if height(size) <= HEIGHT), 8)
    frame = text_box(slide, left, TOP, width, HEIGHT)
    runs = [(line, j) for line in lines for j in range(2) if line[j]]
    for i, ((lead, words), is_body) in enumerate(runs):
        paragraph = frame.add_paragraph() if i else frame.paragraphs[0]
        paragraph.space_after = Pt(0.6 * size if is_body or not words else 0)
        shade = QUIET if lead and is_body else INK
        write(paragraph, words if is_body else lead, size, shade, bold=not is_body)
