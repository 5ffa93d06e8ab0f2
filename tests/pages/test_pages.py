import gc
import json
import threading
import time
import weakref
from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks import planted
from rfviz.analysis import stages
from rfviz.fields.omics.examples import metabolites
from rfviz.present.summary import summarise
from rfviz.present.wording.stability import MEANING, in_words
from rfviz.present.wording.typing import record
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from rfviz.table.source import Source
from rfviz.ui.jobs import Job
from rfviz.ui.navigation import GENERAL_PAGES
from rfviz.ui.visitors import AWAY_SECONDS, KEPT_SECONDS, Visitors
from rfviz.ui.widgets import plain
from rfviz.ui.workspace import Workspace
from tests.pages.dashboard import Dashboard
from tests.support import analyse, groups, source


@pytest.fixture(scope="module")
def finished():
    analysis = analyse(groups(gaps=0.05)[0], max_k=5)
    analysis.get(stages.clustering)
    return analysis


@pytest.mark.parametrize("title", [*(page.title for page in GENERAL_PAGES[1:]), "Sites"])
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


def test_the_missing_values_page_names_a_column_set_aside_for_its_missing_values():
    frame = groups()[0]
    shown = Dashboard(analyse(frame.assign(v1=frame["v1"][:18]))).open("Missing values").text
    assert "All the missing values stay empty: 72 in 1 column not clustered on (v1)." in shown
    assert "v1 (missing in 80% of the rows in use)" in shown


def test_a_lab_export_is_clustered_as_it_is_only_by_choice():
    wide = groups()[0].drop(columns="kind").assign(Well=[f"W{i}" for i in range(90)])
    analysis = analyse(wide.melt("Well", var_name="Analyte", value_name="Result"))
    dashboard = Dashboard(analysis)
    assert "one row per sample" in dashboard.open("Clusters").text
    assert "Find clusters" not in [button.label for button in dashboard.open("Data").app.button]
    assert "450 rows will be" in dashboard.click("Keep the rows as they are").text
    converted = Dashboard(analysis).open("Data").click("Make one row per sample")
    assert "90 rows will be clustered on v0, v1, v2, v3 and v4" in converted.text


def test_the_analyst_chooses_which_of_repeated_results_is_kept():
    wide = groups()[0].drop(columns="kind").assign(Well=[f"W{i}" for i in range(90)])
    long = wide.melt("Well", var_name="Analyte", value_name="Result")
    dashboard = Dashboard(analyse(long)).open("Data")
    repeats = dashboard.app.selectbox("pivot repeats")
    assert repeats.options == ["the mean", "the max", "the first", "the last"]
    repeats.set_value("max")
    dashboard.settle().click("Make one row per sample")
    assert dashboard.work.analysis.settings.read.pivot.repeats == "max"


def test_a_choice_of_several_is_saved_and_can_be_emptied(finished):
    dashboard = Dashboard(finished).open("Data", data_view="Rows", filter_column="kind")
    for chosen, saved in ((["type a"], {"kind": ("type a",)}), ([], {})):
        dashboard.app.multiselect("leave_out kind").set_value(chosen)
        assert dashboard.settle().work.analysis.settings.leave_out == saved
    dashboard.open("Profiles", profiles_view="Typing tool")
    for chosen in (("v1", "v0"), ()):
        dashboard.app.multiselect("typing_columns").set_value(list(chosen))
        assert dashboard.settle().work.analysis.settings.typing_columns == chosen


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
    assert [history.present for history in dashboard.work.earlier] == [finished]


def test_the_report_page_says_that_its_shares_are_weighted():
    frame, truth = groups()
    analysis = analyse(frame.assign(w=truth + 1.5), roles={"w": "describe"}, weight="w", max_k=3)
    analysis.get(stages.forest)
    assert "Shares, medians and means are weighted by w." in Dashboard(analysis).open("Report").text


def test_the_control_is_not_sent_back_the_value_it_has_just_reported(finished):
    dashboard = Dashboard(finished).open("Clusters")
    assert dashboard.k.proto.set_value
    dashboard.k.set_value(4)
    assert not dashboard.settle().k.proto.set_value
    dashboard.work.update(n_clusters=2)
    assert (dashboard.settle().k.proto.set_value, dashboard.k.value) == (True, 2)


def test_another_k_is_drawn_without_regrowing(finished):
    dashboard = Dashboard(finished).open("Clusters")
    dashboard.k.set_value(5)
    assert len(dashboard.settle().figure["layout"]["annotations"]) == 5
    assert dashboard.work.analysis.peek(stages.forest) is finished.get(stages.forest)
    assert dashboard.k.options == ["2", "3★", "4", "5"]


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
    assert dashboard.work.analysis.get(stages.structure).verdict is None


