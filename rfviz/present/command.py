"""The command that repeats an analysis."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from rfviz.analysis.carrying import Annotations
from rfviz.analysis.settings import ReportOptions, Settings
from rfviz.cli.arguments import NONE, ROLE_FLAGS, SETTING_FLAGS, STUDY_FLAGS
from rfviz.table.options import by_field


def command_words(
    file: str,
    chosen: Settings,
    *,
    merged_into: Sequence[int],
    written: Annotations,
    keep_long: bool,
    keep_sideways: bool = False,
    background: Sequence[int] = (),
) -> list[str]:
    """The `rfviz run` command for these settings, unquoted."""
    words = ["rfviz", "run", f"./{file}" if file.startswith("-") else file, "--out", "results"]

    def add(flag: str, *values: object) -> None:
        words.extend([flag, *(f" {v}" if str(v).startswith("-") else str(v) for v in values)])

    def single(flag: str, value: object) -> None:
        words.extend([f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)])

    for name, (flag, _) in (SETTING_FLAGS | STUDY_FLAGS).items():
        if name in ("method", "seed") or getattr(chosen, name) != getattr(Settings, name):
            single(flag, NONE if getattr(chosen, name) == "" else getattr(chosen, name))
    for recipe in chosen.derived:
        add("--derive", recipe.name, recipe.operation, *recipe.columns)
    if chosen.typing_columns:
        add("--typing-columns", *chosen.typing_columns)
    if background:
        add("--background", *(cluster + 1 for cluster in background))
    if chosen.background_where == {}:
        add("--background-where", NONE)
    if any(chosen.background_dates):
        add("--background-dates", *(day or NONE for day in chosen.background_dates))
    if chosen.coordinates is not None:
        add("--coordinates", *chosen.coordinates)
    if chosen.drop_rows:
        add("--drop-rows", *chosen.drop_rows)
    read = chosen.read
    for name in (
        "sheet",
        "encoding",
        "separator",
        "header_row",
        "rows_under_header",
        "footer_rows",
        "decimal",
    ):
        if (value := getattr(read, name)) is not None:
            single(f"--{name.replace('_', '-')}", "tab" if value == "\t" else value)
    for code in read.missing_codes:
        single("--missing-code", code)
    for name, value in by_field(read.pivot).items() if read.pivot else ():
        if isinstance(value, tuple):
            add(f"--pivot-{name}", *value)
        elif value:
            single(f"--pivot-{name.replace('_', '-')}", value)
    if read.codebook:
        single("--labels", read.codebook.name)
    for name, label in chosen.labels.items():
        add("--label", name, label or name)
    for name, meanings in read.value_labels.items():
        add("--value-labels", name, *(f"{code}={words}" for code, words in meanings.items()))
    by_column = {
        "--column-missing-code": read.column_missing_codes,
        "--kind": {name: (kind,) for name, kind in read.kinds.items()},
        "--order": read.level_orders,
        "--keep-only": chosen.keep_only,
        "--leave-out": chosen.leave_out,
        "--background-where": {} if background else chosen.background_where or {},
        "--site-name": {spelling: (name,) for spelling, name in chosen.site_names.items()},
        "--threshold": {name: (repr(limit),) for name, limit in chosen.thresholds.items()},
        "--lower-threshold": {
            name: (repr(limit),) for name, limit in chosen.lower_thresholds.items()
        },
        "--name": {str(i): (name,) for i, name in enumerate(written.names, 1) if name},
        "--note": {str(i): (note,) for i, note in enumerate(written.comments, 1) if note},
    }
    for flag, entries in by_column.items():
        for name, values in entries.items():
            if values:
                add(flag, name, *values)
    for flag, (role, _) in ROLE_FLAGS.items():
        if columns := [name for name, given in chosen.roles.items() if given == role]:
            add(f"--{flag}", *columns)
    for target, size in Counter(merged_into).items():
        if size > 1:
            add("--merge", *(i + 1 for i, into in enumerate(merged_into) if into == target))
    report = chosen.report
    for flag, typed in (("--title", report.title), ("--summary", report.summary)):
        if typed:
            single(flag, typed)
    if set(report.sections) != set(ReportOptions.sections):
        add("--sections", *report.sections)
    if report.columns:
        add("--chart", *report.columns)
    switches = {
        "--day-first": read.day_first is True,
        "--month-first": read.day_first is False,
        "--transpose": read.transpose,
        "--no-transpose": keep_sideways,
        "--no-pivot": keep_long and not read.pivot,
        "--keep-sparse-rows": chosen.keep_sparse_rows,
        "--ion-shares": chosen.ion_shares,
        "--keep-codes": chosen.keep_codes,
        "--keep-qc-rows": chosen.keep_qc_rows,
        "--separate-limits": not chosen.common_limits,
        "--single-rows": report.single_rows,
    }
    return [*words, *(flag for flag, on in switches.items() if on)]


def flags_for(changes: Mapping[str, Any]) -> str:
    """What to add to a command to make these changes to its settings."""
    blank = Annotations((), ())
    usual, changed = (
        command_words("", Settings(**made), merged_into=(), written=blank, keep_long=False)
        for made in ({}, changes)
    )
    return next(iter(command_lines(changed[len(usual) :]).values()))


def command_lines(words: Sequence[str]) -> dict[str, str]:
    """By the shells that it is for: one line, unless a word needs quotes that they do not share."""
    posix, powershell = (
        " ".join(_portable(word) or quote(word) for word in words)
        for quote in (shlex.quote, _for_powershell)
    )
    if posix == powershell:
        return {"any shell": posix}
    return {"macOS and Linux": posix, "PowerShell": powershell}


def _portable(word: str) -> str | None:
    """In a form that bash, PowerShell and Windows' older prompt read alike, if there is one."""
    if re.fullmatch(r"[A-Za-z0-9_.][\w./-]*|--[a-z-]+", word, re.ASCII):
        return word
    return None if re.search(r'["“”„$`\\!%\r\n]', word) else f'"{word}"'


def _for_powershell(word: str) -> str:
    """It takes curly quotes for straight ones."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
