"""What a study of sites found, in sentences."""

from itertools import compress

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.core.statistics import cross_table
from rfviz.fields.water import stages
from rfviz.fields.water.monitoring.sites import AFFECTED, CHECK, TOO_LITTLE
from rfviz.fields.water.monitoring.trends import TREND_LEVEL
from rfviz.fields.water.report.study import Study
from rfviz.present.wording import numbers
from rfviz.present.wording.refusals import refusals_in_words
from rfviz.table.table import BELOW

_SAME_SIDE = 0.95  # of the samples, for a finer cut to be only a subdivision
_MOST_ANALYTES = 6
_DROPPED = {
    "": "",
    "named": " The samples named as background are no longer in use, so that choice was dropped.",
    "clusters": " The clusters have changed, so the choice of clusters as background was dropped.",
}


def _verb(number: int, one: str, many: str) -> str:
    return one if number == 1 else many


def headline(study: Study) -> str:
    """Count the statuses. It says that none is affected only if no site stands out."""
    n_affected, n_check, n_unknown = map(study.sites.count, (AFFECTED, CHECK, TOO_LITTLE))
    n_sites = study.sites.samples.n_sites
    of_all = study.noun.count(n_sites)
    to_check = _verb(n_check, "needs", "need")
    if n_affected:
        parts = [f"{n_affected:,} of the {of_all} {_verb(n_affected, 'is', 'are')} affected"]
        parts += [f"{n_check:,} more {to_check} checking"] if n_check else []
    elif n_check:
        parts = [f"{n_check:,} of the {of_all} {to_check} checking"]
    elif n_unknown == n_sites:
        return f"The {of_all} cannot be judged: too few results can be compared with background."
    elif n_unknown:
        judged = study.noun.count(n_sites - n_unknown)
        parts = [f"none of the {judged} that can be judged is affected"]
    else:
        parts = [f"none of the {of_all} is affected"]
    if n_unknown:
        parts.append(f"{n_unknown:,} {_verb(n_unknown, 'lacks', 'lack')} the data to tell")
    sentence = f"{'provisionally, ' if study.is_provisional else ''}{'; '.join(parts)}."
    return sentence[0].upper() + sentence[1:]


def findings(study: Study, *, in_brief: bool = False) -> list[str]:
    """Return the sentences that follow the headline. In brief is for beside the grid."""
    parts = [_changes, _product, background, _not_compared]
    if not in_brief:
        parts = [_changes, _raised, _product, _standards, _period, background]
        parts += [background_and_standards, _not_compared, trends]
    return [sentence for part in parts if (sentence := part(study))]


def background(study: Study) -> str:
    """Say which samples are background, and who chose them."""
    choice = study.sites.background.choice
    samples = study.analysis.get(stages.samples)
    sites = np.unique(samples.sites[choice.samples])
    who = f"{study.noun.count(len(sites))} ({study.listing(sites)})"
    if len(sites) == samples.n_sites:
        who = f"all {study.noun.count(len(sites))}"
    marks = text.listing(f"“{mark}”" for values in choice.where.values() for mark in values)
    clusters = f"cluster{'s' * (len(choice.clusters) != 1)} {numbers(choice.clusters, 12)}"
    how = {
        "named": "as named by the analyst",
        "marked": f"which the file marks {marks}",
        "clusters": f"those in {clusters}, as chosen by the analyst",
        "proposed": "the least loaded water, as proposed by rfviz",
    }[choice.source]
    first, last = study.sites.background.dates
    dates = (f" from {first}" if first else "") + (f" up to {last}" if last else "")
    n_used = int(study.sites.background.used.sum())
    of = f"{text.count(n_used, 'sample')}{dates} of " if dates or n_used != len(sites) else ""
    alone = f" One {study.noun.one} cannot show how background varies by place." * (len(sites) == 1)
    return f"Background is {of}{who}, {how}.{alone}{_DROPPED[choice.dropped]}"


