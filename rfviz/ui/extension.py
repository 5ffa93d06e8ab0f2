"""What a field adds to the dashboard."""

from dataclasses import dataclass
from typing import Any

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.staging import Stage


@dataclass(frozen=True)
class Page:
    title: str
    question: str
    done_with: Stage[Any]  # whose result ticks the page off
    path: str = "pages/study.py"  # which draws any field's page
    needs_a_look: bool = False  # other pages compute that stage too, so it is not enough
    optional: bool = False
    is_presented: bool = True  # it has the switch for a projector


class Extension:
    """A field's page and widgets. By default there are none."""

    page: Page | None = None  # it follows Profiles, wherever the field's outputs apply

    def draw_page(self, analysis: Analysis) -> None:
        """Draw the page under its heading."""

    def draw_preparation(self, analysis: Analysis) -> None:
        """Draw the widgets of the field's table settings. Every field is asked."""

    def draw_new_rows(self, analysis: Analysis) -> None:
        """Draw the field's findings as of the new rows, under their headline."""
