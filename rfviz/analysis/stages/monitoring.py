"""Background, sites, trends and places."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.analysis.stages.grouping import clustering, structure
from rfviz.analysis.stages.reading import field, labels, selection, suggested_roles, table, visits
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess.description.context import coordinate_columns
from rfviz.errors import InputError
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
from rfviz.table.reasons import Cause


@stage("thresholds", "lower_thresholds")
def standards(given: Inputs) -> Standards:
    return Standards(given.settings.thresholds, given.settings.lower_thresholds)


@stage(table, field, suggested_roles, selection, by_result=True)
def analytes(given: Inputs) -> tuple[str, ...]:
    of_water = given[field].name == "water"
    found = analyte_columns(
        given[table], given[suggested_roles], given[selection], of_water=of_water
    )
    return tuple(column.name for column in found)


@stage(table, analytes, standards, by_result=True)
def only_limited(given: Inputs) -> tuple[str, ...]:
    """The columns that have a standard, but are not compared with background."""
    others = [n for n in given[standards].columns if n not in given[analytes][:MOST_ANALYTES]]
    return tuple(name for name in others if given[table][name].kind == "number")


@stage(table, suggested_roles, selection, visits, analytes, only_limited, "site_names")
def samples(given: Inputs) -> Samples:
    if not given[analytes]:
        raise InputError("Background limits need at least one column of measurements.")
    own, date = given[table], given[visits].date
    rows, ids = given[selection].counted(own), given[selection].named("id")
    places = [n for n, s in given[suggested_roles].items() if s.reason.cause is Cause.COORDINATE]
    return Samples.of(
        rows,
        names_of_sites(own, rows, given[visits], ids, places, given.settings.site_names),
        own[date].values[rows] if date else np.full(len(rows), np.nan),
        [own[name] for name in given[analytes][:MOST_ANALYTES]],
        [own[name] for name in given[only_limited]],
        product_column(own),
    )


@stage(samples)
def screened(given: Inputs) -> tuple[Levels, list[UnitJump]]:
    trusted, jumps = without_unit_jumps(given[samples], {})
    return Levels(trusted), jumps


@stage(screened)
def trends(given: Inputs) -> pd.DataFrame:
    return find_trends(given[screened][0].samples)


@stage(table, selection, samples, clustering)
def sample_clusters(given: Inputs) -> np.ndarray:
    """Each sample's cluster, or -1."""
    by_row = np.full(given[table].n_rows, -1)
    by_row[given[selection].rows] = given[clustering].labels
    return by_row[given[samples].rows]


@stage(table, selection, samples, screened, "background_where")
def background_sites(given: Inputs) -> choice.Choice:
    """The background, unless clusters are chosen. It does not depend on the forests."""
    own, where = given[table], given.settings.background_where
    if where and (named := choice.by_values(own, given[samples], where, "named")).samples.any():
        return named
    excluded = set(given[selection].because(Cause.CHOSEN)) & set(given[selection].named("ignore"))
    columns = [column for column in own.columns if column.name not in excluded]
    if where is None and (marks := choice.plain_marks(columns, given[samples])):
        return choice.by_values(own, given[samples], marks, "marked")
    return replace(choice.propose(given[screened][0]), dropped="named" if where else "")


@stage(
    samples,
    screened,
    sample_clusters,
    background_sites,
    clustering,
    "background",
    "background_dates",
)
def background(given: Inputs) -> Background:
    chosen = given.settings.background
    if clusters := chosen.get(given[clustering].fingerprint):
        own = choice.by_clusters(given[samples], given[sample_clusters], clusters)
    elif any(chosen.values()):
        own = replace(given[background_sites], dropped="clusters")
    else:
        own = given[background_sites]
    return find_background(given[screened][0], own, given.settings.background_dates)


@stage(
    samples, screened, sample_clusters, clustering, structure, background, standards, trends, labels
)
def sites(given: Inputs) -> Sites:
    own, (levels, jumps) = given[sample_clusters], given[screened]
    clusters = cluster_check.background_clusters(
        own, given[background].choice.samples, given[clustering].k
    )
    has_structure = given[structure].verdict in ("groups", "continuum")
    return Sites(
        samples=given[samples],
        levels=levels,
        jumps=jumps,
        labels=own,
        background=given[background],
        standards=given[standards],
        evidence=weigh(levels, given[background]),
        check=cluster_check.check_with_clusters(
            given[samples], own, clusters, has_structure=has_structure
        ),
        trends=given[trends],
        label=given[labels].bare,
    )


@stage(suggested_roles, "coordinates", by_result=True)
def coordinates(given: Inputs) -> tuple[str, ...]:
    """An eastward and a northward column, or none."""
    chosen = given.settings.coordinates
    names = coordinate_columns(given[suggested_roles])[:2] if chosen is None else chosen
    return tuple(names) if len(names) == 2 else ()


@stage(table, samples, coordinates)
def places(given: Inputs) -> Places | None:
    columns = [given[table][name] for name in given[coordinates]]
    return find_places(given[samples], *columns) if columns else None
