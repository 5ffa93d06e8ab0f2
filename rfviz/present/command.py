"""The command that repeats an analysis."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ClusterFlags, ReportOptions, Settings
from rfviz.fields import GENERAL
from rfviz.forms import command_words, forms_of
from rfviz.present.outputs import outputs_of
from rfviz.table.options import Pivot, ReadOptions


def repeat_words(analysis: Analysis, withheld: Collection[str] = ()) -> list[str]:
    """Return the `rfviz run` command that gives the same results, unquoted."""
    settings, field_flags = outputs_of(analysis).repeated(_acting(analysis))
    named = [(name, form) for name, form in forms_of(Settings).items() if getattr(settings, name)]
    masked = {name: form.masked(getattr(settings, name), withheld) for name, form in named}
    file = analysis.data.name
    words = ["rfviz", "run", f"./{file}" if file.startswith("-") else file, "--out", "results"]
    words += settings_words(replace(settings, **masked))
    for flags in (_cluster_flags(analysis), field_flags):
        words += command_words(flags, type(flags)())
    stays_long = analysis.get(stages.table).suggested_pivot and not settings.read.pivot
    return [*words, "--no-pivot"] if stays_long else words


def settings_words(settings: Settings, *, in_full: bool = True) -> list[str]:
    """Return the flags that give these settings."""
    words = list(command_words(settings, Settings(), in_full=in_full))
    words += command_words(settings.read, ReadOptions())
    if settings.read.pivot:
        words += command_words(settings.read.pivot, Pivot)
    return [*words, *command_words(settings.report, ReportOptions())]


def _acting(analysis: Analysis) -> Settings:
    """Return the settings as they acted: with what was left to rfviz, and without what is moot."""
    settings = analysis.settings.in_effect
    table = analysis.get(stages.table)
    field = analysis.get(stages.field).name
    charted = analysis.get(stages.profiles).effects.index
    report = settings.report
    if set(report.sections) == set(ReportOptions.sections):
        report = replace(report, sections=ReportOptions.sections)
    read = replace(settings.read, one_row_per="") if table.suggested_roll_up else settings.read
    untransposed = False if table.suggested_transpose else None
    return replace(
        settings,
        n_clusters=analysis.get(stages.clustering).k_asked,
        field=settings.field or (None if field == GENERAL.name else field),
        impute_response=settings.impute_response if analysis.get(stages.filling_response) else None,
        thresholds={n: v for n, v in settings.thresholds.items() if table[n].kind == "number"},
        read=replace(read, transpose=read.transpose or untransposed),
        report=replace(report, columns=tuple(c for c in report.columns if c in charted)),
    )


def _cluster_flags(analysis: Analysis) -> ClusterFlags:
    merged = [parts for parts in analysis.get(stages.clustering).parts_of_each if len(parts) > 1]
    written = analysis.get(stages.annotations)
    return ClusterFlags(
        tuple((part + 1,) for part in analysis.get(stages.clustering).split_from),
        tuple(tuple(part + 1 for part in parts) for parts in merged),
        {str(i): name for i, name in enumerate(written.names, 1) if name},
        {str(i): note for i, note in enumerate(written.comments, 1) if note},
    )


def flags_for(changes: Mapping[str, Any], reading: Mapping[str, Any] | None = None) -> str:
    """Return what to add to a command to make these changes to its settings and its reading."""
    settings = Settings(**changes, read=ReadOptions(**reading or {}))
    words = settings_words(settings, in_full=False)
    return next(iter(command_lines(words).values()))


def command_lines(words: Sequence[str]) -> dict[str, str]:
    """Return the command by the shells that it is for: one line, unless their quotes differ."""
    posix, powershell = (
        " ".join(_portable(word) or quote(word) for word in words)
        for quote in (shlex.quote, _for_powershell)
    )
    if posix == powershell:
        return {"any shell": posix}
    return {"macOS and Linux": posix, "PowerShell": powershell}


def _portable(word: str) -> str | None:
    """Return the word as bash, PowerShell and Windows' older prompt all read it, if they can."""
    if re.fullmatch(r"[A-Za-z0-9_.][\w./-]*|--[a-z-]+", word, re.ASCII):
        return word
    return None if re.search(r'["“”„$`\\!%\r\n]', word) else f'"{word}"'


def _for_powershell(word: str) -> str:
    """Quote a word for PowerShell, which takes curly quotes for straight ones."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
