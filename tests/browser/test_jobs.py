"""Analysts' jobs on the examples, and attempts to lose or leak their work."""

import io
import re
from pathlib import Path

import pandas as pd
from pptx import Presentation
from sklearn.metrics import adjusted_rand_score

from rfviz.table.examples import breast_cancer
from rfviz.ui.navigation import GENERAL_PAGES
from tests.browser.driving import Tab
from tests.support import HOSTILE, groups


def rows(tab, label="Rows with their clusters"):
    return pd.read_csv(io.BytesIO(tab.download(label)))


def rename(tab, name):
    tab.click("Rename or annotate")
    tab.type("Name", name)
    tab.page.keyboard.press("Escape")


def test_groundwater_two_groups_checked_against_three_named_and_reported(tab, tmp_path):
    tab.click("Groundwater survey")
    tab.click("Find clusters")
    assert "distinct groups" in tab.text
    assert "2★" in tab.text
    tab.set_k(3)
    tab.click_name("1. ")
    tab.click_name("3. ", "Shift")
    tab.click("Merge")
    tab.click("Solutions")
    tab.choose("Compare", "The method's 2 clusters")
    assert "100% are placed alike" in tab.text
    tab.go("Profiles")
    rename(tab, "Background")
    wells = rows(tab)
    assert ((wells["cluster"] == 1) == (wells["True status"] == "background")).all()

    tab.go("Report")
    tab.click("Report (HTML")
    (tmp_path / "report.html").write_bytes(tab.download("No, number them"))
    report = tab.context.new_page()
    report.goto((tmp_path / "report.html").as_uri())
    assert (
        "204 wells (85%) · stable" in report.locator(".card", has_text="1. Background").inner_text()
    )
    assert report.locator(".js-plotly-plot").count() == report.locator(".chart").count() == 2
    assert report.locator(".finding").first.inner_text().startswith("36 of the 240 wells are")


def test_monitoring_wells_get_a_status_and_a_report_that_prints(tab, tmp_path):
    tab.click("Landfill monitoring")
    tab.click("Find clusters")
    tab.go("Sites")
    assert "Provisionally" in tab.text
    for well in ("MW-01", "MW-02"):
        tab.click(well)
    assert "24 samples of 2 wells (MW-01 and MW-02), as named" in tab.text
    headline = re.search(r"\n(\d+ of the 48 wells are affected)", tab.text)[1]
    for view in ("Background", "Clusters and trends", "Map", "Water types"):
        tab.page.get_by_role("radio", name=view).click()
        tab.settle()
        assert tab.n_charts == 1
    tab.go("Report")
    tab.click("Report (HTML")
    assert b"MW-01" in tab.download("Yes, name them")
    (tmp_path / "report.html").write_bytes(tab.download("No, number them"))
    report = tab.context.new_page()
    report.goto((tmp_path / "report.html").as_uri())
    assert report.locator(".finding").first.inner_text().startswith(headline)
    assert "MW-" not in report.inner_text("body")
    assert report.locator(".js-plotly-plot").count() == report.locator(".chart").count()
    assert 4 < len(re.findall(rb"/Type /Page\b", report.pdf(format="A4"))) < 20


def test_a_job_with_the_keyboard_alone(tab):
    def reach(words, key="Enter"):
        for _ in range(80):
            tab.page.keyboard.press("Tab")
            focused = tab.page.evaluate(
                "document.activeElement.ariaLabel || document.activeElement.innerText.slice(0, 60)"
            )
            if words in focused:
                tab.page.keyboard.press(key)
                return tab.settle()
        raise AssertionError(f"Tab never reaches {words}")

    reach("Urine metabolites")
    reach("Find clusters")
    reach("2")  # the first of the numbers of clusters
    for _ in range(2):
        tab.page.keyboard.press("ArrowRight")
    tab.page.keyboard.press("Space")
    tab.settle()
    reach("2. ")
    reach("Split in two")
    assert "5 edited" in tab.text
    reach("Profiles")
    assert "The 5 clusters differ most in" in tab.text
    reach("Report")
    with tab.page.expect_download() as waiting:
        reach("Report (HTML")
    assert "Markers of each cluster" in Path(waiting.value.path()).read_text()


