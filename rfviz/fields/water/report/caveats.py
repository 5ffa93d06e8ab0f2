"""What a study of sites set aside, what it asks the analyst, and how it was done."""

import re
from itertools import compress

import numpy as np

from rfviz import text
from rfviz.fields.water import stages
from rfviz.fields.water.choices import settings_of
from rfviz.fields.water.monitoring import limits, screening, trends
from rfviz.fields.water.monitoring.choice import grouping
from rfviz.fields.water.monitoring.contrast import is_two_sided
from rfviz.fields.water.monitoring.samples import MOST_ANALYTES
from rfviz.fields.water.report import findings
from rfviz.fields.water.report.study import Study
from rfviz.fields.water.rules import blank_rows
from rfviz.present.outputs import OpenQuestion
from rfviz.table.table import date_texts
from rfviz.table.visits import site_key

_UNNAMED = re.compile(r"(sheet|tabelle|feuil|hoja|blad) ?\d+", re.I)  # so probably unused
_OFTEN = 0.2  # of the other sites
LIMITS = (
    "With the confidence given, 95% of background is under the upper tolerance limit (UTL). The "
    "next background sample is under the upper prediction limit (UPL) with 95% probability, or "
    "less if that is the highest of under 19 results. Repeated samples of one site are not "
    "independent, so where sites repeat, the confidence is lower than stated."
)
PROVISIONAL_LIMITS = (
    "These limits are provisional. A proposed background may hold affected sites, which raises "
    "them, and may lack clean sites of another kind, which lowers them."
)
STATUS = (
    "An analyte is raised if two of the last three results, or the only one, are over background, "
    "and by more than chance explains among so many sites and analytes. One raised analyte makes a "
    "site affected; if each was measured once, it takes two. That shows a difference from "
    "background, and not its cause: another aquifer or another source can give one too."
)
PROVISIONAL_STATUS = (
    "As the background is only proposed, the clusters must also set the site apart, in two "
    "analytes that the rock does not explain."
)
_PRODUCT_STATUS = "Free product at the latest measurement always makes it affected."
_LIMITS_METHOD = (
    "Limits come from the results and detection limits as reported, never from filled values. "
    "First set aside are results on one side of a thousandfold jump at nearly every site, "
    f"non-detects with an old or diluted limit, and values over {screening.OUTLIER_FACTOR} times "
    "all the others. The first of a lognormal, gamma and normal model that fits the probability "
    "plot is used, by maximum likelihood if it is censored by non-detects, unless its limit is "
    f"over {limits.FAR_ABOVE} times the highest value. If none does, if over half are non-detects, "
    f"or with over {limits.MOST_FOR_A_MODEL} values, the limit is one of the values themselves. "
    "Medians are Kaplan–Meier estimates."
)
_STATUS_METHOD = (
    "For chance, a site's level is compared with the background sites' medians, on logarithms. "
    "Clean sites are allowed a standard deviation of a factor of 1.2 to 2, as the network shows, "
    "or more if the background sites do or a site's own results scatter widely. A "
    "false discovery rate of 5% is applied to the analytes, and then to the sites. This is a "
    "background study and not a compliance test."
)
_TRENDS_METHOD = (
    f"Each series of at least {trends.FEWEST_DATES} dates has a Mann–Kendall test at "
    f"{trends.TREND_LEVEL:.0%} and an Akritas–Theil–Sen slope. Two results tie only if their order "
    "cannot be known. Seasons are not allowed for."
)


def status_meaning(study: Study) -> str:
    product = f" {_PRODUCT_STATUS}" if study.sites.samples.product else ""
    return f"{STATUS}{f' {PROVISIONAL_STATUS}' if study.is_provisional else ''}{product}"


def limits_meaning(study: Study) -> str:
    return f"{PROVISIONAL_LIMITS} {LIMITS}" if study.is_provisional else LIMITS


def methods(study: Study) -> dict[str, list[str]]:
    """Return paragraphs by heading."""
    return {
        "Background": [findings.background(study), _LIMITS_METHOD],
        "Status": [status_meaning(study), _STATUS_METHOD],
        "Trends": [_TRENDS_METHOD] if study.has_history else [],
    }


def similar_names(study: Study) -> list[list[str]]:
    """Return the sets of names that may be one site's, unless the analyst has settled them."""
    if not study.analysis.get(stages.visits).repeated:
        return []
    by_key: dict[str, list[str]] = {}
    for name in study.analysis.get(stages.samples).site_names:
        by_key.setdefault(site_key(name), []).append(name)
    settled = set(settings_of(study.analysis).site_names)
    return [spellings for spellings in by_key.values() if len(set(spellings) - settled) > 1]


def background_question(study: Study) -> str:
    return (
        f"Which {study.noun.many} are known to be background, such as the upgradient ones? Until "
        "they are named, the statuses and limits are provisional."
    )


def questions(study: Study) -> list[OpenQuestion]:
    """Return what only the analyst can settle."""
    asked = []
    if study.is_provisional:
        asked.append(OpenQuestion(background_question(study), "--background-where COL VALUE …"))
    if sets := similar_names(study):
        shown = dict(zip(study.sites.samples.site_names, study.names, strict=True))
        listed = text.listing(" / ".join(f"“{shown[name]}”" for name in one) for one in sets)
        words = f"Are these similar names the same {study.noun.one}: {listed}? They are kept apart."
        asked.append(OpenQuestion(words, "--site-name SPELLING NAME"))
    return asked


