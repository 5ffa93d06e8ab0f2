"""From a lab's file to samples, sites and analytes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rfviz.fields.water import stages
from rfviz.fields.water.report import Study, caveats
from tests.fields.water.networks import (
    ARSENIC,
    BORON,
    MEDIANS,
    network,
    unmarked,
    wells,
    with_status,
)
from tests.support import analyse

WIDE = network(wells("U", 4) | wells("D", 3), n_rounds=4)
LONG = WIDE.melt(["Well", "Gradient", "Date"], var_name="Analyte", value_name="Concentration")
LONG = LONG.assign(Analyte=LONG["Analyte"].str.removesuffix(" (mg/L)"), Unit="mg/L")


def pivoted(frame):
    analysis = analyse(frame)
    pivot = analysis.get(stages.as_read).suggested_pivot
    return analysis.with_settings(read=replace(analysis.settings.read, pivot=pivot))


def shape(analysis):
    samples = analysis.get(stages.samples)
    return len(samples.rows), samples.n_sites, len(samples.analytes), len(np.unique(samples.days))


@pytest.mark.parametrize("heading", ["Contaminant", "Stoff"])
def test_a_column_of_analytes_is_known_by_its_values(heading):
    assert shape(pivoted(LONG.rename(columns={"Analyte": heading}))) == (28, 7, 8, 4)


def test_a_column_of_standards_is_no_detection_limit():
    frame = LONG.astype({"Concentration": object}).assign(**{"Standard limit": 500})
    frame.loc[0, "Concentration"] = "Not Detected"
    assert pivoted(frame).get(stages.table)["Boron"].shown([0]) == ["ND"]


def test_a_zip_code_is_no_analyte():
    assert shape(pivoted(LONG.assign(**{"Zip Code": 12345}))) == (28, 7, 8, 4)
    assert shape(analyse(WIDE.assign(Permit=12345, Aquifer=np.resize([1, 2], 28)))) == (28, 7, 8, 4)


@pytest.mark.parametrize("has_ids", [False, True])
def test_bottles_filled_minutes_apart_are_one_dated_sample(has_ids):
    frame = LONG.assign(Sample=LONG["Well"] + "/" + LONG["Date"]) if has_ids else LONG.copy()
    frame["Date"] += np.where(frame["Analyte"].isin(["Iron", "Arsenic"]), " 10:20", " 10:00")
    analysis = pivoted(frame)
    assert shape(analysis) == (28, 7, 8, 4)
    assert any("Kept by day" in note for note in analysis.notes())


def test_a_sample_finished_the_next_day_keeps_its_first_day():
    frame = LONG.assign(Sample=LONG["Well"] + "/" + LONG["Date"])
    frame.loc[0, "Date"] = "2020-01-02"
    assert shape(pivoted(frame)) == (28, 7, 8, 4)


def test_two_wells_sampled_in_the_same_minute_are_not_averaged():
    minutes = pd.factorize(LONG["Well"])[0].clip(max=5)
    frame = LONG.assign(Date=LONG["Date"] + [f" 10:0{minute}" for minute in minutes])
    assert shape(pivoted(frame))[:3] == (28, 7, 8)


@pytest.mark.parametrize("names", [list(MEDIANS), [f"Stoff {c}" for c in "abcdefgh"]])
def test_a_labs_sheet_with_samples_in_columns_is_offered_to_be_turned(names):
    sheet = WIDE.set_index(WIDE["Well"] + " " + WIDE["Date"])[list(MEDIANS)].astype(object)
    sheet.iloc[0, 1] = "ND"
    turned = sheet.set_axis(names, axis=1).T.reset_index(names="Parameter")
    assert analyse(turned).get(stages.as_read).suggested_transpose
    assert not analyse(WIDE).get(stages.as_read).suggested_transpose


def test_two_whole_samples_of_one_day_stay_two():
    times = [LONG.assign(Date=LONG["Date"] + time) for time in (" 09:00", " 15:00")]
    assert shape(pivoted(pd.concat(times))) == (56, 7, 8, 8)


@pytest.mark.parametrize(
    "others",
    [
        {"season": "post monsoon 2019"},
        {"Site name": "Plant 2"},
        {"season": np.resize(["post monsoon 2019", "pre monsoon 2020"], 40)},
        {"Class": np.resize(["C2S1"] * 9 + ["C3S1", "C3S2", "C4S1", "C4S2", "C1S1"], 40)},
    ],
)
def test_a_constant_a_season_or_a_class_is_not_the_site(others):
    analysis = analyse(network(wells("U", 40), n_rounds=1)[list(MEDIANS)].assign(**others))
    assert analysis.get(stages.samples).n_sites == 40
    assert "each row counts as a site" in analysis.get(stages.visits).notes[0]


def test_the_site_is_the_column_with_one_row_a_date_and_is_said():
    frame = network(wells("U", 24), n_rounds=2)
    frame.insert(0, "Site", np.repeat(list("ABCDEF"), 8))
    assert "The wells are named by “Well”" in analyse(frame).get(stages.visits).notes[0]


def test_similar_names_are_asked_about_until_they_are_joined_or_kept_apart():
    frame = WIDE.copy()
    frame.loc[0, "Well"] = "U 01"
    analysis = analyse(frame)
    (question,) = caveats.questions(Study(analysis))
    assert "“U 01” / “U1”" in question.question
    for meant, n_sites in (("U1", 7), ("U 01", 8)):
        answered = analysis.with_settings(site_names={"U 01": meant})
        assert answered.get(stages.samples).n_sites == n_sites
        assert not caveats.questions(Study(answered))


def test_samples_with_only_the_main_suite_are_clustered_and_the_rare_analytes_still_count():
    frame = unmarked(
        network(wells("U", 56) | wells("D", 4, {ARSENIC: 50, BORON: 2}), n_rounds=1, spread=0)
    )
    rng = np.random.default_rng(0)
    rare = pd.DataFrame(rng.lognormal(0, 0.1, (25, 40)).round(2)).add_prefix("Pesticide ")
    rare.loc[3, "Pesticide 7"] = 90
    analysis = analyse(frame.join(rare.add_suffix(" (ug/L)")))
    assert len(analysis.get(stages.selection).rows) == 60
    assert with_status(analysis, "check") == {"U4", *wells("D", 4)}
