"""What `rfviz inspect`, `rfviz run` and `rfviz assign` do."""

import hashlib
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from tqdm import tqdm

from rfviz import __version__, text
from rfviz.analysis import memory, stages
from rfviz.analysis.distributed import running_on
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import open_project, save_project
from rfviz.analysis.rereading import check_reading
from rfviz.cli import ENCODING_ADVICE, arguments
from rfviz.cli.folder import Folder, Origin, claimed
from rfviz.core import progress
from rfviz.core.parallel import in_threads, threads
from rfviz.errors import InputError
from rfviz.fields.water.monitoring.background import within
from rfviz.fields.water.monitoring.standards import read_standards
from rfviz.fields.water.report import Study, caveats, files, findings
from rfviz.present import tables
from rfviz.present.command import flags_for
from rfviz.present.deck import deck_pptx
from rfviz.present.document import report_html
from rfviz.present.summary import summarise
from rfviz.present.tables import PREPARED
from rfviz.present.typing import preparation, table_for_sql, typing_sql
from rfviz.present.workbook import fits_a_workbook, workbook_xlsx
from rfviz.table.matching import NewRows
from rfviz.table.options import Pivot
from rfviz.table.overview import column_overview
from rfviz.table.reading import load, read_codebook
from rfviz.table.table import Source, Table

PROJECT = "analysis.rfviz"
ASSIGNED = ("clusters.csv", "details.csv")
PRESENTED = {"report.html", "deck.pptx", "workbook.xlsx"}
NEEDING_STABILITY = {"report.html", "deck.pptx", "summary.json", PROJECT}
# For a large table, these are written one at a time.
HOLDING_A_COPY = {"clusters.csv", "imputed.csv", PREPARED, "workbook.xlsx", "proximity.csv"}
RESULTS = (*arguments.OUTPUTS, "details.csv", "moves.csv")


def _summary_json(analysis: Analysis) -> bytes:
    asked = caveats.questions(Study(analysis)) if analysis.is_monitoring else []
    questions = [{"question": question.words, "flag": question.flag} for question in asked]
    return json.dumps(summarise(analysis).as_json() | {"questions": questions}, indent=2).encode()


WRITERS: dict[str, Callable[[Analysis], bytes]] = {
    "clusters.csv": tables.clusters_csv,
    "imputed.csv": tables.filled_csv,
    PREPARED: tables.prepared_csv,
    "summary.json": _summary_json,
    "report.html": report_html,
    PROJECT: save_project,
    "deck.pptx": deck_pptx,
    "workbook.xlsx": workbook_xlsx,
    "map.csv": tables.map_csv,
    "proximity.csv": tables.proximity_csv,
    "differences.csv": tables.differences_csv,
    "typing.sql": typing_sql,
    **{name: partial(files.content, name) for name in files.NAMES},
}


def inspect(parsed: Namespace) -> None:
    analysis = _open(parsed)
    table = analysis.get(stages.table)
    overview = column_overview(table, analysis.get(stages.selection), analysis.get(stages.labels))
    analysis.get(stages.adjustment)
    notes = [*analysis.notes(), *_advice(table)]
    if parsed.json:
        columns = overview[["name", "kind", "role", "missing", "non_detects"]]
        print(
            json.dumps(
                {
                    "rows": table.n_rows,
                    "field": analysis.get(stages.field).name,
                    "columns": columns.to_dict("records"),
                },
                indent=2,
            )
        )
        for doubt in (*table.doubts, *_advice(table)):
            print(f"rfviz: {doubt}", file=sys.stderr)
        return
    overview["kind"] = overview["kind"].mask(overview["ordered"], "ordered category")
    overview["label"] = [
        analysis.get(stages.labels)(name) if label else ""
        for name, label in zip(overview["name"], overview["label"], strict=True)
    ]
    hidden = ["examples", "ordered", *([] if overview["label"].any() else ["label"])]
    print(f"{text.count(table.n_rows, 'row')}, {text.count(len(table.columns), 'column')}\n")
    print(overview.drop(columns=hidden).to_string(index=False), end="\n\n")
    print(*notes, sep="\n")


