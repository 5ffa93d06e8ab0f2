import os
import shutil
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, Tab, launch_chromium

GATED = """
from pathlib import Path
from rfviz.assess import umap
from rfviz.cli import main
from tests.gate import Job, held_while
Job._listen = held_while(Path("hold").resolve().exists)
umap._fit_in_worker = lambda distances, n_axes, _: distances[:, :n_axes]  # it would run unasked
main()
"""


@pytest.fixture(scope="session")
def command():
    """CI also runs these tests on the installed wheel, by naming its `rfviz`."""
    installed = os.environ.get("RFVIZ_COMMAND")
    return [installed] if installed else [sys.executable, "-m", "rfviz"]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server(command, tmp_path_factory):
    gated = [sys.executable, "-c", GATED] if len(command) > 1 else command
    with Server(gated, tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


@pytest.fixture
def hold(server):
    """The server's jobs wait for as long as this file exists."""
    yield server.folder / "hold"
    (server.folder / "hold").unlink(missing_ok=True)


@pytest.fixture
def tab(browser, server):
    opened = Tab(browser, server.url)
    yield opened
    opened.context.close()
    assert opened.outside_requests == []
    assert "Traceback" not in server.log
