"""Why a number of clusters is suggested."""

import numpy as np

from rfviz import text
from rfviz.assess.structure.suggestion import Reason, Suggestion
from rfviz.core.cluster.clustering import Clustering
from rfviz.present.wording import CLOSE_CALL, ROWS

NOTABLE_SHARE = 0.05  # of the rows; two cuts that differ in fewer are much the same
_REASONS: dict[Reason, str] = {
    "gaps": "A search for thin places finds {k} sets of {rows}.",
    "gaps_or_more": "A search for thin places finds {k} or more sets of {rows}.",
    "faint_gaps": "If faint gaps count too, there are {k} groups.",
    "plain_gaps": "If only the plainest gaps count, there are {k} groups.",
    "wide_eigengap": "The {rows} come apart more easily into {k} than into more.",
    "widest_eigengap": "The forests cut most cleanly into {k}.",
    "some_trials": "The forests cut most cleanly into {k} in some trials.",
    "bimodal": "Along a main trend, the {rows} fall into two.",
    "segments": "Of the small numbers, {k} cuts the {rows} most cleanly.",
    "broad": "It keeps similar {rows} together best, if clusters may be large.",
    "middling": "It is the best balance of small clusters and similar {rows} kept together.",
    "fine": "It keeps similar {rows} together best, if clusters must be small.",
    "guide": "The guided forests cut most cleanly into {k}.",
    "peaks": "There are {1} separate peaks in {0}.",
}


def reason(suggestion: Suggestion, noun: text.Noun = ROWS, k: int | None = None) -> str:
    """Say why `k` is on the shortlist, or else why the suggested number is."""
    k = k or suggestion.k
    code = suggestion.others.get(k, suggestion.reason)
    words = _REASONS[code].format(*suggestion.peaks, k=k, rows=noun.many)
    return words + CLOSE_CALL * (suggestion.close and k == suggestion.k)


def shortlist(suggestion: Suggestion, noun: text.Noun = ROWS) -> dict[str, str]:
    """Return the reason for each number, from coarse to fine, under a title such as `Finer: 6`."""
    titles = {-1: "Coarser", 0: "Suggested", 1: "Finer"}
    return {
        f"{titles[np.sign(k - suggestion.k)]}: {k}": reason(suggestion, noun, k)
        for k in sorted(suggestion.shortlist)
    }


def choice(suggestion: Suggestion, k: int, *, has_groups: bool) -> str:
    """Say how the chosen `k` stands to the suggestion. It is empty if that is plainly the one."""
    if k == suggestion.k:
        return "The number of clusters is a close call." * suggestion.close
    if has_groups and k > suggestion.k and not suggestion.close:
        return f"The suggested number was {suggestion.k}; finer cuts are a choice."
    return f"The suggested number was {suggestion.k}."


def rival(clustering: Clustering, noun: text.Noun = ROWS) -> str:
    """Say that the clusters could as well have been others, if so."""
    share = clustering.partition.rival_share
    if share < NOTABLE_SHARE or clustering.is_edited:
        return ""
    return (
        f"Another cut into {clustering.k} is about as good, and places {text.percent(share)} of "
        f"the {noun.many} differently."
    )
