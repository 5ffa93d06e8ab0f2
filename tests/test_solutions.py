"""Keeping solutions, comparing them, returning to one, and saving them."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pptx import Presentation

from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.analysis.rereading import without_columns
from rfviz.analysis.settings import SECTIONS
from rfviz.assess.description.columns import explained
from rfviz.errors import InputError
from rfviz.present import solutions
from rfviz.present.deck import deck_pptx
from rfviz.present.report import report_html
from tests.support import analyse, groups, reported


@pytest.fixture(scope="module")
def kept():
    """Three groups, of which the last all left; then two clusters of fewer rows and columns."""
    frame, truth = groups()
    frame["Churn"] = np.where(truth == 2, "Yes", "No")
    first = analyse(frame, n_clusters=3, roles={"Churn": "describe"}).split(0)
    first = first.annotated("names", 1, "Mine").keeping("Fine")
    roles = {"Churn": "describe", "v0": "ignore"}
    second = first.with_k(2).with_settings(seed=3, roles=roles, leave_out={"kind": ("type b",)})
    return second.keeping("Coarse")


def test_the_table_says_how_two_solutions_differ(kept):
    table = solutions.side_by_side(kept.solutions, kept).set_index("")
    in_use = [title for title in table.index if title.endswith("(in use)")]
    assert table.drop(["Sizes", "Stable", "Least stable", *in_use]).T.to_dict("list") == {
        "Clusters": ["4 (edited)", "2"],
        "Explains Churn": ["100% (0% to 100% are “Yes”)"] * 2,
        "Rows": ["90", "60"],
        "Filtered by": ["nothing", "kind"],
        "Columns": ["all 6", "without v0"],
        "Seed": ["0", "3"],
    }
    assert table.loc["Sizes", "Coarse"] == "20 to 40"
    assert solutions.alike(*kept.solutions).counts.sum() == 60


def test_a_column_that_shaped_either_solution_is_no_outcome(kept):
    described = kept.with_settings(roles={"Churn": "describe", "v0": "describe"})
    titles = solutions.side_by_side(kept.solutions, described).iloc[:, 0]
    assert [t for t in titles if t.startswith("Explains") and "in use" not in t] == [
        "Explains Churn"
    ]


def test_what_is_explained_is_the_adjusted_r_squared_of_the_ranks():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 6
    frame = pd.DataFrame({"x": np.exp(labels + rng.normal(0, 2, 300)), "noise": rng.random(300)})
    ranks = frame["x"].rank()
    within = (ranks - ranks.groupby(labels).transform("mean")).pow(2).sum() / (300 - 6)
    assert explained(reported(frame)["x"], labels) == pytest.approx(1 - within / ranks.var())
    assert explained(reported(frame)["noise"], np.arange(300) % 60) < 0.08  # unadjusted, it is 0.2


@pytest.mark.parametrize("reopened", [False, True])
def test_returning_gives_the_same_clusters_and_names_and_keeps_what_was_written_since(
    kept, reopened
):
    analysis = kept.with_report(title="Later").with_settings(thresholds={"v1": 25.0})
    analysis = open_project(save_project(analysis)) if reopened else analysis
    for solution in analysis.solutions:
        back = without_columns(analysis, **solution.choices)[0]
        assert_array_equal(back.get(stages.clustering).labels, solution.members.labels)
        assert back.get(stages.names) == solutions.cluster_names(solution, analysis)
        assert_array_equal(back.get(stages.stability), solution.stability)
        assert back.settings.thresholds == {"v1": 25}
        assert (back.settings.report.title, back.solutions) == ("Later", analysis.solutions)
    assert solutions.cluster_names(analysis.solutions[0], analysis)[1] == "2. Mine"


def test_a_solution_adds_no_copy_of_the_data_to_the_project(kept):
    bare = len(save_project(kept.with_solutions()))
    assert len(save_project(kept)) - bare < 4_000 < bare / 10


def test_a_seventh_solution_and_a_second_of_one_name_are_refused(kept):
    with pytest.raises(InputError, match="“Fine” already"):
        kept.keeping(" Fine ")
    full = kept.keeping("3").keeping("4").keeping("5").keeping("6")
    with pytest.raises(InputError, match="Remove one first"):
        full.keeping("7")


def test_a_project_whose_solution_does_not_fit_together_is_refused(kept):
    short = replace(kept.solutions[0], suggested_names=("One",))
    with pytest.raises(InputError, match="solutions are not valid"):
        open_project(save_project(kept.with_solutions(short)))


def test_the_report_and_the_deck_list_the_other_solutions_only_when_asked(kept):
    assert b"solution considered" not in report_html(kept)
    asked = kept.with_report(sections=tuple(SECTIONS))
    assert b"1 other solution considered" in report_html(asked)
    slides = Presentation(io.BytesIO(deck_pptx(asked))).slides
    (slide,) = (s for s in slides if s.shapes.title.text == "1 other solution considered")
    (table,) = (shape.table for shape in slide.shapes if shape.has_table)
    assert [cell.text for cell in table.rows[0].cells] == ["", "As reported", "Fine"]


def test_the_tree_names_each_level_as_choosing_it_would():
    analysis = analyse(groups()[0], n_clusters=3, max_k=5).annotated("names", 2, "Mine")
    for k, level in analysis.get(stages.levels).items():
        assert level.names == analysis.with_k(k).get(stages.names)
        assert_array_equal(level.labels, analysis.with_k(k).get(stages.clustering).labels)


def test_the_columns_in_use_that_a_split_brings_out_are_named():
    frame, truth = groups()
    analysis = analyse(frame.drop(columns="kind"), n_clusters=3)
    finer = analysis.as_solution("Three")
    coarser = analysis.merged(
        [analysis.get(stages.clustering).labels[[truth.argmax(), truth.argmin()]].tolist()]
    )
    table = solutions.side_by_side([coarser.as_solution("Two"), finer], analysis).set_index("")
    changed = table[table.index.str.endswith("(in use)")].map(lambda cell: int(cell.split("%")[0]))
    assert len(changed) == 2
    assert (changed["Three"] - changed["Two"] > 30).all()
