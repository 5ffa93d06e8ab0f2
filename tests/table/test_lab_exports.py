"""What the Water Quality Portal, USGS, ESdat and labs export. All the values are invented."""

import gzip
from dataclasses import replace

import pytest

from rfviz.table.matching import NewRows, read_like
from rfviz.table.options import Pivot, ReadOptions
from rfviz.table.reading import formats, read
from rfviz.table.source import Source
from tests.support import suggest_roles

OLDER = (
    "ActivityIdentifier,ActivityStartDate,MonitoringLocationIdentifier,CharacteristicName,"
    "ResultSampleFractionText,MethodSpeciationName,ResultDetectionConditionText,ResultMeasureValue,"
    "ResultMeasure/MeasureUnitCode,DetectionQuantitationLimitMeasure/MeasureValue,"
    "DetectionQuantitationLimitMeasure/MeasureUnitCode"
)
NEWER = (
    "Activity_ActivityIdentifier,Activity_StartDate,Location_Identifier,Result_Characteristic,"
    "Result_SampleFraction,Result_MethodSpeciation,Result_ResultDetectionCondition,Result_Measure,"
    "Result_MeasureUnit,DetectionLimit_MeasureA,DetectionLimit_MeasureUnitA"
)


def text_file(text):
    return Source("lab.csv", text.encode())


def table_of(text, **options):
    return read(text_file(text), ReadOptions(**options))


def pivoted(text, **changes):
    return table_of(text, pivot=replace(table_of(text).suggested_pivot, **changes))


def long_file(header, lines, n_samples=6):
    return header + "\n" + "".join(f"{x}\n" for i in range(n_samples) for x in lines(i))


def portal(header=OLDER, n_empty=0):
    def lines(i):
        results = [
            f"Iron,Total,,,{900 + i},ug/l,5,ug/l",
            f"Iron,Dissolved,,,{9 + i},ug/l,5,ug/l",
            f"Nitrate,Dissolved,as N,,{i + 0.5},mg/l,,",
            "Lead,Dissolved,,Not Detected,,,0.002,mg/l"
            if i < 2
            else f"Lead,Dissolved,,,{i},ug/l,,",
        ]
        return [f"a{i},2022-0{i + 1}-05,S-{i % 2},{r}" + "," * n_empty for r in results]

    return long_file(header + "".join(f",Spare {j}" for j in range(n_empty)), lines)


@pytest.mark.parametrize("header", [OLDER, NEWER, OLDER.replace("/", ".")])
@pytest.mark.parametrize("n_empty", [0, 200])
def test_the_portal_keeps_fractions_apart_and_every_non_detect(header, n_empty):
    table = pivoted(portal(header, n_empty))
    roles = suggest_roles(table)
    used = {c.title: c.shown()[:3] for c in table.columns if roles[c.name].role == "use"}
    assert used == {
        "Iron, Dissolved (ug/l)": ["9", "10", "11"],
        "Iron, Total (ug/l)": ["900", "901", "902"],
        "Lead (ug/l)": ["<2", "<2", "2"],
        "Nitrate as N (mg/l)": ["0.5", "1.5", "2.5"],
    }


def test_fractions_stay_apart_when_no_sample_has_both():
    def lines(i):
        return [f"W{i},Iron,{'Total' if i % 2 else 'Dissolved'},{i + 2}", f"W{i},Zinc,Total,{i}.5"]

    table = pivoted(long_file("Well,Analyte,Type,Result", lines))
    assert list(table.by_name) == ["Well", "Iron, Dissolved", "Iron, Total", "Zinc"]


def test_new_rows_get_the_names_of_the_fitted_fractions():
    fitted = pivoted(portal())
    lines = [x for x in portal().splitlines() if "Iron,Total" not in x]
    new = "\n".join(lines).replace("Lead,Dissolved", "Lead,Total")
    table = read_like(NewRows(text_file(new)), fitted.decided, fitted)
    analytes = [column.name for column in table.columns if column.part == "result"]
    assert analytes == ["Iron, Dissolved", "Lead, Total", "Nitrate as N"]


def test_new_rows_are_parsed_once(monkeypatch):
    fitted = table_of(
        portal(), pivot=table_of(portal()).suggested_pivot, column_missing_codes={"Lead": ("2",)}
    )
    calls = []
    parse = formats.read_text
    monkeypatch.setattr(formats, "read_text", lambda *a: calls.append(a) or parse(*a))
    table = read_like(NewRows(text_file(portal(NEWER))), fitted.decided, fitted)
    assert (len(calls), table["Lead"].shown()[:4]) == (1, ["<2", "<2", "", "3"])


def test_repeats_that_an_unknown_column_tells_apart_are_asked_about():
    def lines(i):
        return [f"W{i},pH,Field,7.{i}", f"W{i},pH,Bench,8.{i}", f"W{i},Cl,Bench,{i + 20}"]

    text = long_file("Well,Analyte,Where,Result", lines)
    pivot = Pivot(("Well",), "Analyte", "Result")
    table = table_of(text, pivot=pivot)
    assert (table["pH, Field"].shown()[0], table["pH, Bench"].shown()[0]) == ("7", "8")
    assert [(p.topic, set(p.columns)) for p in table.open_points] == [("splits", {"Where"})]
    assert "They were kept apart." in table.doubts[0]
    answered = table_of(text, pivot=replace(pivot, splits=()))
    assert (answered["pH"].shown()[0], answered.doubts) == ("7.5", ())


