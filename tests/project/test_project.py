import hashlib
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.analysis.settings import ReportOptions
from rfviz.cli import main
from rfviz.errors import InputError
from rfviz.fields.water.examples import groundwater
from rfviz.present import tables
from rfviz.present.summary import summarise
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from tests.support import FEW_TREE_FLAGS, analyse, groups, source


@pytest.fixture(scope="module", params=["refined", "published"])
def analysis(request):
    frame = groundwater(90, 20).assign(Aquifer=["sand", "chalk", "clay"] * 30)
    result = analyse(
        frame,
        method=request.param,
        n_clusters=4,
        max_k=4,
        roles={"True status": "describe"},
        report=ReportOptions("Wells"),
    )
    result.get(stages.resamples)
    return (
        result.merged([[0, 2]])
        .annotated("names", 0, "Background")
        .annotated("comments", 1, "Near the tip")
    )


@pytest.fixture(scope="module")
def file():
    return save_project(
        analyse(groups((12, 12), gaps=0.05)[0].assign(c=list("abc") * 8), n_clusters=2, n_trees=10)
    )


def rewritten(file, change):
    """As someone would who also brings the checksums up to date."""
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest, content = (
        json.loads(members.pop(name)) for name in ("manifest.json", "analysis.json")
    )
    change(manifest, content, members)
    members["analysis.json"] = json.dumps(content).encode()
    manifest["sha256"] |= {
        name: hashlib.sha256(data).hexdigest() for name, data in members.items() if name != "source"
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in {"manifest.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, data)
    return output.getvalue()


def test_reopening_shows_the_same_results_without_growing_a_tree(analysis, monkeypatch):
    saved = save_project(analysis)
    monkeypatch.setattr("rfviz.core.forest.extra_trees._grow", None)
    monkeypatch.setattr("rfviz.core.forest.best_split._one_tree", None)
    opened = open_project(saved)
    assert opened.settings == analysis.settings
    assert summarise(opened).as_json() == summarise(analysis).as_json()
    for build in (tables.clustered_rows, tables.filled_rows, tables.map_rows):
        assert tables.to_csv(build(opened)) == tables.to_csv(build(analysis))
    first, second = (
        a.with_settings(n_clusters=7).get(stages.clustering) for a in (opened, analysis)
    )
    assert_array_equal(first.labels, second.labels)


def test_reopening_gives_each_variable_what_the_table_says_of_its_column():
    frame = groups()[0].assign(tick=[-1, 1, 1] * 30, q=[1, 2, 3] * 30)
    read = ReadOptions(value_labels={"q": {"1": "Never"}})
    analysis = analyse(frame, n_clusters=3, field="survey", read=read)
    variables = analysis.get(stages.features).variables
    assert sum(bool(variable.value_labels) for variable in variables) == 2
    assert open_project(save_project(analysis)).get(stages.features).variables == variables


def test_reopening_assigns_new_rows_identically(analysis):
    new = NewRows(source(groundwater(40, 10, seed=3).assign(Aquifer="sand")))
    before, after = (
        a.with_new_rows(new).get(stages.assignment)
        for a in (analysis, open_project(save_project(analysis)))
    )
    assert_array_equal(before.probabilities, after.probabilities)
    assert_array_equal(before.unusual, after.unusual)


def test_an_opened_project_can_be_changed_and_refitted(analysis):
    opened, changed = (
        a.with_settings(roles={"pH": "ignore"})
        for a in (open_project(save_project(analysis)), analysis)
    )
    assert_array_equal(opened.get(stages.clustering).labels, changed.get(stages.clustering).labels)


def test_names_are_carried_on_from_an_opened_project_and_saved_as_carried():
    named = analyse(groups()[0], n_clusters=3).annotated("names", 0, "Mine")
    changed = open_project(save_project(named)).with_settings(roles={"v0": "ignore"})
    assert open_project(save_project(changed)).get(stages.names)[0] == "1. Mine"


def test_confirmed_matches_are_saved_and_outlive_their_column_and_their_file():
    frame = groups()[0]
    new = NewRows(source(frame.rename(columns={"v1": "other"})))
    saved = save_project(
        analyse(frame, n_clusters=3).with_new_rows(new).with_matches({"v1": "other"})
    )
    analysis = open_project(saved).with_new_rows(new)
    assert analysis.get(stages.matched).found["v1"] == "other"
    assert analysis.with_new_rows(NewRows(source(frame))).get(stages.matched).found["v1"] == "v1"
    assert len(analysis.with_settings(roles={"v1": "ignore"}).get(stages.assignment).rows) == 90


def test_run_then_assign_on_the_command_line(tmp_path, capsys):
    frame = groups(gaps=0.03)[0]
    frame[:70].to_csv(tmp_path / "first.csv", index=False)
    frame[70:].rename(columns={"v1": "vv1"}).assign(v4=900).to_csv(
        tmp_path / "next.csv", index=False
    )
    assert (
        main(
            [
                "run",
                str(tmp_path / "first.csv"),
                "--out",
                str(tmp_path),
                "--k",
                "3",
                *FEW_TREE_FLAGS,
            ]
        )
        == 0
    )
    words = [
        "assign",
        str(tmp_path / "analysis.rfviz"),
        str(tmp_path / "next.csv"),
        "--out",
        str(tmp_path / "new"),
    ]
    assert main(words) == 0
    assert '--match "v1" "vv1"' in capsys.readouterr().out
    assert main([*words, "--match", "v1", "vv1"]) == 0
    before, after = (pd.read_csv(tmp_path / name) for name in ("clusters.csv", "new/clusters.csv"))
    assert list(after.columns[-5:]) == [
        "cluster",
        "confidence",
        "unusual",
        "cluster_name",
        "remark",
    ]
    assert after["unusual"].str.contains("v4 is 900").all()
    cluster_of = before.groupby("kind")["cluster"].first()
    assert (after["cluster"] == after["kind"].map(cluster_of))[after["kind"].notna()].all()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file[: len(file) // 2], "cut short"),
        (lambda file: b"a,b\n1,2\n", "not an rfviz project"),
        (
            lambda file: rewritten(file, lambda m, c, members: members.update(source=b"x")),
            "source was altered",
        ),
        (
            lambda file: rewritten(file, lambda m, c, members: m.update(version=99)),
            "Install a newer rfviz",
        ),
        (
            lambda file: rewritten(
                file, lambda m, c, members: c["forest"]["column"].update(dtype="|O")
            ),
            "do not fit",
        ),
        (
            lambda file: rewritten(
                file, lambda m, c, members: c["table"]["values"].update(shape=[10**9, 10**9])
            ),
            "do not fit",
        ),
    ],
)
def test_a_spoilt_file_gets_a_clear_message(file, spoil, words):
    with pytest.raises(InputError, match=words):
        open_project(spoil(file))


def test_an_oversized_file_is_refused_before_it_is_unpacked(file, monkeypatch):
    monkeypatch.setattr("rfviz.analysis.project.archive.MAX_UNPACKED_BYTES", 5_000)
    with pytest.raises(InputError, match="unpacks to more"):
        open_project(file)


@pytest.mark.parametrize(
    ("array", "value"),
    [("column", 100), ("column", -2), ("to_right", 60_000), ("to_right", 0), ("n_nodes", 1)],
)
def test_a_tree_index_that_leads_outside_its_tree_is_refused(file, array, value):
    def change(manifest, content, members):
        entry = content["forest"][array]
        values = np.frombuffer(members[entry["member"]], entry["dtype"]).copy()
        values[0] = value
        members[entry["member"]] = values.tobytes()

    with pytest.raises(InputError, match="its trees are not valid"):
        open_project(rewritten(file, change))


def test_random_damage_ends_in_a_usable_analysis_or_a_message(file):
    rng, refused = np.random.default_rng(0), 0

    def change(manifest, content, members):
        name = rng.choice([name for name, data in members.items() if data and name != "source"])
        data = bytearray(members[name])
        data[rng.integers(len(data))] = rng.integers(256)
        members[name] = bytes(data)

    for _ in range(60):
        try:
            assert len(tables.clustered_rows(open_project(rewritten(file, change)))) == 24
        except InputError:
            refused += 1
    assert refused > 10
