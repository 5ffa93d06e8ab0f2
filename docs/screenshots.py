"""Redraw the docs' pictures: `python -m docs.screenshots`. Needs the test extra and Chromium."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, Tab, launch_chromium
from tests.support import customers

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
        tab.click("Groundwater survey")
        picture(tab, "data")
        tab.click("Find clusters")
        picture(tab, "clusters")
        tab.go("Profiles")
        tab.click("One row")
        tab.type("Find a row", "MW-034")
        picture(tab, "one-row")

        customers().to_csv(file := Path(folder) / "simulated_customers.csv", index=False)
        tab.go("Data")
        tab.upload(file)
        tab.set_role("describe", "Spend", "Churn")
        tab.click("Find clusters")
        tab.set_k(3)
        tab.go("Profiles")
        picture(tab, "profiles")


if __name__ == "__main__":
    main()
