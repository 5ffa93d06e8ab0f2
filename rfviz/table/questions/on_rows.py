"""Questions on what the rows are."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from rfviz.table import replicates as replicate_ids
from rfviz.table.meanings.account import Accounts, meaning
from rfviz.table.questions.question import Answer, Picture, Question, histogram
from rfviz.table.reshaping import logs
from rfviz.table.reshaping.logs import codes_of
from rfviz.table.table import Table
from rfviz.table.visits import Visits

_MOST_IDS = 3  # that are offered to make one row for
_MOST_SERIES = 4  # that are offered to keep
_FEWEST_YEARS = 4


def on_series(
    table: Table, accounts: Accounts, rows: np.ndarray, settled: Collection[str]
) -> Iterator[Question]:
    """Ask which series is meant, where a table by years gives each place several rows."""
    if sum(bool(re.search(r"\b(19|20)\d\d", name)) for name in table.by_name) < max(
        _FEWEST_YEARS, len(table.columns) / 2
    ):
        return
    keys = {c.name: c.values[rows] for c in table.columns if c.levels and not c.missing[rows].any()}
    counts = {name: len(np.unique(values)) for name, values in keys.items()}
    places = meaning(accounts, "place")
    place = max(counts, key=lambda name: (name in places, counts[name]), default="")
    if not place or counts[place] > len(rows) / 1.5:
        return
    for name, values in keys.items():
        n_pairs = len(np.unique(values * len(table[place].levels) + keys[place]))
        if name not in settled and name != place and n_pairs > 1.5 * counts[place]:
            sizes = np.bincount(values.astype(int))
            commonest = np.argsort(-sizes, kind="stable")[: min(counts[name], _MOST_SERIES)]
            levels = [table[name].levels[i] for i in commonest]
            answers = [Answer(f"Only {level}", {"keep_only": {name: (level,)}}) for level in levels]
            yield Question(
                f"Each {place} has a row for each of {counts[name]:,} values of “{name}”. "
                "Which one do you want to compare?",
                "they are mixed, and the clusters may only tell them apart",
                [*answers, Answer("All of them", {"roles": {name: "describe"}})],
                Picture("Rows of each", sizes[commonest].tolist(), levels),
                "For another, filter under Rows.",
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
