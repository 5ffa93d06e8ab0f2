"""Tables to and from pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rfviz.errors import InputError
from rfviz.table.frames import from_frame, read_table, to_frame
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.source import Source
from tests.support import suggest_roles

LAB = """,taken,As,grade,code,flag,note,nothing
,,µg/L,,,,,
7,2024-03-01 10:30:01,<1.234,low,007,0,same,
3,2024-03-02,ND,high,012,1,same,
9,,>8,NA,007,1,same,
4,1950-01-31,0.1,low,012,0,other,
5,2024-03-05,inf,high,007,0,same,
6,2024-03-06,,high,007,1,,
"""


@pytest.mark.parametrize(
    ("series", "kind", "shown"),
    [
        (pd.Series([0, 1, 1]), "number", ["0", "1", "1"]),
        (pd.Series([1, None, 3], dtype="Int64"), "number", ["1", "", "3"]),
        (pd.Series([0.1 + 0.2, None], dtype="Float64"), "number", ["0.30000000000000004", ""]),
        (pd.Series([1.5, None], dtype="double[pyarrow]"), "number", ["1.5", ""]),
        (pd.Series([np.nan, np.nan]), "number", ["", ""]),
        (pd.Series([None, None]), "number", ["", ""]),
        (pd.Series([1.234, "<0,01", None, "2,5"]), "number", ["1.234", "<0.01", "", "2.5"]),
        (pd.Series(pd.to_timedelta(["1min", None])), "number", ["60", ""]),
        (pd.Series([True, False]), "category", ["True", "False"]),
        (pd.Series([True, None], dtype="boolean"), "category", ["True", ""]),
        (pd.Series(["NA", "a", "A", None], dtype="category"), "category", ["NA", "a", "A", ""]),
        (pd.Series([2, 10, 2], dtype="category"), "category", ["2", "10", "2"]),
        (pd.Series(["a", "A", "n/a", " "]), "category", ["a", "a", "", ""]),
        (pd.Series([[1], {"a": 2}, b"\xff"]), "category", ["[1]", "{'a': 2}", "b'\\xff'"]),
        (pd.Series(pd.to_datetime(["2024-03-01", None])), "date", ["2024-03-01", ""]),
        (pd.Series(pd.to_datetime(["2024-03-01 02:00+02:00"])), "date", ["2024-03-01"]),
        (pd.Series(["1 Mar 2024", "2 Mar 2024"]), "date", ["2024-03-01", "2024-03-02"]),
        (pd.Series([], dtype=object), "number", []),
    ],
)
def test_any_dtype_is_taken_with_every_row(series, kind, shown):
    column = from_frame(series.to_frame("x"))["x"]
    assert (column.kind, column.shown()) == (kind, shown)


def test_names_become_unique_text_and_an_ordered_categorical_keeps_its_order():
    frame = pd.DataFrame([[1, 2, "lo"], [3, 4, "hi"]], columns=[0, 0, "grade"], index=[9, 9])
    frame["grade"] = pd.Categorical(frame["grade"], ["lo", "hi"], ordered=True)
    table = from_frame(frame)
    assert list(table.by_name) == ["0", "0 (2)", "grade"]
    assert (table["grade"].levels, table["grade"].ordered) == (("lo", "hi"), True)


def test_a_table_survives_the_trip_through_a_frame():
    options = ReadOptions(kinds={"note": "text"}, level_orders={"grade": ("low", "high")})
    table = read(Source("lab.csv", LAB.encode()), options)
    again = from_frame(to_frame(table))
    for before, after in zip(table.columns, again.columns, strict=True):
        for field in ("name", "kind", "levels", "ordered", "unit", "values", "censored"):
            assert_array_equal(
                getattr(after, field), getattr(before, field), f"{before.name} {field}"
            )
    assert suggest_roles(again) == suggest_roles(table)


def test_read_table_takes_lists_and_gives_pandas_types(tmp_path):
    path = tmp_path / "lab.csv"
    path.write_text(LAB, encoding="utf-8")
    frame = read_table(path, missing_codes=[0.1], level_orders={"grade": ["low", "high"]})
    assert frame["As"].fillna("none").tolist() == ["<1.234", "ND", ">8", "none", np.inf, "none"]
    assert frame["taken"][0] == pd.Timestamp("2024-03-01 10:30:01")
    assert frame["grade"].max() == "high"
    assert frame.attrs["units"] == {"As": "µg/L"}
    assert "Row 2 gives the units." in frame.attrs["notes"]
    with pytest.raises(InputError, match="no option named “sep”"):
        read_table(path, sep=";")


def test_read_table_takes_a_pivot_as_a_dict(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("well,what,result\nA,x,2\nA,y,3\nB,x,4\nB,y,5\n")
    frame = read_table(path, pivot={"keys": "well", "names": "what", "values": "result"})
    assert frame.to_dict("list") == {"well": ["A", "B"], "x": [2, 4], "y": [3, 5]}
