"""A follow-up time with its event. They are an outcome, and the time is censored."""

import re
from dataclasses import dataclass, replace

import numpy as np

from rfviz.errors import InputError
from rfviz.table.reading.names import name_phrase
from rfviz.table.table import Column, Table

_ENDPOINTS = r"os|dfs|pfs|rfs|efs|dss|pfi|dfi|dmfs|surv\w*"
_EVENT = re.compile(
    rf"\b(\w*death\w*|dead|died|deceased|vital|cens\w*|relapse|recur\w*|fustat|{_ENDPOINTS})\b"
)
# Under such a name, 1 stands for death in some files and for life in others.
_EITHER_WAY = re.compile(r"^(?!.*(status|event|death)).*\b(surv|cens)")
_MAYBE_EVENT = re.compile(r"\bevent\b|^status$")
_TIME = re.compile(rf"^time( \w+)?$|\btime to\b|futime|follow ?up|\b(fu|{_ENDPOINTS})\b")
_OTHER_TIME = re.compile(r"follow ?up|^time ?(to )?(death|recur|relapse|progress|metast)")
_SPANS = {"time", "days", "months", "years"}
_MOST_WORDS = 6  # a longer name is a question
_FEWEST_TIMES = 8
_MOST_COLUMNS = 500  # that are searched; in a wider table, a gene's name may be anything


@dataclass(frozen=True)
class Survival:
    time: str
    event: str
    is_sure: bool = True


def find_survivals(table: Table, *, survival: tuple[str, ...] | None) -> tuple[Survival, ...]:
    """Return the chosen pair, or those that the names suggest. An empty choice means none."""
    if survival:
        time, event = (table[name] for name in survival)
        if not (_may_be_time(time) and _may_be_event(event)):
            raise InputError(
                f"Survival takes a column of times that are never negative, and then one with two "
                f"or three values for the event. “{time.name}” and “{event.name}” are not that."
            )
    if survival == ():
        return ()
    chosen = [Survival(*survival[:2])] if survival else []  # type: ignore[arg-type]
    columns = [c for c in table.columns if c.part != "measurement"][:_MOST_COLUMNS]
    words = {c.name: name_phrase(c.name) for c in columns if c.name not in (survival or ())}
    words = {name: phrase for name, phrase in words.items() if phrase.count(" ") < _MOST_WORDS}
    place = {name: i for i, name in enumerate(words)}
    found = []
    for name, phrase in words.items():
        is_named = bool(_EVENT.search(phrase))
        if not ((is_named or _MAYBE_EVENT.search(phrase)) and _may_be_event(table[name])):
            continue
        shared = {n: set(w.split()) & set(phrase.split()) for n, w in words.items() if n != name}
        times = [
            n
            for n in shared
            if _TIME.search(words[n])
            or (_SPANS & set(words[n].split()) and (shared[n] or abs(place[n] - place[name]) == 1))
            if _may_be_time(table[n]) and len(np.unique(table[n].values)) >= _FEWEST_TIMES
        ]
        if times:
            nearest = min(times, key=lambda n: (not shared[n], abs(place[n] - place[name])))
            is_sure = bool(chosen) or is_named or "event" in phrase or "surv" in words[nearest]
            is_unclear = bool(_EITHER_WAY.search(phrase)) and _is_coded(table[name])
            is_unclear = is_unclear or not _is_known_for_each(table[nearest], table[name])
            found.append(Survival(nearest, name, is_sure and not is_unclear))
    found.sort(key=lambda pair: set(words[pair.time].split()).isdisjoint(words[pair.event].split()))
    pairs = [*chosen, *found]
    followed = [n for n in words if _OTHER_TIME.search(words[n]) and table[n].kind == "number"]
    others = [n for n in followed if all(n != pair.time for pair in pairs)]
    return (*pairs, *(replace(pair, time=name) for pair in pairs[:1] for name in others))


def event_values(column: Column) -> dict[str, float]:
    """Return the column's values as they are shown, each with its code, in order."""
    codes, first = np.unique(column.values, return_index=True)
    return {shown: code for shown, code in zip(column.shown(first), codes, strict=True) if shown}


def _is_coded(column: Column) -> bool:
    """Return whether the values leave open what they stand for, as 0 and 1 or yes and no do."""
    return all(len(level) < 4 or level.lower() in ("true", "false") for level in column.levels)


def _is_known_for_each(time: Column, event: Column) -> bool:
    """Return whether most rows of each status have a time, unlike days to death in the living."""
    return all(time.missing[event.values == x].mean() < 0.5 for x in np.unique(event.observed))


def _may_be_time(column: Column) -> bool:
    return column.kind == "number" and not (column.values < 0).any()


def _may_be_event(column: Column) -> bool:
    return column.kind != "date" and 2 <= len(np.unique(column.observed)) <= 3
