"""Whether the clusters come back: on part of the rows, and with other forests."""

from rfviz import text
from rfviz.assess.agreement import Agreement
from rfviz.assess.stability import DOUBTFUL, STABLE
from rfviz.present.wording import BY_NUMBER, Who

MEANING = "Stability, from 0 to 1, is how much of a cluster is found again on part of the rows."


def in_words(overlap: float) -> str:
    overlap = round(overlap, 2)  # as it is printed
    return "stable" if overlap >= STABLE else "uncertain" if overlap >= DOUBTFUL else "unstable"


def finding(overlaps: list[float | None], noun: text.Noun, who: Who = BY_NUMBER) -> str:
    """Say which clusters are stable. It is empty until that is known."""
    by_word: dict[str, list[int]] = {}
    for i, overlap in enumerate(overlaps):
        if overlap is not None:
            by_word.setdefault(in_words(overlap), []).append(i)
    if len(by_word) == 1:
        every = "Both" if len(overlaps) == 2 else f"All {len(overlaps)}"
        return f"{every} clusters are {next(iter(by_word))} when the {noun.many} are resampled."
    parts = [f"{who.are(clusters)} {word}" for word, clusters in by_word.items()]
    return f"When the {noun.many} are resampled, {'; '.join(parts)}." if parts else ""


def with_figure(overlap: float) -> str:
    return f"{in_words(overlap)} ({overlap:.2f})"


def change_of_forests(agreement: Agreement, noun: text.Noun) -> str:
    counts = agreement.counts
    moved = f"{agreement.n_different:,}" if agreement.n_different else "none"
    return (
        f"With your last change, {moved} of the {noun.count(int(counts.sum()))} changed cluster, "
        f"at {len(counts)} clusters."
    )
