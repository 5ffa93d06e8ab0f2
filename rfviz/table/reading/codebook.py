"""What the columns and their codes mean, from a codebook or from the file itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.errors import InputError
from rfviz.table.options import Codebook, ReadOptions
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid, factorize, trimmed
from rfviz.table.reading.levels import natural_key
from rfviz.table.reading.missing import MISSING_WORDS
from rfviz.table.reading.names import code_text, name_phrase, squeezed, tidy_name
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.scales import opts_out, scale_order, sounds_like_a_scale
from rfviz.table.table import Table
from rfviz.text import count, listing

MOST_CELLS = 500_000
_LABEL = re.compile(r"label|question|descr|text|title|wording|meaning|definition")
_CODE = re.compile(r"(answer |response |option )?(value|code)s?")
_VALUES = re.compile(r"value|code|answer|response|option|choice|categor|level")
_PAIR = re.compile(r"(?:^|[;|,\n] *|\s+(?=\S+ ?=))(-?\d+(?:\.\d+)?|\w{1,3}(?= ?=)) ?[=:,] ?")
_MOST_CODES = 1_000
_LEAST_LISTED = 0.3  # of the columns, for a sheet to be taken for a codebook unasked


@dataclass
class CodebookEntry:
    """What a codebook says about one column."""

    label: str = ""
    values: dict[str, str] = field(default_factory=dict)  # by code
    unit: str = ""

    def applied_to(self, draft: Draft) -> Draft:
        values = tuple((dict(draft.value_labels) | self.values).items())
        label = self.label or draft.label
        return replace(draft, label=label, unit=draft.unit or self.unit, value_labels=values)


def listed_codes(text: str) -> dict[str, str]:
    """Return the value labels in `1=Low; 2=High`, or in REDCap's `1, Low | 2, High`."""
    before, *parts = _PAIR.split(text)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {} if before else {code_text(c): tidy_name(words).strip("\"' ") for c, words in pairs}


def as_codebook(name: str, grid: Grid) -> Codebook:
    """Return a grid as a codebook. Line breaks stay, since they may part the codes in a cell."""
    places = grid.without_empty_rows().places
    cells = trimmed(grid.cells.take(places.ravel())).fill_null("").to_numpy(zero_copy_only=False)
    return Codebook(name, tuple(map(tuple, cells.reshape(places.shape))))


def entries_of(codebook: Codebook, names: Sequence[str]) -> dict[str, CodebookEntry]:
    """Return the entries for `names`. A codebook has a row for each column, or for each code."""
    by_key = {squeezed(name): name for name in names}
    width = max(map(len, codebook.rows), default=0)
    cells = np.array([[*row, *[""] * (width - len(row))] for row in codebook.rows], dtype=object)
    is_name = np.array([[squeezed(cell) in by_key for cell in row] for row in cells], dtype=bool)
    if width < 2 or not is_name.any():
        return {}
    name_column = int(np.argmax([len(set(cells[is_name[:, j], j])) for j in range(width)]))
    first = int(is_name[:, name_column].argmax())
    headings = [name_phrase(cell) if first else "" for cell in cells[first - 1]]
    label, code, meaning, lists, unit = _codebook_columns(cells[first:], headings, name_column)

    entries: dict[str, CodebookEntry] = {}
    entry = CodebookEntry()
    for row in cells[first:]:
        if row[name_column]:  # a blank name continues the one above
            name = by_key.get(squeezed(row[name_column]))
            entry = entries.setdefault(name, CodebookEntry()) if name else CodebookEntry()
        entry.label = entry.label or ("" if label is None else tidy_name(row[label]))
        entry.unit = entry.unit or ("" if unit is None else row[unit].strip("-– "))
        if lists is not None:
            entry.values |= listed_codes(row[lists])
        elif code is not None and meaning is not None and row[code] and row[meaning]:
            entry.values[code_text(row[code])] = tidy_name(row[meaning])
    return {name: entry for name, entry in entries.items() if entry.label or entry.values}


def _codebook_columns(
    cells: np.ndarray, headings: list[str], name_column: int
) -> tuple[int | None, ...]:
    """Return which columns hold the label, a code, its meaning, a list of codes, and the unit."""
    others = [j for j in range(cells.shape[1]) if j != name_column and any(cells[:, j])]
    lists = next((j for j in others if any(len(listed_codes(c)) > 1 for c in cells[:, j])), None)
    unit = next((j for j in others if headings[j] in ("unit", "units")), None)
    numbers = [j for j in others if all(re.fullmatch(r"(-?[\d.]+)?", c) for c in cells[:, j])]
    names_recur = len(set(cells[:, name_column]) - {""}) < len(cells)
    codes = [j for j in others if _CODE.fullmatch(headings[j])] or [
        j for j in numbers if j > name_column
    ]
    code = codes[0] if codes and names_recur and lists is None else None
    worded = [j for j in others if j not in (lists, unit, code, *numbers)]
    meaning = next((j for j in worded if code is not None and j > code), None)
    worded = [j for j in worded if j != meaning]
    titled = [j for j in worded if _LABEL.search(headings[j]) and not _VALUES.search(headings[j])]
    label = max(titled or worded, key=lambda j: len("".join(set(cells[:, j]))), default=None)
    return label, code, meaning, lists, unit


