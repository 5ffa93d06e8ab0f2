"""The stages of a study of sites, after the general ones: background, statuses and trends."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.analysis.assigning import Assignment
from rfviz.analysis.stages import *  # noqa: F403  (so that one name serves for both)
from rfviz.analysis.staging import stage, stage_by_result
from rfviz.assess.moves import Recurrence
from rfviz.assess.structure.verdict import Structure
from rfviz.core.cluster.clustering import Clustering
from rfviz.errors import InputError
from rfviz.fields.water.monitoring import choice, next_round
from rfviz.fields.water.monitoring import samples as sampling
from rfviz.fields.water.monitoring.background import Background, find_background
from rfviz.fields.water.monitoring.evidence import compare_with_background
from rfviz.fields.water.monitoring.places import Places, find_places
from rfviz.fields.water.monitoring.samples import MOST_ANALYTES, Samples, product_column
from rfviz.fields.water.monitoring.screening import Screened, without_unit_jumps
from rfviz.fields.water.monitoring.sites import Sites
from rfviz.fields.water.monitoring.standards import Standards
from rfviz.fields.water.monitoring.trends import find_trends
from rfviz.fields.water.rules import is_analyte
from rfviz.table.features import encode
from rfviz.table.labels import Labels
from rfviz.table.matching import conformed, match_columns, same_columns
from rfviz.table.meanings.account import Accounts, because
from rfviz.table.options import ByName
from rfviz.table.preparation.codes import Codes, without_codes
from rfviz.table.reasons import Cause
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits


@stage
def standards(
    *, thresholds: Mapping[str, float], lower_thresholds: Mapping[str, float]
) -> Standards:
    return Standards(thresholds, lower_thresholds)


@stage_by_result
def analytes(
    table: Table, field: FieldChoice, accounts: Accounts, selection: Selection
) -> tuple[str, ...]:
    of_water = field.name == "water"
    columns = sampling.analyte_columns(table, accounts, selection, of_water=of_water)
    return tuple(column.name for column in columns)


@stage_by_result
def only_limited(table: Table, analytes: tuple[str, ...], standards: Standards) -> tuple[str, ...]:
    """Return the columns that have a standard, but are not compared with background."""
    others = [name for name in standards.columns if name not in analytes[:MOST_ANALYTES]]
    return tuple(name for name in others if table[name].kind == "number")


@stage
def samples(
    table: Table,
    accounts: Accounts,
    selection: Selection,
    visits: Visits,
    analytes: tuple[str, ...],
    only_limited: tuple[str, ...],
    *,
    site_names: Mapping[str, str],
) -> Samples:
    if not analytes:
        raise InputError("Background limits need at least one column of measurements.")
    rows = selection.counted(table)
    places = because(accounts, Cause.COORDINATE)
    return Samples.of(
        rows,
        sampling.names_of_sites(table, rows, visits, selection.named("id"), places, site_names),
        table[visits.date].values[rows] if visits.date else np.full(len(rows), np.nan),
        [table[name] for name in analytes[:MOST_ANALYTES]],
        [table[name] for name in only_limited],
        product_column(table),
    )


@stage
def screened(samples: Samples) -> Screened:
    return without_unit_jumps(samples, {})


@stage
def trends(screened: Screened) -> pd.DataFrame:
    return find_trends(screened.samples)


@stage
def sample_clusters(
    table: Table, selection: Selection, samples: Samples, clustering: Clustering
) -> np.ndarray:
    """Return each sample's cluster, or -1."""
    by_row = np.full(table.n_rows, -1)
    by_row[selection.rows] = clustering.labels
    return by_row[samples.rows]


@stage
def background_sites(
    table: Table, selection: Selection, screened: Screened, *, background_where: ByName | None
) -> choice.BackgroundChoice:
    """Return the background, unless clusters are chosen. It does not depend on the forests."""
    samples = screened.samples
    where = background_where
    if where and (named := choice.by_values(table, samples, where, "named")).samples.any():
        return named
    excluded = set(selection.because(Cause.CHOSEN)) & set(selection.named("ignore"))
    columns = [column for column in table.columns if column.name not in excluded]
    if where is None and (marks := choice.plain_marks(columns, samples)):
        return choice.by_values(table, samples, marks, "marked")
    return replace(choice.propose(screened), dropped="named" if where else "")


