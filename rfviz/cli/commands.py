"""What `rfviz inspect`, `rfviz run` and `rfviz assign` do."""

import hashlib
import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rfviz import __version__, text
from rfviz.analysis import memory, stages
from rfviz.analysis.distributed import running_on
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import open_project
from rfviz.analysis.rereading import check_reading
from rfviz.analysis.settings import ClusterFlags, Settings
from rfviz.cli import arguments
from rfviz.cli.folder import Folder, Origin, claimed
from rfviz.core import progress
from rfviz.core.parallel import in_threads, threads
from rfviz.errors import InputError, TooLargeError
from rfviz.fields import FIELDS
from rfviz.forms import Present, forms_of, given_flags, number
from rfviz.present import files, questions, tables, wave
from rfviz.present.command import flags_for
from rfviz.present.files import PROJECT
from rfviz.present.outputs import Outputs, outputs_of
from rfviz.present.report import report_html
from rfviz.present.sections.worksheets import rows_fit
from rfviz.present.summary import summarise
from rfviz.present.tables import PREPARED
from rfviz.present.typing import preparation, table_for_sql
from rfviz.present.wording import drivers, typing
from rfviz.table.matching import NewRows
from rfviz.table.options import Pivot, ReadOptions
from rfviz.table.overview import column_overview
from rfviz.table.questions.on_reading import reading_questions
from rfviz.table.reading import load, read_codebook
from rfviz.table.selection import MIN_COLUMNS
from rfviz.table.source import Source
from rfviz.table.table import Table

PRESENTED = {"report.html", "deck.pptx", "workbook.xlsx"}
NEEDING_STABILITY = {"report.html", "deck.pptx", "summary.json", PROJECT}
# For a large table, these are written one at a time.
HOLDING_A_COPY = {"clusters.csv", "imputed.csv", PREPARED, "workbook.xlsx", "proximity.csv"}
RESULTS = (*arguments.OUTPUTS, "details.csv", "moves.csv", "from_to.csv")
USUAL_WORKBOOK_CELLS = 500_000  # a larger one is slow, and is written only when asked for


def inspect(parsed: Namespace) -> None:
    analysis = _open(parsed)
    table = analysis.get(stages.table)
    accounts = analysis.get(stages.accounts)
    labels = analysis.get(stages.labels)
    overview = column_overview(table, accounts, analysis.get(stages.selection), labels)
    advice = [*_reshaping(table).values(), *table.unmatched]
    asked = questions.on_the_table(analysis)
    if parsed.json:
        shown = ["name", "kind", "meaning", "evidence", "role", "missing", "non_detects"]
        facts = {"rows": table.n_rows, "field": analysis.get(stages.field).name}
        columns = {"columns": overview[shown].to_dict("records")}
        print(json.dumps(facts | columns | {"questions": questions.as_json(asked)}, indent=2))
        for doubt in (*table.doubts, *advice):
            print(f"rfviz: {doubt}", file=sys.stderr)
        return
    overview["kind"] = overview["kind"].mask(overview["ordered"], "ordered category")
    overview["label"] = overview["name"].map(labels).where(overview["label"] != "", "")
    hidden = ["evidence", "ordered", *([] if overview["label"].any() else ["label"])]
    print(f"{text.count(table.n_rows, 'row')}, {text.count(len(table.columns), 'column')}\n")
    print(overview.drop(columns=hidden).to_string(index=False), end="\n\n")
    print(*analysis.notes(), *advice, *questions.as_lines(asked), sep="\n")


