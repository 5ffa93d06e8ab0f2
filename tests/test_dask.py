"""Against a real scheduler and two worker processes on loopback."""

import socket
import subprocess
import sys

import pytest
from distributed import Client
from numpy.testing import assert_array_equal

from rfviz.analysis import stages
from rfviz.analysis.distributed import running_on
from rfviz.cli import main
from rfviz.core import progress
from tests.support import FEW_TREE_FLAGS, ROOT, analyse, free_port, groups


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [
        *dask,
        "worker",
        address,
        *local,
        "--nthreads=2",
        "--no-nanny",
        f"--local-directory={tmp_path}",
    ]
    commands = [[*dask, "scheduler", f"--port={port}", *local], worker, worker]
    processes = [subprocess.Popen(c, cwd=ROOT, stderr=subprocess.DEVNULL) for c in commands]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_do_the_work_and_losing_one_midway_loses_nothing(cluster, monkeypatch):
    address, client, worker = cluster
    local, remote = (
        analyse(groups(gaps=0.02)[0], n_clusters=6, max_k=6, n_trees=100) for _ in "ab"
    )
    expected, stability = local.get(stages.clustering), local.get(stages.stability)
    done = {}

    def kill_halfway(step, share):
        if step == "Growing the forests" and share > 0.6 and not done:
            done.update(client.run(lambda dask_worker: dask_worker.state.executed_count))
            worker.kill()

    remote.get(stages.evidence)  # the verdict's small forests always stay here
    monkeypatch.setattr("rfviz.core.forest.batches.SMALL_TABLE", 0)
    monkeypatch.setattr("rfviz.core.forest.extra_trees._grow", None)  # no other tree grows here
    with running_on(address), progress.listening(kill_halfway):
        assert_array_equal(remote.get(stages.clustering).labels, expected.labels)
        assert_array_equal(remote.get(stages.stability), stability)
    assert_array_equal(
        remote.get(stages.forest).proximity.leaves, local.get(stages.forest).proximity.leaves
    )
    assert len(done) == 2
    assert min(done.values()) > 0


def test_an_unreachable_scheduler_gets_a_clear_message(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("rfviz.analysis.distributed.TIMEOUT_SECONDS", 1)
    groups()[0].to_csv(tmp_path / "a.csv", index=False)
    with socket.socket() as silent:  # ours, and never listening
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        words = ["run", str(tmp_path / "a.csv"), "--out", str(tmp_path), "--scheduler", address]
        assert main([*words, *FEW_TREE_FLAGS]) == 2
    assert (
        capsys.readouterr().err
        == f"rfviz: No Dask scheduler answered at {address}. Check the address, and that it is "
        "running.\n"
    )
