"""From a file to the table of samples: read, joined with a second table, and rolled up."""

from dataclasses import replace

from rfviz.errors import InputError
from rfviz.table.meanings.ordering import with_batteries_ordered, without_non_answers
from rfviz.table.options import BY_COLUMN, ReadOptions
from rfviz.table.reading import reader
from rfviz.table.reshaping import joining, logs, rolling_up
from rfviz.table.reshaping.packed_keys import with_key_unpacked
from rfviz.table.source import Source
from rfviz.table.table import Table


def read(source: Source, options: ReadOptions, like: Table | None = None) -> Table:
    """Return the table in a file. New rows are read and reshaped `like` the fitted table."""
    fitted = like.roll_up if like else None
    if fitted:  # a few lines may not show their columns' kinds
        options = replace(options, kinds={**rolling_up.kinds(fitted), **options.kinds})
    table = _joined(source, options, like) if options.join else reader.read(source, options, like)
    table = with_key_unpacked(table)
    if options.join_on and not options.join:
        raise InputError("A column to join on needs a second table to join.")
    if fitted:
        return (
            table if rolling_up.is_rolled_up(table, fitted) else rolling_up.rolled_up(table, fitted)
        )
    if like:
        return without_non_answers(table, like)
    if options.one_row_per:
        return rolling_up.rolled_up(table, logs.plan(table, table[options.one_row_per]))
    if options.one_row_per is None and not table.needs_reshaping:
        table = replace(table, suggested_roll_up=logs.plain_customers(table))
    return with_batteries_ordered(table, options.kinds)


def _joined(source: Source, options: ReadOptions, like: Table | None) -> Table:
    """Read both tables, each with the options that name its own columns."""
    assert options.join
    try:
        second = reader.read(options.join)
    except InputError as error:
        raise InputError(f"{options.join.name} could not be read. {error}") from error
    chosen = {name: getattr(options, name) for name in BY_COLUMN}
    named = {column for by_column in chosen.values() for column in by_column}
    if theirs := named.intersection(second.by_name):
        theirs -= set(reader.read(source, options.general, like).by_name)

    def only(columns: set[str]) -> dict[str, object]:
        return {n: {c: x for c, x in by.items() if c in columns} for n, by in chosen.items()}

    if theirs:
        second = reader.read(options.join, ReadOptions(**only(theirs)))  # type: ignore[arg-type]
    table = reader.read(source, replace(options, **only(named - theirs)), like)  # type: ignore[arg-type]
    if table.suggested_transpose and options.transpose is None:
        return table  # its IDs are still headings
    return joining.joined(table, second, options.join_on, are_new_rows=bool(like))
