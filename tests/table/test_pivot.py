"""Long lab exports."""

from dataclasses import replace

import pytest

from rfviz.errors import InputError
from rfviz.table.options import Pivot, ReadOptions
from rfviz.table.reading import read
from rfviz.table.source import Source
from tests.support import suggest_roles

LONG = """Well,SampleDate,Aquifer,Analyte,Result,Units,Analyst
W1,45292,sand,Toluene,0.5,mg/L,Ann
W1,45292,sand,Na,12,mg/l,Bo
W1,45323,sand,Toluene ,70,ug/l,Ann
W1,45323,sand,Na,14,mg/L,Ann
W2,45292,clay,Toluene,ND<1,µg/L,Bo
W2 ,45292,clay,Na,30,mg/L,Ann
W2,45323,clay,Toluene,0.07,mg/L,Bo
W2,45323,clay,Na,NA,mg/L,Ann
W3,45292,sand,Toluene,2,mg/L,Ann
"""
PIVOT = Pivot(("Well", "SampleDate"), "Analyte", "Result", "Units")


def table_of(text, **options):
    return read(Source("lab.csv", text.encode()), ReadOptions(**options))


def test_a_long_export_is_recognised_but_left_long():
    table = table_of(LONG)
    assert (table.suggested_pivot, table.n_rows) == (PIVOT, 9)


def test_a_long_export_in_another_language_is_recognised_by_its_units():
    rows = "".join(f"P{i},Cl,{i + 2},mg/L\nP{i},As,{i}.5,µg/L\n" for i in range(5))
    suggested = table_of("Punkt,Stoff,Gehalt,Maß\n" + rows).suggested_pivot
    assert suggested == Pivot(("Punkt",), "Stoff", "Gehalt", "Maß")


def test_a_table_with_one_row_for_each_sample_is_not_taken_for_long():
    rows = "".join(f"P{i},{'ab'[i % 2]},{i * 1.7},{i % 3}\n" for i in range(30))
    assert table_of("patient,test,result,ward\n" + rows).suggested_pivot is None


def test_pivoting_converts_units_and_carries_what_describes_a_sample():
    table = table_of(LONG, pivot=PIVOT)
    assert list(table.by_name) == ["Well", "SampleDate", "Aquifer", "Na", "Toluene"]
    assert table["Toluene"].shown() == ["0.5", "0.07", "<0.001", "0.07", "2"]
    assert table["Na"].shown() == ["12", "14", "30", "", ""]
    assert (table["Toluene"].unit, table.file_rows.tolist()) == ("mg/L", [2, 4, 6, 8, 10])
    assert all(word in " ".join(table.notes) for word in ("ug/l to mg/L", "Analyst"))
    assert suggest_roles(table)["Well"].role == "describe"


@pytest.mark.parametrize(
    ("repeats", "expected"),
    [
        ("mean", ["3", "<1"]),
        ("max", ["4", "<5"]),
        ("first", ["<9", "<5"]),
        ("last", ["2", "<1"]),
    ],
)
def test_repeated_results_are_combined_as_asked_and_reported(repeats, expected):
    text = "s,a,v\nA,x,<9\nA,x,4\nA,x,2\nA,x,\nB,x,<5\nB,x,<1\n"
    table = table_of(text, pivot=Pivot(("s",), "a", "v", repeats=repeats))
    assert table["x"].shown() == expected
    assert any("2 times" in note for note in table.notes)


def test_flag_and_limit_columns_make_non_detects():
    text = (
        "Sample,Parameter,Result,Qualifier,Reporting limit\n"
        "A,Pb,0.5,U,0.5\nA,Zn,7,J,1\nB,Pb,,U,0.2\nB,Zn,ND,,1\nC,Pb,3,,0.5\nC,Zn,4,,1\n"
    )
    table = table_of(text, pivot=table_of(text).suggested_pivot)
    assert (table["Pb"].shown(), table["Zn"].shown()) == (["<0.5", "<0.2", "3"], ["7", "<1", "4"])


def test_an_analyte_reported_in_words_becomes_a_category():
    text = LONG + "W1,45292,sand,Odour,none noted,,Bo\nW2,45292,clay,Odour,fuel,,Bo\n"
    assert table_of(text, pivot=PIVOT)["Odour"].shown() == ["none noted", "", "fuel", "", ""]


def test_options_can_name_the_pivoted_columns():
    table = table_of(LONG, pivot=PIVOT, column_missing_codes={"Na": ("30",)})
    assert table["Na"].shown() == ["12", "14", "", "", ""]


def test_units_that_cannot_be_converted_make_two_analytes():
    table = table_of(LONG.replace("ug/l", "mg/kg"), pivot=PIVOT)
    assert table["Toluene (mg/L)"].shown() == ["0.5", "", "<0.001", "0.07", "2"]
    assert table["Toluene (mg/kg)"].shown() == ["", "70", "", "", ""]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"keys": ("Site",)}, "no column named “Site”"), ({"names": "Well"}, "different columns")],
)
def test_a_pivot_that_cannot_apply_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        table_of(LONG, pivot=replace(PIVOT, **change))


def with_column(name, cells):
    header, *lines = LONG.splitlines()
    return "\n".join([f"{header},{name}", *map(",".join, zip(lines, cells, strict=True))])


def test_a_records_number_is_not_taken_for_the_result():
    text = with_column("Result UID", map(str, range(665_113_597, 665_113_606)))
    assert table_of(text.replace("ND<1", "2")).suggested_pivot.values == "Result"


def test_a_list_of_qualifiers_does_not_hide_a_long_export():
    codes = ['"U, P"', "U", '"P, S"', '"U, S"', "S", '"U, P, S"', "P"]
    lines = [
        f"W{i // 3},{('Boron', 'Iron', 'Zinc')[i % 3]},{i / 7:.2f},mg/L,{codes[i % 7]}"
        for i in range(90)
    ]
    table = table_of("\n".join(["Well,Analyte,Result,Units,Code", *lines]))
    assert any(column.part == "option" for column in table.columns)
    assert table.suggested_pivot.keys == ("Well",)
