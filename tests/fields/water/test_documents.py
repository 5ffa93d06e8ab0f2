"""The report and the files on wells, for the first round and the next."""

import io
import json
import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

from rfviz.analysis.settings import ReportOptions
from rfviz.cli import main
from rfviz.fields.water import stages
from rfviz.fields.water.choices import with_background_where
from rfviz.fields.water.report import Study, caveats, findings
from rfviz.present.deck import deck_pptx
from rfviz.present.report import report_html
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.matching import NewRows
from tests.fields.water.networks import BORON, PLUME, network, wells, with_status
from tests.support import FEW_TREE_FLAGS, HOSTILE, analyse, source

ALL = network(wells("U", 4) | wells("C", 3) | wells("D", 3, PLUME), n_rounds=11, spread=0)
NUMBERS = pd.factorize(ALL["Well"])[0]
ALL = ALL.assign(Longitude=-30.1234 + NUMBERS / 1e3, Latitude=45.4321 + NUMBERS**2 / 1e4)
FIRST, NEXT = (ALL[ALL["Date"].eq(ALL["Date"].max()) == is_last] for is_last in (False, True))
NAMED = ReportOptions(single_rows=True)


def body(analysis, **options):
    page = report_html(analysis, **options).decode()
    return page[: page.index("<script>")], page[page.rindex("<script>") :]


@pytest.fixture(scope="module")
def plant():
    return analyse(FIRST, n_clusters=2, thresholds={BORON: 3.0}, report=NAMED)


def test_the_report_opens_with_the_grid_and_has_each_affected_wells_series(plant):
    page, _ = body(plant)
    parts = ["3 of the 10 wells are affected", 'class="grid"', "through time", "Background limits"]
    assert sorted(parts, key=page.index) == parts
    assert sorted(re.findall(r"<h3>([A-Z]\d)</h3>", page)) == ["D1", "D2", "D3"]
    latest = FIRST[FIRST["Well"] == "D1"][BORON].iloc[-1]
    assert f'color: white">{latest:g} ▲</td>' in page.partition(">D1</td>")[2].partition("</tr>")[0]
    sheets = openpyxl.load_workbook(io.BytesIO(workbook_xlsx(plant)), read_only=True).sheetnames
    assert {"Sites", "Background", "Exceedances", "Trends"} <= set(sheets)


def test_it_has_no_table_of_no_trends_no_test_of_latitude_and_no_advice_to_level_wells():
    analysis = analyse(network(wells("U", 6), n_rounds=5, spread=1), n_clusters=2)
    assert "<h2>Trends" not in body(analysis)[0]
    analysis = analyse(network(wells("U", 6), n_rounds=20, spread=1), n_clusters=6)
    (driver,) = [d for d in analysis.get(stages.drivers) if d.kind == "site"]
    assert not driver.changes
    assert "Latitude" not in analyse(FIRST).get(stages.differences).tests.index


def test_without_names_the_wells_are_numbered_and_nothing_else_is_lost():
    frame = FIRST.assign(Well="SECRET-" + FIRST["Well"])
    frame.loc[0, "Well"], frame.loc[1, BORON] = "SECRET U1", 50
    frame.loc[frame["Well"] == "SECRET-C1", "Well"] = ["SECRET C1"] + ["SECRET-C1"] * 9
    named = analyse(frame, n_clusters=2, site_names={"SECRET C1": "SECRET-C1"}, report=NAMED)
    named = with_background_where(named, {"Well": ("SECRET-U1", "SECRET-U2")})
    numbered = named.with_settings(report=ReportOptions())
    (page, charts), (full, _) = body(numbered), body(named)
    slides = Presentation(io.BytesIO(deck_pptx(numbered))).slides
    words = " ".join(s.text for slide in slides for s in slide.shapes if s.has_text_frame)
    assert "SECRET" in full and "Well 2" in page and "Well 2" in words
    assert not re.search(r"SECRET|45\.43|30\.12", page + charts + words)
    for part in ("<h2>", "<tr>", 'class="chart"'):
        assert page.count(part) == full.count(part)


def test_markup_in_a_wells_name_stays_text():
    names = dict(zip(["U1", "U2", "C1", "C2", "D1", "D2", "D3"], HOSTILE[::-1], strict=True))
    names["D1"], names["U2"] = "<b>b</b>", "<img src=x>"
    page, charts = body(analyse(FIRST.replace({"Well": names}), n_clusters=2, report=NAMED))
    assert "&lt;b&gt;b" in page and "<b>b" not in page and "<img" not in page
    assert r"\u003cimg" not in charts


def test_a_well_that_was_only_gauged_is_described_as_such(plant):
    gauged = pd.DataFrame([{"Well": "G1", "Date": "2022-01-01", "LNAPL (mm)": 40}])
    page, _ = body(analyse(pd.concat([FIRST, gauged]), n_clusters=2, report=NAMED))
    assert "4 of the 11 wells are affected" in page and "0 of 3 affected wells" in page
    for words in ("having no sample in a cluster: G1.", "Raised beyond chance, or free product"):
        assert words in page and words not in body(plant)[0]


def with_next(analysis, frame):
    return analysis.with_new_rows(NewRows(source(frame, "next.csv")))


