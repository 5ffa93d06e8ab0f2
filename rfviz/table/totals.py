"""Rows that sum up other rows, as the tables of statistical offices have."""

import re
from collections.abc import Sequence

import numpy as np

from rfviz.table.reading.row_types import TOTAL_LABEL
from rfviz.table.table import Column, Table

_MOST_ROWS = 20_000
_MOST_COLUMNS = 60  # in which sums are tried
_MOST_WORK = 2_000_000  # cells compared, for each direction and level
_FEWEST_SUMS = 3  # columns that add up over the same rows
_TOLERANCE = 5e-4
_NEAR = 0.05  # a true total is exact wherever it is this near; a chance one is not
_DEEPEST = 3  # levels of totals, such as provinces, regions and the country
_CENTRAL = 0.5  # standard deviations from the mean, in most columns, for a row of averages
_MANY_COLUMNS = 20  # with fewer, some ordinary row lies in the middle by chance
_FAR_NEARER = 0.6
_WHOLE = re.compile(r"world|total\b.*|.*\b(total|insgesamt)", re.I)
# The codes under which the World Bank, Eurostat and Our World in Data list groups of countries.
_GROUPS = re.compile(
    "WLD|AF[EW]|ARB|CEB|CSS|EA[PRS]|EC[AS]|EMU|EUU|FCS|H(IC|PC)|IB[DT]|ID[ABX]|INX|L(AC|CN|DC|IC"
    "|M[CY]|TE)|M(EA|IC|NA)|NAC|OED|OSS|P(RE|SS|ST)|SAS|SS[AFT]|T(E[AC]|LA|MN|S[AS])|UMC"
    r"|E[UA]\d\d(_\d+)?|OWID_(?!KOS)\w+"
)
_ALL_COUNTRIES = re.compile(r"WLD|OWID_WRL|EU2\d(_\d+)?")


def find_totals(table: Table, used: Sequence[Column]) -> np.ndarray:
    """Return the rows of totals and averages, in a table whose rows have names."""
    names = [c for c in table.columns[:5] if len(c.levels) > min(100, table.n_rows / 2)]
    if not names or table.n_rows > _MOST_ROWS or table.roll_up:
        return np.zeros(0, int)
    # Customers and samples go by codes and dates, and among thousands some add up by chance.
    are_words = any(
        np.mean([x[:1].isalpha() and x[1:3].isalpha() for x in c.levels[:200]]) > 0.8 for c in names
    )
    if not are_words or any(column.kind == "date" for column in table.columns):
        used = []
    numbers = [c for c in used if c.kind == "number" and c.missing.mean() < 0.5]
    values = np.array([c.values for c in numbers[:: len(numbers) // _MOST_COLUMNS + 1]])
    values = values.reshape(-1, table.n_rows).clip(-1e100, 1e100).T
    found = np.zeros(table.n_rows, bool)
    for column in names:
        has_groups = any(map(_ALL_COUNTRIES.fullmatch, column.levels))
        patterns = [TOTAL_LABEL, _WHOLE, *[_GROUPS] * has_groups]
        marked = [any(p.fullmatch(level) for p in patterns) for level in column.levels]
        named = np.isin(column.values, np.flatnonzero(marked))
        found |= named & (named.mean() < 0.5)
    summed = np.zeros(table.n_rows, bool)
    for _ in range(_DEEPEST):
        rest = np.flatnonzero(~summed)
        if not len(more := rest[_sums_a_run(values[rest])]):
            break
        summed[more] = True
    found |= summed
    if values.size:
        found |= _average_at_an_end(values)
        found |= _last_block(table, found)
        leading = (column for column in table.columns[:3] if len(column.observed) > 1)
        found = np.any([found, *(_also_blank(column, values, found) for column in leading)], axis=0)
    return np.flatnonzero(found)


def _distances(values: np.ndarray) -> np.ndarray:
    """Return each cell's distance from its column's mean, in standard deviations."""
    known = np.ma.masked_invalid(values)
    return np.ma.filled(np.abs(known - known.mean(axis=0)) / known.std(axis=0), np.nan)


def _average_at_an_end(values: np.ndarray) -> np.ndarray:
    """Mark a first or last row that is far nearer to the mean of many columns than any other is."""
    found = np.zeros(len(values), bool)
    if values.shape[1] >= _MANY_COLUMNS and len(values) > _MANY_COLUMNS:
        spread = np.sqrt((np.nan_to_num(_distances(values), nan=1) ** 2).mean(axis=1))
        found[[0, -1]] = spread[[0, -1]] < _FAR_NEARER * spread[1:-1].min()
    return found


def _last_block(table: Table, totals: np.ndarray) -> np.ndarray:
    """Mark the few rows after the file's last empty row, if one of them is a total."""
    gaps = np.flatnonzero(np.diff(table.file_rows) > 1)
    block = np.arange(table.n_rows) > gaps.max(initial=-1)
    return block & (block.mean() < 0.15 and (block & totals).any())


def _sums_a_run(values: np.ndarray) -> np.ndarray:
    """Mark the rows that equal the sum of the rows just after them, or of those just before."""
    amounts = np.nan_to_num(values[:, ~(values < 0).any(axis=0)])
    return _sums_what_follows(amounts) | _sums_what_follows(amounts[::-1])[::-1]


def _sums_what_follows(amounts: np.ndarray) -> np.ndarray:
    running = amounts.cumsum(axis=0)
    rows = np.arange(len(amounts))
    found = np.zeros(len(amounts), bool)
    step = amounts.size * amounts.shape[1] // _MOST_WORK + 1
    for own, sums in zip(amounts.T[::step], running.T[::step], strict=True):
        ends = np.searchsorted(sums, sums + own * (1 - _TOLERANCE)).clip(max=len(rows) - 1)
        errors = np.abs(running[ends] - running - amounts)
        # Small whole numbers add up by chance.
        is_telling = (amounts > 1 / _TOLERANCE) | (amounts % 1 > 0)
        is_equal = errors <= _TOLERANCE * amounts
        largest = amounts[(rows + 1).clip(max=len(rows) - 1)] < amounts
        n_equal = (is_equal & is_telling & largest).sum(axis=1)
        n_near = (is_telling & (errors <= _NEAR * amounts)).sum(axis=1)
        found |= (ends > rows + 1) & (n_equal >= _FEWEST_SUMS) & (n_equal > n_near / 2)
    return found


def _also_blank(column: Column, values: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Mark the few rows that lack a rank, a name or a class, if the totals lack it too."""
    blank = column.missing
    is_rank = column.kind == "number" and (column.observed[1:] > column.observed[:-1]).mean() > 0.8
    if not (0 < blank.mean() < 1 / 3 and (is_rank or column.levels)):
        return np.zeros_like(blank)
    is_average = is_rank & ((_distances(values) < _CENTRAL).mean(axis=1) > 0.8)
    has_totals = (blank & is_average).any() or (blank & totals).sum() > totals.sum() / 2
    # A row that lacks many values may be unranked for that reason, unless it is huge.
    lacking = np.isnan(values).mean(axis=1)
    is_huge = (values > np.fmax.reduce(values[~blank], axis=0)).sum(axis=1) >= _FEWEST_SUMS
    return blank & has_totals & ((lacking < 1 / 3) | (lacking == 1) | is_huge)
