"""Suggested roles, on simulated columns."""

import numpy as np
import pandas as pd
import pytest

from rfviz.table.frames import from_frame
from tests.support import suggest_roles

N = 300
RNG = np.random.default_rng(0)
EC = RNG.lognormal(6, 0.5, N).round()
GROUP = RNG.choice(["a", "b", "c"], N)
DISTINCT = RNG.choice(np.arange(1000, 90000), N, replace=False)


def roles_of(columns):
    return suggest_roles(from_frame(pd.DataFrame({"EC": EC, "group": GROUP, **columns})))


@pytest.mark.parametrize(
    ("name", "values", "role", "reason"),
    [
        ("n", np.arange(N) + 1, "id", "row number"),
        ("RespId", DISTINCT, "id", "different value"),
        ("CASEID", DISTINCT, "id", "different value"),
        ("tag", [f"T-{i}" for i in DISTINCT], "id", "different value"),
        ("site_id", DISTINCT % 40, "describe", "ID"),
        ("seen", pd.date_range("2024-01-01", periods=N), "describe", "date"),
        ("remark", [f"the pump ran for {i} minutes" for i in DISTINCT], "describe", "free text"),
        ("Latitude", RNG.uniform(50, 51, N), "describe", "coordinate"),
        ("UTM-X", RNG.uniform(5e5, 6e5, N), "describe", "coordinate"),
        ("weight", RNG.gamma(4, 0.25, N), "describe", "survey weight"),
        ("sampling_weight", RNG.gamma(4, 900, N), "describe", "survey weight"),
        ("TDS", EC * 0.64, "describe", "0.64 × EC"),
        ("TDS", np.where(DISTINCT % 7, (EC * 0.64).round(), np.nan), "describe", "0.64 × EC"),
        ("code", pd.Series(GROUP).map({"a": 3, "b": 1, "c": 2}), "describe", "repeats group"),
        ("Churn", np.where(DISTINCT % 3, "No", "Yes"), "describe", "outcome"),
        ("is_churned", DISTINCT % 2, "describe", "outcome"),
        ("cluster", DISTINCT % 4 + 1, "describe", "outcome"),
        ("nothing", np.full(N, np.nan), "ignore", "empty"),
        ("year", np.full(N, 2024), "ignore", "same value"),
        ("Hg", ["<1", "<2", "ND"] * (N // 3), "ignore", "never detected"),
        ("rare", np.where(np.arange(N) < 9, EC, np.nan), "ignore", "97%"),
    ],
)
def test_a_column_that_should_not_shape_clusters_gets_a_reason(name, values, role, reason):
    roles = roles_of({name: values})
    assert roles[name].role == role
    assert reason in roles[name].reason.words
    assert roles["EC"].role == roles["group"].role == "use"


@pytest.mark.parametrize(
    "columns",
    [
        {"income": DISTINCT, "lipid": RNG.permutation(DISTINCT)},
        {"income": np.sort(DISTINCT), "number of visits": RNG.permutation(DISTINCT)},
        {"x": RNG.normal(5, 1, N), "y": RNG.normal(5, 1, N), "long": RNG.normal(5, 1, N)},
        {"weight": RNG.normal(70, 9, N)},
        {"TDS": EC * 0.64 + RNG.normal(0, 0.5, N)},
        {"brand": [f"brand {i % 24}" for i in DISTINCT]},
        {"Hg": ["<1"] * (N - 3) + [4, 5, 6]},
        {"target speed": RNG.normal(70, 9, N), "churn calls": DISTINCT % 4, "class": DISTINCT % 3},
        {"huge": [np.inf, -np.inf, 1e308, -1e308, 2.0] * (N // 5)},
    ],
    ids=lambda columns: " ".join(columns),
)
def test_ordinary_measurements_raise_no_false_alarm(columns):
    assert {(s.role, s.reason.words) for s in roles_of(columns).values()} == {("use", "")}


def test_large_x_and_y_that_vary_little_are_coordinates():
    roles = roles_of({"X": RNG.uniform(5e5, 6e5, N), "Y": RNG.uniform(9.4e6, 9.5e6, N)})
    assert roles["X"].reason.words == roles["Y"].reason.words == "a coordinate"


def test_a_repeat_is_found_far_apart_in_a_wide_table():
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 900)))
    frame[899] = 5 - 2 * frame[3]
    roles = suggest_roles(from_frame(frame))
    assert [name for name, suggestion in roles.items() if suggestion.role != "use"] == ["899"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("entry", np.sort(RNG.choice(330, N, replace=False)) + 1),
        ("rank", RNG.permutation(N + 20)[:N] + 500),
        ("no in district", np.arange(N) % 40 + 1),
        ("S.No", RNG.permutation(5 * N)[:N]),
        ("GEOCODE", RNG.integers(10, 99, N)),
        ("place", 10**9 + RNG.integers(9, size=N) * 10**7 + RNG.integers(999, size=N)),
        ("Batch", RNG.integers(3, size=N)),
    ],
)
def test_what_only_files_the_rows_is_not_clustered_on(name, values):
    assert roles_of({"other": RNG.random(N), name: values})[name].role != "use"


def test_classes_that_are_only_bands_of_a_number_are_described():
    rng = np.random.default_rng(0)
    fluoride = rng.lognormal(0, 0.7, 200).round(2)
    ph = rng.normal(7.4, 0.7, 200).round(1)
    rock = rng.integers(2, size=200)
    frame = pd.DataFrame(
        {
            "F": fluoride,
            "pH": ph,
            "depth": (rng.normal(30, 2, 200) + 30 * rock).round(1),
            "F class": np.array(["a", "b", "c"])[np.digitize(fluoride, [0.7, 1.5])],
            "potable": np.where((ph >= 6.5) & (ph <= 8.5), "yes", "no"),
            "rock": np.array(["clay", "sand"])[rock],  # apart in depth, but not by a rule
        }
    )
    reasons = {name: role.reason.words for name, role in suggest_roles(from_frame(frame)).items()}
    assert {name: words for name, words in reasons.items() if words} == {
        "F class": "only bands of F",
        "potable": "only bands of pH",
    }
