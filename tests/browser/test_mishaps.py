"""What an analyst sees when the server stops, a project is too large, or a slip could lose work."""

import sys

from rfviz.analysis.project import open_project, save_project
from tests.browser.driving import Server, Tab
from tests.support import analyse, groups

SMALL_PROJECTS = """
from rfviz.analysis.project import archive
from rfviz.cli import main
archive.MAX_BYTES = 1_000
main()
"""


def test_a_refusal_to_save_and_a_restart_are_explained_and_a_saved_analysis_opens(
    browser, command, tmp_path
):
    frame = groups(seed=1)[0]
    frame.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "saved.rfviz").write_bytes(save_project(analyse(frame, n_clusters=4)))
    with Server([sys.executable, "-c", SMALL_PROJECTS], tmp_path) as server:
        tab = Tab(browser, server.url)
        tab.upload(tmp_path / "table.csv")
        tab.click("Find clusters")
        tab.page.get_by_role("button", name="Save analysis").click()
        tab.page.get_by_test_id("stDownloadButtonError").wait_for()
        tab.go("Profiles")
        assert "Use fewer rows, columns or trees" in tab.text
        assert "The 3 clusters differ most in" in tab.text
        assert tab.download("Rows with their clusters").count(b"\n") == 91

    server.command = command
    with server:
        tab.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        tab.go("Clusters")
        assert "rfviz was restarted" in tab.text
        tab.go("Data")
        tab.upload(tmp_path / "saved.rfviz")
        tab.go("Profiles")
        assert "The 4 clusters differ most in" in tab.text
        tab.context.close()


def test_an_emptied_box_changes_nothing_and_a_fifth_file_offers_to_save_the_first(
    browser, server, tmp_path
):
    tab = Tab(browser, server.url)
    for i in range(5):
        groups(seed=i)[0].to_csv(tmp_path / f"table{i}.csv", index=False)
        tab.upload(tmp_path / f"table{i}.csv")
        if i < 4:
            tab.set_role("describe", "v0")
    assert "it must close the one of table0.csv" in tab.text
    saved = open_project(tab.download("Save the analysis of table0.csv"))
    assert (saved.data.name, saved.settings.roles) == ("table0.csv", {"v0": "describe"})
    tab.click("Close it and go on")
    assert "table4.csv has 90 rows" in tab.text

    tab.go("Forest")
    box = tab.page.get_by_role("spinbutton", name="Trees in each")
    box.fill("")
    box.press("Enter")
    tab.settle()
    assert box.input_value() == "200"
    tab.context.close()