def test_segments_are_chosen_named_lassoed_and_put_in_a_deck(tab):
    tab.click("Palmer penguins")
    tab.click("Find clusters")
    tab.set_k(2)
    tab.go("Profiles")
    rename(tab, "Small birds")
    clustered = rows(tab).dropna(subset="cluster")
    sizes = clustered["cluster"].value_counts()

    tab.go("Clusters")
    tab.draw_around((0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99))
    tab.click("Solutions")
    tab.click("Map")
    selected = rows(tab, re.compile("Download$"))
    assert len(selected) == tab.n_selected

    tab.go("Report")
    leftmost = rows(tab, re.compile(r"download\s*Map")).nsmallest(len(selected), "mds_1").index
    assert sorted(clustered["body_mass_g"].iloc[leftmost]) == sorted(selected["body_mass_g"])
    slides = Presentation(io.BytesIO(tab.download("Slides"))).slides
    assert slides[3].shapes.title.text.startswith("1. Small birds (")
    assert slides[3].shapes[1].text.startswith(f"{sizes[1]} ")


def test_tumours_are_compared_with_the_diagnosis_saved_reopened_and_assigned(
    tab, browser, server, tmp_path
):
    tab.click("Breast cancer")
    tab.click("Find clusters")
    tab.set_k(2)
    tab.click("Do they hold?")
    agreement = float(re.search(r"Agreement (0\.\d+)", tab.text)[1])
    tab.go("Profiles")
    fitted = rows(tab)
    assert agreement == round(adjusted_rand_score(fitted["diagnosis"], fitted["cluster"]), 2) > 0.6
    (tmp_path / "saved.rfviz").write_bytes(tab.download("Save analysis"))

    colleague = Tab(browser, server.url)
    colleague.upload(tmp_path / "saved.rfviz")
    colleague.go("New rows")
    new = breast_cancer()[:30].rename(columns={"mean radius": "mean.radius"})
    new.loc[0, "worst area"] = 500_000
    new.to_csv(tmp_path / "new.csv", index=False)
    colleague.upload(tmp_path / "new.csv")
    assigned = rows(colleague, "New rows with their clusters")
    assert assigned["cluster"][1:].tolist() == fitted["cluster"][1:30].tolist()
    assert "worst area is 500000" in assigned["unusual"][0]
    assert assigned["unusual"][1:].isna().all()
    colleague.context.close()


def test_cancel_restart_and_reload_keep_the_work_and_another_tab_never_sees_it(tab, hold):
    tab.click("Breast cancer")
    tab.go("Forest")
    tab.page.get_by_role("spinbutton", name="Trees in each").fill("300")
    tab.page.keyboard.press("Enter")
    tab.settle()
    tab.page.keyboard.press("Escape")
    hold.touch()
    tab.main.get_by_role("button", name="Grow the forests").dblclick()
    tab.click("Cancel")
    assert "Stopped before it finished" in tab.text
    tab.main.get_by_role("button", name="Try again").click()
    tab.main.get_by_role("button", name="Cancel").wait_for()
    tab.page.reload()
    tab.main.get_by_role("button", name="Cancel").wait_for()
    hold.unlink()
    tab.main.get_by_text("3,000 trees are enough").wait_for()

    other = tab.context.new_page()
    other.goto(tab.page.url)
    other.get_by_text("This page needs a table").wait_for()
    other.wait_for_timeout(1_500)
    assert "breast_cancer" not in other.inner_text("body")


