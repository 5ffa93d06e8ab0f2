"""Workbooks and typed files, and files that cannot be read."""

import io
import random
import zipfile
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from rfviz.errors import InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, limits, load, read
from rfviz.table.source import Source

LAB = [
    [],
    [None, "Spring survey"],
    [None, "Well", " Taken ", "Fe", "Dry"],
    [None, None, None, "(mg/L)"],
    [None, "W1", datetime(2024, 3, 1), 1.234, True],
    [None, "W2", datetime(2024, 3, 2), "<0,8", False],
    [None, "W3", 45354, "2,5", False],
    [None, "W4", "04.03.2024", "#DIV/0!", True],
]
FRAME = pd.DataFrame({"age": [30.0, 41, 999, 52], "mood": [3.0, 1, 2, 9], "pain": [1.0, 4, 7, 10]})


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return Source("book.xlsx", content.getvalue())


def archive(name, parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for path, text in parts.items():
            file.writestr(path, text)
    return Source(name, content.getvalue())


def shown(table):
    return {column.name: column.shown() for column in table.columns}


def test_a_sheet_may_mix_stored_numbers_with_typed_text():
    table = read(workbook(lab=LAB))
    assert shown(table) == {
        "Well": ["W1", "W2", "W3", "W4"],
        "Taken": ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04"],
        "Fe": ["1.234", "<0.8", "2.5", ""],
        "Dry": ["TRUE", "FALSE", "FALSE", "TRUE"],
    }
    assert (table.file_rows.tolist(), table["Fe"].unit) == ([5, 6, 7, 8], "mg/L")
    assert (table.decided.encoding, table.decided.header_row) == (None, 3)


def test_empty_sheets_and_notes_are_passed_over_unless_chosen():
    source = workbook(empty=[], notes=[["Read me"], ["Made in March"]], lab=LAB)
    assert (read(source).decided.sheet, read(source).sheets) == ("lab", ("empty", "notes", "lab"))
    assert read(source, ReadOptions(sheet="Notes")).n_rows == 1
    with pytest.raises(InputError, match="“empty” is empty"):
        read(source, ReadOptions(sheet="empty"))
    with pytest.raises(InputError, match=r"no sheet named “2024”.*“notes”"):
        read(source, ReadOptions(sheet="2024"))


def test_an_opendocument_sheet_is_read():
    cell = '<table:table-cell office:value-type="{}" office:{}="{}"/>'
    header = "".join(cell.format("string", "string-value", name) for name in "ab")
    rows = [header, *(cell.format("float", "value", x) * 2 for x in (1.5, 4))]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<d><table:table table:name="s">{body}</table:table></d>',
    }
    assert shown(read(archive("a.ods", parts))) == {"a": ["1.5", "4"], "b": ["1.5", "4"]}


def test_the_content_decides_the_format_and_not_the_ending():
    assert read(Source("book.csv", workbook(lab=LAB).content)).n_rows == 4
    assert read(Source("export.xls", b"a\tb\n1\t2\n3\t5\n")).n_rows == 2


def test_spss_labels_keep_code_order_and_its_missing_codes_are_missing(tmp_path):
    pyreadstat.write_sav(
        FRAME,
        tmp_path / "a.sav",
        variable_value_labels={
            "mood": {1: "low", 2: "fair", 3: "high", 9: "refused"},
            "pain": {1: "none", 10: "worst"},
        },
        missing_ranges={"mood": [9], "age": [{"lo": 900, "hi": 999}]},
        variable_measure={"mood": "ordinal"},
    )
    source = load(tmp_path / "a.sav")
    table = read(source)
    assert (table["mood"].levels, table["mood"].ordered) == (("low", "fair", "high"), True)
    assert table["mood"].shown() == ["high", "low", "fair", ""]
    assert table["age"].shown() == ["30", "41", "", "52"]
    assert table["pain"].kind == "number"
    assert read(source, ReadOptions(kinds={"mood": "number"}))["mood"].shown() == [
        "3",
        "1",
        "2",
        "",
    ]


