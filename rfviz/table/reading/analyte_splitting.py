"""Which results of a long export are of the same thing: total iron is not dissolved iron."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfviz.table.options import Pivot
from rfviz.table.reading.names import name_phrase
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.units import power_between
from rfviz.table.table import Column, Table

_QUALIFIER_NAME = re.compile(r"fra[ck]tion|speciation|basis|filter|dissolved|statistical base")
_QUALIFIER = re.compile(
    r"tot(al)?( recoverable)?|diss(olved)?|(un)?filtered|suspended|soluble|as \w+|(dry|wet) weight"
    r"|gesamt|gelöst|dissous",
    re.I,
)
# These differ between true repeats too.
_BOOKKEEPING = re.compile(
    r"flag|qual|comment|remark|note|status|analyst|batch|limit|dilution|detect|prefix|\btime\b"
    r"|\b(rep(licate|eat)?|run|lab(oratory)?( name| id)?)( no| number)?$"
)
_MOST_WAYS = 6  # in which one analyte is measured
_SYSTEMATIC = 0.1  # of an analyte's samples: fewer repeats are re-analyses


@dataclass(frozen=True, eq=False)
class Analyte:
    name: str
    full_name: str  # also with the qualifiers that all its results share
    rows: np.ndarray

    def qualified(self, words: str, rows: np.ndarray, shown: bool) -> "Analyte":
        is_species = words.lower().startswith("as ")  # a number means nothing without it
        if not words or self.full_name.lower().endswith(words.lower()):
            return replace(self, rows=rows)
        ending = f" {words}" if is_species else f", {words}"
        return self.with_ending(ending, rows, shown or is_species)

    def with_ending(self, ending: str, rows: np.ndarray, shown: bool = True) -> "Analyte":
        return Analyte(self.name + ending * shown, self.full_name + ending, rows)


def groups_of(codes: Sequence[np.ndarray]) -> np.ndarray:
    """Number the distinct combinations, in order of first appearance."""
    groups = np.zeros(len(codes[0]), np.int64)
    for values in codes:
        positions, distinct = pd.factorize(values, use_na_sentinel=False)
        groups = pd.factorize(groups * len(distinct) + positions)[0]
    return groups


def qualifies(column: Column) -> bool:
    """Return whether the column says which fraction, species or basis a result is of."""
    if not column.levels:
        return False
    by_words = len(column.levels) > 1 and all(map(_QUALIFIER.fullmatch, column.levels))
    return by_words or bool(_QUALIFIER_NAME.search(name_phrase(column.name)))


class AnalyteSplitter:
    """Splits each analyte as far as needed, and remembers by which columns."""

    def __init__(
        self, long: Table, pivot: Pivot, samples: np.ndarray, like: Table | None, remarks: Remarks
    ) -> None:
        self._samples = samples
        self._remarks = remarks
        self.used: dict[str, None] = {}
        self._fitted = {c.full_name: c.name for c in like.columns if c.full_name} if like else {}
        free = [c for c in long.columns if c.name not in pivot.columns and not c.missing.all()]
        free = free if pivot.splits is None else []  # the user's choice leaves nothing to guess
        self._qualifiers = [long[name] for name in pivot.splits or ()] + [*filter(qualifies, free)]
        self._others = [
            c for c in free if _may_distinguish_results(c) and c not in self._qualifiers
        ]
        self._as_fitted = [c for c in self._others if like and c.name in like.split_by]

    def split(self, name: str, rows: np.ndarray, units: np.ndarray) -> list[Analyte]:
        analytes = [Analyte(name, name, rows)]
        for column in self._qualifiers:
            analytes = [part for analyte in analytes for part in self._by_column(column, analyte)]
        analytes = [part for analyte in analytes for part in self._by_unit(analyte, units)]
        analytes = [part for analyte in analytes for part in self._by_other_column(analyte)]
        if len(analytes) > 1:
            self._remarks.note(
                "Kept apart, as different things: {}.", *(quoted(a.name) for a in analytes)
            )
        return [self._named_as_fitted(analyte) for analyte in analytes]

    def _n_repeats(self, rows: np.ndarray, *by: np.ndarray) -> int:
        return len(rows) - 1 - int(groups_of([self._samples[rows], *by]).max())

    def _by_column(self, column: Column, analyte: Analyte) -> list[Analyte]:
        rows = analyte.rows
        words = np.array(column.shown(rows), dtype=object)
        stated = sorted(set(words) - {""})
        # A blank is the one stated kind, unless some sample has both.
        if len(stated) < 2 and self._n_repeats(rows, words) == self._n_repeats(rows):
            return [analyte.qualified("".join(stated), rows, shown=False)]
        self.used[column.name] = None
        return [analyte.qualified(w, rows[words == w], shown=True) for w in sorted(set(words))]

    def _by_unit(self, analyte: Analyte, units: np.ndarray) -> list[Analyte]:
        """Split units that cannot be converted. A result without one joins the commonest."""
        units = units[analyte.rows]
        kinds: dict[str, list[str]] = {}
        for unit in pd.Series(units[units != ""]).value_counts().index:
            same = next((kind for kind in kinds if power_between(unit, kind) is not None), unit)
            kinds.setdefault(same, [] if kinds else [""]).append(unit)
        if len(kinds) < 2:
            return [analyte]
        self._remarks.note("Reported in units that cannot be converted: {}.", analyte.name)
        return [
            analyte.with_ending(f" ({kind})", analyte.rows[np.isin(units, alike)])
            for kind, alike in kinds.items()
        ]

    def _by_other_column(self, analyte: Analyte) -> list[Analyte]:
        rows = analyte.rows
        for fitted in self._as_fitted:
            parts = self._by_column(fitted, analyte)
            if any(part.full_name in self._fitted for part in parts):
                return parts
        if not (n_repeats := self._n_repeats(rows)):
            return [analyte]
        candidates = [c for c in self._others if len(pd.unique(c.values[rows])) <= _MOST_WAYS]
        explained = {c: n_repeats - self._n_repeats(rows, c.values[rows]) for c in candidates}
        column = max(
            explained, key=lambda c: (explained[c], -len("".join(c.shown(rows[:20])))), default=None
        )
        if column is None or 2 * explained[column] < n_repeats:
            return [analyte]
        apart = explained[column] >= _SYSTEMATIC * (len(rows) - n_repeats)
        self._remarks.ask(
            "splits",
            column.name,
            f"Some samples have several results for {{}}, which differ in {quoted(column.name)}. "
            f"They were {'kept apart' if apart else 'taken as repeats'}.",
            analyte.name,
        )
        return self._by_column(column, analyte) if apart else [analyte]

    def _named_as_fitted(self, analyte: Analyte) -> Analyte:
        """Give an analyte its fitted name: new rows may lack a fraction, or have another."""
        if analyte.full_name in self._fitted:
            return replace(analyte, name=self._fitted[analyte.full_name])
        taken = any(name == analyte.name != full for full, name in self._fitted.items())
        return replace(analyte, name=analyte.full_name) if taken else analyte


def _may_distinguish_results(column: Column) -> bool:
    words = name_phrase(column.name)
    is_code = column.kind == "number" and bool(re.search(r"code|\bcd$|method|depth", words))
    return (column.kind == "category" or is_code) and not _BOOKKEEPING.search(words)
