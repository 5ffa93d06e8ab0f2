"""Background, sites, trends and places."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.analysis.staging import stage, stage_by_result
from rfviz.assess.description.context import coordinate_columns
from rfviz.assess.structure.verdict import Structure
from rfviz.core.cluster.clustering import Clustering
from rfviz.errors import InputError
from rfviz.fields import FieldChoice
from rfviz.fields.water.monitoring import choice, cluster_check
from rfviz.fields.water.monitoring.background import Background, find_background
from rfviz.fields.water.monitoring.contrast import Levels
from rfviz.fields.water.monitoring.evidence import weigh
from rfviz.fields.water.monitoring.places import Places, find_places
from rfviz.fields.water.monitoring.samples import (
    MOST_ANALYTES,
    Samples,
    analyte_columns,
    product_column,
)
from rfviz.fields.water.monitoring.screening import UnitJump, without_unit_jumps
from rfviz.fields.water.monitoring.site_names import names_of_sites
from rfviz.fields.water.monitoring.sites import Sites
from rfviz.fields.water.monitoring.standards import Standards
from rfviz.fields.water.monitoring.trends import find_trends
from rfviz.table.labels import Labels
from rfviz.table.reasons import Cause
from rfviz.table.roles import SuggestedRole
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits


@stage
def standards(
    *, thresholds: Mapping[str, float], lower_thresholds: Mapping[str, float]
) -> Standards:
    return Standards(thresholds, lower_thresholds)


@stage_by_result
def analytes(
    table: Table,
    field: FieldChoice,
    suggested_roles: dict[str, SuggestedRole],
    selection: Selection,
) -> tuple[str, ...]:
    of_water = field.name == "water"
    found = analyte_columns(table, suggested_roles, selection, of_water=of_water)
    return tuple(column.name for column in found)


@stage_by_result
def only_limited(table: Table, analytes: tuple[str, ...], standards: Standards) -> tuple[str, ...]:
    """The columns that have a standard, but are not compared with background."""
    others = [n for n in standards.columns if n not in analytes[:MOST_ANALYTES]]
    return tuple(name for name in others if table[name].kind == "number")


@stage
def samples(
    table: Table,
    suggested_roles: dict[str, SuggestedRole],
    selection: Selection,
    visits: Visits,
    analytes: tuple[str, ...],
    only_limited: tuple[str, ...],
    *,
    site_names: Mapping[str, str],
) -> Samples:
    if not analytes:
        raise InputError("Background limits need at least one column of measurements.")
    own, date = table, visits.date
    rows, ids = selection.counted(own), selection.named("id")
    places = [n for n, s in suggested_roles.items() if s.reason.cause is Cause.COORDINATE]
    return Samples.of(
        rows,
        names_of_sites(own, rows, visits, ids, places, site_names),
        own[date].values[rows] if date else np.full(len(rows), np.nan),
        [own[name] for name in analytes[:MOST_ANALYTES]],
        [own[name] for name in only_limited],
        product_column(own),
    )


@stage
def screened(samples: Samples) -> tuple[Levels, list[UnitJump]]:
    trusted, jumps = without_unit_jumps(samples, {})
    return Levels(trusted), jumps


@stage
def trends(screened: tuple[Levels, list[UnitJump]]) -> pd.DataFrame:
    return find_trends(screened[0].samples)


@stage
def sample_clusters(
    table: Table, selection: Selection, samples: Samples, clustering: Clustering
) -> np.ndarray:
    """Each sample's cluster, or -1."""
    by_row = np.full(table.n_rows, -1)
    by_row[selection.rows] = clustering.labels
    return by_row[samples.rows]


@stage
def background_sites(
    table: Table,
    selection: Selection,
    samples: Samples,
    screened: tuple[Levels, list[UnitJump]],
    *,
    background_where: Mapping[str, tuple[str, ...]] | None,
) -> choice.Choice:
    """The background, unless clusters are chosen. It does not depend on the forests."""
    own, where = table, background_where
    if where and (named := choice.by_values(own, samples, where, "named")).samples.any():
        return named
    excluded = set(selection.because(Cause.CHOSEN)) & set(selection.named("ignore"))
    columns = [column for column in own.columns if column.name not in excluded]
    if where is None and (marks := choice.plain_marks(columns, samples)):
        return choice.by_values(own, samples, marks, "marked")
    return replace(choice.propose(screened[0]), dropped="named" if where else "")


@stage
def background(
    samples: Samples,
    screened: tuple[Levels, list[UnitJump]],
    sample_clusters: np.ndarray,
    background_sites: choice.Choice,
    clustering: Clustering,
    *,
    background: Mapping[str, tuple[int, ...]],
    background_dates: tuple[str, str],
) -> Background:
    chosen = background
    if clusters := chosen.get(clustering.fingerprint):
        own = choice.by_clusters(samples, sample_clusters, clusters)
    elif any(chosen.values()):
        own = replace(background_sites, dropped="clusters")
    else:
        own = background_sites
    return find_background(screened[0], own, background_dates)


@stage
def sites(
    samples: Samples,
    screened: tuple[Levels, list[UnitJump]],
    sample_clusters: np.ndarray,
    clustering: Clustering,
    structure: Structure,
    background: Background,
    standards: Standards,
    trends: pd.DataFrame,
    labels: Labels,
) -> Sites:
    own, (levels, jumps) = sample_clusters, screened
    clusters = cluster_check.background_clusters(own, background.choice.samples, clustering.k)
    has_structure = structure.verdict in ("groups", "continuum")
    return Sites(
        samples=samples,
        levels=levels,
        jumps=jumps,
        labels=own,
        background=background,
        standards=standards,
        evidence=weigh(levels, background),
        check=cluster_check.check_with_clusters(
            samples, own, clusters, has_structure=has_structure
        ),
        trends=trends,
        label=labels.bare,
    )


@stage_by_result
def coordinates(
    suggested_roles: dict[str, SuggestedRole], *, coordinates: tuple[str, ...] | None
) -> tuple[str, ...]:
    """An eastward and a northward column, or none."""
    chosen = coordinates
    names = coordinate_columns(suggested_roles)[:2] if chosen is None else chosen
    return tuple(names) if len(names) == 2 else ()


@stage
def places(table: Table, samples: Samples, coordinates: tuple[str, ...]) -> Places | None:
    columns = [table[name] for name in coordinates]
    return find_places(samples, *columns) if columns else None
