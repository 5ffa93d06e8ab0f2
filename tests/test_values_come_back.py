"""Over generated tables, no cell with a value is changed, and nothing is invented."""

import io
from dataclasses import dataclass

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import open_project, save_project
from rfviz.analysis.settings import Settings
from rfviz.fields import FIELDS
from rfviz.present.tables import clusters_csv, filled_csv
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.options import Derived
from rfviz.table.source import Source
from tests.databases import records

IONS = ["Ca (mg/L)", "Mg (mg/L)", "Na (mg/L)", "Cl (mg/L)", "SO4 (mg/L)", "HCO3 (mg/L)"]
PREPARATIONS = {
    "none": {},
    "normalised": {"normalise": "quotient"},
    "levelled": {"level_by": "batch"},
    "both": {"normalise": "quotient", "level_by": "batch"},
    "derived": {"derived": (Derived("hardness", "sum", tuple(IONS[:2])),)},
    "ion shares": {"ion_shares": True},
}
LIMITS = {"<0.5": 0.5, "<2": 2, "1000+": 1000}
MISSING = ["", "NA", "n/a"]


@dataclass(frozen=True)
class Cell:
    text: str
    meaning: float | str | None  # None if it means "no value"


def amounts(rng, n, places=1):
    return rng.uniform(5, 900, n).round(places).tolist()


def spelled(form, places=1):
    return lambda rng, n: [Cell(form.format(x), x) for x in amounts(rng, n, places)]


