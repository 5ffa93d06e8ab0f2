"""Waiting times in Chromium, from the click until the new chart is drawn. Needs the test extra.

python -m benchmarks.dashboard SATELLITE_CSV
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from rfviz.table.examples import all_examples
from tests.browser.driving import Server, Tab, launch_chromium


def timed(tab: Tab, what: str, act: Callable[[], None], sign: str) -> None:
    """Print how long it takes until `sign`, which only the finished page has, appears."""
    start = time.perf_counter()
    act()
    tab.main.locator(sign).first.wait_for(state="attached", timeout=20_000)
    print(f"{what}: {time.perf_counter() - start:.1f} s", flush=True)
    tab.settle()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("satellite", type=Path, help="5,000 rows of numbers, and a column label")
    satellite = parser.parse_args().satellite
    with (
        tempfile.TemporaryDirectory() as folder,
        Server([sys.executable, "-m", "rfviz"], folder) as server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        for i, example in enumerate([all_examples()[0], *all_examples()]):
            tab = Tab(browser, server.url)
            tab.click(example.title)
            tab.page.wait_for_timeout(3_000)  # the analyst reads the page
            find = tab.main.get_by_role("button", name="Find clusters")
            timed(tab, example.title if i else "Warming up", find.click, ".js-plotly-plot")
            tab.context.close()

        tab = Tab(browser, server.url)
        tab.upload(satellite)
        tab.set_role("describe", "label")
        tab.click("Find clusters")
        tab.set_k(2)
        for k in range(3, 8):
            step = partial(tab.main.get_by_role("slider").press, "ArrowRight")
            timed(tab, f"k = {k}", step, f".annotation-text:has-text('{k}. ')")
        signs = {
            "Profiles": ".heatmaplayer image",
            "Clusters": ".annotation-text",
            "Proximity": ".heatmaplayer image",
            "Data": "canvas",
        }
        for visit in ("first", "later"):
            for title, sign in signs.items():
                link = tab.page.get_by_test_id("stSidebar").get_by_role("link", name=title)
                on_page = f"[data-testid=stMainBlockContainer]:has(h1:has-text('{title}')) {sign}"
                timed(tab, f"{title}, {visit} visit", link.click, on_page)


if __name__ == "__main__":
    main()