@stage
def background(
    screened: Screened,
    sample_clusters: np.ndarray,
    background_sites: choice.BackgroundChoice,
    clustering: Clustering,
    *,
    background: Mapping[str, tuple[int, ...]],
    background_dates: tuple[str, str],
) -> Background:
    chosen = background_sites
    if clusters := background.get(clustering.fingerprint):
        chosen = choice.by_clusters(screened.samples, sample_clusters, clusters)
    elif any(background.values()):
        chosen = replace(background_sites, dropped="clusters")
    return find_background(screened, chosen, background_dates)


@stage
def sites(
    samples: Samples,
    screened: Screened,
    sample_clusters: np.ndarray,
    clustering: Clustering,
    structure: Structure,
    background: Background,
    standards: Standards,
    trends: pd.DataFrame,
    labels: Labels,
) -> Sites:
    clusters = choice.background_clusters(sample_clusters, background.choice.samples, clustering.k)
    return Sites(
        samples=samples,
        levels=screened,
        labels=sample_clusters,
        background=background,
        standards=standards,
        evidence=compare_with_background(screened, background),
        background_clusters=clusters,
        has_structure=structure.verdict in ("groups", "continuum"),
        trends=trends,
        label=labels.bare,
    )


@stage
def places(table: Table, samples: Samples, coordinates: tuple[str, ...]) -> Places | None:
    return find_places(samples, *(table[name] for name in coordinates)) if coordinates else None


@stage
def next_results(
    table: Table, codes: Codes, samples: Samples, new_table: Table, *, matches: Mapping[str, str]
) -> dict[str, Column]:
    """Return the new results, under the fitted names and in their units, and any new analytes."""
    earlier = [table[column.name] for column in samples.columns]
    wanted = encode(earlier, np.arange(table.n_rows)).variables
    matched = match_columns(wanted, new_table, matches)
    columns = conformed(wanted, new_table, matched)[0]
    taken = {*matched.found.values(), *same_columns(table.by_name, new_table).values()}
    product = product_column(new_table)
    more = [c for c in new_table.columns if c.name not in taken and c is not product]
    return {
        **{name: without_codes(column, codes.get(name, ())) for name, column in columns.items()},
        **{column.name: column for column in more if is_analyte(column)},
    }


@stage
def next_samples(
    table: Table,
    field: FieldChoice,
    selection: Selection,
    samples: Samples,
    new_table: Table,
    recurrence: Recurrence,
    next_results: dict[str, Column],
    *,
    site_names: Mapping[str, str],
    keep_qc_rows: bool,
) -> Samples:
    """Return the earlier samples and the new ones, with every analyte, clustered on or not."""
    checks = [] if keep_qc_rows else field.rules.suspect_rows(new_table, [])
    rows = next_round.later_rows(new_table, selection.filtered, checks)
    spelled = new_table[recurrence.new].shown(rows) if recurrence.new else [""] * len(rows)
    numbered = zip(spelled, new_table.file_rows[rows], strict=True)
    names = [site_names.get(name, name) or f"New row {number}" for name, number in numbered]
    product = product_column(new_table)
    return next_round.followed_by(
        samples,
        table.n_rows + rows,
        np.array(names, dtype=object),
        recurrence.days[rows],
        {name: column.take(rows) for name, column in next_results.items()},
        product and product.take(rows),
    )


@stage
def next_sites(table: Table, sites: Sites, next_samples: Samples, assignment: Assignment) -> Sites:
    """Return the sites as of the new samples, judged against the same background."""
    by_row = np.full(table.n_rows + assignment.table.n_rows, -1)
    by_row[sites.samples.rows] = sites.labels
    by_row[table.n_rows + assignment.rows] = assignment.labels
    # After a jump of units, the side on which the limits were set is the one to trust.
    trusted_days = {
        baseline.column.name: np.fmax.reduce(sites.samples.days[baseline.used], initial=np.nan)
        for baseline in sites.background.baselines
    }
    levels = without_unit_jumps(next_samples, trusted_days)
    background = sites.background.covering(next_samples)
    return replace(
        sites,
        samples=next_samples,
        levels=levels,
        labels=by_row[next_samples.rows],
        background=background,
        evidence=compare_with_background(levels, background),
        trends=find_trends(levels.samples),
    )
