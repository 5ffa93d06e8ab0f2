"""The forms that a setting can take. It is declared once, as `name: Annotated[type, Form(…)]`.

From that follow its checks, its flag and help, its place in the command that repeats an analysis,
and what becomes of it when a column that it names is gone.
"""

import argparse
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from rfviz.errors import InputError

NONE = "none"  # on the command line, for no column
WITHHELD = "(withheld)"
_METAVARS: dict[Any, str] = {int: "N", Path: "FILE"}
Uses = list[list[Any]]  # each use of a flag: the flag, then its words


class Present(NamedTuple):
    """The table that settings are checked against."""

    column: Callable[[str], Any]  # by its name, or else None
    occurring: Callable[[Any, Collection[str]], tuple[str, ...]]  # of the values, in a column


@dataclass(frozen=True)
class Form:
    """A flag that takes one word."""

    flag: str
    help: str = ""
    _: KW_ONLY
    metavar: str | tuple[str, ...] | None = None
    type: Callable[[str], Any] = str
    choices: tuple[str, ...] = ()  # by default, the words of a Literal in the setting's type
    about: str = ""  # how to speak of it when it is set aside, as in "weighting by" a column
    always: bool = False  # whether the repeat command gives even its default

    def arguments(self) -> dict[str, dict[str, Any]]:
        """Return argparse's options, by flag."""
        metavar = self.metavar or (None if self.choices else _METAVARS.get(self.type, "COL"))
        return {self.flag: {"metavar": metavar, "help": self.help, **self.options()}}

    def options(self) -> dict[str, Any]:
        return {"type": self.type, "choices": self.choices or None}

    def parse(self, given: Any) -> Any:
        """Return the setting's value, from what argparse gathered."""
        return given

    def spell(self, value: Any) -> Uses:
        """Return the uses of the flag that give this value."""
        return [[f"{self.flag}={value}"]] if str(value).startswith("-") else [[self.flag, value]]

    def check(self, name: str, value: Any) -> None:
        """Refuse a value that the setting cannot have."""
        if self.choices and value not in self.choices:
            raise InputError(f"The {name} must be one of {', '.join(self.choices)}, not {value!r}.")

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        """Return what applies to the table, what is set aside, and the latter in words."""
        return value, None, []

    def joined(self, earlier: Any, later: Any) -> Any:
        """Return what was set aside together with what was chosen since, which prevails."""
        return earlier if later is None or later is False else later

    def masked(self, value: Any, withheld: Collection[str]) -> Any:
        """Return the value without what it gives away of the `withheld` columns."""
        return value


