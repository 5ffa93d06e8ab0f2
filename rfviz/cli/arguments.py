"""The command line's flags, and the settings that they stand for."""

import argparse
import re
from dataclasses import fields
from pathlib import Path
from typing import Any, cast, get_args

from rfviz import __version__
from rfviz.analysis.settings import (
    CHOICES,
    RANGES,
    ROW_ORDER,
    Derived,
    Operation,
    ReportOptions,
    RowKind,
    Section,
    Settings,
)
from rfviz.errors import InputError
from rfviz.table.options import Kind, Pivot, ReadOptions, Role

ROLE_FLAGS: dict[str, tuple[Role, str]] = {
    "exclude": ("ignore", "leave these columns out"),
    "describe": ("describe", "show these columns in profiles, without clustering on them"),
    "use": ("use", "cluster on these columns, whatever is suggested"),
    "id": ("id", "name the rows by these columns"),
}
# setting: (flag, help). Its choices, if it has any, and its default come from the settings.
SETTING_FLAGS = {
    "n_clusters": ("--k", "number of clusters; the suggested number if not given"),
    "max_k": ("--max-k", "most clusters to compare or suggest; without it, 10 are compared"),
    "method": ("--method", "clustering method"),
    "n_forests": ("--forests", "number of forests"),
    "n_trees": ("--trees", "trees per forest"),
    "reference": ("--reference", "how synthetic rows are drawn"),
    "max_features": ("--columns-per-split", "the square root of the columns in use if not given"),
    "leaf_size": ("--leaf-size", "fewest rows in a leaf"),
    "dissimilarity": ("--dissimilarity", "published method: sqrt(1 - q), or R's 1 - q"),
    "guide": ("--guide", "train the forests on this known column"),
    "imputer": ("--imputer", "how gaps are filled; missforest by default"),
    "impute_response": ("--impute-response", "known column for --imputer proximity"),
    "weight": ("--weight", "column of survey weights, for shares, rates and totals"),
    "seed": ("--seed", "the same seed gives the same result"),
}
# The same, for the flags that `inspect` takes too.
STUDY_FLAGS = {
    "field": ("--field", "the kind of study, which sets the defaults; guessed if not given"),
    "row_word": ("--row-word", "what to call the rows, in the plural"),
    "site": ("--site", "the column that names a site or person; none for no such column"),
    "date": ("--date", "the column of sampling dates; none for no such column"),
    "normalise": ("--normalise", "quotient divides out what raises all of a row's values"),
    "level_by": (
        "--level-by",
        f"take out the differences by this column or by '{ROW_ORDER}'; or none",
    ),
    "max_qc_variation": (
        "--max-qc-variation",
        "drop columns over this % in the QC rows; 0 keeps all",
    ),
}
NONE = "none"  # for a setting that names a column
OUTPUTS = (
    "clusters.csv",
    "imputed.csv",
    "prepared.csv",
    "summary.json",
    "report.html",
    "deck.pptx",
    "workbook.xlsx",
    "map.csv",
    "differences.csv",
    "typing.sql",
    "sites.csv",
    "background.csv",
    "exceedances.csv",
    "trends.csv",
    "sites.geojson",
    "proximity.csv",
    "analysis.rfviz",
)
# Stripped, so that a name which starts with a dash can be given with a space before it.
_WORDS: dict[str, Any] = {"type": str.strip, "default": []}
_PER_COLUMN = {**_WORDS, "nargs": "+", "action": "append"}
_PAIRS = {**_WORDS, "nargs": 2, "action": "append"}
_COLUMNS = {**_WORDS, "nargs": "+", "action": "extend", "metavar": "COL"}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="rfviz",
        description="Find groups in messy tables with unsupervised random forests. Without a "
        "command, opens the dashboard and passes any flags to Streamlit (--server.port 8600).",
    )
    top.add_argument("--version", action="version", version=f"rfviz {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    inspect = commands.add_parser("inspect", help="show how a file is read")
    inspect.add_argument("file", type=Path)
    inspect.add_argument("--json", action="store_true", help="print JSON")
    _add_reading(inspect)
    _add_shaping(inspect)

    run = commands.add_parser("run", help="cluster a file and write the results")
    run.add_argument("file", type=Path)
    _add_output(run)
    run.add_argument(
        "--replace", action="store_true", help="remove the earlier results that rfviz wrote there"
    )
    _add_settings(run, "analysis", SETTING_FLAGS)
    _add_reading(run)
    _add_shaping(run)
    _add_presentation(run)

    assign = commands.add_parser("assign", help="give new rows to a saved analysis's clusters")
    assign.add_argument("project", type=Path, help="an .rfviz file")
    assign.add_argument("file", type=Path)
    assign.add_argument("--match", **_PAIRS, metavar=("FITTED", "NEW"), help="a renamed column")
    assign.add_argument("--single-rows", action="store_true", help="name the sites in the report")
    _add_output(assign)
    _add_reading(assign)
    return top


def _add_output(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="folder to write to")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: all)")
    add("--scheduler", metavar="ADDRESS", help="grow the trees on this Dask cluster")


