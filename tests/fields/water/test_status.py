"""Which wells are affected, with the background named, marked or proposed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import wells as benchmark
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import open_project, save_project
from rfviz.analysis.rereading import reread
from rfviz.analysis.settings import Settings
from rfviz.errors import InputError
from rfviz.fields.water import stages
from rfviz.fields.water.choices import with_background, with_background_where
from rfviz.fields.water.monitoring.choice import loads
from rfviz.fields.water.monitoring.contrast import beyond_chance
from rfviz.fields.water.report import Study, caveats, findings, grid, tables
from rfviz.table.reading import load
from tests.fields.water.networks import (
    ARSENIC,
    BORON,
    IRON,
    MEDIANS,
    PLUME,
    SULFATE,
    TDS,
    baseline,
    network,
    unmarked,
    wells,
    with_status,
)
from tests.support import FEW_TREES, analyse

SITES = {
    "the plume is the majority": wells("U", 3) | wells("D", 5, PLUME),
    "one clean well above seven": wells("U", 1) | wells("D", 7, PLUME),
    "one clean well above twenty": wells("U", 1) | wells("D", 20, PLUME),
    "reducing water upgradient": wells("U", 2, {IRON: 30, ARSENIC: 5, SULFATE: 0.03})
    | wells("D", 6, {BORON: 15, SULFATE: 4}),
    "two very bad wells": wells("U", 4)
    | wells("D", 3, {BORON: 60, SULFATE: 6})
    | wells("H", 2, dict.fromkeys(MEDIANS, 300)),
}
SMALL_PLUME = network(wells("U", 4) | wells("C", 8) | wells("D", 6, PLUME))
PLUME_WELLS = set(wells("D", 6))


def headline(analysis):
    return findings.headline(Study(analysis))


@pytest.mark.parametrize("site", SITES)
def test_the_marked_wells_are_background_and_the_others_are_judged_against_them(site):
    analysis, clean = analyse(network(SITES[site])), {w for w in SITES[site] if w[0] == "U"}
    assert with_status(analysis, "background") == clean
    assert with_status(analysis, "affected") == set(SITES[site]) - clean
    assert 0.1 < baseline(analysis, BORON).limits.utl < 0.25
    assert "rovisional" not in headline(analysis) and not caveats.questions(Study(analysis))


@pytest.mark.parametrize("site", SITES)
def test_with_nothing_named_no_plume_is_background_and_the_analyst_is_asked(site):
    analysis, clean = (
        analyse(unmarked(network(SITES[site]))),
        {w for w in SITES[site] if w[0] == "U"},
    )
    assert with_status(analysis, "background") == clean
    assert headline(analysis).startswith("Provisionally, ") and "none" not in headline(analysis)
    assert caveats.questions(Study(analysis))[0].flag.startswith("--background-where")


def test_wells_that_agree_with_each_other_are_affected_at_eight_times_one_upgradient_well():
    frame = network(wells("U", 1) | wells("D", 7, {SULFATE: 8}))
    assert with_status(analyse(frame), "affected") == set(wells("D", 7))


def test_with_nothing_named_a_plume_that_the_clusters_set_apart_is_affected():
    assert with_status(analyse(unmarked(SMALL_PLUME), n_clusters=2), "affected") == PLUME_WELLS


def test_without_structure_the_clusters_condemn_nobody():
    sites = analyse(unmarked(SMALL_PLUME), n_clusters=2).get(stages.sites)
    without = replace(sites, has_structure=False)
    assert (sites.count("affected"), without.count("affected")) == (6, 0)
    assert without.count("check") == sites.count("check") + 6


@pytest.mark.parametrize("population", benchmark.POPULATIONS.values())
def test_no_well_of_one_population_is_affected(population):
    analysis = analyse(benchmark.network(1, *population))
    for version in (analysis, analysis.with_settings(background_where={})):
        assert with_status(version, "affected") == set()


def test_noise_within_wells_does_not_pass_for_a_difference_between_them():
    networks = (benchmark.network(seed, 0, 0, 0.8) for seed in range(10))
    assert not any(with_status(analyse(frame, n_trees=5), "affected") for frame in networks)


def test_chance_allows_for_the_number_of_analytes_and_of_sites():
    p = np.ones((10, 20))
    p[0, 0] = 0.001
    assert beyond_chance(p[:, :2]).sum() == 1 and not beyond_chance(p).any()
    p[1, 0], p[2, 1] = 1e-9, 0.001
    assert np.argwhere(beyond_chance(p)).tolist() == [[0, 0], [1, 0]]


def test_it_takes_a_repeat_to_be_affected_and_one_result_to_lose_the_all_clear():
    frame = network(wells("U", 4) | wells("C", 4), spread=0)
    own = frame.index[frame["Well"] == "C1"]
    assert headline(analyse(frame)) == "None of the 8 wells is affected."
    frame.loc[own[-1], BORON] = 30
    assert headline(analyse(frame)) == "1 of the 8 wells needs checking."
    twice_that_day = pd.concat([frame, frame.loc[[own[-1]]].assign(**{BORON: 31})])
    assert with_status(analyse(twice_that_day), "check") == {"C1"}
    frame.loc[own[-2], BORON] = 30
    assert headline(analyse(frame)) == "1 of the 8 wells is affected."
    frame.loc[own, BORON] = [30] * 7 + [0.1] * 3
    assert "earlier, but not lately" in analyse(frame).get(stages.sites).table["reason"].iloc[0]


def test_a_well_sampled_once_takes_two_substances():
    sites = wells("U", 20) | {"D1": PLUME, "D2": {BORON: 60}}
    frame = network(sites, n_rounds=1)
    analysis = analyse(frame.assign(**{"Boron, dissolved (mg/L)": frame[BORON] * 0.9}))
    assert (with_status(analysis, "affected"), with_status(analysis, "check")) == ({"D1"}, {"D2"})


def test_a_ph_counts_either_way():
    frame = network(wells("U", 4) | wells("D", 3), spread=0)
    ph = frame["Well"].map({"D1": 3.5, "D2": 11}).fillna(7) + np.resize([0.1, -0.1, 0], len(frame))
    assert with_status(analyse(frame.assign(pH=ph)), "affected") == {"D1", "D2"}


def test_with_too_few_values_for_a_limit_a_plume_is_still_found_and_nothing_is_over_a_limit():
    analysis = analyse(network(wells("U", 1) | wells("D", 3, PLUME), n_rounds=5))
    assert np.isnan(baseline(analysis, BORON).limits.utl)
    assert with_status(analysis, "affected") == {"D1", "D2", "D3"}
    assert not analysis.get(stages.sites).table["over_background"].any()
    assert "too few for a limit" in grid.grid(Study(analysis)).key


def test_an_analyte_that_background_lacks_is_said_and_hides_no_well():
    frame = network(wells("U", 4) | wells("C", 4) | {"D1": {BORON: 100}}, spread=0)
    frame.loc[frame["Gradient"] == "Upgradient", BORON] = np.nan
    analysis = analyse(frame)
    said = f"no limit, for Boron (up to {frame[BORON].max():g} mg/L)."
    assert said in " ".join(findings.findings(Study(analysis)))
    assert with_status(analysis, "check") == {"D1"}


def test_in_a_varied_survey_twice_the_limit_or_many_analytes_over_it_need_a_check():
    frame = network(wells("U", 200) | wells("C", 3), n_rounds=1, spread=1.5)
    limits = {name: baseline(analyse(frame), name).limits.utl for name in MEDIANS}
    frame.loc[200:, list(MEDIANS)] = list(MEDIANS.values())
    frame.loc[200, ARSENIC] = 2.1 * limits[ARSENIC]
    frame.loc[201, list(MEDIANS)[:4]] = [1.1 * limits[name] for name in list(MEDIANS)[:4]]
    assert with_status(analyse(frame), "check") & {"C1", "C2", "C3"} == {"C1", "C2"}


def test_a_background_that_is_loaded_or_pools_two_plants_is_doubted():
    assert not caveats.doubts(Study(analyse(SMALL_PLUME)))
    loaded = with_background_where(analyse(SMALL_PLUME), {"Well": ("D1", "D2")})
    assert "background's level: Boron (12 wells)" in caveats.doubts(Study(loaded))[0]
    plants = np.where(SMALL_PLUME["Well"].str[1].astype(int) % 2, "North", "South")
    assert "Each “Plant” has" in caveats.doubts(Study(analyse(SMALL_PLUME.assign(Plant=plants))))[0]


def test_the_sheets_that_were_not_read_are_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
        for sheet in ("Inorganics", "Solvents", "Sheet3"):
            SMALL_PLUME.to_excel(book, sheet_name=sheet, index=False)
    analysis = Analysis(load(tmp_path / "lab.xlsx"), Settings(**FEW_TREES))
    assert "Any results on “Solvents” are not judged." in caveats.doubts(Study(analysis))[0]


@pytest.mark.parametrize(
    ("column", "up", "down"),
    [
        ("Position", "up-gradient", "down-gradient"),
        ("Type", "BACKGROUND", "Compliance"),
        ("Lage", "UG", "DG"),
        ("Gradient", "U", "D"),
        ("Background well", "Yes", "No"),
        ("Is upgradient", 1, 0),
        ("Remarks", "Upgradient well", None),
    ],
)
def test_plain_marks_are_used_unasked(column, up, down):
    marks = SMALL_PLUME["Gradient"].map({"Upgradient": up, "Downgradient": down})
    found = analyse(unmarked(SMALL_PLUME).assign(**{column: marks})).get(stages.background_sites)
    assert (found.source, found.sites.tolist()) == ("marked", [True] * 4 + [False] * 14)


@pytest.mark.parametrize(
    ("change", "settings"),
    [
        ({}, {"roles": {"Gradient": "ignore"}}),
        ({}, {"background_where": {}}),
        ({"Gradient": np.resize(["Upgradient", "Downgradient"], 180)}, {}),
        ({"Kind": np.where(SMALL_PLUME["Well"] == "C1", "Background", "Compliance")}, {}),
        ({"Gradient": np.where(SMALL_PLUME["Well"] == "U1", "Not upgradient", "Unknown")}, {}),
    ],
)
def test_marks_that_are_excluded_unclear_or_disputed_are_not_used(change, settings):
    assert (
        analyse(SMALL_PLUME.assign(**change), **settings).get(stages.background_sites).is_proposed
    )


def test_the_clusters_find_a_wrongly_named_well_and_those_that_could_join():
    analysis = with_background_where(
        analyse(SMALL_PLUME, n_clusters=2), {"Well": ("U1", "U2", "U3", "D1")}
    )
    said = " ".join(findings.cluster_check(Study(analysis)))
    assert "with 3 of 4 background wells" in said and "with other water: D1." in said
    assert "C3" in said.partition("could join it")[2] and "D2" not in said
    assert not with_status(analysis, "background") & PLUME_WELLS
    assert "D1" in with_status(analysis, "check") and "None" not in headline(analysis)
    agreeing = " ".join(findings.cluster_check(Study(with_background_where(analysis, None))))
    assert "agree at 10 of those 10" in agreeing


def test_named_wells_survive_other_forests_k_and_roles_and_being_saved():
    named = with_background_where(analyse(unmarked(SMALL_PLUME)), {"Well": ("U1", "C2")})
    changed = open_project(
        save_project(named.with_settings(seed=3, n_clusters=4, roles={IRON: "ignore"}))
    )
    assert "20 samples of 2 wells (U1 and C2), as named" in findings.background(Study(changed))


def test_a_choice_that_no_longer_applies_is_said_to_be_dropped():
    analysis = analyse(unmarked(SMALL_PLUME), n_clusters=2)
    by_cluster, named = (
        with_background(analysis, [0]),
        with_background_where(analysis, {"Well": ("U1",)}),
    )
    assert "as chosen by the analyst" in findings.background(Study(by_cluster))
    for changed in (
        by_cluster.with_settings(n_clusters=3),
        named.with_settings(leave_out={"Well": ("U1",)}),
    ):
        assert findings.background(Study(changed)).endswith("was dropped.")
        assert Study(changed).is_provisional
    as_missing = replace(named.settings.read, column_missing_codes={"Well": ("U1",)})
    again, said = reread(named, as_missing)
    assert again.settings.background_where is None and "background named in Well for “U1”" in said


def test_a_name_that_no_row_has_is_refused():
    with pytest.raises(InputError, match="No row has “U9” in “Well”"):
        with_background_where(analyse(SMALL_PLUME), {"Well": ("U9",)})


def test_a_range_of_dates_limits_the_background():
    analysis = analyse(SMALL_PLUME, background_dates=("2020-04-01", "2021-01-01"))
    assert len(baseline(analysis, BORON).data) == 16
    assert "16 samples from 2020-04-01 up to 2021-01-01" in findings.background(Study(analysis))
    for dates in (("1/2/2020", ""), ("2021-01-01", "2020-01-01")):
        with pytest.raises(InputError, match="background's"):
            analysis.with_settings(background_dates=dates)


def test_a_well_far_over_the_network_in_one_tracer_is_never_proposed():
    fresh = {SULFATE: 0.3, TDS: 0.3, "Chloride (mg/L)": 0.2, "Fluoride (mg/L)": 0.1, BORON: 15}
    analysis = analyse(unmarked(network(wells("A", 3, fresh) | wells("B", 8))))
    assert with_status(analysis, "background").isdisjoint(wells("A", 3))


def test_a_high_detection_limit_is_no_load():
    frame = unmarked(network(wells("A", 5) | wells("B", 3, {SULFATE: 0.5, TDS: 0.5})))
    frame[BORON] = frame[BORON].astype(str).mask(frame["Well"].str.startswith("B"), "<5")
    sites = analyse(frame).get(stages.sites)
    assert sites.samples.site_names[loads(sites.levels).argmin()].startswith("B")


def test_an_earlier_breach_and_an_unclean_blank_are_said():
    frame = SMALL_PLUME.copy()
    frame.loc[frame["Well"].eq("C1").idxmax(), ARSENIC] = 0.05
    frame.loc[len(frame)] = frame.iloc[-1].to_dict() | {"Well": "Field blank", BORON: 3.0}
    study = Study(analyse(frame, thresholds={ARSENIC: 0.01}))
    assert "not in the latest result: Arsenic (1 well)." in " ".join(findings.findings(study))
    assert "Boron (3 mg/L)" in caveats.doubts(study)[-1]
    assert not caveats.doubts(Study(analyse(SMALL_PLUME)))
    assert set(tables.urgent(study).query("Status == 'affected'")["Well"]) == PLUME_WELLS
