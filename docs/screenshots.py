"""Redraw the docs' pictures: `python -m docs.screenshots`. Needs the test extra and Chromium."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, Tab, launch_chromium
from tests.support import customers, survey

IMAGES = Path(__file__).parent / "images"


def picture(tab: Tab, name: str) -> None:
    tab.page.mouse.move(1360, 760)
    tab.page.wait_for_timeout(1_000)
    tab.page.screenshot(path=IMAGES / f"{name}.png")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server([sys.executable, "-m", "rfviz"], folder) as server,
        sync_playwright() as playwright,
    ):
        tab = Tab(launch_chromium(playwright), server.url)
        tab.click("Palmer penguins")
        tab.click("Find clusters")
        tab.click_name("1. ")
        picture(tab, "workbench")
        tab.click("How many?")
        picture(tab, "how_many")
        tab.set_k(2)
        tab.click("Map")
        tab.click_name("1. ")
        tab.click("Split in two")
        tab.click("Solutions")
        picture(tab, "solutions")

        tab.go("Data")
        tab.click("Load another file")
        tab.click("Landfill monitoring")
        picture(tab, "data")
        tab.click("Find clusters")
        picture(tab, "clusters")
        tab.go("Sites")
        picture(tab, "sites")

        tab.go("Data")
        tab.click("Load another file")
        tab.click("Urine metabolites")
        tab.click("Find clusters")
        tab.go("Profiles")
        tab.main.locator(".js-plotly-plot").first.scroll_into_view_if_needed()
        picture(tab, "markers")

        customers().to_csv(file := Path(folder) / "simulated_customers.csv", index=False)
        tab.go("Data")
        tab.upload(file)
        tab.set_role("describe", "Spend")
        tab.click("Find clusters")
        tab.set_k(3)
        tab.go("Profiles")
        picture(tab, "profiles")
        tab.click("Typing tool")
        picture(tab, "typing")

        survey().to_csv(file := Path(folder) / "simulated_survey.csv", index=False)
        tab.go("Data")
        tab.upload(file)
        tab.click("Close it and go on")  # only four analyses stay open
        tab.click("Find clusters")
        tab.set_k(3)
        tab.go("Profiles")
        tab.click("Differences")
        picture(tab, "differences")


if __name__ == "__main__":
    main()
