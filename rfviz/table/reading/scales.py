"""Answers whose words have an order, and those that stand outside any scale."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rfviz.table.reading.amounts import parse_interval
from rfviz.table.reading.names import level_key
from rfviz.table.reading.units import days_in

MOST_POINTS = 60
LONGEST_SCALE = 11  # numbered points, as from 0 to 10 or from -5 to 5
UNSURE = re.compile(
    r"(i )?(don'?t|do not) (know|remember|recall)( enough.*)?|(i'?m )?not sure|unsure|dk"
    r"|wei(ß|ss) nicht|ne sai[st] pas|no sabe|não sei"
)
_OPT_OUT = re.compile(
    rf"{UNSURE.pattern}|no opinion"
    r"|(can'?t|cannot) (say|choose)|(i )?(would )?(prefer|rather) not( to)?( \w+)?|refus(ed|al)"
    r"|declined?( to \w+)?|no (answer|response|reply)|not (applicable|asked|answered|stated)"
    r"|(does not|doesn'?t) apply( to me)?|n/?a|skipped|missing|unknown|unfamiliar|inapplicable"
    r"|(never|haven'?t|have not) heard of.*|keine angabe"
    r"|no (responde|contesta)|ns|nc|keine ?antwort|s(in|em) resp\w+|prefiro não.*"
)
# How strongly each word puts a quality. The quality by itself is _PLAIN.
_DEGREES = {
    r"not at all|at all": -3.0,
    r"not (very|so|too|that|really)|hardly": -1.0,
    r"(only )?(slightly|a little( bit)?|a bit)|of little|mildly": 1.0,
    r"somewhat|tend to|partly|partially|rather|probably": 2.0,
    r"moderately": 2.5,
    r"fairly|mostly|reasonably": 3.0,
    r"quite": 4.5,
    r"very( much)?|much|a lot|highly": 5.0,
    r"strongly|extremely": 6.0,
    r"very strongly|completely|totally|entirely|fully|absolutely|definitely": 7.0,
}
_PLAIN = 4.0
_NOT = -2.0
_BY_LENGTH = sorted(_DEGREES, key=lambda words: not words.startswith(("not", "very strongly")))
_MIDDLE = re.compile(
    r"neither\b.*|neutral\b.*|undecided|indifferent|(about |stay(ed)? )?the same|no change|mixed"
    r"|about right|might or might not|maybe|in between"
)
_OPPOSITES = {
    "oppose": ("support", "favor", "favour"),
    "difficult": ("easy",),
    "hard": ("easy",),
    "bad": ("good",),
    "poor": ("good",),
    "poorly": ("well",),
    "worse": ("better",),
    "less": ("more",),
    "negative": ("positive",),
    "false": ("true",),
    "lower": ("higher",),
    "no": ("yes",),
}
# The points of common scales, lowest first. The words for one point are not expected together.
_COMMON_SCALES = (
    "never;almost never|very rarely;hardly ever;rarely|seldom;not (very )?often;occasionally"
    "|once in a while|now and then|sporadic(ally)?;(only )?sometimes|some of the time"
    ";(about )?half( of)? the time;fairly often;(quite )?often|frequently|regularly"
    ";very (often|frequently);usually|mostly|most of the time;(almost|nearly) always"
    ";always|all( of)? the time|every time",
    "terrible|awful;very (poor|bad);poor|bad;below average;fair;average|ok(ay)?|neutral"
    "|acceptable|satisfactory|neither .*;above average;good;very good;great;excellent;outstanding",
    "none( at all)?|not at all|nothing;very little;not (very |too )?much;(only )?(a little( bit)?"
    "|slightly)|little;some(what)?;a (moderate|fair) amount|moderately;quite a (bit|lot);a lot|much"
    "|very;very much|a great deal;extremely|completely",
    "none;very low;low|mild;med(ium)?|moderate|middle|mid|average;high|severe;very (high|severe)",
    "definitely (will |would )?not?;probably (will |would )?not?;might or might not|maybe|possibly"
    ";(very )?probably( yes| will| would)?;definitely( yes| will| would)?",
)
_NUMBERED = re.compile(r"\(?([-+]?\d\d?)(\)|\W+[^\W\d].*)?|[^\W\d].*?\W([-+]?\d\d?)\)?")
_PER_YEAR = {"day": 365, "week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}
_ADVERBS = {"daily": "day", "annually": "year"} | {f"{unit}ly": unit for unit in _PER_YEAR}
_TIMES = {"twice": 2, "two": 2, "three": 3, "few": 3, "several": 3.5, "most": 0.7, "almost": 0.8}
Scores = list[float] | None


def on_a_scale(values: np.ndarray) -> bool:
    """Return whether there are values, and all could be points of a numbered rating scale."""
    is_short = len(values) and np.abs(values).max() < LONGEST_SCALE > np.ptp(values)
    return bool(is_short and not (values % 1).any())


def opts_out(answer: str) -> bool:
    """Return whether an answer is “Don't know”, “Refused” or the like, or a list of such."""
    key = re.sub(r"^\(?-?\d+\W+|\d+\)?$|[()\[\]]|\bvol\b\.?", " ", level_key(answer)).replace(
        "n/a", "/na"
    )
    parts = [part.strip() for part in re.split(r"/|,| or ", key) if part.strip()]
    is_coded = bool(re.match(r"\(?(77|88|9[7-9])[.)] ", answer))  # as "99. …" is in any language
    return is_coded or (bool(parts) and all(map(_OPT_OUT.fullmatch, parts)))


