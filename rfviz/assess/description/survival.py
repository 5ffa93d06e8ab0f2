"""Survival by cluster: Kaplan–Meier curves, their medians, and the log-rank test."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core.cluster.clustering import Clustering
from rfviz.core.statistics import Z, cross_table
from rfviz.errors import InputError
from rfviz.table.meanings.survival import Survival, event_values
from rfviz.table.selection import Selection
from rfviz.table.table import Column, Table

_HAPPENED = re.compile(r"(\d\W*)?(d$|dead|death|dec|died|event|relaps|recur|progress|y|t)", re.I)
_DID_NOT = re.compile(r"(\d\W*)?(alive|living|cens|no|f)", re.I)
_EQUAL = 1e-8  # between a curve and one half


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The rows in use. A row without a time or a status has a time of NaN."""

    pair: Survival
    marks: tuple[str, ...]  # the values that stand for the event; any other is censored
    values: tuple[str, ...]
    times: np.ndarray
    events: np.ndarray
    repeats: np.ndarray  # whether an earlier row has the same individual's follow-up


def find_follow_up(
    table: Table,
    selection: Selection,
    survivals: tuple[Survival, ...],
    repeated_site: Column | None,
    *,
    event_value: str | None,
) -> FollowUp | None:
    """Return the first survival that is sure. Of codes, the highest marks the event."""
    if not (pair := next((pair for pair in survivals if pair.is_sure), None)):
        return None
    column = table[pair.event]
    values = event_values(column)
    if event_value and event_value not in values:
        raise InputError(
            f"“{pair.event}” has no value “{event_value}”. It has {', '.join(values)}."
        )
    likely = [x for x in values if _HAPPENED.match(x)]
    likely = likely or [max(reversed(values), key=lambda x: not _DID_NOT.match(x))]
    chosen = (event_value,) if event_value else tuple(likely)
    status = column.values[selection.rows]
    times = np.where(np.isnan(status), np.nan, table[pair.time].values[selection.rows])
    events = np.isin(status, [values[x] for x in chosen])
    repeats = np.zeros(len(times), bool)
    if repeated_site is not None:
        rows = pd.DataFrame({"who": repeated_site.values[selection.rows], "time": times}).dropna()
        # A hospital's patients have times of their own, and each counts.
        if rows.groupby("who")["time"].nunique().max() == 1:
            repeats[rows.index] = rows.duplicated()
    return FollowUp(pair, chosen, tuple(values), times, events, repeats)


@dataclass(frozen=True, eq=False)
class Curves:
    """All arrays but `times` are (k, n_times)."""

    of: FollowUp
    times: np.ndarray  # every distinct one
    at_risk: np.ndarray
    events: np.ndarray

    @property
    def surviving(self) -> np.ndarray:
        return np.cumprod(1 - self.events / self.at_risk.clip(1), axis=1)

    @property
    def table(self) -> pd.DataFrame:
        """By cluster, the median with its 95% interval on the log scale, as in `survfit`."""
        left = self.at_risk - self.events
        errors = np.sqrt(np.cumsum(self.events / (self.at_risk * left).clip(1), axis=1))
        surviving = self.surviving
        known = np.where(surviving > 0, surviving, np.nan)  # at 0, the interval is not defined
        curves = {
            "median": surviving,
            "low": known / np.exp(Z * errors),
            "high": known * np.exp(Z * errors),
        }
        counts = {"n": self.at_risk[:, 0], "events": self.events.sum(axis=1)}
        return pd.DataFrame(
            {
                "cluster": np.arange(len(surviving)) + 1,
                **{name: values.astype(int) for name, values in counts.items()},
                **{name: list(map(self._halfway, rows)) for name, rows in curves.items()},
                "p": self.log_rank_p,
            }
        )

    def _halfway(self, curve: np.ndarray) -> float:
        """Return when a curve reaches one half; the middle, if it stays exactly there."""
        if not len(reached := np.flatnonzero(curve <= 0.5 + _EQUAL)):
            return np.nan
        under = np.flatnonzero(curve < 0.5 - _EQUAL)
        return float(self.times[[reached[0], under[0] if len(under) else reached[0]]].mean())

    @property
    def log_rank_p(self) -> float:
        n, d = self.at_risk.sum(axis=0), self.events.sum(axis=0)
        shares = self.at_risk / n
        excess = (self.events - shares * d).sum(axis=1)
        weighted = shares * d * (n - d) / (n - 1).clip(1)
        covariance = np.diag(weighted.sum(axis=1)) - weighted @ shares.T
        if not (freedom := np.linalg.matrix_rank(covariance, 1e-9)):
            return np.nan
        return float(special.chdtrc(freedom, excess @ np.linalg.pinv(covariance, 1e-10) @ excess))

    def at_risk_at(self, times: np.ndarray) -> np.ndarray:
        """Return (k, len(times)) how many are still followed."""
        and_after = np.pad(self.at_risk, ((0, 0), (0, 1)))
        return and_after[:, np.searchsorted(self.times, times)].astype(int)

    def steps(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the corners of a cluster's curve, up to its last follow-up."""
        followed = np.flatnonzero(self.at_risk[cluster])
        corners = np.union1d(np.flatnonzero(self.events[cluster]), followed[-1:])
        heights = np.repeat([1, *self.surviving[cluster, corners]], 2)[:-1]
        return np.repeat([0, *self.times[corners]], 2)[1:], heights


def kaplan_meier(follow_up: FollowUp | None, clustering: Clustering) -> Curves | None:
    if follow_up is None or not (known := np.isfinite(follow_up.times) & ~follow_up.repeats).any():
        return None
    times, places = np.unique(follow_up.times[known], return_inverse=True)
    labels = clustering.labels[known]
    leaving, events = (
        cross_table(labels, places, clustering.k, len(times), weights).astype(float)
        for weights in (None, follow_up.events[known].astype(float))
    )
    return Curves(follow_up, times, leaving[:, ::-1].cumsum(axis=1)[:, ::-1], events)