@dataclass(frozen=True)
class Whole(Form):
    """A whole number within a range. Its `help` names it, and `unset` says what None means."""

    low: int = 0
    high: int = 0
    unset: str = ""

    def options(self) -> dict[str, Any]:
        words = f"{self.help}; if not given, {self.unset}" if self.unset else self.help
        return {"type": int, "metavar": "N", "help": words}

    def check(self, name: str, value: Any) -> None:
        if not (isinstance(value, Integral) and self.low <= int(value) <= self.high):
            allowed = f"a whole number from {self.low:,} to {self.high:,}"
            raise InputError(f"The {self.help} must be {allowed}, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class Switch(Form):
    """A flag without a word, which gives `sets`. Its `opposite` gives the other value."""

    sets: bool = True
    opposite: str = ""

    def arguments(self) -> dict[str, dict[str, Any]]:
        flags = {self.flag: (self.sets, self.help), self.opposite: (not self.sets, None)}
        return {
            flag: {"action": "store_const", "const": value, "help": words}
            for flag, (value, words) in flags.items()
            if flag
        }

    def spell(self, value: Any) -> Uses:
        return [[self.flag if value == self.sets else self.opposite]]


@dataclass(frozen=True, kw_only=True)
class ColumnName(Form):
    """One column, or one of the `others` that stand for one."""

    others: tuple[str, ...] = ()

    def spell(self, value: Any) -> Uses:
        return super().spell(value or NONE)

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        if not value or value in self.others or table.column(value):
            return value, None, []
        return None, value, [f"{self.about} {value}"]


class ColumnOrNone(ColumnName):
    """The value "" says that there is no such column."""

    def options(self) -> dict[str, Any]:
        return {"help": f"{self.help}, or {NONE}"}

    def parse(self, given: Any) -> Any:
        return "" if given == NONE else given


@dataclass(frozen=True, kw_only=True)
class Several(Form):
    """A flag that takes several words. With `about`, they are columns, which must be `usable`."""

    nargs: str | int = "+"
    usable: Callable[[Any], bool] = bool
    # Stripped, so that a word which starts with a dash can be given with a space before it.
    type: Callable[[str], Any] = str.strip

    def options(self) -> dict[str, Any]:
        action = "extend" if self.nargs == "+" else "store"
        return {**super().options(), "nargs": self.nargs, "action": action}

    def check(self, name: str, value: Any) -> None:
        for word in value if self.choices else ():
            super().check(name, word)

    def parse(self, given: Any) -> Any:
        return tuple(given)

    def spell(self, value: Any) -> Uses:
        return [[self.flag, *value]]

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        kept = tuple(n for n in value if (column := table.column(n)) and self.usable(column))
        gone = tuple(name for name in value if name not in kept)
        return kept, gone, [f"{self.about} {name}" for name in gone]

    def joined(self, earlier: Any, later: Any) -> Any:
        return tuple(dict.fromkeys((*earlier, *later)))


@dataclass(frozen=True, kw_only=True)
class Repeated(Several):
    """A flag that may be used again, and gives a tuple of its words each time."""

    def options(self) -> dict[str, Any]:
        return {"nargs": self.nargs, "action": "append", "type": self.type}

    def parse(self, given: Any) -> Any:
        return tuple(map(tuple, given))

    def spell(self, value: Any) -> Uses:
        return [[self.flag, *words] for words in value]


@dataclass(frozen=True, kw_only=True)
class Pairs(Repeated):
    """A mapping, given a key and its value at a time. With `about`, the keys are columns."""

    nargs: str | int = 2

    def parse(self, given: Any) -> Any:
        return dict(given)

    def spell(self, value: Any) -> Uses:
        return [[self.flag, key, key if item == "" else item] for key, item in value.items()]

    def check(self, name: str, value: Any) -> None:
        for key, item in value.items():
            Form.check(self, f"{self.about.removeprefix('the ')} “{key}”", item)

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        gone = {name: item for name, item in value.items() if not table.column(name)}
        kept = {name: item for name, item in value.items() if name not in gone}
        return kept, gone, [f"{self.about} {name}" for name in gone]

    def joined(self, earlier: Any, later: Any) -> Any:
        return {**earlier, **(later or {})}


@dataclass(frozen=True, kw_only=True)
class ByColumn(Pairs):
    """Several words for each of some columns."""

    nargs: str | int = "+"
    metavar: str | tuple[str, ...] | None = ("COL", "VALUE")

    def parse(self, given: Any) -> Any:
        result: dict[str, tuple[str, ...]] = {}
        for column, *values in given:
            if not values:
                needed = "a column and at least one value"
                raise InputError(f"{self.flag} takes {needed}, not only “{column}”.")
            result[column] = (*result.get(column, ()), *values)
        return result

    def spell(self, value: Any) -> Uses:
        return [[self.flag, column, *values] for column, values in value.items() if values]


class RowsWhere(ByColumn):
    """The rows that have given values in given columns."""

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        from rfviz import text  # loads NumPy, which --help must not

        present, aside, words = super().split(value, table)
        kept = {n: table.occurring(table.column(n), values) for n, values in present.items()}
        for name, values in present.items():
            if absent := [f"“{value}”" for value in values if value not in kept[name]]:
                aside[name] = values
                words.append(f"{self.about} {name} for {text.listing(absent, 3)}")
        return {name: values for name, values in kept.items() if values}, aside, words

    def masked(self, value: Any, withheld: Collection[str]) -> Any:
        return {name: (WITHHELD,) if name in withheld else kept for name, kept in value.items()}


class Declared:
    """The base of a dataclass of settings. It checks them, but for a None that is the default."""

    def __post_init__(self) -> None:
        for name, form in forms_of(type(self)).items():
            value = getattr(self, name)
            if value is not None or getattr(type(self), name, "") is not None:
                form.check(name, value)


def forms_of(kind: Any, /) -> dict[str, Form]:
    """Return the form of each of a dataclass's settings that has one."""
    annotated = {f.name: get_args(f.type) for f in fields(kind) if get_origin(f.type) is Annotated}
    return {
        name: replace(form, choices=form.choices or _words_of(inner))
        for name, (inner, form) in annotated.items()
    }


forms_of = cache(forms_of)  # every change of a setting checks them all


def _words_of(kind: Any) -> tuple[str, ...]:
    if get_origin(kind) is Literal:
        return get_args(kind)
    return tuple(word for inner in get_args(kind) for word in _words_of(inner))


def add_flags(add: Callable[..., Any], kind: Any, skipped: Collection[str] = ()) -> None:
    """Add a dataclass's flags to a command, by its `add_argument`."""
    for name, form in forms_of(kind).items():
        default = getattr(kind, name, None)
        shown = f" (default: {default})" if type(default) in (int, str) and default != "" else ""
        for flag, options in form.arguments().items() if name not in skipped else ():
            words = f"{options['help'] or ''}{shown}".replace("%", "%%").strip()
            add(flag, dest=f"{form.flag} ", default=argparse.SUPPRESS, **options | {"help": words})


def given_flags(parsed: argparse.Namespace, kind: Any) -> dict[str, Any]:
    """Return the values of those of a dataclass's settings whose flags were used."""
    used = ((name, form, f"{form.flag} ") for name, form in forms_of(kind).items())
    return {name: form.parse(getattr(parsed, key)) for name, form, key in used if key in parsed}


def command_words(settings: Any, defaults: Any, *, in_full: bool = True) -> Iterator[str]:
    """Yield the flags and words that turn the `defaults` into the `settings`, unquoted."""
    for name, form in forms_of(type(settings)).items():
        value = getattr(settings, name)
        if value != getattr(defaults, name, None) or (in_full and form.always):
            for flag, *words in form.spell(value):
                yield flag
                yield from (f" {w}" if str(w).startswith("-") else str(w) for w in words)


def number(word: str, flag: str) -> float:
    """Return the number that a flag was given."""
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", word):
        raise InputError(f"{flag} takes a number, with a point for decimals, not “{word}”.")
    return float(word)
