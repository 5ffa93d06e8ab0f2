"""Questions and reshaping on Data, and survival on Profiles. The tables are simulated."""

import numpy as np
import pandas as pd

from rfviz import ui
from rfviz.analysis import stages
from tests.assess.test_survival import followed
from tests.pages.dashboard import Dashboard
from tests.support import analyse


def test_one_click_answers_a_question_and_the_curves_follow():
    dashboard = Dashboard(analyse(followed("N_Days", "Status", ("C", "D")), n_clusters=3))
    assert "Is “N_Days” a follow-up time" in dashboard.open("Data").text
    assert "follow-up time" not in dashboard.click(ui.plain("Yes: D is the event")).text
    dashboard.work.analysis.get(stages.clustering)
    shown = dashboard.open("Profiles", profiles_view="Survival").text
    assert "Survival differs between the clusters (log-rank p < 0.001)" in shown


def test_a_log_is_summed_up_with_one_click_and_a_summary_can_be_unticked():
    rng = np.random.default_rng(0)
    log = pd.DataFrame(
        {
            "Customer ID": [f"C{i:02d}" for i in rng.integers(60, size=900)],
            "Date": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=900), "D"),
            "Category": rng.choice(["tea", "cake", "soup"], 900),
            "Amount": rng.lognormal(2, 1, 900).round(2),
        }
    )
    dashboard = Dashboard(analyse(log)).open("Data").click("Make one row per Customer ID")
    assert dashboard.work.analysis.get(stages.table).n_rows == 60
    dashboard.app.checkbox("summary Shares of Category").uncheck()
    roles = dashboard.settle().work.analysis.get(stages.selection).roles
    assert {role for name, role in roles.items() if name.startswith("Category: ")} == {"describe"}
