"""The `rfviz` command."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from rfviz.cli import arguments
from rfviz.errors import EncodingError, InputError, UnmatchedError

# New objects between collections. At Python's own, they take a fifth of a workbook's time.
GARBAGE_THRESHOLD = 100_000
MATCH_ADVICE = 'Add --match FITTED NEW, or --match FITTED "" for an absent one.'
ENCODING_ADVICE = (
    "Name it with --encoding, such as cp1252 (Western European), cp1250 (Central European), "
    "cp1251 (Cyrillic), gb18030 (Chinese) or cp932 (Japanese)."
)


def main(argv: Sequence[str] | None = None) -> int:
    # Apple's linear algebra cannot be limited to one thread once NumPy has loaded it.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        from rfviz.cli.launcher import launch

        return launch(words)
    parsed = arguments.parser().parse_args(words)

    gc.set_threshold(GARBAGE_THRESHOLD)
    from rfviz.cli import commands

    gc.freeze()  # or every collection, and the one at exit, would search the libraries again
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot take every character
        sys.stdout.reconfigure(errors="replace")
    try:
        getattr(commands, parsed.command)(parsed)
        sys.stdout.flush()
    except InputError as error:
        flags = {EncodingError: ENCODING_ADVICE, UnmatchedError: MATCH_ADVICE}
        advice = [words for kind, words in flags.items() if isinstance(error, kind)]
        print(f"rfviz: {error}", *advice, file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
    except KeyboardInterrupt:
        return 130
    return 0
