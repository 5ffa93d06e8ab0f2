"""The data files of a study of sites."""

from collections.abc import Callable

import pandas as pd

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.errors import InputError
from rfviz.fields.water.monitoring import exceedances, places
from rfviz.fields.water.report import tables
from rfviz.fields.water.report.study import Study
from rfviz.present.csv_text import to_csv

TABLES: dict[str, Callable[[Study], pd.DataFrame]] = {
    "sites.csv": lambda study: study.sites.table,
    "background.csv": tables.background,
    "exceedances.csv": lambda study: exceedances.exceedances(study.sites, study.is_new),
    "trends.csv": lambda study: study.sites.trends,
}
NAMES = (*TABLES, "sites.geojson")
OF_A_ROUND = ("sites.csv", "exceedances.csv", "trends.csv")


def content(name: str, analysis: Analysis, *, with_new_rows: bool = False) -> bytes:
    study = Study(analysis, with_new_rows)
    if name in TABLES:
        return to_csv(TABLES[name](study))
    if not (study.places and study.places.in_degrees):
        raise InputError("GeoJSON needs columns of longitude and latitude.")
    return places.geojson(study.places, study.sites.table)


def applying(analysis: Analysis) -> list[str]:
    """Return the names of those that the table has the dates and coordinates for."""
    visits, found = analysis.get(stages.visits), analysis.get(stages.places)
    wanted = {
        "trends.csv": visits.repeated and visits.date,
        "sites.geojson": found and found.in_degrees,
    }
    return [name for name in NAMES if wanted.get(name, True)]


def of_a_round(analysis: Analysis) -> list[str]:
    """Return the names of those that apply, and that new results change."""
    return [name for name in applying(analysis) if name in OF_A_ROUND]
