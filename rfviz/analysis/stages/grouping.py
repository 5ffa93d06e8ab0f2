"""The verdict, the number of clusters, and the clusters."""

from dataclasses import astuple, replace
from functools import cache
from typing import Any

import numpy as np

from rfviz.analysis.carrying import Membership, carried_merges
from rfviz.analysis.settings import MAX_PAIRWISE_ROWS, most_compared
from rfviz.analysis.stages.filling import imputation
from rfviz.analysis.stages.growing import forest
from rfviz.analysis.stages.reading import features, in_use, noun, repeated_site
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess.structure.borders import Borders, Islands
from rfviz.assess.structure.clumps import Clumps, find_clumps
from rfviz.assess.structure.evidence import Evidence, gather
from rfviz.assess.structure.suggestion import Suggestion, suggest, suggest_guided
from rfviz.assess.structure.verdict import Structure, guided, judge, of_clusters
from rfviz.core.cluster.clustering import Clustering, cluster, merge, recentred
from rfviz.core.cluster.fill_doubt import FillDoubt
from rfviz.core.cluster.ladder import Ladder, Scan, scan_ladder, scanned_ks
from rfviz.core.cluster.methods import space_of
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.maps.heatmap import Heatmap, ordered_heatmap
from rfviz.core.maps.layout import Map
from rfviz.core.maps.walk import Landmarks
from rfviz.core.scaling import sample_rows
from rfviz.table.selection import check_size
from rfviz.table.visits import Visits


@stage(in_use, features, repeated_site)
def clumps(given: Inputs) -> Clumps | None:
    return find_clumps(given[repeated_site], given[in_use].rows, given[features])


@stage(features, clumps, "seed")
def evidence(given: Inputs) -> Evidence:
    check_size(len(given[features].values), given[features].names)
    return gather(given[features], given.rng(), given[clumps])


@stage(forest, "dissimilarity", "seed")
def ladder(given: Inputs) -> Ladder:
    scored_rows = sample_rows(len(given[forest].fitted), MAX_PAIRWISE_ROWS, given.rng())
    return Ladder(space_of(given[forest], given.settings.dissimilarity), scored_rows, {})


@stage(ladder)
def spectral(given: Inputs) -> RefinedSpace:
    """The main map and the search for gaps need it, whichever method makes the clusters."""
    space = given[ladder].space
    return space if isinstance(space, RefinedSpace) else RefinedSpace(space.forest)


@stage(spectral)
def landmarks(given: Inputs) -> Landmarks:
    return Landmarks.of(given[spectral])


@stage(landmarks)
def main_map(given: Inputs) -> Map:
    return given[landmarks].map()


@stage(spectral, clumps)
def borders(given: Inputs) -> Borders:
    return Borders(given[spectral], given[clumps])


@stage(forest, spectral, clumps, "seed")
def islands(given: Inputs) -> Islands:
    sites = given[clumps]
    return (
        Islands.among_sites(given[forest], sites, given.rng())
        if sites
        else Islands.of(given[spectral])
    )


@stage(evidence, forest, islands, clumps, repeated_site)
def structure(given: Inputs) -> Structure:
    """Of the table, whatever the clusters."""
    if guide := given[forest].guide:
        return guided(given[forest], guide)
    site = given[repeated_site]
    return judge(
        given[evidence], given[islands], Visits(site.name).word if site and given[clumps] else ""
    )


@stage(evidence, forest, ladder, islands, borders, "max_k")
def suggestion(given: Inputs) -> Suggestion:
    most = scanned_ks(given[forest], most_compared(given.settings.max_k))[-1]
    if given[forest].guide:
        return suggest_guided(given[forest], most)

    @cache
    def all_gaps(k: int) -> bool:
        return all(len(body) == 1 for body in given[borders].bodies(given[ladder][k].labels))

    found = given[islands]
    if given.settings.max_k:
        found = Islands(*(min(count, most) for count in astuple(found)))
    return suggest(given[evidence], found, most, all_gaps)


@stage(imputation, forest, ladder)
def unfitted(given: Inputs) -> Any:
    """The rows of a long table that the forests were not grown on, as the space locates them."""
    filled = given[imputation].filled.select(given[forest].features.names)
    values = np.delete(filled.values, given[forest].fitted, axis=0)
    return given[ladder].space.locate(values) if len(values) else None


@stage(ladder, "max_k")
def scan(given: Inputs) -> Scan:
    return scan_ladder(given[ladder], most_compared(given.settings.max_k))


@stage(in_use, ladder, unfitted, suggestion, "n_clusters")
def parts(given: Inputs) -> Clustering:
    """PAM's clusters, before any merging."""
    k = given.settings.n_clusters or given[suggestion].k
    return cluster(given[ladder], k, len(given[in_use].rows), given[unfitted])


@stage(in_use, forest, parts, "merges", "merged_before")
def merged(given: Inputs) -> Clustering:
    unmerged, merges = given[parts], given.settings.merges
    if unmerged.fingerprint in merges:
        return merge(unmerged, merges[unmerged.fingerprint], given[forest])
    plan = carried_merges(Membership.of(unmerged, given[in_use]), given.merged_before, merges)
    return replace(merge(unmerged, plan, given[forest]), carried=True) if plan else unmerged


@stage(imputation, forest, merged)
def fill_doubt(given: Inputs) -> FillDoubt:
    fitted, observed = given[forest].fitted, given[imputation].observed
    gaps = observed.select(given[forest].features.names).gaps[fitted]
    return FillDoubt(given[forest], gaps, given[merged].probabilities[fitted])


@stage(imputation, forest, merged, fill_doubt)
def clustering(given: Inputs) -> Clustering:
    shaping, filling = given[forest].features.names, given[imputation]
    filled, gaps = filling.filled.select(shaping).values, filling.observed.select(shaping).gaps
    return recentred(given[fill_doubt].applied(given[merged], filled, gaps), given[forest])


@stage(structure, borders, clustering, noun)
def verdict(given: Inputs) -> Structure:
    """Of the clusters on screen."""
    found = given[structure]
    if found.verdict == "groups":
        found = of_clusters(found, given[borders], given[clustering].fitted_labels)
    return found.speaking_of(given[noun])


@stage(forest, clustering, "seed")
def heatmap(given: Inputs) -> Heatmap:
    return ordered_heatmap(given[forest], given[clustering].labels, given.rng())
