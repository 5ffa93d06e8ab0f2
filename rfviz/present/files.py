"""The files that an analysis can be written as."""

import json
from collections.abc import Callable

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import save_project
from rfviz.fields import FIELDS
from rfviz.present import questions, tables
from rfviz.present.deck import deck_pptx
from rfviz.present.report import report_html
from rfviz.present.summary import summarise
from rfviz.present.typing import typing_sql
from rfviz.present.workbook import workbook_xlsx

PROJECT = "analysis.rfviz"


def summary_json(analysis: Analysis) -> bytes:
    asked = questions.as_json(questions.all_open(analysis))
    return json.dumps(summarise(analysis).as_json() | {"questions": asked}, indent=2).encode()


WRITERS: dict[str, Callable[[Analysis], bytes]] = {
    "clusters.csv": tables.clusters_csv,
    "imputed.csv": tables.filled_csv,
    tables.PREPARED: tables.prepared_csv,
    "summary.json": summary_json,
    "report.html": report_html,
    "deck.pptx": deck_pptx,
    "workbook.xlsx": workbook_xlsx,
    "map.csv": tables.map_csv,
    "proximity.csv": tables.proximity_csv,
    "differences.csv": tables.differences_csv,
    "survival.csv": tables.survival_csv,
    "typing.sql": typing_sql,
    PROJECT: save_project,
}


def content(name: str, analysis: Analysis) -> bytes:
    """Return a file of rfviz's own, or of the field that lists it."""
    field = next((field for field in FIELDS if name in field.files), None)
    return field.outputs(analysis).file(name) if field else WRITERS[name](analysis)
