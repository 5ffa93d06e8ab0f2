"""Results as sentences. Nothing here imports `analysis`, so stages may call it."""

from collections.abc import Iterable

from rfviz import text

ROWS = text.Noun()
CLOSE_CALL = " This is a close call."


def numbers(clusters: Iterable[int], most: int = 6) -> str:
    """Return `2 and 3` for the clusters at positions 1 and 2."""
    return text.listing((str(i + 1) for i in clusters), most)
