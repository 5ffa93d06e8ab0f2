"""The US Geological Survey's RDB files: comments, names, and a row of formats such as `15s`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from rfviz.table.reading.codebook import CodebookEntry
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid, as_mask, matching, trimmed
from rfviz.table.reading.header_and_footer import HeaderLayout
from rfviz.table.reading.numbers import parse_numbers
from rfviz.table.table import ABOVE, BELOW

TOOL = "USGS"
_FORMAT = re.compile(r"\d*[sdn]", re.I)
_LISTED = re.compile(r"#\s+[Pp]?(\d{5}|[a-z]+(?:_[a-z\d]+)+)\s+-+ (.+)")
_PER = {"milligrams": "mg", "micrograms": "µg", "nanograms": "ng", "picocuries": "pCi"}


def head(grid: Grid) -> HeaderLayout | None:
    header = grid.n_opening_with("#")
    if header + 2 > len(grid):
        return None
    names = grid.row(header)
    formats = [form for form, name in zip(grid.row(header + 1), names, strict=True) if name]
    if len(formats) < 2 or not all(map(_FORMAT.fullmatch, formats)):
        return None
    if not header and not any("_" in name for name in names):
        return None
    entries = {}
    for comment in grid.texts(slice(header), 0):
        if listed := _LISTED.fullmatch(comment):
            entries[listed[1]] = entries[f"p{listed[1]}"] = _entry(listed[2])
    note = "Left out the row of formats under the header."
    return HeaderLayout(header, header + 2, names, entries=entries, tool=TOOL, note=note)


def _entry(description: str) -> CodebookEntry:
    """Return the label and unit in "Nitrate, filtered, milligrams per liter as nitrogen"."""
    parts = re.fullmatch(rf"(.+), ({'|'.join(_PER)}) per liter( as .+)?", description)
    label = f"{parts[1]}{parts[3] or ''}" if parts else description
    return CodebookEntry(
        label.replace(", water,", ","), unit=f"{_PER[parts[2]]}/L" if parts else ""
    )


def columns(drafts: Sequence[Draft]) -> list[Draft] | None:
    by_name = {draft.name: draft for draft in drafts}
    if not {"agency_cd", "site_no"} <= by_name.keys():
        return None

    def marked(draft: Draft) -> Draft:
        if re.fullmatch(r"p\d{5}", draft.name):
            return _with_remarks(draft, by_name.get(f"r{draft.name[1:]}"))
        if re.fullmatch(r"r\d{5}|sample_\w+", draft.name):
            return replace(draft, part="annotation")
        return replace(draft, kind="category") if draft.name.endswith("_cd") else draft

    return [marked(draft) for draft in drafts]


def _with_remarks(results: Draft, remarks: Draft | None) -> Draft:
    """Apply remark codes, from their own column or before the number. E marks an estimate."""
    cells = pc.replace_substring_regex(results.cells, r"^\s*[EAV] ?([-.\d])", r"\1")
    if not cells.equals(results.cells):
        marked = as_mask(pc.not_equal(cells, results.cells))
        stored = np.nan if results.stored is None else results.stored
        numbers = parse_numbers(trimmed(cells)).values
        results = replace(results, stored=np.where(marked, numbers, stored))
    if remarks is None:
        return results
    marks = trimmed(remarks.cells)
    below = matching(marks, "^[<UM]$")  # M: present, but not quantified
    sides = np.where(below, BELOW, ABOVE * as_mask(pc.equal(marks, ">")))
    return replace(results, censored=sides.astype(np.int8))