def among_numbers(*others):
    """A tenth of the cells are `others`, and the rest plain numbers."""

    def make(rng, n):
        cells = spelled("{}")(rng, n)
        return [others[i // 10 % len(others)] if i % 10 == 3 else c for i, c in enumerate(cells)]

    return make


def levels(*texts, meanings=None):
    cells = [Cell(*pair) for pair in zip(texts, meanings or texts, strict=True)]
    return lambda rng, n: [cells[i] for i in rng.permutation(n) % len(cells)]


KINDS = {
    "plain": spelled("{}"),
    "all its digits": spelled("{!r}", 14),
    "money": spelled("${:,.2f}", 2),
    "percent": spelled("{}%"),
    "days": spelled("{:.0f} d", 0),
    "footnoted": among_numbers(Cell("59.5 e", 59.5), Cell("7 bp", 7), Cell("8 [p]", 8)),
    "thousands": among_numbers(Cell("1.2k", 1200)),
    "non-detects": among_numbers(Cell("<0.5", "<0.5"), Cell("< 2", "<2")),
    "top-coded": among_numbers(Cell("1000+", "1000+"), Cell("1000 or more", "1000+")),
    "remarks": among_numbers(Cell("dry", "dry"), Cell("Not applicable", "Not applicable")),
    "ranges": among_numbers(Cell("30-50", "30-50"), Cell("about 40", "about 40")),
    "extremes": among_numbers(Cell("1e300", 1e300), Cell("inf", np.inf), Cell("1e-300", 1e-300)),
    "heaped code": among_numbers(Cell("-200", None)),
    "office's gaps": among_numbers(Cell(":", None), Cell("[x]", None)),
    "years": levels("1 year", "2 years", "18 months", "7 years", meanings=[1, 2, 1.5, 7]),
    "bands": levels("< 1 year", "1 year", "2 years", "10+ years"),
    "count": levels("None", "1", "2", "3", meanings=[0, 1, 2, 3]),
    "scale": levels("Disagree", "Neutral", "Agree", "Does not apply"),
    "words": levels(
        "a, b",
        'say "hi"',
        "Größe",
        "two\nlines",
        meanings=["a, b", 'say "hi"', "Größe", "two lines"],
    ),
    "codes": levels("007", "010", "200"),
}


def generated(seed, kinds):
    """By name, the cells of a table of diluted ions in batches, and of columns of these kinds."""
    rng, n = np.random.default_rng(seed), 60
    group, batch = rng.integers(2, size=n), np.arange(n) % 3
    level = rng.lognormal(0, 0.5, n) * (1 + batch)
    columns = {}
    for j, name in enumerate(IONS):
        values = (level * rng.lognormal(3 + group * (j % 2), 0.2)).round(2)
        columns[name] = [Cell(str(x), x) for x in values.tolist()]
    columns |= {f"x{j}": KINDS[kind](rng, n) for j, kind in enumerate(kinds)}
    for cells in columns.values():
        for i in rng.choice(np.flatnonzero(np.arange(n) % 10 != 3), 4, replace=False):
            cells[i] = Cell(str(rng.choice(MISSING)), None)
    return {
        "sample": [Cell(f"S{i}", f"S{i}") for i in range(n)],
        "batch": [Cell(f"run {b}", f"run {b}") for b in batch],
        "ticked": levels("x", "", meanings=["Yes", "No"])(rng, n),
        **columns,
    }


def read_back(content):
    return [list(column) for column in zip(*records(content)[1:], strict=True)]


def has_the_meaning(written, meaning):
    return written == meaning if isinstance(meaning, str) else float(written) == meaning


def analysis_of(columns, **chosen):
    frame = pd.DataFrame({name: [cell.text for cell in cells] for name, cells in columns.items()})
    source = Source("table.csv", frame.to_csv(index=False).encode())
    return Analysis(source, Settings(n_forests=1, n_trees=10, n_clusters=2, **chosen))


@pytest.mark.parametrize("preparation", PREPARATIONS)
@pytest.mark.parametrize("field", [field.name for field in FIELDS])
@settings(max_examples=4, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(
    seed=st.integers(0, 10_000),
    kinds=st.permutations(list(KINDS)).map(lambda kinds: kinds[:8]),
    imputer=st.sampled_from(["missforest", "median", "proximity"]),
)
def test_each_cell_with_a_value_comes_back(field, preparation, seed, kinds, imputer):
    columns = generated(seed, kinds)
    analysis = analysis_of(columns, field=field, imputer=imputer, **PREPARATIONS[preparation])
    check(columns, analysis)


def check(columns, analysis):
    selection = analysis.get(stages.selection)
    given_back, filled = read_back(clusters_csv(analysis)), read_back(filled_csv(analysis))
    for (name, cells), as_given, as_filled in zip(
        columns.items(), given_back, filled, strict=False
    ):
        assert as_given == [cell.text for cell in cells]
        numbers = [c.meaning for c in cells if isinstance(c.meaning, int | float)]
        numbers += [LIMITS[c.meaning] for c in cells if c.meaning in LIMITS]
        for i, (cell, written) in enumerate(zip(cells, as_filled, strict=True)):
            if cell.meaning is not None:
                assert has_the_meaning(written, cell.meaning), (name, cell, written)
            elif selection.roles[name] != "use" or i not in selection.rows:
                assert written == ""
            elif written not in {other.meaning for other in cells}:
                assert min(numbers) <= float(written) <= max(numbers), (name, written)


def test_every_kind_of_cell_comes_back_from_a_saved_project_and_in_the_workbook():
    columns = generated(0, KINDS)
    analysis = open_project(save_project(analysis_of(columns, **PREPARATIONS["both"])))
    check(columns, analysis)
    sheet = openpyxl.load_workbook(io.BytesIO(workbook_xlsx(analysis)))["Rows"]
    for cells, written in zip(columns.values(), sheet.iter_cols(5, None, 2), strict=True):
        for cell, own in zip(cells, written, strict=True):
            if isinstance(cell.meaning, str):
                assert str(own.value) == cell.meaning
            elif cell.meaning is not None:
                assert float(own.value) == pytest.approx(cell.meaning, rel=1e-14)
            assert own.font.italic == (cell.meaning is None and own.value is not None)


@pytest.mark.parametrize("preparation", ["normalised", "levelled", "both"])
def test_filled_values_are_in_the_units_of_their_row(preparation):
    rng = np.random.default_rng(0)
    batch = np.arange(120) % 2
    dilution = rng.lognormal(0, 1.2 * (preparation != "levelled"), 120) * 20.0**batch
    truth = pd.DataFrame(dilution[:, None] * rng.lognormal(5, 0.1, (120, 8))).round(1)
    frame = truth.mask(hidden := rng.random(truth.shape) < 0.08).add_prefix("m")
    source = Source(
        "m.csv", frame.assign(batch=np.take(["a", "b"], batch)).to_csv(index=False).encode()
    )
    chosen = Settings(roles={"batch": "describe"}, **PREPARATIONS[preparation])
    filled = pd.read_csv(io.BytesIO(filled_csv(Analysis(source, chosen)))).iloc[:, :8]
    assert np.abs(np.log(filled.to_numpy() / truth.to_numpy()))[hidden].max() < 0.5
