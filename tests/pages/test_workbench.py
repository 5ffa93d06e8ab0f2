"""Selecting, steering, choosing k and keeping solutions. The browser's tests do the drawing."""

import json

import numpy as np
import pytest

from rfviz.analysis import stages
from rfviz.present.figures.maps import label_offsets
from tests.pages.dashboard import Dashboard
from tests.support import analyse, customers, groups


@pytest.fixture(scope="module")
def grown():
    analysis = analyse(groups(gaps=0.05)[0], max_k=5)
    analysis.get(stages.clustering)
    return analysis


def members(dashboard, *clusters):
    labels = dashboard.work.analysis.get(stages.clustering).labels
    return np.flatnonzero(np.isin(labels, clusters)).tolist()


def test_the_map_has_every_row_and_each_clusters_name(grown):
    figure = Dashboard(grown.annotated("names", 1, "Mine")).open("Clusters").figure
    assert sorted(row for trace in figure["data"] for row in trace["rows"]) == list(range(90))
    assert figure["layout"]["annotations"][1]["text"] == "2. Mine"


def test_names_do_not_cover_each_other_even_when_the_medoids_are_close():
    anchors = 250 + np.random.default_rng(0).normal(0, 8, (8, 2))
    boxes = np.tile([130.0, 40.0], (8, 1))
    centres = anchors + label_offsets(anchors, boxes, anchors, np.array([570, 420]))
    clashes = (abs(centres[:, None] - centres) < boxes).all(axis=2)
    assert clashes.sum() == 8  # each with itself


def test_a_selection_outlasts_a_change_of_picture_page_and_k(grown):
    dashboard = Dashboard(grown).open("Clusters").select(1)
    rows = members(dashboard, 1)
    median = np.nanmedian(grown.column("v0").values[rows])
    assert f"These: median {median:.4g}" in dashboard.click("More columns").text
    assert sorted(dashboard.open("Clusters", clusters_picture="Heatmap").selected) == rows
    dashboard.open("Profiles").work.update(n_clusters=2)
    assert dashboard.open("Proximity", proximity_view="Classical MDS").selected == rows


def test_a_click_on_a_column_colours_the_map_and_another_undoes_it(grown):
    dashboard = Dashboard(grown).open("Clusters").select(0)
    button = dashboard.app.button("button column 0")
    button.click()
    assert dashboard.settle().figure["layout"]["legend"]["title"]["text"] in button.label
    dashboard.app.button("button column 0").click()
    assert "title" not in dashboard.settle().figure["layout"]["legend"]


def test_a_split_shows_its_halves_and_the_control_the_number_that_is_there(grown):
    dashboard = Dashboard(grown.with_k(2)).open("Clusters").select(0).click("Split in two")
    assert dashboard.app.pills("selected").value == [0, 2]
    assert "Cluster 3 was split off from cluster 1" in dashboard.text
    assert (dashboard.k.value, dashboard.k.options[2]) == (-3, "3 edited")
    for chosen, k in ((2, 2), (-3, 3)):
        dashboard.k.set_value(chosen)
        assert dashboard.settle().work.analysis.get(stages.clustering).k == k
    dashboard.k.set_value(4)
    assert {"3 edited", "5 edited"} < set(
        dashboard.settle().select(0).click("Split in two").k.options
    )
    dashboard.work.update(n_clusters=5)
    assert "Your splits belong to the earlier clusters" in dashboard.settle().text


def test_two_clusters_are_compared_merged_renamed_and_split_again(grown):
    dashboard = Dashboard(grown.with_k(4)).open("Clusters").select(0, 3)
    assert "Cluster 4: " in dashboard.text
    rows = members(dashboard, 0, 3)
    assert members(dashboard.click("Merge"), 0) == rows == dashboard.selected
    dashboard.app.text_input[0].set_value("Both")
    assert dashboard.settle().work.analysis.get(stages.names)[0] == "1. Both"
    assert dashboard.click("Split in two").k.value == 4


