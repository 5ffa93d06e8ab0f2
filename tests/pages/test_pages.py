"""The pages, driven without a browser."""

import threading
import time

import pytest
from streamlit.testing.v1 import AppTest

from rfviz.data.options import ReadOptions
from rfviz.data.table import Source
from rfviz.report.summary import summarise
from rfviz.ui import PAGES
from rfviz.ui.jobs import Job
from rfviz.ui.visitors import KEPT_SECONDS, Visitors
from rfviz.ui.widgets import plain
from rfviz.ui.workspace import Workspace
from tests.support import ROOT, analyse, groups, source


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
        self.app.switch_page(PAGES[title].path)
        return self.settle()

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.settle()

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "error", "warning", "subheader")
        parts = [element.value for kind in kinds for element in getattr(self.app.main, kind)]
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
        return len(self.app.get("plotly_chart"))


@pytest.fixture(scope="module")
def finished():
    analysis = analyse(groups(gaps=0.05)[0], max_k=5)
    analysis.get("clustering")
    return analysis


@pytest.mark.parametrize("title", list(PAGES)[1:])
def test_a_page_visited_without_a_table_says_so_and_links_to_data(title):
    dashboard = Dashboard().open(title)
    assert "needs a table" in dashboard.text
    assert dashboard.app.main.get("page_link")[0].proto.label == "Go to Data"


@pytest.mark.parametrize("title", ["Proximity", "Clusters", "Profiles", "New rows", "Report"])
def test_a_change_upstream_leaves_no_result_on_screen(finished, title):
    dashboard = Dashboard(finished).open(title)
    assert "needs forests" not in dashboard.text
    dashboard.work.update(roles={"v0": "ignore"})
    assert "needs forests" in dashboard.settle().text
    assert dashboard.n_charts == 0
    assert not dashboard.app.get("download_button")


