"""What a release saved opens whole. These projects hold simulated wells. Never remake them."""

import io
import json
import zipfile
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import Literal, get_args, get_origin

import msgspec
import numpy as np
import pytest

from rfviz.analysis.project import archive, migrations, open_project, save_project, schema
from rfviz.analysis.settings import Settings
from rfviz.fields.water import stages
from rfviz.fields.water.report import Study
from rfviz.present import solutions
from rfviz.present.deck import deck_pptx
from rfviz.present.report import report_html
from rfviz.present.summary import summarise
from rfviz.present.wording import verdict
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.features import Variable
from rfviz.table.matching import NewRows
from rfviz.table.options import by_field
from rfviz.table.reading import load
from rfviz.table.reasons import Cause, Reason

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "format_1.json").read_text("utf-8"))
WITH_EVERYTHING = ["format_1_every_setting", "format_1_every_reason"]


def as_far_as(present, saved):
    """Without the settings that came later, which are the only keys with a place for more."""
    for name in ("read", "pivot", "report"):
        if saved.get(name):
            present = present | {name: as_far_as(present[name], saved[name])}
    return {name: present[name] for name in saved}


def bare_format_2():
    return {
        "imputation": {"notes": []},
        "forest": {"notes": []},
        "suggested_roles": {},
        "selection": {"reasons": {}},
        "structure": {"verdict": "none", "sentence": "", "evidence": "The columns look unrelated"},
        "suggestion": {"k": 2, "reason": "No number is the true one", "gaps": {}},
    }


def opened(name, resaved=False):
    analysis = open_project((HERE / f"{name}.rfviz").read_bytes())
    return open_project(save_project(analysis)) if resaved else analysis