def _decoded(draft: Draft, stays_number: bool, remarks: Remarks) -> Draft:
    """Put labels in place of codes if all have one, and make a scale's "Don't know" missing."""
    if not draft.value_labels or draft.part == "option":
        return draft
    meanings = {code: words or code for code, words in draft.value_labels}
    missing = np.zeros(len(draft.cells), bool) if draft.missing is None else draft.missing
    rows, texts = factorize(trimmed(draft.cells))
    codes = list(map(code_text, texts))
    used = {codes[i] for i in np.unique(rows[~missing]) if i >= 0}
    present = sorted(used - MISSING_WORDS, key=natural_key)
    opt_outs = [code for code in present if opts_out(meanings.get(code, ""))]
    # A scale labelled only at its ends, or an age with a label for 99, stays a number.
    is_worded = len(opt_outs) < len(present) <= _MOST_CODES and set(present) <= meanings.keys()
    is_worded = is_worded and not stays_number
    answers = list(dict.fromkeys(meanings.get(c, c) for c in present if c not in opt_outs))
    by_words = scale_order(answers) if is_worded else None
    ordered = bool(draft.ordered or by_words or sounds_like_a_scale(answers))
    if opt_outs and (ordered or not is_worded):
        missing = missing | np.array([*(code in opt_outs for code in codes), False])[rows]
        listed = (f"{code} ({quoted(meanings[code])}) in {draft.name}" for code in opt_outs)
        remarks.note("Codes that are outside their scale were read as missing: {}.", *listed)
    if not is_worded:
        return replace(draft, missing=missing, ordered=False)
    remarks.note("Value labels stand in for the codes in {}.", draft.name)
    worded = pa.array(map(meanings.get, codes), pa.string()).take(pa.array(rows, mask=rows < 0))
    levels = by_words or (answers if ordered else dict.fromkeys(map(meanings.__getitem__, present)))
    return replace(
        draft,
        worded=worded,
        # A statistics package shows the labels, and nobody has seen its codes.
        cells=pc.coalesce(worded, draft.cells) if draft.shows_labels else draft.cells,
        missing=missing,
        kind="category",
        levels=tuple(levels),
        ordered=ordered,
    )


@dataclass
class Labeller:
    """Labels columns: the user's edits come before their codebook, and that before the file's."""

    options: ReadOptions
    entries: Mapping[str, CodebookEntry]  # from the file's header
    sheets: Sequence[Codebook]
    like: Table | None
    remarks: Remarks
    _names: list[str] = field(default_factory=list)
    _codebook_fits: bool = False

    def labelled(self, drafts: Sequence[Draft]) -> list[Draft]:
        names = [draft.name for draft in drafts]
        self._names += names
        fitted = self.like.by_name if self.like else {}
        sources = [
            {
                n: CodebookEntry(values=dict(c.value_labels))
                for n, c in fitted.items()
                if c.value_labels
            },
            self.entries,
            self._from_a_sheet(names),
        ]
        if (codebook := self.options.codebook) and (entries := entries_of(codebook, names)):
            self._codebook_fits = True
            sources.append(entries)
            self._note_source(codebook.name, entries)
        result = []
        for draft in drafts:
            for entry in filter(None, (source.get(draft.name) for source in sources)):
                draft = entry.applied_to(draft)
            if (edited := self.options.value_labels.get(draft.name)) is not None:
                values = tuple((code_text(code), words) for code, words in edited.items())
                draft = replace(draft, value_labels=values)
            kind = fitted[draft.name].kind if draft.name in fitted else None
            stays_number = "number" in (kind, self.options.kinds.get(draft.name))
            result.append(_decoded(draft, stays_number, self.remarks))
        return result

    def _from_a_sheet(self, names: list[str]) -> dict[str, CodebookEntry]:
        for sheet in self.sheets:
            entries = entries_of(sheet, names)
            labels = {entry.label or name for name, entry in entries.items()}
            if len(labels) >= max(2, _LEAST_LISTED * len(names), 0.8 * len(entries)):
                self._note_source(f"The sheet {quoted(sheet.name)}", entries)
                return entries
        return {}

    def _note_source(self, source: str, entries: dict[str, CodebookEntry]) -> None:
        self.remarks.note(f"{source} gave the labels of {count(len(entries), 'column')}.")

    def check(self) -> None:
        """Refuse a codebook that has labelled nothing. Call this after labelling any pivot."""
        if (codebook := self.options.codebook) and not self._codebook_fits and not self.like:
            raise InputError(
                f"{codebook.name} labels none of the columns, which are {listing(self._names)}. "
                "A codebook has a column of those names, and their labels beside them."
            )
