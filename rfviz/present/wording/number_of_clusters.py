"""Why a number of clusters is suggested."""

from rfviz import text
from rfviz.assess.structure.suggestion import Reason, Suggestion
from rfviz.present.wording import CLOSE_CALL, ROWS

_REASONS: dict[Reason, str] = {
    "gaps": "Real gaps part the {rows} into {k} groups.",
    "gaps_or_more": "Real gaps part the {rows} into {k} groups or more.",
    "faint_gaps": "If faint gaps count too, there are {k} groups.",
    "plain_gaps": "If only the plainest gaps count, there are {k} groups.",
    "wide_eigengap": "After {k} clusters, the {rows} are much harder to cut once more.",
    "widest_eigengap": "The forests cut most cleanly into {k}.",
    "some_trials": "The forests cut most cleanly into {k} in some trials.",
    "bimodal": "Along a main trend, the {rows} fall into two.",
    "segments": "No number is the true one here. Among the small ones, {k} cuts most cleanly.",
    "guide": "The guided forests cut most cleanly into {k}.",
    "peaks": "There are {1} separate peaks in {0}.",
}


def reason(suggestion: Suggestion, noun: text.Noun = ROWS) -> str:
    words = _REASONS[suggestion.reason].format(*suggestion.peaks, k=suggestion.k, rows=noun.many)
    return words + CLOSE_CALL * suggestion.close


def alternatives(suggestion: Suggestion, noun: text.Noun = ROWS) -> list[str]:
    return [
        f"Also worth a look: {k}. {_REASONS[code].format(*suggestion.peaks, k=k, rows=noun.many)}"
        for k, code in suggestion.others.items()
    ]


def choice(suggestion: Suggestion, k: int, *, has_groups: bool) -> str:
    """Say how the chosen `k` stands to the suggestion. It is empty if that is plainly the one."""
    ks = sorted([suggestion.k, *suggestion.others])
    if suggestion.close and suggestion.others and k in ks:
        return f"The number of clusters is a close call between {text.listing(map(str, ks))}."
    if has_groups and k > suggestion.k:
        return f"The data suggest {suggestion.k} groups; finer cuts are a choice."
    return "" if k == suggestion.k else f"The suggested number was {suggestion.k}."
