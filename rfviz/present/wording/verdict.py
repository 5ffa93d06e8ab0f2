"""Whether the rows hold groups, the evidence, and which borders are real."""

import numpy as np

from rfviz import text
from rfviz.assess.structure.borders import Border, Layout, Sets
from rfviz.assess.structure.evidence import N_NULLS
from rfviz.assess.structure.verdict import Structure, Verdict
from rfviz.core.cluster.valleys import FEWEST_ROWS
from rfviz.present.wording import BY_NUMBER, CLOSE_CALL, ROWS, Who
from rfviz.present.wording.stability import in_words

CALIBRATED_FROM_ROWS = 50
_COARSE = "categories, short scales or values heaped at zero or a limit"
_MOST_BORDERS = 3  # that are listed
_CAUTIONS: dict[Verdict | None, str] = {
    "groups": "",
    "continuum": "These are segments of a continuum, not groups: their borders are a choice.",
    "none": "No structure was found, so these clusters are arbitrary cuts. Do not act on them.",
    None: "A known column guided these clusters, so they are no evidence of natural groups.",
}


def _of_groups(layout: Layout | None, overlaps: np.ndarray | None, rows: str, who: Who) -> str:
    """Say which clusters lie apart, and which dissolve."""
    if layout is None:
        return f"The {rows} hold groups."
    k = sum(map(len, layout.touching)) + len(layout.too_small)
    holds = ["stable"] * k if overlaps is None else list(map(in_words, overlaps))
    unstable = [i for i in layout.apart if holds[i] == "unstable"]
    but = f"The {rows} hold groups, but"
    if "stable" not in holds:
        return f"{but} none of these {k} clusters is stable."
    if not layout.apart:
        return f"{but} none of these {k} clusters is one by itself."
    if layout.too_small and len(layout.apart) + len(layout.too_small) == k and not unstable:
        return f"{but} {who.are(layout.too_small)} too small to judge."
    if len(layout.apart) < k:
        though = f", and {who.are(unstable)} unstable" * bool(unstable)
        return f"{but} of these {k} only {who.are(layout.apart)} set apart{though}."
    if unstable:
        return f"The {rows} hold {k} groups, but {who.are(unstable)} unstable."
    is_distinct = not layout.dips and set(holds) == {"stable"}
    return f"The {rows} fall into {k} {'distinct ' * is_distinct}groups."


def _too_few(structure: Structure, rows: str) -> str:
    """Return `29 wells`, if that is too few for the tests."""
    is_few = structure.n_judged and structure.n_judged < CALIBRATED_FROM_ROWS
    return f"{structure.n_judged} {structure.sites or rows}" if is_few else ""


def _borders_of(pairs: Sets, who: Who) -> str:
    if len(pairs) > _MOST_BORDERS:
        return f"{len(pairs)} of the borders"
    listed = text.listing(who.border(a, b) for a, b in pairs)
    return f"the border{'s' * (len(pairs) > 1)} {listed}"


def sentence(
    structure: Structure,
    noun: text.Noun = ROWS,
    overlaps: np.ndarray | None = None,
    who: Who = BY_NUMBER,
) -> str:
    """Return the headline for the clusters on screen, whose stabilities are the `overlaps`."""
    rows = noun.many
    if structure.basis == "unpredictable_guide":
        return (
            f"{structure.column} cannot be predicted from the other columns, so these clusters say "
            "nothing about it."
        )
    if structure.misses_groups:
        return f"The {rows} hold groups, but these clusters do not follow them."
    if structure.verdict == "continuum" and (few := _too_few(structure, rows)):
        return f"With only {few}, groups cannot be told from a continuum."
    return {
        "groups": _of_groups(structure.layout, overlaps, rows, who),
        "continuum": f"The {rows} form a continuum, which can be cut into segments.",
        "none": f"No structure was found in these {rows}.",
        None: f"These clusters were guided by {structure.column}, so no verdict is given.",
    }[structure.verdict] + CLOSE_CALL * structure.close


