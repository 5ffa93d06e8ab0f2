"""Where and when the rows were collected."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rfviz.table.reasons import Cause
from rfviz.table.roles import SuggestedRole
from rfviz.table.table import timestamps

_EASTWARD = re.compile(r"lon|lng|east|rechts|(?<![a-z])x(?![a-z])|^x", re.IGNORECASE)
MAX_PERIODS = 60


def coordinate_columns(suggested: Mapping[str, SuggestedRole]) -> list[str]:
    """An eastward and a northward one first, if their names tell."""
    names = [name for name, role in suggested.items() if role.reason.cause is Cause.COORDINATE]
    east = [name for name in names if _EASTWARD.search(name)]
    north = [name for name in names if name not in east]
    return list(dict.fromkeys([*east[:1], *north[:1], *names]))


def weight_columns(suggested: Mapping[str, SuggestedRole]) -> list[str]:
    return [name for name, role in suggested.items() if role.reason.cause is Cause.SURVEY_WEIGHT]


def counts_over_time(days: np.ndarray, labels: np.ndarray, k: int) -> tuple[str, pd.DataFrame]:
    """The finest calendar period that gives few enough bars, and (periods, k) counts of rows."""
    known = ~np.isnan(days)
    span = np.ptp(days[known])
    periods = (("day", "D", 1), ("week", "W", 7), ("month", "M", 30), ("quarter", "Q", 91))
    name, code = next(
        ((n, c) for n, c, size in periods if span / size < MAX_PERIODS), ("year", "Y")
    )
    starts = pd.DatetimeIndex(timestamps(days[known])).to_period(code).start_time
    return name, pd.crosstab(starts, labels[known]).reindex(columns=range(k), fill_value=0)