def scale_order(levels: Sequence[str]) -> list[str] | None:
    """Return the levels that are on a scale, lowest first, if all but the opt-outs are on one."""
    answers = [level for level in levels if not opts_out(level)]
    if not 2 <= len(answers) <= MOST_POINTS or max(map(len, answers)) > 80:
        return None
    keys = [level_key(answer) for answer in answers]
    words = [re.sub(r" ?\(.*\)$|^\d+\W+(?=[a-z])", "", key) for key in keys]
    for score in (_by_interval, _by_common_scale, _by_degree, _by_frequency, _by_number):
        scores = score(words if score in (_by_common_scale, _by_degree) else keys)
        if scores and len(set(scores)) == len(scores):
            return [answer for _, answer in sorted(zip(scores, answers, strict=True))]
    return None


def sounds_like_a_scale(levels: Sequence[str]) -> bool:
    """Return whether answers that come in an order are worded like the points of a scale."""
    keys = [level_key(level) for level in levels if not opts_out(level)]
    graded = [_degree(key)[0] != _PLAIN or _by_common_scale([key]) is not None for key in keys]
    return len(keys) > 2 and sum(graded) >= len(keys) / 2


def _by_common_scale(words: list[str]) -> Scores:
    for scale in _COMMON_SCALES:
        points = scale.split(";")
        ranks = [next((i for i, p in enumerate(points) if re.fullmatch(p, w)), None) for w in words]
        if None not in ranks:
            return [float(rank or 0) for rank in ranks]
    return None


def _degree(words: str) -> tuple[float, str]:
    """Return how strongly an answer puts its quality, and the quality."""
    for degree in _BY_LENGTH:
        rest = re.sub(rf"^(?:{degree}) | (?:{degree})$", "", words, count=1)
        if rest != words:
            return _DEGREES[degree], rest.removeprefix("not ") if _DEGREES[degree] < 0 else rest
    return (_NOT, words[4:]) if words.startswith("not ") else (_PLAIN, words)


