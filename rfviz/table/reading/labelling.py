"""Giving columns their labels, from wherever those come."""

from collections.abc import Mapping, Sequence

from rfviz.errors import InputError
from rfviz.table.options import Codebook, ReadOptions
from rfviz.table.reading.codebook import Entry, decoded, entries_of, with_entry, with_own_codes
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.table import Table
from rfviz.text import count, listing

_LEAST_LISTED = 0.3  # of the columns, for a sheet to be taken for a codebook unasked


class Labeller:
    """The user's edits come before their codebook, and that before the file's own labels."""

    def __init__(
        self,
        options: ReadOptions,
        own: Mapping[str, Entry],
        sheets: Sequence[Codebook],
        like: Table | None,
        remarks: Remarks,
    ) -> None:
        self._options, self._own, self._sheets = options, own, sheets
        self._like, self._remarks = like, remarks
        self._names: list[str] = []
        self._codebook_fits = False

    def labelled(self, drafts: Sequence[Draft]) -> list[Draft]:
        names = [draft.name for draft in drafts]
        self._names += names
        fitted = self._like.by_name if self._like else {}
        sources = [
            {n: Entry(values=dict(c.value_labels)) for n, c in fitted.items() if c.value_labels},
            self._own,
            self._from_a_sheet(names),
            self._from_the_codebook(names),
        ]
        result = []
        for draft in drafts:
            for entries in sources:
                draft = with_entry(draft, entries.get(draft.name))
            draft = with_own_codes(draft, self._options.value_labels)
            kind = fitted[draft.name].kind if draft.name in fitted else None
            stays_number = "number" in (kind, self._options.kinds.get(draft.name))
            result.append(decoded(draft, stays_number, self._remarks))
        return result

    def _from_a_sheet(self, names: list[str]) -> dict[str, Entry]:
        for sheet in self._sheets:
            entries = _useful(entries_of(sheet, names))
            labels = {entry.label or name for name, entry in entries.items()}
            if len(labels) >= max(2, _LEAST_LISTED * len(names), 0.8 * len(entries)):
                of = count(len(entries), "column")
                self._remarks.note(f"The sheet {quoted(sheet.name)} gave the labels of {of}.")
                return entries
        return {}

    def _from_the_codebook(self, names: list[str]) -> dict[str, Entry]:
        codebook = self._options.codebook
        if codebook and (entries := _useful(entries_of(codebook, names))):
            self._codebook_fits = True
            of = count(len(entries), "column")
            self._remarks.note(f"{codebook.name} gave the labels of {of}.")
            return entries
        return {}

    def check(self) -> None:
        """Once a pivot's columns have had their turn too."""
        if (codebook := self._options.codebook) and not self._codebook_fits and not self._like:
            raise InputError(
                f"{codebook.name} labels none of the columns, which are {listing(self._names)}. "
                "A codebook has a column of those names, and their labels beside them."
            )


def _useful(entries: dict[str, Entry]) -> dict[str, Entry]:
    return {name: entry for name, entry in entries.items() if entry.label or entry.values}
