"""Small simulated tables, and analyses of them with few trees."""

import socket
from pathlib import Path

import numpy as np
import pandas as pd

from rfviz.data.features import encode
from rfviz.data.frames import from_frame
from rfviz.data.table import Source
from rfviz.pipeline import Analysis
from rfviz.settings import Settings

ROOT = Path(__file__).parent.parent
FEW_TREES = {"n_forests": 2, "n_trees": 60}
FEW_TREE_FLAGS = ["--forests", "2", "--trees", "60"]
HOSTILE = ["**a**", "$x$", "![x](http://y/z.png)", "<b>b</b>", "%{y}", "=1+1", ":smile:"]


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


def features(frame):
    return encode(from_frame(frame).columns, np.arange(len(frame)))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
