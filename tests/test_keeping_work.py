"""No change loses results, names or choices for good."""

import io
import threading
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from rfviz.analysis import memory, stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.core.parallel import threads
from rfviz.errors import InputError
from rfviz.present.command import command_lines, repeat_words
from rfviz.table.options import Derived, Pivot, ReadOptions, by_field
from rfviz.table.source import Source
from rfviz.ui.workspace import Workspace
from tests.support import FEW_TREES, analyse, groups, source


def grown(work):
    work.analysis.get(stages.clustering)
    return id(work.analysis.get(stages.forest))


def shows(work, forest):
    return id(work.analysis.peek(stages.forest)) == forest


def reread(work, **changes):
    work.reread(**changes)
    work.try_offer()
    assert work.offered is None


@pytest.fixture
def work():
    first = groups(n_columns=12)[0].assign(Well=[f"W{i}" for i in range(90)])
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as book:
        first.to_excel(book, sheet_name="a", index=False)
        first.drop(columns="v0")[30:].to_excel(book, sheet_name="b", index=False)
    settings = Settings(
        read=ReadOptions(kinds={"v0": "number"}),
        roles={"v0": "describe"},
        leave_out={"Well": ("W1",)},
        n_clusters=3,
        **FEW_TREES,
    )
    return Workspace(Analysis(Source("a.xlsx", content.getvalue()), settings))


@pytest.mark.parametrize(
    ("option", "away", "back"),
    [("sheet", "b", "a"), ("header_row", 2, 1), ("transpose", True, False)],
)
def test_another_layout_and_back_finds_the_choices_and_the_clusters(work, option, away, back):
    forest, settings = grown(work), work.analysis.settings
    reread(work, **{option: away})
    assert "the filter on Well" in work.notice
    work.update(n_trees=7)
    reread(work, **{option: back})
    assert work.analysis.settings == settings
    assert shows(work, forest)


def test_a_reading_that_gives_the_same_values_keeps_the_clusters(work):
    forest = grown(work)
    reread(work, footer_rows=3)
    assert not work.analysis.has(stages.forest)
    reread(work, footer_rows=0)
    assert shows(work, forest)


def test_settings_put_back_one_at_a_time_find_their_forest_after_several_others(work):
    forest, before = grown(work), work.analysis.settings
    changes = {"n_trees": 20, "leaf_size": 2, "seed": 5}
    for name, value in changes.items():
        work.update(**{name: value})
        grown(work)
    for name in changes:
        work.update(**{name: getattr(before, name)})
    assert shows(work, forest)


def test_undo_takes_back_each_change_in_turn(work):
    forest, settings = grown(work), work.analysis.settings
    work.update(roles={})
    reread(work, sheet="b")
    work.undo()
    work.undo()
    assert (work.analysis.settings, work.history.steps) == (settings, [])
    assert shows(work, forest)


@pytest.mark.parametrize(
    "change",
    [
        {"roles": {"v0": "ignore", "v1": "use"}},
        {"imputer": "missforest"},
        {"impute_response": "Well"},
        {"imputer": "proximity", "impute_response": "Well"},
        {"dissimilarity": "linear"},
    ],
    ids=str,
)
def test_a_choice_that_comes_to_the_same_thing_or_is_hidden_does_not_act(work, change):
    work.update(**{name: change[name] for name in change.keys() & {"imputer"} if len(change) > 1})
    forest, partitions = grown(work), work.analysis.get(stages.partitions)
    work.update(**change)
    assert shows(work, forest)
    assert work.analysis.peek(stages.partitions) is partitions
    (command,) = command_lines(repeat_words(work.analysis)).values()
    assert "--impute-response" not in command
    assert "--dissimilarity" not in command


def test_with_little_memory_only_the_forest_before_is_kept(work, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 4_000_000)
    for seed in range(3):
        work.update(seed=seed)
        grown(work)
    kept = [work.analysis.with_settings(seed=seed).has(stages.forest) for seed in range(3)]
    assert kept == [False, True, True]


def test_a_run_cut_short_by_another_file_resumes_on_return(gate):
    work = Workspace(analyse(groups()[0]))
    first = work.analysis
    work.start(stages.forest)
    for file in (source(groups((20, 20))[0], "other.csv"), source(groups()[0])):
        work.offer(file)
        work.try_offer()
    (job,) = work.jobs
    gate.set()
    job.thread.join()
    assert work.analysis is first
    assert first.has(stages.forest)