def test_a_row_is_found_by_its_id_and_an_unknown_one_explains_none(grown):
    dashboard = Dashboard(grown).open("Clusters")
    dashboard.app.text_input("query").set_value("nobody")
    assert "No row in use has “nobody”" in dashboard.settle().text
    dashboard.app.text_input("query").set_value(name := grown.get(stages.row_names)[7])
    assert f"{name} is in “" in dashboard.settle().text
    assert dashboard.selected == [7]


def test_the_doubtful_rows_are_listed_and_marked(grown):
    dashboard = Dashboard(grown.with_k(5)).open("Clusters").click("Doubtful rows")
    listed = dashboard.app.dataframe[0].value["Row"]
    assert sorted(listed) == sorted(grown.get(stages.row_names)[dashboard.selected]) != []


def test_the_shortlist_and_the_tree_give_names_and_stability_and_a_picture_chooses_k():
    grown = analyse(customers(300), n_clusters=3, max_k=8)
    grown.get(stages.forest)
    dashboard = Dashboard(grown).open("Clusters", clusters_view="How many?")
    shortlist = grown.get(stages.suggestion).shortlist
    assert dashboard.n_charts == len(shortlist) + 1 > 2
    boxes = json.loads(dashboard.app.main.get("plotly_chart")[-1].proto.spec)["layout"][
        "annotations"
    ]
    at_three = [box["text"] for box in boxes if box["y"] == 3]
    for box, name, overlap in zip(
        at_three, grown.get(stages.names), grown.get(stages.stability), strict=True
    ):
        assert box.startswith(name)
        assert f"{overlap:.2f}" in box
    dashboard.app.button(f"button k {shortlist[1]}").click()
    assert dashboard.settle().k.value == shortlist[1]


def test_another_seed_is_tried_compared_and_gone_back_from(grown):
    dashboard = Dashboard(grown.with_k(5)).open("Clusters", clusters_view="Solutions")
    dashboard.app.text_input("solution name").set_value("First")
    table = dashboard.click("Try another seed").app.table[0].value
    assert list(table.columns[1:]) == ["First", "On screen"]
    assert table.iloc[-1].tolist() == ["Seed", "0", "1"]
    back = dashboard.click("Return to it").work.analysis
    assert back.peek(stages.forest) is grown.get(stages.forest)
    assert dashboard.click("Remove").work.analysis.solutions == ()
    assert len(dashboard.click("Undo the last change").work.analysis.solutions) == 1


def test_a_range_is_typed_on_the_data_page_and_can_be_emptied(grown):
    dashboard = Dashboard(grown).open("Data", data_view="Rows", filter_column="v0")
    for end, value, saved in (
        (0, 25.0, ("25..",)),
        (1, 30.5, ("25..30.5",)),
        (0, None, ("..30.5",)),
    ):
        dashboard.app.number_input(f"Keep only {end} v0").set_value(value)
        assert dashboard.settle().work.analysis.settings.keep_only == {"v0": saved}


def test_umap_and_the_other_numbers_are_computed_while_the_page_is_read(monkeypatch):
    monkeypatch.setattr("rfviz.ui.waiting.HEAD_START_CELLS", 1_000)
    monkeypatch.setattr(
        "rfviz.assess.umap._fit_in_worker", lambda distances, n, _: distances[:, :n]
    )
    analysis = analyse(groups()[0], max_k=5)
    analysis.get(stages.forest)
    for job in Dashboard(analysis).open("Clusters").work.jobs:
        job.thread.join()
    assert analysis.has(stages.umap_2d)
    assert all(analysis.with_k(k).has(stages.names) for k in range(2, 6))


def test_another_seed_that_gives_the_same_clusters_is_still_compared(grown):
    dashboard = (
        Dashboard(grown).open("Clusters", clusters_view="Solutions").click("Try another seed")
    )
    assert "100% are placed alike" in dashboard.text