def run(parsed: Namespace) -> None:
    with running_on(parsed.scheduler), _progress_bar(), ExitStack() as until_done:
        analysis = _open(parsed)
        inputs = [parsed.file, *filter(None, [parsed.labels, parsed.standards])]
        folder = until_done.enter_context(claimed(parsed.out, inputs))
        table = analysis.get(stages.as_read)
        for advice, flag in zip(_reshaping(table), ("pivot", "transpose"), strict=True):
            if advice and getattr(parsed, flag) is not False:
                raise InputError(f"{advice} To cluster its rows as they are, add --no-{flag}.")
        analysis, notes = _with_standards(analysis, parsed)
        names = parsed.write or _usual_outputs(analysis, bool(parsed.background))
        folder.check_room_for(names)
        origin = _origin(analysis, parsed)
        if not parsed.replace:
            _check_earlier_run(folder, names, origin)
        _check_report_columns(analysis)
        _check_background(analysis)
        with analysis.meanwhile(stages.evidence):
            analysis.get(stages.partitions)
        analysis = _write(analysis, parsed, names, folder)
        if "typing.sql" in names and PREPARED not in names and table_for_sql(analysis) == PREPARED:
            folder.write(PREPARED, tables.prepared_csv(analysis))
            names = [*names, PREPARED]
        summary = summarise(analysis)
        is_addition = folder.origin == origin and not parsed.replace
        removed = folder.publish(origin, removing=[] if is_addition else _others(names))
    print(*notes, *summary.notes, *_advice(table, reshaping=False), "", *summary.finding, sep="\n")
    for driver in summary.drivers.found:
        print(
            driver.sentence,
            *([f"{driver.remedy}: add {flags_for(driver.changes)}"] if driver.remedy else []),
        )
    if analysis.is_monitoring:
        _print_study(Study(analysis))
    elif "typing.sql" in names:
        print(
            f"Typing: {analysis.get(stages.typing).finding(summary.noun)}.", preparation(analysis)
        )
    print(f"Suggested number of clusters: {summary.suggested_k}. {summary.made_by}")
    print(f"Wrote {text.listing(names, 20)} to {parsed.out}.")
    if PROJECT in names:
        print(f"{PROJECT} contains every row of your file.")
    if removed:
        print(f"Removed from an earlier run: {text.listing(removed, 10)}.")


def _print_study(study: Study) -> None:
    asked = [
        f"{question.words} To answer, add {question.flag}" for question in caveats.questions(study)
    ]
    doubts = [*caveats.doubts(study), *caveats.set_aside(study)]
    lines = [*findings.findings(study), " ".join(findings.cluster_check(study)), *doubts]
    print(
        "", findings.headline(study), *lines, *([] if study.with_new_rows else asked), "", sep="\n"
    )


def _write(analysis: Analysis, parsed: Namespace, names: list[str], folder: Folder) -> Analysis:
    """Writing keeps one core busy, so the stability is checked meanwhile."""
    checks = [stages.resamples_at_k] if PRESENTED & set(names) else []

    def write(name: str) -> None:
        for check in checks if name in ("summary.json", PROJECT) else ():
            analysis.get(check)  # they hold it only if it is there, and all files must agree
        folder.write(name, WRITERS[name](analysis))
        memory.give_back()

    with analysis.meanwhile(*checks), threads(analysis.n_jobs):
        analysis = _merged_and_named(analysis, parsed)
        summarise(analysis)
        apart = [name for name in names if name in HOLDING_A_COPY and not fits_a_workbook(analysis)]
        others = [name for name in names if name not in apart]
        progress.each("Writing the tables", write, apart)
        # Packing the project is the longest task, and leaves Python free for the others.
        waiting_last = sorted(others, key=lambda name: (name in NEEDING_STABILITY, name != PROJECT))
        progress.each("Writing the files", write, waiting_last, in_threads)
    return analysis


def _others(names: list[str]) -> list[str]:
    return [name for name in RESULTS if name not in names]


def _origin(analysis: Analysis, parsed: Namespace) -> Origin:
    assert isinstance(analysis.data, Source)
    labelling = (parsed.merge, parsed.name, parsed.note, parsed.background)
    choices = repr((__version__, analysis.settings, labelling)).encode()
    return Origin("run", analysis.data.sha256, hashlib.sha256(choices).hexdigest())


def _check_earlier_run(folder: Folder, names: list[str], origin: Origin) -> None:
    """Earlier results that this run does not write may stay only if they are its own."""
    if folder.origin.source != origin.source and folder.earlier([PROJECT]):
        raise InputError(
            f"{folder.path} holds the project of another file, or of another version of this "
            "one. Choose another --out, or add --replace."
        )
    # The SQL's own table goes with the SQL.
    others = folder.earlier(_others([*names, PREPARED] if "typing.sql" in names else names))
    if others and folder.origin != origin:
        raise InputError(
            f"{folder.path} holds {text.listing(others, 10)} from another run, which this one "
            "would not update. Choose another --out, or add --replace to remove them."
        )


