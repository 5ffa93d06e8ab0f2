"""Bringing the analysis.json of an earlier format up to date, one format at a time.

A step works on plain JSON and spells out the old format itself: the code it came from has moved on.
"""

import re
from collections.abc import Callable

from rfviz.analysis.project.old_sentences import Json, share, structure_facts, suggestion_facts
from rfviz.text import percent

_FORMAT_1_CAUSES = {
    "": "ordinary",
    "your choice": "chosen",
    "empty": "empty",
    "empty in the rows in use": "empty_in_use",
    "never detected": "never_detected",
    "the same value in every row that has one": "constant",
    "a row number": "row_number",
    "a different value in almost every row": "all_different",
    "names the sample": "sample_key",
    "an ID that several rows share": "shared_id",
    "a coordinate": "coordinate",
    "a date": "date",
    "a time of day": "time_of_day",
    "a timestamp": "timestamp",
    "free text": "free_text",
    "few rows share a value": "rarely_shared",
    "a code, not a measurement": "code",
    "flags on another column's results": "flags",
    "a survey weight": "survey_weight",
    "named like an outcome": "outcome",
}
_FORMAT_2_RIVALS = {
    "seed": "Another seed",
    "refined": "The refined method",
    "published": "The published method",
    "median": "Filled with the median or mode",
    "proximity": "Filled with proximity imputation",
    "k_means": "k-means",
    "gower": "Gower distance and PAM",
}
_FORMAT_2_COUNTS = {"had": "n_tied", "could": "n_by_gower", "met": "n_isolated"}


def _from_format_1(content: Json) -> None:
    """Format 1 saved English where format 2 saves codes and numbers."""
    settings = content["settings"]
    selection = content["selection"]
    suggested = content["suggested_roles"]
    for name, entry in suggested.items():
        entry["reason"] = _reason(entry["reason"], suggested)
        reason = _reason(selection["reasons"][name], suggested)
        excluded = name in settings["roles"] and reason["cause"] in ("constant", "never_detected")
        selection["reasons"][name] = {"cause": "chosen"} if excluded else reason
    filters = [
        {"column": column, "keep": field == "keep_only", "values": values}
        for field in ("keep_only", "leave_out")
        for column, values in settings[field].items()
    ]
    # There was a note for each filter in turn: "Left out 1,200 rows where…".
    selection["filtered"] = [
        {**done, "n_left_out": int(note.split()[2].replace(",", ""))}
        for done, note in zip(filters, selection.pop("row_notes"), strict=False)
    ]
    settings["read"]["transpose"] = settings["read"]["transpose"] or None
    settings.update(field="general", keep_codes=True, site="")  # none was guessed then
    selection["sparse_kept"] = settings["keep_sparse_rows"]
    # Above 300 incomplete columns the default was this imputer, which must now be asked for.
    if settings["imputer"] is None and content["imputation"]["imputer"] == "proximity":
        response = content["imputation"]["response"]
        settings.update(imputer="proximity", impute_response=response and response["name"])
    content["mds"]["name"] = "Classical MDS"


def _reason(words: str, columns: Json) -> Json:
    if words in _FORMAT_1_CAUSES:
        return {"cause": _FORMAT_1_CAUSES[words]}
    if missing := re.fullmatch(r"missing in (.+)% of (the rows in use|rows)", words):
        cause = "mostly_missing" if missing[2] == "rows" else "mostly_missing_in_use"
        return {"cause": cause, "share": share(missing[1])}
    # "repeats EC (0.64 × EC)", where a name may have brackets of its own.
    rest = words.removeprefix("repeats ")
    ends = [len(rest), *(bracket.start() for bracket in re.finditer(r" \(", rest))]
    original = max((rest[:end] for end in ends if rest[:end] in columns), key=len)
    return {"cause": "repeat", "original": original, "formula": rest[len(original) + 2 : -1]}


_FORMAT_2_FIELD_CAUSES = {
    "not_chemistry": "not the chemistry",
    "not_an_answer": "about the panel or the session, not an answer",
    "not_a_share": "the ions' shares are used instead",
    "unsteady": "varies by {} among the QC samples",
}
_FORMAT_2_IONS = (
    {"Ca": ["ca"], "Mg": ["mg"], "Na": ["na", "k"]},
    {"HCO3": ["hco3", "co3"], "SO4": ["so4"], "Cl": ["cl"]},
)


def _compositions(ions: Json) -> list[Json]:
    def terms(keys: list[str]) -> list[Json]:
        return [
            {"column": ions[key]["column"], "factor": ions[key]["factor"], "is_major": not i}
            for i, key in enumerate(keys)
            if key in ions
        ]

    note = "The major ions' shares of the cations or anions, in milliequivalents, were added."
    return [
        {"parts": {f"{ion} share": terms(keys) for ion, keys in side.items()}, "note": words}
        for side, words in zip(_FORMAT_2_IONS, (note, ""), strict=True)
    ]


def _from_format_2(content: Json) -> None:
    """Turn sentences into facts, the fields' own causes and ions into general ones, and the
    `max_k` of 10 that meant no limit into none. Set aside the rules for new rows, for `old_rules`,
    and the clusters of other methods, which become solutions.
    """
    table = content.get("table", {})
    table["open_points"] = [
        {"topic": "splits", "columns": [name], "sentence": ""}
        for name in table.pop("unclear_splits", ())
    ] + [{"topic": "encoding", "columns": [""], "sentence": ""}] * table.pop("guessed_encoding", 0)
    content["structure"] = structure_facts(content["structure"])
    content["suggestion"] = suggestion_facts(content["suggestion"])
    content["imputation"].pop("notes")
    content["forest"].pop("notes")
    if ions := content.pop("shared_ions", None):
        content["compositions"] = _compositions(ions)
    suggested = (entry["reason"] for entry in content["suggested_roles"].values())
    for reason in (*suggested, *content["selection"]["reasons"].values()):
        if words := _FORMAT_2_FIELD_CAUSES.get(reason["cause"]):
            reason.update(cause="of_field", detail=words.format(percent(reason.get("share", 0))))
    clusters = content["clusters"]
    for k, partition in clusters["partitions"].items():
        anchors = partition.pop("anchors")
        polish = partition.pop("polish", None)
        if clusters["vectors"]:  # the refined method
            rule = {name: value for name, value in (polish or {}).items() if name != "cells"}
            clusters.setdefault("old_rules", {})[k] = {"anchors": anchors, **rule}
            by_pam = "vote" if polish else "joined_pieces"
            partition["source"] = by_pam if anchors["shape"][0] else "islands"
        for note in partition.pop("notes", ()):
            n_rows, _, verb = note.split()[:3]  # "1,200 rows had no single nearest medoid…"
            partition[_FORMAT_2_COUNTS[verb]] = int(n_rows.replace(",", ""))
    if content["settings"].get("max_k") == 10:
        content["settings"]["max_k"] = None
    k = content["settings"].get("n_clusters") or content["suggestion"]["k"]
    content["old_rivals"] = {  # format 1 has them under their titles
        _FORMAT_2_RIVALS.get(code, code): by_k[min(by_k, key=lambda tried: abs(int(tried) - k))]
        for code, by_k in (content.pop("rivals", None) or {}).items()
        if by_k
    }


# By the format that they read.
_STEPS: dict[int, Callable[[Json], None]] = {1: _from_format_1, 2: _from_format_2}
VERSION = len(_STEPS) + 1


def migrated(content: Json, version: int) -> Json:
    for earlier in range(version, VERSION):
        _STEPS[earlier](content)
    return content
