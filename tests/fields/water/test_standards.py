"""Names of analytes, and the standards that reach them."""

import numpy as np
import pandas as pd
import pytest

from rfviz.errors import InputError
from rfviz.fields.water import stages
from rfviz.fields.water.analytes import parse_analyte
from rfviz.fields.water.ions import find_ions
from rfviz.fields.water.monitoring.standards import as_lines, read_standards
from rfviz.table.frames import from_frame
from tests.fields.water.networks import network, wells
from tests.support import analyse


def table_of(*names):
    return from_frame(pd.DataFrame({name: np.arange(3) + 0.5 for name in names}))


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Cl -", ("cl", "", "", "cl")),
        ("As_ppb", ("as", "", "", "as")),
        ("Iron, Recoverable", ("fe", "total", "", "fe")),
        ("Arsenic, Filtered field and/or lab", ("as", "dissolved", "", "as")),
        ("Solids, Total Dissolved", ("tds", "", "", "tds")),
        ("Alkalinity, total", ("alkalinity", "", "", "caco3")),
        ("Chromium (VI)", ("cr", "", "vi", "cr")),
        ("Hexavalent chromium", ("cr", "", "vi", "cr")),
        ("Nitrate (mg/l asNO3)", ("no3", "", "", "no3")),
        ("NO3_N_mg_L", ("no3", "", "", "n")),
        ("Nitrogen, Nitrate", ("no3", "", "", "n")),
        ("Nitrate + Nitrite", ("nox", "", "", "n")),
        ("Benzo(a)pyrene, total", ("benzoapyrene", "total", "", "benzoapyrene")),
    ],
)
def test_a_name_is_parsed(name, parts):
    assert parse_analyte(name).measurand == parts


PH = ["pH", "pH, field", "Lab pH", "pH (std units)", "pH, Total", "pH_field (SU)"]
AS_N = ["Nitrate (NO3-N)", "Nitrate (mg-N/L)", "Nitrate (N)", "NO3-N (mg/L)"]
CHROMIUM = ["Chromium (µg/L)", "Chromium (VI) (µg/L)"]


@pytest.mark.parametrize(
    ("lines", "limits"),
    [
        ("Arsenic 10 µg/L", {"As (mg/L)": 0.01, "Arsenic, Unfiltered (µg/L)": 10}),
        ("arsenic (ppb)\t10", {"As (mg/L)": 0.01}),
        ("As;mg/L;0,01", {"As (mg/L)": 0.01}),
        ("Chloride,250,mg/l,aesthetic", {"Cl (mg/L)": 250}),
        ("SO4 250", {"SO4 (mg/L)": 250}),
        ("SAR 10", {"S.A.R": 10}),
        ("Iron 0.3 mg/L", {"Iron, Recoverable (ug/L)": 300, "Iron, Dissolved (mg/L)": 0.3}),
        ("Iron 2 mg/L\nDissolved iron 1 mg/L", {"Fe, total (mg/L)": 2, "Fe, diss (mg/L)": 1}),
        ("pH: 6.5 to 8.5", dict.fromkeys(PH, 8.5)),
        ("Nitrate 10 mg/L as N", {**dict.fromkeys(AS_N, 10), "NO3 (mg/L)": 44.27}),
        ("pH\t6.5\t8.5", {"pH": 8.5}),
        ("Nitrate 5 mg N/L (WHO 2017)", {"Nitrate (N)": 5, "NO3 (mg/L)": 22.13}),
        ("Nitrate 5 mg/L NO3-N", {"Nitrate (N)": 5, "NO3 (mg/L)": 22.13}),
        ("As\t10\tug/L\tFe\t0.3\tmg/L", {"As (ug/L)": 10, "Fe (mg/L)": 0.3}),
        ("Nitrate 10 mg/L", dict.fromkeys(AS_N, 10)),
        ("Nitrate 50 mg/l asNO3", {"Nitrate (N)": 11.3, "Nitrate (mg/l asNO3)": 50}),
        ("Alkalinity 100 mg/L as CaCO3", {"Alkalinity (mg/L as HCO3)": 121.9}),
        ("Chromium 100 ug/L\nChromium (VI) 10 ug/L", dict(zip(CHROMIUM, (100, 10), strict=True))),
        ("Chromium 6 10 ug/L\nChromium 0.1 mg/L", dict(zip(CHROMIUM, (100, 10), strict=True))),
        ("Arsenic 10 ug/L, Iron 0.3 mg/L", {"As (mg/L)": 0.01, "Fe (mg/L)": 0.3}),
        ("Arsenic 10 ug/L Iron 0.3 mg/L; SAR 9", {"As (ug/L)": 10, "Fe (mg/L)": 0.3, "SAR": 9}),
        ("Radium 226 & 228\t5\tpCi/L", {"Radium 226 & 228 (Total) (pCi/L)": 5}),
        ("1,2-Dichloroethane 5 ug/L", {"1,2-Dichloroethane (mg/L)": 0.005}),
    ],
)
def test_a_standard_reaches_every_column_that_it_names(lines, limits):
    table = table_of(*limits, "Zinc (mg/L)")
    found = read_standards(["Analyte\tLimit", *lines.splitlines(), "Tin 5 µg/L"], table.columns)
    assert found.highest == limits and "these standards: Tin." in found.notes[0]
    again = read_standards(as_lines(table, found), table.columns)
    assert (again.highest, again.lowest) == (found.highest, found.lowest)


