"""The next round of samples, judged against the same background."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.analysis.assigning import Assignment
from rfviz.analysis.staging import stage
from rfviz.core.cluster.clustering import Clustering
from rfviz.fields import FieldChoice
from rfviz.fields.water.monitoring import next_round
from rfviz.fields.water.monitoring.cluster_check import check_with_clusters
from rfviz.fields.water.monitoring.contrast import Levels
from rfviz.fields.water.monitoring.evidence import weigh
from rfviz.fields.water.monitoring.samples import Samples, later_rows, product_column
from rfviz.fields.water.monitoring.screening import without_unit_jumps
from rfviz.fields.water.monitoring.sites import Sites
from rfviz.fields.water.monitoring.trends import find_trends
from rfviz.fields.water.rules import is_analyte
from rfviz.table.features import encode
from rfviz.table.matching import conformed, match_columns, same_columns
from rfviz.table.preparation.codes import Codes, without_codes
from rfviz.table.roles import SuggestedRole
from rfviz.table.selection import Selection
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits, find_visits


@stage
def lasting_ids(suggested_roles: dict[str, SuggestedRole], selection: Selection) -> list[str]:
    """Return the ID columns, less row numbers: one that recurs is not the same site."""
    return [name for name in selection.named("id") if not suggested_roles[name].reason.is_a_count]


def _naming(fitted: Visits, ids: list[str], new: Table) -> tuple[str, str, np.ndarray]:
    """The fitted and the new column that name a site or a row, and the new rows' days."""
    names = list(filter(None, [fitted.site, *ids]))
    same = same_columns([*names, fitted.date], new)
    guessed = find_visits(new, None, same.get(fitted.date), of_water=True)
    days = (
        new[guessed.date].values
        if guessed.date and new[guessed.date].kind == "date"
        else np.full(new.n_rows, np.nan)
    )
    ours = next((name for name in names if name in same), fitted.site)
    return ours, same.get(ours, guessed.site if ours else ""), days


@stage
def moves(
    table: Table,
    lasting_ids: list[str],
    selection: Selection,
    visits: Visits,
    clustering: Clustering,
    assignment: Assignment,
) -> pd.DataFrame:
    """Empty unless sites or IDs recur."""
    fitted, new = table, assignment
    ours, theirs, new_days = _naming(visits, lasting_ids, new.table)
    days = fitted[visits.date].values if visits.date else np.zeros(fitted.n_rows)

    def placed(
        found: Table, name: str, rows: np.ndarray, numbers: np.ndarray, when: np.ndarray
    ) -> pd.DataFrame:
        sites = found[name].shown(rows) if ours and theirs else [""] * len(rows)
        frame = pd.DataFrame({"site": sites, "cluster": numbers}).iloc[
            np.argsort(np.nan_to_num(when[rows]), kind="stable")
        ]
        return frame[frame["site"] != ""]

    before = placed(fitted, ours, selection.rows, clustering.numbers, days)
    return next_round.moves(before, placed(new.table, theirs, new.rows, new.numbers, new_days))


@stage
def next_results(
    table: Table, codes: Codes, samples: Samples, new_table: Table, *, matches: Mapping[str, str]
) -> dict[str, Column]:
    """The new file's results, under the fitted names and in their units, and its new analytes."""
    fitted, new = table, new_table
    earlier = [fitted[column.name] for column in samples.columns]
    wanted = encode(earlier, np.arange(fitted.n_rows)).variables
    matched = match_columns(wanted, new, matches)
    columns = conformed(wanted, new, matched)[0]
    taken = {*matched.found.values(), *same_columns(fitted.by_name, new).values()}
    more = [c for c in new.columns if c.name not in taken and c is not product_column(new)]
    return {
        **{name: without_codes(own, codes.get(name, ())) for name, own in columns.items()},
        **{column.name: column for column in more if is_analyte(column)},
    }


@stage
def next_samples(
    table: Table,
    field: FieldChoice,
    lasting_ids: list[str],
    selection: Selection,
    visits: Visits,
    samples: Samples,
    new_table: Table,
    next_results: dict[str, Column],
    *,
    site_names: Mapping[str, str],
    keep_qc_rows: bool,
) -> Samples:
    """The earlier samples and the new ones, with every analyte, clustered on or not."""
    new = new_table
    checks = [] if keep_qc_rows else field.knowledge.odd_rows(new, [])
    rows = later_rows(new, selection.filtered, checks)
    _, site, days = _naming(visits, lasting_ids, new)
    names = new[site].shown(rows) if site else [""] * len(rows)
    names = [
        site_names.get(n, n) or f"New row {i}"
        for n, i in zip(names, new.file_rows[rows], strict=True)
    ]
    product = product_column(new)
    return next_round.followed_by(
        samples,
        table.n_rows + rows,
        np.array(names, dtype=object),
        days[rows],
        {name: column.take(rows) for name, column in next_results.items()},
        product and product.take(rows),
    )


@stage
def next_sites(table: Table, sites: Sites, next_samples: Samples, assignment: Assignment) -> Sites:
    before, now, n_fitted = sites, next_samples, table.n_rows
    by_row = np.full(n_fitted + assignment.table.n_rows, -1)
    by_row[before.samples.rows] = before.labels
    by_row[n_fitted + assignment.rows] = assignment.labels
    # After a jump of units, the side on which the limits were set is the one to trust.
    trusted_days = {
        baseline.column.name: np.fmax.reduce(before.samples.days[baseline.used], initial=np.nan)
        for baseline in before.background.baselines
    }
    trusted, jumps = without_unit_jumps(now, trusted_days)
    levels, labels = Levels(trusted), by_row[now.rows]
    background = before.background.covering(now)
    return replace(
        before,
        samples=now,
        levels=levels,
        jumps=jumps,
        labels=labels,
        background=background,
        evidence=weigh(levels, background),
        check=check_with_clusters(
            now, labels, before.check.clusters, has_structure=before.check.has_structure
        ),
        trends=find_trends(trusted),
    )
