"""Results as sentences. Nothing here imports `analysis`, so stages may call it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from rfviz import text

ROWS = text.Noun()
CLOSE_CALL = " This is a close call."


def numbers(clusters: Iterable[int], most: int = 6) -> str:
    """Return `2 and 3` for the clusters at positions 1 and 2."""
    return text.listing((str(i + 1) for i in clusters), most)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


@dataclass(frozen=True)
class Who:
    """How sentences refer to clusters: by the analyst's name, or else by number."""

    given: tuple[str, ...] = ()  # by cluster; empty where it has none

    def _name(self, cluster: int) -> str:
        name = self.given[cluster] if cluster < len(self.given) else ""
        return name and f"“{name}”"

    def __call__(self, clusters: Iterable[int], most: int = 12) -> str:
        """Return `cluster 2`, `clusters 2 and 3`, or `“Loyal” and cluster 3`."""
        listed = list(clusters)
        if not any(map(self._name, listed)):
            return f"cluster{'s' * (len(listed) > 1)} {numbers(listed, most)}"
        return text.listing((self._name(i) or f"cluster {i + 1}" for i in listed), most)

    def are(self, clusters: Collection[int]) -> str:
        return f"{self(clusters)} {'is' if len(clusters) == 1 else 'are'}"

    def border(self, first: int, second: int) -> str:
        return "–".join(self._name(i) or str(i + 1) for i in (first, second))


BY_NUMBER = Who()