@pytest.mark.parametrize(
    "change",
    [
        {"read": ReadOptions(missing_codes=("type c",))},
        {"keep_only": {"kind": ("type a", "type b")}},
        {"leave_out": {"kind": ("type a",)}},
        {"imputer": "median"},
        {"method": "published"},
        {"n_forests": 3},
        {"n_trees": 20},
        {"reference": "uniform"},
        {"guide": "kind"},
        {"max_features": 1},
        {"leaf_size": 3},
        {"seed": 1},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_upstream_choice_clears_the_clusters_and_undoing_it_restores_their_names(change):
    analysis = analyse(groups(gaps=0.05)[0], n_clusters=3, n_trees=10).annotated("names", 0, "Mine")
    dashboard = Dashboard(analysis)
    dashboard.work.update(**change)
    assert "needs forests" in dashboard.open("Profiles").text
    assert "Forest" not in dashboard.sidebar["done"]
    dashboard.work.update(**{name: getattr(analysis.settings, name) for name in change})
    assert dashboard.settle().app.text_input[0].value == "Mine"


def test_the_sidebar_ticks_a_result_only_once_it_was_looked_at(finished):
    dashboard = Dashboard(finished).open("Proximity")
    assert dashboard.sidebar["done"] == ["Data", "Missing values", "Forest", "Proximity"]
    assert dashboard.sidebar["next"] == ["Clusters"]
    assert dashboard.open("Clusters").sidebar["next"] == ["Profiles"]
    assert dashboard.open("Profiles").sidebar["next"] == ["Report"]
    dashboard.work.update(n_clusters=2)
    assert dashboard.open("Clusters").sidebar["next"] == ["Profiles"]


def test_the_missing_values_page_names_a_column_set_aside_for_its_gaps():
    frame = groups()[0]
    shown = Dashboard(analyse(frame.assign(v1=frame["v1"][:18]))).open("Missing values").text
    assert "Nothing is missing in the rows and columns in use." in shown
    assert "v1 (missing in 80% of the rows in use)" in shown


def test_a_lab_export_is_clustered_as_it_is_only_by_choice():
    wide = groups()[0].drop(columns="kind").assign(Well=[f"W{i}" for i in range(90)])
    analysis = analyse(wide.melt("Well", var_name="Analyte", value_name="Result"))
    dashboard = Dashboard(analysis)
    assert "one row per sample" in dashboard.open("Clusters").text
    assert "Find clusters" not in [button.label for button in dashboard.open("Data").app.button]
    assert "use 450 rows" in dashboard.click("Keep the rows as they are").text
    converted = Dashboard(analysis).open("Data").click("Make one row per sample")
    assert "use 90 rows and 5 columns" in converted.text


def test_an_analysis_replaced_by_another_file_can_be_gone_back_to(finished):
    dashboard = Dashboard(named := finished.annotated("names", 0, "Mine"))
    for name in ("wrong.csv", "also wrong.csv"):
        dashboard.work.offer(source(groups((20, 20))[0], name))
        assert f"{name} has 40 rows" in dashboard.open("Data").text
    assert "table.csv has 90 rows" in dashboard.click(plain("Back to table.csv")).text
    assert dashboard.work.analysis is named


def test_a_look_at_two_examples_does_not_push_out_the_analysis_before(finished):
    dashboard = Dashboard(finished).open("Data").click("Palmer penguins").click("Breast cancer")
    assert dashboard.work.analysis.data.name == "breast_cancer.csv"
    assert dashboard.work.previous is finished


def test_the_report_page_says_that_its_shares_are_weighted():
    frame, truth = groups()
    analysis = analyse(frame.assign(w=truth + 1.5), roles={"w": "describe"}, weight="w", max_k=3)
    analysis.get("forest")
    assert "Shares are weighted by w." in Dashboard(analysis).open("Report").text


def test_the_slider_is_not_sent_back_the_value_it_has_just_reported(finished):
    dashboard = Dashboard(finished).open("Clusters")
    assert dashboard.app.select_slider(key="n_clusters").proto.set_value
    dashboard.app.select_slider(key="n_clusters").set_value(4)
    assert not dashboard.settle().app.select_slider(key="n_clusters").proto.set_value
    dashboard.work.update(n_clusters=2)
    slider = dashboard.settle().app.select_slider(key="n_clusters")
    assert (slider.proto.set_value, slider.value) == (True, 2)


def test_the_slider_redraws_without_regrowing(finished):
    dashboard = Dashboard(finished).open("Clusters")
    assert "Suggested: 3." in dashboard.text
    dashboard.app.select_slider(key="n_clusters").set_value(5)
    dashboard.settle()
    assert dashboard.work.analysis.peek("clustering").k == 5
    assert dashboard.work.analysis.peek("forest") is finished.get("forest")
    assert "Suggested: 3." in dashboard.text


def test_moving_between_pages_keeps_every_setting(finished):
    dashboard = Dashboard(finished).open("Forest")
    dashboard.app.number_input(key="n_trees").set_value(35)
    dashboard.settle().app.radio(key="method").set_value("published")
    dashboard.settle().open("Missing values").app.radio(key="imputer").set_value("median")
    dashboard.settle().open("Data").open("Forest").click("Grow the forests")
    assert dashboard.app.number_input(key="n_trees").value == 35
    assert "Published method, 70 trees" in dashboard.sidebar["about"]
    assert "with the median or mode" in dashboard.text


def test_a_guided_forest_shows_its_confusion_table_and_gives_no_verdict():
    dashboard = (
        Dashboard(analyse(groups()[0], guide="kind")).open("Forest").click("Grow the forests")
    )
    dashboard.open("Forest", forest_view="Confusion table")
    assert dashboard.app.dataframe[0].value.to_numpy().trace() == 90
    assert "guided by kind" in dashboard.open("Clusters").text
    assert dashboard.work.analysis.get("structure").verdict is None


@pytest.mark.parametrize(
    ("title", "key", "view", "n_charts"),
    [
        ("Missing values", "missing_view", "By row", 1),
        ("Missing values", "missing_view", "Pattern", 1),
        ("Missing values", "missing_view", "Missing together", 1),
        ("Missing values", "missing_view", "Filled and observed", 2),
        ("Missing values", "missing_view", "Convergence", 1),
        ("Forest", "forest_view", "Enough trees?", 1),
        ("Forest", "forest_view", "Error", 2),
        ("Proximity", "heatmap_measure", "Dissimilarity", 1),
        ("Proximity", "proximity_view", "MDS map", 1),
        ("Clusters", "clusters_view", "Choose the number", 5),
        ("Clusters", "clusters_view", "How they split", 4),
        ("Clusters", "clusters_view", "Do they hold?", 3),
        ("Profiles", "profiles_view", "Any column", 1),
        ("Profiles", "profiles_view", "Compare two", 2),
        ("Profiles", "profiles_view", "One row", 1),
    ],
)
def test_each_view_draws_its_charts_without_starting_a_slow_check(title, key, view, n_charts):
    analysis = analyse(groups(gaps=0.05)[0], max_k=4, n_trees=10)
    analysis.get("forest")
    dashboard = Dashboard(analysis).open(title, **{key: view})
    assert dashboard.n_charts == n_charts
    assert not analysis.has("resamples")


def test_the_profiles_page_shows_the_summarys_numbers_and_renames():
    analysis = analyse(groups()[0], max_k=3)
    analysis.get("forest")
    dashboard = Dashboard(analysis).open("Profiles").click("Check the clusters' stability")
    for card in summarise(dashboard.work.analysis).clusters:
        assert f"{card.size_text} · {card.stability_text}" in dashboard.text
        assert card.rule.record in dashboard.text
    dashboard.app.text_input[1].set_value("Affected")
    dashboard.settle().open("Report")
    assert "--name 2 Affected" in dashboard.app.code[0].value


def test_merging_on_the_page(finished):
    dashboard = Dashboard(finished.with_settings(n_clusters=4)).open(
        "Clusters", clusters_view="Merge"
    )
    dashboard.app.multiselect[0].set_value([0, 3])
    dashboard.settle().click("Merge")
    assert "by asking for 3 clusters directly" in dashboard.text
    assert dashboard.click("Undo all merges").work.analysis.get("clustering").k == 4


def test_other_choices_and_doubtful_rows(finished):
    dashboard = (
        Dashboard(finished)
        .open("Clusters", clusters_view="Other methods")
        .click("Try other choices")
    )
    assert len(dashboard.app.dataframe[0].value) == 5
    dashboard.open("Clusters", clusters_view="Against a known column")
    assert "kind shaped the clusters, so agreement with it is no evidence" in dashboard.text
    assert "Borderline: " in dashboard.open("Clusters", clusters_view="Doubtful rows").text


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (Source("a.csv", b""), "empty"),
        (Source("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(300)), "picture"),
        (source(groups()[0][["v0"]]), "at least 2 columns"),
        (source(groups()[0][:3]), "at least 10 rows"),
        (Source("a.rfviz", b"PK\x03\x04"), "cut short"),
    ],
)
def test_a_bad_file_gets_one_message_and_the_analysis_stays(finished, file, words):
    dashboard = Dashboard(finished)
    dashboard.work.offer(file)
    (error,) = dashboard.open("Data").app.error
    assert words in error.value
    assert dashboard.work.analysis is finished


def test_a_refused_change_is_explained_and_changes_nothing(finished):
    dashboard = Dashboard(finished)
    dashboard.work.update(keep_only={"kind": ("type z",)})
    assert "Nothing was changed" in dashboard.open("Data").text
    assert dashboard.work.analysis is finished


def test_a_job_stops_on_cancel_on_a_change_of_file_and_when_its_visitor_has_gone(monkeypatch):
    def started(is_watched):
        work = Workspace(analyse(groups()[0], n_forests=50, n_trees=2_000), is_watched=is_watched)
        work.start("forest")
        work.start("forest")  # a double click
        (job,) = work.jobs
        return work, job

    (_, cancelled), (work, replaced) = started(lambda: True), started(lambda: True)
    cancelled.stop()
    work.adopt(analyse(groups()[0]))
    for job in (cancelled, replaced):
        job.thread.join()
    monkeypatch.setattr("rfviz.ui.jobs.ABANDONED_AFTER_SECONDS", 0)
    _, abandoned = started(lambda: False)
    abandoned.thread.join()
    assert [
        (job.stopped, job.analysis.has("forest")) for job in (cancelled, replaced, abandoned)
    ] == [(True, False)] * 3


def test_five_visitors_at_once_each_get_their_own_result():
    analyses = [analyse(groups((20 + i, 30))[0], n_clusters=2) for i in range(5)]
    jobs = [Job(analysis, ("clustering", "umap_2d"), lambda: True) for analysis in analyses]
    for i, job in enumerate(jobs):
        job.thread.join()
        assert sorted(job.analysis.peek("clustering").sizes) == [20 + i, 30]
        assert job.analysis.peek("umap_2d").coordinates.shape == (50 + i, 2)


def test_only_its_own_secret_finds_a_workspace_and_an_abandoned_one_is_freed():
    visitors, connected, mine, left = Visitors(), threading.Event(), Workspace(), Workspace()
    connected.set()
    secret = visitors.register(mine, connected.is_set)
    other = visitors.register(left, lambda: False)
    visitors.sweep(time.monotonic() + KEPT_SECONDS + 1)
    assert visitors.reclaim(other) is None
    assert visitors.reclaim("guess") is None
    connected.clear()
    assert visitors.reclaim(secret) is mine
    assert visitors.reclaim(secret) is None


def test_markdown_in_users_text_is_escaped():
    assert plain("**a** $x$ ![x](y)") == r"\*\*a\*\* \$x\$ \!\[x\]\(y\)"