def _add_presentation(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("clusters and report").add_argument
    add(
        "--merge",
        nargs="+",
        type=int,
        action="append",
        default=[],
        metavar="N",
        help="make these clusters one",
    )
    add(
        "--name",
        **_PAIRS,
        metavar=("N", "NAME"),
        help="name a cluster, by its number after merging",
    )
    add("--note", **_PAIRS, metavar=("N", "TEXT"), help="your own words on a cluster's card")
    add("--threshold", **_PAIRS, metavar=("COL", "LIMIT"), help="count the rows over this")
    add("--lower-threshold", **_PAIRS, metavar=("COL", "LIMIT"), help="and under this, as for pH")
    add(
        "--standards",
        type=Path,
        metavar="FILE",
        help="many thresholds: a name, limit and unit a row",
    )
    add(
        "--background-where",
        **_PER_COLUMN,
        metavar=("COL", "VALUE"),
        help="samples known to be background; COL may be the site. none ignores the file's marks",
    )
    add("--background", nargs="+", type=int, default=[], metavar="N", help="or else these clusters")
    add(
        "--background-dates",
        nargs=2,
        default=[NONE, NONE],
        metavar=("FIRST", "LAST"),
        help="only background samples of these days, as 2024-01-31; none leaves an end open",
    )
    add(
        "--site-name",
        **_PAIRS,
        metavar=("SPELLING", "NAME"),
        help="join a site's other spelling to it; the same name twice keeps it apart",
    )
    add("--title", default="", help="of the report and deck")
    add("--summary", default="", metavar="TEXT", help="your own words, at the top of the report")
    add("--sections", nargs="*", choices=get_args(Section), default=ReportOptions.sections)
    add("--typing-columns", **_COLUMNS, help="the only columns that the typing tree may use")
    add("--chart", **_COLUMNS, help="columns to chart in the report")
    add(
        "--single-rows",
        action="store_true",
        help="let the report and deck show single rows and IDs",
    )
    add(
        "--write",
        nargs="+",
        choices=OUTPUTS,
        metavar="FILE",
        help=f"only these of: {', '.join(OUTPUTS)}",
    )


def _add_settings(
    command: argparse.ArgumentParser, title: str, flags: dict[str, tuple[str, str]]
) -> None:
    add = command.add_argument_group(title).add_argument
    for name, (flag, text) in flags.items():
        default = getattr(Settings, name)
        text += "" if default in (None, "") else f" (default: {default})"
        form: dict[str, Any] = {"metavar": "WORD" if name == "row_word" else "COL"}
        if name in CHOICES:
            form = {"choices": CHOICES[name]}
        elif name in RANGES:
            form = {"type": int, "metavar": "N"}
        add(flag, dest=name, default=default, help=text.replace("%", "%%"), **form)


def _add_reading(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("reading (worked out from the file if not given)").add_argument
    add("--sheet", metavar="NAME")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add(
        "--separator",
        metavar="CHAR",
        help="or tab, space, spaces",
    )
    add("--header-row", type=int, metavar="N", help="row with the column names; 0 for none")
    add("--rows-under-header", type=int, metavar="N", help="rows of units or detection limits")
    add("--footer-rows", type=int, metavar="N", help="rows of notes under the data")
    add("--decimal", choices=(".", ","), metavar="CHAR", help="decimal mark: . or ,")
    add("--day-first", action="store_const", const=True, help="01/02/2024 is 1 February")
    add("--month-first", action="store_const", const=False, dest="day_first")
    add("--missing-code", action="append", default=[], metavar="CODE", help="--missing-code=-1")
    add("--column-missing-code", **_PER_COLUMN, metavar=("COL", "CODE"), help="for one column")
    add(
        "--kind",
        **_PAIRS,
        metavar=("COL", "KIND"),
        help=", ".join(get_args(Kind)),
    )
    add(
        "--order", **_PER_COLUMN, metavar=("COL", "LEVEL"), help="a category's levels, lowest first"
    )
    add("--transpose", action=argparse.BooleanOptionalAction, help="samples are in columns")
    add("--pivot-keys", **_COLUMNS, help="the columns that name a sample")
    add("--pivot-names", metavar="COL", help="the column that names the analyte")
    add("--pivot-values", metavar="COL", help="the column of results")
    add("--pivot-units", metavar="COL")
    add("--pivot-flags", metavar="COL", help="the column that marks non-detects")
    add("--pivot-limits", metavar="COL", help="the column of detection limits")
    add("--pivot-limit-units", metavar="COL", help="their unit, if it has a column of its own")
    add(
        "--pivot-splits",
        nargs="*",
        type=str.strip,
        metavar="COL",
        help="keep an analyte's results apart by these columns, and by no others",
    )
    add("--pivot-repeats", choices=get_args(Pivot.__annotations__["repeats"]))


def _add_shaping(command: argparse.ArgumentParser) -> None:
    _add_settings(command, "study and preparation", STUDY_FLAGS)
    add = command.add_argument_group("columns and rows").add_argument
    add(
        "--derive",
        **_PER_COLUMN,
        metavar=("NAME sum|mean|ratio COL", "COL"),
        help="add a column made from others",
    )
    add("--coordinates", nargs="*", type=str.strip, metavar="COL", help="eastward, then northward")
    add("--ion-shares", action="store_true", help="cluster on the major ions' shares")
    add("--keep-codes", action="store_true", help="keep codes such as -1 or 99 as numbers")
    add("--keep-qc-rows", action="store_true", help="use blanks, QC samples and refusers too")
    add("--drop-rows", nargs="+", choices=get_args(RowKind), default=[], help="leave these out")
    for flag, (_, text) in ROLE_FLAGS.items():
        add(f"--{flag}", **_COLUMNS, help=text)
    add(
        "--pivot",
        action=argparse.BooleanOptionalAction,
        help="make a long lab export one row per sample",
    )
    add(
        "--labels", type=Path, metavar="FILE", help="a codebook: names, labels, and codes' meanings"
    )
    add("--label", **_PAIRS, metavar=("COL", "TEXT"), help="what to call a column")
    add("--value-labels", **_PER_COLUMN, metavar=("COL", "CODE=TEXT"), help="what its codes mean")
    add("--keep-only", **_PER_COLUMN, metavar=("COL", "VALUE"), help="use only these rows")
    add("--leave-out", **_PER_COLUMN, metavar=("COL", "VALUE"), help="leave these rows out")
    add("--keep-sparse-rows", action="store_true", help="use rows with almost no values too")
    add("--separate-limits", action="store_true", help="tell apart values under a detection limit")


def read_options(parsed: argparse.Namespace) -> ReadOptions:
    """All but the pivot, which may need the file's own suggestion."""
    for column, kind in parsed.kind:
        if kind not in get_args(Kind):
            raise InputError(f"The kind of “{column}” must be one of {', '.join(get_args(Kind))}.")
    named = {f.name for f in fields(ReadOptions)} & set(vars(parsed)) - {"pivot", "value_labels"}
    return ReadOptions(
        **{name: getattr(parsed, name) for name in named},
        missing_codes=tuple(parsed.missing_code),
        column_missing_codes=_by_column(parsed.column_missing_code, "--column-missing-code"),
        kinds=dict(parsed.kind),
        level_orders=_by_column(parsed.order, "--order"),
        value_labels={
            name: dict(map(_code, pairs)) for name, *pairs in getattr(parsed, "value_labels", ())
        },
    )


def _code(pair: str) -> tuple[str, str]:
    code, _, meaning = pair.partition("=")
    if not meaning:
        raise InputError(
            f"--value-labels takes a column, then pairs such as 1=Never, not “{pair}”."
        )
    return code.strip(), meaning.strip()


def pivot_fields(parsed: argparse.Namespace) -> dict[str, Any]:
    given = {f.name: getattr(parsed, f"pivot_{f.name}") for f in fields(Pivot)}
    given["keys"] = given["keys"] or None
    return {n: tuple(v) if isinstance(v, list) else v for n, v in given.items() if v is not None}


def settings(parsed: argparse.Namespace, read: ReadOptions) -> Settings:
    chosen = {name: getattr(parsed, name) for name in SETTING_FLAGS | STUDY_FLAGS if name in parsed}
    chosen |= {name: "" for name in ("site", "date", "level_by") if chosen[name] == NONE}
    if chosen.get("impute_response") and chosen["imputer"] != "proximity":
        raise InputError("--impute-response needs --imputer proximity.")
    if parsed.coordinates is not None:
        if len(parsed.coordinates) not in (0, 2):
            raise InputError("--coordinates takes an eastward and a northward column, or none.")
        chosen["coordinates"] = tuple(parsed.coordinates)
    if parsed.command == "run":
        for flag in ("threshold", "lower_threshold"):
            pairs = getattr(parsed, flag)
            chosen[f"{flag}s"] = {name: number(limit, "--threshold") for name, limit in pairs}
        chosen |= _background(parsed)
        chosen["typing_columns"] = tuple(parsed.typing_columns)
        chosen["report"] = ReportOptions(
            parsed.title,
            parsed.summary,
            tuple(parsed.sections),
            tuple(parsed.chart),
            parsed.single_rows,
        )
    return Settings(
        read=read,
        labels=dict(parsed.label),
        roles={c: role for flag, (role, _) in ROLE_FLAGS.items() for c in getattr(parsed, flag)},
        keep_only=_by_column(parsed.keep_only, "--keep-only"),
        leave_out=_by_column(parsed.leave_out, "--leave-out"),
        keep_sparse_rows=parsed.keep_sparse_rows,
        ion_shares=parsed.ion_shares,
        keep_codes=parsed.keep_codes,
        keep_qc_rows=parsed.keep_qc_rows,
        drop_rows=tuple(parsed.drop_rows),
        derived=tuple(map(_derived, parsed.derive)),
        common_limits=not parsed.separate_limits,
        **chosen,
    )


def _background(parsed: argparse.Namespace) -> dict[str, Any]:
    where = parsed.background_where
    if where and parsed.background:
        raise InputError("Give the background by --background-where or by --background, not both.")
    return {
        "background_where": {}
        if where == [[NONE]]
        else _by_column(where, "--background-where") or None,
        "background_dates": tuple("" if day == NONE else day for day in parsed.background_dates),
        "site_names": dict(parsed.site_name),
    }


def _derived(words: list[str]) -> Derived:
    if len(words) < 4 or words[1] not in get_args(Operation):
        raise InputError(
            "--derive takes a name, then sum, mean or ratio, then two or more columns."
        )
    return Derived(words[0], cast(Operation, words[1]), tuple(words[2:]))


def _by_column(uses: list[list[str]], flag: str) -> dict[str, tuple[str, ...]]:
    result: dict[str, tuple[str, ...]] = {}
    for column, *values in uses:
        if not values:
            raise InputError(f"{flag} takes a column and at least one value, not only “{column}”.")
        result[column] = (*result.get(column, ()), *values)
    return result


def number(word: str, flag: str) -> float:
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", word):
        raise InputError(f"{flag} takes a number, with a point for decimals, not “{word}”.")
    return float(word)
