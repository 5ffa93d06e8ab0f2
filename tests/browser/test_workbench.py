"""What only a browser can do on the workbench: draw, turn, save a picture, and present."""

import re
from pathlib import Path

import pytest


@pytest.fixture
def penguins(tab):
    tab.click("Palmer penguins")
    tab.click("Find clusters")
    return tab


def saved(tab, kind="SVG"):
    chart = tab.main.locator(".js-plotly-plot").last
    chart.hover(position={"x": 5, "y": 5})
    with tab.page.expect_download() as waiting:
        chart.get_by_role("button", name=kind).click()
    return waiting.value.suggested_filename, Path(waiting.value.path()).read_text("utf-8")


def test_a_block_of_the_heatmap_is_selected_shown_on_the_map_and_split_off(penguins):
    tab = penguins
    tab.set_k(2)
    tab.click("Heatmap")
    tab.draw_around((0.002, 0.002), (0.33, 0.33))
    n_rows = tab.n_selected
    assert f"{n_rows} rows selected. All are in cluster 1." in tab.text
    tab.go("Proximity")
    tab.click("MDS")
    assert tab.n_selected == n_rows
    assert tab.main.locator(".point[style*='opacity: 1;']").count() >= n_rows > 100
    tab.click("Split off")
    tab.go("Clusters")
    assert "3 edited" in tab.text


def test_a_level_of_the_tree_is_clicked_and_presenting_leaves_the_map_working(penguins):
    tab = penguins
    tab.click("How many?")
    level = tab.main.locator(".barlayer .point").nth(3)
    level.scroll_into_view_if_needed()
    level.click(force=True)
    tab.settle()
    tab.click("Map")
    tab.main.get_by_text("Present", exact=True).click()
    tab.settle()
    assert tab.main.locator(".annotation-text").count() == 5
    tab.set_k(4)
    tab.click_name("4. ")
    assert "These: " in tab.text
    assert not any(words in tab.text for words in ("Split in two", "Each dot is a row", "Next:"))
    assert not tab.page.get_by_test_id("stSidebar").is_visible()


def test_a_saved_chart_has_its_own_name_its_whole_legend_and_the_angle_on_screen(penguins):
    tab = penguins
    tab.set_k(10)
    tab.go("Proximity")
    name, picture = saved(tab)
    assert name == "penguins_heatmap.svg"
    assert len(re.findall('class="legendtext"', picture)) == 10
    assert not re.search(r'class="scrollbar"[^>]* height="[1-9]', picture)

    tab.click("MDS")
    tab.main.get_by_text("3-D").click()
    tab.settle()
    before = saved(tab)[1]
    box = tab.main.locator("[data-picked]").bounding_box()
    tab.page.mouse.move(box["x"] + 60, box["y"] + 100)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 260, box["y"] + 120, steps=5)
    tab.page.mouse.up()
    tab.settle()
    pictures = (re.search(r"data:image/png[^\"]+", svg)[0] for svg in (before, saved(tab)[1]))
    assert len(set(pictures)) == 2


def test_enter_adds_only_the_column_that_is_highlighted(tab):
    tab.click("Palmer penguins")
    tab.click("Set the role of several columns")
    tab.page.get_by_role("combobox", name="And for these columns").click()
    tab.page.keyboard.type("bill")
    tab.page.get_by_role("option", name="Bill depth mm").wait_for()
    tab.page.keyboard.press("Enter")
    tab.settle()
    tab.page.get_by_role("button", name="ignore", exact=True).click()
    tab.settle()
    assert "× 5 columns" in tab.page.get_by_test_id("stSidebar").inner_text()  # of 6


def test_the_view_stays_while_another_seed_is_grown_and_checked(penguins, hold):
    tab = penguins
    tab.click("Solutions")
    hold.touch()
    tab.main.get_by_role("button", name="Try another seed").click()
    tab.main.get_by_role("button", name="Cancel").wait_for()
    hold.unlink()
    tab.settle()
    assert "are placed alike" in tab.text
