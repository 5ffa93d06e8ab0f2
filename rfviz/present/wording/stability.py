"""Whether the clusters come back: on part of the rows, and under other choices."""

from rfviz.assess.rivals import Agreement, Rival
from rfviz.assess.stability import in_words
from rfviz.present.wording.method import IMPUTER_NAMES

MEANING = "Stability, from 0 to 1, is how much of a cluster is found again on part of the rows."
RIVALS: dict[Rival, str] = {
    "seed": "Another seed",
    "refined": "The refined method",
    "published": "The published method",
    "median": f"Missing values filled with {IMPUTER_NAMES['median']}",
    "proximity": f"Missing values filled with {IMPUTER_NAMES['proximity']}",
    "k_means": "k-means",
    "gower": "Gower distance and PAM",
}


def with_figure(overlap: float) -> str:
    return f"{in_words(overlap)} ({overlap:.2f})"


def likeness(agreement: Agreement) -> str:
    bands = ((0.9, "the same"), (0.7, "much the same"), (0.4, "partly the same"))
    return next((words for least, words in bands if agreement.adjusted_rand >= least), "different")


def group_names(agreement: Agreement) -> list[str]:
    return agreement.groups or [f"Group {i + 1}" for i in range(agreement.counts.shape[1])]
