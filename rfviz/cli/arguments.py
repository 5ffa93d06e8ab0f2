"""The command line's flags, and the settings that they stand for."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from rfviz import __version__
from rfviz.analysis import settings as declared
from rfviz.analysis.settings import ReportOptions, Settings
from rfviz.errors import InputError
from rfviz.fields import FIELDS
from rfviz.forms import Pairs, Switch, add_flags, given_flags
from rfviz.table.options import Pivot, ReadOptions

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
    *(name for known in FIELDS for name in known.files),
    "proximity.csv",
    "analysis.rfviz",
)


@dataclass(frozen=True)
class AssignFlags:
    matches: Annotated[
        Mapping[str, str], Pairs("--match", "a renamed column", metavar=("FITTED", "NEW"))
    ] = field(default_factory=dict)
    single_rows: Annotated[bool, Switch("--single-rows", "name the sites in the report")] = False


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
    _add_table(inspect)

    run = commands.add_parser("run", help="cluster a file and write the results")
    run.add_argument("file", type=Path)
    _add_output(run)
    run.add_argument(
        "--replace", action="store_true", help="remove the earlier results that rfviz wrote there"
    )
    run.add_argument(
        "--write", nargs="+", choices=OUTPUTS, metavar="FILE", help="only these of: %(choices)s"
    )
    add_flags(run.add_argument_group("analysis").add_argument, declared.MethodSettings)
    _add_table(run)
    add = run.add_argument_group("clusters and report").add_argument
    of_fields = declared.FIELD_RESULT_SETTINGS, *(known.flags for known in FIELDS)
    for kind in (declared.ClusterFlags, declared.ProfileSettings, *of_fields, ReportOptions):
        add_flags(add, kind)

    assign = commands.add_parser("assign", help="give new rows to a saved analysis's clusters")
    assign.add_argument("project", type=Path, help="an .rfviz file")
    assign.add_argument("file", type=Path)
    add_flags(assign.add_argument, AssignFlags)
    _add_output(assign)
    _add_reading(assign, "codebook", "value_labels")
    return top


def _add_output(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="folder to write to")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: all)")
    add("--scheduler", metavar="ADDRESS", help="grow the trees on this Dask cluster")


def _add_reading(command: argparse.ArgumentParser, *skipped: str) -> None:
    add = command.add_argument_group("reading (worked out from the file if not given)").add_argument
    add_flags(add, ReadOptions, skipped)
    add_flags(add, Pivot)


def _add_table(command: argparse.ArgumentParser) -> None:
    _add_reading(command)
    add = command.add_argument_group("columns, rows and preparation").add_argument
    add(
        "--pivot",
        action=argparse.BooleanOptionalAction,
        help="make a lab export one row per sample",
    )
    add_flags(add, declared.TableSettings)
    add_flags(add, declared.FIELD_TABLE_SETTINGS)


def settings(parsed: argparse.Namespace, read: ReadOptions) -> Settings:
    """Return the settings that the flags give, with these options for reading."""
    report = ReportOptions(**given_flags(parsed, ReportOptions))
    result = Settings(read=read, report=report, **given_flags(parsed, Settings))
    if result.impute_response and result.imputer != "proximity":
        raise InputError("--impute-response needs --imputer proximity.")
    return result
