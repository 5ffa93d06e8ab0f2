"""Survival by cluster. The tables are simulated; the values are R's survfit and survdiff."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rfviz.analysis import stages
from rfviz.errors import InputError
from rfviz.present import files
from rfviz.present.summary import summarise
from tests.support import analyse, groups


def followed(time="time", event="event", answers=(0, 1)):
    frame, group = groups((20, 20, 20))
    frame = frame.iloc[np.argsort(group, kind="stable")]
    i = np.arange(60).reshape(20, 3).T.ravel()
    happened = (i * 5 % 7 > i % 3 * 2 - 1) & (i % 4 != 1)
    outcome = {time: i * 7 % 23 + 1 + 6 * (i % 3), event: np.take(answers, happened * 1)}
    return frame.assign(**outcome)


def curves(frame, **settings):
    return analyse(frame, n_clusters=3, **settings).get(stages.survival_curves)


def test_medians_intervals_numbers_at_risk_and_the_test_are_rs():
    analysis = analyse(followed(), n_clusters=3)
    table = pd.read_csv(io.BytesIO(files.content("survival.csv", analysis))).sort_values("median")
    expected = [[20, 15, 15, 12, np.nan], [20, 10, 24, 22, np.nan], [20, 6, 34, 30, np.nan]]
    assert_allclose(table[["n", "events", "median", "low", "high"]], expected)
    assert_allclose(table["p"], 1.3642377835e-06)
    at_risk = analysis.get(stages.survival_curves).at_risk_at(np.array([0, 10, 20, 30]))
    assert at_risk[table.index].tolist() == [[20, 14, 4, 0], [20, 17, 9, 0], [20, 20, 13, 4]]


def test_a_follow_up_that_replicates_repeat_counts_once():
    once = followed().assign(Patient=[f"P{i}" for i in range(60)])
    twice = curves(pd.concat([once, once.assign(v0=once["v0"] + 0.1)]), replicates="Patient")
    assert sorted(twice.table["events"]) == [6, 10, 15]
    assert twice.log_rank_p == pytest.approx(1.3642377835e-06)


def test_the_patients_of_one_hospital_all_count():
    frame = followed().assign(Site=[f"H{i % 10}" for i in range(60)])
    assert curves(frame, replicates="Site").table["n"].sum() == 60


def test_a_censored_time_has_no_mean():
    analysis = analyse(followed(), n_clusters=3, roles={"time": "describe", "event": "describe"})
    assert analysis.get(stages.differences).tests.empty
    assert summarise(analysis).sentences["survival"].endswith("(log-rank p < 0.001).")


@pytest.mark.parametrize(
    "answers", [(1, 2), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), ("C", "D"), ("no", "yes")]
)
def test_the_event_is_found_however_it_is_written(answers):
    assert curves(followed(answers=answers)).events.sum() == 31


def test_the_analyst_can_say_which_value_is_the_event():
    assert curves(followed(), event_value="0").events.sum() == 29
    with pytest.raises(InputError, match="“event” has no value “2”"):
        curves(followed(), event_value="2")


def test_days_before_a_status_are_asked_about_and_meanwhile_form_no_clusters():
    analysis = analyse(followed("N_Days", "Status", ("C", "D")), n_clusters=3)
    (question,) = analysis.get(stages.questions)
    assert question.answers[2].settings == {"survival": ("N_Days", "Status"), "event_value": "D"}
    assert analysis.get(stages.selection).roles["N_Days"] != "use"
    assert analysis.get(stages.survival_curves) is None


def test_a_code_under_the_name_survival_is_not_guessed():
    analysis = analyse(
        followed("overall_survival_months", "overall_survival", (1, 0)), n_clusters=3
    )
    assert analysis.get(stages.survival_curves) is None
    (question,) = analysis.get(stages.questions)
    answered = analysis.with_settings(**question.answers[1].settings)
    assert answered.get(stages.survival_curves).events.sum() == 31


def test_every_kind_of_death_is_the_event():
    frame = followed("OS months", "Vital status", ("Living", "Died of disease"))
    other = (frame["Vital status"] != "Living") & (frame["OS months"] > 20)
    frame.loc[other, "Vital status"] = "Died of other causes"
    assert curves(frame).events.sum() == 31


def test_a_time_that_only_the_dead_have_gives_no_curves_unasked():
    frame = followed("days_to_death", "vital_status", ("Alive", "Dead"))
    frame["days_to_death"] = frame["days_to_death"].where(frame["vital_status"] == "Dead")
    analysis = analyse(frame, n_clusters=3)
    assert analysis.get(stages.survival_curves) is None
    assert analysis.get(stages.selection).roles["days_to_death"] != "use"
