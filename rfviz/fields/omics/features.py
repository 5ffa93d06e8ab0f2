"""Whether a wide table's columns are genes, proteins or taxa, and on what scale they are."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rfviz.table.options import Normalisation
from rfviz.table.preparation.expression import is_count
from rfviz.table.reading.dates import is_date
from rfviz.table.reading.numbers import parse_cell
from rfviz.table.rules import WIDE_FROM
from rfviz.table.table import Column

FEATURE = (
    r"(gene|probe(set)?|protein|peptide|transcript|metabolite|lipid|compound|feature|otu|asv|taxon)"
)
FEATURE_ID = re.compile(
    rf"ENS[A-Z]*[GTP]\d{{6}}|.+_at$|ILMN_\d|cg\d{{8}}|[NX][MP]_\d|HMDB\d|hsa-|miR-|AT\dG\d{{5}}"
    rf"|[OPQ]\d[A-Z\d]{{3}}\d$(?<!\d{{5}})|(?i:(?!feature){FEATURE})[ _.-]?\d|[a-z]__|[ACGT]{{50}}"
)
MANY_FEATURES = 1_000  # with more, most are noise
_SYMBOL = re.compile(r"[A-Z][A-Za-z]{1,7}\d{0,3}[A-Za-z]?\d{0,2}$")
_ABUNDANT = 100
_GLANCE = 300  # columns, and rows


def most_match(pattern: re.Pattern[str], texts: Sequence[str]) -> bool:
    return sum(bool(pattern.match(text)) for text in texts) > 0.7 * len(texts)


def are_symbols(ids: Sequence[str]) -> bool:
    """Return whether these are gene symbols, which have many stems; serial IDs have one."""
    stems = {re.sub(r"\d.*", "", name) for name in ids}
    numbered = sum(any(map(str.isdecimal, name)) for name in ids)
    return most_match(_SYMBOL, ids) and len(stems) > len(ids) / 2 and numbered > len(ids) / 3


def glance(columns: Sequence[Column]) -> Sequence[Column]:
    return columns[:: len(columns) // _GLANCE + 1]


def of_one_kind(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that make up a matrix of measurements, if the table is one."""
    numbers = list(filter(is_count, columns))
    if len(numbers) < WIDE_FROM:
        return []
    unit = Counter(column.unit for column in numbers).most_common(1)[0][0]
    alike = [column for column in numbers if column.unit == unit]
    some = glance(alike)
    n_distinct = [len(np.unique(column.values[:_GLANCE])) for column in some]
    is_varied = np.quantile(n_distinct, 0.9) > min(20, len(some[0].values) / 3)
    # Most taxa are rare, and a few abundant. Answers to a questionnaire are neither.
    is_sparse = np.mean([column.values[:_GLANCE] == 0 for column in some]) > 0.5
    is_varied |= is_sparse and sum((c.values > _ABUNDANT).any() for c in alike[:MANY_FEATURES]) > 4
    # Years, days and wavelengths make a series.
    is_series = 2 * sum(parse_cell(c.name).is_number or is_date(c.name) for c in some) > len(some)
    is_most = len(alike) >= max(WIDE_FROM, 0.7 * len(columns))
    return alike if is_most and is_varied and (len(alike) > 5_000 or not is_series) else []


def scale_of(features: Sequence[Column]) -> Normalisation:
    """Return how such values are usually normalised."""
    values = np.concatenate([column.values[:_GLANCE] for column in glance(features)])
    values = values[np.isfinite(values)]
    if len(positive := values[values > 0]) < _GLANCE:
        return "none"
    low, middle, high = np.quantile(positive, [0.01, 0.5, 0.99])
    is_whole = not (values % 1).any()
    if is_whole and values.min() >= 0 and (low < 10 or values.min() == 0) and high > 2 * middle:
        return "counts"
    if not is_whole and 5 < high < min(40, 5 * middle) and values.min() > -high / 2:
        return "log2"
    if (high <= 1 and high < 10 * middle) or (-values.min() > high / 2 and high < 40):
        return "none"  # shares, ratios of logarithms or standard scores
    return "array" if len(features) > MANY_FEATURES else "quotient"
