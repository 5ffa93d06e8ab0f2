"""Surveys: cluster on the answers, and leave out those who gave hardly any."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz import text
from rfviz.fields.survey import qualtrics, records, surveymonkey
from rfviz.table.meanings.account import Accounts
from rfviz.table.meanings.accounts import general_accounts
from rfviz.table.meanings.batteries import FEWEST_ITEMS, answers_of
from rfviz.table.meanings.quantities import is_a_usual_scale
from rfviz.table.preparation.codes import is_tick_box
from rfviz.table.reading.amounts import parse_interval
from rfviz.table.reading.exports import Exports
from rfviz.table.reading.grid import as_mask, trimmed
from rfviz.table.reading.missing import MISSING_WORDS
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause
from rfviz.table.roles import SuggestedRole, field_role
from rfviz.table.rules import Roles, Rules
from rfviz.table.suspect_rows import SuspectRows, marked_rows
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
_DEMOGRAPHIC = SuggestedRole.of("describe", Cause.BACKGROUND)
_OUTSIDE = SuggestedRole.of("describe", Cause.NO_ITEM)
_NO_RATING = SuggestedRole.of("describe", Cause.NO_RATING)
_MANY_RATINGS = 10  # in batteries; the tick boxes beside them then only describe
_NEARLY_ALL = 0.85
_FEWEST_ANSWERS = 5  # that must remain, for who answered to be only described


class SurveyRules(Rules):
    measured = "answer"
    has_coded_answers = True
    exports = Exports(
        [qualtrics.head, surveymonkey.head],
        [
            (surveymonkey.TOOL, surveymonkey.columns),
            (qualtrics.TOOL, qualtrics.columns),
            *records.TOOLS,
        ],
    )

    def recognise(self, table: Table) -> str:
        if table.tool in (qualtrics.TOOL, surveymonkey.TOOL, "LimeSurvey"):
            return f"it comes from {table.tool}"
        columns = [c for c in table.columns[:1_000] if c.kind in ("number", "category")]
        accounts = general_accounts(replace(table, columns=tuple(columns)), {})
        has_people = sum(bool(_BACKGROUND.fullmatch(name_phrase(c.name))) for c in columns) > 1
        # A clinic's table has an age and many a yes or no too, but beside laboratory results.
        has_people &= (
            sum(c.kind == "number" and bool(np.modf(c.observed)[0].any()) for c in columns) < 3
        )

        def is_item(column: Column) -> bool:
            account = accounts[column.name]
            words = column.label or column.name
            is_asked = _QUESTION.match(column.name) or "?" in words or words.count(" ") > 6
            if column.part == "option" or column.ordered or (is_asked and answers_of(column)):
                return True
            if account.battery and account.meaning != "category":
                return has_people or (account.meaning == "scale" and is_a_usual_scale(column))
            return account.meaning == "scale"

        n_items = sum(map(is_item, columns))
        fewest = FEWEST_ITEMS if any(column.ordered for column in columns) else _FEWEST_ANSWERS
        n_candidates = sum(account.cause is Cause.ORDINARY for account in accounts.values())
        if n_items < max(fewest, n_candidates / 2):
            return ""
        return f"{text.count(n_items, 'column')} are rating scales or tick boxes"

    def roles(self, used: Sequence[Column], accounts: Accounts) -> Roles:
        """Cluster on the ratings if they are many, else on the batteries, else on every answer."""
        rest = [c for c in used if not accounts[c.name].battery and c.part != "option"]
        n_items = sum(bool(accounts[column.name].battery) for column in used)
        n_numbers = sum(column.kind == "number" for column in used)
        rated = {c.name for c in used if accounts[c.name].meaning == "scale"}
        rated -= {c.name for c in rest if c.levels and all(map(parse_interval, c.levels))}  # bands
        are_many_rated = len(rated.difference(column.name for column in rest)) >= _MANY_RATINGS
        roles = {}
        for column in rest:
            words = name_phrase(column.name)
            label = " ".join(re.findall(r"\w+", column.label.lower()))
            # A scale called "Screen size" or "Income security" is a question like the others.
            is_rated = accounts[column.name].meaning == "scale" and not column.levels
            if _SESSION.fullmatch(words) and not (is_rated and " " in words) and not column.ordered:
                roles[column.name] = _NOT_AN_ANSWER
            elif any(
                _BACKGROUND.fullmatch(x) and not (is_rated and " " in x) for x in (words, label)
            ):
                roles[column.name] = _DEMOGRAPHIC
            elif accounts[column.name].meaning == "category" and n_numbers >= _MANY_RATINGS:
                roles[column.name] = _NO_RATING  # such as the arm of an experiment
            elif n_items >= max(_FEWEST_ANSWERS, len(rest)) and not are_many_rated:
                roles[column.name] = _OUTSIDE
        # A screen that was shown is exported like a box that was ticked.
        seen = [c.name for c in used if c.part == "option" and c.observed.mean() > _NEARLY_ALL]
        roles |= dict.fromkeys(seen if len(seen) >= _FEWEST_ANSWERS else (), _NOT_AN_ANSWER)
        if are_many_rated:  # a battery that has no order yet is asked about, and so stays
            worded = {c.name for c in used if accounts[c.name].battery and len(c.levels) > 2}
            roles = {c.name: _NO_RATING for c in used if c.name not in rated | worded} | roles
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


def _refusals(column: Column) -> np.ndarray:
    """Mark the missing values that are a code or an opt-out, unlike a skipped question."""
    if not column.missing.any():
        return column.missing
    cells = trimmed(column.cells)
    blank = as_mask(cells.is_null()) | as_mask(pc.is_in(cells, pa.array(MISSING_WORDS)))
    return column.missing & ~blank
