"""The ways in which a name, a level or a code is normalised, from the mildest on.

`rfviz.text.letters` goes furthest, and keeps only the letters and digits.
"""

import re
import unicodedata

_WORD = re.compile(r"[^\W\d_]+|\d+|#")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def tidy_name(name: str) -> str:
    """Return the name as it is shown, with its accents composed and single spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def code_text(code: object) -> str:
    """Return a code as text, such that 1, 1.0 and "1" are one code."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", str(code).strip())


def level_key(text: str) -> str:
    """Return a level without its case, extra spaces, typography and final full stop."""
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_PUNCTUATION)
    key = " ".join(folded.split())
    return key.removesuffix(".") or key


def squeezed(name: str) -> str:
    """Return the name without its case, spaces and underscores, to match it across files."""
    return re.sub(r"[\s_]+", "", name).casefold()


def name_words(name: str) -> list[str]:
    """Return the lower-case words of "SampleDate" or "sample_date"."""
    return _WORD.findall(_HUMP.sub(" ", name).lower())


def name_phrase(name: str) -> str:
    """Return the name's words with spaces between them, for a pattern to search."""
    return " ".join(name_words(name))
