"""Questions on what the rows are."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from rfviz.table import replicates as replicate_ids
from rfviz.table.filters import filter_values
from rfviz.table.meanings.account import Accounts, meaning
from rfviz.table.questions.question import Answer, Picture, Question, histogram
from rfviz.table.reading.analyte_splitting import groups_of
from rfviz.table.reshaping import logs
from rfviz.table.reshaping.logs import codes_of
from rfviz.table.table import Table
from rfviz.table.visits import Visits

_MOST_IDS = 3  # that are offered to make one row for
_MOST_SERIES = 5  # that are offered to keep
_MOST_KEYS = 8  # columns at the left that may name a series
_FEWEST_PLACES = 10
_YEAR = re.compile(r"\b(19|20)\d\d")


def on_series(
    table: Table, accounts: Accounts, rows: np.ndarray, settled: Collection[str]
) -> Iterator[Question]:
    """Ask which series is meant, where the first columns give each place several kinds of row."""
    leading = [column for column in table.columns[:_MOST_KEYS] if column.levels]
    keys = {column.name: groups_of([column.values[rows]]) for column in leading}
    counts = {name: codes.max() + 1 for name, codes in keys.items()}
    places = meaning(accounts, "place")
    place = max(counts, key=lambda name: (name in places, counts[name]), default="")
    is_by_years = 2 * sum(bool(_YEAR.search(name)) for name in table.by_name) > len(table.columns)
    if not (place in places or (place and is_by_years)) or counts[place] > len(rows) / 1.5:
        return
    if counts[place] < _FEWEST_PLACES or groups_of(list(keys.values())).max() < 0.9 * len(rows):
        return
    for name, codes in keys.items():
        n_pairs = groups_of([codes, keys[place]]).max() + 1
        is_crossed = n_pairs > max(1.5, counts[name] / 3) * counts[place]
        if is_crossed and name not in settled:
            sizes = pd.Series(filter_values(table[name])).iloc[rows].value_counts()[:_MOST_SERIES]
            answers = [Answer(f"Only {x}", {"keep_only": {name: (x,)}}) for x in sizes.index]
            yield Question(
                f"Each {place} has rows for several values of “{name}”. "
                "Which one do you want to compare?",
                "they are mixed, and the clusters may only tell them apart",
                [*answers, Answer("All of them", {"roles": {name: "describe"}})],
                Picture("Rows of each", sizes.tolist(), sizes.index.tolist()),
                "For another, filter under Rows." * bool(counts[name] > _MOST_SERIES),
            )
            return


def on_the_rows(table: Table, accounts: Accounts) -> Iterator[Question]:
    """Ask whether the rows are what to cluster, where an ID recurs."""
    if (
        table.decided.one_row_per is not None
        or table.decided.pivot
        or table.suggested_pivot
        or table.suggested_transpose
    ):
        return
    if ids := [c for c in logs.recurring_ids(table, accounts) if logs.may_own_rows(c, accounts)]:
        ids = ids[:_MOST_IDS]
        sizes = np.bincount(codes_of(ids[0]) + 1)[1:]
        answers = [Answer(f"One row per {c.name}", reading={"one_row_per": c.name}) for c in ids]
        yield Question(
            f"The {table.n_rows:,} rows have only {len(sizes):,} values of {ids[0].name}. "
            "Is it those that you want to group?",
            f"one {ids[0].name} can be in several clusters",
            [*answers, Answer("No, the rows", reading={"one_row_per": ""})],
            histogram(f"Rows per {ids[0].name}", sizes.astype(float)),
        )


def on_replicates(table: Table, visits: Visits) -> Iterator[Question]:
    if (name := visits.replicates) and not replicate_ids.is_plain(name, table[name]):
        alike = "the same" if table[name].kind == "category" else "nearly the same"
        yield Question(
            f"Are rows with {alike} “{name}” replicates of one sample?",
            "each set counts once in the verdict and the tests",
            [
                Answer("No, all are independent", {"replicates": ""}),
                Answer("Yes", {"replicates": name}),
            ],
            Picture(name, words=table[name].levels[:6]),
        )