def run(parsed: Namespace) -> None:
    with running_on(parsed.scheduler), _progress_bar(), ExitStack() as until_done:
        analysis = _open(parsed)
        folder = until_done.enter_context(claimed(parsed.out, _inputs(parsed)))
        table = analysis.get(stages.as_read)
        answers = {"pivot": parsed.pivot, "transpose": analysis.settings.read.transpose}
        for flag, advice in _reshaping(table).items():
            if answers.get(flag) is not False:
                raise InputError(f"{advice} To cluster its rows as they are, add --no-{flag}.")
        notes = []
        for field in FIELDS:
            analysis, more = field.outputs(analysis).before_run(_flags(parsed, field.flags))
            notes += more
        names = parsed.write or _usual_outputs(analysis, parsed)
        folder.check_room_for(names)
        origin = _origin(analysis, parsed)
        if not parsed.replace:
            _check_earlier_run(folder, names, origin)
        _check_columns(analysis)
        asked = questions.on_the_table(analysis)
        if asked and len(analysis.get(stages.selection).named("use")) < MIN_COLUMNS:
            raise InputError("\n".join(["Too few columns are in use.", *questions.as_lines(asked)]))
        with analysis.meanwhile(stages.evidence):
            analysis.get(stages.partitions)
        analysis, refusals = _write(analysis, parsed, names, folder)
        names = [name for name in names if name in folder.written]
        if "typing.sql" in names and PREPARED not in names and table_for_sql(analysis) == PREPARED:
            folder.write(PREPARED, tables.prepared_csv(analysis))
            names = [*names, PREPARED]
        summary = summarise(analysis)
        is_addition = folder.origin == origin and not parsed.replace
        removed = folder.publish(origin, removing=[] if is_addition else _others(names))
    print(*notes, *summary.notes, *table.unmatched, "", *summary.finding, sep="\n")
    for driver, sentence in summary.drivers:
        remedy = drivers.remedy(driver)
        print(sentence, *([f"{remedy}: add {flags_for(driver.changes)}"] if remedy else []))
    if (outputs := outputs_of(analysis)).applies:
        _print_findings(outputs)
    elif "typing.sql" in names:
        finding = typing.finding(analysis.get(stages.typing), summary.noun)
        print(f"Typing: {finding}.", preparation(analysis))
    for line in questions.as_lines(questions.all_open(analysis)):
        print(line)
    suggested, *others = summary.shortlist
    also = f" Also worth a look: {text.listing(map(str, others))}." * bool(others)
    print(f"Suggested number of clusters: {suggested}.{also} {summary.made_by}")
    print(f"Wrote {text.listing(names, 20)} to {parsed.out}.", *refusals, sep="\n")
    if PROJECT in names:
        print(f"{PROJECT} contains every row of your file.")
    if removed:
        print(f"Removed from an earlier run: {text.listing(removed, 10)}.")


def _inputs(parsed: Namespace) -> list[Path]:
    return [x for key, x in vars(parsed).items() if isinstance(x, Path) and key != "out"]


def _flags(parsed: Namespace, kind: type) -> Any:
    return kind(**given_flags(parsed, kind))


def _print_findings(outputs: Outputs) -> None:
    lines = [*outputs.findings(), " ".join(outputs.on_the_clusters()), *outputs.caveats()]
    print("", *lines, "", sep="\n")


def _write(
    analysis: Analysis, parsed: Namespace, names: list[str], folder: Folder
) -> tuple[Analysis, list[str]]:
    """Write the files, and say which were too large. The stability is checked meanwhile."""
    refusals = []
    checks = [stages.resamples_at_k] if PRESENTED & set(names) else []

    def write(name: str) -> None:
        for check in checks if name in ("summary.json", PROJECT) else ():
            analysis.get(check)  # they hold it only if it is there, and all files must agree
        try:
            folder.write(name, files.content(name, analysis))
        except TooLargeError as error:
            if parsed.write:
                raise
            refusals.append(f"{name} was left out. {error}")
        memory.give_back()

    with analysis.meanwhile(*checks), threads(analysis.n_jobs):
        analysis = _merged_and_named(analysis, parsed)
        summarise(analysis)
        apart = [name for name in names if name in HOLDING_A_COPY and not rows_fit(analysis)]
        others = [name for name in names if name not in apart]
        progress.each("Writing the tables", write, apart)
        # Packing the project is the longest task, and leaves Python free for the others.
        waiting_last = sorted(others, key=lambda name: (name in NEEDING_STABILITY, name != PROJECT))
        progress.each("Writing the files", write, waiting_last, in_threads)
    return analysis, refusals


def _others(names: list[str]) -> list[str]:
    return [name for name in RESULTS if name not in names]


def _origin(analysis: Analysis, parsed: Namespace) -> Origin:
    assert isinstance(analysis.data, Source)
    flags = [_flags(parsed, kind) for kind in (ClusterFlags, *(field.flags for field in FIELDS))]
    choices = repr((__version__, analysis.settings, flags)).encode()
    return Origin("run", analysis.data.sha256, hashlib.sha256(choices).hexdigest())


