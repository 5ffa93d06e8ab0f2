"""Results as sentences. Nothing here imports `analysis`, so stages may call it."""

from collections.abc import Collection, Iterable

from rfviz import text

ROWS = text.Noun()
CLOSE_CALL = " This is a close call."


def numbers(clusters: Iterable[int], most: int = 6) -> str:
    """Return `2 and 3` for the clusters at positions 1 and 2."""
    return text.listing((str(i + 1) for i in clusters), most)


def clusters_are(clusters: Collection[int], most: int = 6) -> str:
    """Return `cluster 2 is`, or `clusters 2 and 3 are`."""
    listed = numbers(clusters, most)
    return f"cluster {listed} is" if len(clusters) == 1 else f"clusters {listed} are"
