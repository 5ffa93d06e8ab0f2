"""A slide's measures, and its text and plain shapes."""

import re
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Inches, Pt

QUIET = "#5C6873"
ACCENT = "#0B6E8A"
# In inches.
SLIDE_WIDTH = 13.333
SLIDE_HEIGHT = 7.5
MARGIN = 0.6
TOP = 1.65  # of the body, under the titles
HEIGHT = 5.35  # of the body
TEXT_WIDTH = 3.9
FULL_WIDTH = SLIDE_WIDTH - 2 * MARGIN
RIGHT_HALF = MARGIN + TEXT_WIDTH + 0.3


def clean(words: str) -> str:
    """Replace the control characters, which XML cannot hold."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", words)


def defused(words: str) -> str:
    """Return text for a chart's worksheet, whose writer would make formulas or links of some."""
    return clean(re.sub(r"^(?=[={]|\w+://|mailto:|(in|ex)ternal:)", "\u2060", words[:200]))


def set_font(font: Any, size: float, shade: str, bold: bool = False) -> None:
    font.size = Pt(size)
    font.bold = bold
    font.color.rgb = RGBColor.from_string(shade[1:])


def write(paragraph: Any, words: str, size: float, shade: str, bold: bool = False) -> None:
    run = paragraph.add_run()
    run.text = clean(words)
    set_font(run.font, size, shade, bold)


def fill(shape: Any, shade: str) -> None:
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor.from_string(shade[1:])


def text_box(slide: Any, *box: float) -> Any:
    """Add a frame for wrapped text. A `box` is the left, top, width and height."""
    frame = slide.shapes.add_textbox(*map(Inches, box)).text_frame
    frame.word_wrap = True
    return frame


def flat_shape(slide: Any, kind: MSO_SHAPE, shade: str, *box: float) -> None:
    shape = slide.shapes.add_shape(kind, *map(Inches, box))
    fill(shape, shade)
    shape.line.fill.background()
    shape.shadow.inherit = False
