"""Background, sites, trends and water types."""

import numpy as np
import pandas as pd

from rfviz.data.features import encode
from rfviz.data.matching import conformed, match_columns, same_columns
from rfviz.data.preparation.codes import without_codes
from rfviz.data.selection import names_of_rows
from rfviz.data.table import Table, date_texts
from rfviz.data.visits import Visits, find_visits
from rfviz.errors import InputError
from rfviz.explain.context import coordinate_columns
from rfviz.monitoring import next_round
from rfviz.monitoring.background import Background, Baseline, propose
from rfviz.monitoring.places import Places, find_places
from rfviz.monitoring.samples import Samples, find_samples
from rfviz.monitoring.sites import Sites, judge_sites
from rfviz.monitoring.trends import find_trends
from rfviz.monitoring.water_types import WaterTypes, find_water_types
from rfviz.pipeline.stages.assigning import assignment, new_table
from rfviz.pipeline.stages.grouping import clustering
from rfviz.pipeline.stages.reading import (
    codes,
    field,
    labels,
    selection,
    suggested_roles,
    table,
    visits,
)
from rfviz.pipeline.staging import Inputs, stage

STANDARDS = ("thresholds", "lower_thresholds")


@stage(table, field, suggested_roles, selection, visits)
def samples(given: Inputs) -> Samples:
    of_water = given[field].name == "water"
    found = find_samples(
        given[table], given[suggested_roles], given[selection], given[visits], of_water=of_water
    )
    if not found.analytes:
        raise InputError("Background limits need at least one column of measurements.")
    return found


@stage(selection, samples, clustering, "background")
def background(given: Inputs) -> Background:
    found, rows, own = given[samples], given[selection].rows, given[clustering]
    chosen = given.settings.background.get(own.fingerprint)
    # From the amounts as reported, even if shapes or shares were clustered.
    measured = [column for column in found.analytes if column.missing[rows].mean() < 0.5]
    clusters = chosen or propose(encode(measured, rows), own.labels)
    place = found.among(rows)
    inside = (place >= 0) & np.isin(own.labels[place], clusters)
    baselines = [Baseline.of(c, found.rows[inside], found.sites[inside]) for c in found.analytes]
    return Background(clusters, own.k, not chosen, baselines)


@stage(samples)
def trends(given: Inputs) -> pd.DataFrame:
    return find_trends(given[samples])


@stage(selection, samples, clustering, background, trends, labels, *STANDARDS)
def sites(given: Inputs) -> Sites:
    standards = given.settings.thresholds, given.settings.lower_thresholds
    found = (
        given[samples],
        given[selection].rows,
        given[clustering],
        given[background],
        given[trends],
    )
    return judge_sites(*found, standards, given[labels].bare)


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


@stage(table, samples)
def water_types(given: Inputs) -> WaterTypes | None:
    return find_water_types(given[table], given[samples])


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


@stage(table, suggested_roles, selection, visits, clustering, assignment)
def moves(given: Inputs) -> pd.DataFrame:
    """Empty unless sites or IDs recur. A row number that recurs is no site."""
    fitted, new = given[table], given[assignment]
    ids = [
        n for n in given[selection].named("id") if not given[suggested_roles][n].reason.is_a_count
    ]
    ours, theirs, new_days = _naming(given[visits], ids, new.table)
    days = fitted[given[visits].date].values if given[visits].date else np.zeros(fitted.n_rows)

    def placed(
        found: Table, name: str, rows: np.ndarray, numbers: np.ndarray, when: np.ndarray
    ) -> pd.DataFrame:
        sites = found[name].shown(rows) if ours and theirs else [""] * len(rows)
        frame = pd.DataFrame({"site": sites, "cluster": numbers}).iloc[
            np.argsort(np.nan_to_num(when[rows]), kind="stable")
        ]
        return frame[frame["site"] != ""]

    before = placed(fitted, ours, given[selection].rows, given[clustering].numbers, days)
    return next_round.moves(before, placed(new.table, theirs, new.rows, new.numbers, new_days))


@stage(table, field, codes, selection, visits, background, new_table, "matches", *STANDARDS)
def new_exceedances(given: Inputs) -> pd.DataFrame:
    """Of every analyte, clustered on or not."""
    new, settings = given[new_table], given.settings
    analytes = [baseline.column for baseline in given[background].baselines]
    wanted = encode(analytes, np.arange(given[table].n_rows)).variables
    columns = conformed(wanted, new, match_columns(wanted, new, settings.matches))[0]
    columns = {n: without_codes(c, given[codes].get(n, ())) for n, c in columns.items()}
    odd = [row for found in given[field].knowledge.odd_rows(new, []) for row in found.rows]
    rows = np.setdiff1d(np.arange(new.n_rows), odd).astype(int)
    _, site, days = _naming(given[visits], given[selection].named("id"), new)
    names = names_of_rows(new, [site] if site else [], rows, keys_first=False)
    dates = date_texts(days[rows], with_time=False).fill_null("").to_numpy(zero_copy_only=False)
    standards = settings.thresholds, settings.lower_thresholds
    return next_round.exceedances(columns, rows, names, dates, given[background], standards)
