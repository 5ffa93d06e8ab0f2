"""Qualtrics: names, then question texts, then perhaps import IDs; and records of the session."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.text import letters

TOOL = "Qualtrics"
_PARADATA = re.compile(
    r"(start|end|recorded)date|durationinseconds|response(id|set|type)|ipaddress|status|progress"
    r"|finished|recipient(lastname|firstname|email)|external(data)?reference|userlanguage"
    r"|distributionchannel|location(latitude|longitude|accuracy)"
    r"|q(recaptcha|relevantid|ballotbox|totalduration|duplicate|straightlin|unanswered)\w*"
)
_DISTINCTIVE = re.compile(r"recordeddate|durationinseconds|distributionchannel|responseset")
_TIMER = re.compile(r"(firstclick|lastclick|pagesubmit|clickcount)\d*$")
_DEVICE = re.compile(r"(browser|version|operatingsystem|resolution|useragent)$")
_DISPLAY_ORDER = re.compile(r"_DO(_|$)|^DO-")


def head(grid: Grid) -> HeaderLayout | None:
    if len(grid) < 3:
        return None
    names, texts, ids = (grid.row(i) for i in range(3))
    has_ids = sum("ImportId" in cell for cell in ids) > len(ids) / 2
    # Under its own columns, the question text is their name again.
    echoes = sum(bool(_PARADATA.fullmatch(letters(text))) for text in texts[:20])
    if not (has_ids or echoes >= 2):
        return None
    labels = [text.replace(" - Selected Choice", "") for text in texts]
    note = "The question texts are the columns' labels."
    return HeaderLayout(0, 3 if has_ids else 2, names, labels, tool=TOOL, note=note)


def columns(drafts: Sequence[Draft]) -> list[Draft] | None:
    spellings = [(letters(draft.name), letters(draft.label)) for draft in drafts]
    names = [name for both in spellings for name in both if name]
    n_paradata = len({name for name in names if _PARADATA.fullmatch(name)})
    is_distinctive = n_paradata > 1 and any(map(_DISTINCTIVE.match, names))
    if not (is_distinctive or any(map(_TIMER.search, names))):
        return None
    # "Browser" and "Version" could be questions, unless they come with the rest of the block.
    has_device = any(name.endswith("operatingsystem") for name in names)

    def marked(draft: Draft, both: tuple[str, str]) -> Draft:
        paradata = any(_PARADATA.fullmatch(name) or _TIMER.search(name) for name in both)
        device = has_device and any(map(_DEVICE.search, both)) and "?" not in draft.label
        if paradata or device or _DISPLAY_ORDER.search(draft.name):
            return replace(draft, part="paradata")
        if draft.name.endswith("_TEXT"):
            return replace(draft, part="annotation")
        return replace(draft, may_list=True)

    return [marked(draft, both) for draft, both in zip(drafts, spellings, strict=True)]
