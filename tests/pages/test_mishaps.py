"""Failures outside rfviz are explained on the page, and cost no work."""

import os

from rfviz.analysis import memory, stages
from rfviz.assess import umap
from tests.pages.dashboard import Dashboard
from tests.support import analyse, groups


def test_a_crashed_umap_process_is_explained_and_replaced(monkeypatch):
    analysis = analyse(groups()[0], max_k=3)
    analysis.get(stages.clustering)
    monkeypatch.setattr(umap, "_fit", lambda *_: os._exit(1))
    dashboard = Dashboard(analysis).open("Proximity", proximity_view="UMAP")
    assert "UMAP's process ended" in dashboard.text
    assert dashboard.n_charts == 0
    assert dashboard.work.analysis.has(stages.clustering)
    monkeypatch.setattr(umap, "_fit", lambda distances, n_axes, _: distances[:, :n_axes])
    assert dashboard.click("Try again").figure["layout"]["xaxis"]["title"]["text"] == "UMAP 1"


def test_forests_that_would_not_fit_in_memory_are_refused_and_fewer_trees_then_work(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 3_000_000)
    dashboard = Dashboard(analyse(groups()[0], n_trees=5_000, max_k=3))
    dashboard.open("Forest").click("Grow the forests")
    assert "would not fit in memory" in dashboard.text
    dashboard.work.update(n_trees=30)
    dashboard.settle().click("Grow the forests")
    assert dashboard.work.analysis.has(stages.forest)