def test_names_notes_and_merges_follow_clusters_that_are_plainly_the_same():
    frame = groups((40, 30, 25, 20), n_columns=6)[0].assign(Well=[f"W{i}" for i in range(115)])
    named = analyse(frame, n_clusters=4).merged([[2, 3]])
    named = named.annotated("names", 1, "Affected").annotated("comments", 1, "Near the tip")
    rows = named.get(stages.clustering).labels == 1
    changed = named.with_settings(roles={"v0": "ignore"}, leave_out={"Well": ("W0",)})
    written, clustering = changed.get(stages.annotations), changed.get(stages.clustering)
    i = written.names.index("Affected")
    assert (clustering.k, written.comments[i]) == (3, "Near the tip")
    assert np.array_equal(clustering.labels == i, rows[1:])
    assert sum("carried over" in note for note in changed.notes()) == 2
    assert changed.merged([]).get(stages.clustering).k == 4


def test_a_name_is_not_carried_to_other_clusters_and_that_is_said():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 6))).add_prefix("v")
    named = analyse(noise, n_clusters=2).annotated("names", 0, "Mine")
    written = named.with_settings(n_clusters=8).get(stages.annotations)
    assert not any(written.names)
    assert written.notes == ("Kept with the earlier clusters, which have no match here: “Mine”.",)


@pytest.mark.parametrize(
    ("line", "folder", "files"),
    [
        ("0::/", "", ("memory.max", "memory.current", "inactive_file")),
        ("0::/team/app", "team", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/docker/1f",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_containers_limit_refuses_forests_that_the_host_could_hold(
    tmp_path, monkeypatch, line, folder, files
):
    (tmp_path / folder).mkdir(exist_ok=True)
    texts = {files[0]: "9000000", files[1]: "8500000", "memory.stat": f"anon 1\n{files[2]} 300000"}
    for name, content in texts.items():
        (tmp_path / folder / name).write_text(content + "\n")
    (tmp_path / "own").write_text(f"1:cpu:/\n{line}\n")
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "ALL_GROUPS", tmp_path)
    assert memory.available() == 800_000
    with pytest.raises(InputError, match="would not fit in memory"):
        analyse(groups()[0], n_trees=5_000).get(stages.forest)
    (tmp_path / folder / files[0]).write_text("max\n")
    assert memory.available() > 800_000


def test_a_job_that_ends_does_not_lift_the_thread_limit_of_one_that_goes_on():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    for left_over in (t for t in threading.enumerate() if t.name == "rfviz job"):
        left_over.join()
    started, may_end = threading.Event(), threading.Event()

    def job():
        with threads(1):
            started.set()
            may_end.wait()

    before = blas_threads()
    (first := threading.Thread(target=job)).start()
    started.wait()
    with threads(1):
        may_end.set()
        first.join()
        assert blas_threads() == {1}
    assert blas_threads() == before


def test_giving_memory_back_does_not_open_pythons_program_on_windows(monkeypatch):
    libc_ver = Mock(side_effect=PermissionError)
    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("platform.libc_ver", libc_ver)
    memory.give_back()
    libc_ver.assert_not_called()


@pytest.mark.parametrize("undoing", [{"pivot": None}, by_field(ReadOptions())])
def test_choices_come_back_when_a_pivot_is_redone_another_way(undoing):
    wide = groups()[0].rename_axis("Sample").reset_index()
    long = wide.melt(["Sample", "kind"], var_name="Analyte", value_name="Result")
    pivot = Pivot(("Sample",), "Analyte", "Result")
    chosen = {
        "roles": {"v0": "describe"},
        "leave_out": {"v1": (str(wide["v1"][0]),), "kind": ("type c",)},
        "derived": (Derived("both", "sum", ("v2", "v3")),),
        "weight": "both",
    }
    work = Workspace(analyse(long, read=ReadOptions(pivot=pivot), **chosen))
    reread(work, **undoing)
    assert "the role of v0, the filter on v1" in work.notice
    reread(work, pivot=replace(pivot, repeats="max"))
    assert {name: getattr(work.analysis.settings, name) for name in chosen} == chosen
    assert not work.notice


def test_a_derived_column_goes_with_all_that_rests_on_it_and_keeps_its_kind():
    derived = (Derived("both", "sum", ("v0", "v1")), Derived("half", "ratio", ("v0", "both")))
    work = Workspace(analyse(groups()[0], derived=derived, weight="both", level_by="both"))
    work.reread(kinds={"both": "category"})
    work.try_offer()
    assert "“both” is computed from other columns" in work.offered.error
    work.change_columns(derived=derived[1:])
    assert work.analysis.settings == Settings(**FEW_TREES)
    assert "the derived column half, levelling by both and weighting by both" in work.notice
