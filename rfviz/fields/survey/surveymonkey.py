"""SurveyMonkey: a row of questions, each over its first column only, then a row of options."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rfviz.table.reading.choices import OPTION_SEPARATOR
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.text import letters

TOOL = "SurveyMonkey"
_NO_OPTION = ("Response", "Open-Ended Response")
_PARADATA = re.compile(
    r"collectorid|(start|end)date|date(created|modified)|(ip|email)address|(first|last)name"
    r"|custom(data)?\d*"
)


def head(grid: Grid) -> HeaderLayout | None:
    if len(grid) < 3:
        return None
    questions, options, answers = map(grid.row, range(3))
    has_id = letters(questions[0]) == "respondentid" and not options[0] and "" in questions[:-1]
    n_plain = sum(option in _NO_OPTION for option in options)
    if not (has_id or (n_plain and not set(_NO_OPTION) & set(answers) and questions[0])):
        return None
    names = []
    question = ""
    for cell, option in zip(questions, options, strict=True):
        question = cell or question
        names.append(
            f"{question}{OPTION_SEPARATOR}{option}" if option not in ("", *_NO_OPTION) else cell
        )
    note = "Columns are named for their question and option."
    return HeaderLayout(0, 2, names, tool=TOOL, note=note)


def columns(drafts: Sequence[Draft]) -> list[Draft] | None:
    names = [letters(draft.name) for draft in drafts]
    if "collectorid" not in names and names[:1] != ["respondentid"]:
        return None

    def marked(draft: Draft, name: str) -> Draft:
        if name.endswith("pleasespecify"):
            return replace(draft, part="annotation")
        return replace(draft, part="paradata") if _PARADATA.fullmatch(name) else draft

    result = [marked(draft, name) for draft, name in zip(drafts, names, strict=True)]
    return result if any(draft.part for draft in result) else None
