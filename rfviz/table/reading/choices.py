"""Tick boxes and multiple choices, as one yes-or-no column for each option."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import as_mask, factorize, matching, may_contain, trimmed
from rfviz.table.reading.levels import natural_key
from rfviz.table.reading.missing import MISSING_WORDS
from rfviz.table.reading.remarks import Remarks
from rfviz.table.table import Column, Table
from rfviz.text import letters

_NO_YES = ("No", "Yes")
OPTION_SEPARATOR = " - "  # between a question and its option
_TICKS = re.compile(r"x|✓|✔|☑|checked|selected|ticked", re.I)
_TICKS_IN_A_BLOCK = re.compile(r"1|y|yes|true", re.I)  # alone, these may be a patchy constant
_PREVIEW_ROWS = 300  # rows that are looked at to rule a column out
_MOST_OPTIONS = 60
_LEAST_LISTED_SHARE = 0.8  # of all mentions; the rest is what people typed under "Other"
_LATER_COLUMNS = 3  # with this many left blank to the end, the respondent had stopped
_OTHER = "anything else"


def with_option_columns(
    drafts: Sequence[Draft], fixed: Collection[str], like: Table | None, remarks: Remarks
) -> list[Draft]:
    """Return the drafts with each tick box and each listed option as a yes-or-no column.

    The columns named in `fixed` stay as they are. New rows follow the table they are `like`.
    """
    fitted = {column.name: column.part for column in like.columns} if like else {}
    names = {draft.name for draft in drafts}
    ticks = {n for n in names if fitted.get(n) == "option"} if like else _tick_boxes(drafts)
    stopped = _where_people_stopped(drafts) if ticks else np.empty(0)
    result = []
    for position, draft in enumerate(drafts):
        is_free = draft.name not in fixed and draft.part != "paradata"
        is_list = is_free and (fitted.get(draft.name) == "list" if like else _may_list(draft))
        if is_free and draft.name in ticks:
            texts = trimmed(draft.cells)
            unticked = pc.is_in(texts, pa.array([*MISSING_WORDS, "No", "0"]))
            ticked = as_mask(texts.is_valid()) & ~as_mask(unticked)
            option = _option(draft, ticked, (stopped > position) | ticked)
            result.append(replace(option, cells=draft.cells, worded=option.cells))
            remarks.note("Tick boxes were read as Yes, or No if blank, in {n}.", draft.name)
        elif is_list and (options := _options_of(draft, like)):
            result += [replace(draft, part="list", kind="text")]
            result += [option for option in options if option.name not in names]
            remarks.note("Each option of a multiple choice became a column: {}.", draft.name)
        else:
            result.append(draft)
    return result


def option_columns(question: str, columns: Sequence[Column]) -> dict[str, Column]:
    """Return the columns that a multiple choice became, by option."""
    start = question + OPTION_SEPARATOR
    options = (c for c in columns if c.part == "option" and c.name.startswith(start))
    return {column.name.removeprefix(start): column for column in options}


def _option(draft: Draft, ticked: np.ndarray, answered: np.ndarray) -> Draft:
    cells = pa.array(_NO_YES).take(pa.array(ticked.astype(np.int8), mask=~answered))
    return Draft(
        draft.name, cells, kind="category", levels=_NO_YES, part="option", label=draft.label
    )


def _only_value(draft: Draft) -> str:
    """Return the text that every filled cell holds, or "" if they differ."""
    for cells in (draft.cells[:8], draft.cells[:_PREVIEW_ROWS], draft.cells):
        if len(distinct := cells.unique()) > 4:
            return ""
        if len(values := set(trimmed(distinct).drop_null().to_pylist()) - MISSING_WORDS) > 1:
            return ""
    return values.pop() if values else ""


def _tick_boxes(drafts: Sequence[Draft]) -> set[str]:
    """Return the names of the columns that hold only blanks and a tick or the option's name."""
    values = [
        "" if value and as_mask(pc.equal(trimmed(draft.cells), value)).all() else value
        for draft, value in zip(drafts, map(_only_value, drafts), strict=True)
    ]
    boxes = set()
    for i, (draft, value) in enumerate(zip(drafts, values, strict=True)):
        if not value or draft.unit:
            continue
        beside = [j for j in (i - 1, i + 1) if 0 <= j < len(drafts) and values[j]]
        named = not value.isdecimal() and any(
            len(letters(value)) > 1 and letters(name).endswith(letters(value))
            for name in (draft.name, draft.label)
        )
        same_question = any(_question(drafts[j]) == _question(draft) != "" for j in beside)
        in_a_block = _TICKS_IN_A_BLOCK.fullmatch(value) and any(values[j] == value for j in beside)
        if named or same_question or in_a_block or _TICKS.fullmatch(value):
            boxes.add(draft.name)
    return boxes


def _question(draft: Draft) -> str:
    """Return `Q5` for `Q5_2`, and the question in a SurveyMonkey name."""
    parts = re.fullmatch(rf"(.+?){OPTION_SEPARATOR}.+|([A-Za-z]+\d+)[_.r]+\d+", draft.name)
    return (parts[1] or parts[2]) if parts else ""