def _changes(study: Study) -> str:
    if not study.with_new_rows:
        return ""
    now = study.sites.table["status"]
    before = study.analysis.get(stages.sites).table["status"].reindex(now.index)
    earlier = (before + " to").fillna("new:")
    changed = [f"{study.names[i]} ({earlier[i]} {now[i]})" for i in now.index[now != before]]
    n_sampled = len(np.unique(study.sites.samples.sites[study.is_new]))
    rest = "; the others keep their earlier results" if n_sampled < len(now) else ""
    n_left_out = study.analysis.get(stages.new_table).n_rows - int(study.is_new.sum())
    if n_left_out:
        rest += f". Left out, as a lab's checks or by the filters: {text.count(n_left_out, 'row')}"
    return f"The new results are from {study.noun.count(n_sampled)}{rest}. " + (
        f"Changed status: {text.listing(changed, 12)}." if changed else "No status has changed."
    )


def _by_analyte(study: Study, marks: np.ndarray) -> str:
    """List the analytes with the number of sites at which each is marked, the commonest first."""
    names = [study.sites.label(column.name) for column in study.sites.samples.columns]
    counts = pd.Series(marks.sum(axis=0), names[: marks.shape[1]])
    counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
    items = [f"{name} ({study.noun.count(n)})" for name, n in counts.items()]
    if len(items) > _MOST_ANALYTES:
        items[_MOST_ANALYTES - 1 :] = [f"{len(items) - _MOST_ANALYTES + 1:,} other analytes"]
    return text.listing(items)


def _raised(study: Study) -> str:
    """Say what stands out at the affected sites or, with none, at those to check."""
    sites = study.sites
    if listed := _by_analyte(study, sites.evidence.raised[sites.statuses == AFFECTED]):
        return f"Raised at the affected {study.noun.many}: {listed}."
    listed = _by_analyte(study, sites.evidence.stands_out[sites.statuses == CHECK])
    return listed and f"Standing out at the {study.noun.many} to check: {listed}."


def _period(study: Study) -> str:
    samples = study.sites.samples
    if samples.is_dated:
        return f"The {text.count(len(samples.rows), 'sample')} are {samples.period()}."
    undated = f"The samples have no dates, so a {study.noun.one}'s last row counts as its latest."
    return undated if len(samples.rows) > samples.n_sites else ""


def _product(study: Study) -> str:
    ever = np.flatnonzero(study.sites.product["most"] > 0)
    return f"Free product has been measured in {study.noun.count(len(ever))}." if len(ever) else ""


def _standards(study: Study) -> str:
    sites = study.sites
    if not sites.standards.columns:
        return "No standards were given. Water that is like background is not always safe."
    sentence = "No latest result is outside the standards given."
    if sites.breach.any():
        where = study.listing(sites.table.index[sites.breach[sites.table.index].any(axis=1)], 6)
        listed = _by_analyte(study, sites.breach)
        sentence = f"The latest results of {where} are outside a standard: {listed}."
    if listed := _by_analyte(study, sites.ever_breached & ~sites.breach):
        sentence += f" Outside one earlier, but not in the latest result: {listed}."
    raised = compress(sites.samples.analytes, sites.evidence.raised.sum(axis=0))
    names = (column.name for column in raised if column.name not in sites.standards.columns)
    lacking = text.listing(map(sites.label, names), 4)
    return sentence + (lacking and f" Raised, but with no standard given: {lacking}.")


def background_and_standards(study: Study) -> str:
    shares = {
        study.sites.label(name): b.n_outside(study.sites.standards) / b.used.sum()
        for name, b in study.baselines.items()
        if b.used.any()
    }
    order = sorted(filter(shares.get, shares), key=lambda name: -shares[name])
    listed = text.listing((f"{name} in {text.percent(shares[name])}" for name in order), 4)
    return listed and f"Background itself is outside a standard: {listed} of its samples."


def _not_compared(study: Study) -> str:
    """Name the analytes that background lacks, each with the most that was found."""
    detected = []
    undetected = []
    for column in study.sites.samples.analytes:
        if len(study.baselines[column.name].data):
            continue
        name = study.sites.label(column.name)
        most = np.fmax.reduce(column.values[column.censored != BELOW], initial=np.nan)
        if np.isnan(most):
            undetected.append(f"{name} (not detected)")
        else:
            amount = f"{text.number(most)} {column.unit}".strip()
            detected.append(f"{name} (up to {amount})")
    listed = text.listing(detected + undetected, 5)
    return listed and f"Background has no result, and so no limit, for {listed}."


