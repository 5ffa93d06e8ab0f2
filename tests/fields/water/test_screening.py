"""What is set aside before limits and trends, and which results are over a limit."""

import io

import numpy as np
import pandas as pd
import pytest

from rfviz.fields.water import stages
from rfviz.fields.water.report import Study, caveats, files, tables
from rfviz.present.report import report_html
from tests.fields.water.networks import (
    ARSENIC,
    BORON,
    SULFATE,
    baseline,
    network,
    wells,
    with_status,
)
from tests.support import analyse

CLEAN = network(wells("U", 4) | wells("D", 2), n_rounds=16, spread=0)
ROUND = pd.factorize(CLEAN["Date"])[0]


def trend(analysis, well, analyte):
    return analysis.get(stages.trends).set_index(["site", "analyte"])["trend"][well, analyte]


@pytest.mark.parametrize(("lately", "limit"), [("<0.001", "<0.001"), (None, "0.003")])
def test_an_old_detection_limit_is_not_the_limit_of_background(lately, limit):
    cells = np.where(
        ROUND < 4, "<0.01", lately or CLEAN[ARSENIC].round(3).clip(upper=0.003).astype(str)
    )
    analysis = analyse(CLEAN.assign(**{ARSENIC: cells}))
    assert tables.limit_text(baseline(analysis, ARSENIC)) == limit
    assert "detection limit: 16 of Arsenic (<0.01)." in caveats.set_aside(Study(analysis))[0]


def test_a_wild_value_is_set_aside_and_named():
    frame = CLEAN.copy()
    frame.loc[2, BORON] = 95
    analysis = analyse(frame)
    assert baseline(analysis, BORON).limits.utl < 0.2
    assert "Boron 95 at U1 on 2020-07-01" in caveats.set_aside(Study(analysis))[0]


@pytest.mark.parametrize(
    ("slipped", "factor", "n_set_aside"),
    [(ROUND >= 8, 1e-3, 48), (ROUND == 5, 1e3, 6), (ROUND == 15, 1e3, 6), (ROUND < 2, 1e3, 12)],
)
def test_a_jump_of_units_is_a_doubt_and_neither_a_trend_nor_a_plume(slipped, factor, n_set_aside):
    analysis = analyse(CLEAN.assign(**{BORON: CLEAN[BORON] * np.where(slipped, factor, 1)}))
    (doubt,) = caveats.unit_doubts(Study(analysis))
    assert doubt.startswith("Boron") and f"Meanwhile {n_set_aside} results" in doubt
    assert {trend(analysis, well, BORON) for well in set(CLEAN["Well"])} == {"none"}
    assert with_status(analysis, "affected") == set()
    assert np.ptp(np.log10(baseline(analysis, BORON).data.values)) < 1


def test_a_thousandfold_fall_of_a_detection_limit_is_no_jump_of_units():
    cells = np.where(ROUND < 8, "<10", "<0.02")
    cells[CLEAN.index[CLEAN["Well"] == "D1"][7]] = "79"
    assert not caveats.unit_doubts(Study(analyse(CLEAN.assign(**{ARSENIC: cells}))))


def test_a_thousandfold_rise_at_half_of_the_wells_is_a_plume():
    frame = network(wells("U", 4) | wells("D", 4), spread=0)
    frame.loc[(frame["Gradient"] == "Downgradient") & (frame["Date"] > "2021"), BORON] *= 1_000
    analysis = analyse(frame)
    assert not caveats.unit_doubts(Study(analysis))
    assert with_status(analysis, "affected") == set(wells("D", 4))


def test_a_rise_in_eight_rounds_is_found_among_many_series():
    frame = network(wells("U", 14) | wells("D", 1), n_rounds=8)
    frame.loc[frame["Well"] == "D1", ARSENIC] = 0.002 * 1.5 ** np.arange(8)
    assert trend(analyse(frame), "D1", ARSENIC) == "rising"


def test_high_limits_erase_no_series_and_what_cannot_be_tested_is_not_without_a_trend():
    frame = CLEAN.astype({ARSENIC: object})
    frame.loc[frame["Well"] == "D1", ARSENIC] = ["<0.1"] * 4 + list(np.arange(1, 13) / 1_000)
    frame.loc[frame["Well"] == "D2", ARSENIC] = ["<0.005"] * 8 + ["<0.001"] * 7 + [0.002]
    analysis = analyse(frame)
    assert [trend(analysis, well, ARSENIC) for well in ("D1", "D2")] == ["rising", "not testable"]


def test_over_background_means_over_the_limit_that_is_shown():
    frame = CLEAN.copy()
    frame[SULFATE] = np.resize([30, 31, 29, 30, 32, 300, 31, 30, 890, 29, 30, 31, 33], len(frame))
    frame.loc[frame["Well"] == "D1", SULFATE] = 800
    frame.loc[frame["Well"] == "D2", SULFATE] = 900
    analysis = analyse(frame)
    assert baseline(analysis, SULFATE).limits.utl == 890
    over = pd.read_csv(io.BytesIO(files.content("exceedances.csv", Study(analysis))))
    assert (over["value"] > over["limit"]).all() and set(over["which_limit"]) == {"background UTL"}
    assert set(over["site"][over["analyte"] == SULFATE]) == {"D2"}


def test_a_limit_has_its_sign_only_if_it_is_a_non_detects():
    frame = CLEAN.assign(**{BORON: "<20000", SULFATE: ["<5"] * 64 + [6] * 32, ARSENIC: "<1"})
    frame.loc[:1, ARSENIC] = ["2", "3"]
    table = tables.background_in_words(Study(analyse(frame))).set_index("Analyte")
    assert table.loc[BORON, ["UTL", "UPL"]].tolist() == ["<20,000", "<20,000"]
    assert table.loc[ARSENIC, ["UTL", "UPL"]].tolist() == ["3", "<1"]


def test_a_limit_with_floating_point_noise_reads_as_it_was_typed():
    cells = np.where(np.arange(len(CLEAN)) % 3, f"<{0.03 - 0.02!r}", "0.02")
    assert b"0.00999" not in report_html(analyse(CLEAN.assign(**{ARSENIC: cells})))
