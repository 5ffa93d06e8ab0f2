"""The list of fields is read as rfviz is imported, so each test has a Python of its own."""

import json
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

from tests.support import FEW_TREE_FLAGS, ROOT, groups

pytestmark = pytest.mark.slow

WITH_AN_ORCHARD = """
from rfviz.fields import FIELDS
from tests.fields.toy import ORCHARD
FIELDS.insert(0, ORCHARD)
"""
WITH_NO_FIELD = """
import sys
from rfviz.fields import FIELDS, GENERAL
for field in FIELDS[:-1]:  # as if its folder were gone
    for name in [name for name in sys.modules if name.startswith(f"rfviz.fields.{field.name}")]:
        sys.modules[name] = None
FIELDS[:] = [GENERAL]
"""
RUN_AND_OPEN = """
import sys
from pathlib import Path
from rfviz.analysis.project import open_project
from rfviz.cli import main
from tests.pages.dashboard import Dashboard
folder, page, *flags = sys.argv[1:]
assert main(["run", f"{folder}/table.csv", "--out", f"{folder}/out", *flags]) == 0
dashboard = Dashboard(open_project(Path(folder, "out/analysis.rfviz").read_bytes()))
print(dashboard.open(page).text)
print([link.proto.label for link in dashboard.app.sidebar.get("page_link")])
"""


def run(setup, folder, page, *flags):
    groups()[0].assign(apples=range(90), pears=[2, 4] * 45).to_csv(
        folder / "table.csv", index=False
    )
    command = [sys.executable, "-c", setup + RUN_AND_OPEN, folder, page, *FEW_TREE_FLAGS, *flags]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_field_from_outside_reaches_the_command_every_document_and_the_dashboard(tmp_path):
    printed = run(WITH_AN_ORCHARD, tmp_path, "Harvest", "--crop", "pears", "--describe", "pears")
    out, sentence = tmp_path / "out", "In all, 270 were picked."
    assert "treated as an orchard, because it has apples" in printed
    assert printed.count("It was a good year.") == 2  # by the command, and on the page
    assert sentence in printed  # so the project kept the field's setting
    assert "'Profiles', 'Harvest" in printed
    assert json.loads((out / "summary.json").read_text())["field"] == "orchard"
    assert pd.read_csv(out / "harvest.csv")["Picked"].sum() == 270
    report = (out / "report.html").read_text("utf-8")
    assert sentence in report and "--crop pears" in report and "90 trees" in report
    shapes = Presentation(out / "deck.pptx").slides[-1].shapes
    assert sentence in [shape.text for shape in shapes if shape.has_text_frame]
    assert any(shape.has_table for shape in shapes)
    cells = list(openpyxl.load_workbook(out / "workbook.xlsx")["Harvest"].values)
    assert cells[0][:2] == ("Cluster", "Picked") and sentence in cells[1]


def test_rfviz_works_without_any_field(tmp_path):
    printed = run(WITH_NO_FIELD, tmp_path, "Profiles")
    assert "clusters differ most in" in printed
    assert {"report.html", "deck.pptx", "workbook.xlsx"} <= {
        p.name for p in (tmp_path / "out").iterdir()
    }
