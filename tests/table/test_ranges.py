"""Filtering the rows by a range of numbers or dates, and each column's small histogram."""

import numpy as np
import pytest

from rfviz.errors import InputError
from rfviz.table.filters import filter_rows, matching, occurring
from rfviz.table.overview import sketch
from rfviz.table.reading import read
from rfviz.table.source import Source

TABLE = read(
    Source(
        "wells.csv",
        b"""Well,Iron,Redox,Sampled,Span
RIP5320,<0.5,-20,2020-01-31 18:30,1..5
RIP5321,0.5,-5.5,2020-02-01 09:00,6..9
RIP5322,3,0,2020-06-30 23:00,1..5
RIP5323,>10,7,2021-01-01 08:00,1..5
RIP5324,,100,,6..9
""",
    )
)


@pytest.mark.parametrize(
    ("column", "values", "rows"),
    [
        ("Redox", ["-5.5..7"], [1, 2, 3]),
        ("Redox", ["..-6", "1e2.."], [0, 4]),
        ("Redox", ["0..7", "100"], [2, 3, 4]),
        ("Iron", ["..1"], [0, 1]),
        ("Iron", ["0.2..20"], [1, 2]),  # neither limit is known to lie within it
        ("Iron", ["2..", "(empty)"], [2, 3, 4]),
        ("Sampled", ["2020-02-01..2020-06-30"], [1, 2]),
        ("Span", ["1..5"], [0, 2, 3]),  # a level that only looks like a range
    ],
)
def test_a_range_has_both_its_ends_and_only_rows_known_to_lie_in_it(column, values, rows):
    assert np.flatnonzero(matching(TABLE[column], values)).tolist() == rows


def test_a_filter_by_range_is_said_in_words():
    done = filter_rows(TABLE, {"Redox": ("-10..50",)}, {"Sampled": ("2021-01-01..",)})[1]
    assert [one.in_words(withheld=False) for one in done] == [
        "Left out 2 rows where Redox is not from -10 to 50.",
        "Left out 1 row where Sampled is 2021-01-01 or later.",
    ]


@pytest.mark.parametrize(
    ("column", "value"), [("Sampled", "3..4"), ("Redox", "2020-01-01.."), ("Redox", "7..0")]
)
def test_a_range_of_the_wrong_kind_or_the_wrong_way_round_is_refused(column, value):
    with pytest.raises(InputError, match=f"A range of “{column}” takes"):
        matching(TABLE[column], [value])
    assert occurring(TABLE[column], [value]) == ()


def test_a_sketch_shows_a_stray_value_and_cuts_no_id_short():
    heights, words = sketch(TABLE["Redox"])
    assert (len(heights), heights[-1], heights[-2], words) == (16, 1, 0, "-20 to 100")
    assert sketch(TABLE["Well"])[1] == "RIP5320, RIP5321, RIP5322, …"
    assert sketch(TABLE["Span"]) == ([3**0.5, 2**0.5], "1..5, 6..9")
