"""Kernels are compiled once, by whoever needs them, wherever rfviz is installed."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from rfviz.core import compiled, progress
from rfviz.core.compiled import Doubles
from tests.support import ROOT, groups

MODULE = """
from rfviz.core.compiled import Doubles, kernel

@kernel
def element(values: Doubles, position: int) -> float:
    return values[position]
"""


def start(folder, *arguments, **environment):
    own = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA")}
    return subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=own | {"PYTHONPATH": str(ROOT)} | {k: str(v) for k, v in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def use(folder, position=1, **environment):
    if not (folder / "small.py").exists():
        (folder / "small.py").write_text(MODULE)
    code = f"import small; print('got', small.element([4, 7], {position}))"
    return start(folder, "-c", code, NUMBA_DEBUG_CACHE=1, **environment)


def test_the_kernels_tests_pass_with_bounds_checking_on(tmp_path):
    checking = {"NUMBA_BOUNDSCHECK": 1, "NUMBA_OPT": 1, "NUMBA_CACHE_DIR": tmp_path / "cache"}
    assert "IndexError" in use(tmp_path, position=2, **checking).communicate()[0]
    tests = [
        "tests/core/kernels",
        *(
            f"tests/core/test_{name}.py"
            for name in ("growing", "proximity", "imputation", "refined")
        ),
    ]
    run = start(ROOT, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests, **checking)
    output = run.communicate()[0]
    assert run.returncode == 0, output


def test_two_processes_can_compile_at_once_and_a_third_need_not(tmp_path):
    for process in [use(tmp_path), use(tmp_path)]:
        assert process.communicate()[0].endswith("got 7.0\n")
    later = use(tmp_path).communicate()[0]
    assert "data loaded" in later
    assert "data saved" not in later


@pytest.mark.skipif(sys.platform != "linux", reason="names the user's cache as Linux does")
@pytest.mark.parametrize("home_takes_writing", [False, True])
def test_an_install_that_takes_no_writing_works(tmp_path, home_takes_writing):
    (tmp_path / "__pycache__").touch()  # a file in the folder's place stops even root
    home = tmp_path / ("home" if home_takes_writing else "__pycache__/home")
    outputs = [use(tmp_path, XDG_CACHE_HOME=home).communicate()[0] for _ in range(2)]
    assert all(output.endswith("got 7.0\n") for output in outputs)
    assert ("data loaded" in outputs[1]) == home_takes_writing


def test_help_and_inspect_compile_nothing_and_leave_scikit_learn_unloaded(tmp_path):
    groups(gaps=0.1)[0].to_csv(tmp_path / "a.csv", index=False)
    for words in (["--help"], ["inspect", "a.csv"]):
        run = start(
            tmp_path, "-X", "importtime", "-m", "rfviz", *words, NUMBA_CACHE_DIR=tmp_path / "cache"
        )
        output = run.communicate()[0]
        assert run.returncode == 0
        assert "rfviz.cli.arguments" in output
        assert "sklearn" not in output
    assert list(tmp_path.rglob("*.nbi")) == []


def test_whoever_waits_for_the_compiler_is_told_so_and_can_stop(monkeypatch):
    def first(values: Doubles) -> float:
        return values[0]

    monkeypatch.setattr(compiled, "LOADING_SECONDS", 0)
    monkeypatch.setattr(compiled, "_starters", [])
    kernel, busy, steps = compiled.kernel(first), threading.Event(), []
    compiled._compiler.submit(busy.wait, 60)

    def stop_when_told(step, share):
        steps.append(step)
        if step == compiled.PREPARING:
            raise KeyboardInterrupt

    assert not compiled.prepare()[0].done()
    with pytest.raises(KeyboardInterrupt), progress.listening(stop_when_told):
        progress.each("A larger step", kernel, [np.ones(2)])
    busy.set()
    assert steps == ["A larger step", compiled.PREPARING]
    assert kernel(np.arange(3, 6)[::-1]) == 5


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(tmp_path, ending):
    use(tmp_path).communicate()
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:40])
    assert use(tmp_path).communicate()[0].endswith("got 7.0\n")
    assert "data loaded" in use(tmp_path).communicate()[0]


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files as Linux does")
def test_a_full_disk_costs_only_the_cache(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    (tmp_path / "small.py").write_text(full + MODULE)
    assert use(tmp_path, PYTHONDONTWRITEBYTECODE=1).communicate()[0].endswith("got 7.0\n")
    assert list(tmp_path.rglob("*.nbc")) == []


def test_a_change_to_a_helper_in_another_file_is_noticed(tmp_path):
    module = MODULE.replace("values[position]", "scaled(values[position])")
    (tmp_path / "small.py").write_text("from steps import scaled" + module)
    for factor in (2, 30):
        steps = f"from rfviz.core.compiled import helper\nFACTOR = {factor}\n"
        (tmp_path / "steps.py").write_text(f"{steps}@helper\ndef scaled(x): return FACTOR * x\n")
        assert use(tmp_path).communicate()[0].endswith(f"got {7.0 * factor}\n")
