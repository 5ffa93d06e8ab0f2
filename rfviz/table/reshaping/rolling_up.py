"""One row per customer, from the lines of a log."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.core.scaling import significant
from rfviz.errors import InputError
from rfviz.table.options import Kind, Part
from rfviz.table.reading.levels import level_finder
from rfviz.table.reading.names import squeezed
from rfviz.table.reshaping.logs import codes_of
from rfviz.table.table import Column, RollUp, Table, date_texts

RECENCY = "Days since last"
TENURE = "Days since first"
Summary = tuple[str, np.ndarray, str, Part]  # its name, values and unit, and what it is for


def kinds(recipe: RollUp) -> dict[str, Kind]:
    numbers: dict[str, Kind] = dict.fromkeys((*recipe.totals, *recipe.means), "number")
    return numbers | ({recipe.date: "date"} if recipe.date else {})


def is_rolled_up(table: Table, recipe: RollUp) -> bool:
    return _frequency_name(recipe) in table.by_name and recipe.date not in table.by_name


def _frequency_name(recipe: RollUp) -> str:
    return "Orders" if recipe.order else "Active days" if recipe.date else "Lines"


def rolled_up(log: Table, recipe: RollUp) -> Table:
    """Return a row for each value of `recipe.by`, with the summaries that the recipe names."""
    present = {squeezed(column.name): column for column in log.columns}

    def find(name: str) -> Column:
        return log.by_name.get(name) or present.get(squeezed(name)) or log[name]

    lines = np.flatnonzero(~np.isnan(find(recipe.by).values))
    if not len(lines):
        raise InputError(f"“{recipe.by}” is empty, so there is nothing to make a row for.")
    owners = codes_of(find(recipe.by))[lines]
    first = lines[np.unique(owners, return_index=True)[1]]
    columns = [replace(find(recipe.by).take(first), is_key=True, odd_cells=())]
    if recipe.date:  # a later log is counted from its own end, and part of this one from ours
        end = np.floor(np.fmax.reduce(find(recipe.date).values, initial=recipe.last_day))
        recipe = replace(recipe, last_day=float(end))
    for name, values, unit, part in _summaries(recipe, find, lines, owners):
        rounded = np.where(np.abs(values) > 10, values.round(2), significant(values, 4))
        column = Column(name, "number", None, rounded, np.zeros(len(first), np.int8), unit=unit)
        columns.append(replace(column, cells=column.texts(), part=part))
    is_behaviour = recipe.date and (recipe.totals or recipe.order)
    taken = {column.name for column in columns}
    for column in (present[key] for key in map(squeezed, recipe.constants) if key in present):
        rows = first.copy()
        known = ~column.missing[lines]
        rows[owners[known]] = lines[known]  # the last line that has a value
        name = f"{column.name} (as given)" if column.name in taken else column.name
        part = "annotation" if is_behaviour and column.part != "paradata" else column.part
        columns.append(replace(column.take(rows), name=name, part=part, is_key=False))
    notes = tuple(_notes(log, recipe, len(lines), len(first)))
    return replace(
        log,
        columns=tuple(columns),
        file_rows=log.file_rows[first],
        roll_up=recipe,
        suggested_pivot=None,
        notes=(*log.notes, *notes),
        key_notes=(*log.key_notes, *notes[: 1 + (len(lines) < log.n_rows)]),
        open_points=tuple(p for p in log.open_points if p.topic != "header"),
    )


def _summaries(
    recipe: RollUp, find: Callable[[str], Column], lines: np.ndarray, owners: np.ndarray
) -> Iterator[Summary]:
    def of(name: str) -> np.ndarray:
        return find(name).exact_values(lines)

    def each(values: np.ndarray) -> "pd.api.typing.SeriesGroupBy":
        return pd.Series(values).groupby(owners)

    events = np.arange(len(lines), dtype=float)
    if recipe.date:
        events = np.floor(of(recipe.date))
        yield RECENCY, recipe.last_day - each(events).max().to_numpy(), "", "summary"
        yield TENURE, recipe.last_day - each(events).min().to_numpy(), "", "annotation"
    events = of(recipe.order) if recipe.order else events
    frequency = each(events).nunique().to_numpy(float).clip(1)
    is_purchases = bool(recipe.date or recipe.order or recipe.totals)
    yield _frequency_name(recipe), frequency, "", "summary" if is_purchases else "annotation"

    amounts = {name: (of(name), find(name).unit) for name in recipe.totals}
    if recipe.priced:
        quantity, price = recipe.priced
        amounts = {"spend": (of(quantity) * of(price), find(price).unit), **amounts}
    is_repeat = pd.Series(events).duplicated().to_numpy()
    for i, (name, (values, unit)) in enumerate(amounts.items()):
        counted = np.where(is_repeat, np.nan, values) if name in recipe.per_order else values
        total = each(counted).sum(min_count=1).to_numpy()
        yield (
            name + " in all" if "total" in name.lower() else f"Total {name}",
            total,
            unit,
            "summary",
        )
        if not i:
            per = _frequency_name(recipe).lower().removesuffix("s")
            yield f"{name[0].upper()}{name[1:]} per {per}", total / frequency, unit, "summary"
    for name in recipe.means:
        yield f"Mean {name}", each(of(name)).mean().to_numpy(), find(name).unit, "summary"
    for i, (name, levels) in enumerate(recipe.shares.items()):
        column = find(name)
        _, first, codes = np.unique(of(name), return_index=True, return_inverse=True)
        spelled = np.array(list(map(level_finder(levels), column.shown(lines[first]))), object)
        for level in levels:
            hits = np.where(column.missing[lines], np.nan, 100.0 * (spelled == level)[codes])
            yield (
                f"{name}: {level}",
                each(hits).mean().to_numpy(),
                "%",
                "summary" if recipe.uses_shares and not i else "annotation",
            )


def _notes(log: Table, recipe: RollUp, n_lines: int, n_rows: int) -> Iterator[str]:
    yield f"{text.count(n_lines, 'line')} became {text.count(n_rows, 'row')}, one per {recipe.by}."
    if n_lines < log.n_rows:
        yield f"Left out {text.count(log.n_rows - n_lines, 'line')} with no {recipe.by}."
    if recipe.date:
        end = date_texts(np.array([recipe.last_day]), with_time=False)[0].as_py()
        yield f"Days are counted from {recipe.date} to {end}."
    if recipe.order:
        yield f"Orders are the different values of {recipe.order}."
    if recipe.priced:
        yield "Spend is {} times {}; returns count against it.".format(*recipe.priced)
    if recipe.per_order:
        yield f"Counted once for each order: {text.listing(recipe.per_order)}."
    if recipe.shares:
        yield f"The shares of {text.listing(recipe.shares)} are shares of the lines."
    kept = {recipe.by, recipe.date, recipe.order, *recipe.totals, *recipe.means, *recipe.constants}
    if lost := [name for name in log.by_name if name not in {*kept, *recipe.shares}]:
        yield f"Not summed up, and so left out: {text.listing(lost)}."
