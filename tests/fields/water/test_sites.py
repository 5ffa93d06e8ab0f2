"""Sites, water types and the next quarter, on the simulated landfill."""

import json

import numpy as np
import pandas as pd
import pytest

from rfviz.analysis.project import open_project, save_project
from rfviz.cli import main
from rfviz.fields.water import stages
from rfviz.fields.water.choices import with_background
from rfviz.fields.water.examples import monitoring
from rfviz.fields.water.figures.piper import diamond
from rfviz.fields.water.report import Study, findings
from rfviz.table.matching import NewRows
from tests.support import FEW_TREE_FLAGS, analyse, source

ROUNDS = monitoring(n_rounds=14)
FITTED, NEXT = ROUNDS[ROUNDS["Date"] < "2025"], ROUNDS[ROUNDS["Date"] == ROUNDS["Date"].max()]


def reached(rows, visits_ago=0):
    """By the leachate."""
    latest = rows.groupby("Well").nth(-1 - visits_ago).set_index("Well")
    return set(latest.index[latest["Cl (mg/L)"].astype(float) > 120])


CLEAN = sorted(set(FITTED["Well"]) - reached(ROUNDS))


@pytest.fixture(scope="module")
def landfill():
    return analyse(FITTED, n_clusters=2, max_k=4)


def statuses(analysis):
    return analysis.get(stages.sites).table.set_index("site")["status"]


def test_the_affected_wells_are_those_that_the_leachate_has_reached(landfill):
    found = statuses(landfill)
    assert set(found.index[found == "affected"]) == reached(FITTED, 1)
    assert set(found[list(reached(FITTED) - reached(FITTED, 1))]) <= {"check"}
    assert (found[CLEAN] == "check").mean() < 0.2
    assert findings.headline(Study(landfill)).startswith(
        f"Provisionally, {len(reached(FITTED, 1))} of"
    )


def test_background_is_proposed_even_if_most_wells_are_affected():
    mostly = FITTED[~FITTED["Well"].isin(CLEAN[3:]) & (FITTED["Date"] > "2023-06")]
    found = statuses(analyse(mostly, n_clusters=2))
    assert set(found.index[found == "affected"]) == reached(mostly, 1)


def test_every_result_counts_and_what_is_unknown_is_said():
    frame = FITTED.assign(**{"LNAPL (mm)": np.nan, "Benzene (µg/L)": np.nan})
    last = frame[frame["Date"] == frame["Date"].max()].set_index("Well")
    extra = pd.DataFrame(
        [
            {"Well": "BH-1", "Date": "2024-01-01", "LNAPL (mm)": 120},
            {"Well": "BH-2", "Date": "2024-01-01", "pH": 7.2},
            {"Well": CLEAN[0], "Date": "2024-12-01", "Benzene (µg/L)": 30},
            {**last.loc[CLEAN[1]], "Well": CLEAN[1], "Date": "2024-12-01", "Fe (mg/L)": 9},
        ]
    )
    analysis = analyse(pd.concat([frame, extra]), n_clusters=2, thresholds={"Benzene (µg/L)": 5})
    found = statuses(analysis)
    assert found.index[0] == "BH-1"
    assert found[["BH-1", "BH-2", *CLEAN[:2]]].tolist() == [
        "affected",
        "not enough data",
        "check",
        "check",
    ]


def test_a_background_over_a_standard_is_said_and_a_chosen_one_is_saved(landfill):
    chosen = with_background(landfill, [0]).with_settings(thresholds={"SO4 (mg/L)": 45})
    own = FITTED["SO4 (mg/L)"].astype(float)[chosen.get(stages.clustering).labels == 0]
    sentences = " ".join(findings.findings(Study(open_project(save_project(chosen)))))
    assert f"SO4 in {(own > 45).mean():.0%} of its samples" in sentences
    assert "as chosen by the analyst" in sentences


def test_trends_are_found_in_the_plume_and_hardly_elsewhere(landfill):
    trends = landfill.get(stages.trends)
    assert trends.query("site in @CLEAN")["trend"].isin(["rising", "falling"]).mean() < 0.02
    assert (
        trends.query("site not in @CLEAN and analyte == 'Cl (mg/L)'")["trend"].eq("rising").sum()
        > 3
    )


