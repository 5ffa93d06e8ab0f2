"""What each row near the top or bottom of a grid is: a title, a header, units, data or a note."""

import re
from collections import Counter
from functools import cache

import numpy as np

from rfviz.table.reading.dates import is_date
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.numbers import parse_cell, parse_numbers
from rfviz.table.reading.units import bare, is_unit

BLANK, MISSING, WORD, NUMBER, DATE = range(5)

_SAMPLE_COLUMNS = 120  # with the rows below, enough to know the body by
_SAMPLE_ROWS = 80
_WIDE = 0.6  # of the table's columns, for a row that spans it
_ROWS_IN_A_HEAD = 3  # the sample of the body starts after these
_SERIES_BY_CHANCE = 6  # so many numbers in a row of data can rise or fall without being a header
_NOTES_IN_A_COLUMN = 0.1  # with more cells like it, a text is data and no footnote
_LONGER = 1.5  # than any other cell of its column, for a sentence to be a footnote
UNITS_LABEL = re.compile(r"units?|uom|einheit(en)?|unit[ée]s?|unidad(es)?|eenheid", re.I)
LIMIT_LABEL = re.compile(
    r"(l\.?o\.?[dqr]\.?|mdl|mrl|pql|eql)s?\b.*|.*(detection|reporting|quantif\w+|quantit\w+) lim.*"
    r"|limits? of (det|quant|rep).*|(nachweis|bestimmungs)grenze.*",
    re.I,
)
_STANDARD_LABEL = re.compile(
    r".*\b(guidelines?|(who|permissible|legal) limits?|mcl|grenzwert)\b.*", re.I
)
TOTAL_LABEL = re.compile(
    r"((grand|sub|overall) ?)?(totals?|totaal|totale|sum|summe|somme|(ins)?gesamt|mean|average|avg"
    r"|median|mittelwert|moyenne|promedio)( ?\(.*\))?[:.]?",
    re.I,
)
# These are also names and codes, so they need a total or an empty row beside them.
_STATISTIC_LABEL = re.compile(
    r"(min(imum)?|max(imum)?|n|count|sd|se|std?\.? ?(dev\w*)?)[:.]?", re.I
)
_YEAR = re.compile(r"(19|20)\d\d([-–/]\d+)?|[a-z](,[a-z])*")  # or a footnote's mark
_NOTE = re.compile(r"^([*#†‡(`©]|(notes?|source|end of)\b)|:( |$)| = ", re.I)


def _cell_type(text: str) -> int:
    if not text:
        return BLANK
    cell = parse_cell(text)
    if cell.missing or (cell.censored and np.isnan(cell.value)):
        return MISSING  # ND and U say nothing about a row: they are also names of elements
    return NUMBER if cell.is_number else DATE if is_date(text) else WORD


