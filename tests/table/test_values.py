"""Each column's kind and values."""

import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rfviz.errors import InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.source import Source


def table_of(columns, delimiter=",", **options):
    text = io.StringIO()
    rows = enumerate(zip(*columns.values(), strict=True))
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([["id", *columns], *([f"r{i}", *row] for i, row in rows)])
    return read(Source("file.csv", text.getvalue().encode()), ReadOptions(header_row=1, **options))


def column_of(cells, **options):
    return table_of({"x": cells}, **options)["x"]


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("0,8", "0.8"),
        ("1,234.5", "1234.5"),
        ("1.234,5", "1234.5"),
        ("1\u202f234,5", "1234.5"),
        ("1'234.5", "1234.5"),
        ("12,34,567", "1234567"),
        ("1.234.567", "1234567"),
        ("−3.5", "-3.5"),
        ("(3.5)", "-3.5"),
        ("3.5-", "-3.5"),
        ("-$1,200.50", "-1200.5"),
        ("($12)", "-12"),
        ("12,50 €", "12.5"),
        ("45%", "45"),
        ("+.5", "0.5"),
        ("1,5E-3", "0.0015"),
        ("１２", "12"),
        ("0.5 J", "0.5"),
        ("1.2 ± 0.1", "1.2"),
        ("$1,400", "1400"),
        ("<0.01", "<0.01"),
        ("< 0,8", "<0.8"),
        ("<0.000", "<0"),
        ("≤ 2 mg/L", "<2"),
        ("ND<1", "<1"),
        ("ND (0.5)", "<0.5"),
        ("<LOD (0.5)", "<0.5"),
        ("0.5 U", "<0.5"),
        ("ND", "ND"),
        ("n.d.", "ND"),
        ("BDL", "ND"),
        ("<LOQ", "ND"),
        ("not detected", "ND"),
        (">8", ">8"),
        ("TNTC", ">LOQ"),
        *[(word, "") for word in ("NA", "n/a", " ", "-", "no data", "None", "#DIV/0!", "NaN", "?")],
    ],
)
def test_a_number_is_understood_however_it_is_written(cell, shown):
    column = column_of(["2", "3", cell, "40", "5"])
    assert (column.kind, column.odd_cells) == ("number", ())
    assert column.shown([2]) == [shown]
    assert column.missing[2] == (shown == "")


def test_a_non_detect_holds_its_limit_and_its_cell_stays_as_given():
    column = column_of(["<0,5", "ND", ">8", "2", ""])
    assert_array_equal(column.values, [0.5, np.nan, 8, 2, np.nan])
    assert column.censored.tolist() == [-1, -1, 1, 0, 0]
    assert column.cells.to_pylist() == ["<0,5", "ND", ">8", "2", None]


@pytest.mark.parametrize(
    "limits", [",50 µg/L,0.1 mg/L", "LOD,0.05,0.1", ",0.05,0.1", "DL,<0.05,<0.1"]
)
def test_a_bare_non_detect_takes_the_limit_from_the_detection_limit_row(limits):
    text = f"id,Fe,Mn\n,mg/L,mg/L\n{limits}\na,ND,1\nb,2,<LOQ\nc,<1,3\nd,4,5\n"
    table = read(Source("lab.csv", text.encode()))
    assert table["Fe"].shown() == ["<0.05", "2", "<1", "4"]
    assert table["Mn"].shown() == ["1", "<0.1", "3", "5"]


def test_a_column_of_flags_marks_the_results_beside_it():
    results = ["1.5", "3", "2"]
    columns = {"As": results, "As_flag": ["U", "J", ""], "r": ["", "<", ""], "Pb": results}
    table = table_of({**columns, "grade": ["U", "A", "B"], "Zn": results})
    assert table["As"].shown() == ["<1.5", "3", "2"]
    assert table["Pb"].shown() == ["1.5", "<3", "2"]
    assert table["Zn"].shown() == results


def test_units_in_cells_are_kept_and_converted_to_the_commonest():
    column = column_of(["5 µg/L", "0.07 mg/L", "70 µg/L", "3µg/L", "9 kg"])
    assert (column.shown(), column.unit) == (["5", "70", "70", "3", ""], "µg/L")
    assert column.odd_cells == ((6, "9 kg"),)