def doubts(study: Study) -> list[str]:
    """Return what could overturn the statuses, and should be settled before they are relied on."""
    others = (_unread_sheets(study), _several_backgrounds(study), _loaded_background(study))
    return [*unit_doubts(study), *filter(None, (*others, _unclean_blanks(study)))]


def _unread_sheets(study: Study) -> str:
    table = study.analysis.get(stages.table)
    others = [s for s in table.sheets if s != table.decided.sheet and not _UNNAMED.fullmatch(s)]
    listed = text.listing(f"“{sheet}”" for sheet in others) if study.named else "the others"
    return f"Only one sheet was read. Any results on {listed} are not judged." * bool(others)


def _several_backgrounds(study: Study) -> str:
    if not (chosen := study.sites.background.choice).is_known:
        return ""
    columns = study.analysis.get(stages.table).columns
    name = grouping(columns, study.analysis.get(stages.samples), chosen)
    return name and (
        f"Each “{name}” has background {study.noun.many} of its own, and they are pooled here. If "
        "those are different waters, keep the rows of one at a time."
    )


def _loaded_background(study: Study) -> str:
    """Name the tracers in which a chosen background stands far above many other sites."""
    if study.is_provisional:
        return ""
    sites = study.sites
    others = sites.evidence.compared & ~sites.is_background[:, None]
    n_lower = (others & sites.evidence.far_below).sum(axis=0)
    is_loaded = sites.levels.is_lasting & (n_lower >= np.maximum(2, _OFTEN * others.sum(axis=0)))
    counted = compress(zip(sites.samples.analytes, n_lower, strict=True), is_loaded)
    listed = text.listing((f"{sites.label(c.name)} ({study.noun.count(n)})" for c, n in counted), 4)
    return listed and (
        f"Some other {study.noun.many} have under a tenth of background's level: {listed}. Check "
        "that the background is itself unaffected."
    )


def _unclean_blanks(study: Study) -> str:
    """Name the analytes that stand out at some site, and are over background in a blank too."""
    table = study.analysis.get(stages.table)
    blanks = blank_rows(table)
    found = []
    for column in compress(study.sites.samples.analytes, study.sites.evidence.stands_out.sum(0)):
        baseline = study.baselines[column.name]
        if len(blanks) and column.name in table.by_name and not is_two_sided(column):
            results = table[column.name].take(blanks)
            if (over := baseline.outside(results)).any():
                most = f"{text.number(results.values[over].max())} {column.unit}".strip()
                found.append(f"{study.sites.label(column.name)} ({most})")
    listed = text.listing(found, 4)
    return listed and (
        f"A blank was over background too, so the sampling or the lab may have added: {listed}."
    )


def unit_doubts(study: Study) -> list[str]:
    sentences = []
    for jump in study.sites.levels.jumps:
        day = date_texts(np.array([jump.day]), with_time=False)[0]
        doubted = text.count(int(jump.set_aside.sum()), "result")
        sentences.append(
            f"{study.sites.label(jump.analyte)} {'rose' if jump.rose else 'fell'} about a "
            f"thousandfold at nearly every {study.noun.one} on {day}. Check its units, on both "
            f"sides. Meanwhile {doubted} {study.sites.samples.period(jump.set_aside)} count for no "
            "limit, status or trend."
        )
    return sentences


def set_aside(study: Study) -> list[str]:
    """Say which results were kept out of the limits, besides those whose units are in doubt."""
    samples = study.analysis.get(stages.samples)
    label = study.sites.label
    obsolete = [
        f"{len(b.obsolete):,} of {label(name)} (<{text.number(b.column.values[b.obsolete].min())}"
        f"{' or higher' if np.ptp(b.column.values[b.obsolete]) else ''})"
        for name, b in study.baselines.items()
        if len(b.obsolete)
    ]
    outliers = [
        f"{label(name)} {text.number(b.column.values[i])} at {study.names[samples.sites[i]]}"
        + (day and f" on {day}")
        for name, b in study.baselines.items()
        for i, day in zip(b.outliers, samples.dates(b.outliers), strict=True)
    ]
    impossible = [
        f"{label(column.name)} {text.number(column.values[i])} at {study.names[samples.sites[i]]}"
        for column in study.sites.samples.analytes
        for i in np.flatnonzero(np.abs(column.values) > screening.LARGEST_RESULT)
    ]
    beyond = study.analysis.get(stages.analytes)[MOST_ANALYTES:]
    parts = {
        "Kept out of the limits, statuses and trends, as too large to be a result": impossible,
        "Kept out of the limits, as non-detects with an old or diluted detection limit": obsolete,
        "Kept out of the limits, as lying far from all the other background results": outliers,
        f"Not compared with background, being past the first {MOST_ANALYTES} analytes": beyond,
    }
    return [f"{why}: {text.listing(items, 12)}." for why, items in parts.items() if items]
