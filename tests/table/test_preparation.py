"""Codes, derived columns, normalisation and QC: fitted once, saved, and repeated on new rows."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest

from rfviz import RFClustering
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.cli import main
from rfviz.errors import InputError
from rfviz.fields.omics.examples import metabolites
from rfviz.present import tables
from rfviz.present.command import command_lines, repeat_words
from rfviz.present.document import Document
from rfviz.present.sections.methods import paragraphs
from rfviz.table.examples import breast_cancer
from rfviz.table.matching import NewRows
from rfviz.table.options import Derived
from tests.support import analyse, groups, source


def table_of(columns, **settings):
    return analyse(pd.DataFrame(columns), **settings).get(stages.table)


def test_codes_are_judged_column_by_column_and_can_be_kept():
    columns = {
        "scale": [1, 2, 3, 4, -1, 2] * 3,
        "long": [0, 3, 7, 10, 99, 5] * 3,
        "ticked": [1, -1, -1] * 6,
        "bipolar": [-2, -1, 0, 1, 2, 0] * 3,
        "down or up": [-2, 0, 2] * 6,
        "children": [0, 1, 2, 3, 9, 1] * 3,
        "depth": [12.5, 30, -999, 8, 21, 17] * 3,
        "celsius": [3.5, 8, -1, 12, 6, 0.5] * 3,
    }
    table = table_of(columns)
    assert [c.name for c in table.columns if c.missing.any()] == ["scale", "long", "depth"]
    assert "-1, 99 and -999" in " ".join(table.notes)
    assert not any(c.missing.any() for c in table_of(columns, keep_codes=True).columns)


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("sum", ["2.3", "2", "4", "<1.5", "", "2"]),
        ("mean", ["1.15", "1", "2", "<0.75", "", "1"]),
        ("ratio", ["0.15", "<0.25", ">4", "", "", ""]),
    ],
)
def test_a_derived_column_carries_missing_values_non_detects_and_units(operation, expected):
    columns = {
        "a (mg/L)": ["0.3", "<0.5", "4", "<0.5", "", "2"],
        "b (µg/L)": ["2000", "2000", "<1000", "<1000", "5", "0"],
    }
    table = table_of(columns, derived=(Derived("c", operation, tuple(columns)),))
    assert table["c"].shown() == expected


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Derived("v0", "sum", ("v1", "v2")), "name of its own"),
        (Derived("t", "sum", ("v1", "kind")), "“kind” is a category"),
        (Derived("t", "ratio", ("v0", "v1", "v2")), "exactly two"),
        (Derived("t", "sum", ("v1", "nothing")), "no column named “nothing”"),
    ],
)
def test_a_derived_column_that_cannot_be_made_is_refused(recipe, message):
    with pytest.raises(InputError, match=message):
        analyse(groups()[0], derived=(recipe,)).get(stages.table)


@pytest.fixture(scope="module")
def urine():
    derived = (Derived("M1 to M2", "ratio", ("M001", "M002")),)
    return analyse(metabolites(), derived=derived, level_by="Batch", n_clusters=3, max_k=3)


def test_quotients_are_those_of_the_plain_definition():
    analysis = analyse(metabolites())
    names = analysis.get(stages.selection).named("use")
    rows = analysis.get(stages.selection).rows
    raw = np.log(metabolites()[names].iloc[rows])
    expected = np.exp(raw.sub((raw - raw.median()).median(axis=1), axis=0))
    assert analysis.get(stages.features).values == pytest.approx(expected.to_numpy(), rel=1e-5)


def test_columns_that_vary_among_the_qc_rows_are_dropped_unless_kept(urine):
    frame = metabolites()
    pools = frame[frame["Sample"].str.startswith("QC")].filter(regex=r"^M\d")
    unsteady = pools.columns[pools.std() / pools.mean() > 0.3].tolist()
    assert unsteady and urine.get(stages.selection).named("ignore") == unsteady
    assert urine.with_settings(max_qc_variation=0).get(stages.selection).named("ignore") == []


def test_a_row_without_a_cluster_says_why(urine):
    rows = pd.read_csv(io.BytesIO(tables.clusters_csv(urine)))
    left_out = rows[rows["cluster"].isna()]
    assert set(left_out["remark"]) == {"left out: a quality-control sample"} and len(left_out) == 12
    assert rows["cluster_name"].nunique() == 3


def test_new_rows_are_prepared_as_the_fitted_ones_were_after_reopening(urine):
    frame = metabolites()
    reopened = open_project(save_project(urine))
    diluted = frame.assign(**frame.filter(regex=r"^M\d") / 8).rename(columns=str.lower).head(30)
    assignment = reopened.with_new_rows(NewRows(source(diluted))).get(stages.assignment)
    n = len(assignment.rows)
    assert assignment.rows.tolist() == urine.get(stages.selection).rows[:n].tolist()
    assert assignment.filled == pytest.approx(urine.get(stages.features).values[:n], rel=1e-4)


def test_the_preparation_is_in_the_methods_and_the_repeat_command(urine, tmp_path, monkeypatch):
    methods = " ".join(paragraphs(Document(urine, "page")).values())
    for words in ("M001 divided by M002", "quotient normalisation", "go with Batch", "QC samples"):
        assert words in methods
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(urine.data.content)
    words = shlex.split(next(iter(command_lines(repeat_words(urine)).values())))
    assert main([*words[1:], "--write", "clusters.csv"]) == 0
    assert (tmp_path / "results" / "clusters.csv").read_bytes() == tables.clusters_csv(urine)


def test_a_batch_that_goes_with_a_class_is_not_levelled_unasked():
    frame = metabolites().assign(Batch=lambda f: f["True subtype"])
    assert not analyse(frame).get(stages.adjustment).levelling.columns


def test_size_is_left_in_the_tumours_and_the_estimator_takes_a_field():
    assert not analyse(breast_cancer()).get(stages.adjustment).notes
    for field, n_left_out in (("general", 0), ("omics", 12)):
        model = RFClustering(3, field=field, n_forests=1, n_estimators=20).fit(metabolites())
        assert (model.labels_ < 0).sum() == n_left_out


def test_qc_is_no_province_and_a_duplicate_is_no_sample():
    frame = groups()[0].drop(columns="kind").set_axis(["Ca", "Mg", "Cl", "SO4", "NO3"], axis=1)
    names = [f"MW-{i}" for i in range(87)] + ["MW-3 DUP", "Trip Blank", "Blank Creek 2"]
    frame = frame.assign(Sample=names, Province=["QC", "ON", "ON"] * 30)
    (odd,) = analyse(frame).get(stages.selection).suspect
    assert odd.rows.tolist() == [87, 88]


def test_a_survey_describes_who_answered_and_how():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(1, 6, (60, 7))).add_prefix("Q")
    frame["Screen size rating"] = rng.integers(1, 6, 60)
    about = {
        "ppage": rng.integers(18, 80, 60),
        "device": ["pc", "phone"] * 30,
        "LOI": rng.random(60),
    }
    analysis = analyse(frame.assign(**about))
    assert analysis.get(stages.selection).named("describe") == list(about)
    assert analysis.get(stages.noun).one == "respondent"
