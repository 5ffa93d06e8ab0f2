"""Cells that libraries, or a careless rule, turn into another value."""

import io
from datetime import timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rfviz.assess.description.columns import exceedances
from rfviz.errors import InputError
from rfviz.table.features import encode
from rfviz.table.filters import filter_rows
from rfviz.table.frames import from_frame
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.reading.missing_codes import parse_codes
from rfviz.table.reading.units import power_between
from rfviz.table.reasons import Cause
from rfviz.table.source import Source
from tests.support import source, suggest_roles

HOURS = [25.5, 0.25, 7.2, 3.0, 49.0, 1.5, 12.0, 0.5]


def table_of(cells, name="x", **options):
    frame = pd.DataFrame({name: cells, "n": np.arange(len(cells)) % 3 + 0.5})
    return read(source(frame), ReadOptions(header_row=1, **options))


def saved(write, name):
    write(content := io.BytesIO())
    return Source(name, content.getvalue())


def spss(frame, tmp_path, **options):
    pyreadstat.write_sav(frame, tmp_path / "a.sav", **options)
    return Source("a.sav", (tmp_path / "a.sav").read_bytes())


@pytest.mark.parametrize(
    ("usual", "odd", "value"), [("kPa", "1.2 MPa", 1_200), ("kBq", "2.5 MBq", 2_500)]
)
def test_a_capital_m_is_mega(usual, odd, value):
    assert table_of([f"{n} {usual}" for n in (900, 950, 990)] + [odd])["x"].values[-1] == value


@pytest.mark.parametrize(
    ("unit", "target", "power"),
    [
        ("mPa", "Pa", -3),
        ("MPa", "mPa", 9),
        ("GBq/kg", "MBq/kg", 3),
        ("MWh", "kWh", 3),
        ("MG/L", "ug/l", 3),
        ("Mg/L", "mg/l", 0),
        ("MS/CM", "µS/cm", 3),
        ("mm³", "m3", -9),
        ("km2", "m²", 6),
        ("ML", "mL", 0),
        ("mpa", "kPa", None),
        ("MBQ", "kBq", None),
        ("ML", "kL", None),
        ("Mg/m3", "kg/m3", None),
    ],
)
def test_a_prefix_is_converted_only_where_it_is_clear(unit, target, power):
    assert power_between(unit, target) == power


@pytest.mark.parametrize("form", ["parquet", "stata", "frame", "objects"])
def test_a_narrow_float_is_the_value_that_was_typed(form):
    typed = [0.1, 0.1, -99.9, 0.3, 1234.567]
    frame = pd.DataFrame({"x": np.array(typed, "f4"), "n": range(5)})
    if form in ("frame", "objects"):
        cells = (
            frame
            if form == "frame"
            else pd.DataFrame({"x": pd.Series(list(frame["x"].to_numpy()), dtype=object)})
        )
        assert from_frame(cells)["x"].values.tolist() == typed
        return
    file = saved(getattr(frame, f"to_{form}"), "a.dta" if form == "stata" else "a.parquet")
    column = read(file, ReadOptions(missing_codes=("-99.9",)))["x"]
    assert column.shown() == ["0.1", "0.1", "", "0.3", "1234.567"]
    assert exceedances(column, np.arange(5), np.zeros(5, int), 1, 0.1).over == [2]


def test_a_computed_value_is_not_over_the_threshold_that_it_equals():
    column = from_frame(pd.DataFrame({"x": [0.1 + 0.2, 0.3000001]}))["x"]
    assert exceedances(column, np.arange(2), np.arange(2), 2, 0.3).over.tolist() == [0, 1]


def test_a_decimal_is_a_number_whatever_the_text_beside_it():
    frame = pd.DataFrame({"x": [Decimal("1.037"), Decimal("2.500")], "t": ["1,5", "2,25"]})
    assert read(saved(frame.to_parquet, "a.parquet"))["x"].values.tolist() == [1.037, 2.5]


def test_levels_kept_apart_stay_distinct_when_coded_and_as_missing_codes():
    cells = ["aa", "Aa", "AA"] * 4
    order = {"x": ("aa", "Aa", "AA")}
    for table in (
        table_of(cells, level_orders=order),
        from_frame(pd.DataFrame({"x": pd.Categorical(cells)})),
    ):
        variable, values = encode([table["x"]], np.arange(12)).column("x")
        assert list(map(variable.show, values)) == cells
    assert table_of(cells, level_orders=order, missing_codes=("aa",))["x"].missing.sum() == 4


def test_a_filter_takes_the_exact_spelling_first_and_otherwise_the_only_loose_one():
    table = table_of(["ab1", "AB1", "cd2", "ef3", "gh4", "ij5"])
    assert (
        filter_rows(table, {}, {"x": ("ab1", "CD2")})[0].tolist()
        == [False, True, False] + [True] * 3
    )
    with pytest.raises(InputError, match="No row has “Ab1”"):
        filter_rows(table, {}, {"x": ("Ab1",)})


@pytest.mark.parametrize("form", ["[h]:mm:ss", "[h]:mm", "h:mm", "mm:ss"])
def test_excel_durations_are_hours(form):
    book = openpyxl.Workbook()
    book.active.append(["x", "n"])
    for i, hours in enumerate(HOURS, 2):
        book.active.append([hours / 24, i % 3])
        book.active.cell(i, 1).number_format = form
    table = read(saved(book.save, "a.xlsx"))
    assert_allclose(table["x"].values, HOURS)
    assert (table["x"].title, suggest_roles(table)["x"].role) == ("x (h)", "use")


