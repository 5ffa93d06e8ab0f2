"""Whether the rows hold groups, the evidence, and which borders are real."""

from rfviz import text
from rfviz.assess.structure.evidence import N_NULLS
from rfviz.assess.structure.verdict import Structure, Verdict
from rfviz.present.wording import CLOSE_CALL, ROWS, numbers

CALIBRATED_FROM_ROWS = 50
_CAUTIONS: dict[Verdict | None, str] = {
    "groups": "",
    "continuum": "These are segments of a continuum, not groups: their borders are a choice.",
    "none": "No structure was found, so these clusters are arbitrary cuts. Do not act on them.",
    None: "A known column guided these clusters, so they are no evidence of natural groups.",
}


def sentence(structure: Structure, noun: text.Noun = ROWS) -> str:
    rows = noun.many
    if structure.basis == "unpredictable_guide":
        return (
            f"{structure.column} cannot be predicted from the other columns, so these clusters say "
            "nothing about it."
        )
    if structure.misses_groups:
        return f"The {rows} hold distinct groups, but these clusters do not follow them."
    return {
        "groups": f"The {rows} fall into distinct groups.",
        "continuum": f"The {rows} form a continuum, which can be cut into segments.",
        "none": f"No structure was found in these {rows}.",
        None: f"These clusters were guided by {structure.column}, so no verdict is given.",
    }[structure.verdict] + CLOSE_CALL * structure.close


def caution(structure: Structure) -> str:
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
        "gaps": f"Gaps with few or no {rows} in them part the {rows} into {structure.n_groups} "
        "groups.",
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
    if structure.n_judged and structure.n_judged < CALIBRATED_FROM_ROWS:
        words += f" With only {structure.n_judged} {structure.sites or rows}, take this as a hint."
    return words


def borders(structure: Structure) -> str:
    """Say which borders are gaps and which are cuts. It is empty unless the rows hold groups."""
    if structure.misses_groups:
        return "Every border between these clusters is a cut through a continuum."
    small = structure.too_small
    cut = [numbers(clusters, 12) for clusters in structure.touching if len(clusters) > 1]
    if len(structure.touching) < 2:
        words = "The groups touch: no border between the clusters is a clear gap." if cut else ""
    elif cut:
        first = f"Clusters {cut[0]} are cuts through one continuum"
        words = f"{'; so are '.join([first, *cut[1:]])}. The other borders are real gaps."
    else:
        words = f"Every border {'between the larger clusters ' if small else ''}is a real gap."
    if small:
        words += f" Too small to judge: cluster{'s' * (len(small) > 1)} {numbers(small, 12)}."
    return words.strip()
