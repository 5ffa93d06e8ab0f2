"""The data files of a study of sites."""

from collections.abc import Callable

import pandas as pd

from rfviz.errors import InputError
from rfviz.fields.water import WATER, stages
from rfviz.fields.water.monitoring import places
from rfviz.fields.water.report import tables
from rfviz.fields.water.report.study import Study
from rfviz.present.csv_text import to_csv

TABLES: dict[str, Callable[[Study], pd.DataFrame]] = {
    "sites.csv": lambda study: study.sites.table,
    "background.csv": tables.background,
    "exceedances.csv": tables.exceedances,
    "trends.csv": lambda study: study.sites.trends,
}
_OF_A_ROUND = ("sites.csv", "exceedances.csv", "trends.csv")


def content(name: str, study: Study) -> bytes:
    if name in TABLES:
        return to_csv(TABLES[name](study))
    if not (study.places and study.places.in_degrees):
        raise InputError("GeoJSON needs columns of longitude and latitude.")
    return places.geojson(study.places, study.sites.table)


def applying(study: Study) -> list[str]:
    """Return the files that the table has columns for; with new rows, those that change."""
    visits = study.analysis.get(stages.visits)
    placed = study.analysis.get(stages.places)
    wanted = {
        "trends.csv": visits.repeated and visits.date,
        "sites.geojson": placed and placed.in_degrees,
    }
    names = [name for name in WATER.files if wanted.get(name, True)]
    return [name for name in names if name in _OF_A_ROUND or not study.with_new_rows]
