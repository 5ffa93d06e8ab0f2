import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.tables import planted
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.present import files
from rfviz.present.wording.doubts import doubtful_table
from tests.support import analyse


def amounts(sizes=(60, 50, 40), seed=0):
    frame, truth = planted(list(sizes), 4, seed)
    return frame + 40, truth


@pytest.mark.parametrize("factor", [1_000, 10, 0.001, -1_000])
@pytest.mark.parametrize("rows", [[7], [3, 20, 21, 90, 149]])
def test_rows_in_the_wrong_units_are_pointed_out_and_change_no_other_rows_cluster(rows, factor):
    frame, truth = amounts()
    frame.iloc[rows] *= factor
    analysis = analyse(frame)
    assert sorted(analysis.get(stages.outliers)) == rows
    labels = analysis.get(stages.clustering).labels
    assert adjusted_rand_score(np.delete(truth, rows), np.delete(labels, rows)) > 0.97


def test_a_wild_cell_is_named_in_the_file_the_notes_and_the_doubtful_rows():
    frame = amounts()[0]
    frame.loc[7, "v2"] *= 1_000
    frame.loc[::9, "v2"] = np.nan
    analysis = open_project(save_project(analyse(frame)))
    remarks = pd.read_csv(io.BytesIO(files.content("clusters.csv", analysis)))["remark"]
    assert remarks[7] == "far outside the usual range of v2"
    (note,) = analysis.get(stages.cautions).notes
    assert note.startswith("1 row lies far outside the usual range of v2")
    assert "It did not shape the clusters" in note
    assert not any("random" in note for note in analysis.notes())
    doubts, clustering = analysis.get(stages.doubtful_rows), analysis.get(stages.clustering)
    first = doubtful_table(doubts, clustering, np.arange(150), list("abc")).iloc[0]
    assert (first["Row"], first["Why"]) == (7, remarks[7])


def test_a_dropped_digit_and_a_ladder_of_wild_values_are_found():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pulse": rng.integers(62, 90, 300), "spend": rng.uniform(1, 60, 300)})
    frame.loc[3, "pulse"] = 8
    frame.loc[10:13, "spend"] = [450, 1_000, 3_000, 20_000]
    analysis = analyse(frame.round(1))
    assert "usual range of at least one of " in analysis.get(stages.cautions).notes[0]
    found = analysis.get(stages.outliers)
    assert found == {3: "pulse", **dict.fromkeys(range(10, 14), "spend")}


def test_the_published_method_points_them_out_but_fits_every_row():
    frame = amounts()[0]
    frame.iloc[7] *= 1_000
    analysis = analyse(frame, method="published", n_clusters=3)
    assert len(analysis.get(stages.forest).fitted) == 150
    assert analysis.get(stages.cautions).notes[0].endswith("check its values.")


@pytest.mark.parametrize(("n_rows", "n_remote"), [(3_000, 30), (300, 30), (30, 5)])
def test_a_remote_group_is_a_cluster_and_not_outliers(n_rows, n_remote):
    frame = amounts([n_rows, 10])[0].iloc[:n_rows].copy()
    frame.iloc[:n_remote] += 5_000
    analysis = analyse(frame, n_clusters=2)
    assert analysis.get(stages.outliers) == {}
    is_remote = np.arange(n_rows) < n_remote
    assert adjusted_rand_score(is_remote, analysis.get(stages.clustering).labels) == 1


def test_the_long_tails_of_a_wide_table_and_rare_detections_are_no_outliers():
    values = np.random.default_rng(0).lognormal(0, 1.5, (100, 2_000))
    values[4] *= 1_000
    assert list(analyse(pd.DataFrame(values), field="general").get(stages.outliers)) == [4]
    frame = amounts()[0].assign(benzene=[0.0] * 147 + [0.01, 2.0, 900.0])
    assert analyse(frame, roles={"benzene": "use"}).get(stages.outliers) == {}