class RowTypes:
    """Judges rows against a sample of the grid's body. The grid has no empty rows."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._columns = np.flatnonzero(grid.places.any(axis=0))[:_SAMPLE_COLUMNS]
        self.texts = cache(lambda row: np.array(grid.texts(row, self._columns), dtype=object))
        self.types = cache(lambda row: np.array([_cell_type(text) for text in self.texts(row)]))
        self.filled = np.count_nonzero(grid.places[:, self._columns], axis=1)
        several = self.filled[self.filled > 1]
        self.width = int(np.quantile(several, 0.75, method="higher")) if len(several) else 1

        wide = np.flatnonzero(self.filled > self.width / 2)
        body = wide[min(_ROWS_IN_A_HEAD, len(wide) // 2) :]
        self._sample = body[:: len(body) // _SAMPLE_ROWS + 1].tolist()
        types = np.array([self.types(row) for row in self._sample])
        numbers, dates, words = ((types == kind).sum(axis=0) for kind in (NUMBER, DATE, WORD))
        self._usual = np.where(dates > numbers, DATE, NUMBER)
        self.measured = numbers + dates > words  # the columns of numbers or dates
        self._labels = ~self.measured & (words > len(types) / 2)  # well-filled columns of words

    def _first(self, row: int) -> str:
        return next(filter(None, self.texts(row)), "")

    def _n_values(self, row: int) -> int:
        """Return how many cells hold the number or date that their column expects."""
        return int((self.measured & (self.types(row) == self._usual)).sum())

    def _misfits(self, row: int) -> list[str]:
        """Return the cells that hold something else in a column of numbers or dates."""
        types = self.types(row)
        return list(self.texts(row)[self.measured & (types > MISSING) & (types != self._usual)])

    def _recurring(self, row: int) -> np.ndarray:
        """Return which cells occur again in their column, other than in copies of the row."""
        texts = self.texts(row)
        others = [self.texts(other) for other in self._sample if (self.texts(other) != texts).any()]
        return (np.array(others).reshape(-1, len(texts)) == texts).any(axis=0) & (texts != "")

    def _labelled(self, row: int, label: re.Pattern[str]) -> bool:
        """Return whether the row has this label in place of a sample's name."""
        texts = self.texts(row)
        is_label = np.array([bool(label.fullmatch(text)) for text in texts])
        is_label[1:] &= ~self.measured[1:] & (texts[0] == "")
        return bool(is_label.any() and (is_label & ~self._recurring(row)).any())

    def after_empty_row(self, row: int) -> bool:
        return row > 0 and self.grid.file_rows[row] - self.grid.file_rows[row - 1] > 1

    def is_wide(self, row: int) -> bool:
        """Return whether the row spans the table, apart from the often unnamed first column."""
        return bool(np.count_nonzero(self.types(row)[1:]) >= _WIDE * (self.width - 1))

    def is_data(self, row: int) -> bool:
        is_remark = re.search("^#.|:$", self._first(row)) and self._n_values(row) < 2
        return self.is_wide(row) and not is_remark and self._n_values(row) > len(self._misfits(row))

    def names_every_measure(self, row: int) -> bool:
        named = len(set(self._misfits(row))) == self.measured.sum()
        return bool(named and (self.measured.sum() > 1 or self.after_empty_row(row)))

    def repeats_body(self, row: int) -> bool:
        return bool(self._recurring(row).sum() > self.filled[row] / 2)

    def header_merit(self, row: int) -> tuple[int, int, bool]:
        """Return a score that is higher for rows that give more columns a name of their own."""
        names = set(self.texts(row)[self.measured]) - {""}
        return len(names), len(set(self.texts(row)[1:]) - {""}), self.after_empty_row(row)

    def has_numbers_for_names(self, row: int) -> bool:
        """Return whether a row that looks like data is a header of years, doses or wavelengths."""
        if self._misfits(row):
            return not self._recurring(row).any() or self._regularity(row) > 0
        following = range(row + 1, min(row + 4, len(self.grid)))
        return self._regularity(row) > min(map(self._regularity, following), default=2)

    def _regularity(self, row: int) -> int:
        """Return 2 for a run of years or of even steps, 1 for another long run, and else 0."""
        texts = self.texts(row)[self.types(row) == NUMBER]
        values = np.array([parse_cell(text).value for text in texts])
        if len(values) < 2 or not (np.abs(values) < 1e15).all():
            return 0
        steps = np.diff(values)
        years = ((values >= 1900) & (values <= 2100) & (values % 1 == 0)).all()
        even = len(steps) > 1 and np.allclose(steps, steps[0])
        monotonic = (steps > 0).all() or (steps < 0).all()
        return int(monotonic and (2 if years or even else len(steps) > _SERIES_BY_CHANCE))

    def is_units(self, row: int) -> bool:
        if self._n_values(row) > len(self._misfits(row)):
            return False
        if all(text in ("", "-", "–") for text in self.texts(row)):
            return True  # a dash is written for "no unit"
        words = self._misfits(row) if self.measured.any() else list(filter(None, self.texts(row)))
        known = sum(is_unit(text) or bare(text) != text for text in words)
        return known > len(words) / 2 or bool(UNITS_LABEL.fullmatch(bare(self._first(row))))

    def is_limits(self, row: int, under_units: bool = False) -> bool:
        if not self._n_values(row) or self._is_of_years(row):
            return False
        if self._labelled(row, LIMIT_LABEL):
            return True
        named = bool(self.types(row)[self._labels].max(initial=BLANK) > MISSING)
        nameless = self._labels.any() and not named and not self.texts(row)[0]
        if under_units and (nameless or re.fullmatch(r"[DR]\.?L\.?", self._first(row))):
            return True
        # Numbers with their units typed beside them, over columns of bare numbers.
        enough = self._count_with_units(row) > max(self._n_values(row) / 2, 3 * named)
        return enough and not any(map(self._count_with_units, self._sample[-3:]))

    def _is_of_years(self, row: int) -> bool:
        """Return whether the row has no name, and only says which year each column is of."""
        cells = list(filter(None, self.texts(row)))
        return len(cells) > 2 and not self.texts(row)[0] and all(map(_YEAR.fullmatch, cells))

    def _count_with_units(self, row: int) -> int:
        return sum(bool(parse_cell(text).unit) for text in self.texts(row)[self.measured])

    def is_about_columns(self, row: int) -> bool:
        """Return whether a row under the header holds labels, methods or guidelines."""
        if all(re.fullmatch(r":?[-=]{3,}:?|", text) for text in self.texts(row)):
            return True
        if self._labelled(row, _STANDARD_LABEL) or self._is_of_years(row):
            return True
        words = Counter(self._misfits(row))
        if self._n_values(row) or words.total() <= self.measured.sum() / 2:
            return False
        # "dry" in every column is a sample without results.
        return len(words) > 1 or (self._labels.any() and not self.types(row)[self._labels].any())

    def is_total(self, row: int) -> bool:
        return self._labelled_first(row, TOTAL_LABEL) or self._is_sum(row)

    def is_statistic(self, row: int) -> bool:
        return self._labelled_first(row, _STATISTIC_LABEL)

    def _labelled_first(self, row: int, label: re.Pattern[str]) -> bool:
        alone = (self.types(row)[self._labels] == WORD).sum() <= 1
        return alone and bool(label.fullmatch(self._first(row))) and self._labelled(row, label)

    def _is_sum(self, row: int) -> bool:
        """Return whether a row without a label holds the sums of the numbers above it."""
        columns = np.flatnonzero(self.types(row) == NUMBER)[:4]
        if row < 4 or not len(columns) or self.types(row)[self._labels].any():
            return False
        if len(columns) == 1 and not self.after_empty_row(row) and not self._labels.any():
            return False
        for column in self._columns[columns]:
            values = parse_numbers(self.grid.at(slice(row + 1), column)).values
            above = values[:-1][np.abs(values[:-1]) < 1e100]
            if len(np.unique(above)) < 3 or not np.isclose(above.sum(), values[-1], rtol=1e-4):
                return False
        return True

    def is_note(self, row: int) -> bool:
        """Return whether the row is a remark, rather than a sample that has only its name."""
        text = self._first(row)
        column = int(np.argmax(self.texts(row) != ""))
        if self.width == 1 or self.types(row)[column] != WORD:
            return False
        narrow = self.filled[row] <= max(self.width / 2, 1)
        others = [self.texts(other)[column] for other in self._sample if other != row]
        n_alike = sum(bool(_NOTE.search(other)) for other in others)
        if _NOTE.search(text) and n_alike <= _NOTES_IN_A_COLUMN * len(others):
            return bool(narrow or (self.measured.any() and not self._n_values(row)))
        if self._n_values(row) or not narrow:
            return False
        longest = max(map(len, others), default=0)
        return bool(self.measured[column]) or (" " in text and len(text) > _LONGER * longest)

    def is_loose(self, row: int) -> bool:
        """Return whether the row has no values, only a few cells or a sentence split at commas."""
        narrow = self.filled[row] <= self.width / 2
        return not self._n_values(row) and (narrow or any(" " in x for x in self._misfits(row)))