def test_water_types_and_charge_balance_mind_the_units():
    sample = {
        "Ca (mg/L)": 60.12,
        "Mg (µg/L)": 12152,
        "Na (meq/L)": 1,
        "Cl": 35.45,
        "SO4": 0.0,
        "NO3-N (mg/L)": 14.01,
        "Alkalinity (mg/L as CaCO3)": 150.1,
    }
    frame = pd.DataFrame([sample] * 12).mul(np.linspace(1, 2, 12), axis=0)
    frame.loc[11, "Cl"] *= 9
    types = Study(analyse(frame, field="water")).water_types
    assert types.table["type"].tolist() == ["Ca-HCO3"] * 11 + ["Ca-Cl"]
    assert types.table.loc[0, ["charge_balance", "Ca", "HCO3"]].tolist() == [0, 60, 75]
    assert types.doubtful.index.tolist() == [11]


def test_the_diamonds_corners_are_the_four_pure_waters():
    x, y = diamond(np.array([0, 1, 0, 1]), np.array([0, 1, 1, 0]))  # CaHCO3, NaCl, CaCl, NaHCO3
    assert (x.argmin(), x.argmax(), y.argmax(), y.argmin()) == (0, 1, 2, 3)


def test_the_ions_shares_are_clustered_on_and_made_for_new_rows(landfill):
    shares = open_project(save_project(landfill.with_settings(ion_shares=True)))
    assert all(name.endswith(" share") for name in shares.get(stages.selection).named("use"))
    assignment = shares.with_new_rows(NewRows(source(FITTED.head(30)))).get(stages.assignment)
    assert assignment.filled == pytest.approx(shares.get(stages.features).values[:30])


def test_the_command_writes_the_tables_and_follows_the_next_quarter(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FITTED.to_csv("a.csv", index=False)
    (tmp_path / "limits.csv").write_text("Analyte,Limit,Unit\nArsenic,10,ug/L\n")
    files = ["sites.csv", "background.csv", "trends.csv", "sites.geojson", "analysis.rfviz"]
    flags = ["--k", "2", "--background", "1", "--standards", "limits.csv", "--write", *files]
    assert main(["run", "a.csv", "--out", "a", *FEW_TREE_FLAGS, *flags]) == 0
    assert list(pd.read_csv("a/background.csv"))[:7] == [
        "analyte",
        "unit",
        "n",
        "detected",
        "method",
        "utl",
        "upl",
    ]
    feature = json.loads((tmp_path / "a/sites.geojson").read_text())["features"][0]
    well = FITTED[FITTED["Well"] == feature["properties"]["site"]].iloc[0]
    assert feature["geometry"]["coordinates"] == [well["Longitude"], well["Latitude"]]

    spellings = {
        "Cl (mg/L)": "Cl -",
        "Na (mg/L)": "sodium",
        "pH": "P.H",
        "Ca (mg/L)": "Ca2+",
        "K (mg/L)": "Kalium",
    }
    NEXT.rename(columns=spellings).assign(Well=NEXT["Well"].str.replace("-0", " ")).to_csv(
        "b.csv", index=False
    )
    assign = ["assign", "a/analysis.rfviz", "b.csv", "--out", "b"]
    assert main(assign) == 2
    assert "unmatched: K (mg/L)." in capsys.readouterr().err
    assert main([*assign, "--match", "K (mg/L)", "Kalium", "--match", "pH", "Kalium"]) == 2
    assert "cannot be both" in capsys.readouterr().err
    assert main([*assign, "--match", "K (mg/L)", "Kalium"]) == 0
    moves, over = pd.read_csv("b/moves.csv"), pd.read_csv("b/exceedances.csv")
    assert (
        len(moves) == 48
        and set(moves["site"][moves["moved"]]) == reached(NEXT) - reached(FITTED) != set()
    )
    arsenic = pd.to_numeric(NEXT["As (mg/L)"], errors="coerce")
    assert over["which_limit"].eq("standard").sum() == (arsenic > 0.01).sum()
