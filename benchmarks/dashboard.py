"""Waiting times in Chromium, from the click until the new chart is drawn. Needs the test extra.

python -m benchmarks.dashboard SATELLITE_CSV
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from rfviz.table.examples import all_examples
from tests.browser.driving import Server, Tab, launch_chromium

READING_MILLISECONDS = 10_000
# Timed in the page, from the release of the mouse until the frame with the result is painted.
_WATCH = """isDone => {
  const frame = () => new Promise(requestAnimationFrame);
  const has = (selector, words = "") =>
    [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(words));
  window.waited = null;
  new Promise((done) => addEventListener("pointerup", async ({ timeStamp }) => {
    while (!eval(isDone) && performance.now() < timeStamp + 30000) await frame();
    await frame();
    done(performance.now() - timeStamp);
  }, { once: true, capture: true })).then((waited) => (window.waited = waited));
}"""


def seconds(tab: Tab, act: Callable[[], object], is_done: str) -> float:
    """Return how long it takes until `is_done`, in JavaScript, is true of the page."""
    tab.page.evaluate(_WATCH, is_done)
    act()
    waited = tab.page.wait_for_function("window.waited").json_value() / 1_000
    tab.settle()
    return waited


def report(what: str, *times: float) -> None:
    spread = f" ({min(times):.2f} to {max(times):.2f})" * (len(times) > 1)
    print(f"{what}: {statistics.median(times):.2f} s{spread}", flush=True)


def workbench(tab: Tab) -> None:
    def named(number: int) -> str:
        return f"has('.linked .annotation-text', '{number}. ')"

    tab.page.wait_for_timeout(READING_MILLISECONDS)
    umap = tab.main.get_by_role("radio", name="UMAP").click
    report("UMAP", seconds(tab, umap, "has('.linked .xtitle', 'UMAP')"))
    tab.click("MDS")
    tab.set_k(2)
    listed = "has('.st-key-cluster-{}')"
    steps = [(partial(tab.set_k, k), f"{named(k)} && {listed.format(k - 1)}") for k in range(3, 8)]
    report("Another k", *(seconds(tab, *step) for step in steps))

    shown = "!has('[data-picked=\"0\"]') && has('.bins')"
    clicks, outlines, splits = [], [], []
    for number in range(1, 6):
        clicks.append(seconds(tab, partial(tab.click_name, f"{number}. "), shown))
        splits.append(seconds(tab, partial(tab.click, "Split in two"), named(7 + number)))
        tab.click("Clear")
        right = 0.2 + number / 8
        corners = (0.01, 0.01), (right, 0.01), (right, 0.99), (0.01, 0.99)
        outlines.append(seconds(tab, partial(tab.draw_around, *corners), shown))
        tab.click("Clear")
    report("A cluster is clicked", *clicks)
    report("Rows are drawn around", *outlines)
    report("A split", *splits)


def pages(tab: Tab) -> None:
    signs = {
        "Profiles": ".heatmaplayer image",
        "Clusters": ".annotation-text",
        "Proximity": ".heatmaplayer image",
        "Data": "canvas",
    }
    for visit in ("first", "later"):
        for title, sign in signs.items():
            is_done = f"has('h1', '{title}') && has('.stMain {sign}:not([data-stale=true] *)')"
            report(f"{title}, {visit} visit", seconds(tab, partial(tab.go, title), is_done))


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

        def find_clusters(tab: Tab, what: str) -> None:
            tab.page.wait_for_timeout(3_000)  # the analyst reads the page
            report(what, seconds(tab, partial(tab.click, "Find clusters"), "has('[data-picked]')"))

        tab = Tab(browser, server.url)
        tab.upload(satellite)
        find_clusters(tab, "The first map of 5,000 rows")
        workbench(tab)
        pages(tab)
        for example in all_examples():
            tab.context.close()
            tab = Tab(browser, server.url)
            tab.click(example.title)
            find_clusters(tab, example.title)


if __name__ == "__main__":
    main()
