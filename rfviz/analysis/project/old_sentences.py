"""The verdict and the suggestion as facts, from the sentences that formats 1 and 2 saved."""

import re
from typing import Any

Json = dict[str, Any]

_ERRORS = (
    r"On rows that they did not see, the trees get (.+?)% wrong, against (.+?)% for guessing\."
)
# How each kind of evidence began. A named group is a fact.
_BASES = {
    "separation": r"At their best cut, the rows \w+ (?P<separation>[\d.]+) times",
    "gaps": r"Gaps with few or no rows in them part the rows into (?P<n_groups>\d+)",
    "bimodal": "Along a main trend",
    "related": "The columns are related",
    "unrelated": "The columns look unrelated",
    "peaks": r"The values of (?P<column>.*) have (?P<n_groups>\d+) separate peaks",
    "untested_guide": r"The forests were trained on (?P<column>.*)\. Agreement with it",
    "guide": _ERRORS + " Agreement with (?P<column>.*) is no evidence",
    "unpredictable_guide": _ERRORS,
}
_REASONS = {
    "gaps_or_more": "Real gaps .* or more",
    "gaps": "Real gaps",
    "faint_gaps": "If faint gaps",
    "plain_gaps": "If only the plainest gaps",
    "wide_eigengap": r"After \d+ clusters",
    "some_trials": "The forests cut .* in some trials",
    "widest_eigengap": "The forests cut",
    "bimodal": "Along a main trend",
    "segments": "No number is the true one",
    "guide": "The guided forests",
    "peaks": r"There are (\d+) separate peaks in (.*)\.",
}


def _first_match(patterns: dict[str, str], words: str) -> tuple[str, re.Match[str]]:
    for code, pattern in patterns.items():
        if match := re.match(pattern, words, re.DOTALL):
            return code, match
    raise ValueError(f"no release wrote “{words[:60]}”")


def share(percentage: str) -> float:
    """Return the share that was written as `12`, `under 0.1` or `over 99.9` per cent."""
    return {"under 0.1": 0.0005, "over 99.9": 0.9995}.get(percentage) or float(percentage) / 100


def structure_facts(saved: Json) -> Json:
    basis, match = _first_match(_BASES, saved["evidence"])
    kinds = {"separation": float, "n_groups": int, "column": str}
    facts: Json = {name: kinds[name](value) for name, value in match.groupdict().items()}
    if basis in ("guide", "unpredictable_guide"):
        facts["errors"] = [share(match[1]), share(match[2])]
        facts.setdefault("column", saved["sentence"].rpartition(" cannot be predicted")[0])
    rest = saved["evidence"][match.end() :]
    if rows := re.search(r"(?:Judged on (?:a sample|samples) of|With only) (\d+) ", rest):
        facts.update(n_judged=int(rows[1]), is_sampled=rows[0].startswith("Judged"))
    if sites := re.search("Each of the (.+) counts once", rest):
        facts["sites"] = sites[1]
    return facts | {
        "verdict": saved["verdict"],
        "basis": basis,
        "close": saved.get("close", saved["sentence"].endswith("though only narrowly.")),
    }


def suggestion_facts(saved: Json) -> Json:
    reason, match = _first_match(_REASONS, saved["reason"])
    return {
        "k": saved["k"],
        "reason": reason,
        "eigengaps": saved["gaps"],
        "others": {k: _first_match(_REASONS, x)[0] for k, x in saved.get("others", {}).items()},
        "close": saved.get("close", False),
        "peaks": [match[2], int(match[1])] if reason == "peaks" else ["", 0],
    }