def _check_earlier_run(folder: Folder, names: list[str], origin: Origin) -> None:
    """Refuse a folder with results of another run that this one would not write again."""
    if folder.origin.source != origin.source and folder.earlier([PROJECT]):
        raise InputError(
            f"{folder.path} holds the project of another file, or of another version of this "
            "one. Choose another --out, or add --replace."
        )
    # The SQL's own table goes with the SQL.
    written = [*names, PREPARED] if "typing.sql" in names else names
    if folder.origin != origin and (others := folder.earlier(_others(written))):
        raise InputError(
            f"{folder.path} holds {text.listing(others, 10)} from another run, which this one "
            "would not update. Choose another --out, or add --replace to remove them."
        )


def _check_columns(analysis: Analysis) -> None:
    """Refuse mistaken names of columns, before the long work."""
    table = analysis.get(stages.table)
    settings = analysis.settings
    refusing = Present(table.__getitem__, lambda _column, values: tuple(values))
    for name, form in forms_of(Settings).items():
        if form.about and (value := getattr(settings, name)):
            form.split(value, refusing)
    limited = {**settings.thresholds, **settings.lower_thresholds}
    for name in (*settings.report.columns, *limited):
        if table[name].kind != "number" and name in limited:
            raise InputError(f"A threshold needs a column of numbers, and “{name}” is not one.")
    analysis.get(stages.weights)
    analysis.get(stages.amount_column)
    analysis.get(stages.follow_up)


def _merged_and_named(analysis: Analysis, parsed: Namespace) -> Analysis:
    flags = _flags(parsed, ClusterFlags)
    for (cluster,) in flags.split:
        analysis = analysis.split(cluster - 1)
    if flags.merge:
        analysis = analysis.merged([[part - 1 for part in parts] for parts in flags.merge])
    for cluster, name in flags.names.items():
        analysis = analysis.annotated("names", int(number(cluster, "--name")) - 1, name)
    for cluster, note in flags.comments.items():
        analysis = analysis.annotated("comments", int(number(cluster, "--note")) - 1, note)
    for field in FIELDS:
        analysis = field.outputs(analysis).after_clustering(_flags(parsed, field.flags))
    return analysis


def _usual_outputs(analysis: Analysis, parsed: Namespace) -> list[str]:
    """Return the files that apply; the slow ones are written only when asked for."""
    skipped = {"proximity.csv", *analysis.get(stages.field).rules.spared}
    if not analysis.get(stages.follow_up):
        skipped.add("survival.csv")
    if not rows_fit(analysis, USUAL_WORKBOOK_CELLS):
        skipped.add("workbook.xlsx")
    if not analysis.get(stages.adjustment).changed_columns:
        skipped.add(PREPARED)
    for field in FIELDS:
        outputs = field.outputs(analysis)
        applying = outputs.files() if outputs.will_apply(_flags(parsed, field.flags)) else ()
        skipped |= set(field.files).difference(applying)
    return [name for name in arguments.OUTPUTS if name not in skipped]


def assign(parsed: Namespace) -> None:
    with running_on(parsed.scheduler), _progress_bar(), ExitStack() as until_done:
        project = load(parsed.project)
        new = load(parsed.file)
        folder = until_done.enter_context(claimed(parsed.out, _inputs(parsed)))
        folder.check_room_for(["clusters.csv", "details.csv"])
        if folder.origin.command == "run" and (results := folder.earlier(RESULTS)):
            raise InputError(
                f"{parsed.out} has {text.listing(results, 3)}, which no assignment wrote. To keep "
                "that, choose another --out."
            )
        analysis = open_project(project.content, _jobs(parsed))
        overrides = _read_options(parsed)
        if given := given_flags(parsed, Pivot):
            overrides = replace(overrides, pivot=_pivot(analysis.settings.read.pivot, given))
        analysis = analysis.with_new_rows(NewRows(new, overrides))
        analysis = _matched(analysis, dict(parsed.match or ()))
        if parsed.single_rows:
            analysis = analysis.with_report(single_rows=True)
        assignment = analysis.get(stages.assignment)
        outputs = outputs_of(analysis, with_new_rows=True)
        folder.write("clusters.csv", tables.assigned_csv(analysis))
        folder.write("details.csv", tables.details_csv(analysis))
        if len(analysis.get(stages.moves)):
            folder.write("moves.csv", wave.moves_csv(analysis))
            folder.write("from_to.csv", wave.from_to_csv(analysis))
        if len(assignment.rows):
            folder.write("deck.pptx", wave.deck(analysis))
        if outputs.applies:  # the field's own findings, as of the new rows
            for name in outputs.files():
                folder.write(name, outputs.file(name))
            folder.write("report.html", report_html(analysis, with_new_rows=True))
        written = list(folder.written)
        folder.publish(Origin("assign"), removing=_others(written))
    asked = map(questions.with_flags, reading_questions(assignment.table, new))
    print(*assignment.notes, *questions.as_lines(list(asked)), sep="\n")
    for fitted, other in analysis.get(stages.matched).proposed.items():
        print(f'To confirm a match, add: --match "{fitted}" "{other}"')
    shares = assignment.shares_beside(analysis.get(stages.clustering))
    for name, row in zip(analysis.get(stages.names), shares.itertuples(), strict=True):
        print(
            f"{name}: {text.count(row.rows, 'row')}, {text.percent(row.new)} (originally "
            f"{text.percent(row.original)}), {row.flagged:,} flagged as unusual"
        )
    print(wave.shift_finding(analysis), wave.moves_finding(analysis), sep="\n")
    if outputs.applies:
        _print_findings(outputs)
    print(f"Wrote {text.listing(written, 10)} to {parsed.out}.")


