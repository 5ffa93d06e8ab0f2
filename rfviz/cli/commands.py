"""What `rfviz inspect`, `rfviz run` and `rfviz assign` do."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rfviz import arguments, progress, text
from rfviz.data.matching import NewRows
from rfviz.data.options import Pivot
from rfviz.data.overview import column_overview
from rfviz.data.reading import load
from rfviz.distributed import running_on
from rfviz.errors import InputError
from rfviz.pipeline import Analysis
from rfviz.project import open_project, save_project
from rfviz.report import tables
from rfviz.report.deck import deck_pptx
from rfviz.report.document import report_html
from rfviz.report.summary import summarise
from rfviz.report.workbook import fits_a_workbook, workbook_xlsx

WRITERS: dict[str, Callable[[Analysis], bytes]] = {
    "clusters.csv": tables.clusters_csv,
    "imputed.csv": tables.filled_csv,
    "summary.json": lambda analysis: json.dumps(summarise(analysis).as_json(), indent=2).encode(),
    "report.html": report_html,
    "analysis.rfviz": save_project,
    "deck.pptx": deck_pptx,
    "workbook.xlsx": workbook_xlsx,
    "map.csv": tables.map_csv,
    "proximity.csv": tables.proximity_csv,
}


def inspect(parsed: Namespace) -> None:
    analysis = _open(parsed)
    table = analysis.get("table")
    overview = column_overview(table, analysis.get("selection"))
    notes = analysis.notes()
    if table.suggested_pivot:
        notes.append(_pivot_advice(table.suggested_pivot))
    if parsed.json:
        columns = overview[["name", "kind", "role", "missing", "non_detects"]]
        print(json.dumps({"rows": table.n_rows, "columns": columns.to_dict("records")}, indent=2))
        for doubt in table.doubts:
            print(f"rfviz: {doubt}", file=sys.stderr)
        return
    print(f"{text.count(table.n_rows, 'row')}, {text.count(len(table.columns), 'column')}\n")
    print(overview.drop(columns="examples").to_string(index=False), end="\n\n")
    print(*notes, sep="\n")


def run(parsed: Namespace) -> None:
    with running_on(parsed.scheduler), _progress_bar():
        analysis = _open(parsed)
        if (pivot := analysis.get("table").suggested_pivot) and parsed.pivot is not False:
            raise InputError(
                f"{_pivot_advice(pivot)} To cluster its rows as they are, add --no-pivot."
            )
        names = parsed.write or _usual_outputs(analysis)
        _check_folder(parsed.out, parsed.file, names)
        _check_report_columns(analysis)
        if (seconds := analysis.expected_seconds("clustering")) > 60:
            tqdm.write(f"Finding the clusters takes about {text.duration(seconds)}.")
        analysis.get("forest")  # first, since it refuses what would not fit in memory
        analysis = _merged_and_named(analysis, parsed)
        if {"report.html", "deck.pptx", "workbook.xlsx"} & set(names):
            analysis.get("resamples")  # so that every file has the stability that these need
        summary = summarise(analysis)
        for name in names:
            progress.report(f"Writing {name}")
            _write(parsed.out / name, WRITERS[name](analysis))
    print(*summary.notes, "", *summary.finding, sep="\n")
    print(f"Suggested number of clusters: {summary.suggested_k}. {summary.made_by}")
    print(f"Wrote {text.listing(names, 10)} to {parsed.out}.")
    if "analysis.rfviz" in names:
        print("analysis.rfviz contains every row of your file.")
    if stale := [name for name in WRITERS if name not in names and (parsed.out / name).exists()]:
        print(f"Still there from an earlier run, and not updated: {text.listing(stale, 10)}.")


def _check_report_columns(analysis: Analysis) -> None:
    """Mistakes are refused before the long work."""
    table, settings = analysis.get("table"), analysis.settings
    for name in (*settings.report.columns, *settings.thresholds):
        if table[name].kind != "number" and name in settings.thresholds:
            raise InputError(f"A threshold needs a column of numbers, and “{name}” is not one.")
    analysis.get("weights")


def _merged_and_named(analysis: Analysis, parsed: Namespace) -> Analysis:
    if parsed.merge:
        analysis = analysis.merged([[number - 1 for number in parts] for parts in parsed.merge])
    for number, name in parsed.name:
        cluster = int(arguments.number(number, "--name")) - 1
        analysis = analysis.annotated("names", cluster, name)
    return analysis


def _usual_outputs(analysis: Analysis) -> list[str]:
    """The proximity matrix, and the workbook of a large table, only when asked for."""
    slow = {"proximity.csv"} | (set() if fits_a_workbook(analysis, 500_000) else {"workbook.xlsx"})
    return [name for name in arguments.OUTPUTS if name not in slow]


def assign(parsed: Namespace) -> None:
    with running_on(parsed.scheduler), _progress_bar():
        analysis = open_project(load(parsed.project).content, _jobs(parsed))
        _check_folder(parsed.out, parsed.file, ["clusters.csv", "details.csv"])
        if (parsed.out / "clusters.csv").exists() and not (parsed.out / "details.csv").exists():
            raise InputError(
                f"{parsed.out} has a clusters.csv that no assignment wrote. To keep it, choose "
                "another --out."
            )
        overrides = arguments.read_options(parsed)
        if given := arguments.pivot_fields(parsed):
            overrides = replace(overrides, pivot=_pivot(analysis.settings.read.pivot, given))
        analysis = analysis.with_new_rows(NewRows(load(parsed.file), overrides, dict(parsed.match)))
        assignment, positions = analysis.get("assignment"), analysis.get("new_positions")
        details = tables.assigned_details(assignment, positions)
        _write(parsed.out / "details.csv", tables.to_csv(details))
        _write(parsed.out / "clusters.csv", tables.to_csv(tables.assigned_rows(assignment)))
    print(*assignment.notes, sep="\n")
    for ours, theirs in analysis.get("matched").proposed.items():
        print(f'To confirm a match, add: --match "{ours}" "{theirs}"')
    shares = assignment.shares_beside(analysis.get("clustering"))
    for name, row in zip(analysis.get("names"), shares.itertuples(), strict=True):
        print(
            f"{name}: {text.count(row.rows, 'row')}, {text.percent(row.new)} (originally "
            f"{text.percent(row.original)}), {row.flagged:,} flagged as unusual"
        )
    print(f"Wrote clusters.csv and details.csv to {parsed.out}.")


def _jobs(parsed: Namespace) -> int:
    jobs = getattr(parsed, "jobs", -1)
    if jobs < 1 and jobs != -1:
        raise InputError("--jobs must be at least 1, or -1 for every core.")
    return jobs


def _open(parsed: Namespace) -> Analysis:
    settings = arguments.settings(parsed, arguments.read_options(parsed))
    analysis = Analysis(load(parsed.file), settings, _jobs(parsed))
    given = arguments.pivot_fields(parsed)
    if not (parsed.pivot or given):
        return analysis
    suggested = None
    if not given.keys() >= {"keys", "names", "values"}:
        plain = replace(settings.read, kinds={}, level_orders={}, column_missing_codes={})
        suggested = analysis.with_settings(read=plain).get("table").suggested_pivot
    return analysis.with_settings(read=replace(settings.read, pivot=_pivot(suggested, given)))


def _pivot(start: Pivot | None, given: dict[str, Any]) -> Pivot:
    pivot = (asdict(start) if start else {}) | given
    if absent := [f"--pivot-{name}" for name in ("keys", "names", "values") if name not in pivot]:
        raise InputError(f"It is not clear how to pivot this table. Give {text.listing(absent)}.")
    return Pivot(**pivot)


def _pivot_advice(pivot: Pivot) -> str:
    return (
        "This looks like a long lab export, with one row per result. Add --pivot for one row per "
        f"{text.listing(pivot.keys)} and one column per {pivot.names}."
    )


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Shown on a terminal only."""
    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(total=1, bar_format=layout, file=sys.stderr, disable=None, leave=False) as bar:

        def show(step: str, share: float) -> None:
            bar.set_description_str(step, refresh=False)
            bar.n, bar.miniters = share, -1
            bar.update(0)

        with progress.listening(show):
            yield


def _check_folder(folder: Path, source: Path, names: list[str]) -> None:
    """Before the long work, not after it."""
    if source.exists() and any(
        (folder / n).exists() and (folder / n).samefile(source) for n in names
    ):
        raise InputError(
            f"Writing to {folder} would overwrite {source.name}. Choose another --out."
        )
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(
            f"{folder} cannot be a folder: a file is in its way. Choose another --out."
        )


def _write(path: Path, content: bytes) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):  # what stopped the writing may stop this too
            partial.unlink()
        raise InputError(f"Could not write {path}: {error.strerror}.") from error
