import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import make_dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rfviz.analysis import stages, staging
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.rereading import reread
from rfviz.analysis.settings import Settings
from rfviz.analysis.staging import STAGES
from rfviz.core import progress
from rfviz.core.parallel import in_threads, on_workers, threads
from rfviz.errors import InputError
from rfviz.present.outputs import outputs_of
from rfviz.table.options import ReadOptions
from tests.support import analyse, groups, source


@pytest.fixture
def analysis():
    result = analyse(groups(gaps=0.05)[0], n_clusters=3)
    result.get(stages.profiles)
    return result


def test_changing_k_keeps_the_forest_and_drops_the_clusters(analysis):
    changed = analysis.with_settings(n_clusters=4)
    assert changed.peek(stages.forest) is analysis.get(stages.forest)
    assert changed.peek(stages.clustering) is None
    assert changed.peek(stages.profiles) is None
    assert analysis.peek(stages.clustering).k == 3


def test_changing_a_role_keeps_the_table_and_drops_everything_below(analysis):
    changed = analysis.with_settings(roles={"v0": "ignore"})
    plans = {
        stages.selection,
        stages.in_use,
        stages.guide,
        stages.filling_plan,
        stages.visits,
        stages.adjustment,
        stages.prepared,
        stages.repeated_site,
        stages.candidates,
        stages.site_word,
    }  # for the keys
    assert [s for s in STAGES.values() if changed.has(s) and s not in plans] == [
        stages.as_read,
        stages.field,
        stages.claimed,
        stages.codes,
        stages.compositions,
        stages.table,
        stages.survivals,
        stages.accounts,
        stages.sums,
        stages.computed,
        stages.labels,
        stages.suggested_roles,
        stages.skips,
        stages.asked_params,
    ]


def test_undoing_a_change_brings_the_results_back(analysis):
    back = analysis.with_settings(n_trees=70).with_settings(n_trees=80).with_settings(n_trees=60)
    assert back.peek(stages.forest) is analysis.get(stages.forest)


def test_every_setting_belongs_to_a_stage_and_every_need_exists(analysis):
    outputs_of(analysis)  # the fields' own stages come with their outputs
    declared = {name for stage in STAGES.values() for name in stage.inputs} - {"data", "rng"}
    passed_otherwise = {"report", "seed", *analysis.settings.field_options}
    assert declared | passed_otherwise == set(analysis.choices)


@pytest.mark.parametrize(
    ("need", "kind"), [("table", str), ("n_trees", str), ("sums", Sequence[str]), ("rng", int)]
)
def test_a_stage_that_takes_a_need_as_another_type_is_refused(need, kind):
    with pytest.raises(TypeError, match=f"takes {need} as"):
        staging.stage(make_dataclass("mistaken", [(need, kind)]))
    assert "mistaken" not in STAGES


def test_a_stage_that_needs_what_does_not_exist_is_refused():
    with pytest.raises(TypeError, match="tabel, which is no earlier stage and no setting"):
        staging.stage(make_dataclass("mistaken", [("tabel", str)]))


def test_every_stage_has_the_name_that_it_is_asked_for_by():
    """The name also decides its random numbers."""
    declared = {n: x for n in dir(stages) if isinstance(x := getattr(stages, n), staging.Stage)}
    assert [name for name, stage in declared.items() if stage.name != name] == []


def test_a_guided_forest_does_not_wait_for_the_evidence_of_groups():
    analysis = analyse(groups()[0], guide="kind")
    assert analysis.get(stages.verdict).verdict is None
    assert not analysis.has(stages.evidence)


def test_neither_threads_nor_the_order_of_stages_change_a_result(analysis):
    other = Analysis(analysis.data, analysis.settings, n_jobs=1)
    analysis = Analysis(analysis.data, analysis.settings, n_jobs=3)
    for stage in (stages.accuracy, stages.diagnostics, stages.mds, stages.scan):
        other.get(stage)
    assert_array_equal(
        other.get(stages.forest).proximity.leaves, analysis.get(stages.forest).proximity.leaves
    )
    assert_array_equal(
        other.get(stages.clustering).probabilities, analysis.get(stages.clustering).probabilities
    )


@pytest.mark.parametrize("mapper", [in_threads, on_workers])
def test_the_threads_asked_for_do_run_at_once(mapper):
    meeting = threading.Barrier(3, timeout=30)
    with threads(3):
        assert sorted(mapper(lambda _: meeting.wait(), "abc")) == [0, 1, 2]


def test_another_seed_grows_other_trees(analysis):
    other = analysis.with_settings(seed=1).get(stages.forest).proximity.leaves
    assert not np.array_equal(other, analysis.get(stages.forest).proximity.leaves)


def test_respelling_levels_changes_nothing():
    frame = groups(gaps=0.05)[0]
    respelled = frame.replace({"type a": "zebra", "type b": "mole", "type c": "ant"})
    first, second = (analyse(f).get(stages.forest).proximity.leaves for f in (frame, respelled))
    assert_array_equal(first, second)


def test_an_interrupted_stage_leaves_nothing_behind_and_can_run_again():
    analysis, shares = analyse(groups()[0]), []

    def stop_halfway(step, share):
        if step == "Growing the forests":
            shares.append(share)
            if share > 0.5:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.listening(stop_halfway):
        analysis.get(stages.forest)
    assert shares == sorted(shares)
    assert not analysis.has(stages.forest)
    assert len(analysis.get(stages.forest).trees) == 120


def test_reading_another_way_drops_the_settings_of_columns_that_are_gone():
    analysis = analyse(groups()[0], roles={"v0": "ignore"}, guide="kind")
    settings = reread(analysis, ReadOptions(header_row=0))[0].settings
    assert (settings.roles, settings.guide) == ({}, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_clusters": 1}, "number of clusters must be a whole number from 2"),
        ({"n_trees": None}, "trees per forest must be a whole number"),
        ({"method": "best"}, "method must be one of"),
        ({"roles": {"v0": "skip"}}, "role of “v0” must be one of"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(InputError, match=message):
        Settings(**change)


def test_tasks_report_as_their_step_and_stop_when_their_caller_does():
    steps, started, stopped = set(), threading.Event(), threading.Event()

    def task(is_endless):
        if not is_endless:
            started.wait(30)
            raise KeyboardInterrupt
        try:
            for _ in range(3_000):
                progress.report("Inner")
                started.set()
                stopped.wait(0.01)
        except CancelledError:
            stopped.set()

    listening = progress.listening(lambda step, _: steps.add(step))
    with pytest.raises(KeyboardInterrupt), listening, threads(2):
        progress.each("Outer", task, [False, True], in_threads)
    assert stopped.is_set()
    assert steps == {"Outer"}


def test_a_stage_computed_meanwhile_is_the_same_and_its_failure_waits_to_be_asked_for():
    beside, alone = (Analysis(source(groups()[0]), n_jobs=n_jobs) for n_jobs in (2, 1))
    with beside.meanwhile(stages.evidence):
        beside.get(stages.features)
    assert_array_equal(beside.peek(stages.evidence).cut_costs, alone.get(stages.evidence).cut_costs)
    few = Analysis(source(groups()[0][:5]), n_jobs=2)
    with few.meanwhile(stages.evidence):
        few.get(stages.table)
    with pytest.raises(InputError, match="at least 10 rows"):
        few.get(stages.evidence)
