"""Formats and encodings that few files come in."""

import io
import struct
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from rfviz.cli import main
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.reading.delimited import encoding_previews
from rfviz.table.source import Source

ROWS = [["well", "Cl"], ["A", 1.5], ["B", "<0.5"], ["C", 7.0]]


def xls(_):
    book = xlwt.Workbook()
    file = io.BytesIO()
    sheet = book.add_sheet("Data")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(file)
    return file.getvalue()


def xlsm(_):
    book = openpyxl.Workbook()
    file = io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.vba_archive = zipfile.ZipFile(io.BytesIO(), "w")  # makes it a workbook with macros
    book.vba_archive.writestr(
        "[Content_Types].xml",
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
    )
    book.vba_archive.writestr(
        "_rels/.rels",
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>',
    )
    book.save(file)
    book.vba_archive.close()
    assert b"macroEnabled" in zipfile.ZipFile(file).read("[Content_Types].xml")
    return file.getvalue()


def xlsb(_):
    """No library writes it, so these are the fewest records that make a workbook."""

    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(body)])
            + body
        )

    def words(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 3, 0, 1)) + record(145)
    for i, row in enumerate(ROWS):
        sheet += record(0, struct.pack("<I", i) + bytes(13))
        for j, cell in enumerate(row):
            is_text = isinstance(cell, str)
            place = struct.pack("<II", j, 0)
            sheet += (
                record(6, place + words(cell))
                if is_text
                else record(5, place + struct.pack("<d", cell))
            )
    listed = record(156, struct.pack("<II", 0, 1) + words("r1") + words("Data"))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, target, what in (
            ("_rels/", "xl/workbook.bin", "officeDocument"),
            ("xl/_rels/workbook.bin", "worksheets/sheet1.bin", "worksheet"),
        ):
            link = f'<Relationship Id="r1" Type="{kind}/{what}" Target="{target}"/>'
            archive.writestr(f"{name}.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr(
            "xl/workbook.bin", record(131) + record(143) + listed + record(144) + record(132)
        )
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    return file.getvalue()


def zsav(folder):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype(str)
    pyreadstat.write_sav(frame, folder / "a.zsav", compress=True)
    return (folder / "a.zsav").read_bytes()


@pytest.mark.parametrize("write", [xls, xlsm, xlsb, zsav])
def test_it_reads_as_a_csv_would(write, tmp_path):
    table = read(Source(f"a.{write.__name__}", write(tmp_path)))
    assert [c.shown() for c in table.columns] == [["A", "B", "C"], ["1.5", "<0.5", "7"]]


@pytest.mark.parametrize(
    ("encoding", "name", "undetected"),
    [
        ("gb18030", "砷", "未检出"),
        ("cp950", "砷", "未檢出"),
        ("cp932", "ポンプ", "不検出"),
        ("cp932", "ヒ素", "＜0.5"),
    ],
)
def test_an_encoding_that_would_lose_non_detects_is_asked_for(
    encoding, name, undetected, tmp_path, capsys
):
    rows = "".join(f"{i},{undetected if i < 2 else i + 0.5}\n" for i in range(12))
    content = f"n,{name}\n{rows}".encode(encoding)
    (tmp_path / "a.csv").write_bytes(content)
    assert main(["inspect", str(tmp_path / "a.csv")]) == 2
    assert "--encoding" in capsys.readouterr().err
    assert encoding_previews(content)[encoding] == name
    table = read(Source("a.csv", content), ReadOptions(encoding=encoding))
    assert (table[name].censored.tolist()[:3], table.doubts) == ([-1, -1, 0], ())
