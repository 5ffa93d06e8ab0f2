"""Runs the docs' `bash` and `python` blocks. Those marked `sh` install things or start servers."""

import re
import shlex

import pytest

from rfviz.cli import main
from rfviz.fields.water.examples import groundwater
from rfviz.table.examples import all_examples
from tests.support import ROOT, customers, survey

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(bash|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wells = groundwater(80, 16)
    wells.to_csv("wells.csv", index=False)
    wells.to_excel("wells.xlsx", sheet_name="2024", index=False)
    groundwater(30, 5, seed=1).to_csv("next_quarter.csv", index=False)
    long = wells.iloc[:, [0, 4, 5, 6]].melt("Well", var_name="Analyte", value_name="Result")
    long.assign(Date="2024-03-25", Units="mg/L").to_csv("results.csv", index=False)
    customers(150).to_csv("customers.csv", index=False)
    survey(150).to_csv("survey.csv", index=False)
    all_examples()[-1].build().to_csv("metabolites.csv", index=False)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_commands_and_code_run(page, files):
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
            continue
        for program, *words in map(shlex.split, code.splitlines()):
            assert program == "rfviz"
            assert main(words + ["--forests=2", "--trees=20"] * (words[0] == "run")) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_and_pictures_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
