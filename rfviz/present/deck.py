"""The PowerPoint deck: a slide for each part, whose title is its finding."""

import io
from dataclasses import replace
from typing import Any

from pptx import Presentation
from pptx.util import Inches

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions
from rfviz.present import slides
from rfviz.present.blocks import Bars, Part, Table, Text, Tree
from rfviz.present.document import Document
from rfviz.present.sections import parts

_TREE_WIDTH = 9.3  # inches


def deck_pptx(analysis: Analysis) -> bytes:
    document = Document(analysis, "deck")
    deck = Presentation()
    deck.slide_width = Inches(slides.WIDTH)
    deck.slide_height = Inches(7.5)
    deck.core_properties.title = slides.clean(document.title)[:250]
    for field in ("author", "last_modified_by", "comments"):  # the library's template fills these
        setattr(deck.core_properties, field, "")
    first, *rest = parts(document)
    for part in (_introduced(first, analysis.settings.report), *rest):
        _draw(deck, part)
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


def _draw(deck: Any, part: Part) -> None:
    """Draw a slide with the part's text, and beside it the one picture or table."""
    slide = slides.new_slide(deck, part.title.removesuffix("."), part.subtitle, part.accent)
    lines = [(b.lead, b.words or b.aside) for b in part.blocks if isinstance(b, Text)]
    match next((b for b in part.blocks if isinstance(b, Bars | Tree | Table)), None):
        case Bars() as bars:
            slides.paragraphs(slide, lines)
            slides.bars(slide, bars)
        case Tree() as tree:
            slides.tree(slide, tree.lines, _TREE_WIDTH)
            slides.paragraphs(slide, lines, slides.WIDTH - _TREE_WIDTH - slides.MARGIN, _TREE_WIDTH)
        case Table() as table:
            slides.grid(slide, table, beside_text=bool(lines))
            if lines:
                slides.paragraphs(slide, lines)
        case None:
            slides.paragraphs(slide, lines, slides.FULL_WIDTH)