def trends(study: Study) -> str:
    counts = study.sites.trends["trend"].value_counts()
    n_rising, n_falling, n_none = (counts.get(way, 0) for way in ("rising", "falling", "none"))
    if not (n_tested := n_rising + n_falling + n_none):
        return "No series has enough detected results to test for a trend." * study.has_history
    by_chance = TREND_LEVEL * n_tested
    expected = f"about {by_chance:,.0f}" if by_chance >= 1 else "under 1"
    found = study.sites.trends["trend"].isin(["rising", "falling"])
    n_natural = int(study.sites.is_background[study.sites.trends.index[found]].sum())
    natural = f" The background {study.noun.many} have {n_natural:,} of those trends."
    return (
        f"Of the {n_tested:,} series that can be tested for a trend, {n_rising or 'none'} "
        f"{_verb(max(n_rising, 1), 'is', 'are')} rising and {n_falling or 'none'} falling; "
        f"chance alone would give {expected} in all.{natural * bool(n_natural)}"
    )


def could_join(study: Study) -> np.ndarray:
    """Mark the other sites that both their results and their clusters take for background."""
    sites = study.sites
    evidence = sites.evidence
    is_marked = (evidence.stands_out | (evidence.over & evidence.compared)).any(axis=1)
    is_clean = ~is_marked & (sites.product["most"] == 0).to_numpy() & (sites.statuses != TOO_LITTLE)
    return is_clean & sites.alike & sites.has_structure & ~sites.is_background


def cluster_check(study: Study) -> list[str]:
    """Say how far the clusters, which knew nothing of the background, agree with it."""
    sites = study.sites
    if len(sites.background_clusters) in (0, study.analysis.get(stages.clustering).k):
        return ["No cluster is set apart from the background."]
    placed = sites.alike | sites.unlike
    named = sites.is_background & placed
    affected = (sites.statuses == AFFECTED) & placed
    which = numbers(sites.background_clusters, 12)
    subject = _verb(len(sites.background_clusters), "Cluster {} looks", "Clusters {} look")
    held = text.listing(
        f"{(some & sites.alike).sum():,} of {text.Noun(f'{kind} {study.noun.many}').count(n)}"
        for kind, some in (("background", named), ("affected", affected))
        if (n := some.sum())
    )
    sentences = [f"{subject.format(which)} most like background, with {held}."]
    if (left_out := (sites.is_background | (sites.statuses == AFFECTED)) & ~placed).any():
        sentences.append(f"Not counted, having no sample in a cluster: {study.listing(left_out)}.")
    # A proposal or a choice of clusters rests on the clusters, so its agreement shows nothing.
    if sites.background.choice.is_known and affected.any():
        n_agreeing = int(((named & sites.alike) | (affected & sites.unlike)).sum())
        n_judged = int((named | affected).sum())
        sentences.append(f"So cluster and status agree at {n_agreeing:,} of those {n_judged:,}.")
    if not sites.has_structure:
        hint = "But the forests found no clear structure, so the clusters count for little."
        return [*sentences, hint]
    marks = {
        "Counted as background, but clustered with other water": named & sites.unlike,
        "Like background in cluster and in results, and could join it": could_join(study),
    }
    return sentences + [f"{words}: {study.listing(x)}." for words, x in marks.items() if x.any()]


def subdivision(study: Study) -> str:
    """Say whether three and four clusters keep the line between background's and the rest."""
    clustering = study.analysis.get(stages.clustering)
    side = np.isin(clustering.fitted_labels, study.sites.background_clusters)
    if side.all() or len(side) < 20 or not study.sites.has_structure:
        return ""
    partitions = study.analysis.get(stages.partitions)
    with refusals_in_words():
        shares = {
            k: cross_table(partitions[k].labels, side).max(axis=1).sum() / len(side)
            for k in (2, 3, 4)
            if k != clustering.k_asked
        }
    listed = text.listing(f"{text.percent(share)} with {k}" for k, share in shares.items())
    holds = min(share for k, share in shares.items() if k > 2) >= _SAME_SIDE
    return (
        f"Other numbers of clusters {'only subdivide' if holds else 'move the line between'} "
        f"background and the rest: the samples that stay on their side are {listed}."
    )
