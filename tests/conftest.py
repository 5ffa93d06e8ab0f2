import os
import threading

import pytest

# Without this, scikit-learn skips one of its estimator checks.
os.environ.setdefault("SCIPY_ARRAY_API", "1")

# These drive the whole product or another program, or run simulations.
SLOW = (
    "browser/",
    "pages/",
    "assess/test_artefacts",
    "assess/test_differences",
    "assess/test_hard_cases",
    "assess/test_verdict",
    "assess/test_handing_over",
    "fields/water/test_awkward_wells",
    "fields/water/test_documents",
    "fields/water/test_status",
    "test_awkward_tables",
    "test_cli",
    "test_compiling",
    "test_dask",
    "test_docs",
    "test_estimators",
    "test_fuzzing",
    "test_new_rows",
    "test_values_come_back",
)


@pytest.fixture
def gate(monkeypatch):
    """Jobs wait until it is set."""
    from tests.gate import Job, held_while  # only now, since the line above must precede SciPy

    opened = threading.Event()
    monkeypatch.setattr(Job, "_listen", held_while(lambda: not opened.is_set()))
    yield opened
    opened.set()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went untested."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("RFVIZ_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The long files first, so that one core compiles each set of kernels and none is left idle."""
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker("slow")
    first = ("tests/test_compiling.py", "tests/browser/test_jobs.py")
    items.sort(key=lambda item: not item.nodeid.startswith(first))
