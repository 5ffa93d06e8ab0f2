"""Odd tables of wells still give every document, for the first round and the next."""

import numpy as np
import pytest

from rfviz.fields.water import stages
from rfviz.fields.water.report import Study, files, findings
from rfviz.present.report import report_html
from rfviz.table.matching import NewRows
from tests.fields.water.networks import (
    ARSENIC,
    BORON,
    IRON,
    MEDIANS,
    PLUME,
    network,
    unmarked,
    wells,
    with_status,
)
from tests.pages.dashboard import Dashboard
from tests.support import analyse, source

BASE = network(wells("U", 3) | wells("D", 2, PLUME), n_rounds=7, spread=0)
ROWS = np.arange(len(BASE))
TABLES = {
    "no dates": BASE.drop(columns="Date"),
    "some dates missing": BASE.assign(Date=BASE["Date"].mask(ROWS % 4 == 0)),
    "numbered wells": BASE.assign(Well=ROWS // 7 + 101),
    "no sites": BASE.drop(columns=["Well", "Date"]),
    "a site missing": BASE.assign(Well=BASE["Well"].mask(ROWS == 3)),
    "no limit given": BASE.assign(**{ARSENIC: np.where(ROWS < 25, "ND", "0.01")}),
    "never detected": BASE.assign(**{ARSENIC: "ND"}),
    "over the range": BASE.assign(**{IRON: np.where(ROWS % 3, BASE[IRON].astype(str), ">10")}),
    "zeros": BASE.assign(**{IRON: np.where(ROWS < 30, 0, 2.5), "Lead (mg/L)": 0.0}),
    "negative": BASE.assign(**{"d18O (‰)": -7.5 + ROWS / 50, "ORP (mV)": 100.5 - 9 * ROWS}),
    "huge": BASE.assign(**{IRON: np.resize([1e300, np.inf, 1e-300, 1, 2], len(BASE))}),
    "an empty sample": BASE.assign(**{n: BASE[n].mask(ROWS == 34) for n in MEDIANS}),
}


@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize("name", TABLES)
def test_the_plume_is_never_background(name, is_marked):
    frame = TABLES[name] if is_marked else unmarked(TABLES[name])
    analysis = analyse(frame, n_clusters=2, n_trees=10, max_k=3, thresholds={BORON: 100})
    analysis = analysis.with_new_rows(NewRows(source(frame.iloc[[0, -2]])))
    for with_new_rows in (False, True):
        study = Study(analysis, with_new_rows)
        plume = study.sites.samples.sites[study.sites.samples.rows == 27]
        assert set(study.sites.statuses[plume]) <= {"affected", "check"}
        assert findings.headline(study).encode() in report_html(
            analysis, with_new_rows=with_new_rows
        )
        for file in files.TABLES:
            assert files.content(file, Study(analysis, with_new_rows)).count(b",") > 5


def test_dates_that_leave_no_background_give_no_all_clear():
    analysis = analyse(BASE, background_dates=("2030-01-01", ""))
    analysis.get(stages.forest)
    assert with_status(analysis, "background") == set()
    for view in ("Status", "Background", "Clusters and trends"):
        assert (
            "0 samples from 2030-01-01" in Dashboard(analysis).open("Sites", sites_view=view).text
        )
