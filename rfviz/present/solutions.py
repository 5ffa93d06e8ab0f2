"""Solutions side by side: how they were made, how they hold, and what they tell of the outcomes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.carrying import annotations_of
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import MethodSettings, Settings
from rfviz.analysis.solutions import Solution
from rfviz.assess.agreement import Agreement, agreement
from rfviz.assess.description import columns
from rfviz.forms import forms_of
from rfviz.present.document import FEWEST_SHOWN
from rfviz.present.wording.outcomes import show
from rfviz.present.wording.stability import in_words, with_figure
from rfviz.present.wording.traits import numbered
from rfviz.table.reported import Reported

EXPLAINS = (
    "“Explains” is the share of a column's variation that lies between the clusters, beyond "
    "chance. A column in use shaped them, so it shows what changed, but is no evidence."
)
MOST_DESCRIBED = 4  # columns
MOST_IN_USE = 2
MOST_IN_FULL = 3  # solutions; more leave no room for each one's range of rates or means
NOTABLE = 0.05  # a difference in the share explained
_CHOICES = [*list(forms_of(MethodSettings))[2:], "normalise", "level_by"]  # all but those of k


def cluster_names(solution: Solution, analysis: Analysis) -> list[str]:
    """Return the solution's clusters' names, with any that the analyst has given since."""
    written = annotations_of(solution.members, analysis.settings.names, {}, analysis.named_before)
    return numbered(written.over(solution.suggested_names))


def described(solution: Solution, sizes: np.ndarray, analysis: Analysis) -> list[tuple[str, str]]:
    """Return each cluster's name, and its size and stability."""
    facts = [f"{size:,}" for size in sizes]
    if solution.stability is not None:
        facts = [f"{n} · {with_figure(x)}" for n, x in zip(facts, solution.stability, strict=True)]
    return list(zip(cluster_names(solution, analysis), facts, strict=True))


def shared_labels(first: Solution, second: Solution) -> tuple[np.ndarray, np.ndarray]:
    """Return each one's labels for the rows that both have."""
    ours, theirs = first.members.shared_rows(second.members)
    return first.members.labels[ours], second.members.labels[theirs]


def alike(first: Solution, second: Solution) -> Agreement | None:
    ours, theirs = shared_labels(first, second)
    return agreement(ours, theirs, first.k) if len(ours) else None


def side_by_side(solutions: Sequence[Solution], analysis: Analysis) -> pd.DataFrame:
    """Return a column of text for each solution. A choice that they all share is left out."""
    rows = {
        "Clusters": [f"{s.k}{' (edited)' * s.is_edited}" for s in solutions],
        "Sizes": [_sizes(solution) for solution in solutions],
        "Stable": [_n_stable(solution) for solution in solutions],
        "Least stable": [
            "" if s.stability is None else with_figure(s.stability.min()) for s in solutions
        ],
    }
    rows |= dict(_outcomes(solutions, analysis))
    rows |= {title: cells for title, cells in _choices(solutions, analysis) if len(set(cells)) > 1}
    titles = ["", *(solution.name for solution in solutions)]
    return pd.DataFrame([(title, *cells) for title, cells in rows.items()], columns=titles)


def _sizes(solution: Solution) -> str:
    sizes = np.bincount(solution.members.labels)
    return f"{sizes.min():,} to {sizes.max():,}"


def _n_stable(solution: Solution) -> str:
    if solution.stability is None:
        return "not checked"
    return f"{list(map(in_words, solution.stability)).count('stable')} of {solution.k}"


def _choices(solutions: Sequence[Solution], analysis: Analysis) -> Iterator[tuple[str, list[str]]]:
    yield "Rows", [f"{len(solution.members.labels):,}" for solution in solutions]
    filtered = (
        {**s.choices.get("keep_only", {}), **s.choices.get("leave_out", {})} for s in solutions
    )
    yield "Filtered by", [text.listing(names, 3) or "nothing" for names in filtered]
    every = dict.fromkeys(name for solution in solutions for name in solution.columns)
    lacking = [
        [name for name in every if name not in own] for own in (set(s.columns) for s in solutions)
    ]
    yield (
        "Columns",
        [f"without {text.listing(x, 3)}" if x else f"all {len(every):,}" for x in lacking],
    )
    made = [solution.settings and solution.settings.in_effect for solution in solutions]
    for name in _CHOICES if all(made) else ():
        title = forms_of(Settings)[name].flag.strip("-").replace("-", " ").capitalize()
        values = (getattr(settings, name) for settings in made)
        yield title, ["default" if value is None else str(value) or "none" for value in values]


def _outcomes(solutions: Sequence[Solution], analysis: Analysis) -> Iterator[tuple[str, list[str]]]:
    """Yield how well each solution separates the columns that tell them apart most."""
    present = analysis.as_solution("").members
    positions = [present.shared_rows(solution.members) for solution in solutions]
    rows = reduce(np.intersect1d, (ours for ours, _ in positions))
    labels = [
        solution.members.labels[theirs[np.isin(ours, rows)]]
        for solution, (ours, theirs) in zip(solutions, positions, strict=True)
    ]
    shaped = {name for solution in solutions for name in solution.columns}
    shaped |= {solution.settings.guide or "" for solution in solutions if solution.settings}
    selection = analysis.get(stages.selection)
    table = analysis.get(stages.table)
    unused = dict.fromkeys([*selection.outcomes(table), *selection.testable(table)])
    unused.pop(analysis.settings.weight or "", None)
    in_use = analysis.get(stages.profiles).shaping

    def most_changed(
        names: Iterable[str], most: int, least: float = 0
    ) -> Iterator[tuple[str, list[str]]]:
        found = {}
        for name in islice(names, columns.MAX_COMPARED):
            if len(np.unique((column := analysis.column(name).of(rows)).observed.values)) > 1:
                found[column] = [columns.explained(column, own) for own in labels]
        ranked = sorted(found, key=lambda c: -np.ptp(found[c]) - max(found[c]) / 10)
        for column in [*ranked[:1], *(c for c in ranked[1:most] if np.ptp(found[c]) >= least)]:
            title = column.variable.bare_name + " (in use)" * (column.variable.name in shaped)
            spreads = [_spread(column, own) * (len(labels) <= MOST_IN_FULL) for own in labels]
            cells = zip(found[column], spreads, strict=True)
            yield f"Explains {title}", [f"{share:.0%}{spread}" for share, spread in cells]

    yield from most_changed((name for name in unused if name not in shaped), MOST_DESCRIBED)
    yield from most_changed((name for name in in_use if name in shaped), MOST_IN_USE, NOTABLE)


def _spread(column: Reported, labels: np.ndarray) -> str:
    """Return the range of the clusters' rates or means, if the column has just one of those."""
    is_shown = np.bincount(labels, ~column.missing) >= FEWEST_SHOWN
    outcomes = columns.outcomes(column, labels, len(is_shown))
    if len(outcomes) != 1 or is_shown.sum() < 2 or outcomes[0].is_rate != column.has_levels:
        return ""
    (outcome,) = outcomes
    values = np.array(outcome.values)[is_shown]
    low, high = (show(outcome, end) for end in (np.fmin.reduce(values), np.fmax.reduce(values)))
    if outcome.is_rate:
        return f" ({low} to {high} are “{outcome.label.rpartition(': ')[2]}”)"
    return f" (means {low} to {high})"
