import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.analysis.settings import SECTIONS
from rfviz.errors import InputError
from rfviz.present.deck import deck_pptx
from rfviz.present.figures import small
from rfviz.present.report import report_html
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.matching import NewRows
from rfviz.table.overview import sketch
from tests.support import ROOT, analyse


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_damaged_files_end_in_a_table_or_a_message_under_a_memory_cap():
    command = [sys.executable, "-m", "tests.fuzz", "40"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    last = done.stdout.splitlines()[-1]
    assert last.startswith("Refused:"), f"{last}\n{done.stderr}"
    *tables, project = map(int, last.split()[1:])
    # Slight damage often leaves a table readable, but never a project, which has checksums.
    assert len(tables) == 5
    assert all(0 < n_refused < 40 for n_refused in tables)
    assert project > 30


def odd_table(rng):
    n = rng.choice([10, 12, 25, 60])
    makers = [
        lambda: rng.normal(size=n).round(2),
        lambda: rng.integers(0, 2, n),
        lambda: rng.integers(-2, 3, n),
        lambda: np.where(np.arange(n) == 0, 7, 3),
        lambda: rng.choice(list("abc"), n),
        lambda: rng.choice(["<1", "<5", "ND", "2", "30", ">80"], n),
        lambda: rng.choice([0, 1e-300, 1e300, -1e308, np.inf, 5], n),
        lambda: rng.lognormal(0, 9, n),
        lambda: pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
        lambda: [f"name {i}" for i in range(n)],
    ]
    frame = pd.DataFrame(
        {f"c{j}": makers[rng.integers(len(makers))]() for j in range(rng.integers(2, 7))}
    )
    return frame.mask(rng.random(frame.shape) < rng.choice([0, 0.1, 0.5]))


def all_the_way(seed):
    """Whether the table was clustered; if not, it was refused with a message."""
    rng = np.random.default_rng(seed)
    frame = odd_table(rng)
    analysis = analyse(
        frame,
        n_trees=5,
        max_k=3,
        method=("refined", "published")[seed % 2],
        imputer=("missforest", "proximity", "median")[seed % 3],
        roles={"c0": str(rng.choice(["use", "describe"]))},
    )
    try:
        labels = analysis.get(stages.clustering).labels
    except InputError:
        return False
    for stage in (
        stages.diagnostics,
        stages.accuracy,
        stages.missingness,
        stages.levels,
        stages.doubtful_rows,
        stages.scan,
        stages.silhouettes,
    ):
        analysis.get(stage)
    for name in analysis.get(stages.compared).names:
        assert (
            "nan"
            not in small.mirrored(
                analysis.column(name), labels.clip(0, 1), ("red", "grey"), 0
            ).split('"ticks')[0]
        )
    analysis = analysis.keeping("First").with_report(sections=tuple(SECTIONS)).with_k(2)
    labels = analysis.get(stages.clustering).labels
    for column in analysis.get(stages.table).columns:
        assert np.isfinite(sketch(column)[0]).all()
    assert (
        min(map(len, (report_html(analysis), deck_pptx(analysis), workbook_xlsx(analysis)))) > 5_000
    )
    assignment = (
        open_project(save_project(analysis))
        .with_new_rows(NewRows(analysis.data))
        .get(stages.assignment)
    )
    assigned = dict(zip(assignment.rows, assignment.labels, strict=True))
    assert [assigned[row] for row in analysis.get(stages.selection).rows] == labels.tolist()
    return True


def test_odd_little_tables_go_all_the_way_or_get_a_message(monkeypatch):
    monkeypatch.setattr("rfviz.assess.structure.evidence.N_TREES", 5)
    assert sum(map(all_the_way, range(10))) >= 4
    assert all(map(all_the_way, (236, 272)))  # two medoids at one place, and alike to Gower
