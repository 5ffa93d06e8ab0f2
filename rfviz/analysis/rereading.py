"""Changing which columns there are, with those of the user's choices that still apply.

A choice that does not apply is set aside and named, and comes back when its column does.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.analysis.staging import Stage
from rfviz.errors import InputError
from rfviz.fields import FIELDS
from rfviz.forms import Present, forms_of
from rfviz.table.filters import occurring
from rfviz.table.options import BY_COLUMN, ReadOptions, by_field
from rfviz.table.table import Column

_FORMS = forms_of(ReadOptions) | forms_of(Settings)


@dataclass
class _SetAside:
    """The choices that no longer apply: by setting, and in words."""

    choices: dict[str, Any] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)

    def add(self, name: str, value: Any, *words: str) -> None:
        earlier = self.choices.get(name)
        self.choices[name] = _FORMS[name].joined(earlier, value) if earlier else value
        self.words += words

    def kept(self, settings: Any, columns: Mapping[str, Column]) -> dict[str, Any]:
        """Return the declared settings, with only what applies to these columns."""
        changes = {}
        for name, form in forms_of(type(settings)).items():
            changes[name] = value = getattr(settings, name)
            if form.about and value:
                changes[name], gone, words = form.split(value, Present(columns.get, occurring))
                if gone:
                    self.add(name, gone, *words)
        return changes

    def sentence(self, start: str) -> str:
        listed = text.listing(dict.fromkeys(self.words), 8)
        return listed and f"{start}: {listed}."


def _restored(settings: Any, waiting: Mapping[str, Any]) -> Any:
    """Return the settings with the choices that had been set aside."""
    forms = forms_of(type(settings))
    joined = {n: forms[n].joined(waiting[n], getattr(settings, n)) for n in forms if n in waiting}
    return replace(settings, **joined)


def reread(analysis: Analysis, options: ReadOptions) -> tuple[Analysis, str]:
    """Return the analysis under `options`, and a sentence on any choices that are set aside."""
    check_reading(replace(analysis.settings, read=options))
    aside = _SetAside()
    waiting = analysis.set_aside
    if options.layout == analysis.settings.read.layout:
        aside.choices |= {name: waiting[name] for name in BY_COLUMN if name in waiting}
    elif options != ReadOptions():
        options = _options_that_apply(analysis, _restored(options, waiting), aside)
    wanted = replace(_restored(analysis.settings, waiting), read=options)
    changed = _with_those_that_apply(analysis, wanted, aside)
    changed.set_aside = aside.choices
    return changed, aside.sentence("Set aside until their columns are back")


def without_columns(analysis: Analysis, **changes: Any) -> tuple[Analysis, str]:
    """Return the analysis with fewer derived columns, and a sentence on what went with them."""
    aside = _SetAside()
    changed = _with_those_that_apply(analysis, replace(analysis.settings, **changes), aside)
    return changed, aside.sentence("Removed with it")


def check_reading(settings: Settings) -> None:
    """Refuse a choice of how to read a column that is not read, but derived."""
    derived = {new.name for new in settings.derived}
    derived.update(*(known.rules.added_columns(settings.field_options) for known in FIELDS))
    for option in BY_COLUMN:
        for name in derived.intersection(getattr(settings.read, option)):
            raise InputError(
                f"“{name}” is computed from other columns, so it is always a number, and has no "
                "codes or levels of its own. Change those columns instead."
            )


def _options_that_apply(analysis: Analysis, options: ReadOptions, aside: _SetAside) -> ReadOptions:
    lines = replace(options.general, one_row_per="") if options.one_row_per else options.general
    present = analysis.with_settings(read=lines).get(stages.as_read).by_name
    options = replace(options, **aside.kept(options, present))
    with suppress(InputError):  # a column of the same name may hold something else here
        analysis.with_settings(read=options).get(stages.as_read)
        return options
    return replace(options, **aside.kept(options, {}))


def _with_those_that_apply(analysis: Analysis, wanted: Settings, aside: _SetAside) -> Analysis:
    """Return the analysis with the `wanted` settings, as far as its table allows."""

    def tried(name: str, value: Any, rejected: Any, words: str) -> Analysis:
        check: Stage[Any] = stages.weights if name == "weight" else stages.table
        more = changed.with_settings(**{name: value})
        try:
            more.get(check)
        except InputError:
            aside.add(name, rejected, words)
            return changed
        return more

    # The settings that add columns come first, one at a time, since the others may name those.
    adding = {n: value for n, value in wanted.field_options.items() if _FORMS[n].about}
    defaults = {name: getattr(Settings(), name) for name in adding}
    undeclared = {name: value for name, value in by_field(wanted).items() if name not in _FORMS}
    changed = analysis.with_settings(**undeclared, derived=(), **defaults)
    changed.get(stages.as_read)
    for name, value in adding.items():
        changed = tried(name, value, value, _FORMS[name].about)
    for new in wanted.derived:
        derived = (*changed.settings.derived, new)
        changed = tried("derived", derived, (new,), f"the derived column {new.name}")
    changes = aside.kept(wanted, changed.get(stages.table).by_name)
    changes |= {name: getattr(changed.settings, name) for name in (*adding, "derived")}
    weight = changes.pop("weight")
    changed = changed.with_settings(**changes, weight=None)
    changed.get(stages.prepared)
    return tried("weight", weight, weight, f"{_FORMS['weight'].about} {weight}")
