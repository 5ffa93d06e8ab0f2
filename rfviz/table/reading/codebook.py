"""What the columns and their codes mean, from a codebook or from the file itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.options import Codebook
from rfviz.table.reading.draft import Draft, name_words, squeezed, tidy_name
from rfviz.table.reading.grid import Grid, trimmed
from rfviz.table.reading.levels import natural_key
from rfviz.table.reading.missing import GAP_WORDS
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.scales import opts_out, scale_order, sounds_like_a_scale

MOST_CELLS = 500_000
_LABEL = re.compile(r"label|question|descr|text|title|wording|meaning|definition")
_CODE = re.compile(r"(answer |response |option )?(value|code)s?")
_OF_VALUES = re.compile(r"value|code|answer|response|option|choice|categor|level")
_PAIR = re.compile(r"(?:^|[;|,\n] *|\s+(?=\S+ ?=))(-?\d+(?:\.\d+)?|\w{1,3}(?= ?=)) ?[=:,] ?")
_MOST_CODES = 1_000


@dataclass
class Entry:
    label: str = ""
    values: dict[str, str] = field(default_factory=dict)  # by code
    unit: str = ""


def code_text(code: object) -> str:
    """So that 1, 1.0 and "1" are one code."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", str(code).strip())


def listed_codes(text: str) -> dict[str, str]:
    """From `1=Low; 2=High`, or from REDCap's `1, Low | 2, High`."""
    before, *parts = _PAIR.split(text)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {} if before else {code_text(c): tidy_name(words).strip("\"' ") for c, words in pairs}


def as_codebook(name: str, grid: Grid) -> Codebook:
    """Line breaks stay, since they may part the codes in a cell."""
    places = grid.without_empty_rows().places
    cells = trimmed(grid.cells.take(places.ravel())).fill_null("").to_numpy(zero_copy_only=False)
    return Codebook(name, tuple(map(tuple, cells.reshape(places.shape))))


def entries_of(codebook: Codebook, names: Sequence[str]) -> dict[str, Entry]:
    """For those of `names` that it lists. It may have a row for each column, or for each code."""
    ours = {squeezed(name): name for name in names}
    width = max(map(len, codebook.rows), default=0)
    cells = np.array([[*row, *[""] * (width - len(row))] for row in codebook.rows], dtype=object)
    found = np.array([[squeezed(cell) in ours for cell in row] for row in cells], dtype=bool)
    if width < 2 or not found.any():
        return {}
    named = int(np.argmax([len(set(cells[found[:, j], j])) for j in range(width)]))
    first = int(found[:, named].argmax())
    headings = [" ".join(name_words(cell)) if first else "" for cell in cells[first - 1]]
    label, code, meaning, lists, unit = _roles(cells[first:], headings, named)

    entries: dict[str, Entry] = {}
    entry = Entry()
    for row in cells[first:]:
        if row[named]:  # a blank name continues the one above
            name = ours.get(squeezed(row[named]))
            entry = entries.setdefault(name, Entry()) if name else Entry()
        entry.label = entry.label or ("" if label is None else tidy_name(row[label]))
        entry.unit = entry.unit or ("" if unit is None else row[unit].strip("-– "))
        if lists is not None:
            entry.values |= listed_codes(row[lists])
        elif code is not None and meaning is not None and row[code] and row[meaning]:
            entry.values[code_text(row[code])] = tidy_name(row[meaning])
    return entries


def _roles(cells: np.ndarray, headings: list[str], named: int) -> tuple[int | None, ...]:
    """Which columns hold the label, a code, its meaning, a list of codes, and the unit."""
    others = [j for j in range(cells.shape[1]) if j != named and any(cells[:, j])]
    lists = next((j for j in others if any(len(listed_codes(c)) > 1 for c in cells[:, j])), None)
    unit = next((j for j in others if headings[j] in ("unit", "units")), None)
    numbers = [j for j in others if all(re.fullmatch(r"(-?[\d.]+)?", c) for c in cells[:, j])]
    names_recur = len(set(cells[:, named]) - {""}) < len(cells)
    codes = [j for j in others if _CODE.fullmatch(headings[j])] or [j for j in numbers if j > named]
    code = codes[0] if codes and names_recur and lists is None else None
    worded = [j for j in others if j not in (lists, unit, code, *numbers)]
    meaning = next((j for j in worded if code is not None and j > code), None)
    worded = [j for j in worded if j != meaning]
    titled = [
        j for j in worded if _LABEL.search(headings[j]) and not _OF_VALUES.search(headings[j])
    ]
    label = max(titled or worded, key=lambda j: len("".join(set(cells[:, j]))), default=None)
    return label, code, meaning, lists, unit


def with_entry(draft: Draft, entry: Entry | None) -> Draft:
    if entry is None:
        return draft
    values = tuple((dict(draft.value_labels) | entry.values).items())
    label, unit = entry.label or draft.label, draft.unit or entry.unit
    return replace(draft, label=label, unit=unit, value_labels=values)


def with_own_codes(draft: Draft, own: Mapping[str, Mapping[str, str]]) -> Draft:
    """The user's labels of a column's codes replace any others."""
    if draft.name not in own:
        return draft
    return replace(draft, value_labels=tuple((code_text(c), w) for c, w in own[draft.name].items()))


def decoded(draft: Draft, stays_number: bool, remarks: Remarks) -> Draft:
    """With labels for its codes if all have one, and with gaps for a scale's "Don't know"."""
    if not draft.value_labels or draft.part == "option":
        return draft
    meanings = {code: words or code for code, words in draft.value_labels}
    gaps = np.zeros(len(draft.cells), bool) if draft.gaps is None else draft.gaps
    encoded = trimmed(draft.cells).dictionary_encode()
    codes = [code_text(cell) for cell in encoded.dictionary.to_pylist()]
    rows = encoded.indices.fill_null(len(codes)).to_numpy()
    present = sorted(
        {codes[i] for i in np.unique(rows[~gaps]) if i < len(codes)} - GAP_WORDS, key=natural_key
    )
    opt_outs = [code for code in present if opts_out(meanings.get(code, ""))]
    # A scale labelled only at its ends, or an age with a label for 99, stays a number.
    is_worded = len(opt_outs) < len(present) <= _MOST_CODES and set(present) <= meanings.keys()
    is_worded = is_worded and not stays_number
    answers = list(dict.fromkeys(meanings.get(c, c) for c in present if c not in opt_outs))
    by_words = scale_order(answers) if is_worded else None
    ordered = bool(draft.ordered or by_words or sounds_like_a_scale(answers))
    if opt_outs and (ordered or not is_worded):
        gaps = gaps | np.array([*(code in opt_outs for code in codes), False])[rows]
        said = (f"{code} ({quoted(meanings[code])}) in {draft.name}" for code in opt_outs)
        remarks.note("Codes that are outside their scale were read as gaps: {}.", *said)
    if not is_worded:
        return replace(draft, gaps=gaps, ordered=False)
    remarks.note("Value labels stand in for the codes in {}.", draft.name)
    worded = pa.array([meanings.get(code) for code in codes], pa.string()).take(encoded.indices)
    levels = by_words or (answers if ordered else dict.fromkeys(map(meanings.__getitem__, present)))
    return replace(
        draft,
        worded=worded,
        # A statistics package shows the labels, and nobody has seen its codes.
        cells=pc.coalesce(worded, draft.cells) if draft.shows_labels else draft.cells,
        gaps=gaps,
        kind="category",
        levels=tuple(levels),
        ordered=ordered,
    )