def test_markup_in_a_file_is_shown_as_text_on_every_page(tab, tmp_path):
    frame = groups(gaps=0.05)[0].assign(extra=groups(seed=0)[0]["v0"] ** 2 // 7)
    frame = frame.replace({"type a": HOSTILE[2], "type b": HOSTILE[3], "type c": "www.x.invalid"})
    frame.set_axis(HOSTILE, axis=1).to_csv(tmp_path / "__a__.csv", index=False)
    tab.upload(tmp_path / "__a__.csv")
    assert "__a__.csv has 90 rows" in tab.text
    tab.click("Find clusters")
    for title in [page.title for page in GENERAL_PAGES]:
        tab.go(title)
        assert tab.main.locator("img, .katex, a[href*=invalid]").count() == 0
        assert tab.main.locator(".modebar-btn[data-title*=hare]").count() == 0
        if title == "Forest":
            tab.click("Which columns matter")
            assert set(HOSTILE) <= set(tab.main.locator(".ytick text").all_text_contents())
        if title == "Clusters":
            for step in (lambda: tab.click_name("1. "), lambda: tab.click("How many?")):
                step()
                assert (
                    tab.main.locator("img, .katex, a[href*=invalid], b:text-is('b')").count() == 0
                )
        if title == "Profiles":
            assert all(name in tab.text for name in HOSTILE)


def test_cold_links_and_a_change_of_file_in_the_middle_of_a_run(tab, hold):
    for page in GENERAL_PAGES[1:]:
        tab.visit(Path(page.path).stem)
        assert "This page needs a table" in tab.text
    tab.go("Data")
    tab.click("Breast cancer")
    hold.touch()
    tab.main.get_by_role("button", name="Find clusters").click()
    tab.main.get_by_role("button", name="Cancel").wait_for()
    tab.go("Data")
    tab.click("Load another file")
    tab.click("Groundwater survey")
    hold.unlink()
    tab.go("Clusters")
    assert "This page needs forests" in tab.text
    tab.click("Grow them now")
    assert "204 wells (85%)" in tab.text

    for sign in ("Split in two", "is in “1."):  # first the dot's cluster, and then the dot
        tab.main.locator(".scatterlayer .trace").first.locator(".point").last.click(force=True)
        tab.main.get_by_text(sign).wait_for()
        tab.settle()


def test_hasty_keys_and_clicks_lose_nothing(tab):
    tab.click("Palmer penguins")
    tab.click("Find clusters")
    tab.set_k(2)
    for k in range(3, 9):
        tab.main.get_by_role("radio", name=re.compile(f"^{k}★?$")).first.click()
        tab.page.wait_for_timeout(150)  # about as long as a redraw takes
    tab.settle()
    assert tab.main.locator(".annotation-text").count() == 8

    tab.go("Profiles")
    tab.click("Rename or annotate")
    tab.page.get_by_role("textbox", name="Name").first.fill("Typed and left")
    tab.go("Report")
    tab.page.get_by_role("textbox", name="Title").fill("Typed and downloaded")
    # In one go: Streamlit renews the button on each run, and refuses a click on the old one.
    button = tab.page.locator("button:visible").filter(has_text="Report (HTML")
    with tab.page.expect_download() as waiting:
        button.evaluate("button => { document.activeElement.blur(); button.click(); }")
    report = Path(waiting.value.path()).read_text("utf-8")
    assert "<h1>Typed and downloaded</h1>" in report
    assert "1. Typed and left" in report
    assert report.count('class="card"') == 8

    tab.go("Data")
    tab.click("Load another file")
    tab.page.get_by_role("button", name="Breast cancer").dblclick()
    tab.settle()
    tab.main.get_by_role("button", name="Back to penguins.csv").dblclick()
    tab.settle()
    tab.go("Profiles")
    assert "1. Typed and left" in tab.text


def test_escape_keeps_a_note_and_a_chart_and_the_command_can_be_taken_away(tab):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.click("Palmer penguins")
    tab.click("Find clusters")
    chart = tab.main.locator(".js-plotly-plot").first
    chart.hover()
    for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        with tab.page.expect_download() as waiting:
            chart.get_by_role("button", name=kind).click()
        assert Path(waiting.value.path()).read_bytes().startswith(start)

    tab.go("Profiles")
    tab.click("Rename or annotate")
    tab.page.get_by_role("textbox", name="Note").first.fill("Worth keeping")
    tab.page.keyboard.press("Escape")
    tab.go("Report")
    tab.click("Methods, and the command")
    tab.click("Copy the command")
    copied = tab.page.evaluate("navigator.clipboard.readText()")
    assert copied == tab.main.locator("code").inner_text()
    assert '--note 1 "Worth keeping"' in copied
