"""The typing tree gives the same answers as SQL and as a formula."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rfviz.analysis import stages
from rfviz.present.report import report_html
from rfviz.present.tables import clusters_csv, prepared_csv
from rfviz.present.typing import typing_sql
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.options import Pivot, ReadOptions
from tests.databases import DATABASES, QueryError
from tests.support import analyse, converted, groups, needs_office

PLAN = '=it\'s "plan"'
ARSENIC = "As; DROP TABLE t --"


def typed_by(columns, frame=None, **settings):
    """An analysis of four groups, whose tree may ask only about `columns`."""
    frame = four_groups()[0].assign(**columns) if frame is None else frame
    names = tuple(" ".join(name.split()) for name in columns)
    analysis = analyse(frame, n_clusters=4, max_k=4, typing_columns=names, **settings)
    assert set(analysis.get(stages.typing).root.columns) == set(names)
    return analysis


def four_groups():
    return groups((70, 60, 50, 40))


def by_group(*cells):
    """Each group's rows cycle through its own cells."""
    return [cells[group][i % len(cells[group])] for i, group in enumerate(four_groups()[1])]


def awkward():
    return typed_by(
        {
            PLAN: by_group(["=1+1", "O'Brien's", 'say "hi"', ""], *[["+a", "@b", "-c"]] * 3),
            ARSENIC: by_group(["7.5", "NA"], ["<5", "ND"], ["7.5", "-999", "9"], ["7.5", "9"]),
            "member": by_group(["no"], ["no"], ["yes"], ["no"]),
        }
    )


def renamed():
    return typed_by(
        {
            "Total\nspend": by_group(["1.5", "2.5"], ["11.5"], ["1.25"], ["1.75"]),
            "cluster": by_group(["SORT(a)"], ["A1:.B2"], ["-minus"], ["x" * 35 + "a"]),
        }
    )


def truth_values():
    return typed_by(
        {
            "open": by_group([True], [True], [False], [False]),
            "grade": by_group(["007", "1.5"], ["B", "2"], ["007", "1.5"], ["B", "2"]),
        }
    )


def tick_boxes():
    boxes = {"a": by_group(["x"], ["x"], [""], [""]), "b": by_group([""], ["x"], [""], ["x"])}
    return typed_by(boxes)


def top_coded():
    ages = [list(map(str, range(start, start + 10))) for start in (20, 40, 60)]
    return typed_by({"age": by_group(*ages, ["80+"])})


def with_units():
    amounts = [[f"${size * 1000 + i:,}" for i in range(30)] for size in (1, 3, 5, 7)]
    return typed_by({"income": by_group(*amounts)})


def clashing():
    return typed_by(dict.fromkeys(["MM"]), four_groups()[0].assign(MM=four_groups()[1], mm=0))


def normalised():
    return typed_by(dict.fromkeys(["v0"]), four_groups()[0], normalise="quotient")


def pivoted():
    wide = four_groups()[0].drop(columns="kind").rename_axis("Sample").reset_index()
    long = wide.melt("Sample", var_name="Analyte", value_name="Result").assign(Units="mg/L")
    pivot = Pivot(("Sample",), "Analyte", "Result", "Units")
    return typed_by(dict.fromkeys(["v0"]), long, read=ReadOptions(pivot=pivot))


FILES = {
    "the input file": lambda analysis: analysis.data.content,
    "clusters.csv": clusters_csv,
    "prepared.csv": prepared_csv,
}
CASES = {
    awkward: "the input file",
    renamed: "clusters.csv",
    truth_values: "clusters.csv",
    tick_boxes: "clusters.csv",
    top_coded: "clusters.csv",
    with_units: "prepared.csv",
    clashing: "prepared.csv",
    normalised: "prepared.csv",
    pivoted: "clusters.csv",
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    analysis = request.param()
    tool = analysis.get(stages.typing)
    expected = (tool.root.predict(tool.table, np.arange(tool.table.n_rows)) + 1).tolist()
    assert len(set(expected)) > 2
    return analysis, CASES[request.param], expected


@pytest.mark.parametrize("run", DATABASES)
def test_the_sql_gives_the_trees_answer_on_the_file_that_it_names(case, run):
    analysis, file, expected = case
    sql = typing_sql(analysis).decode()
    assert re.match("-- Gives each row of (.+) the cluster", sql)[1] == file
    assert run(sql, FILES[file](analysis)) == expected


@pytest.mark.parametrize("run", DATABASES)
@pytest.mark.parametrize("lacking", ["open", "grade"])
def test_the_sql_fails_on_a_table_that_lacks_a_column(run, lacking):
    analysis = truth_values()
    rows = pd.read_csv(io.BytesIO(clusters_csv(analysis))).drop(columns=lacking)
    with pytest.raises(QueryError):
        run(typing_sql(analysis).decode(), rows.to_csv(index=False).encode())


@needs_office
@pytest.mark.parametrize("make", [awkward, renamed, truth_values, top_coded])
def test_the_formula_agrees_with_the_tree_when_recalculated(make, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook_xlsx(analysis := make())))
    tool = analysis.get(stages.typing)
    stripped = io.BytesIO()
    if make is truth_values:
        assert {type(cell.value) for cell in book["Typing"][2][1:3]} >= {bool}
    book.save(stripped)  # this drops the stored results, so LibreOffice must compute them
    path = converted(tmp_path, "book.xlsx", stripped.getvalue(), "xlsx")
    sheet = openpyxl.load_workbook(path, data_only=True)["Typing"]
    expected = tool.root.predict(tool.table, np.arange(tool.table.n_rows)) + 1
    assert [cell.value for cell in sheet["A"][1:]] == expected.tolist()


def test_rows_under_a_lower_threshold_are_not_counted_as_over_the_upper_one():
    frame = groups()[0]
    analysis = analyse(frame, thresholds={"v0": 32}, lower_thresholds={"v0": 24})
    counts = analysis.get(stages.exceedances)["v0"]
    assert counts.over.sum() == (frame["v0"] > 32).sum() == 20
    assert counts.under.sum() == (frame["v0"] < 24).sum() == 40
    assert b"Under the lower threshold" in report_html(analysis)
