import io
import json
import re
import shlex
import zipfile
from dataclasses import replace
from html import unescape

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pptx import Presentation

from rfviz import arguments, text
from rfviz.cli import main
from rfviz.data.options import Pivot, ReadOptions
from rfviz.report import contents, tables
from rfviz.report.command import command_line
from rfviz.report.deck import deck_pptx
from rfviz.report.document import report_html
from rfviz.report.summary import summarise
from rfviz.report.workbook import workbook_xlsx
from rfviz.settings import ReportOptions, Settings
from tests.support import HOSTILE, analyse, groups

SCRIPT = "</script><script>alert(1)</script>"


@pytest.fixture(scope="module")
def frame():
    table, truth = groups(gaps=0.03)
    table["churn"] = np.where(np.random.default_rng(1).random(90) < 0.1 + 0.3 * truth, "yes", "no")
    table["latitude"], table["longitude"] = 51.123456 + table["v0"] / 99, 4.5 + table["v1"] / 99
    table["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(90) // 2, "D")
    return table.assign(well=[f"SECRET-{i:02d}" for i in range(90)])


@pytest.fixture(scope="module")
def analysis(frame):
    result = analyse(
        frame, n_clusters=3, max_k=4, roles={"churn": "describe"}, thresholds={"v0": 25}
    )
    result.get("resamples")
    return result.annotated("names", 0, "Background")


@pytest.fixture(scope="module")
def hostile():
    table = groups()[0].replace({"type a": "=1+1", "type b": SCRIPT, "type c": "http://x.invalid"})
    table.columns = ["=A1", "<b>b</b>", "%{y}", "{=SUM(1)}", "![x](y)", "=kind"]
    table["=outcome"] = np.where(np.arange(90) % 4, "<i>", "=2+2\x07")
    options = ReportOptions(SCRIPT, SCRIPT, columns=tuple(table.columns), single_rows=True)
    result = analyse(table, n_clusters=3, max_k=3, report=options, roles={"=outcome": "describe"})
    return result.annotated("names", 0, SCRIPT).annotated("comments", 1, "=3+3")


def visible(html):
    body = re.sub(r"<(script|style)>.*?</\1>", "", html.decode(), flags=re.DOTALL)
    return unescape(re.sub(r"<[^>]+>", "", body))


def slides(analysis):
    return list(Presentation(io.BytesIO(deck_pptx(analysis))).slides)


def words_on(slide):
    return "\n".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)


def chart_on(slide):
    return next(shape.chart for shape in slide.shapes if shape.has_chart)


def test_report_deck_and_workbook_agree_with_the_rows(analysis, frame):
    summary, rows = summarise(analysis), tables.clustered_rows(analysis)
    page, deck = visible(report_html(analysis)), slides(analysis)
    book = pd.read_excel(io.BytesIO(workbook_xlsx(analysis)), sheet_name=None, engine="openpyxl")
    assert_array_equal(book["Rows"]["cluster"], rows["cluster"])
    assert summary.clusters[0].name == "1. Background"
    for i, card in enumerate(summary.clusters):
        members = (rows["cluster"] == card.number).to_numpy(bool)
        churn = (frame["churn"][members] == "yes").mean()
        facts = [
            card.name,
            f"{members.sum()} rows ({members.mean():.0%})",
            card.stability_text,
            card.rule.record,
        ]
        facts += [trait.detail for trait in card.traits] + [f"{text.percent(churn)}, against"]
        for fact in facts:
            assert fact in page
            assert fact in words_on(deck[1 + i])
        assert chart_on(deck[0]).plots[0].series[0].values[i] == pytest.approx(members.mean())
        assert chart_on(deck[4]).plots[0].series[0].values[i] == pytest.approx(churn)
        assert book["Clusters"].loc[i, ["Name", "Rows", "Stability"]].tolist() == [
            card.name,
            members.sum(),
            round(card.stability, 2),
        ]
        assert book["Described columns"].loc[i, "Share of cluster"] == pytest.approx(churn)
    assert all(sentence in page and sentence in words_on(deck[0]) for sentence in summary.finding)


def test_the_methods_say_what_was_done(analysis):
    page = visible(report_html(analysis))
    n_gaps = analysis.get("features").gaps.sum()
    for fact in (
        analysis.data.sha256,
        f"Filled {n_gaps} gaps",
        "2 random forests of 60 trees",
        "seed 0",
        "churn (the analyst's choice)",
        "v0 over 25",
    ):
        assert fact in page


def test_the_methods_leave_a_column_name_in_a_reason_as_it_is():
    table = groups()[0].rename(columns={"v0": "Rate your stay"})
    repeated = analyse(table.assign(double=2 * table["Rate your stay"]), n_clusters=3, max_k=3)
    assert "double (repeats Rate your stay" in contents.methods(repeated)["Columns"]


def test_single_rows_appear_only_if_asked_for(analysis):
    assert b"SECRET" not in report_html(analysis)
    assert "In space" not in visible(report_html(analysis))
    assert not any("SECRET" in words_on(slide) for slide in slides(analysis))
    asked = report_html(analysis.with_settings(report=ReportOptions(single_rows=True)))
    assert b"SECRET-07" in asked
    assert "In space" in visible(asked)


