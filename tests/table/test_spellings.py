"""Random tables, written in random spellings, read back as the same values."""

import csv
import io
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from rfviz.table.reading import read
from rfviz.table.source import Source

LEVELS = ["sand", "Größe", "None", "[masked]", "clay, wet", 'the "old" pit', "a;b"]


@st.composite
def number_cells(draw, decimal, thousands):
    """A cell as written, and as it should be shown."""
    cents = draw(st.integers(-(10**8), 10**8))
    shown = f"{cents / 100:.2f}".rstrip("0").removesuffix(".")
    written = f"{cents / 100:,.2f}".translate({ord(","): thousands, ord("."): decimal})
    plain = (written, shown)
    others = [
        (draw(st.sampled_from(["<", "< ", "ND<"])) + written, "<" + shown),
        (">" + written, ">" + shown),
        (draw(st.sampled_from(["ND", "BDL", "<LOQ"])), "ND"),
        (draw(st.sampled_from(["", "NA", "-", "no data", "#N/A"])), ""),
        (f" {written.replace('-', '−')} ", shown),
    ]
    return plain, draw(st.sampled_from([plain, *others]))


@st.composite
def files(draw):
    n_rows = draw(st.integers(6, 12))
    marks = draw(st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\xa0")]))

    def column_of(cells):
        return draw(st.lists(cells, min_size=n_rows, max_size=n_rows))

    columns = {"Sample": [(f"{i:03}", f"{i:03}") for i in range(n_rows)]}
    for name in ["Cl", "Fe µg", "Eh"][: draw(st.integers(1, 3))]:
        first, *rest = column_of(number_cells(*marks))
        columns[name] = [first[0], *(cell for _, cell in rest)]
    spelling = draw(st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%Y"]))
    days = [date(2020, 1, 31), *column_of(st.dates(date(1990, 1, 1), date(2040, 1, 1)))[1:]]
    columns["Taken"] = [(day.strftime(spelling), day.isoformat()) for day in days]
    columns["Soil"] = [(level, level) for level in column_of(st.sampled_from(LEVELS))]

    rows = [[written for written, _ in row] for row in zip(*columns.values(), strict=True)]
    units = [["", *["mg/L"] * (len(columns) - 3), "", ""]] * draw(st.booleans())
    above = draw(st.sampled_from([[], [["Simulated survey"], []], [["Lab:", "North"], []]]))
    below = draw(st.sampled_from([[], [[], ["ND = not detected"]]]))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows([*above, list(columns), *units, *rows, *below])
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    content = text.getvalue().replace("−", "-" if encoding == "cp1252" else "−").encode(encoding)
    return content, {name: [shown for _, shown in cells] for name, cells in columns.items()}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(files())
def test_a_random_table_reads_back_as_the_values_it_was_written_from(file):
    content, expected = file
    table = read(Source("file.csv", content))
    assert {column.name: column.shown() for column in table.columns} == expected
