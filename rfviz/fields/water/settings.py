"""The settings and flags of a study of water."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from rfviz.errors import InputError
from rfviz.forms import NONE, WITHHELD, Form, Pairs, Present, RowsWhere, Several, Switch, Uses
from rfviz.table.options import ByName


class _Background(RowsWhere):
    """None goes by the file's own marks, and an empty mapping ignores them."""

    def parse(self, given: Any) -> Any:
        return {} if given == [[NONE]] else super().parse(given)

    def spell(self, value: Any) -> Uses:
        return super().spell(value) if value else [[self.flag, NONE]]

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        kept, aside, words = super().split(value, table)
        return kept or None, aside, words


class _Period(Several):
    """A first and a last day, of which either may be empty."""

    def parse(self, given: Any) -> Any:
        return tuple("" if day == NONE else day for day in given)

    def spell(self, value: Any) -> Uses:
        return super().spell(day or NONE for day in value)

    def check(self, name: str, value: Any) -> None:
        for day in filter(None, value):
            try:
                is_plain = date.fromisoformat(day).isoformat() == day
            except ValueError:
                is_plain = False
            if not is_plain:
                raise InputError(f"Write the background's dates as 2024-01-31, not as “{day}”.")
        first, last = value
        if last and first > last:
            raise InputError(f"The background's first date, {first}, is after its last, {last}.")


class _SiteNames(Pairs):
    def masked(self, value: Any, withheld: Collection[str]) -> Any:
        return {WITHHELD: WITHHELD} if withheld else value


@dataclass(frozen=True, kw_only=True)
class ChemistrySettings:
    ion_shares: Annotated[
        bool,
        Switch(
            "--ion-shares",
            "cluster on the major ions' shares",
            about="clustering on the ions' shares",
        ),
    ] = False


@dataclass(frozen=True, kw_only=True)
class SiteSettings:
    # By a partition's fingerprint, the clusters that are background, counted from 0.
    background: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    background_where: Annotated[
        ByName | None,
        _Background(
            "--background-where",
            "samples known to be background; COL may be the site. none ignores the file's marks",
            about="the background named in",
        ),
    ] = None
    background_dates: Annotated[
        tuple[str, str],
        _Period(
            "--background-dates",
            "only background samples of these days, as 2024-01-31; none leaves an end open",
            metavar=("FIRST", "LAST"),
            nargs=2,
        ),
    ] = ("", "")
    site_names: Annotated[
        Mapping[str, str],
        _SiteNames(
            "--site-name",
            "join a site's other spelling to it; the same name twice keeps it apart",
            metavar=("SPELLING", "NAME"),
        ),
    ] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SiteFlags:
    background: Annotated[
        tuple[int, ...], Several("--background", "these clusters are background", type=int)
    ] = ()
    standards: Annotated[
        Path | None, Form("--standards", "many thresholds: a name, limit and unit a row", type=Path)
    ] = None
