"""The cells of a text file or a sheet, before any of them is taken for a header."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# White space, and the invisible characters that come with pasted and fixed-width text.
PADDING = " \t\r\n\v\f\0\x1a\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
Index = int | slice | list[Any] | np.ndarray


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim(cells, PADDING)


def as_mask(flags: pa.Array) -> np.ndarray:
    """Return Arrow booleans as a NumPy mask, with null as False."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matching(cells: pa.Array, pattern: str) -> np.ndarray:
    """Return a mask of the cells in which a regular expression is found."""
    return as_mask(pc.match_substring_regex(cells, pattern))


def factorize(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Return each cell's position among the distinct texts, or -1 if it is null; and those."""
    encoded = cells.dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist()


def may_contain(cells: pa.Array, characters: bytes) -> bool:
    """Return False if no cell has any of the characters, far sooner than asking each cell."""
    letters = bytes(pa.concat_arrays([cells]).buffers()[2] or b"")  # a slice has its parent's
    return any(character in letters for character in characters)


@dataclass(frozen=True, eq=False)
class Grid:
    """A rectangle of cells. It points into one flat array, so it is cheap to cut or transpose."""

    cells: pa.Array  # the first is null, and stands for every blank cell
    stored: np.ndarray | None  # beside `cells`: the number, where the file stores one as such
    places: np.ndarray  # (n_rows, n_columns) positions in `cells`
    file_rows: np.ndarray  # (n_rows,) counted from 1
    lengths: np.ndarray | None = None  # (n_rows,) cells on each line of a text file
    merges: np.ndarray | None = None  # (n, 2, 2) first and last (row, column) in the file, from 0

    @classmethod
    def of(
        cls, chunks: Sequence[pa.Array], lengths: np.ndarray, stored: np.ndarray | None = None
    ) -> "Grid":
        """Build a grid from the cells in reading order, and the number of cells in each row."""
        filled = np.concatenate([as_mask(pc.not_equal(trimmed(chunk), "")) for chunk in chunks])
        positions = np.arange(1, len(filled) + 1, dtype=np.int32)
        positions *= filled
        places = np.zeros((len(lengths), lengths.max(initial=0)), np.int32)
        places[np.arange(places.shape[1]) < lengths[:, None]] = positions
        cells = pa.concat_arrays([pa.nulls(1, pa.string()), *chunks])
        stored = None if stored is None else np.append(np.nan, stored)
        return cls(cells, stored, places, np.arange(len(lengths)) + 1)

    def __len__(self) -> int:
        return len(self.places)

    def take(self, rows: np.ndarray | slice) -> "Grid":
        lengths = None if self.lengths is None else self.lengths[rows]
        return replace(
            self, places=self.places[rows], file_rows=self.file_rows[rows], lengths=lengths
        )

    def without_empty_rows(self) -> "Grid":
        filled = np.asarray(self.places.any(axis=1))
        return self if filled.all() else self.take(filled)

    def with_merges_spread(self, *, down: bool) -> "Grid":
        """Return the grid with each merged cell's value in all its rows, or else all its columns.

        A cell that starts above this grid, as a header's does, is left alone.
        """
        if self.merges is None or not len(self.merges):
            return self
        places = self.places.copy()
        tops = np.searchsorted(self.file_rows, self.merges[:, 0, 0] + 1)
        ends = np.searchsorted(self.file_rows, self.merges[:, 1, 0] + 1, "right")
        for top, end, ((row, left), (_, right)) in zip(tops, ends, self.merges, strict=True):
            if top < end and self.file_rows[top] == row + 1 and 0 <= left < places.shape[1]:
                if down:
                    places[top:end, left] = places[top, left]
                elif left:  # the first column holds the names
                    places[top, left : right + 1] = places[top, left]
        return self if np.array_equal(places, self.places) else replace(self, places=places)

    def transposed(self) -> "Grid":
        return Grid(self.cells, self.stored, self.places.T, np.arange(self.places.shape[1]) + 1)

    def at(self, rows: Index, columns: Index) -> pa.Array:
        """Return the cells at a NumPy index, in reading order."""
        return self.cells.take(self.places[rows, columns].ravel())

    def texts(self, rows: Index, columns: Index) -> list[str]:
        """Return the cells at a NumPy index, with their white space tidied."""
        cells = trimmed(self.at(rows, columns)).fill_null("")
        return [" ".join(text.split()) for text in cells.to_pylist()]

    def row(self, position: int) -> list[str]:
        return self.texts(position, slice(None))

    def n_opening_with(self, mark: str) -> int:
        """Return how many rows at the top start with this mark."""
        for n_rows in (1, len(self)):  # most files have none
            marked = as_mask(pc.starts_with(self.at(slice(n_rows), 0), mark))
            if not marked.all():
                return int(marked.argmin())
        return len(self)
