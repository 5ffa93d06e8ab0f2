"""Which sites or IDs recur among new rows, and whether they changed cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core.cluster.space import Placement
from rfviz.core.statistics import chi_square_p, cross_table
from rfviz.table.matching import same_columns
from rfviz.table.rules import Roles
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits, find_visits, site_key

_MOST_RECUR = 0.5  # of the new rows


@dataclass(frozen=True, eq=False)
class Recurrence:
    """The columns that name a site or a row in the two tables; empty where there is none."""

    fitted: str
    new: str
    days: np.ndarray  # of the new rows; NaN if they have no date


def find_recurrence(
    suggested_roles: Roles, selection: Selection, visits: Visits, new_table: Table
) -> Recurrence:
    # A row number that recurs is not the same site.
    ids = [name for name in selection.named("id") if not suggested_roles[name].reason.is_a_count]
    names = list(filter(None, [visits.site, *ids]))
    same = same_columns([*names, visits.date], new_table)
    guessed = find_visits(new_table, None, same.get(visits.date), of_sites=True)
    is_dated = guessed.date and new_table[guessed.date].kind == "date"
    days = new_table[guessed.date].values if is_dated else np.full(new_table.n_rows, np.nan)
    fitted = next((name for name in names if name in same), visits.site)
    return Recurrence(fitted, same.get(fitted, guessed.site if fitted else ""), days)


def latest_clusters(
    table: Table, name: str, rows: np.ndarray, placed: Placement, days: np.ndarray
) -> pd.DataFrame:
    """Return each site that the column names among `rows`, with the cluster of its last visit."""
    sites = table[name].shown(rows) if name else [""] * len(rows)
    order = np.argsort(np.nan_to_num(days[rows]), kind="stable")
    visits = pd.DataFrame({"site": sites, "cluster": placed.numbers}).iloc[order]
    visits = visits[visits["site"] != ""]
    return visits.assign(key=visits["site"].map(site_key)).drop_duplicates("key", keep="last")


def find_moves(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """Return the sites that are in two tables of `latest_clusters`, those that moved first."""
    both = now.drop(columns="site").merge(before, on="key", suffixes=("_now", "_before"))
    both["moved"] = both["cluster_before"] != both["cluster_now"]
    columns = ["site", "cluster_before", "cluster_now", "moved"]
    return both[columns].sort_values("moved", ascending=False, kind="stable")


@dataclass(frozen=True, eq=False)
class Shift:
    """How the clusters' shares changed from the fitted rows to the new ones."""

    from_to: np.ndarray  # (k, k) counts of those in both tables
    is_paired: bool  # whether the test is of those alone, since they are most of the new rows
    p: float


def find_shift(moves: pd.DataFrame, before: np.ndarray, now: np.ndarray, k: int) -> Shift:
    """Test the shares: by Stuart–Maxwell where the same IDs recur, or else by chi-square."""
    ends = (moves[name].to_numpy(int) - 1 for name in ("cluster_before", "cluster_now"))
    from_to = cross_table(next(ends), next(ends), k, k)
    if len(moves) >= _MOST_RECUR * len(now) > 0:
        both_ways = from_to + from_to.T
        covariance = np.diag(both_ways.sum(axis=1)) - both_ways
        change = from_to.sum(axis=0) - from_to.sum(axis=1)
        freedom = np.linalg.matrix_rank(covariance)
        p = special.chdtrc(freedom, change @ np.linalg.pinv(covariance) @ change) if freedom else 1
        return Shift(from_to, True, float(p))
    labels = np.unique(np.concatenate([before, now]), return_inverse=True)[1]
    waves = np.repeat([0, 1], [len(before), len(now)])
    return Shift(
        from_to, False, chi_square_p(labels, waves, np.ones(len(waves))) if len(now) else np.nan
    )
