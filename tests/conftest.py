import os

import pytest

# Without this, scikit-learn skips one of its estimator checks.
os.environ.setdefault("SCIPY_ARRAY_API", "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went untested."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("RFVIZ_NO_SKIPS"):
        report.outcome = "failed"
    return report