@pytest.mark.parametrize("chosen", [None, "Value", "Result text"])
def test_a_result_given_twice_keeps_the_non_detects_of_either(chosen):
    def lines(i):
        ammonium = "0,<0.05" if i < 2 else f"{i}.5,{i}.5"
        return [f"W{i},NH4,mg/l,{ammonium}", f"W{i},Cl,mg/l,{i + 9},{i + 9}"]

    text = long_file("Well,Component,Unit,Value,Result text", lines)
    table = pivoted(text, **({"values": chosen} if chosen else {}))
    assert table["NH4"].shown()[:3] == ["<0.05", "<0.05", "2.5"]


@pytest.mark.parametrize("flag", ["U", "U, H", "<", "＜", "Present Below Quantification Limit"])
def test_a_second_column_of_flags_counts_too(flag):
    def lines(i):
        return [f'W{i},Pb,0.5,{"ND" * (i == 0)},"{flag * (i == 1)}"', f"W{i},Zn,{i + 3},,J"]

    table = pivoted(long_file("Well,Parameter,Result,Detection,Lab qualifier", lines))
    assert table["Pb"].shown()[:3] == ["<0.5", "<0.5", "0.5"]


def test_units_in_the_results_go_with_their_analytes():
    def lines(i):
        return [f"W{i},Cl,{i + 2} mg/L", f"W{i},EC,{i + 300} µS/cm"]

    table = pivoted(long_file("Well,Analyte,Result", lines))
    assert [(c.title, c.shown()[0]) for c in table.columns[1:]] == [
        ("Cl (mg/L)", "2"),
        ("EC (µS/cm)", "300"),
    ]


@pytest.mark.parametrize("well", ["GW/0{}", "M/A{}", "mg/{}b", "{}"])
@pytest.mark.parametrize("unit", ["Unit", "Measured in"])
def test_the_spelling_of_wells_has_no_bearing(well, unit):
    def lines(i):
        start = f"{well.format(i % 3)},Brook {i % 3},2022-0{i // 3 + 1}-20"
        return [f"{start},Cl,{i * i % 7 + 2},mg/l", f"{start},As,{i}.5,ug/l"]

    table = pivoted(long_file(f"Well,Place,Date,Analyte,Result,{unit}", lines, 12))
    used = [table[n].title for n, role in suggest_roles(table).items() if role.role == "use"]
    assert (table.n_rows, used) == (12, ["As (ug/l)", "Cl (mg/l)"])


def rdb(n_comments):
    comments = "".join(f"#  {i + 10000}  - Something, water, filtered\n" for i in range(n_comments))
    rows = "".join(
        f"USGS\t0{i}1\t4{i}.5\t-9{i}.25\t{'UF'[i % 2]}\t{'<' * (i < 2)}\t"
        f"{i + 1}.5\t{'E' * (i == 3)}{i}.25\n"
        for i in range(9)
    )
    return (
        f"{comments}#  00618  - Nitrate, water, filtered, milligrams per liter as nitrogen\n"
        "agency_cd\tsite_no\tdec_lat_va\tdec_long_va\tacy_cd\tr00618\tp00618\tp00400\n"
        f"5s\t15s\t16s\t16s\t1s\t12s\t12s\t12s\n{rows}"
    )


@pytest.mark.parametrize("n_comments", [0, 1200])
def test_an_rdb_file_loses_its_comments_and_formats_and_keeps_their_meaning(n_comments):
    table = read(Source("qw.gz", gzip.compress(rdb(n_comments).encode())))
    nitrate = table["p00618"]
    roles = suggest_roles(table)
    assert (table.n_rows, table["acy_cd"].levels, table["p00400"].shown()[3]) == (
        9,
        ("F", "U"),
        "3.25",
    )
    assert (nitrate.shown()[1:3], nitrate.unit) == (["<2.5", "3.5"], "mg/L")
    assert table["p00400"].cells[3].as_py() == "E3.25"
    assert nitrate.label == "Nitrate, filtered as nitrogen"
    assert {roles[n].reason.words for n in ("dec_lat_va", "dec_long_va")} == {"a coordinate"}


def test_any_long_block_of_comments_is_left_out():
    comments = "".join(f"# line {i}, with, more, commas, than, the, table\n" for i in range(900))
    table = table_of(comments + "a,b\n" + "".join(f"{i}.5,{i * i}\n" for i in range(12)))
    assert (list(table.by_name), table.n_rows) == (["a", "b"], 12)


def test_an_esdat_table_has_all_its_columns_named():
    rows = "".join(
        f"B{i},1{i + 3}/03/2024,{'ND' if i < 2 else i / 100},{i + 30}\n" for i in range(6)
    )
    table = table_of(
        ",,Metals,Ions\n,,Lead,Chloride\n,Unit,mg/L,mg/L\nEQL,,0.001,1\nIrrigation,,2,\n\n"
        f"Location Code,Date,,\n{rows}Statistical Summary,,,\nNumber of Results,,6,6\n"
    )
    assert [c.title for c in table.columns] == [
        "Location Code",
        "Date",
        "Lead (mg/L)",
        "Chloride (mg/L)",
    ]
    assert (table.n_rows, table["Lead"].shown()[1:3]) == (6, ["<0.001", "0.02"])
