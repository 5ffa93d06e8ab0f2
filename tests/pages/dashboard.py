"""The pages, driven without a browser."""

import json

from streamlit.testing.v1 import AppTest

from rfviz.ui.navigation import page_named
from rfviz.ui.workspace import Workspace
from tests.support import ROOT


class Dashboard:
    def __init__(self, analysis=None):
        self.work = Workspace(analysis)
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        self.app.session_state["workspace"] = self.work

    def settle(self):
        self.app.run()
        while self.app.get("progress"):
            for job in self.work.jobs:
                job.thread.join()
            self.app.run()
        assert not self.app.exception
        return self

    def open(self, title, **view):
        self.work.view.update({key.replace("_", " "): value for key, value in view.items()})
        self.app.switch_page(page_named(title).path)
        return self.settle()

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.settle()

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "error", "warning", "subheader")
        parts = [element.value for kind in kinds for element in getattr(self.app.main, kind)]
        parts += [element.proto.body for element in self.app.main.get("html")[1:]]
        return "\n".join(parts).replace("\\", "").replace("\u2060", "")

    @property
    def sidebar(self):
        links = [link.proto for link in self.app.sidebar.get("page_link")]
        return {
            "done": [link.label for link in links if "check:" in link.icon],
            "next": [link.label.split(" :")[0] for link in links if "[next]" in link.label],
            "about": self.app.sidebar.caption[0].value.replace("\\", ""),
        }

    @property
    def n_charts(self):
        return len(self.app.main.get("plotly_chart"))

    @property
    def k(self):
        return self.app.segmented_control("n_clusters")

    def _linked(self, part):
        sent = (
            json.loads(component.proto.json) for component in self.app.main.get("bidi_component")
        )
        return next(data[part] for data in sent if part in data)

    @property
    def figure(self):
        return json.loads(self._linked("figure"))

    @property
    def selected(self):
        return self._linked("picked")

    def select(self, *clusters):
        self.app.pills("selected").set_value(list(clusters))
        return self.settle()

    def expand(self, key):
        self.app.session_state[key] = True
        return self.settle()