def _matched(analysis: Analysis, matches: Mapping[str, str]) -> Analysis:
    """Return the analysis with the matches just typed. Unlike a saved one, each must apply."""
    wanted = {variable.name for variable in analysis.get(stages.assigner).wanted}
    wanted |= outputs_of(analysis).needed_columns()
    for fitted, new in matches.items():
        if fitted not in wanted:
            raise InputError(
                f"The analysis does not need a column named “{fitted}”, so it cannot be matched."
            )
        if new:
            analysis.get(stages.new_table)[new]  # raises, listing the columns there are
    return analysis.with_matches(matches)


def _jobs(parsed: Namespace) -> int:
    jobs = getattr(parsed, "jobs", -1)
    if jobs < 1 and jobs != -1:
        raise InputError("--jobs must be at least 1, or -1 for every core.")
    return jobs


def _read_options(parsed: Namespace) -> ReadOptions:
    options = given_flags(parsed, ReadOptions)
    options |= {name: load(options[name]) for name in ("codebook", "join") if name in options}
    if "codebook" in options:
        options["codebook"] = read_codebook(options["codebook"])
    return ReadOptions(**options)


def _open(parsed: Namespace) -> Analysis:
    settings = arguments.settings(parsed, _read_options(parsed))
    check_reading(settings)
    analysis = Analysis(load(parsed.file), settings, _jobs(parsed))
    given = given_flags(parsed, Pivot)
    if not (parsed.pivot or given):
        return analysis
    suggested = None
    if not given.keys() >= {"keys", "names", "values"}:
        plain = replace(settings.read.general, codebook=None, join=None, join_on=None)
        suggested = analysis.with_settings(read=plain).get(stages.as_read).suggested_pivot
    return analysis.with_settings(read=replace(settings.read, pivot=_pivot(suggested, given)))


def _pivot(start: Pivot | None, given: dict[str, Any]) -> Pivot:
    pivot = (asdict(start) if start else {}) | given
    if absent := [f"--pivot-{name}" for name in ("keys", "names", "values") if name not in pivot]:
        raise InputError(f"It is not clear how to pivot this table. Give {text.listing(absent)}.")
    return Pivot(**pivot)


def _reshaping(table: Table) -> dict[str, str]:
    """Return any advice to reshape the table, by the name of its flag."""
    advice = {}
    if pivot := table.suggested_pivot:
        advice["pivot"] = (
            "This looks like a long lab export, with one row per result. Add --pivot for one row "
            f"per {text.listing(pivot.keys)} and one column per {pivot.names}."
        )
    if table.suggested_transpose:
        advice["transpose"] = (
            "The samples seem to be in this file's columns. Add --transpose for one row per sample."
        )
    if by := table.suggested_roll_up:
        advice["one-row-per"] = (
            f"This looks like a log of transactions, with several lines for each {by}. Add "
            f"{flags_for({}, {'one_row_per': by})} to group those."
        )
    return advice


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Show the progress of the work inside the block, if there is a terminal."""
    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(total=1, bar_format=layout, file=sys.stderr, disable=None, leave=False) as bar:

        def show(step: str, share: float) -> None:
            bar.set_description_str(step, refresh=False)
            bar.n = share
            bar.miniters = -1
            bar.update(0)

        with progress.listening(show):
            yield
