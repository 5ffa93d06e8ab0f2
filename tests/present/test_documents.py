import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from datetime import datetime
from html import unescape
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pptx import Presentation
from pptx.oxml.ns import qn

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.settings import ReportOptions, Settings
from rfviz.cli import arguments, main
from rfviz.forms import given_flags
from rfviz.present import blocks, tables
from rfviz.present.command import command_lines, repeat_words, settings_words
from rfviz.present.deck import deck_pptx
from rfviz.present.document import Document
from rfviz.present.report import report_html
from rfviz.present.sections.methods import paragraphs
from rfviz.present.sections.registry import section
from rfviz.present.summary import summarise
from rfviz.present.wording.typing import record
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.examples import all_examples
from rfviz.table.options import Derived, Pivot, ReadOptions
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
    result.get(stages.resamples)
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


def notes_of(slide):
    return slide.notes_slide.notes_text_frame.text


def chart_on(slide):
    return next(shape.chart for shape in slide.shapes if shape.has_chart)


def test_report_deck_and_workbook_agree_with_the_rows(analysis, frame):
    summary, rows = summarise(analysis), tables.clustered_rows(analysis).to_pandas()
    page, deck = visible(report_html(analysis)), slides(analysis)
    book = pd.read_excel(io.BytesIO(workbook_xlsx(analysis)), sheet_name=None, engine="openpyxl")
    assert_array_equal(book["Rows"]["cluster"], rows["cluster"])
    assert summary.clusters[0].name == "1. Background"
    for i, card in enumerate(summary.clusters):
        members = (rows["cluster"] == card.number).to_numpy(bool)
        churn = (frame["churn"][members] == "yes").mean()
        facts = [
            card.name,
            f"{members.sum()} rows",
            f"{members.mean():.0%}",
            card.stability_text,
        ]
        facts += [trait.detail for trait in card.traits]
        assert record(card.rule) in page
        assert f"{text.percent(churn)}, against" in words_on(deck[3 + i])
        for fact in facts:
            assert fact in page
            assert fact in words_on(deck[3 + i]) + notes_of(deck[3 + i])
        assert chart_on(deck[0]).plots[0].series[0].values[i] == pytest.approx(members.mean())
        assert chart_on(deck[6]).plots[0].series[0].values[i] == pytest.approx(churn)
        assert book["Clusters"].loc[i, ["Name", "Rows", "Stability"]].tolist() == [
            card.name,
            members.sum(),
            pytest.approx(card.stability, abs=1e-14),
        ]
        tested = book["Differences"].query("column == 'churn' and level == 'yes'")
        assert tested["estimate"].iloc[i] == pytest.approx(churn)
    assert all(sentence in page for sentence in summary.finding)
    assert summary.finding[0].removesuffix(".") in words_on(deck[1])


def test_the_methods_say_what_was_done(analysis):
    page = visible(report_html(analysis))
    n_missing = analysis.get(stages.features).missing.sum()
    for fact in (
        analysis.data.sha256,
        f"Filled {n_missing} missing values",
        "2 random forests of 60 trees",
        "seed 0",
        "churn (the analyst's choice)",
        "v0 over 25",
    ):
        assert fact in page


def test_the_methods_leave_a_column_name_in_a_reason_as_it_is():
    table = groups()[0].rename(columns={"v0": "Rate your stay"})
    repeated = analyse(table.assign(double=2 * table["Rate your stay"]), n_clusters=3, max_k=3)
    assert "double (repeats Rate your stay" in paragraphs(Document(repeated, "page"))["Columns"]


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
    clustering, summary = analysis.get(stages.clustering), Document(analysis, "report").summary
    lone = int(clustering.sizes.argmin())
    assert summary.clusters[lone].traits == []
    assert set(summary.typical[lone]) == {""}
    assert np.isnan(
        Document(analysis, "report").column("v0").values[clustering.labels == lone]
    ).all()


