"""Reading a file another way, with those of the user's choices that still apply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rfviz import text
from rfviz.data.filters import occurring
from rfviz.data.ions import find_ions
from rfviz.data.options import BY_COLUMN, ReadOptions
from rfviz.errors import InputError
from rfviz.explain.typing.questions import can_be_asked
from rfviz.pipeline import Analysis, stages
from rfviz.settings import ROW_ORDER

_ABOUT = {
    "kinds": "the kind of",
    "level_orders": "the order of",
    "column_missing_codes": "the missing codes of",
    "value_labels": "the value labels of",
    "labels": "the label of",
    "roles": "the role of",
    "keep_only": "the filter on",
    "leave_out": "the filter on",
    "background_where": "the background named in",
    "thresholds": "the threshold for",
    "lower_thresholds": "the threshold for",
    "guide": "guiding the forests by",
    "impute_response": "guiding the filling by",
    "weight": "weighting by",
    "site": "the sites in",
    "date": "the dates in",
    "level_by": "levelling by",
}


def reread(analysis: Analysis, options: ReadOptions) -> tuple[Analysis, str]:
    """The analysis under `options`, and a sentence on any choices that had to be set aside."""
    before = analysis.settings
    set_aside: list[str] = []

    def kept(owner: object, field: str, applies: Callable[[str], Any]) -> dict[str, Any]:
        entries = getattr(owner, field)
        result = {name: value for name, value in entries.items() if applies(name)}
        set_aside.extend(f"{_ABOUT[field]} {name}" for name in entries if name not in result)
        return result

    if options.layout != before.read.layout:
        general = options.general
        present = analysis.with_settings(read=general).get(stages.as_read).by_name
        by_column: dict[str, Any] = {f: kept(options, f, present.get) for f in BY_COLUMN}
        options = replace(options, **by_column)
        try:
            analysis.with_settings(read=options).get(stages.as_read)
        except InputError:  # a column of the same name holds something else here
            set_aside.extend(f"{_ABOUT[f]} {name}" for f in BY_COLUMN for name in by_column[f])
            options = general
    changes: dict[str, Any] = {"read": options, "derived": (), "ion_shares": False}
    if before.ion_shares:
        changes["ion_shares"] = bool(
            find_ions(analysis.with_settings(read=options).get(stages.as_read).columns)
        )
        set_aside += [] if changes["ion_shares"] else ["clustering on the ions' shares"]
    table = analysis.with_settings(**changes).get(stages.table)
    for recipe in before.derived:
        more = changes | {"derived": (*changes["derived"], recipe)}
        try:
            table, changes = analysis.with_settings(**more).get(stages.table), more
        except InputError:
            set_aside.append(f"the derived column {recipe.name}")
    for field in ("roles", "labels", "thresholds", "lower_thresholds"):
        changes[field] = kept(before, field, table.by_name.get)
    for field in (
        "keep_only",
        "leave_out",
        *(["background_where"] if before.background_where else []),
    ):
        changes[field] = {}
        for name, values in kept(before, field, table.by_name.get).items():
            if found := occurring(table[name], values):
                changes[field][name] = found
            if absent := [f"“{value}”" for value in values if value not in found]:
                set_aside.append(f"{_ABOUT[field]} {name} for {text.listing(absent, 3)}")
    if changes.get("background_where") == {}:
        changes["background_where"] = None
    for field in ("guide", "impute_response", "weight", "site", "date", "level_by"):
        if (column := getattr(before, field)) and column not in (*table.by_name, ROW_ORDER):
            changes[field] = None
            set_aside.append(f"{_ABOUT[field]} {column}")
    changes["typing_columns"] = tuple(
        n for n in before.typing_columns if n in table.by_name and can_be_asked(table[n])
    )
    set_aside += [
        f"typing by {n}" for n in before.typing_columns if n not in changes["typing_columns"]
    ]
    if not all(name in table.by_name for name in before.coordinates or ()):
        changes["coordinates"] = None
        set_aside.append("the coordinates")
    changed = analysis.with_settings(**changes)
    changed.get(stages.prepared)
    try:
        changed.get(stages.weights)
    except InputError:
        changed = changed.with_settings(weight=None)
        set_aside.append(f"{_ABOUT['weight']} {before.weight}")
    listed = text.listing(dict.fromkeys(set_aside), 8)
    return changed, listed and f"Set aside, because nothing here matches: {listed}."
