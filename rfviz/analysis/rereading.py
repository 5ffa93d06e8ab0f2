"""Changing which columns there are, with those of the user's choices that still apply.

A choice that does not apply is set aside and named, and comes back when its column does.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ROW_ORDER, Settings
from rfviz.assess.typing.questions import can_be_asked
from rfviz.errors import InputError
from rfviz.fields.water.ions import SHARES, find_ions
from rfviz.table.filters import occurring
from rfviz.table.options import BY_COLUMN, ReadOptions
from rfviz.table.table import Table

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
    "typing_columns": "typing by",
}


class _SetAside:
    """The choices that no longer apply: by setting, and in words."""

    def __init__(self) -> None:
        self.choices: dict[str, Any] = {}
        self.words: list[str] = []

    def add(self, setting: str, value: Any, *words: str) -> None:
        self.choices[setting] = _joined(self.choices.get(setting), value)
        self.words += words

    def kept(self, setting: str, entries: Mapping[str, Any], applies: Callable[[str], Any]) -> Any:
        """Return the entries, by column, that still apply."""
        for name in (name for name in entries if not applies(name)):
            self.add(setting, {name: entries[name]}, f"{_ABOUT[setting]} {name}")
        return {name: value for name, value in entries.items() if applies(name)}


def _joined(earlier: Any, later: Any) -> Any:
    """Return two values of a setting as one, in which the later prevails."""
    if isinstance(earlier, Mapping) and later is not None:
        return {**earlier, **later}
    if isinstance(earlier, tuple) and later is not None:
        return tuple(dict.fromkeys((*earlier, *later)))
    return earlier if later is None or later is False else later


def reread(analysis: Analysis, options: ReadOptions) -> tuple[Analysis, str]:
    """Return the analysis under `options`, and a sentence on any choices that are set aside."""
    settings, aside = replace(analysis.settings, read=options), _SetAside()
    check_reading(settings)
    waiting = dict(analysis.set_aside)
    of_reading = {name: waiting.pop(name, {}) for name in BY_COLUMN}
    if options.layout == analysis.settings.read.layout:
        aside.choices |= of_reading
    elif options != ReadOptions():
        by_column = {n: _joined(value, getattr(options, n)) for n, value in of_reading.items()}
        options = _options_that_apply(analysis, replace(options, **by_column), aside)
    restored = {n: _joined(value, getattr(settings, n)) for n, value in waiting.items()}
    changed = _with_those_that_apply(analysis, replace(settings, read=options, **restored), aside)
    changed.set_aside = aside.choices
    listed = text.listing(dict.fromkeys(aside.words), 8)
    return changed, listed and f"Set aside until their columns are back: {listed}."


def without_columns(analysis: Analysis, **changes: Any) -> tuple[Analysis, str]:
    """Return the analysis with fewer derived columns, and a sentence on what went with them."""
    aside = _SetAside()
    changed = _with_those_that_apply(analysis, replace(analysis.settings, **changes), aside)
    listed = text.listing(dict.fromkeys(aside.words), 8)
    return changed, listed and f"Removed with it: {listed}."


def check_reading(settings: Settings) -> None:
    """Refuse a choice of how to read a column that is not read, but derived."""
    derived = {recipe.name for recipe in settings.derived}.union(
        SHARES if settings.ion_shares else ()
    )
    for setting in BY_COLUMN:
        for name in derived.intersection(getattr(settings.read, setting)):
            raise InputError(
                f"“{name}” is computed from other columns, so it is always a number, and has no "
                "codes or levels of its own. Change those columns instead."
            )


def _options_that_apply(analysis: Analysis, options: ReadOptions, aside: _SetAside) -> ReadOptions:
    present = analysis.with_settings(read=options.general).get(stages.as_read).by_name
    by_column = {f: aside.kept(f, getattr(options, f), present.get) for f in BY_COLUMN}
    try:
        analysis.with_settings(read=replace(options, **by_column)).get(stages.as_read)
    except InputError:  # a column of the same name holds something else here
        by_column = {f: aside.kept(f, by_column[f], lambda _: False) for f in BY_COLUMN}
    return replace(options, **by_column)


def _with_those_that_apply(analysis: Analysis, wanted: Settings, aside: _SetAside) -> Analysis:
    changes: dict[str, Any] = {"read": wanted.read, "derived": (), "ion_shares": wanted.ion_shares}
    as_read = analysis.with_settings(read=wanted.read).get(stages.as_read)
    if wanted.ion_shares and not find_ions(as_read.columns):
        changes["ion_shares"] = False
        aside.add("ion_shares", True, "clustering on the ions' shares")
    table = analysis.with_settings(**changes).get(stages.table)
    for recipe in wanted.derived:
        more = changes | {"derived": (*changes["derived"], recipe)}
        try:
            table, changes = analysis.with_settings(**more).get(stages.table), more
        except InputError:
            aside.add("derived", (recipe,), f"the derived column {recipe.name}")
    changed = analysis.with_settings(**changes, **_choices_about(table, wanted, aside))
    changed.get(stages.prepared)
    try:
        changed.get(stages.weights)
    except InputError:
        changed = changed.with_settings(weight=None)
        aside.add("weight", wanted.weight, f"{_ABOUT['weight']} {wanted.weight}")
    return changed


def _choices_about(table: Table, wanted: Settings, aside: _SetAside) -> dict[str, Any]:
    """Return the settings that name columns or values, with only those that `table` has."""
    has, changes = table.by_name.get, dict[str, Any]()
    for setting in ("roles", "labels", "thresholds", "lower_thresholds"):
        changes[setting] = aside.kept(setting, getattr(wanted, setting), has)
    for setting in ("keep_only", "leave_out", "background_where"):
        changes[setting] = {}
        for name, values in aside.kept(setting, getattr(wanted, setting) or {}, has).items():
            if found := occurring(table[name], values):
                changes[setting][name] = found
            if absent := [f"“{value}”" for value in values if value not in found]:
                words = f"{_ABOUT[setting]} {name} for {text.listing(absent, 3)}"
                aside.add(setting, {name: values}, words)
    if wanted.background_where != {}:  # which says that no samples are background
        changes["background_where"] = changes["background_where"] or None
    for setting in ("guide", "impute_response", "weight", "site", "date", "level_by"):
        changes[setting] = name = getattr(wanted, setting)
        if name and name != ROW_ORDER and not has(name):
            changes[setting] = None
            aside.add(setting, name, f"{_ABOUT[setting]} {name}")
    changes["typing_columns"] = tuple(
        name for name in wanted.typing_columns if has(name) and can_be_asked(table[name])
    )
    for name in (n for n in wanted.typing_columns if n not in changes["typing_columns"]):
        aside.add("typing_columns", (name,), f"{_ABOUT['typing_columns']} {name}")
    changes["coordinates"] = wanted.coordinates
    if not all(map(has, wanted.coordinates or ())):
        changes["coordinates"] = None
        aside.words.append("the coordinates")
    return changes