def test_a_column_of_nearly_all_numbers_lists_its_odd_cells():
    table = table_of({"x": ["1.5", "0.5-0.8", *map(str, range(9)), "broken"]})
    assert table["x"].odd_cells == ((3, "0.5-0.8"), (13, "broken"))
    assert table["x"].values[1] == 0.65
    assert "0.5-0.8" in table.notes[-2]
    assert "broken" in table.notes[-1]


def test_numbers_beside_one_remark_stay_numbers_and_beside_many_words_are_doubted():
    numbers = [f"{i}.5" for i in range(6)]
    assert len(column_of([*numbers, *["dry"] * 4]).odd_cells) == 4
    table = table_of({"x": [*numbers, "a", "b", "c", "d"]})
    assert table["x"].kind == "text"
    assert "Not read as numbers" in table.doubts[0]


def test_the_words_that_were_read_as_missing_are_listed():
    table = table_of({"x": ["2", "no data", "", "3"], "y": ["a", "b", "n/a", "a"]})
    assert "These were read as missing: “no data” and “n/a”." in table.notes


def test_an_ambiguous_number_follows_its_column_then_the_table():
    table = table_of({"a": ["1,234", "2,5"], "b": ["1,234", "1,000,000"]})
    assert (table["a"].values[0], table["b"].values[0], table.doubts) == (1.234, 1234, ())
    table = table_of({"a": ["1.234", "950"], "b": ["0,5", "2,25"]}, delimiter=";")
    assert (table["a"].values[0], table.decided.decimal, table.doubts) == (1234, ",", ())


def test_an_ambiguous_number_with_no_evidence_is_doubted_until_the_mark_is_set():
    columns = {"x": ["1,234", "2,500", "7"]}
    assert "“1,234” in x was read as 1234" in table_of(columns).doubts[0]
    table = table_of(columns, decimal=",")
    assert (table["x"].shown(), table.doubts) == (["1.234", "2.5", "7"], ())


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/24", "25.3.2024", "25-Mar-24"),
        *("March 25th, 2024", "Mon, 25 Mar 2024", "25MAR2024", "25. März 2024"),
        "2024-03-25T01:30:00+01:30",
        "3/25/2024 12:00 AM",
    ],
)
def test_a_date_is_understood_however_it_is_written(cell):
    column = column_of([cell, cell, "NA"])
    assert (column.kind, column.shown()) == ("date", ["2024-03-25", "2024-03-25", ""])


def test_day_or_month_first_follows_the_column_or_is_doubted():
    table = table_of({"x": ["01/02/2024", "01/13/2024"]})
    assert (table["x"].shown([0]), table.doubts) == (["2024-01-02"], ())
    columns = {"x": ["01/02/2024", "03/04/2024"]}
    assert "day first" in table_of(columns).doubts[0]
    table = table_of(columns, day_first=False)
    assert (table["x"].shown([0]), table.doubts) == (["2024-01-02"], ())


def test_serial_numbers_are_dates_only_by_name_or_choice():
    serials = ["45376", "45377.5"]
    table = table_of({"SampleDate": serials, "income": serials, "date": ["20240325"] * 2})
    assert table["SampleDate"].shown() == ["2024-03-25 00:00:00", "2024-03-26 12:00:00"]
    assert (table["income"].kind, table["date"].shown([0])) == ("number", ["2024-03-25"])
    assert column_of(serials, kinds={"x": "date"}).kind == "date"


@pytest.mark.parametrize(
    "levels",
    [
        ("007", "012", "120"),
        ("[masked]", "None", "Some", "Unknown"),
        ("CA", "NA", "ND", "TX"),
        ("None", "Unknown"),
        ("Cl", "Na"),
        ("+", "-"),
        ("0", "1"),
        ("0", "1", "2", "3+"),
        ("<18", "18-64", ">64"),
        ("<=50K", ">50K"),
        ("3G", "4G"),
        ("site 2", "site 10"),
        ("![x](y)", "$x$", "%{y}", "**a**", "<b>", "=1+1"),
    ],
)
def test_levels_stay_as_they_are_in_natural_order(levels):
    column = column_of([*reversed(levels)] * 4)
    assert (column.kind, column.levels) == ("category", levels)
    assert not column.missing.any()


