"""Surveys: cluster on the answers, and leave out those who gave hardly any."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz import text
from rfviz.fields.survey import qualtrics, surveymonkey
from rfviz.table.preparation.codes import is_tick_box
from rfviz.table.reading.exports import Exports
from rfviz.table.reading.grid import as_mask, trimmed
from rfviz.table.reading.missing import MISSING_WORDS
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause, Reason
from rfviz.table.roles import SuggestedRole, field_role
from rfviz.table.rules import Roles, Rules
from rfviz.table.suspect_rows import SuspectRows, is_scale, marked_rows
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

_QUESTION = re.compile(r"(q|item|question)[ _]?[a-z]?\d", re.I)
_SESSION = re.compile(
    r"(\w+ )?(duration|loi|timer|time ?(taken|spent)|seconds|secs|device|browser|os|platform"
    r"|operating system|screen \w+|panel|vendor|supplier|source|wave|mode|language|interviewer"
    r"|collector|quota|batch|status|progress)( \w+){0,2}"
)
_BACKGROUND = re.compile(
    r"(what is your |your |pp|resp(ondent)? |household |hh )?(age|gender|sex|race|ethnic\w*|eth\w"
    r"|educ\w*|income|inc\w+|region|state|country|location|marital|employment"
    r"|occupation)( \w+){0,2}"
    r"|how old are you"
)
_TEST = re.compile(r"\b(survey (preview|test)|preview|spam)\b")
_NOT_AN_ANSWER = field_role("describe", "about the panel or the session, not an answer")
_DEMOGRAPHIC = SuggestedRole("describe", Reason(Cause.BACKGROUND))
_FEWEST_ANSWERS = 5  # that must remain, for who answered to be only described
_USUAL_ENDS = (4, 5, 6, 7)  # of a numbered scale that starts at 1


class SurveyRules(Rules):
    measured = "answer"
    has_coded_answers = True
    exports = Exports(
        [qualtrics.head, surveymonkey.head],
        [(surveymonkey.TOOL, surveymonkey.columns), (qualtrics.TOOL, qualtrics.columns)],
    )

    def recognise(self, table: Table) -> str:
        if table.tool in (qualtrics.TOOL, surveymonkey.TOOL):
            return f"it comes from {table.tool}"
        columns = [c for c in table.columns[:1_000] if c.kind in ("number", "category")]
        worded = sum(c.part == "option" or c.ordered for c in columns)
        numbers = [c for c in columns if c.may_be_whole]
        numbered = sum(
            len(np.unique(c.values[:500])) < 20 if _QUESTION.match(c.name) else _is_a_usual_scale(c)
            for c in numbers
        )
        if worded + numbered < max(3 if worded else _FEWEST_ANSWERS, 0.5 * len(columns)):
            return ""
        return f"{text.count(worded + numbered, 'column')} are rating scales or tick boxes"

    def roles(self, used: Sequence[Column]) -> Roles:
        roles = {}
        n_numbered = sum(bool(_QUESTION.match(column.name)) for column in used)
        for column in used:
            # A scale called "Screen size" or "Income security" is a question like the others.
            rated = column.part == "option" or (column.kind == "number" and is_scale(column))
            words = name_phrase(column.name)
            label = " ".join(re.findall(r"\w+", column.label.lower()))
            if _SESSION.fullmatch(words) and not (rated and " " in words) and not column.ordered:
                roles[column.name] = _NOT_AN_ANSWER
            elif (
                (_BACKGROUND.fullmatch(words) and not (rated and " " in words))
                or (_BACKGROUND.fullmatch(label) and not rated)
                or (n_numbered > 0.8 * len(used) and not _QUESTION.match(column.name) and not rated)
            ):
                roles[column.name] = _DEMOGRAPHIC
        if len(used) - len(roles) < _FEWEST_ANSWERS:
            roles = {name: role for name, role in roles.items() if role is not _DEMOGRAPHIC}
        return roles if len(used) - len(roles) >= 2 else {}

    def suspect_rows(self, table: Table, used: Sequence[Column]) -> list[SuspectRows]:
        n_answered, n_refused = np.zeros((2, table.n_rows))
        for column in used:
            if column.part != "option" and not is_tick_box(column):
                n_answered += ~column.missing
                n_refused += _refusals(column)
        refused = np.flatnonzero((n_refused >= n_answered) & (n_refused >= _FEWEST_ANSWERS))
        return [SuspectRows("preview", *marked_rows(table, _TEST)), SuspectRows("refused", refused)]

    def row_word(self, table: Table, ids: Sequence[str], visits: Visits) -> str:
        return "responses" if visits.repeated else "respondents"

    def may_be_weight(self, name: str) -> bool:
        return True


def _is_a_usual_scale(column: Column) -> bool:
    if not is_scale(column):
        return False
    points = column.values[(column.values >= 0) & (column.values < 8)]
    return points.min(initial=8) == 1 and points.max() in _USUAL_ENDS and 10 not in column.values


def _refusals(column: Column) -> np.ndarray:
    """Mark the missing values that are a code or an opt-out, unlike a skipped question."""
    if not column.missing.any():
        return column.missing
    cells = trimmed(column.cells)
    blank = as_mask(cells.is_null()) | as_mask(pc.is_in(cells, pa.array(MISSING_WORDS)))
    return column.missing & ~blank
