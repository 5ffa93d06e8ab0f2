"""Finding the table in a text file."""

import pytest

from rfviz.errors import InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading import read
from rfviz.table.reading.delimited import encoding_previews
from rfviz.table.source import Source

HEADER = "well,depth,nitrate,aquifer\n"
BODY = "W1,12.5,3,sand\nW2,30,0.25,clay\nW3,7.25,11,sand\nW4,18,4.5,clay\nW5,22,8,sand\n"
CLEAN = HEADER + BODY
EXPECTED = {
    "well": ["W1", "W2", "W3", "W4", "W5"],
    "depth": ["12.5", "30", "7.25", "18", "22"],
    "nitrate": ["3", "0.25", "11", "4.5", "8"],
    "aquifer": ["sand", "clay", "sand", "clay", "sand"],
}


def table_of(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return read(Source("file.csv", content), ReadOptions(**options))


def shown(table):
    return {column.name: column.shown() for column in table.columns}


SAME_TABLE = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "single spaces": CLEAN.replace(",", " "),
    "aligned": "".join(
        "".join(cell.rjust(9) for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()
    ),
    "spaces around separators": CLEAN.replace(",", " , "),
    "bare CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",,\n") + ",,,,,\n",
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "empty rows": "\n\n" + CLEAN.replace("W3", "\n,,,\n  \nW3"),
    "title": "Spring survey, north\n\n" + CLEAN,
    "export details": "Project:,North\nRows,5\nExported,2024-05-01\n\n" + CLEAN,
    "long preamble": "# a remark, with a comma\n" * 60 + CLEAN,
    "group names": "Site,Measured,,Geology\n" + CLEAN,
    "repeated group names": "Site,Measured,Measured,Site\n" + CLEAN,
    "header in two rows": "well,Measured,,aquifer\n,depth,nitrate,\n" + BODY,
    "question texts": HEADER + "Which well?,How deep?,How much nitrate?,Which aquifer?\n" + BODY,
    "units": HEADER + ",m,mg/L,\n" + BODY,
    "dashes for units": HEADER + ",-,-,\n" + BODY,
    "title split at its commas": "Survey,North,2024,\n\n" + CLEAN,
    "footnote split at its commas": CLEAN + "Note: in metres, rounded, by hand\n",
    "guideline": HEADER + "WHO guideline,,50,\n" + BODY,
    "footnotes": CLEAN + "\nND = not detected\nSampled by the county in early spring\n",
    "footnote with no empty row": CLEAN + "* provisional,,,\n",
    "total": CLEAN + "Total,89.75,26.75,\n",
    "total with no label": CLEAN + ",89.75,26.75,\n",
    "statistics": CLEAN + "\nMin,7.25,0.25,\nMax,30,11,\nMean,17.95,5.35,\n",
    "second header": CLEAN.replace("W4", HEADER + "W4"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "markdown": (HEADER + "---,---,---,---\n" + BODY).replace(",", " | "),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    table = table_of(text)
    assert shown(table) == EXPECTED
    assert [column.kind for column in table.columns] == ["text", "number", "number", "category"]
    assert not table.doubts


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_decisions_given_back_as_options_read_the_same(text):
    decided = table_of(text).decided
    assert shown(read(Source("file.csv", text.encode()), decided)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_usual_encodings_are_recognised(encoding):
    table = table_of(CLEAN.replace("depth", "Größe µm").encode(encoding))
    assert list(table.by_name) == ["well", "Größe µm", "nitrate", "aquifer"]


@pytest.mark.parametrize(("word", "encoding"), [("песок", "cp1251"), ("żwir", "cp1250")])
def test_a_guessed_code_page_is_in_doubt_and_can_be_chosen_by_eye(word, encoding):
    content = CLEAN.replace("sand", word).encode(encoding)
    assert "encoding is not Unicode" in table_of(content).doubts[0]
    assert encoding_previews(content)[encoding] == word
    assert table_of(content, encoding=encoding)["aquifer"].levels == ("clay", word)


def test_rows_that_are_left_out_are_reported_and_the_rest_keep_their_numbers():
    table = table_of("Spring survey\n\n" + HEADER + ",m,mg/L,\n" + BODY + "Total,1,2,\n")
    assert table.file_rows.tolist() == [5, 6, 7, 8, 9]
    decided = table.decided
    assert (decided.header_row, decided.rows_under_header, decided.footer_rows) == (3, 1, 1)
    assert table["nitrate"].title == "nitrate (mg/L)"
    assert all(word in " ".join(table.notes) for word in ("Spring survey", "Total", "units"))


def test_units_may_stand_over_the_header():
    assert table_of(",m,mg/L,\n" + CLEAN)["depth"].unit == "m"


def test_every_layout_decision_can_be_overridden():
    text = HEADER + ",m,mg/L,\n" + BODY + "Total,1,2,\n"
    assert table_of(text, rows_under_header=0, footer_rows=0).n_rows == 7
    assert list(table_of(text, header_row=3).by_name) == ["W1", "12.5", "3", "sand"]
    assert table_of(CLEAN, header_row=0).n_rows == 6
    assert len(table_of(CLEAN, separator="tab").columns) == 1


@pytest.mark.parametrize(
    "row",
    ["W6,,,", "W6", "Max,3,4,sand", "W6,dry,dry,sand", "DL,1,2,sand", "W6,1,2,at detection limit"],
)
def test_a_thin_or_oddly_named_sample_is_kept_at_either_end(row):
    name = row.split(",")[0]
    assert table_of(f"{CLEAN}{row}\n")["well"].shown()[-1] == name
    assert table_of(f"{HEADER}{row}\n{BODY}")["well"].shown()[0] == name


def test_a_file_without_a_header_keeps_its_first_row_and_says_so():
    table = table_of(BODY)
    assert list(shown(table).values()) == list(EXPECTED.values())
    assert table.decided.header_row == 0
    assert "looks like data" in table.doubts[0]


@pytest.mark.parametrize(
    "header", ["site,2019,2020,x", "0,1,2,3", "id,U,Nd,x", "id,2024-01-01,2024-02-01,x"]
)
def test_years_positions_and_dates_can_be_column_names(header):
    assert list(table_of(f"{header}\n{BODY}").by_name) == header.split(",")


def test_a_table_of_words_has_its_header_found():
    table = table_of("Poll\n\nq1,q2,q3\n" + "yes,no,no\nno,no,yes\nyes,yes,no\n" * 3)
    assert (list(table.by_name), table.n_rows) == (["q1", "q2", "q3"], 9)


@pytest.mark.parametrize("header", ["depth,nitrate,aquifer\n", '"",depth,nitrate,aquifer\n'])
def test_row_names_without_a_header_cell_become_a_key(header):
    table = table_of(header + BODY)
    assert table["depth"].shown() == EXPECTED["depth"]
    assert table["Column 1"].is_key


def test_columns_keep_their_order_and_no_name_is_overwritten():
    table = table_of("z, a ,a,a (2),cluster,empty\n1,2,3,4,5,\n6,7,8,9,10,\n")
    assert list(table.by_name) == ["z", "a", "a (3)", "a (2)", "cluster", "empty"]
    assert [column.shown([0])[0] for column in table.columns] == ["1", "2", "3", "4", "5", ""]


def test_duplicate_rows_are_all_kept_even_if_the_last_is_their_sum():
    assert table_of("a,b\n" + "1,2\n" * 4 + "4,8\n")["b"].shown() == ["2", "2", "2", "2", "8"]


def test_a_quoted_cell_may_hold_line_breaks_and_separators():
    table = table_of(CLEAN.replace("W2", '"W2,\n""old"""'))
    assert table["well"].cells[1].as_py() == 'W2,\n"old"'
    assert table.n_rows == 5


def test_short_rows_are_noted_and_long_rows_doubted():
    table = table_of(CLEAN.replace("0.25,clay", "0.25").replace("4.5", "4,5"))
    assert table["aquifer"].missing[1]
    assert "row 3" in table.notes[-2] + table.notes[-1]
    assert "row 5" in table.doubts[0]


def test_a_quotation_mark_that_swallows_rows_is_reported():
    with pytest.raises(InputError, match="Row 3 opens a quotation mark"):
        table_of(CLEAN.replace("W2", '"W2'))
    with pytest.raises(InputError, match="Row 7 opens a quotation mark"):
        table_of(CLEAN + 'W6,"')
    with pytest.raises(InputError, match="on line 3 is not closed until line 5"):
        table_of(CLEAN.replace("W2", '"W2').replace("W4", 'W4"'))


def test_an_address_of_several_lines_is_no_stray_quotation_mark():
    rows = "".join(f'{i},{i * i},"{i} High St, Flat 2,\nLeeds, UK"\n' for i in range(12))
    assert table_of("a,b,address\n" + rows).n_rows == 12


@pytest.mark.parametrize("cells", [["1,5", "2,25", "3"], ["New York", "Rome", "Oslo"]])
def test_one_column_is_not_split(cells):
    table = table_of("\n".join(["x", *cells]))
    assert [column.cells.to_pylist() for column in table.columns] == [cells]


def test_transposing_takes_names_and_units_from_the_first_columns():
    table = table_of(
        "Results\n\nanalyte,unit,LOD,S1,S2,S3,S4,S5\nsite,,,a,b,a,b,a\n"
        "Cl,mg/L,0.5,12,ND,30,4,8\nAs,µg/L,1,<2,3,4,5,6\n",
        transpose=True,
    )
    assert shown(table) == {
        "analyte": ["S1", "S2", "S3", "S4", "S5"],
        "site": ["a", "b", "a", "b", "a"],
        "Cl": ["12", "<0.5", "30", "4", "8"],
        "As": ["<2", "3", "4", "5", "6"],
    }
    assert table["As"].unit == "µg/L"