def test_na_among_codes_is_doubted_unless_the_file_uses_it_for_missing():
    codes = ["EU", "NA", "APAC", "EU"]
    assert "“NA”" in table_of({"region": codes}).doubts[0]
    assert table_of({"region": codes, "x": ["2", "3", "NA", "4"]})["region"].missing[1]
    assert column_of(codes, missing_codes=("NA",)).missing[1]


def test_levels_that_differ_in_case_or_spacing_are_one_unless_an_order_names_both():
    cells = ["Café", " café ", "Cafe\u0301", "Café", "Aa", "AA", "AA"]
    assert column_of(cells).levels == ("AA", "Café")
    assert column_of(["Don't know", "don’t know."]).levels == ("Don't know",)
    column = column_of(cells, level_orders={"x": ("Café", "Aa", "AA")})
    assert (column.values.tolist(), column.ordered) == ([0, 0, 0, 0, 1, 2, 2], True)


def test_hundreds_of_levels_are_a_category_and_distinct_names_are_text():
    assert column_of([f"town {i % 300}" for i in range(1200)]).kind == "category"
    assert column_of([f"town {i}" for i in range(50)]).kind == "text"


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ("1 2 3 4 -1 2", ("-1",)),
        ("2.5 -3 40 -200 -200 18", ("-200",)),
        ("20 35 61 999 44", ("999",)),
        ("1 2 3 4 5 98 99", ("98", "99")),
        ("1 2 3 4 5 9 9", ("9",)),
        ("-2 -1 0 1 2", ()),
        ("-1 1 1 -1 1", ()),
        ("-88.4 -1 30 80 12", ()),
        ("50 70 85 97 99", ()),
    ],
)
def test_numbers_that_look_like_codes_are_pointed_out_but_stay_numbers(cells, codes):
    column = column_of(cells.split())
    assert (column.suspected_codes, column.missing.any()) == (codes, False)


def test_missing_codes_apply_to_the_table_or_to_one_column():
    columns = {"a": ["-1.0", "5", "999"], "b": ["-1", "7", "999"], "c": ["x", "refused", "x"]}
    table = table_of(columns, missing_codes=("-1", "Refused"), column_missing_codes={"b": ("999",)})
    assert [table[name].shown() for name in "abc"] == [
        ["", "5", "999"],
        ["", "7", ""],
        ["x", "", "x"],
    ]


@pytest.mark.parametrize(
    "cells",
    [
        ["inf", "-inf", "1e308", "-1e308", "1e39", "1.0000001e39"],
        ["1700000000001", "1700000000002", "1700000000003"],
        ["1700000000000000001", "1700000000000000002", "1700000000000000003"],
        ["2024-01-01 00:00:00.000001", "2024-01-01 00:00:00.000002"],
        ["2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000002"],
    ],
)
def test_extreme_values_stay_distinct(cells):
    column = column_of(cells)
    assert len(set(column.values)) == len(set(column.shown())) == len(cells)
    assert not column.missing.any()


def test_a_kind_can_be_overridden():
    assert column_of(["007", "012"], kinds={"x": "number"}).values.tolist() == [7, 12]
    assert column_of(["10", "2", "2.0"], kinds={"x": "category"}).levels == ("2", "10")
    assert column_of(["a", "a", "b"], kinds={"x": "text"}).kind == "text"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": {"x": "number"}}, "“x” cannot be read as numbers.*“red”"),
        ({"kinds": {"x": "date"}}, "“x” cannot be read as dates"),
        ({"kinds": {"x": "colour"}}, "The kinds are"),
        ({"kinds": {"y": "text"}}, "no column named “y”"),
        ({"level_orders": {"x": ("low", "high")}}, "none of its levels"),
        ({"footer_rows": -1}, "negative"),
        ({"footer_rows": 9}, "no rows of data"),
        ({"encoding": "klingon"}, "not an encoding"),
        ({"separator": "ab"}, "cannot be a separator"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        column_of(["red", "blue"], **options)
