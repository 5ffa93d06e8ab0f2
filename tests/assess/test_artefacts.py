"""Artefacts planted over a real grouping, in simulated tables of each field."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import planted
from benchmarks.artefacts import agreement, analysis_of
from rfviz.analysis import stages
from rfviz.present.report import report_html
from rfviz.present.summary import summarise
from rfviz.present.wording import drivers as driver_words
from rfviz.present.wording import verdict as verdict_words
from tests.support import FEW_TREES, analyse

BY_DEFAULT = [
    (planted.serial_numbers, "general"),
    (planted.place_codes, "general"),
    (planted.place_codes, "water"),
    (planted.derived_classes, "general"),
    (planted.refusal_codes, "survey"),
    (planted.qc_rows, "water"),
    (planted.qc_rows, "omics"),
    (planted.overall_level, "omics"),
    (planted.batches, "omics"),
]
BY_REMEDY = [
    (planted.overall_level, "general"),
    (planted.near_copies, "water"),
    (planted.batches, "general"),
    (planted.dates, "water"),
    (planted.row_order, "omics"),
    (planted.sites, "general"),
    (planted.same_box, "survey"),
    (planted.repeated_rows, "general"),
]


def planted_in(field, plant=lambda study, _: study):
    rng = np.random.default_rng(5)
    study = plant(planted.clean(field, rng), rng)
    return analysis_of(study, 0, **FEW_TREES), study.truth


@pytest.mark.parametrize("field", planted.ALL)
def test_a_clean_table_has_its_field_and_no_driver(field):
    analysis, truth = planted_in(field)
    drivers = analysis.get(stages.drivers)
    assert (analysis.get(stages.field).name, drivers) == (field, ())
    assert agreement(analysis, truth) > 0.8


@pytest.mark.parametrize(("plant", "field"), BY_DEFAULT)
def test_the_defaults_see_through_what_the_table_gives_away(plant, field):
    analysis, truth = planted_in(field, plant)
    selection = analysis.get(stages.selection)
    assert agreement(analysis, truth) > 0.8
    assert (
        len(selection.named("use"))
        == planted.clean(field, np.random.default_rng(5)).scores.shape[1]
    )
    assert selection.rows.tolist() == np.flatnonzero(truth >= 0).tolist()


@pytest.mark.parametrize(("plant", "field"), BY_REMEDY)
def test_otherwise_the_driver_is_named_and_its_remedy_works(plant, field):
    analysis, truth = planted_in(field, plant)
    (driver,) = [d for d in analysis.get(stages.drivers) if d.kind == planted.ARTEFACTS[plant][1]]
    assert agreement(analysis, truth) < 0.85
    assert agreement(analysis.with_remedy(driver), truth) > 0.85


def test_a_driver_is_in_the_summary_and_opens_the_report():
    analysis, _ = planted_in("water", planted.dates)
    (driver,) = summarise(analysis).as_json()["drivers"]
    assert driver["kind"] == "date"
    assert driver["sentence"] in report_html(analysis).decode().split("<table>")[0]


def wells(n_affected, seed):
    """Twenty samples of each of twenty-four wells, each well much like itself."""
    rng = np.random.default_rng(seed)
    well = np.repeat(np.arange(24), 20)
    logs = rng.normal(0, 0.4, (24, 6))[well] + rng.normal(0, 0.05, (480, 6))
    logs += 3 * (well < n_affected)[:, None] * [1, 1, 1, 0, -1, 0]
    frame = pd.DataFrame(
        np.exp(3 + logs).round(2), columns=[f"{ion} (mg/L)" for ion in planted.IONS[:6]]
    )
    return frame.assign(Well=[f"MW-{i}" for i in well])


@pytest.mark.parametrize("seed", range(3))
def test_wells_of_one_population_are_no_groups_however_often_they_are_sampled(seed):
    analysis = analyse(wells(0, seed))
    assert analysis.get(stages.verdict).verdict != "groups"
    assert "24 wells" in verdict_words.evidence(analysis.get(stages.verdict))
    by_rows = analysis.with_settings(site="", roles={"Well": "describe"})
    assert by_rows.get(stages.structure).verdict == "groups"


def test_real_groups_of_wells_are_found_and_resampled_well_by_well():
    analysis = analyse(wells(10, 0), max_k=3)
    assert (analysis.get(stages.verdict).verdict, analysis.get(stages.suggestion).k) == (
        "groups",
        2,
    )
    assert analysis.get(stages.drivers) == ()
    for resample in analysis.get(stages.resamples):
        assert set(np.bincount(resample.rows // 20)) == {0, 20}


def test_a_category_and_its_yes_or_no_summary_are_one_fact_even_if_a_third_column_follows():
    rng = np.random.default_rng(0)
    event = rng.choice(["none", "none", "mild", "fatal"], 240)
    frame = pd.DataFrame(rng.normal(size=(240, 6)).round(2)).add_prefix("x")
    frame = frame.assign(event=event, any_event=event != "none", alive=event != "fatal")
    analysis = analyse(frame, n_clusters=3)
    (driver,) = analysis.get(stages.drivers)
    assert "one fact that 2 columns repeat" in driver_words.sentence(
        driver, analysis.get(stages.labels)
    )
    assert driver_words.remedy(driver) == "Cluster without them"