def test_the_next_quarter_gets_statuses_against_the_same_limits(plant):
    new = NEXT.assign(**{"LNAPL (mm)": (NEXT["Well"] == "C2") * 40}).replace(
        {"Well": {"D1": "d-01"}}
    )
    new.loc[new["Well"] == "C1", BORON] = 2
    later = with_next(plant, pd.concat([new, new[new["Well"] == "D2"].assign(Well="E1")]))
    assert with_status(later, "affected", stages.next_sites) == {"D1", "D2", "D3", "C2", "E1"}
    assert with_status(later, "check", stages.next_sites) == {"C1"}
    page, _ = body(later, with_new_rows=True)
    assert "followed by next.csv" in page and "C1 (background to check)" in page
    assert "5 of the 11 wells are affected" in page and "40 mm on 2022-07-01" in page


def test_an_analyte_that_is_new_next_quarter_is_not_passed_over(plant):
    benzene = NEXT["Well"].map({"C3": "800"}).fillna("<1")
    later = with_next(plant, NEXT.assign(**{"Benzene (µg/L)": benzene}))
    assert with_status(later, "check", stages.next_sites) == {"C3"}
    assert "no limit, for Benzene (up to 800 µg/L)" in body(later, with_new_rows=True)[0]


def test_the_first_filters_and_units_hold_for_the_next_quarter():
    first = analyse(FIRST.rename(columns={BORON: "boron_mgl"}), leave_out={"Well": ("D3",)})
    new = NEXT.assign(boron_ugl=NEXT[BORON] * 1_000).drop(columns=BORON)
    study = Study(with_next(first, new), with_new_rows=True)
    assert "D3" not in study.names and "by the filters: 1 row." in findings.findings(study)[0]
    boron = study.sites.samples.analytes[0].values[study.is_new]
    assert boron == pytest.approx(NEXT[BORON][:-1].to_numpy())


def test_a_file_with_the_whole_history_again_counts_no_result_twice(plant):
    later = with_next(plant, ALL).get(stages.next_sites)
    assert set(later.table["samples"]) == set(later.trends["n"]) == {11}


def test_a_slip_of_units_in_the_next_quarter_is_a_doubt(plant):
    later = with_next(plant, NEXT.assign(**{BORON: NEXT[BORON] / 1_000}))
    study = Study(later, with_new_rows=True)
    assert "10 results of 2022-07-01" in caveats.unit_doubts(study)[0]
    assert findings.headline(study) == findings.headline(Study(later))


def test_the_commands_name_the_background_and_report_both_rounds(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FIRST.drop(columns="Gradient").to_csv("table.csv", index=False)
    NEXT.to_csv("next.csv", index=False)
    (tmp_path / "limits.txt").write_text("Boron 3 mg/L\n")
    run = ["run", "table.csv", *FEW_TREE_FLAGS, "--standards", "limits.txt", "--out"]
    assert main([*run, "a", "--write", "summary.json"]) == 0
    assert len(json.loads((tmp_path / "a/summary.json").read_text())["questions"]) == 1
    assert "add --background-where" in capsys.readouterr().out
    for wrong in (["--site-name", "X", "U1"], ["--background-dates", "2030-01-01", "none"]):
        assert main([*run, "b", *wrong]) == 2

    named = ["--background-where", "Well", "U1", "u2", "--background-dates", "none", "2022-01-01"]
    assert main([*run, "b", *named, "--single-rows"]) == 0
    assert "18 samples up to 2022-01-01 of 2 wells (U1 and U2)" in capsys.readouterr().out
    over = pd.read_csv("b/exceedances.csv").query("which_limit == 'standard'")
    assert list(over)[:5] == ["site", "analyte", "date", "value", "limit"]
    assert sorted(over["value"]) == sorted(FIRST[BORON][FIRST[BORON] > 3])
    settings = openpyxl.load_workbook("b/workbook.xlsx", read_only=True)["Settings"]
    command = next(line for step, line in settings.values if step.startswith("Command"))
    assert main(shlex.split(command)[1:]) == 0
    assert (tmp_path / "results/sites.csv").read_text() == (tmp_path / "b/sites.csv").read_text()

    assign = ["assign", "b/analysis.rfviz", "next.csv", "--out"]
    assert main([*assign, "c"]) == main([*assign, "c"]) == 0
    assert set(pd.read_csv("c/exceedances.csv")["date"]) == {"2022-07-01"}
    assert list(pd.read_csv("c/sites.csv")) == list(pd.read_csv("b/sites.csv"))
    assert "followed by next.csv" in (tmp_path / "c/report.html").read_text("utf-8")
    (tmp_path / "d").mkdir()
    (tmp_path / "d/sites.csv").write_text("my own")
    assert main([*assign, "d"]) == 2 and (tmp_path / "d/sites.csv").read_text() == "my own"


def test_an_infinite_result_is_named_when_it_is_kept_out_of_the_background():
    frame = network(wells("U", 4) | wells("C", 4))
    frame.loc[0, BORON] = np.inf
    (sentence,) = caveats.set_aside(Study(analyse(frame)))
    assert "too large to be a result: Boron inf at U1" in sentence