@pytest.mark.parametrize(
    ("title", "key", "view", "n_charts"),
    [
        ("Missing values", "missing_view", "By row", 1),
        ("Missing values", "missing_view", "Pattern", 2),
        ("Missing values", "missing_view", "Filled and observed", 2),
        ("Forest", "forest_view", "Which columns matter", 1),
        ("Forest", "forest_view", "Error", 2),
        ("Clusters", "clusters_view", "Do they hold?", 3),
        ("Clusters", "clusters_view", "Solutions", 1),
        ("Profiles", "profiles_view", "Any column", 1),
        ("Profiles", "profiles_view", "Typing tool", 2),
    ],
)
def test_each_view_draws_its_charts_and_starts_no_check_but_stability(title, key, view, n_charts):
    analysis = analyse(groups(gaps=0.05)[0], max_k=4, n_trees=10)
    analysis.get(stages.forest)
    dashboard = Dashboard(analysis).open(title, **{key: view})
    assert dashboard.n_charts == n_charts
    assert analysis.has(stages.resamples) == (title in ("Clusters", "Profiles"))


def test_the_profiles_page_shows_the_summarys_numbers_and_renames():
    analysis = analyse(groups()[0], max_k=3)
    analysis.get(stages.forest)
    dashboard = Dashboard(analysis).open("Profiles")
    for card in summarise(dashboard.work.analysis).clusters:
        assert f"{card.size_text} · {card.stability_text}" in dashboard.text
        assert record(card.rule) in dashboard.text
    dashboard.app.text_input[1].set_value("Affected")
    dashboard.settle().open("Report")
    assert "--name 2 Affected" in dashboard.app.code[0].value


def test_the_forest_page_says_how_many_rows_a_change_moved(finished):
    dashboard = Dashboard(finished).open("Forest")
    assert "changed cluster" not in dashboard.text
    next(box for box in dashboard.app.number_input if box.label == "Forests").set_value(3)
    assert "none of the" in dashboard.settle().click("Grow the forests").text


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


@pytest.mark.usefixtures("gate")
def test_a_job_stops_on_cancel_on_a_change_of_file_and_when_its_visitor_has_gone(monkeypatch):
    def started(is_watched):
        work = Workspace(analyse(groups()[0]), is_watched=is_watched)
        work.start(stages.forest)
        work.start(stages.forest)  # a double click
        (job,) = work.jobs
        return work, job

    (_, cancelled), (work, replaced) = started(lambda: True), started(lambda: True)
    cancelled.stop()
    work.offer(source(groups()[0], "other.csv"))
    work.try_offer()
    for job in (cancelled, replaced):
        job.thread.join()
    monkeypatch.setattr("rfviz.ui.jobs.ABANDONED_AFTER_SECONDS", 0)
    _, abandoned = started(lambda: False)
    abandoned.thread.join()
    assert [
        (job.stopped, job.analysis.has(stages.forest)) for job in (cancelled, replaced, abandoned)
    ] == [(True, False)] * 3


def test_five_visitors_at_once_each_get_their_own_result():
    analyses = [analyse(groups((20 + i, 30))[0], n_clusters=2) for i in range(5)]
    jobs = [
        Job(analysis, (stages.clustering, stages.umap_2d), lambda: True) for analysis in analyses
    ]
    for i, job in enumerate(jobs):
        job.thread.join()
        assert sorted(job.analysis.peek(stages.clustering).sizes) == [20 + i, 30]
        assert job.analysis.peek(stages.umap_2d).coordinates.shape == (50 + i, 2)


def test_only_its_own_secret_finds_a_workspace_and_an_abandoned_one_is_freed():
    visitors, connected, mine, left = Visitors(), threading.Event(), Workspace(), Workspace()
    connected.set()
    secret = visitors.register(mine, connected.is_set, lambda: None)
    other = visitors.register(left, lambda: False, lambda: None)
    visitors.sweep(time.monotonic() + KEPT_SECONDS + 1)
    assert visitors.reclaim(other) is None
    assert visitors.reclaim("guess") is None
    connected.clear()
    assert visitors.reclaim(secret) is mine
    assert visitors.reclaim(secret) is None


def test_markdown_in_users_text_is_escaped():
    assert plain("**a** $x$ ![x](y)") == r"\*\*a\*\* \$x\$ \!\[x\]\(y\)"


def test_the_present_files_controls_work_while_another_is_refused(finished):
    dashboard = Dashboard(finished)
    dashboard.work.offer(Source("a.csv", b"x"))
    dashboard.open("Data", data_view="Change how it is read")
    assert dashboard.app.error
    dashboard.app.number_input(key="footer_rows").set_value(5)
    assert "table.csv has 85 rows" in dashboard.settle().text
    assert "table.csv has 90 rows" in dashboard.click("Undo the last change").text


def test_a_comparison_with_a_column_says_how_many_rows_it_leaves_out(finished):
    n_missing = finished.column("kind").missing.sum()
    shown = Dashboard(finished).open("Clusters", clusters_view="Do they hold?").text
    assert "kind shaped the clusters, so agreement with it is no evidence" in shown
    assert f"of the {90 - n_missing} rows that have a value" in shown
    assert f"leaves out {n_missing} rows where it is missing" in shown