def _by_degree(words: list[str]) -> Scores:
    """Score “Very satisfied” to “Very dissatisfied”, or “Not at all useful” to “Very useful”."""
    graded = [None if _MIDDLE.fullmatch(w) else _degree(re.sub(r"^i ", "", w)) for w in words]
    qualities = {re.sub(r"ance$", "ant", grade[1]) for grade in graded if grade}
    positive = min(qualities, key=len, default="")
    if len(qualities) == 2:
        opposed = [(a, b) for a in qualities for b in qualities if _is_opposite(a, b)]
        if not opposed:
            return None
        positive = opposed[0][1]
    degrees = {grade[0] for grade in graded if grade}
    is_bare = degrees <= {_PLAIN, _NOT} and None not in graded  # such as "Married", "Not married"
    if len(qualities) > 2 or (is_bare and not re.search("agree|satisfied|likely", positive)):
        return None
    if len(qualities) == 1:
        sign = -1 if re.match("dis|un(?!der)", positive) else 1
        return [sign * grade[0] if grade else 0.0 for grade in graded]
    return [g[0] * (1 if g[1][:6] == positive[:6] else -1) if g else 0.0 for g in graded]


def _is_opposite(negative: str, positive: str) -> bool:
    if re.fullmatch(rf"(un|dis|in|im|ir|not ){re.escape(positive)}", negative):
        return True
    first, _, rest = negative.partition(" ")
    other, _, same = positive.partition(" ")
    return rest == same and other in _OPPOSITES.get(first, ())


def _by_frequency(keys: list[str]) -> Scores:
    """Score “Never”, “Once a month”, “2-3 times a week” and “Daily” by the times in a year."""
    scores = []
    for key in keys:
        parts = [_ADVERBS.get(word, word) for word in re.findall(r"[a-z]+|\d+", key)]
        units = [word.removesuffix("s") for word in parts if word.removesuffix("s") in _PER_YEAR]
        if rare := re.fullmatch(r"(never)|rarely|less (often|frequently)", key):
            scores.append(0.0 if rare[1] else 0.1)
            continue
        if not units or not re.search(r"ly\b|\b(a|per|every|most) ", key) or " ago" in key:
            return None
        times = next((_TIMES.get(w) or float(w) for w in parts if w.isdecimal() or w in _TIMES), 1)
        if parts[0] == "every" or " every " in key:
            times = 1 / times if times >= 1 else times
        shift = 0.9 if "less" in parts else 1.1 if "more" in parts else 1
        scores.append(_PER_YEAR[units[-1]] * max(times, 0.01) * shift)
    return scores if len(keys) > 2 else None


def _by_interval(keys: list[str]) -> Scores:
    """Score bands such as “Under 18”, “18–24” and “65+”, which must not overlap."""
    # A spreadsheet turns the band 10-49 into a date, 10/49.
    parsed = [
        span for key in keys if (span := parse_interval(re.sub(r"^(\d+)/(\d+)$", r"\1-\2", key)))
    ]
    if len(parsed) < len(keys) or all(span.low == span.high for span in parsed):
        return None
    spans = [(span.low, span.high) for span in parsed]
    if all(days_in(span.high_unit) or span.high == 0 for span in parsed):  # "6 months to 1 year"
        spans = [(s.low * days_in(s.low_unit), s.high * days_in(s.high_unit)) for s in parsed]
    ordered = sorted(spans)
    apart = all(a[0] <= a[1] <= b[0] <= b[1] for a, b in pairwise(ordered))
    return [float(ordered.index(span)) for span in spans] if apart else None


def numbers_of(keys: Sequence[str]) -> Scores:
    """Return the numbers that all the answers carry, as “(1) Never” and “Always (5)” do."""
    matches = [_NUMBERED.fullmatch(key) for key in keys]
    return [float(match[1] or match[3]) for match in matches if match] if all(matches) else None


def _by_number(keys: list[str]) -> Scores:
    """Score a scale with words on some points: “1 - Not at all”, “2”, “3”, “4 - Completely”."""
    worded = [re.sub(r"^\W?\d+\W*|\W*\d+\)?$", "", key) for key in keys]
    ends = [word for word in worded if word]
    few_are_worded = len(ends) <= 3 <= len(keys) - len(ends) + 1
    return numbers_of(keys) if ends and (few_are_worded or sounds_like_a_scale(worded)) else None
