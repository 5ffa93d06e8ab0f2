"""What worded amounts, codes and a workbook's cells mean."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from rfviz.analysis import stages
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from rfviz.table.preparation.codes import find_codes
from rfviz.table.reading import read
from rfviz.table.source import Source
from tests.support import analyse, groups, source
from tests.table.test_values import column_of, table_of

AGES = list(map(str, range(18, 70, 2)))


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("80+", "80+"),
        ("80 years or older", "80+"),
        (">=80", "80+"),
        ("More than 75", ">75"),
        ("Less than 18", "<18"),
        ("17 or younger", "<18"),
        ("30 - 35", "32.5"),
        ("ca. 40", "40"),
        ("nil", "0"),
        ("41 d", "41"),
        ("41 ep", "41"),
        ("€1.5M", "1500000"),
        ("2b", ""),
        ("12-3456", ""),
    ],
)
def test_a_worded_amount_is_read(cell, shown):
    column = column_of([*AGES, cell])
    assert (column.kind, column.shown()[-1]) == ("number", shown)


def test_a_count_beyond_measuring_is_not_lost_beside_a_top_code():
    assert column_of([*AGES, "100+", "TNTC"]).shown()[-2:] == ["100+", ">LOQ"]


def test_footnotes_are_no_units_of_time():
    column = column_of([*AGES, "41 d", "43 s"])
    assert (column.unit, column.shown()[-2:]) == ("", ["41", "43"])


@pytest.mark.parametrize(
    "order",
    [
        ["< 1 year", "1 year", "2 years", "9 years", "10+ years"],
        ["None", "1", "2", "3 or more"],
        ["Under 6 months", "6 months to 1 year", "1-2 years", "Over 2 years"],
        ["<10", "10/49", "50-99", "100-500", "500-999", "1000+"],
    ],
)
def test_a_few_amounts_with_an_open_end_are_an_ordered_category(order):
    column = column_of([*order[::-1] * 4, order[-1].upper()])
    assert (column.ordered, list(column.levels), column.missing.any()) == (True, order, False)


def test_a_word_among_a_few_top_coded_counts_is_an_answer():
    column = column_of(["1", "2", "3", ">4", "never"] * 4)
    assert (column.kind, column.missing.any()) == ("category", False)


def test_none_is_a_counts_zero_unless_the_file_uses_it_for_missing():
    children = ["None", "1", "2", "3"] * 3
    assert table_of({"children": children})["children"].shown()[:2] == ["0", "1"]
    table = table_of({"children": children, "weight": ["None", "71.5", "80.2"] * 4})
    assert table["children"].shown()[:2] == ["", "1"]


def test_a_single_new_row_is_read_as_the_fitted_ones_were():
    frame = groups()[0].assign(
        children=np.resize(["None", "1", "2"], 90),
        served=np.resize(["< 1 year", "1 year", "2 years", "3 years", "10+ years"], 90),
    )
    analysis = analyse(frame)
    for i in range(5):
        new = analysis.with_new_rows(NewRows(source(frame[i : i + 1]))).get(stages.assignment)
        np.testing.assert_array_equal(new.filled, analysis.get(stages.features).values[[i]])


def readings(low, high, *heap):
    return [*np.linspace(low, high, 40).round(1).astype(str), *heap * 4]


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        (readings(600, 3800, "-300"), (-300,)),
        (readings(-13, 28, "-200"), (-200,)),
        (readings(18, 90, "-1"), (-1,)),
        (readings(2, 40, "9998", "9999"), (9998, 9999)),
        (readings(-9000, -10, "365243"), (365243,)),
        (readings(-13, 28, "-14"), ()),
        (readings(0, 40, "-1"), ()),
        (readings(500, 600, "0"), ()),
        (readings(0.1, 0.2, "30"), ()),  # a plume
        (readings(100, 41_000, "99999"), ()),  # a cap
        (["9", "19", "49", "999"] * 9, ()),  # a price list
    ],
)
def test_only_a_code_heaped_far_outside_its_column_is_missing(cells, codes):
    assert find_codes(table_of({"x": cells})).get("x", ()) == codes


def test_a_code_that_is_sure_in_one_column_holds_in_another_and_can_be_kept():
    frame = groups()[0].assign(wide=np.linspace(-90, 60, 90).round(1))
    frame.loc[:9, ["v0", "wide"]] = frame["dead"] = -200
    assert analyse(frame).get(stages.codes) == dict.fromkeys(["v0", "wide", "dead"], (-200,))
    assert analyse(frame.replace(-200, -10), field="omics").get(stages.codes) == {}
    assert not analyse(frame, keep_codes=True).get(stages.table)["v0"].missing.any()


def test_years_head_a_table_whose_rows_also_rise():
    rows = [[f"R{i}", *(f"{i * 90 + j * j} e" for j in range(8))] for i in range(12)]
    table = read(source(pd.DataFrame(rows, columns=["region", *range(2016, 2024)])))
    assert (table.n_rows, table["2016"].kind) == (12, "number")


def test_tabs_are_found_under_a_long_preamble_with_doubled_line_ends():
    lines = [*(f"#  P{i}  - a note" for i in range(400)), "site\ta\tb\tc"]
    lines += [f"S{i}\t\t{i}.5\t" if i % 2 else f"S{i}\t{i}\t\t7" for i in range(12)]
    table = read(Source("a.txt", "\r\r\n".join(lines).encode()))
    assert table["b"].shown()[:2] == ["", "1.5"]


def options_of(answers):
    table = table_of({"x": answers, **{name: range(len(answers)) for name in "abcd"}})
    return [c.name.removeprefix("x - ") for c in table.columns if c.part == "option"]


def test_an_option_keeps_a_semicolon_of_its_own():
    answers = ["Tea (green; black);", "Juice;Tea (green; black);", "Tea (green; black);Juice;"]
    assert options_of([*answers, "Juice;Water;", "water;"] * 3) == [
        "Juice",
        "Tea (green; black)",
        "Water",
    ]


def test_a_top_three_with_write_ins_has_options_but_a_route_has_none():
    rng = np.random.default_rng(0)
    picks = [";".join(rng.choice(list("ABCDE"), 3, replace=False)) for _ in range(30)]
    assert options_of([*picks, "A;B;my idea"]) == [*"ABCDE", "anything else"]
    assert options_of([pick[:3] for pick in picks]) == []


def test_maxquant_keeps_samples_that_are_only_numbered():
    names = [f"LFQ intensity {name}" for name in (1, 2, 3, "QC")]
    frame = pd.DataFrame(np.arange(1, 81).reshape(20, 4) ** 2, columns=names)
    frame.insert(0, "Protein IDs", [f"P{i}" for i in range(20)])
    table = read(source(frame), ReadOptions(transpose=True))
    assert table.columns[0].shown() == ["1", "2", "3", "QC"]


def sheet_with(edit, **options):
    """A table from B1 to D13, in which `edit` writes the last column."""
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B1", ["item", "size", "x"])
        for i in range(1, 13):
            sheet.write_row(i, 1, [f"P{i}", i * i + 0.5])
        edit(book, sheet)
    return read(Source("a.xlsx", content.getvalue()), ReadOptions(**options))


def test_percent_formats_and_typed_percentages_are_one_scale():
    def edit(book, sheet):
        sheet.write("D2", 0.07, book.add_format({"num_format": 9}))
        sheet.write("D3", 1.255, book.add_format({"num_format": "0.0%;[Red]-0.0%"}))
        sheet.write("D4", 53, book.add_format({"num_format": '0"%"'}))
        sheet.write_column("D5", ["41%", 12])

    column = sheet_with(edit)["x"]
    assert (column.unit, column.shown()[:5]) == ("%", ["7", "125.5", "53", "41", "12"])
    assert column.cells[0].as_py() == "7%"


def test_shares_of_one_among_percentages_are_brought_to_their_scale():
    assert column_of(["53%", "0.48", "41%", "0.5"]).shown() == ["53", "48", "41", "50"]
    assert column_of(["0.3%", "0.48", "1.4%", "0.5"]).shown() == ["0.3", "0.48", "1.4", "0.5"]


def test_new_percentages_meet_fitted_shares_of_one():
    frame = groups()[0].assign(cover=np.linspace(0.2, 0.9, 90).round(2))
    new = frame.assign(cover=[f"{100 * x:.0f}%" for x in frame["cover"]])
    analysis = analyse(frame).with_new_rows(NewRows(source(new)))
    assert analysis.get(stages.assignment).filled[:, -1].tolist() == frame["cover"].tolist()


def test_formulas_that_were_never_calculated_are_missing_but_a_calculated_zero_is_not():
    def edit(results):
        def write(book, sheet):
            sheet.write_column("D4", range(5, 15))
            for cell, result in zip(("D2", "D3"), results, strict=True):
                sheet.write_formula(cell, "=C2-C3", None, result)

        return write

    table = sheet_with(edit([0, 0]))
    assert table["x"].shown()[:3] == ["", "", "5"]
    assert "never calculated have no value, and were read as missing: D2 and D3" in table.doubts[0]
    assert sheet_with(edit([0, 4]))["x"].shown()[:2] == ["0", "4"]


def test_a_formula_saved_without_a_result_is_named():
    book = openpyxl.Workbook()
    content = io.BytesIO()
    for row in [["a", "b"], [1.5, "=A2*2"], *([i, i * i] for i in range(12))]:
        book.active.append(row)
    book.save(content)
    assert "missing: B2." in read(Source("a.xlsx", content.getvalue())).doubts[0]


def test_a_merged_cell_holds_for_all_its_rows_and_hidden_rows_are_pointed_out():
    def edit(book, sheet):
        sheet.merge_range("D2:D4", "clay", book.add_format())
        sheet.merge_range("D6:D13", "sand", book.add_format())
        sheet.set_row(6, options={"hidden": True})

    table = sheet_with(edit)
    assert table["x"].shown() == ["clay"] * 3 + [""] + ["sand"] * 8
    assert "1 hidden row" in table.doubts[0]


def test_a_cell_merged_across_samples_holds_for_them_when_the_table_is_turned():
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([["sample", *"ABCD"], ["plot"], ["mass", 1.5, 2, 7, 4]]):
            sheet.write_row(i, 0, row)
        sheet.merge_range("B2:D2", "north", book.add_format())
        sheet.write("E2", "south")
    table = read(Source("a.xlsx", content.getvalue()), ReadOptions(transpose=True))
    assert table["plot"].shown() == ["north"] * 3 + ["south"]


def test_a_huge_value_is_shown_as_itself_and_an_infinite_one_is_announced():
    frame = groups()[0].assign(huge=1e300 * (1 + np.arange(90) % 13), odd=[np.inf, *range(89)])
    analysis = analyse(frame)
    table = analysis.get(stages.differences).table
    assert table.loc[table["column"] == "huge", "estimate"].min() > 1e300
    assert np.nanmax(analysis.get(stages.assigner).fences.seen) == frame["huge"].max()
    assert "An infinite value counts as" in analysis.get(stages.table).doubts[0]