@pytest.mark.parametrize("form", ["TIME8", "DTIME11", "MTIME8"])
def test_spss_durations_are_hours_and_do_not_wrap(form, tmp_path):
    frame = pd.DataFrame({"x": [*np.multiply(HOURS, 3_600), np.nan], "n": range(9)})
    column = read(spss(frame, tmp_path, variable_format={"x": form}))["x"]
    assert_allclose(column.values, [*HOURS, np.nan])
    assert column.cells[0].as_py() == "25:30:00"


@pytest.mark.parametrize(
    ("name", "cells", "hours"),
    [
        ("x", ["25:30:00", "0:15:00", "7:12:00"], [25.5, 0.25, 7.2]),
        ("x", ["0:12:00", "0:03:00", "1:30:00"], [0.2, 0.05, 1.5]),
        ("x", [timedelta(hours=h) for h in (25.5, 9, 10)], [25.5, 9, 10]),
        ("Sleep duration", ["7:30", "8:15", "9:00"], [7.5, 8.25, 9]),
    ],
)
def test_durations_in_text_are_hours(name, cells, hours):
    assert_allclose(table_of(cells, name)[name].values, hours)


def test_a_time_of_day_is_described_and_a_dilution_stays_a_category():
    times = table_of([f"{8 + i % 9}:{10 + i}:00" for i in range(30)])
    assert suggest_roles(times)["x"].reason.cause is Cause.TIME_OF_DAY
    assert table_of(["1:10", "1:20", "1:50"] * 4)["x"].levels == ("1:10", "1:20", "1:50")


def test_u_is_an_answer_on_a_scale_and_a_non_detect_among_measurements():
    answers = ["1", "2", "3", "U", "4", "5"] * 5
    column = table_of(answers)["x"]
    assert (column.levels, column.censored.any()) == (("1", "2", "3", "4", "5", "U"), False)
    assert table_of(answers, "Lead (µg/L)")["Lead (µg/L)"].censored.sum() == -5
    assert table_of(["0.4", "2.1", "U", "13"])["x"].censored.sum() == -1


@pytest.mark.parametrize(
    ("cells", "day_first", "first"),
    [
        (["03.01.2024", "04.02.2024"], False, "2024-03-01"),
        (["03.01.2024", "04.02.2024"], None, "2024-01-03"),
        (["03.01.2024", "04.25.2024"], None, "2024-03-01"),
    ],
)
def test_dates_with_points_follow_the_choice_or_their_column(cells, day_first, first):
    table = table_of(cells, day_first=day_first)
    assert (table["x"].shown()[0], table.doubts) == (first, ())


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("motor coord", "use"),
        ("Hand-eye coord", "use"),
        ("X_COORD", "describe"),
        ("coord y", "describe"),
    ],
)
def test_only_an_axis_makes_a_coord_a_coordinate(name, role):
    assert suggest_roles(table_of([3.5, 9.1, 4.2, 7.7], name))[name].role == role


@pytest.mark.parametrize("typed", ["666666, 1730", "666666;1730", "666666 1730", "666666, 1730,"])
def test_several_missing_codes_typed_at_once_all_work(typed):
    cells = [666666, 1730, "1,730", 12.5, 14]
    for codes in {parse_codes(typed, ()), (typed.replace("6 1", "6;1"),)}:
        table = table_of(cells, column_missing_codes={"x": codes})
        assert (table["x"].missing.tolist(), table.doubts) == ([True] * 3 + [False] * 2, ())


def test_a_missing_code_that_no_cell_holds_is_pointed_out_and_an_answer_is_not_split():
    (doubt,) = table_of([666666, 1730, 12], missing_codes=("666666,1730", "12")).doubts
    assert "No cell holds the missing code “666666,1730”." in doubt
    cells = ["No, never", "No", "Yes"] * 3
    table = table_of(cells, column_missing_codes={"x": parse_codes("No, never", cells)})
    assert table["x"].levels == ("No", "Yes")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("row", [0, 3])
def test_a_polygon_of_many_points_is_one_cell(separator, row):
    frame = pd.DataFrame({"n": [1.5, 2.5, 3.5, 4.5], "m": [7, 9, 8, 3], "shape": "POINT (1 2)"})
    frame.loc[row, "shape"] = f"POLYGON (({'1 2,' * 300_000}1 2))"
    table = read(Source("a.csv", frame.to_csv(sep=separator, index=False).encode()))
    assert table["shape"].cells.to_pylist() == frame["shape"].tolist()
    assert_array_equal(table["n"].values, frame["n"])


def test_spss_text_in_another_encoding_than_declared_is_named_and_can_be_read(tmp_path):
    file = spss(pd.DataFrame({"x": ["Größe", "b"], "n": [1, 2]}), tmp_path)
    assert read(file).decided.encoding == "utf-8"
    file = Source(file.name, file.content.replace("Größe".encode(), "Größe  ".encode("cp1252")))
    with pytest.raises(InputError, match="not in the encoding that it declares"):
        read(file)
    assert read(file, ReadOptions(encoding="cp1252"))["x"].shown() == ["Größe", "b"]
    assert read(file, ReadOptions(encoding="latin-1"))["x"].shown() == ["Größe", "b"]
    assert read(file, ReadOptions(encoding="mac-roman"))["x"].shown()[1] == "b"
