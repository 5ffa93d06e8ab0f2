"""The steps of reading a file, in order."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from rfviz.errors import EncodingError, InputError
from rfviz.table.options import BY_COLUMN, Kind, ReadOptions, Repeats
from rfviz.table.reading import exports
from rfviz.table.reading.choices import with_option_columns
from rfviz.table.reading.codebook import Labeller
from rfviz.table.reading.columns import CENSORED_NOTE, ODD_NOTE, interpret
from rfviz.table.reading.draft import Draft, with_unique_names
from rfviz.table.reading.flags import with_flags_applied
from rfviz.table.reading.formats import read_raw_table
from rfviz.table.reading.limits import check_bytes
from rfviz.table.reading.long_format import suggest_pivot
from rfviz.table.reading.missing_codes import point_out_unused_codes
from rfviz.table.reading.names import squeezed
from rfviz.table.reading.numbers import parse_cell
from rfviz.table.reading.pivot import pivot_table, with_units_apart
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.source import Source
from rfviz.table.table import Table

ENCODING_DOUBT = (
    "The file's text encoding is not Unicode, and was taken to be Western European. If letters "
    "such as µ or é are garbled, that is the cause."
)
_NO_OVERRIDES = ReadOptions()


def load(path: str | Path) -> Source:
    """Return the name and bytes of the file at `path`."""
    path = Path(path)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        check_bytes(path.stat().st_size)
        return Source(path.name, path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"There is no file at {path}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} could not be opened: {error.strerror}.") from error


def read(source: Source, options: ReadOptions = _NO_OVERRIDES, like: Table | None = None) -> Table:
    """Return the table in a file. Raise `InputError` if there is none, or an option cannot apply.

    New rows are read `like` the fitted table: with its pivot, codes, scales and options.
    """
    _check_options(options)
    remarks = Remarks()
    raw = read_raw_table(source, options, remarks, like.decided.sheet if like else None)
    options = raw.options
    drafts = with_unique_names(raw.drafts, remarks)
    tool = raw.tool
    for name, recognise in exports.known().columns:
        if marked := recognise(drafts):
            drafts = marked
            tool = tool or name
            break
    if tool:
        remarks.note(f"The layout is {tool}'s.")
    table = Table(source.name, (), raw.file_rows, options, raw.sheets, tool=tool)
    table = replace(table, suggested_transpose=raw.samples_in_columns)
    if like:  # the fitted columns' missing codes hold, whatever the case and spacing of the names
        present = {draft.match_key: draft.name for draft in drafts}
        codes = like.decided.column_missing_codes
        codes = {present.get(squeezed(name), name): codes[name] for name in codes}
        options = replace(options, column_missing_codes={**codes, **options.column_missing_codes})
    labeller = Labeller(options, raw.entries, raw.codebooks, like, remarks)
    drafts = labeller.labelled(drafts)

    if like and not options.pivot and (fitted := like.decided.pivot):
        fits = fitted.columns <= {draft.name for draft in drafts}
        options = replace(options, pivot=fitted if fits else None)
    if not options.pivot:
        table = _unpivoted(table, drafts, options, like, remarks)
        if like and not like.suggested_pivot:  # a lab may send either layout
            options = replace(options, pivot=table.suggested_pivot)
    if options.pivot:
        table = _pivoted(table, drafts, options, labeller, like, remarks)

    labeller.check()
    names = {draft.name for draft in drafts}
    for name in (name for field in BY_COLUMN for name in getattr(options, field)):
        if name not in names and not like:
            table[name]  # raises, listing the columns there are
    point_out_unused_codes(options, like.decided if like else _NO_OVERRIDES, remarks)
    if raw.guessed_encoding:
        _point_out_encoding(table, remarks)
    return replace(
        table, notes=remarks.notes, doubts=remarks.doubts, open_points=remarks.open_points
    )


def _unpivoted(
    table: Table, drafts: list[Draft], options: ReadOptions, like: Table | None, remarks: Remarks
) -> Table:
    drafts = with_option_columns(drafts, {*options.kinds, *options.level_orders}, like, remarks)
    columns, decided = interpret(drafts, table.file_rows, options, remarks, like)
    suggested = None if table.suggested_transpose else suggest_pivot(columns)
    columns = with_flags_applied(columns, remarks)
    return replace(table, columns=tuple(columns), decided=decided, suggested_pivot=suggested)


def _pivoted(
    table: Table,
    drafts: list[Draft],
    options: ReadOptions,
    labeller: Labeller,
    like: Table | None,
    remarks: Remarks,
) -> Table:
    assert options.pivot
    drafts, pivot = with_units_apart(drafts, options.pivot)
    kinds: dict[str, Kind] = {**options.kinds, pivot.names: "category", pivot.values: "number"}
    if pivot.limits:
        kinds[pivot.limits] = "number"
    columns, decided = interpret(drafts, table.file_rows, replace(options, kinds=kinds), remarks)
    remarks.forget(ODD_NOTE, CENSORED_NOTE)  # these will be said of each analyte instead
    table, analytes = pivot_table(replace(table, columns=tuple(columns)), pivot, like, remarks)
    taken = [Draft(column.name, column.cells) for column in table.columns]
    analytes = labeller.labelled(with_unique_names([*taken, *analytes], remarks)[len(taken) :])
    columns, _ = interpret(analytes, table.file_rows, replace(options, missing_codes=()), remarks)
    decided = replace(decided, kinds=options.kinds)
    return replace(table, columns=(*table.columns, *columns), decided=decided, suggested_pivot=None)


def _point_out_encoding(table: Table, remarks: Remarks) -> None:
    """Raise a doubt about a guessed encoding, or an error if it may have garbled a non-detect."""
    for column in table.columns:
        cells = [cell for _, cell in column.odd_cells]
        words = [level for level in column.levels[:50] if not parse_cell(level).is_number]
        if len(words) <= 2 < len(column.levels) - len(words):  # numbers, but mostly one remark
            cells += words
        if garbled := next((cell for cell in cells if not cell.isascii()), None):
            raise EncodingError(
                f"The file's text encoding is not Unicode, which may be why cells such as "
                f"{quoted(garbled)} in {quoted(column.name)} cannot be read. Choose its encoding, "
                "or save it as UTF-8."
            )
    remarks.ask("encoding", "", ENCODING_DOUBT)


def _check_options(options: ReadOptions) -> None:
    for name in ("header_row", "rows_under_header", "footer_rows"):
        if (getattr(options, name) or 0) < 0:
            raise InputError(f"The setting “{name.replace('_', ' ')}” cannot be negative.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is “.” or “,”, not “{options.decimal}”.")
    for name, kind in options.kinds.items():
        if kind not in get_args(Kind):
            kinds = ", ".join(get_args(Kind))
            raise InputError(f"{quoted(name)} cannot be of kind “{kind}”. The kinds are {kinds}.")
    if pivot := options.pivot:
        parts = (*pivot.keys, pivot.names, pivot.values)
        if not pivot.keys or len(set(parts)) < len(parts):
            raise InputError(
                "A pivot needs different columns for the sample, the analyte's name and the result."
            )
        if pivot.repeats not in get_args(Repeats):
            raise InputError(f"Repeated results can be combined by {', '.join(get_args(Repeats))}.")
