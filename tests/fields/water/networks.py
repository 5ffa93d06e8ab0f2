"""Small simulated networks of wells. Those named U are upgradient and clean."""

import numpy as np
import pandas as pd

from rfviz.fields.water import stages

MEDIANS = {
    "Boron (mg/L)": 0.1,
    "Sulfate (mg/L)": 30,
    "Chloride (mg/L)": 12,
    "TDS (mg/L)": 250,
    "Calcium (mg/L)": 60,
    "Iron (mg/L)": 0.4,
    "Arsenic (mg/L)": 0.002,
    "Fluoride (mg/L)": 0.2,
}
BORON, SULFATE, CHLORIDE, TDS, CALCIUM, IRON, ARSENIC, FLUORIDE = MEDIANS
PLUME = {BORON: 60, SULFATE: 25, CHLORIDE: 12, TDS: 8}


def wells(prefix, number, factors=None):
    return {f"{prefix}{i + 1}": factors or {} for i in range(number)}


def network(factors, n_rounds=10, spread=0.15, seed=0):
    """`factors` gives, by well, how many times background some analytes are."""
    rng, rows = np.random.default_rng(seed), []
    for well, own in factors.items():
        levels = {n: m * own.get(n, 1) * rng.lognormal(0, spread) for n, m in MEDIANS.items()}
        rows += [
            {
                "Well": well,
                "Gradient": "Upgradient" if well.startswith("U") else "Downgradient",
                "Date": f"{day:%Y-%m-%d}",
                **{n: float(f"{x * rng.lognormal(0, 0.15):.3g}") for n, x in levels.items()},
            }
            for day in pd.date_range("2020-01-01", periods=n_rounds, freq="QS")
        ]
    return pd.DataFrame(rows)


def unmarked(frame):
    return frame.drop(columns="Gradient")


def with_status(analysis, status, stage=stages.sites):
    table = analysis.get(stage).table
    return set(table["site"][table["status"] == status])


def baseline(analysis, name):
    return next(b for b in analysis.get(stages.background).baselines if b.column.name == name)
