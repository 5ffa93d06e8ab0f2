"""Logs, second tables and matrices of counts. All are simulated."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from rfviz import read_table
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.cli import main
from rfviz.errors import InputError
from rfviz.present.command import repeat_words
from rfviz.table.frames import to_frame
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from tests.support import FEW_TREE_FLAGS, analyse, groups, source

BY_CUSTOMER = ReadOptions(one_row_per="Customer ID")


@pytest.fixture(scope="module")
def log():
    rng = np.random.default_rng(0)
    order = np.sort(rng.integers(300, size=900))
    customer = rng.integers(60, size=300)[order]
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=300)[order], "D")
    return pd.DataFrame(
        {
            "Beleg": 5_000 + 3 * order,
            "Customer ID": [f"C{i:02d}" for i in customer],
            "Day": day,
            "Segment": np.take(["home", "trade"], customer % 2),
            "Category": rng.choice(["tea", "cake", "soup"], 900),
            "Quantity": rng.integers(1, 14, 900),
            "Unit price": rng.choice([1.5, 2.25, 9.9], 900),
            "Delivery cost": rng.choice([0, 4.5, 7.5], 300)[order],
        }
    )


def test_a_log_becomes_what_pandas_makes_of_it(log):
    analysis = analyse(log, read=BY_CUSTOMER)
    rolled = to_frame(analysis.get(stages.table)).set_index("Customer ID")
    each = log.assign(
        spend=log["Quantity"] * log["Unit price"], tea=log["Category"] == "tea"
    ).groupby("Customer ID")
    expected = {
        "Days since last": (log["Day"].max() - each["Day"].max()).dt.days,
        "Orders": each["Beleg"].nunique(),
        "Total spend": each["spend"].sum(),
        "Spend per order": each["spend"].sum() / each["Beleg"].nunique(),
        "Total Delivery cost": log.drop_duplicates("Beleg")
        .groupby("Customer ID")["Delivery cost"]
        .sum(),
        "Mean Unit price": each["Unit price"].mean(),
        "Category: tea": 100 * each["tea"].mean(),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(rolled[name], values, rtol=1e-3, err_msg=name)
    assert rolled["Segment"].tolist() == each["Segment"].first().tolist()
    assert analysis.get(stages.selection).named("describe") == ["Days since first", "Segment"]


def test_run_refuses_a_log_until_it_has_either_flag(log, tmp_path, capsys):
    log.to_csv(file := tmp_path / "log.csv", index=False)
    run = ["run", str(file), *FEW_TREE_FLAGS, "--write", "summary.json", "--out"]
    assert main([*run, str(tmp_path / "a")]) != 0
    assert '--one-row-per "Customer ID"' in capsys.readouterr().err
    for n_rows, flags in ((59, ["--one-row-per", "Customer ID"]), (900, ["--no-one-row-per"])):
        out = tmp_path / str(n_rows)
        assert main([*run, str(out), *flags]) == 0
        summary = json.loads((out / "summary.json").read_text())
        assert (summary["rows"], summary["questions"]) == (n_rows, [])
    assert len(read_table(file, one_row_per="Customer ID")) == 59


def test_new_lines_are_rolled_up_as_the_fitted_ones_were_even_after_saving(log):
    analysis = open_project(save_project(analyse(log, read=BY_CUSTOMER)))
    assert "--one-row-per" in repeat_words(analysis)
    lines = log[log["Customer ID"] == "C07"]
    new = analysis.with_new_rows(NewRows(source(lines))).get(stages.assignment)
    np.testing.assert_array_equal(new.filled, analysis.get(stages.features).values[[7]])
    later = lines.assign(Day=lines["Day"] + pd.Timedelta(days=900))
    assert (
        analysis.with_new_rows(NewRows(source(later)))
        .get(stages.new_table)["Days since last"]
        .values
        == 0
    )


def test_lines_without_a_customer_are_left_out_and_counted(log):
    gaps = log.assign(**{"Customer ID": log["Customer ID"].mask(log.index < 5)})
    assert (
        "Left out 5 lines with no Customer ID."
        in analyse(gaps, read=BY_CUSTOMER).get(stages.table).notes
    )


def with_sheet(sheet, **options):
    frame = groups()[0].assign(sample=[f"S-{i:02d}" for i in range(90)])
    return analyse(frame, read=ReadOptions(join=source(sheet, "sheet.csv"), **options))


SHEET = pd.DataFrame({"n": range(1, 91), "tube": [f"s{i}" for i in range(92, 2, -1)]}).assign(
    dose=lambda sheet: sheet["tube"].str[1:].astype(int) / 2, kind="x"
)


def test_a_second_table_joins_by_its_ids_and_says_what_did_not_match():
    analysis = with_sheet(SHEET)
    table = analysis.get(stages.table)
    np.testing.assert_array_equal(
        table["dose"].values, [np.nan] * 3 + [i / 2 for i in range(3, 90)]
    )
    assert table.unmatched == (
        "Not in sheet.csv: S-00, S-01 and S-02.",
        "Only in sheet.csv: s92, s91 and s90.",
    )
    assert not any("S-00" in note for note in analysis.notes())
    assert analysis.get(stages.selection).named("use") == list(groups()[0])
    assert "kind (sheet.csv)" in table.by_name


def test_a_second_table_never_repeats_a_row():
    assert with_sheet(pd.concat([SHEET, SHEET[5:9]])).get(stages.table).n_rows == 90
    with pytest.raises(InputError, match="“s87” in rows 7 and 92, which differ in “dose”"):
        with_sheet(pd.concat([SHEET, SHEET[5:6].assign(dose=1)])).get(stages.table)
    with pytest.raises(InputError, match="No column has the IDs of both"):
        with_sheet(SHEET.drop(columns="tube")).get(stages.table)
    with pytest.raises(InputError, match="“n” matches no IDs"):
        with_sheet(SHEET, join_on="n").get(stages.table)


def test_a_second_table_is_saved_and_can_be_read_otherwise():
    opened = open_project(save_project(with_sheet(SHEET)))
    assert repeat_words(opened)[-2:] == ["--join", "sheet.csv"]
    options = replace(opened.settings.read, kinds={"dose": "text", "v0": "text"})
    table = opened.with_settings(read=options).get(stages.table)
    assert (table["dose"].kind, table["v0"].kind) == ("text", "text")


def study(scale, n_features=1_200):
    """Return 30 samples in two groups, whose depth varies far more than their genes do."""
    rng = np.random.default_rng(0)
    truth = np.arange(30) % 2
    means = np.exp(
        rng.normal(2, 2, n_features) + np.outer(truth, np.arange(n_features) % 25 == 0) * 1.5
    )
    deep = means * np.repeat([1, 6], 15)[:, None]
    values = {
        "counts": rng.poisson(deep),
        "array": (10 * deep + rng.normal(0, 30, deep.shape)).round(1),
        "log2": (np.log2(means + 4) + 3 + rng.normal(0, 0.2, means.shape)).round(3),
    }[scale]
    return pd.DataFrame(values).add_prefix("Gene").rename(index="S{}".format).reset_index(), truth


@pytest.mark.parametrize("scale", ["counts", "array", "log2"])
def test_a_matrix_gets_its_usual_preparation_and_new_rows_the_same(scale):
    frame, truth = study(scale)
    analysis = open_project(save_project(analyse(frame, n_clusters=2)))
    assert analysis.settings.normalise is None
    assert analysis.get(stages.adjustment).normalisation == scale
    assert len(analysis.get(stages.features).names) <= 500
    assert adjusted_rand_score(truth, analysis.get(stages.clustering).labels) == 1
    new = analysis.with_new_rows(NewRows(source(frame[3:4]))).get(stages.assignment)
    np.testing.assert_array_equal(new.filled, analysis.get(stages.features).values[[3]])
    top = analysis.get(stages.markers).table.query("direction == 'higher'")
    assert top.nlargest(10, "separation")["ratio"].median() == pytest.approx(np.exp(1.5), rel=0.35)


def test_a_missing_count_is_filled_as_a_count_at_its_rows_depth():
    frame = study("counts")[0]
    gene = frame.iloc[:, 1::25].sum().idxmax()
    filled = analyse(frame.assign(**{gene: frame[gene].mask(frame.index == 21)})).get(stages.filled)
    assert filled[gene].values[21] % 1 == 0
    assert filled[gene].values[21] == pytest.approx(frame[gene][21], rel=0.5)


def test_nothing_is_normalised_for_being_wide_and_positive():
    rng = np.random.default_rng(0)
    values = rng.lognormal(20, 2, (40, 1)) * rng.lognormal(0, 0.1, (40, 60))
    by_year = analyse(pd.DataFrame(values.round(), columns=range(1960, 2020)))
    unknown = analyse(pd.DataFrame(values.round(1)).add_prefix("the item "))
    for analysis, n_questions in ((by_year, 0), (unknown, 1)):
        assert (analysis.get(stages.field).name, analysis.get(stages.adjustment).notes) == (
            "general",
            (),
        )
        assert len(analysis.get(stages.questions)) == n_questions


def test_an_array_is_turned_without_its_descriptions_and_calls():
    values = study("array", 60)[0].set_index("index").T
    columns = {"Description": [f"a made-up protein {i}" for i in range(60)]}
    columns["Accession"] = [f"Z{i}_at" for i in range(60)]
    for i, name in enumerate(values):
        columns |= {
            str(i + 1): values[name].to_numpy(),
            f"call {i}": np.where(values[name] > 99, "P", "A"),
        }
    assert analyse(pd.DataFrame(columns)).get(stages.table).suggested_transpose
    table = analyse(pd.DataFrame(columns), read=ReadOptions(transpose=True)).get(stages.table)
    assert (table.n_rows, list(table.by_name)[:2]) == (30, ["Sample", "Z0_at"])