def _check_report_columns(analysis: Analysis) -> None:
    """Mistakes are refused before the long work."""
    table, settings = analysis.get(stages.table), analysis.settings
    limited = {**settings.thresholds, **settings.lower_thresholds}
    for name in (*settings.report.columns, *settings.typing_columns, *limited):
        if table[name].kind != "number" and name in limited:
            raise InputError(f"A threshold needs a column of numbers, and “{name}” is not one.")
    analysis.get(stages.weights)


def _check_background(analysis: Analysis) -> None:
    """Refuse names and dates that pick out no sample, before the long work."""
    settings = analysis.settings
    if settings.site_names:
        spelled = set(analysis.with_settings(site_names={}).get(stages.samples).site_names)
        if unknown := [f"“{name}”" for name in settings.site_names if name not in spelled]:
            raise InputError(f"No site is called {text.listing(unknown)}.")
    if settings.background_where and analysis.get(stages.background_sites).dropped:
        raise InputError(
            "All the samples named as background are left out by a filter or as checks."
        )
    if (
        any(settings.background_dates)
        and not within(analysis.get(stages.samples), *settings.background_dates).any()
    ):
        raise InputError("No sample is dated within --background-dates.")


def _merged_and_named(analysis: Analysis, parsed: Namespace) -> Analysis:
    if parsed.merge:
        analysis = analysis.merged([[number - 1 for number in parts] for parts in parsed.merge])
    for number, name in parsed.name:
        analysis = analysis.annotated("names", int(arguments.number(number, "--name")) - 1, name)
    for number, note in parsed.note:
        analysis = analysis.annotated("comments", int(arguments.number(number, "--note")) - 1, note)
    if parsed.background:
        analysis = analysis.with_background([number - 1 for number in parsed.background])
    return analysis


def _with_standards(analysis: Analysis, parsed: Namespace) -> tuple[Analysis, list[str]]:
    """A threshold on the command line comes before the file's."""
    if not parsed.standards:
        return analysis, []
    lines = map("\t".join, read_codebook(load(parsed.standards)).rows)
    found, own = read_standards(lines, analysis.get(stages.table).columns), analysis.settings
    changes = {
        "thresholds": {**found.highest, **own.thresholds},
        "lower_thresholds": {**found.lowest, **own.lower_thresholds},
    }
    return analysis.with_settings(**changes), list(found.notes)


def _usual_outputs(analysis: Analysis, has_background: bool) -> list[str]:
    """Return those that apply; the slow ones are written only when asked for."""
    slow = {"proximity.csv"} | (set() if fits_a_workbook(analysis, 500_000) else {"workbook.xlsx"})
    has_sites = analysis.is_monitoring or has_background
    moot = set(files.NAMES) - set(files.applying(analysis) if has_sites else ())
    if not analysis.get(stages.adjustment).changed_columns:
        moot.add(PREPARED)
    return [name for name in arguments.OUTPUTS if name not in slow | moot]


def assign(parsed: Namespace) -> None:
    with running_on(parsed.scheduler), _progress_bar(), ExitStack() as until_done:
        project, new = load(parsed.project), load(parsed.file)
        folder = until_done.enter_context(claimed(parsed.out, [parsed.file, parsed.project]))
        folder.check_room_for(ASSIGNED)
        if folder.origin.command == "run" and (results := folder.earlier(RESULTS)):
            raise InputError(
                f"{parsed.out} has {text.listing(results, 3)}, which no assignment wrote. To keep "
                "that, choose another --out."
            )
        analysis = open_project(project.content, _jobs(parsed))
        overrides = arguments.read_options(parsed)
        if given := arguments.pivot_fields(parsed):
            overrides = replace(overrides, pivot=_pivot(analysis.settings.read.pivot, given))
        analysis = _matched(analysis.with_new_rows(NewRows(new, overrides)), dict(parsed.match))
        assignment, positions = analysis.get(stages.assignment), analysis.get(stages.new_positions)
        named = analysis.get(stages.names)
        folder.write(
            "details.csv", tables.to_csv(tables.assigned_details(assignment, named, positions))
        )
        folder.write("clusters.csv", tables.to_csv(tables.assigned_rows(assignment, named)))
        written = list(ASSIGNED)
        if len(moves := analysis.get(stages.moves)):
            folder.write("moves.csv", tables.to_csv(moves))
            written.append("moves.csv")
        if analysis.is_monitoring:
            written += _write_next_round(analysis, parsed, folder)
        folder.publish(Origin("assign"), removing=_others(written))
    print(*assignment.notes, *_advice(assignment.table, reshaping=False), sep="\n")
    for ours, theirs in analysis.get(stages.matched).proposed.items():
        print(f'To confirm a match, add: --match "{ours}" "{theirs}"')
    shares = assignment.shares_beside(analysis.get(stages.clustering))
    for name, row in zip(analysis.get(stages.names), shares.itertuples(), strict=True):
        print(
            f"{name}: {text.count(row.rows, 'row')}, {text.percent(row.new)} (originally "
            f"{text.percent(row.original)}), {row.flagged:,} flagged as unusual"
        )
    study = Study(analysis, with_new_rows=True)
    print(findings.moves(study))
    if analysis.is_monitoring:
        _print_study(study)
    print(f"Wrote {text.listing(written, 10)} to {parsed.out}.")