def test_after_a_merge_the_marked_silhouette_is_that_of_the_merged_clusters(finished):
    merged = finished.with_settings(n_clusters=3).merged([[0, 1]])
    charts = (
        Dashboard(merged)
        .open("Clusters", clusters_view="How many?")
        .expand("scores open")
        .app.get("plotly_chart")
    )
    (spec,) = (chart.proto.spec for chart in charts if "Mean silhouette" in chart.proto.spec)
    curve, own = json.loads(spec)["data"]
    assert (own["x"], own["y"]) == ([2], [pytest.approx(merged.get(stages.silhouettes).mean())])
    assert len(set(curve["marker"]["color"])) == 1


def test_ignoring_a_matched_column_leaves_new_rows_working(finished):
    new = NewRows(source(groups()[0].rename(columns={"v1": "vv1"})))
    dashboard = Dashboard(finished.with_new_rows(new)).open("New rows").click("Accept the guesses")
    assert "Matched by name: “vv1” to “v1”" in dashboard.text
    dashboard.work.update(roles={"v1": "ignore"})
    assert "90 new rows" in dashboard.settle().click("Grow them now").text


def test_an_abandoned_analysis_is_closed_with_its_session_and_not_kept_alive(monkeypatch):
    visitors, sessions, alive = Visitors(), {}, []
    for i in range(10):
        sessions[i] = Workspace(analyse(groups()[0]))
        alive.append(weakref.ref(sessions[i].analysis))
        visitors.register(sessions[i], lambda: False, partial(sessions.pop, i))
    for room, kept in ((10**9, [5, 6, 7, 8, 9]), (0, [9])):
        monkeypatch.setattr("rfviz.ui.visitors.ABANDONED_BYTES", room)
        sessions[9].analysis.get(stages.table)
        visitors.sweep(time.monotonic() + AWAY_SECONDS + 1)
        gc.collect()
        assert [i for i, analysis in enumerate(alive) if analysis()] == list(sessions) == kept


@pytest.mark.parametrize("k", [3, 12])
def test_stability_appears_beside_the_clusters_without_being_asked_for(k):
    analysis = analyse(groups()[0], n_clusters=k)
    analysis.get(stages.forest)
    dashboard = Dashboard(analysis).open("Clusters")
    for i, overlap in enumerate(analysis.peek(stages.stability)):
        assert (
            plain(f"{in_words(overlap)} ({overlap:.2f})")
            in dashboard.app.button(f"cluster-{i}").label
        )
    assert MEANING in dashboard.text


def test_a_garbled_file_is_read_by_picking_the_header_that_looks_right():
    rows = "".join(f"{i * i},{'未检出' if i < 2 else i + 0.5}\n" for i in range(12))
    dashboard = Dashboard()
    dashboard.work.offer(Source("lab.csv", f"氯化物,砷\n{rows}".encode("gbk")))
    assert "encoding" in dashboard.open("Data").text
    dashboard.click(plain("氯化物, 砷 (Simplified Chinese)"))
    assert dashboard.work.analysis.get(stages.table)["砷"].shown()[:3] == ["ND", "ND", "2.5"]


def test_genes_are_turned_into_columns_before_anything_is_clustered():
    genes = groups()[0].drop(columns="kind").head(12).T.add_prefix("sample")
    frame = pd.concat([genes, genes + 1, genes * 2], ignore_index=True).add_prefix("gene", axis=0)
    dashboard = Dashboard(analyse(frame.reset_index(names="gene"))).open("Data")
    assert "Find clusters" not in [button.label for button in dashboard.app.button]
    assert "has 12 rows and 16 columns" in dashboard.click("Make one row per sample").text


def test_new_rows_have_the_reading_controls_of_the_first_file(finished):
    turned = groups()[0].head(6).T.reset_index(names="sample")
    dashboard = Dashboard(finished.with_new_rows(NewRows(source(turned)))).open("New rows")
    assert "The new table lacks" in dashboard.text
    dashboard.app.toggle("new transpose").set_value(True)
    assert "6 new rows" in dashboard.settle().text


def test_the_data_page_says_what_is_clustered_and_undoes_a_default_in_one_click():
    dashboard = Dashboard(analyse(metabolites())).open("Data", data_view="Prepare")
    assert "120 samples will be clustered on 141 measurements" in dashboard.text
    assert "132 samples" in dashboard.click("Use the 12 rows left out").text
    dashboard.app.selectbox("field").set_value("general")
    assert "quotient" not in dashboard.settle().text


def test_a_remedy_is_one_click_under_the_verdict():
    rng = np.random.default_rng(0)
    analysis = analyse(planted.overall_level(planted.clean("general", rng), rng).frame(), max_k=4)
    analysis = analysis.with_settings(n_clusters=analysis.get(stages.suggestion).k)
    dashboard = Dashboard(analysis).open("Clusters")
    assert "differ mostly in overall level" in dashboard.text
    assert "differ mostly" not in dashboard.click("Compare shapes, not levels").text
    assert "The effect of the overall level is now taken out." in dashboard.text
    assert dashboard.work.analysis.settings.n_clusters is None
