"""The command that repeats an analysis."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence

from rfviz.arguments import ROLE_FLAGS, SETTING_FLAGS
from rfviz.settings import Settings


def command_line(
    file: str,
    chosen: Settings,
    *,
    merged_into: Sequence[int],
    names: Sequence[str],
    keep_long: bool,
) -> str:
    """The `rfviz run` command for these settings."""
    words = ["rfviz", "run", f"./{file}" if file.startswith("-") else file, "--out", "results"]

    def add(flag: str, *values: object) -> None:
        words.extend([flag, *(f" {v}" if str(v).startswith("-") else str(v) for v in values)])

    def single(flag: str, value: object) -> None:
        words.extend([f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)])

    for name, (flag, _) in SETTING_FLAGS.items():
        if name in ("method", "seed") or getattr(chosen, name) != getattr(Settings, name):
            single(flag, getattr(chosen, name))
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
    for name, value in vars(read.pivot).items() if read.pivot else ():
        if name == "keys":
            add("--pivot-keys", *value)
        elif value:
            single(f"--pivot-{name}", value)
    by_column = {
        "--column-missing-code": read.column_missing_codes,
        "--kind": {name: (kind,) for name, kind in read.kinds.items()},
        "--order": read.level_orders,
        "--keep-only": chosen.keep_only,
        "--leave-out": chosen.leave_out,
        "--threshold": {name: (repr(limit),) for name, limit in chosen.thresholds.items()},
        "--name": {str(i + 1): (name,) for i, name in enumerate(names) if name},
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
    switches = {
        "--day-first": read.day_first is True,
        "--month-first": read.day_first is False,
        "--transpose": read.transpose,
        "--no-pivot": keep_long and not read.pivot,
        "--keep-sparse-rows": chosen.keep_sparse_rows,
        "--separate-limits": not chosen.common_limits,
    }
    return " ".join(map(_quoted, [*words, *(flag for flag, on in switches.items() if on)]))


def _quoted(word: str) -> str:
    """Double quotes work on Windows too, so they are used where they are safe."""
    quoted = shlex.quote(word)
    return quoted if quoted == word or re.search(r'["$`\\!%]', word) else f'"{word}"'
