"""Tables that break similar tools, from the file to the download."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

from rfviz.analysis import stages
from rfviz.core.forest import proximity
from rfviz.errors import InputError
from rfviz.present.summary import summarise
from rfviz.present.tables import clustered_rows, filled_rows, to_csv
from rfviz.present.wording.method import clustering_notes
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.source import Source
from tests.support import HOSTILE, analyse, groups

every_method = pytest.mark.parametrize("method", ["refined", "published"])


def downloaded(analysis):
    return pd.read_csv(
        io.BytesIO(to_csv(clustered_rows(analysis))), dtype=str, keep_default_na=False
    )


@every_method
def test_mixed_columns_with_gaps_give_the_planted_groups(method):
    frame, truth = groups(gaps=0.1)
    clustering = analyse(frame, n_clusters=3, method=method).get(stages.clustering)
    assert adjusted_rand_score(truth, clustering.labels) > 0.95
    assert_array_equal(clustering.labels[clustering.medoids], [0, 1, 2])
    assert_array_equal(clustering.probabilities.argmax(axis=1), clustering.labels)


def test_hundreds_of_levels_can_be_used_and_an_id_is_left_out_with_its_reason():
    frame, truth = groups((500, 400))
    frame["town"] = [f"town {i}" for i in np.random.default_rng(0).integers(250, size=900)]
    frame["customer"] = [f"C-{i}" for i in range(900)]
    frame.loc[:20, "town"] = None
    analysis = analyse(frame, n_clusters=2, roles={"town": "use"})
    assert analysis.get(stages.suggested_roles)["town"].reason.words == "a place"
    selection = analysis.get(stages.selection)
    assert (selection.roles["town"], selection.roles["customer"]) == ("use", "id")
    assert selection.reasons["customer"].words in selection.notes[-1]
    assert adjusted_rand_score(truth, analysis.get(stages.clustering).labels) > 0.95


def test_empty_and_constant_columns_are_named_left_out_and_exported():
    analysis = analyse(groups()[0].assign(nothing=np.nan, always="same"), n_clusters=3)
    assert list(downloaded(analysis).columns[-6:-3]) == ["nothing", "always", "cluster"]
    assert not {"nothing", "always"} & set(analysis.get(stages.shaping).names)
    assert any("nothing (" in note and "always (" in note for note in analysis.notes())


def test_nearly_empty_rows_are_left_out_counted_and_exported():
    frame = groups()[0]
    frame.iloc[10:45, 1:] = np.nan
    analysis = analyse(frame, n_clusters=3)
    rows = downloaded(analysis)
    assert np.flatnonzero(rows["cluster"] == "").tolist() == list(range(10, 45))
    assert len(rows) == len(filled_rows(analysis)) == 90
    assert summarise(analysis).finding[1].startswith("55 of the 90 rows were divided")
    assert any("35 rows with almost no values" in note for note in analysis.notes())
    assert len(analysis.with_settings(keep_sparse_rows=True).get(stages.selection).rows) == 90


def test_visits_without_chemistry_are_left_out_of_a_table_that_is_sparse_throughout():
    frame = groups(n_columns=6)[0]
    frame.iloc[:50, 4:] = np.nan  # the lab's four columns
    frame.iloc[50:, :4] = np.nan  # one or two field readings
    frame.iloc[50:70, 4] = frame.iloc[70:, 5:] = np.nan
    frame.iloc[0, 5] = 20.5
    selection = analyse(frame).get(stages.selection)
    assert selection.rows.tolist() == list(range(50))
    assert selection.reasons["v5"].words == "missing in 98% of the rows in use"


def test_a_column_that_would_be_mostly_filled_in_is_described_unless_the_analyst_wants_it():
    frame = groups()[0]
    frame.loc[20:, "v0"] = frame.loc[40:, "v1"] = np.nan
    analysis = analyse(frame, n_clusters=3)
    assert analysis.get(stages.selection).named("describe") == ["v0"]
    assert any("v0 (missing in 78% of the rows in use)" in note for note in analysis.notes())
    assert "v0" in analysis.get(stages.profiles).effects.index
    assert "v0" in analysis.with_settings(roles={"v0": "use"}).get(stages.shaping).names


def test_columns_stay_where_each_row_has_only_a_part_of_them():
    frame = groups((100, 100), n_columns=20, gaps=0.7)[0]
    assert len(analyse(frame).get(stages.selection).named("use")) == 20


def test_a_filter_that_leaves_only_empty_rows_is_refused_for_its_columns():
    frame = groups()[0].assign(site=["a"] * 20 + ["b"] * 70)
    frame.iloc[:20, :-1] = np.nan
    analysis = analyse(frame, keep_only={"site": ("a",)}, roles={"site": "describe"})
    with pytest.raises(InputError, match="at least 2 columns"):
        analysis.get(stages.forest)


def test_rows_are_filtered_by_a_column_whatever_the_case():
    frame, truth = groups()
    analysis = analyse(frame, leave_out={"kind": ("TYPE C",)}, n_clusters=2)
    assert_array_equal(downloaded(analysis)["cluster"] == "", truth == 2)
    assert "Left out 20 rows where kind is TYPE C." in analysis.notes()
    only = analyse(frame, keep_only={"kind": ("type b",)}).get(stages.selection)
    assert_array_equal(only.rows, np.flatnonzero(truth == 1))
    with pytest.raises(InputError, match="No row has “type z” in “kind”"):
        analyse(frame, keep_only={"kind": ("type z",)}).get(stages.selection)


def test_an_ordered_category_is_split_in_its_order():
    order = ("type b", "type a", "type c")
    given = analyse(groups()[0], read=ReadOptions(level_orders={"kind": order})).get(
        stages.features
    )
    assert given.variables[-1].levels == order
    assert given.n_levels[-1] == 0


@every_method
@pytest.mark.parametrize("k", [2, 5, 11])
def test_identical_rows_share_a_label_and_no_cluster_is_empty(method, k):
    frame = pd.concat([groups((6, 6), gaps=0.05)[0]] * 4)
    analysis = analyse(frame, n_clusters=k, method=method)
    labels = analysis.get(stages.clustering).labels.reshape(4, 12)
    assert (labels == labels[0]).all()
    assert set(labels[0]) == set(range(k))
    assert len(analysis.get(stages.mds).coordinates) == 48


@every_method
@pytest.mark.parametrize(
    ("frame", "k", "message"),
    [
        (pd.concat([groups()[0][:4]] * 5), 6, "4 distinct rows are too few for 6 clusters"),
        (groups()[0][["v0"]].assign(always=1), 2, "at least 2 columns .* only “v0” is in use"),
        (groups()[0][:7], 2, "at least 10 rows, and there are only 7"),
    ],
)
def test_too_little_to_cluster_says_what_is_needed(method, frame, k, message):
    with pytest.raises(InputError, match=message):
        analyse(frame, n_clusters=k, method=method).get(stages.clustering)


@every_method
def test_a_cluster_of_one_row_is_called_an_outlier(method):
    clustering = analyse(groups((6, 6))[0], n_clusters=9, method=method).get(stages.clustering)
    assert 1 in clustering.sizes
    assert "outlier" in clustering_notes(clustering)[-1]
    assert np.isfinite(clustering.confidence).all()


def test_no_input_column_is_overwritten_or_reordered():
    frame = groups()[0]
    frame.columns = ["zinc", "cluster", "zinc", "Confidence", "cluster_input", "arsenic"]
    rows = downloaded(analyse(frame, n_clusters=3))
    assert len(set(rows.columns)) == 10
    assert list(rows.columns[-4:]) == ["cluster", "confidence", "cluster_name", "remark"]
    assert_array_equal(rows.iloc[:, :6], frame.astype(str))


def test_formulas_are_exported_as_text_and_negative_numbers_as_numbers():
    cells = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =A1", "-1.5", "-1,5", "-3e-4", "-", "a=b"]
    lines = pd.read_csv(io.BytesIO(to_csv(pd.DataFrame({"=x": cells, "n": -1.5}))), dtype=str)
    assert list(lines.columns) == ["'=x", "n"]
    assert lines["'=x"].tolist() == [f"'{cell}" for cell in cells[:5]] + cells[5:]
    assert set(lines["n"]) == {"-1.5"}


def test_quotes_separators_and_line_breaks_survive_the_export(monkeypatch):
    monkeypatch.setattr("rfviz.present.csv_text.CELLS_PER_BLOCK", 5)
    monkeypatch.setattr("rfviz.present.csv_text.LEAST_BLOCK_ROWS", 1)
    frame = pd.DataFrame({'a,"b"': ['x"y', "1,5", "a\nb", "µ;", None], "n": [1, None, 3, 4.5, 5]})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(to_csv(frame))), frame)


def test_markup_in_names_and_cells_is_exported_as_written():
    frame = groups()[0].assign(note=[HOSTILE[i % 5] for i in range(90)])
    frame = frame.rename(columns=dict(zip(frame.columns, HOSTILE[:5], strict=False)))
    rows = downloaded(analyse(frame, n_clusters=3))
    assert_array_equal(rows.columns[:7], frame.columns)
    assert_array_equal(rows["note"], frame["note"])


@every_method
@pytest.mark.parametrize("imputer", ["missforest", "proximity"])
def test_infinite_huge_and_barely_different_numbers_do_not_crash(method, imputer):
    frame, truth = groups(gaps=0.05)
    frame.loc[:3, "v0"] = [np.inf, -np.inf, 1e308, -1e308]
    frame["v1"] *= 1e300
    frame["v2"] = 1.7e12 + (frame["v2"] * 100).round()
    roles = dict.fromkeys(["v0", "v1", "v2"], "use")
    analysis = analyse(frame, n_clusters=3, method=method, imputer=imputer, roles=roles)
    assert adjusted_rand_score(truth, analysis.get(stages.clustering).labels) > 0.9
    assert len(set(analysis.get(stages.features).values[:4, 0])) == 4
    assert np.isfinite(analysis.get(stages.accuracy)["v1"].error)
    assert analysis.get(stages.profiles).traits[0]


@every_method
def test_a_long_table_never_builds_a_matrix_of_all_its_rows(method, monkeypatch):
    monkeypatch.setattr("rfviz.core.forest.growing.MAX_FITTED_ROWS", 300)
    sizes, shares_met = [], proximity._shares_met

    def recording(few, many):
        sizes.append(len(many))
        return shares_met(few, many)

    monkeypatch.setattr(proximity, "_shares_met", recording)
    frame, truth = groups((2500, 1000, 500))
    analysis = analyse(frame, n_clusters=3, method=method)
    for stage in (stages.profiles, stages.heatmap, stages.mds, stages.scan):
        analysis.get(stage)
    assert max(sizes) <= 600
    assert adjusted_rand_score(truth, analysis.get(stages.clustering).labels) > 0.98
    assert any("a random 300 of the 4,000 rows" in note for note in analysis.notes())


@pytest.mark.parametrize("name", ["Arsenic （mg/L）", "Arsenic［mg/L］"])
def test_a_unit_in_full_width_brackets_is_read(name):
    table = read(Source("wells.csv", f"Well,{name}\nA,0.5\nB,20 µg/L\nC,0.7\n".encode()))
    assert table[name].unit == "mg/L"
    assert_array_equal(table[name].values, [0.5, 0.02, 0.7])
