"""What an analyst sees when the server stops, or a project is too large."""

import sys

from tests.browser.driving import Server, Tab
from tests.support import groups

SMALL_PROJECTS = """
from rfviz.project import archive
from rfviz.cli import main
archive.MAX_BYTES = 1_000
main()
"""


def clustered(tab, folder):
    groups(seed=1)[0].to_csv(folder / "table.csv", index=False)
    tab.upload(folder / "table.csv")
    tab.click("Find clusters")
    return tab


def test_after_a_restart_the_tab_says_so_and_the_saved_analysis_opens(browser, command, tmp_path):
    with Server(command, tmp_path) as server:
        tab = clustered(Tab(browser, server.url), tmp_path)
        tab.set_k(4)
        (tmp_path / "saved.rfviz").write_bytes(tab.download("Save analysis"))
    with server:
        tab.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        tab.go("Profiles")
        assert "rfviz was restarted" in tab.text
        tab.go("Data")
        tab.upload(tmp_path / "saved.rfviz")
        tab.go("Profiles")
        assert "The 4 clusters differ most in" in tab.text
        tab.context.close()


def test_a_project_too_large_to_save_is_explained_and_the_work_stays(browser, tmp_path):
    with Server([sys.executable, "-c", SMALL_PROJECTS], tmp_path) as server:
        tab = clustered(Tab(browser, server.url), tmp_path)
        tab.page.get_by_role("button", name="Save analysis").click()
        tab.page.get_by_test_id("stDownloadButtonError").wait_for()
        tab.go("Profiles")
        assert "Use fewer rows, columns or trees" in tab.text
        assert "The 3 clusters differ most in" in tab.text
        assert tab.download("Rows with their clusters").count(b"\n") == 91
        tab.context.close()
