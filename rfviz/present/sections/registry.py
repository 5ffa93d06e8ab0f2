"""A section is a function from a `Document` to its `Part`s."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from rfviz.analysis import settings
from rfviz.present.blocks import Part
from rfviz.present.document import Document, Medium

Build = Callable[[Document], Iterable[Part]]


@dataclass(frozen=True)
class Section:
    build: Build
    switch: str = ""  # its name in `settings.SECTIONS`, if it can be left out
    media: tuple[Medium, ...] = ("report", "deck", "workbook")


SECTIONS: list[Section] = []


def section(switch: str = "", *only: Medium) -> Callable[[Build], Build]:
    """Declare a section of every document, or of `only` these. A page calls it as it is."""
    if switch not in ("", *settings.SECTIONS):
        raise TypeError(f"@section() takes nothing, or a key of settings.SECTIONS, not {switch}")

    def declare(build: Build) -> Build:
        SECTIONS.append(Section(build, switch, only or Section.media))
        return build

    return declare


def parts(document: Document) -> Iterator[Part]:
    """Yield the whole document. A section that is left out is never built."""
    for one in document.outputs.sections(SECTIONS, document):
        if document.medium in one.media and document.shows(one.switch):
            yield from one.build(document)
