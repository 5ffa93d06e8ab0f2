"""What 0.2 and 0.3 saved opens whole. These projects hold simulated samples. Never remake them."""

import json
import zipfile

import msgspec
import pytest

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import archive, migrations, schema
from rfviz.analysis.settings import Settings
from rfviz.fields.water import stages
from rfviz.present.deck import deck_pptx
from rfviz.present.report import report_html
from rfviz.present.tables import filled_csv
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.matching import NewRows
from rfviz.table.reading import load
from tests.project.test_formats import EXPECTED as FORMAT_1
from tests.project.test_formats import HERE, as_far_as, opened, paths

BY_FORMAT = {n: json.loads((HERE / f"format_{n}.json").read_text("utf-8")) for n in (2, 3)}
EXPECTED = BY_FORMAT[2] | BY_FORMAT[3]
each_project = pytest.mark.parametrize("name", EXPECTED)


def plain(value):
    return json.loads(msgspec.json.encode(value, enc_hook=repr))


@each_project
@pytest.mark.parametrize("resaved", [False, True])
def test_it_has_its_settings_values_and_clusters_and_assigns_as_it_did(name, resaved):
    analysis, expected = opened(name, resaved), EXPECTED[name]
    saved = expected["settings"]
    # A limit of 10 meant none. A saved role that would no longer be suggested becomes a choice.
    saved = saved | {"max_k": None if saved["max_k"] == 10 else saved["max_k"]}
    settings = as_far_as(plain(analysis.settings), saved)
    assert settings | {"roles": saved["roles"]} == saved
    selection = analysis.get(stages.selection)
    assert (selection.roles, selection.rows.tolist()) == (expected["roles"], expected["rows"])
    assert plain(analysis.get(stages.codes)) == expected["codes"]
    assert {c.name: c.shown()[:3] for c in analysis.get(stages.prepared).columns} == expected[
        "prepared"
    ]
    assert analysis.get(stages.clustering).labels.tolist() == expected["labels"]
    assert analysis.get(stages.names)[0] == expected["names"][0]  # the others were not typed
    assert [solution.name for solution in analysis.solutions] == expected.get("solutions", [])
    new = NewRows(load(HERE / f"{name}_new.csv"))
    assignment = analysis.with_new_rows(new).get(stages.assignment)
    assert assignment.labels.tolist() == expected["new_labels"]
    assert assignment.confidence == pytest.approx(expected["new_confidence"], abs=1e-3)


@each_project
def test_it_can_be_presented_and_grown_again(name):
    analysis = opened(name)
    assert b"1. First" in report_html(analysis)
    assert deck_pptx(analysis)[:2] == workbook_xlsx(analysis)[:2] == b"PK"
    assert filled_csv(analysis).count(b"\n") == analysis.get(stages.table).n_rows + 1
    regrown = analysis.with_settings(n_trees=30)
    assert len(regrown.get(stages.parts).labels) == len(EXPECTED[name]["labels"])


@each_project
def test_no_saved_field_is_dropped_on_opening(name):
    with zipfile.ZipFile(HERE / f"{name}.rfviz") as file:
        version = json.loads(file.read("manifest.json"))["version"]
        content = migrations.migrated(json.loads(file.read("analysis.json")), version)
    decoded = archive.unpack((HERE / f"{name}.rfviz").read_bytes(), schema.SavedAnalysis)[0]
    assert paths(content) - paths(decoded) == set()


@pytest.mark.parametrize("version", BY_FORMAT)
def test_between_them_the_projects_have_every_setting_new_in_their_format_off_its_default(version):
    def flat(settings):
        return settings["read"] | (settings["read"]["pivot"] or {}) | settings

    saved = [flat(expected["settings"]) for expected in BY_FORMAT[version].values()]
    earlier = FORMAT_1 | BY_FORMAT.get(version - 1, {})
    older = {n for e in earlier.values() if "settings" in e for n in flat(e["settings"])}
    defaults = flat(plain(Settings()))
    changed = {name for own in saved for name, value in own.items() if value != defaults.get(name)}
    new = set().union(*saved) - older
    assert len(new) > 10
    assert new <= changed


def test_a_project_of_format_3_keeps_its_solution_its_survival_and_its_background():
    log, counts, wells = map(opened, BY_FORMAT[3])
    assert log.get(stages.clustering).k == 4
    returned = Analysis(log.data, log.solutions[0].settings)
    assert returned.get(stages.clustering).k == 3
    assert counts.get(stages.survival_curves).events.sum() == 8
    statuses = wells.get(stages.sites).table.set_index("site")["status"]
    assert len(statuses) == 8
    assert set(statuses.index[statuses == "affected"]) == {"MW-6", "MW-7", "MW-8"}
