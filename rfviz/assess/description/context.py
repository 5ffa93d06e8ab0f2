"""Where and when the rows were collected."""

import re

import numpy as np
import pandas as pd

from rfviz.core.statistics import cross_table
from rfviz.table.meanings.account import Accounts, because
from rfviz.table.reasons import Cause
from rfviz.table.table import timestamps

_EASTWARD = re.compile(r"lon|lng|east|rechts|(?<![a-z])x(?![a-z])|^x", re.IGNORECASE)
MAX_PERIODS = 60


def coordinate_columns(accounts: Accounts) -> list[str]:
    """Return the coordinates: an eastward and a northward one first, if their names tell."""
    names = because(accounts, Cause.COORDINATE)
    east = [name for name in names if _EASTWARD.search(name)]
    north = [name for name in names if name not in east]
    return list(dict.fromkeys([*east[:1], *north[:1], *names]))


def counts_over_time(days: np.ndarray, labels: np.ndarray, k: int) -> tuple[str, pd.DataFrame]:
    """Return the finest calendar period that gives few enough bars, and (periods, k) counts."""
    known = ~np.isnan(days)
    span = np.ptp(days[known])
    periods = {"day": 1, "week": 7, "month": 30, "quarter": 91}
    name = next((name for name, size in periods.items() if span / size < MAX_PERIODS), "year")
    starts = pd.DatetimeIndex(timestamps(days[known])).to_period(name[0].upper()).start_time
    bars, starts = starts.factorize(sort=True)
    return name, pd.DataFrame(cross_table(bars, labels[known], len(starts), k), starts)
