import os
import shutil
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, Tab, launch_chromium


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
    with Server(command, tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


@pytest.fixture
def tab(browser, server):
    opened = Tab(browser, server.url)
    yield opened
    opened.context.close()
    assert opened.outside_requests == []
    assert "Traceback" not in server.log