def _where_people_stopped(drafts: Sequence[Draft]) -> np.ndarray:
    """Return, for each row, the position of the first column that the respondent never reached."""
    last = np.zeros(len(drafts[0].cells), int)
    for position, draft in enumerate(drafts):
        if draft.part != "paradata":
            last[as_mask(draft.cells.is_valid())] = position
    # A blank box shows nothing, so only other questions can show that someone had gone.
    others = [i for i, d in enumerate(drafts) if d.part != "paradata" and not _only_value(d)]
    following = np.searchsorted(others, last, "right")
    ends = np.append(others, len(drafts))
    in_a_block = ~np.isin(last, others)
    stop = np.where(in_a_block, ends[following], last + 1)
    return np.where(len(others) - following >= _LATER_COLUMNS, stop, len(drafts))


def _may_list(draft: Draft) -> bool:
    preview = draft.cells[:_PREVIEW_ROWS]
    # Only a survey tool's 1,3 is a list; elsewhere it is a decimal.
    joined = r"[;|,]" if draft.may_list else r"[;|]|[^\d],|,[^\d]|^\d,\d,\d"
    return may_contain(preview, b",;|") and bool(matching(preview, joined).any())


def _options_of(draft: Draft, like: Table | None) -> list[Draft]:
    rows, answers = factorize(trimmed(draft.cells))
    if like:
        options = list(option_columns(draft.name, like.columns))
    else:
        options = _listed_options(answers, np.bincount(rows[rows >= 0]), draft.may_list)
    chosen = [_chosen(answer, options) for answer in answers]
    answered = np.array([*(answer not in MISSING_WORDS for answer in answers), False])[rows]
    meanings = dict(draft.value_labels)
    return [
        replace(
            _option(draft, np.array([*(option in c for c in chosen), False])[rows], answered),
            name=f"{draft.name}{OPTION_SEPARATOR}{option}",
            label=draft.label and f"{draft.label}{OPTION_SEPARATOR}{meanings.get(option, option)}",
        )
        for option in options
    ]


def _chosen(answer: str, options: Sequence[str]) -> set[str]:
    """Return the options in an answer. The longest are sought first: one may have a comma."""
    chosen = set()
    for option in sorted(options, key=len, reverse=True):
        pattern = rf"(?i)(?:^|(?<=[;|,]))\s*{re.escape(option)}\s*(?=$|[;|,])"
        answer, times = re.subn(pattern, "", answer)
        chosen |= {option} if times else set()
    return chosen | {_OTHER} if answer.strip(";|, ") else chosen


def _listed_options(answers: list[str], counts: np.ndarray, expected: bool) -> list[str]:
    """Return the options, if the answers are lists drawn from one set of them."""
    if len(answers) > 2**14 or max(map(len, answers), default=0) > 2_000:
        return []
    mark = next((mark for mark in ";|" if any(mark in answer for answer in answers)), ",")
    lists = [[part.strip() for part in answer.split(mark) if part.strip()] for answer in answers]
    lists = _with_marks_restored(lists, answers, mark)
    usual: dict[str, str] = {}  # options are sought in any case
    lists = [[usual.setdefault(item.casefold(), item) for item in items] for items in lists]
    mentions: Counter[str] = Counter()
    for answer, items, count in zip(answers, lists, counts.tolist(), strict=True):
        if answer not in MISSING_WORDS:
            mentions.update(dict.fromkeys(items, count))
    options = [option for option, count in mentions.items() if count > 1]
    if not 2 <= len(options) <= _MOST_OPTIONS or any(len(set(x)) < len(x) for x in lists):
        return []
    # In "Yes, often" and "Portland, OR", what comes second never comes first.
    firsts = {items[0] for items in lists if items}
    later = {item for items in lists for item in items[1:]}.intersection(options)
    interchangeable = len(later & firsts) >= max(1 if expected else 2, len(later) / 2)
    listed = sum(mentions[option] for option in options) / mentions.total()
    # Lists of one length are routes, genotypes or rankings, unless they are a "top three".
    length, *other_lengths = set(map(len, lists))
    is_top_few = 2 < length < len(options) or (length < len(options) and answers[0][-1] == mark)
    if not (interchangeable and listed >= _LEAST_LISTED_SHARE and (other_lengths or is_top_few)):
        return []
    return sorted(options, key=natural_key) + ([_OTHER] if listed < 1 else [])


def _with_marks_restored(lists: list[list[str]], answers: list[str], mark: str) -> list[list[str]]:
    """Join parts in brackets, and those that never occur without each other, as "Fruit, veg"."""
    alone = Counter(item for items in lists for item in items)
    together = Counter(pair for items in lists for pair in pairwise(items))
    spaced = any(f"{mark} " in answer for answer in answers)
    result = []
    for items in lists:
        joined = items[:1]
        for a, b in pairwise(items):
            in_brackets = joined[-1].count("(") > joined[-1].count(")") and ")" in "".join(items)
            if in_brackets or (spaced and alone[a] == alone[b] == together[a, b] > 1):
                joined[-1] += f"{mark}{' ' * spaced}{b}"
            else:
                joined.append(b)
        result.append(joined)
    return result