def test_a_cluster_of_one_row_does_not_give_its_values_away():
    frame = groups((6, 6))[0]
    analysis = analyse(frame, n_clusters=9, method="published")
    clustering, summary = analysis.get("clustering"), contents.shareable(analysis)
    lone = int(clustering.sizes.argmin())
    assert summary.clusters[lone].traits == []
    assert set(summary.typical[lone]) == {""}
    assert np.isnan(contents.shareable_column(analysis, "v0")[1][clustering.labels == lone]).all()


def test_a_section_left_out_is_nowhere_in_the_file(analysis):
    html = report_html(
        analysis.with_settings(report=ReportOptions("Wells", "My words", ("cards",)))
    )
    assert "My words" in visible(html)
    assert "Methods" not in visible(html)
    assert b"[].forEach" in html


def test_users_text_stays_text_in_the_report(hostile):
    html = report_html(hostile).decode()
    assert SCRIPT not in html
    assert SCRIPT in visible(html.encode())
    charts = json.dumps(json.loads(re.search(r"^  (\[.*\])\.forEach", html, re.MULTILINE)[1]))
    assert "&lt;b&gt;b&lt;/b&gt;" in charts
    assert "<b>b" not in charts
    assert "&#37;{y}" in charts


def test_users_text_is_never_a_formula_or_a_link_in_the_workbook_or_the_decks_charts(hostile):
    deck = zipfile.ZipFile(io.BytesIO(deck_pptx(hostile)))
    embedded = [deck.read(name) for name in deck.namelist() if name.endswith(".xlsx")]
    assert len(embedded) == 5
    books = [
        openpyxl.load_workbook(io.BytesIO(book)) for book in (workbook_xlsx(hostile), *embedded)
    ]
    cells = [cell for book in books for sheet in book for row in sheet.iter_rows() for cell in row]
    assert [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink] == []
    assert {"=1+1", "=A1", "=3+3", "http://x.invalid"} <= {cell.value for cell in cells}


def test_the_workbook_marks_exactly_the_filled_cells(analysis, frame):
    sheet = openpyxl.load_workbook(io.BytesIO(workbook_xlsx(analysis)))["Rows"]
    cells = list(sheet.iter_rows(min_row=2, min_col=4, max_col=9))
    assert_array_equal(
        [[cell.font.italic for cell in row] for row in cells], frame.iloc[:, :6].isna()
    )
    assert all(isinstance(row[0].value, int | float) for row in cells)


def test_the_matrix_and_the_map_as_csv(analysis):
    matrix = pd.read_csv(io.BytesIO(tables.proximity_csv(analysis)), index_col=0)
    assert_allclose(matrix, analysis.get("forest").proximity.dense(), atol=1e-5)
    assert list(matrix.index) == list(matrix.columns) == list(tables.map_rows(analysis)["row"])


def test_the_command_repeats_the_analysis(frame, tmp_path, monkeypatch):
    frame = frame.rename(columns={"v4": "-log p $x", "v3": "it's"})
    roles = {"-log p $x": "ignore", "it's": "describe"}
    analysis = analyse(frame, n_clusters=6, seed=4, roles=roles, leave_out={"churn": ("yes",)})
    analysis = analysis.merged([[1, 4]]).annotated("names", 2, "-5 °C wells")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(analysis.data.content)
    assert (
        main(
            [
                *shlex.split(contents.repeat_command(analysis))[1:],
                "--write",
                "clusters.csv",
                "summary.json",
            ]
        )
        == 0
    )
    assert (tmp_path / "results/clusters.csv").read_bytes() == tables.to_csv(
        tables.clustered_rows(analysis)
    )
    cards = json.loads((tmp_path / "results/summary.json").read_text())["clusters"]
    assert [card["name"] for card in cards] == analysis.get("names")


def test_every_setting_that_shapes_a_result_survives_the_command_line():
    pivot = Pivot(("a", "-b"), "n", "v", "u", "f", "max", "l")
    read = ReadOptions(
        "-s",
        "cp1252",
        ";",
        0,
        1,
        2,
        ",",
        False,
        ("-9", "n/a"),
        {"a": ("-1", "-x")},
        {"a": "date"},
        {HOSTILE[1]: ("lo", "-")},
        pivot,
        True,
    )
    assert all(value != getattr(ReadOptions(), name) for name, value in vars(read).items())
    settings = Settings(
        read,
        {"a": "id", "b": "use"},
        {"c": ("x y",)},
        {"d": ("(empty)",)},
        True,
        False,
        "proximity",
        "r",
        "published",
        3,
        7,
        "uniform",
        2,
        4,
        "g",
        "linear",
        9,
        5,
        12,
        weight="w",
        thresholds={"e": -1e-7},
    )
    unchanged = {
        name for name, value in vars(settings).items() if value == getattr(Settings(), name)
    }
    assert unchanged == {"merges", "names", "comments", "report"}
    line = command_line("f.csv", settings, merged_into=(), names=(), keep_long=False)
    parsed = arguments.parser().parse_args(shlex.split(line)[1:])
    again = replace(arguments.read_options(parsed), pivot=Pivot(**arguments.pivot_fields(parsed)))
    assert arguments.settings(parsed, again) == settings


@pytest.mark.parametrize("separator", ";\t")
def test_a_formula_behind_another_spreadsheets_separator_stays_inside_quotes(separator):
    written = tables.to_csv(pd.DataFrame({"n": [-1], "note": [f"a{separator}=1+1"]}))
    assert written.decode().splitlines()[1] == f'"-1","a{separator}=1+1"'