@pytest.mark.parametrize("resaved", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_it_has_its_clusters_and_names_and_assigns_as_it_did(name, resaved):
    analysis, expected = opened(name, resaved), EXPECTED[name]
    assert analysis.get(stages.clustering).labels.tolist() == expected["labels"]
    assert analysis.get(stages.names)[0] == "1. Background"
    assert summarise(analysis).clusters[0].comment == "Upstream of the tip"
    new = NewRows(load(HERE / expected.get("new_rows", "format_1_new_rows.csv")))
    assignment = analysis.with_new_rows(new).get(stages.assignment)
    assert assignment.labels.tolist() == expected["new_labels"]
    near = 1e-4 if name in WITH_EVERYTHING else 0.05  # the others have gaps, which are filled anew
    # Those releases raised a row's confidence if another cluster had the larger share.
    is_likeliest = assignment.probabilities.argmax(axis=1) == assignment.labels
    excess = expected["new_confidence"] - assignment.confidence
    assert excess[is_likeliest] == pytest.approx(0, abs=near)
    assert (excess > -near).all()


@pytest.mark.parametrize("resaved", [False, True])
@pytest.mark.parametrize("name", WITH_EVERYTHING)
def test_it_has_every_setting_reason_and_result(name, resaved):
    analysis, expected = opened(name, resaved), EXPECTED[name]
    settings, selection = msgspec.to_builtins(analysis.settings), analysis.get(stages.selection)
    saved = expected["settings"]
    # Format 1 could not leave the turning of a table undecided.
    saved = saved | {"read": saved["read"] | {"transpose": saved["read"]["transpose"] or None}}
    assert as_far_as(json.loads(json.dumps(settings)), saved) == saved
    reasons = {column: reason.words for column, reason in selection.reasons.items()}
    excluded = {"Season": "your choice"} if "Season" in reasons else {}  # so it is not watched
    assert (selection.roles, reasons) == (expected["roles"], expected["reasons"] | excluded)
    assert selection.row_notes() == expected["row_notes"]
    assert all(map(analysis.has, schema.OPTIONAL))
    assert analysis.get(stages.names)[0] == expected["names"][0]  # the others were not typed
    assert verdict.sentence(analysis.get(stages.structure)) == expected["verdict"].replace(
        "fall into distinct", "hold"
    )
    assert analysis.get(stages.stability) == pytest.approx(expected["stability"], abs=1e-4)
    assert [solution.name for solution in analysis.solutions] == expected["rivals"]
    for solution in analysis.solutions:
        compared = solutions.alike(solution, analysis.as_solution(""))
        assert compared.counts.sum() == len(analysis.get(stages.forest).fitted)


@pytest.mark.parametrize("name", WITH_EVERYTHING)
def test_it_can_be_presented_and_grown_again(name):
    analysis = opened(name)
    assert b"1. Background" in report_html(analysis)
    assert deck_pptx(analysis)[:2] == workbook_xlsx(analysis)[:2] == b"PK"
    regrown = analysis.with_settings(n_trees=30)
    assert len(regrown.get(stages.parts).labels) == len(EXPECTED[name]["labels"])


def test_a_project_of_format_2_keeps_its_background_limits_and_standards():
    analysis = opened("format_2_wells")
    chloride = Study(analysis).baselines["Cl (mg/L)"]
    assert analysis.get(stages.names)[0] == "1. Background"
    assert analysis.get(stages.background).choice.clusters == (0,)
    assert (len(chloride.data), chloride.limits.utl) == (62, 60)
    assert analysis.get(stages.standards).of("pH") == (8.5, 6.5)
    assert b"as chosen by the analyst" in report_html(analysis)


def test_between_them_the_projects_have_every_setting_of_format_1_off_its_default():
    def changed(settings):
        parts = (settings, settings.read, settings.report)
        return {n for p in parts for n, v in by_field(p).items() if v != getattr(type(p)(), n)}

    saved = EXPECTED[WITH_EVERYTHING[0]]["settings"]
    assert set().union(*(changed(opened(name).settings) for name in WITH_EVERYTHING)) == {
        *saved,
        *saved["read"],
        *saved["report"],
        *("field", "keep_codes", "site"),  # switched off for them, as nothing was guessed then
    }


def paths(value, path=()):
    if isinstance(value, np.ndarray) or (isinstance(value, dict) and "member" in value):
        return {path}
    if is_dataclass(value):
        value = {name: getattr(value, own) for name, own, _ in schema.saved_names(type(value))}
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {path}.union(*(paths(item, (*path, str(key))) for key, item in items))
    return {path}


@pytest.mark.parametrize("name", EXPECTED)
def test_no_saved_field_is_dropped_on_opening(name):
    """The decoder passes over a field that it does not know, as it would after a renaming."""
    with zipfile.ZipFile(HERE / f"{name}.rfviz") as file:
        content = migrations.migrated(json.loads(file.read("analysis.json")), 1)
    decoded = archive.unpack((HERE / f"{name}.rfviz").read_bytes(), schema.SavedAnalysis)[0]
    assert paths(content) - paths(decoded) == set()


@pytest.mark.parametrize(("saved", "meant"), [(10, None), (9, 9)])
def test_ten_was_no_limit_on_the_clusters_in_format_2(saved, meant):
    content = {
        "settings": {"max_k": saved},
        **bare_format_2(),
        "clusters": {"partitions": {}},
    }
    assert migrations.migrated(content, 2)["settings"]["max_k"] == meant


def test_the_other_methods_of_format_2_keep_their_clusters_for_the_nearest_number():
    content = {
        "settings": {"n_clusters": 12},
        **bare_format_2(),
        "clusters": {"partitions": {}},
        "rivals": {"k_means": {"9": "nine", "10": "ten"}, "gower": {}},
    }
    assert migrations.migrated(content, 2)["old_rivals"] == {"k-means": "ten"}


def test_the_counts_of_rows_are_read_from_the_sentences_of_format_2():
    notes = ["1,200 rows had no single nearest medoid", "1 row could not be", "2 rows met no other"]
    content = {
        "settings": {},
        **bare_format_2(),
        "clusters": {"vectors": None, "partitions": {"2": {"notes": notes, "anchors": {}}}},
    }
    partition = migrations.migrated(content, 2)["clusters"]["partitions"]["2"]
    assert partition == {"n_tied": 1200, "n_by_gower": 1, "n_isolated": 2}


def vocabulary(kind, path):
    """Every field's path, and every word that a field can hold."""
    if is_dataclass(kind):
        names = schema.saved_names(kind)
        return {path}.union(*(vocabulary(inner, f"{path}.{name}") for name, _, inner in names))
    if get_origin(kind) is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        return {f"{path}={word}" for word in get_args(kind) or kind}
    return {path}.union(*(vocabulary(part, path) for part in get_args(kind)))


def test_no_listed_name_has_left_the_format():
    """To take one away needs a migration. New names join the list when they are released."""
    listed = (HERE / f"format_{migrations.VERSION}_names.txt").read_text().splitlines()
    assert set(listed) - vocabulary(schema.SavedAnalysis, "") == set()


def classes_in(kind):
    if is_dataclass(kind):
        return {kind}.union(*(classes_in(inner) for *_, inner in schema.saved_names(kind)))
    return set().union(*map(classes_in, get_args(kind)))


def test_every_saved_class_has_names_of_its_own_for_all_its_attributes():
    results = classes_in(schema.SavedAnalysis) - classes_in(Settings)
    assert {kind for kind in results if kind.__module__ != schema.__name__} <= set(schema.NAMES)
    for kind in schema.NAMES:
        saved = {own for _, own, _ in schema.saved_names(kind)}
        restored = schema.OF_THE_COLUMN if kind is Variable else ()
        assert saved.union(restored) == {f.name for f in fields(kind)}


def test_a_renamed_attribute_keeps_its_name_in_the_file(monkeypatch):
    @dataclass
    class Inner:
        renamed: int

    @dataclass
    class Outer:
        items: dict[str, list[Inner] | None]

    monkeypatch.setitem(schema.NAMES, Inner, "old=renamed")
    value = Outer({"a": [Inner(4)], "b": None})
    file = archive.pack(value, {})
    with zipfile.ZipFile(io.BytesIO(file)) as members:
        assert json.loads(members.read("analysis.json")) == {
            "items": {"a": [{"old": 4}], "b": None}
        }
    assert archive.unpack(file, Outer)[0] == value


def test_a_setting_that_a_project_lacks_has_its_default():
    analysis = opened("format_1_refined")
    decoded = msgspec.json.decode(b"{}", type=Settings)
    assert type(analysis)(analysis.data, decoded).choices.keys() == analysis.choices.keys()
    assert decoded == Settings()


@pytest.mark.parametrize("cause", list(Cause)[: list(Cause).index(Cause.REPEAT) + 1])
def test_every_reason_of_format_1_is_understood(cause):
    reason = Reason(
        cause,
        0.9995 if cause is Cause.MOSTLY_MISSING_IN_USE else 0.93,
        "EC (lab)",
        "2 × EC (lab)" if cause is Cause.REPEAT else "",
    )
    migrated = msgspec.convert(migrations._reason(reason.words, {"EC": 0, "EC (lab)": 0}), Reason)
    assert (migrated.cause, migrated.words) == (cause, reason.words)


def test_a_wide_project_that_got_proximity_imputation_by_default_now_asks_for_it():
    with zipfile.ZipFile(HERE / "format_1_refined.rfviz") as project:
        usual, wide = (json.loads(project.read("analysis.json")) for _ in range(2))
    wide["imputation"]["imputer"] = "proximity"
    assert migrations.migrated(usual, 1)["settings"]["imputer"] is None
    assert migrations.migrated(wide, 1)["settings"]["imputer"] == "proximity"
