"""What each cluster is like."""

import numpy as np

from rfviz.cluster.carrying import Annotations, Membership, annotations_of
from rfviz.data.features import Features, encode
from rfviz.data.reported import ReportedTable
from rfviz.explain import columns
from rfviz.explain.profiles import Profiles, numbered, profile
from rfviz.explain.rules import Rule, find_rules
from rfviz.pipeline.stages.grouping import clustering
from rfviz.pipeline.stages.growing import forest
from rfviz.pipeline.stages.reading import features, in_use, labels, prepared, selection, table
from rfviz.pipeline.staging import Inputs, stage


@stage(table, selection, "weight")
def weights(given: Inputs) -> np.ndarray | None:
    name = given.settings.weight
    return columns.survey_weights(given[table][name], given[selection].rows) if name else None


@stage(prepared, selection, weights, labels)
def reported(given: Inputs) -> ReportedTable:
    """The source of every value that people see."""
    return ReportedTable(given[prepared], given[selection].rows, given[weights], given[labels])


@stage(table, selection, features, "common_limits")
def compared(given: Inputs) -> Features:
    """The columns in use, then the described ones, as they are ranked by how they differ."""
    described = [given[table][name] for name in given[selection].named("describe")]
    common = given.settings.common_limits
    return given[features].beside(encode(described, given[selection].rows, common_limits=common))


@stage(compared, reported, forest, clustering)
def profiles(given: Inputs) -> Profiles:
    used = given[forest].features.names
    return profile(given[compared], given[reported], used, given[clustering])


@stage(in_use, clustering, "names", "comments", "named_before")
def annotations(given: Inputs) -> Annotations:
    present, settings = Membership.of(given[clustering], given[in_use]), given.settings
    return annotations_of(present, given.named_before, settings.names, settings.comments)


@stage(profiles, annotations)
def names(given: Inputs) -> list[str]:
    return numbered(given[profiles].suggested_names, given[annotations].names)


@stage(features, reported, clustering, "guide", "seed")
def rules(given: Inputs) -> list[Rule | None]:
    shaping = given[features].without(given.settings.guide)
    return find_rules(shaping, given[reported], given[clustering], given.rng())


@stage(table, selection, reported, profiles, clustering, "weight")
def outcomes(given: Inputs) -> list[columns.Outcome]:
    """Of the described columns that are results in their own right, most separated first."""
    wanted = set(given[selection].outcomes(given[table])) - {given.settings.weight}
    ordered = [name for name in given[profiles].effects.index if name in wanted]
    return [
        found
        for name in ordered[: columns.MAX_OUTCOMES]
        for found in columns.outcomes(
            given[reported][name], given[clustering].labels, given[clustering].k
        )
    ]


@stage(table, selection, weights, clustering, "thresholds", "lower_thresholds")
def exceedances(given: Inputs) -> dict[str, columns.Exceedances]:
    """By column. One that has since been given another kind keeps its threshold, unused."""
    rows, labels, k = given[selection].rows, given[clustering].labels, given[clustering].k
    return {
        name: columns.exceedances(
            given[table][name],
            rows,
            labels,
            k,
            limit,
            given[weights],
            given.settings.lower_thresholds.get(name, np.nan),
        )
        for name, limit in given.settings.thresholds.items()
        if given[table][name].kind == "number"
    }
