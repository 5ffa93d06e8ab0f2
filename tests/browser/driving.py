"""A dashboard in its own process, and a Chromium tab that uses it as a person would."""

import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support import ROOT, free_port

PATIENCE_SECONDS = 30  # Streamlit never answers a click in a fragment that has since gone
_BUSY = """() => !document.querySelector('[data-test-script-state=notRunning]')
    || !!document.querySelector('[data-testid=stProgress], [data-testid=stSkeleton]')"""


def launch_chromium(playwright):
    flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


class Server:
    def __init__(self, command, folder):
        self.command, self.folder, self.port = command, Path(folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        flags = ["--server.port", str(self.port), "--server.headless", "true"]
        found = {} if len(self.command) == 1 else {"PYTHONPATH": str(ROOT)}
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, *flags],
                cwd=self.folder,
                env=os.environ | found,
                stdout=log,
                stderr=log,
            )
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)
        self.__exit__()
        raise TimeoutError(self.log)

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()


class Tab:
    def __init__(self, browser, url, scheme="light"):
        self.context = browser.new_context(
            viewport={"width": 1366, "height": 768}, color_scheme=scheme
        )
        self.context.set_default_timeout(120_000)
        self.url, self.outside_requests = url, []
        self.context.route(lambda address: not address.startswith((url, "file:")), self._refuse)
        self.page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")
        self._answer_due = 0
        self.page.on("websocket", self._follow)
        self.visit("")

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def _follow(self, connection):
        """Note when a click awaits the server, as the page looks idle until it answers."""
        connection.on("framesent", self._sent)
        connection.on("framereceived", self._received)

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._answer_due = time.monotonic() + PATIENCE_SECONDS

    def _received(self, frame):
        if ForwardMsg.FromString(frame).HasField("new_session"):  # which starts every run
            self._answer_due = 0

    def visit(self, path):
        self.page.goto(f"{self.url}/{path}")
        self.page.wait_for_selector("h1")
        self.settle()

    def settle(self):
        calm, deadline = 0, time.monotonic() + 600
        while calm < 6:
            assert time.monotonic() < deadline
            is_busy = self.page.evaluate(_BUSY) or time.monotonic() < self._answer_due
            calm = 0 if is_busy else calm + 1
            self.page.wait_for_timeout(100)
        assert self.page.get_by_test_id("stException").count() == 0

    def click(self, label):
        self.page.locator("button:visible, summary:visible").filter(has_text=label).first.click()
        self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        self.main.get_by_role("heading", name=title, exact=True).wait_for()
        self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def type(self, label, words):
        box = self.page.get_by_role("textbox", name=label).first
        box.fill(words)
        box.press("Enter")
        self.settle()

    def upload(self, path):
        if self.main.get_by_role("button", name="Load another file").count():
            self.click("Load another file")
        self.page.locator("input[type=file]").first.set_input_files(path)
        self.page.wait_for_timeout(1_000)
        self.settle()

    def download(self, label):
        with self.page.expect_download() as waiting:
            self.page.locator("button:visible").filter(has_text=label).first.click()
        return Path(waiting.value.path()).read_bytes()

    def set_role(self, role, *columns):
        self.click("Set the role of several columns")
        for column in columns:
            self.choose("And for these columns", column)
        self.page.get_by_role("button", name=role, exact=True).click()
        self.settle()
        self.page.keyboard.press("Escape")

    def set_k(self, k):
        self.main.get_by_role("radio", name=re.compile(f"^{k}★?$")).first.click()
        self.settle()

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    @property
    def n_charts(self):
        return self.main.locator(".js-plotly-plot").count()

    def draw_around(self, *corners):
        """Drag the mouse through these points, as shares of the picture's width and height."""
        box = self.main.locator(".linked .nsewdrag").first.bounding_box()
        for i, (x, y) in enumerate(corners):
            self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
            if i == 0:
                self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def click_name(self, start, *modifiers):
        """Click a cluster's name on the map."""
        self.main.locator(".linked .annotation-text-g", has_text=start).click(modifiers=modifiers)
        self.settle()

    @property
    def n_selected(self):
        return int(self.main.locator("[data-picked]").get_attribute("data-picked"))