def test_stata_labels_dates_and_lettered_missing_values_are_read(tmp_path):
    frame = pd.DataFrame({"sex": [2, 1, "a"], "seen": [date(2024, 3, day) for day in (1, 2, 3)]})
    pyreadstat.write_dta(
        frame,
        tmp_path / "a.dta",
        variable_value_labels={"sex": {1: "male", 2: "female"}},
        missing_user_values={"sex": ["a"]},
    )
    table = read(load(tmp_path / "a.dta"))
    assert (table["sex"].shown(), table["seen"].kind) == (["female", "male", ""], "date")


def test_parquet_keeps_its_types_and_can_be_transposed():
    frame = pd.DataFrame({"s1": [0.1, 2.0], "s2": [3, 4], "s3": [5, 7]}, index=["geneA", "geneB"])
    source = Source("a.parquet", frame.to_parquet())
    assert read(source)["s1"].values.tolist() == [0.1, 2]
    table = read(source, ReadOptions(transpose=True))
    assert table.columns[0].shown() == ["s1", "s2", "s3"]
    assert table["geneB"].values.tolist() == [2, 4, 7]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b" \n,,\n", "empty"),
        ("a.csv", b"a,b,c\n", "no rows of data"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40), "a picture"),
        ("a.csv", b'[{"a": 1}]', "JSON"),
        ("a.xls", b"<html><table>", "HTML"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.sav", bytes(8) + b"ENCRYPTEDSAV" + bytes(200), "password"),
        ("a.sav", b"$FL2 cut short", "damaged"),
        ("a.dta", b"words", "damaged"),
        ("a.parquet", b"PAR1", "damaged"),
    ],
)
def test_a_file_with_no_table_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(Source(name, content))


def test_a_path_that_cannot_be_loaded_is_refused(tmp_path):
    with pytest.raises(InputError, match="no file"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        load(tmp_path)
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 500 MB"):
        load(tmp_path / "big.csv")


def test_too_many_rows_or_columns_are_refused():
    with pytest.raises(InputError, match="rows, and the limit"):
        read(Source("a.csv", b"1,2\n" * (MAX_ROWS + 1000)))
    with pytest.raises(InputError, match="columns, and the limit"):
        read(Source("a.csv", (b"1," * (MAX_COLUMNS + 5) + b"\n") * 3))


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks"):
        read(workbook(lab=LAB))


@pytest.mark.parametrize("far", ["XFD900000", "CZ900000"])
def test_one_far_away_cell_is_refused(far):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[far] = 1
    content = io.BytesIO()
    book.save(content)
    with pytest.raises(InputError, match="stray cell"):
        read(Source("a.xlsx", content.getvalue()))


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "sav", "dta"])
def test_damaged_bytes_end_in_a_table_or_a_message(ending, tmp_path):
    pyreadstat.write_sav(FRAME, tmp_path / "a.sav")
    pyreadstat.write_dta(FRAME, tmp_path / "a.dta")
    FRAME.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv").write_text('id;day;x\n;;mg/L\n"a";1.2.2024;<0,5\nb;3.4.2024;1.234,5\n')
    (tmp_path / "a.xlsx").write_bytes(workbook(lab=LAB).content)
    whole = (tmp_path / f"a.{ending}").read_bytes()
    generator = random.Random(0)
    for _ in range(60):
        content = bytearray(whole[: generator.choice([None, generator.randrange(1, len(whole))])])
        for _ in range(generator.randrange(4)):
            content[generator.randrange(len(content))] = generator.randrange(256)
        try:
            table = read(Source(f"a.{ending}", bytes(content)))
        except InputError as error:
            assert str(error).endswith(".")
        else:
            assert np.all([len(column.shown()) == table.n_rows for column in table.columns])


def test_a_far_away_cell_that_is_only_formatted_does_no_harm():
    book = openpyxl.load_workbook(io.BytesIO(workbook(lab=LAB).content))
    book.active["XFD900000"].number_format = "0.00"
    content = io.BytesIO()
    book.save(content)
    assert read(Source("a.xlsx", content.getvalue())).n_rows == 4