def _write_next_round(analysis: Analysis, parsed: Namespace, folder: Folder) -> list[str]:
    """Write the sites' statuses and the report as of the new rows; return the files' names."""
    names = files.of_a_round(analysis)
    for name in names:
        folder.write(name, files.content(name, analysis, with_new_rows=True))
    if parsed.single_rows:
        analysis = analysis.with_report(single_rows=True)
    folder.write("report.html", report_html(analysis, with_new_rows=True))
    return [*names, "report.html"]


def _matched(analysis: Analysis, matches: dict[str, str]) -> Analysis:
    """A saved match that no longer applies is passed over; one just typed is a mistake."""
    wanted = {variable.name for variable in analysis.get(stages.assigner).wanted}
    if analysis.is_monitoring:
        wanted |= {column.name for column in analysis.get(stages.samples).columns}
    for ours, theirs in matches.items():
        if ours not in wanted:
            raise InputError(
                f"The analysis does not need a column named “{ours}”, so it cannot be matched."
            )
        if theirs:
            analysis.get(stages.new_table)[theirs]  # raises, listing the columns there are
    return analysis.with_matches(matches)


def _jobs(parsed: Namespace) -> int:
    jobs = getattr(parsed, "jobs", -1)
    if jobs < 1 and jobs != -1:
        raise InputError("--jobs must be at least 1, or -1 for every core.")
    return jobs


def _open(parsed: Namespace) -> Analysis:
    codebook = read_codebook(load(parsed.labels)) if parsed.labels else None
    settings = arguments.settings(
        parsed, replace(arguments.read_options(parsed), codebook=codebook)
    )
    check_reading(settings)
    analysis = Analysis(load(parsed.file), settings, _jobs(parsed))
    given = arguments.pivot_fields(parsed)
    if not (parsed.pivot or given):
        return analysis
    suggested = None
    if not given.keys() >= {"keys", "names", "values"}:
        plain = replace(settings.read.general, codebook=None)
        suggested = analysis.with_settings(read=plain).get(stages.as_read).suggested_pivot
    return analysis.with_settings(read=replace(settings.read, pivot=_pivot(suggested, given)))


def _pivot(start: Pivot | None, given: dict[str, Any]) -> Pivot:
    pivot = (asdict(start) if start else {}) | given
    if absent := [f"--pivot-{name}" for name in ("keys", "names", "values") if name not in pivot]:
        raise InputError(f"It is not clear how to pivot this table. Give {text.listing(absent)}.")
    return Pivot(**pivot)


def _reshaping(table: Table) -> tuple[str, str]:
    """Advice to pivot, and advice to transpose."""
    pivot = table.suggested_pivot
    return (
        "This looks like a long lab export, with one row per result. Add --pivot for one row per "
        f"{text.listing(pivot.keys)} and one column per {pivot.names}."
        if pivot
        else "",
        "The samples seem to be in this file's columns. Add --transpose for one row per sample."
        if table.suggested_transpose
        else "",
    )


def _advice(table: Table, *, reshaping: bool = True) -> list[str]:
    """The flags that answer the reader's questions."""
    lines = list(filter(None, _reshaping(table))) if reshaping else []
    if table.guessed_encoding:
        lines.append(ENCODING_ADVICE)
    if table.unclear_splits:
        lines.append(
            "To settle which results are different things, name after --pivot-splits all the "
            f"columns that tell them apart (now: {text.listing(table.split_by) or 'none'})."
        )
    return lines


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
