"""Small simulated tables, and analyses of them with few trees."""

import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.table import roles
from rfviz.table.features import encode
from rfviz.table.frames import from_frame
from rfviz.table.labels import Labels
from rfviz.table.meanings.accounts import general_accounts
from rfviz.table.reported import ReportedTable
from rfviz.table.selection import Selection
from rfviz.table.source import Source

ROOT = Path(__file__).parent.parent
FEW_TREES = {"n_forests": 2, "n_trees": 60}
FEW_TREE_FLAGS = ["--forests", "2", "--trees", "60"]
HOSTILE = ["**a**", "$x$", "![x](http://y/z.png)", "<b>b</b>", "%{y}", "=1+1", ":smile:"]
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


def groups(sizes=(40, 30, 20), n_columns=5, seed=0, gaps=0.0):
    """Well-separated groups with one category, in random order, and each row's group."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = np.array([np.roll(np.arange(len(sizes)), j) for j in range(n_columns)]).T * 8
    values = (20 + centres[truth] + rng.normal(size=(len(truth), n_columns))).round(2)
    frame = pd.DataFrame(values, columns=[f"v{j}" for j in range(n_columns)])
    frame["kind"] = [f"type {'abcdefgh'[group]}" for group in truth]
    return frame.mask(rng.random(frame.shape) < gaps), truth


def source(frame, name="table.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def analyse(frame, **settings):
    return Analysis(source(frame), Settings(**{**FEW_TREES, **settings}))


def suggest_roles(table):
    return roles.suggest_roles(table, general_accounts(table, {}))


def features(frame):
    return encode(from_frame(frame).columns, np.arange(len(frame)))


def converted(folder, name, content, to):
    (folder / name).write_bytes(content)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", to, "--outdir", "out", name]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=200)
    return next((folder / "out").iterdir())


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def customers(n_rows=900, seed=0):
    """Simulated customers in three loose segments."""
    rng = np.random.default_rng(seed)
    segment = rng.choice(3, n_rows, p=[0.45, 0.3, 0.25])

    def pick(levels, shares):
        return [rng.choice(levels, p=shares[i]) for i in segment]

    tenure = rng.gamma(np.array([3, 30, 8])[segment], np.array([3, 1.8, 4])[segment]).round()
    charge = rng.normal(np.array([72, 96, 24])[segment], np.array([10, 11, 3])[segment]).round(2)
    return pd.DataFrame(
        {
            "Customer": [f"C{i:04d}" for i in range(n_rows)],
            "Tenure (months)": tenure,
            "Monthly charge": charge,
            "Contract": pick(
                ["monthly", "one year", "two years"],
                [[0.9, 0.08, 0.02], [0.05, 0.3, 0.65], [0.3, 0.35, 0.35]],
            ),
            "Internet": pick(
                ["fibre", "DSL", "none at all"], [[0.7, 0.3, 0], [0.65, 0.35, 0], [0, 0.05, 0.95]]
            ),
            "Support plan": pick(["no", "yes"], [[0.9, 0.1], [0.2, 0.8], [0.95, 0.05]]),
            "Spend": (tenure * charge).round(),
            "Churn": pick(["no", "yes"], [[0.55, 0.45], [0.92, 0.08], [0.88, 0.12]]),
        }
    )


def reported(frame, weights=None):
    table = from_frame(frame)
    every_row = Selection({}, {}, np.arange(len(frame)), 0, False, ())
    return ReportedTable(table, general_accounts(table, {}), every_row, weights, Labels(table, {}))


def survey(n_rows=600, seed=0):
    """Simulated respondents with three attitudes to travel."""
    rng = np.random.default_rng(seed)
    segment = rng.choice(3, n_rows, p=[0.4, 0.35, 0.25])
    words = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    means = {
        "I enjoy driving": [3.5, 1, 1],
        "Parking is easy": [3.2, 1, 2],
        "Buses are reliable": [0.7, 3.3, 1.5],
        "Fares are fair": [1, 3, 1],
        "Cycling feels safe": [1, 1, 3.5],
        "I like to walk": [1, 2.5, 3.5],
    }
    answers = {
        question: np.take(
            words, rng.normal(np.take(own, segment), 0.7).round().astype(int), mode="clip"
        )
        for question, own in means.items()
    }
    return pd.DataFrame(
        {
            **answers,
            "Age": rng.normal(np.take([52, 44, 36], segment), 11).clip(18, 90).round(),
            "Gender": rng.choice(["female", "male"], n_rows),
            "weight": rng.lognormal(-0.05, 0.3, n_rows).round(3),
        }
    )
