"""Which sites or IDs recur among new rows, and whether they changed cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.core.cluster.space import Placement
from rfviz.table.matching import same_columns
from rfviz.table.rules import Roles
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits, find_visits, site_key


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
