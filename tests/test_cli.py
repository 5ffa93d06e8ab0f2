import itertools
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from benchmarks.tables import planted
from rfviz import RFClustering, read_table
from rfviz.analysis import stages
from rfviz.analysis.project import archive
from rfviz.cli import main
from rfviz.cli.folder import RECORD, Origin, claimed
from rfviz.errors import InputError
from rfviz.present import files
from tests.support import FEW_TREE_FLAGS, ROOT, analyse, groups

SOME = ("clusters.csv", "map.csv", "analysis.rfviz")
PICTURE = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)) * 4


@pytest.fixture
def frame():
    table = groups(gaps=0.05)[0]
    table.insert(0, "well", [f"W-{i:03d}" for i in range(90)])
    return table


@pytest.fixture
def file(frame, tmp_path):
    frame.to_csv(tmp_path / "wells.csv", index=False)
    return tmp_path / "wells.csv"


def run(file, *flags):
    return main(["run", str(file), "--out", str(file.parent / "out"), *FEW_TREE_FLAGS, *flags])


def inspect(file, capsys, *flags):
    assert main(["inspect", str(file), "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


def test_inspect_reports_kinds_roles_and_gaps(file, frame, capsys):
    result = inspect(file, capsys)
    assert result["rows"] == 90
    assert [c["role"] for c in result["columns"]] == ["id"] + ["use"] * 6
    assert [c["kind"] for c in result["columns"][1:]] == ["number"] * 5 + ["category"]
    assert [c["missing"] for c in result["columns"]] == frame.isna().sum().tolist()


def test_reading_flags_override_the_reader(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("a;b;c\n1,5;-1;3\n2,5;4;-1\n3,5;5;9\n")
    flags = ["--missing-code=-1", "--kind", "a", "category", "--column-missing-code", "c", "9"]
    columns = inspect(tmp_path / "a.csv", capsys, *flags)["columns"]
    assert [(c["kind"], c["missing"]) for c in columns] == [
        ("category", 0),
        ("number", 1),
        ("number", 2),
    ]


def test_run_writes_every_input_row_with_its_cluster(file, frame):
    assert run(file, "--k", "3") == 0
    out = file.parent / "out"
    rows = pd.read_csv(out / "clusters.csv")
    pd.testing.assert_frame_equal(rows.iloc[:, :-4], frame)
    assert rows["cluster"].value_counts().tolist() == [40, 30, 20]
    assert set(rows["cluster"]) == {1, 2, 3}
    assert rows["confidence"].between(1 / 3, 1).all()
    filled = pd.read_csv(out / "imputed.csv")
    assert filled.notna().all(axis=None)
    pd.testing.assert_frame_equal(filled.where(frame.notna()), frame)
    summary = json.loads((out / "summary.json").read_text())
    assert summary["k"] == summary["suggested_k"] == 3
    assert any("well" in note for note in summary["notes"])


@pytest.mark.parametrize("method", ["refined", "published"])
def test_the_three_doors_give_the_same_labels(file, frame, method):
    # More clusters than there are groups, so that the labels do depend on the seed.
    run(file, "--k", "7", "--seed", "5", "--method", method)
    command = pd.read_csv(file.parent / "out/clusters.csv")["cluster"] - 1
    model = RFClustering(7, method=method, n_forests=2, n_estimators=60, random_state=5)
    assert_array_equal(model.fit_predict(read_table(file)), command)
    assert_array_equal(model.fit_predict(frame), command)
    dashboard = analyse(frame, n_clusters=7, seed=5, method=method)
    assert_array_equal(dashboard.get(stages.clustering).labels, command)
    assert (dashboard.with_settings(seed=6).get(stages.clustering).labels != command).any()


def test_a_long_export_is_clustered_only_once_the_user_has_chosen(tmp_path, frame, capsys):
    long = frame.drop(columns="kind").melt("well", var_name="Analyte", value_name="Result")
    long.assign(Units="mg/L").to_csv(file := tmp_path / "long.csv", index=False)
    assert run(file) == 2
    assert "--pivot" in capsys.readouterr().err
    assert run(file, "--pivot", "--k", "3") == 0
    rows = pd.read_csv(tmp_path / "out/clusters.csv")
    assert rows["cluster"].value_counts().tolist() == [40, 30, 20]


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (b"", [], "empty"),
        (PICTURE, [], "picture"),
        (b"a\n" + b"1\n5\n3\n" * 9, [], "at least 2 columns"),
        (b"a,b,c\n1,2,9\n3,1,4\n2,7,1\n", [], "at least 10 rows"),
        (None, ["--k", "90"], "too few for 90 clusters"),
        (None, ["--k", "1"], "from 2 to"),
        (None, ["--exclude", "depth"], "no column named “depth”"),
        (None, ["--typing-columns", "depth", "--write", "map.csv"], "no column named “depth”"),
        (None, ["--jobs", "0"], "--jobs must be"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(file, capsys, content, flags, words):
    if content is not None:
        file.write_bytes(content)
    assert run(file, *flags) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert words in message
    assert not (file.parent / "out").exists()


def test_the_input_is_never_overwritten(file, capsys):
    file = file.rename(file.with_name("clusters.csv"))
    before = file.read_bytes()
    assert main(["run", str(file), "--out", str(file.parent)]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert file.read_bytes() == before


def test_assigning_into_a_runs_folder_is_refused_but_repeating_an_assignment_is_not(file, capsys):
    out, again = file.parent / "out", file.parent / "again"
    assert run(file, "--write", "clusters.csv", "analysis.rfviz") == 0
    before, assign = (out / "clusters.csv").read_bytes(), ["assign", str(out / "analysis.rfviz")]
    assert main([*assign, str(file), "--out", str(out)]) == 2
    assert "choose another --out" in capsys.readouterr().err
    assert (out / "clusters.csv").read_bytes() == before
    assert [main([*assign, str(file), "--out", str(again)]) for _ in range(2)] == [0, 0]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != RECORD}


@pytest.fixture
def out(file):
    assert run(file, "--k", "3", "--write", *SOME) == 0
    return file.parent / "out"


def test_files_of_another_run_are_refused_or_removed_and_never_left_beside(file, out, capsys):
    before = contents(out)
    assert run(file, "--write", "clusters.csv", "--k", "2") == 2
    assert "map.csv and analysis.rfviz from another run" in capsys.readouterr().err
    assert contents(out) == before
    (out / "mine.txt").write_text("kept")
    assert run(file, "--write", "clusters.csv", "--k", "2", "--replace") == 0
    assert sorted(contents(out)) == ["clusters.csv", "mine.txt"]


def test_the_same_run_can_add_a_file_and_another_of_the_same_file_replaces_them_all(file, out):
    assert run(file, "--k", "3", "--write", "imputed.csv") == 0
    assert set(contents(out)) == {*SOME, "imputed.csv"}
    assert run(file, "--k", "2", "--write", *SOME, "imputed.csv") == 0
    assert pd.read_csv(out / "clusters.csv")["cluster"].max() == 2


def test_another_files_project_is_replaced_only_when_asked(file, frame, out, capsys):
    before = contents(out)
    frame[:80].to_csv(file, index=False)
    assert run(file) == 2
    assert "project of another file" in capsys.readouterr().err
    assert contents(out) == before
    assert run(file, "--write", *SOME, "--replace") == 0
    assert len(pd.read_csv(out / "clusters.csv")) == 80


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (InputError("Large."), 2)])
def test_a_run_that_stops_while_writing_leaves_the_one_before(file, out, monkeypatch, error, code):
    before = contents(out)
    monkeypatch.setitem(files.WRITERS, "analysis.rfviz", Mock(side_effect=error))
    assert run(file, "--k", "2", "--write", *SOME) == code
    assert contents(out) == before


@pytest.mark.parametrize("failing_move", range(8))
def test_a_file_that_is_open_leaves_the_run_before_and_keeps_the_new_one(
    file, out, monkeypatch, capsys, failing_move
):
    before, moves, replace = contents(out), itertools.count(), Path.replace

    def held_open(source, target):
        if next(moves) == failing_move:
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held_open)
    assert run(file, "--k", "2", "--write", *SOME) == 2
    (kept,) = out.glob("finished-*")
    message = capsys.readouterr().err
    assert "close it" in message
    assert str(kept) in message
    assert set(contents(kept)) == set(SOME)
    assert pd.read_csv(kept / "clusters.csv")["cluster"].max() == 2
    shutil.rmtree(kept)
    assert contents(out) == before


@pytest.mark.parametrize("flags", [[], ["--replace"]])
@pytest.mark.parametrize("name", ["imputed.csv", "map.csv"])
def test_a_users_own_file_or_an_edited_result_is_never_overwritten(file, out, capsys, name, flags):
    (out / name).write_text("my notes")
    before = contents(out)
    assert run(file, "--k", "3", *flags) == 2
    assert f"holds {name}, which rfviz has no record of writing" in capsys.readouterr().err
    assert contents(out) == before


def test_a_file_saved_during_the_run_is_not_overwritten(file, out, monkeypatch):
    def saving_meanwhile(analysis):
        (out / "imputed.csv").write_text("my notes")
        return b"ours"

    monkeypatch.setitem(files.WRITERS, "imputed.csv", saving_meanwhile)
    assert run(file, "--k", "3", "--write", "imputed.csv") == 2
    assert (out / "imputed.csv").read_text() == "my notes"
    assert [path.read_bytes() for path in out.glob("finished-*/imputed.csv")] == [b"ours"]


def test_replace_removes_neither_a_users_files_nor_the_inputs(file, out):
    (out / "sites.csv").write_text("mine")
    (out / "background.csv").write_text("name,label\nv0,Depth\nv1,Width\n")
    flags = ["--labels", str(out / "background.csv"), "--write", "summary.json", "--replace"]
    assert main(["run", str(out / "clusters.csv"), "--out", str(out), *FEW_TREE_FLAGS, *flags]) == 0
    assert set(contents(out)) == {"sites.csv", "background.csv", "clusters.csv", "summary.json"}


def test_an_assignment_removes_only_what_an_earlier_one_wrote(file, frame, out):
    again, strangers = file.parent / "again", file.parent / "strangers.csv"
    assign = ["assign", str(out / "analysis.rfviz"), str(strangers), "--out", str(again)]
    frame.drop(columns="well").to_csv(strangers, index=False)
    assert main(assign) == 0
    (again / "moves.csv").write_text("mine")
    assert main(assign) == 0
    assert (again / "moves.csv").read_text() == "mine"


def test_a_limit_of_ten_clusters_is_a_limit(tmp_path):
    planted([30] * 13, 8, seed=0)[0].to_csv(file := tmp_path / "many.csv", index=False)
    suggested = []
    for flags in ([], ["--max-k", "10"]):
        assert run(file, "--write", "summary.json", *flags) == 0
        suggested.append(json.loads((tmp_path / "out/summary.json").read_text())["suggested_k"])
    assert suggested[0] == 13
    assert suggested[1] <= 10


def test_a_second_run_into_a_folder_in_use_is_refused(file, capsys):
    with claimed(file.parent / "out", []) as first:
        first.write("clusters.csv", b"first")
        assert run(file) == 2
        first.publish(Origin())
    assert "Another run is writing" in capsys.readouterr().err
    assert contents(file.parent / "out") == {"clusters.csv": b"first"}


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(file, capsys, monkeypatch):
    monkeypatch.setattr("rfviz.analysis.stages.grouping.grow", None)
    assert main(["run", str(file), "--out", str(file / "results")]) == 2
    assert "Cannot write to the folder" in capsys.readouterr().err


def test_output_that_nobody_reads_to_the_end_is_no_error(file):
    command = [sys.executable, "-m", "rfviz", "inspect", file]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=ROOT
    ) as head:
        head.stdout.close()
        assert head.stderr.read() == b""


@pytest.mark.parametrize("k", [[], ["--k", "5"]])
def test_a_leaf_size_that_is_too_large_is_named_as_the_cause(file, capsys, k):
    assert run(file, "--leaf-size", "200", *k) == 2
    assert "leaf size of 200 is too large for 90 rows" in capsys.readouterr().err


def test_a_project_that_is_too_large_does_not_cost_the_run(file, out, capsys, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1_000)
    assert run(file, "--seed=5", "--replace") == 0
    assert "analysis.rfviz was left out. The project would pass" in capsys.readouterr().out
    assert (out / "clusters.csv").exists()
    assert not (out / "analysis.rfviz").exists()  # the earlier run's
    assert run(file, "--replace", "--write", "analysis.rfviz") == 2


def test_help_opens_with_an_example_and_ten_real_flags(capsys):
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    opening, listed = capsys.readouterr().out.split("positional arguments")
    flags = re.findall(r"^  (--[\w-]+)", opening, re.MULTILINE)
    assert "rfviz run customers.csv" in opening
    assert len(flags) == 10
    assert set(flags) <= set(re.findall(r"^  (--[\w-]+)", listed, re.MULTILINE))