@pytest.mark.parametrize(
    ("line", "column", "said"),
    [
        ("Iron 3 mg/kg", "Fe (mg/L)", "cannot be converted: Fe (mg/L)"),
        ("Iron, dissolved 1 mg/L", "Iron, total (mg/L)", "another form: Iron, total"),
        ("Chromium (VI) 10 ug/L", "Chromium (ug/L)", "another form: Chromium"),
        ("Iron\tnone set", "Fe (mg/L)", "No limit could be read from: “Iron"),
    ],
)
def test_what_a_standard_does_not_reach_is_said_and_the_others_are_kept(line, column, said):
    found = read_standards([line, "Zinc 5 mg/L"], table_of(column, "Zn (mg/L)").columns)
    assert found.highest == {"Zn (mg/L)": 5} and said in " ".join(found.notes)


def test_a_second_limit_is_not_passed_over_silently():
    columns = table_of("Cu (ug/L)").columns
    found = read_standards(["Copper\t1.3\t1.0\tmg/L"], columns)
    assert found.highest == {"Cu (ug/L)": 1300} and "Only the first" in found.notes[0]
    found = read_standards(["Copper 1 mg/L", "copper 2 mg/L"], columns)
    assert found.highest == {"Cu (ug/L)": 1000} and "strictest" in found.notes[0]


def test_a_least_value_is_a_lower_standard():
    table = table_of("Dissolved oxygen (mg/L)")
    found = read_standards(["DO > 5 mg/L"], table.columns)
    assert (found.highest, found.lowest) == ({}, {"Dissolved oxygen (mg/L)": 5})
    assert read_standards(as_lines(table, found), table.columns).lowest == found.lowest


@pytest.mark.parametrize("line", ["Iron 3 mg/kg", "Chloride 1,000 mg/L", "nothing here"])
def test_a_list_that_cannot_be_used_is_refused(line):
    with pytest.raises(InputError):
        read_standards([line], table_of("Fe (mg/L)", "Cl (mg/L)").columns)


def test_a_standard_holds_for_a_column_that_is_not_compared_with_background():
    frame = network(wells("U", 4) | wells("D", 2), spread=0)
    frame["SAR"] = np.where(frame["Well"] == "D1", 12.5, 2.5)
    table = analyse(frame, thresholds={"SAR": 10}).get(stages.sites).table
    assert table.iloc[0][["site", "status", "over_standard"]].tolist() == ["D1", "check", "SAR"]


def test_the_major_ions_are_found_in_any_fraction_and_alkalinity_is_as_calcium_carbonate():
    names = [f"{ion}, Filtered field and/or lab (mg/L)" for ion in ("Ca", "Mg", "Na", "Cl", "SO4")]
    ions = find_ions(table_of("Na (%)", *names, "Alkalinity, total (mg/L)").columns)
    assert (1 / ions["hco3"].factor, ions["na"].column) == (pytest.approx(50.043), names[2])