def caution(structure: Structure) -> str:
    if structure.verdict == "continuum" and (few := _too_few(structure, "rows")):
        return f"With only {few}, these clusters are not shown to be groups."
    is_useless = structure.basis == "unpredictable_guide"
    return sentence(structure) if is_useless else _CAUTIONS[structure.verdict]


def evidence(structure: Structure, noun: text.Noun = ROWS) -> str:
    rows = noun.many
    name = structure.column
    nulls = f"in {N_NULLS} simulated tables that are like this one but have a single group"
    errors = "On rows that they did not see, the trees get {} wrong, against {} for guessing."
    errors = errors.format(*map(text.percent, structure.errors))
    words = {
        "separation": f"At their best cut, the {rows} separate {structure.separation:.1f} times as "
        f"clearly as {nulls}.",
        "gaps": f"A search for thin places finds {structure.n_groups} sets of {rows}.",
        "no_valley": f"The {rows} come apart more easily than {nulls}, but no thin stretch "
        "clearly divides them.",
        "bimodal": f"Along a main trend, the {rows} fall into two more clearly than {nulls}.",
        "related": f"The columns are related, but the {rows} separate no more clearly than "
        f"{nulls}.",
        "unrelated": "The columns look unrelated, and none splits into groups by itself. Check the "
        "roles, or add columns that bear on the groups you expect.",
        "guide": f"{errors} Agreement with {name} is no evidence of groups.",
        "unpredictable_guide": errors,
        "peaks": f"The values of {name} have {structure.n_groups} separate peaks.",
        "untested_guide": f"The forests were trained on {name}. Agreement with it is no evidence "
        "of groups.",
    }[structure.basis]
    if structure.is_sampled:
        words += f" Judged on samples of {structure.n_judged} {rows}."
    if structure.sites:
        words += f" Each of the {structure.sites} counts once, however often it was sampled."
    if few := _too_few(structure, rows):
        words += f" With only {few}, take this as a hint."
    return words


def borders(structure: Structure, noun: text.Noun = ROWS, who: Who = BY_NUMBER) -> str:
    """Say which borders are cuts, dips and gaps. It is empty unless the rows hold groups."""
    if not (layout := structure.layout):
        return ""
    small = layout.too_small
    cut = [clusters for clusters in layout.touching if len(clusters) > 1]
    every = f"Every border{' between the larger clusters' if small else ''}"
    said = []
    if layout.is_one_cloud:
        # Two of them can still have a gap between them, with a third around it.
        said.append(f"Each {'larger ' * bool(small)}cluster runs into another.")
    elif cut:
        first, *others = map(who, cut)
        likewise = "".join(f"; so do {listed}" for listed in others)
        said.append(f"{text.opening(first)} run into each other{likewise}.")
    if layout.dips:
        said.append(
            f"At {_borders_of(layout.dips, who)}, the {noun.many} thin out but leave no clear gap."
        )
    if layout.gaps:
        said.append("The other borders are real gaps." if said else f"{every} is a real gap.")
    if layout.in_categories:
        where = _borders_of(layout.in_categories, who)
        said.append(f"Only {_COARSE} show {where}.")
    if small:
        said.append(f"Too small to judge: {who(small)}.")
    return " ".join(said)


def border(seen: Border | None, structure: Structure, noun: text.Noun = ROWS) -> str:
    """Say what the border between two clusters is, as its picture shows."""
    rows = noun.many
    if seen is None:
        counted = structure.sites or rows
        return f"A border is judged only between clusters of at least {FEWEST_ROWS} {counted}."
    if seen.kind != "cut" and not seen.is_measured and structure.verdict != "groups":
        return f"The {rows} thin out here only in {_COARSE}, where any cut leaves an empty stretch."
    return {
        "gap": f"A real gap: almost none of these two clusters' {rows} lie on the border.",
        "dip": f"A dip: the {rows} thin out at the border, but leave no clear gap.",
        "cut": f"A cut: the {rows} do not clearly thin out at the border.",
    }[seen.kind]
