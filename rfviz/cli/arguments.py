"""The command line's flags, and the settings that they stand for."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from rfviz import __version__
from rfviz.analysis import settings as declared
from rfviz.analysis.settings import ReportOptions, Settings
from rfviz.errors import InputError
from rfviz.fields import FIELDS
from rfviz.forms import add_flags, given_flags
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
    "survival.csv",
    "typing.sql",
    *(name for known in FIELDS for name in known.files),
    "proximity.csv",
    "analysis.rfviz",
)
_MOST_NEEDED = """\
Cluster the rows of a file, and write tables, a report and slides. For example:

  rfviz run customers.csv --out results --k 4 --describe Churn Spend

Most people need only these flags. All of them are listed after.

  --out DIR            the folder to write to
  --k N                the number of clusters, if not the suggested one
  --describe COL ...   outcomes: compare the clusters on them, but form none
  --exclude COL ...    leave columns out altogether
  --use COL ...        cluster on columns that were set aside
  --keep-only COL ...  only the rows with these values, or in a range: Age 18..65
  --field NAME         water, omics, survey or general, if the guess is wrong
  --sheet NAME         the sheet of a workbook
  --name N NAME        your name for a cluster
  --title TITLE        of the report and the slides
"""


def parser() -> ArgumentParser:
    top = ArgumentParser(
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

    run = commands.add_parser(
        "run",
        help="cluster a file and write the results",
        usage="rfviz run FILE --out DIR [flags]",
        description=_MOST_NEEDED,
        formatter_class=RawDescriptionHelpFormatter,
    )
    add = run.add_argument
    add("file", type=Path)
    _add_output(run)
    add("--replace", action="store_true", help="remove the earlier results that rfviz wrote there")
    add("--write", nargs="+", choices=OUTPUTS, metavar="FILE", help="only these of: %(choices)s")
    add_flags(run.add_argument_group("analysis").add_argument, declared.MethodSettings)
    _add_table(run)
    add = run.add_argument_group("clusters and report").add_argument
    of_fields = declared.FIELD_RESULT_SETTINGS, *(known.flags for known in FIELDS)
    for kind in (declared.ClusterFlags, declared.ProfileSettings, *of_fields, ReportOptions):
        add_flags(add, kind)

    assign = commands.add_parser("assign", help="give new rows to a saved analysis's clusters")
    add = assign.add_argument
    add("project", type=Path, help="an .rfviz file")
    add("file", type=Path)
    pair: dict[str, Any] = {"nargs": 2, "action": "append", "type": str.strip}
    add("--match", metavar=("FITTED", "NEW"), help="a renamed column", **pair)
    add("--single-rows", action="store_true", help="name the sites in the report")
    _add_output(assign)
    _add_reading(assign, "codebook", "value_labels", "one_row_per")
    return top


def _add_output(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="folder to write to")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: all)")
    add("--scheduler", metavar="ADDRESS", help="grow the trees on this Dask cluster")


def _add_reading(command: ArgumentParser, *skipped: str) -> None:
    add = command.add_argument_group("reading (worked out from the file if not given)").add_argument
    add_flags(add, ReadOptions, skipped)
    add_flags(add, Pivot)


def _add_table(command: ArgumentParser) -> None:
    _add_reading(command)
    add = command.add_argument_group("columns, rows and preparation").add_argument
    add("--pivot", action=BooleanOptionalAction, help="make a lab export one row per sample")
    add_flags(add, declared.TableSettings)
    add_flags(add, declared.FIELD_TABLE_SETTINGS)


def settings(parsed: Namespace, read: ReadOptions) -> Settings:
    """Return the settings that the flags give, with these options for reading."""
    report = ReportOptions(**given_flags(parsed, ReportOptions))
    result = Settings(read=read, report=report, **given_flags(parsed, Settings))
    if result.impute_response and result.imputer != "proximity":
        raise InputError("--impute-response needs --imputer proximity.")
    return result