def test_a_cluster_of_two_rows_is_not_described_by_its_name_shading_or_counts():
    analysis = analyse(groups((8, 8))[0], n_clusters=7, method="published", thresholds={"v0": 1})
    sizes = analysis.get(stages.clustering).sizes
    pair = sizes.tolist().index(2)
    report = Document(analysis, "report")
    assert report.names[pair] == report.summary.names[pair] == f"{pair + 1}. Too few to describe"
    assert analysis.get(stages.names)[pair] not in visible(report_html(analysis))
    assert not report.summary.effects[pair].any()
    assert len(report.exceedances("v0")) == (sizes >= 3).sum()
    assert Document(analysis, "workbook").names == analysis.get(stages.names)
    named = analysis.annotated("names", pair, "Springs")
    assert Document(named, "deck").names[pair] == f"{pair + 1}. Springs"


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
    live = [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {(cell.parent.title, cell.column_letter) for cell in live} == {("Typing", "A")}
    assert {"=1+1", "=A1", "=3+3", "http://x.invalid"} <= {cell.value for cell in cells}


def test_the_workbook_marks_exactly_the_filled_cells(analysis, frame):
    sheet = openpyxl.load_workbook(io.BytesIO(workbook_xlsx(analysis)))["Rows"]
    cells = list(sheet.iter_rows(min_row=2, min_col=5, max_col=10))
    assert_array_equal(
        [[cell.font.italic for cell in row] for row in cells], frame.iloc[:, :6].isna()
    )
    assert all(isinstance(row[0].value, int | float) for row in cells)


def test_the_matrix_and_the_map_as_csv(analysis):
    matrix = pd.read_csv(io.BytesIO(tables.proximity_csv(analysis)), index_col=0)
    assert_allclose(matrix, analysis.get(stages.forest).proximity.dense(), atol=1e-5)
    assert list(matrix.index) == list(matrix.columns) == list(tables.map_rows(analysis)["row"])


def test_the_command_repeats_the_analysis(frame, tmp_path, monkeypatch):
    frame = frame.rename(columns={"v4": "-log p $x", "v3": "it's"})
    roles = {"-log p $x": "ignore", "it's": "describe"}
    analysis = analyse(frame, n_clusters=6, seed=4, roles=roles, leave_out={"churn": ("yes",)})
    analysis = analysis.merged([[1, 4]]).annotated("names", 2, "-5 °C wells")
    analysis = analysis.annotated("comments", 0, "Upstream").with_settings(
        report=ReportOptions("Ours, 2024")
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(analysis.data.content)
    assert (
        main(
            [
                *shlex.split(next(iter(command_lines(repeat_words(analysis)).values())))[1:],
                "--write",
                "clusters.csv",
                "summary.json",
                "report.html",
            ]
        )
        == 0
    )
    assert (tmp_path / "results/clusters.csv").read_bytes() == tables.to_csv(
        tables.clustered_rows(analysis)
    )
    cards = json.loads((tmp_path / "results/summary.json").read_text())["clusters"]
    assert [card["name"] for card in cards] == analysis.get(stages.names)
    assert cards[0]["comment"] == "Upstream"
    assert b"<h1>Ours, 2024</h1>" in (tmp_path / "results/report.html").read_bytes()


def test_every_setting_that_shapes_a_result_survives_the_command_line():
    pivot = Pivot(("a", "-b"), "n", "v", "u", "f", "max", "l", "lu", ("s", "-t"))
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
        value_labels={"a": {"-1": "No, a=b", "2": "Yes"}},
        join_on="id",
        one_row_per="",
    )
    assert [n for n, value in vars(read).items() if value == getattr(ReadOptions(), n)] == [
        "codebook",
        "join",
    ]
    settings = Settings(
        read=read,
        roles={"a": "id", "b": "use"},
        keep_only={"c": ("x y",)},
        leave_out={"d": ("(empty)",)},
        keep_sparse_rows=True,
        common_limits=False,
        imputer="proximity",
        impute_response="r",
        method="published",
        n_forests=3,
        n_trees=7,
        reference="uniform",
        max_features=2,
        leaf_size=4,
        guide="g",
        dissimilarity="linear",
        seed=9,
        n_clusters=5,
        max_k=12,
        labels={"a": "-A"},
        row_word="wells",
        site="",
        date="d",
        level_by="(row order)",
        coordinates=("x", "y"),
        lower_thresholds={"e": -2.0},
        background_where={"w": ("-MW 1", "MW2")},
        background_dates=("", "2024-01-31"),
        site_names={"MW 2": "MW2"},
        ion_shares=True,
        survival=("t", "-e"),
        replicates="",
        meanings={"a": "yes or no"},
        most_variable=0,
        amount="",
        event_value="-1",
        keep_codes=True,
        keep_qc_rows=True,
        drop_rows=("repeated", "incomplete"),
        derived=(Derived("-t", "ratio", ("a", "-b")),),
        normalise="quotient",
        max_qc_variation=0,
        field="water",
        weight="w",
        typing_columns=("a", "-b"),
        thresholds={"e": -1e-7},
        report=ReportOptions("-A title", "Two\nlines", ("cards",), ("e", "-f"), True),
    )
    unchanged = {
        name for name, value in vars(settings).items() if value == getattr(Settings(), name)
    }
    assert unchanged == {"splits", "merges", "names", "comments", "matches", "background"}
    words = ["rfviz", "run", "f.csv", "--out", "results", *settings_words(settings)]
    line = next(iter(command_lines(words).values()))
    parsed = arguments.parser().parse_args(shlex.split(line)[1:])
    again = ReadOptions(
        **given_flags(parsed, ReadOptions), pivot=Pivot(**given_flags(parsed, Pivot))
    )
    assert arguments.settings(parsed, again) == settings


@pytest.mark.parametrize("separator", ";\t")
def test_a_formula_behind_another_spreadsheets_separator_stays_inside_quotes(separator):
    written = tables.to_csv(pd.DataFrame({"n": [-1], "note": [f"a{separator}=1+1"]}))
    assert written.decode().splitlines()[1] == f'"-1","a{separator}=1+1"'


@pytest.mark.parametrize("kind", ["id", "repeated wells", "rare level"])
def test_a_filter_names_no_row_in_the_report_or_the_deck_unless_asked(frame, kind):
    wells = {"id": frame["well"], "repeated wells": [f"SECRET-{i % 9:02d}" for i in range(90)]}
    name = "well" if kind in wells else "owner"
    table = frame.drop(columns="well").assign(
        **{name: wells.get(kind, ["town"] * 89 + ["SECRET-07"])}
    )
    roles = {} if kind == "id" else {name: "ignore"}
    analysis = analyse(
        table,
        n_clusters=3,
        max_k=3,
        roles=roles,
        leave_out={name: ("SECRET-07",), "churn": ("yes",)},
    )
    html = report_html(analysis)
    assert b"SECRET" not in html
    assert "where churn is yes" in visible(html)
    assert not any("SECRET" in words_on(slide) for slide in slides(analysis))
    asked = analysis.with_settings(report=ReportOptions(single_rows=True))
    assert f"where {name} is SECRET-07" in words_on(slides(asked)[-1])


@pytest.mark.parametrize(
    ("sections", "n_slides"), [((), 1), (("cards",), 4), (("outcomes",), 2), (("methods",), 2)]
)
def test_the_deck_has_only_the_chosen_sections(analysis, sections, n_slides):
    deck = slides(analysis.with_settings(report=ReportOptions(sections=sections)))
    assert len(deck) == n_slides
    assert any("churn: " in words_on(slide) for slide in deck) == ("outcomes" in sections)


def test_no_bar_turns_white_when_it_is_negative(analysis):
    for slide in (slides(analysis)[i] for i in (0, 3, 6)):
        parts = chart_on(slide)._chartSpace.xpath("//c:ser | //c:dPt")
        assert [part.find(qn("c:invertIfNegative")).get("val") for part in parts] == ["0"] * len(
            parts
        )


def test_a_weight_gives_one_figure_everywhere():
    frame = groups()[0]
    frame["buys"] = np.arange(90) % 2
    frame["w"] = np.where(frame["buys"], 1.5, 12.0)
    analysis = analyse(
        frame, n_clusters=3, max_k=3, roles={"w": "describe", "buys": "describe"}, weight="w"
    )
    book = pd.read_excel(io.BytesIO(workbook_xlsx(analysis)), sheet_name=None, engine="openpyxl")
    by_cluster = frame.groupby(analysis.get(stages.clustering).labels)
    expected = by_cluster.apply(lambda rows: np.average(rows["buys"], weights=rows["w"]))
    levels = book["Profiles of categories"].query("Column == 'buys' and Level == 1")
    assert_allclose(levels["Share of cluster"], expected)
    assert_allclose(book["Differences"].query("column == 'buys'")["estimate"][-3:], expected)
    assert levels["Rows"].tolist() == by_cluster["buys"].sum().tolist()
    medians = book["Profiles of numbers"].query("Column == 'v0'")["Median"]
    assert [text.number(median) for median in medians] == summarise(analysis).typical.loc[
        "v0"
    ].tolist()


def test_the_workbook_has_full_precision_and_real_types(frame):
    table = frame.assign(
        v0=frame["v0"] * 1234.56789, paid=np.arange(90) % 2, code=["007", "12"] * 45
    )
    analysis = analyse(table, n_clusters=3, max_k=3, roles={"paid": "describe", "code": "ignore"})
    book = openpyxl.load_workbook(io.BytesIO(workbook_xlsx(analysis)))
    titles, first, second = list(book["Rows"].values)[:3]
    cells = dict(zip(titles, zip(first, second, strict=True), strict=True))
    assert cells["date"] == (datetime(2024, 1, 1),) * 2
    assert (cells["paid"], cells["code"]) == ((0, 1), ("007", 12))
    titles, *rows = book["Profiles of numbers"].values
    profiles = pd.DataFrame(rows, columns=titles).set_index("Column")
    expected = table.groupby(analysis.get(stages.clustering).labels)["v0"].quantile(0.9)
    assert_allclose(profiles.loc["v0", "90%"].astype(float), expected, rtol=1e-13)
    assert all(isinstance(day, datetime) for day in profiles.loc["date", "Median"])


def test_the_filled_table_keeps_its_units_and_every_gap_is_accounted_for():
    penguins = all_examples()[0].build()
    units = pd.DataFrame([{"bill_length_mm": "mm", "body_mass_g": "g", "bill_depth_mm": "mm"}])
    table = pd.concat([units, penguins])[penguins.columns].rename(columns={"body_mass_g": "mass"})
    analysis = analyse(table, roles=all_examples()[0].roles)
    filled, account = (
        tables.filled_rows(analysis).to_pandas().fillna(""),
        analysis.get(stages.missing_summary),
    )
    assert {"mass (g)", "bill_length_mm"} <= set(filled)
    assert (filled == "").sum(axis=None) == account.n_missing - account.n_to_fill == 10
    assert account.finding == (
        "0.7% of the table's values are missing: 19 in 5 columns.",
        "Filling covers 9 of the 19 missing values. The rest stay empty: "
        "10 in the 2 rows left out.",
    )


AWKWARD_WORDS = [
    "a,b",
    "it's",
    'say "x"',
    "$x's",
    "“q” ‘r’",
    "@a",
    "--title=-1.5",
    "a;b|c&d",
    "50%",
    "(1)",
    "1.0",
    "007",
    "a\nb",
    "`n",
    "C:\\x",
    "#1",
    "~",
    "*",
    " -1",
    "µg/L",
    "{a}",
    "1kb",
]


@pytest.mark.parametrize(("shell", "which"), [("bash", 0), ("pwsh", -1)])
def test_each_shell_gets_the_words_as_they_are(shell, which, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not on the PATH")
    (tmp_path / "words.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = list(command_lines([Path(sys.executable).name, "words.py", *AWKWARD_WORDS]).values())[
        which
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    printed = subprocess.check_output(
        [shell, "-c", line], cwd=tmp_path, env=os.environ | quiet | {"PATH": path}
    )
    assert json.loads(printed) == AWKWARD_WORDS


def test_one_command_serves_every_shell_where_it_can():
    assert command_lines(["rfviz", "--title", "Wells, 2024"]) == {
        "any shell": 'rfviz --title "Wells, 2024"'
    }


def test_a_second_table_for_one_sheet_or_slide_is_refused_and_not_overwritten():
    table = blocks.Table(pd.DataFrame({"a": [1]}))
    assert blocks.Part("One", [blocks.Text("Words"), table]).the_one(blocks.Table) is table
    with pytest.raises(ValueError, match="“Two” needs a part for each"):
        blocks.Part("Two", [table, table]).the_one(blocks.Table)


@pytest.mark.parametrize("switch", ["mpa", print])
def test_a_section_under_an_unknown_switch_or_without_brackets_is_refused(switch):
    with pytest.raises(TypeError, match="takes nothing, or a key"):
        section(switch)


def test_a_table_too_large_for_a_sheet_has_a_workbook_without_its_rows(analysis, monkeypatch):
    monkeypatch.setattr("rfviz.present.sections.worksheets.SHEET_COLUMNS", 3)
    sheets = pd.read_excel(io.BytesIO(workbook_xlsx(analysis)), None, engine="calamine")
    assert "Rows" not in sheets and {"Columns", "Differences in words"} <= set(sheets)
    assert sheets["Clusters"]["Name"].str.contains("only in clusters.csv").any()


def test_every_picture_of_the_rows_says_how_many_it_leaves_out():
    table = groups()[0].filter(like="v") + 40
    assert b"are drawn." not in report_html(analyse(table))
    table.iloc[7] *= 1_000
    analysis = analyse(table, report=ReportOptions(sections=("map", "heatmap")))
    assert report_html(analysis).count(b"89 of the rows are drawn.") == 2
    slides = Presentation(io.BytesIO(deck_pptx(analysis))).slides
    shapes = [shape for slide in slides for shape in slide.shapes if shape.has_text_frame]
    assert sum("89 of the rows are drawn." in shape.text for shape in shapes) == 1
