"""What each cluster is like."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.analysis.carrying import Annotations, Membership, annotations_of
from rfviz.analysis.stages.grouping import clumps, clustering
from rfviz.analysis.stages.growing import forest
from rfviz.analysis.stages.reading import (
    adjustment,
    features,
    field,
    in_use,
    labels,
    prepared,
    selection,
    table,
)
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess.description import columns
from rfviz.assess.description.differences import Design, Differences, find_differences
from rfviz.assess.description.markers import Markers, find_markers
from rfviz.assess.description.profiles import Profiles, numbered, profile, typical_values
from rfviz.assess.typing.questions import can_be_asked
from rfviz.assess.typing.sql import exceptions
from rfviz.assess.typing.tool import Rule, Typing, fit_typing
from rfviz.errors import InputError
from rfviz.table.features import Features, encode
from rfviz.table.odd_rows import is_scale
from rfviz.table.reported import ReportedTable

MAX_TABLE_COLUMNS = 20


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


@stage(profiles, reported, clustering)
def typical(given: Inputs) -> pd.DataFrame:
    """In words, by cluster, for the columns that shaped the clusters most."""
    shown, found = given[profiles].shaping[:MAX_TABLE_COLUMNS], given[clustering]
    return typical_values(given[reported], shown, found.labels, range(found.k))


@stage(in_use, clustering, "names", "comments", "named_before")
def annotations(given: Inputs) -> Annotations:
    present, settings = Membership.of(given[clustering], given[in_use]), given.settings
    return annotations_of(present, given.named_before, settings.names, settings.comments)


@stage(profiles, annotations)
def names(given: Inputs) -> list[str]:
    return numbered(given[profiles].suggested_names, given[annotations].names)


@stage(prepared, selection, profiles, clustering, labels, "typing_columns", "seed")
def typing(given: Inputs) -> Typing:
    names = given.settings.typing_columns or given[profiles].shaping
    for name in given.settings.typing_columns:
        if not can_be_asked(given[prepared][name]):
            raise InputError(
                f"A typing tree asks about numbers and categories, and “{name}” is neither."
            )
    return fit_typing(
        given[prepared],
        names,
        given[selection].rows,
        given[clustering].labels,
        given[labels],
        given.rng(),
    )


@stage(typing)
def rules(given: Inputs) -> list[Rule | None]:
    return [given[typing].rule(i) for i in range(given[typing].k)]


@stage(typing)
def typing_curve(given: Inputs) -> pd.Series:
    return given[typing].accuracy_by_columns()


@stage(
    table,
    field,
    selection,
    compared,
    reported,
    weights,
    clumps,
    profiles,
    clustering,
    "weight",
    "guide",
    "seed",
)
def differences(given: Inputs) -> Differences:
    found, sites, own = given[table], given[clumps], given[clustering]
    moot = (given.settings.weight, given.settings.guide)
    tested = [name for name in given[selection].testable(found) if name not in moot]
    used = [*given[profiles].shaping, *filter(None, [given.settings.guide])]
    is_survey = given[field].name == "survey"
    scales = [n for n in (*used, *tested) if found[n].ordered or (is_survey and is_scale(found[n]))]
    mass = given[weights]
    independent = np.sort(sites.one_each(given.rng())) if sites else np.arange(len(own.labels))
    design = Design(
        own.labels, own.k, np.ones(len(own.labels)) if mass is None else mass, independent
    )
    return find_differences(given[compared], given[reported], used, tested, scales, design)


@stage(table, selection, reported, differences, clustering)
def outcomes(given: Inputs) -> list[columns.Outcome]:
    """Of the described columns that are results in their own right, those that really differ."""
    found, own, wanted = (
        given[differences],
        given[clustering],
        set(given[selection].outcomes(given[table])),
    )
    passing = [name for name in found.tests.index if name in wanted and found.passes(name)]
    candidates = (
        replace(outcome, clear=tuple(found.standing_out(name, outcome.level, own.k).tolist()))
        for name in passing[: columns.MAX_OUTCOMES]
        for outcome in columns.outcomes(given[reported][name], own.labels, own.k)
    )
    return [outcome for outcome in candidates if any(outcome.clear)]


@stage(reported, profiles, outcomes, clustering)
def amount(given: Inputs) -> columns.Outcome | None:
    """The total, such as spend, whose shares are worth leading with."""
    own, shown = given[clustering], given[reported]
    described = (o for o in given[outcomes] if o.shares_of_total and not o.is_rate)
    names = [
        name
        for name in given[profiles].shaping[:200]
        if columns.names_an_amount(name, shown.label(name))
    ]
    used = (
        o
        for name in names
        for o in columns.outcomes(shown[name], own.labels, own.k)
        if o.shares_of_total and not o.is_rate
    )
    return next(described, None) or next(used, None)


@stage(features, reported, profiles, clustering, "guide")
def markers(given: Inputs) -> Markers | None:
    shaping = given[features].without(given.settings.guide)
    return find_markers(shaping, given[reported], given[profiles].effects, given[clustering].labels)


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


@stage(typing, adjustment)
def types_by_cells(given: Inputs) -> bool:
    """Whether the tree's questions can be answered from the cells as they were given."""
    table, names = given[typing].table, given[typing].root.columns
    unchanged = given[adjustment].changed_columns.isdisjoint(names)
    return unchanged and all(exceptions(table[name]) is not None for name in names)
