"""What `rfviz inspect` and `rfviz run` do."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from tqdm import tqdm

from rfviz import progress, text
from rfviz.cli import arguments
from rfviz.data.options import Pivot
from rfviz.data.overview import column_overview
from rfviz.data.reading import load
from rfviz.errors import InputError
from rfviz.pipeline import Analysis
from rfviz.report import tables
from rfviz.report.summary import summarise


def inspect(parsed: Namespace) -> None:
    analysis = _open(parsed)
    table = analysis.get("table")
    overview = column_overview(table, analysis.get("selection"))
    notes = analysis.notes() + (
        [_pivot_advice(table.suggested_pivot)] if table.suggested_pivot else []
    )
    if parsed.json:
        columns = overview[["name", "kind", "role", "missing", "non_detects", "unit", "reason"]]
        result = {"rows": table.n_rows, "columns": columns.to_dict("records"), "notes": notes}
        print(json.dumps(result, indent=2))
        return
    print(f"{text.count(table.n_rows, 'row')}, {text.count(len(table.columns), 'column')}\n")
    print(overview.drop(columns="examples").to_string(index=False), end="\n\n")
    print(*notes, sep="\n")


def run(parsed: Namespace) -> None:
    with _progress_bar():
        analysis = _open(parsed)
        if (pivot := analysis.get("table").suggested_pivot) and parsed.pivot is not False:
            raise InputError(
                f"{_pivot_advice(pivot)} To cluster its rows as they are, add --no-pivot."
            )
        _check_folder(parsed.out, parsed.file, ["clusters.csv", "imputed.csv"])
        summary = summarise(analysis)
        files = {
            "clusters.csv": tables.to_csv(tables.clustered_rows(analysis)),
            "imputed.csv": tables.to_csv(tables.filled_rows(analysis)),
            "summary.json": json.dumps(summary, indent=2).encode(),
        }
    _write(parsed.out, files)
    print(*summary["notes"], sep="\n")
    sizes = text.listing((f"{c['size']:,}" for c in summary["clusters"]), most=12)
    print(f"{summary['k']} clusters of {sizes} rows. Wrote {text.listing(files)} to {parsed.out}.")


def _open(parsed: Namespace) -> Analysis:
    jobs = getattr(parsed, "jobs", -1)
    if jobs == 0:
        raise InputError("--jobs must be at least 1, or -1 for every core.")
    settings = arguments.settings(parsed, arguments.read_options(parsed))
    analysis = Analysis(load(parsed.file), settings, jobs)
    given = arguments.pivot_fields(parsed)
    if not (parsed.pivot or given):
        return analysis
    plain = replace(settings.read, kinds={}, level_orders={}, column_missing_codes={})
    suggested = analysis.with_settings(read=plain).get("table").suggested_pivot
    pivot = (asdict(suggested) if suggested else {}) | given
    if absent := [f"--pivot-{name}" for name in ("keys", "names", "values") if name not in pivot]:
        raise InputError(f"It is not clear how to pivot this table. Give {text.listing(absent)}.")
    return analysis.with_settings(read=replace(settings.read, pivot=Pivot(**pivot)))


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
    if any((folder / name).exists() and (folder / name).samefile(source) for name in names):
        raise InputError(
            f"Writing to {folder} would overwrite {source.name}. Choose another --out."
        )
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(
            f"{folder} cannot be a folder: a file is in its way. Choose another --out."
        )


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """Each file appears whole or not at all."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            partial = folder / f".{name}.partial"
            partial.write_bytes(content)
            partial.replace(folder / name)
    except OSError as error:
        raise InputError(f"Could not write to {folder}: {error.strerror}.") from error
