"""Tools that export a plain table, with columns of their own among the answers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rfviz.table.reading.draft import Draft

# For each tool, a heading that only it writes, and all that it adds.
_HEADINGS = {
    "KoboToolbox": (
        r"_submission_time|_uuid|meta[/-]instanceid",
        r"_.*|meta[/-].*|start|end|today|deviceid|username|submissiondate|formdef_version",
    ),
    "REDCap": (r"redcap_\w+", r"redcap_\w+|\w+_complete|\w+_timestamp"),
    "LimeSurvey": (
        r"(lastpage|startlanguage)(\..*)?|last page|start language",
        r"(submitdate|lastpage|startlanguage|seed|token|startdate|datestamp|ipaddr|refurl)(\..*)?"
        r"|date (submitted|started|last action)|last page|start language|ip address|referrer url"
        r"|total time|(group|question) time.*|interviewtime|\w+time",
    ),
}


def _marked(own: str, added: str, drafts: Sequence[Draft]) -> list[Draft] | None:
    if not any(re.fullmatch(own, draft.name, re.I) for draft in drafts):
        return None
    is_added = re.compile(added, re.I).fullmatch
    return [replace(draft, part="paradata") if is_added(draft.name) else draft for draft in drafts]


TOOLS: list[tuple[str, Callable[[Sequence[Draft]], list[Draft] | None]]] = [
    (tool, partial(_marked, *patterns)) for tool, patterns in _HEADINGS.items()
]
