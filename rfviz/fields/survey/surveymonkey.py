"""SurveyMonkey: a row of questions, each over its first column only, then a row of options."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rfviz.table.reading.choices import JOINT
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.head import Head
from rfviz.text import letters

TOOL = "SurveyMonkey"
_NO_OPTION = ("Response", "Open-Ended Response")
_OWN = re.compile(
    r"collectorid|(start|end)date|date(created|modified)|(ip|email)address|(first|last)name"
    r"|custom(data)?\d*"
)


def head(grid: Grid) -> Head | None:
    if len(grid) < 3:
        return None
    questions, options = grid.row(0), grid.row(1)
    has_id = letters(questions[0]) == "respondentid" and not options[0] and "" in questions[:-1]
    said = sum(option in _NO_OPTION for option in options)
    if not (has_id or (said and not set(_NO_OPTION) & set(grid.row(2)) and questions[0])):
        return None
    names, question = [], ""
    for own, option in zip(questions, options, strict=True):
        question = own or question
        names.append(f"{question}{JOINT}{option}" if option not in ("", *_NO_OPTION) else own)
    return Head(0, 2, names, tool=TOOL, note="Columns are named for their question and option.")


def columns(drafts: Sequence[Draft]) -> list[Draft] | None:
    names = [letters(draft.name) for draft in drafts]
    if "collectorid" not in names and names[:1] != ["respondentid"]:
        return None

    def marked(draft: Draft, name: str) -> Draft:
        if name.endswith("pleasespecify"):
            return replace(draft, part="annotation")
        return replace(draft, part="paradata") if _OWN.fullmatch(name) else draft

    found = [marked(draft, name) for draft, name in zip(drafts, names, strict=True)]
    return found if any(draft.part for draft in found) else None
