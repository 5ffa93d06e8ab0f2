"""Solutions side by side: how they were made, how they hold, and what they tell of the outcomes."""

from collections.abc import Iterator, Sequence
from functools import reduce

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

_EXPLAINED = (
    "“Explained” is the share of a described column's variation that lies between the clusters, "
    "less what so many clusters would get by chance. In brackets are the lowest and the highest "
    "cluster."
)
_CHOICES = [*list(forms_of(MethodSettings))[2:], "normalise", "level_by"]  # all but those of k


def cluster_names(solution: Solution, analysis: Analysis) -> list[str]:
    """Return the solution's clusters' names, with any that the analyst has given since."""
    written = annotations_of(solution.members, analysis.settings.names, {}, analysis.named_before)
    return numbered(written.over(solution.suggested_names))


def described(solution: Solution, analysis: Analysis) -> list[str]:
    """Return each cluster's name with its size and stability."""
    facts = [f"{size:,}" for size in np.bincount(solution.members.labels)]
    if solution.stability is not None:
        facts = [f"{n} · {holds:.2f}" for n, holds in zip(facts, solution.stability, strict=True)]
    names = cluster_names(solution, analysis)
    return [f"{name} ({words})" for name, words in zip(names, facts, strict=True)]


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
    rows |= (outcomes := dict(_outcomes(solutions, analysis)))
    rows |= {title: cells for title, cells in _choices(solutions, analysis) if len(set(cells)) > 1}
    titles = ["", *(solution.name for solution in solutions)]
    table = pd.DataFrame([(title, *cells) for title, cells in rows.items()], columns=titles)
    table.attrs["outcomes"] = len(outcomes)
    return table


def about(table: pd.DataFrame) -> str:
    """Explain the outcomes in a `side_by_side` table, if it has any."""
    return _EXPLAINED if table.attrs["outcomes"] else ""


def _sizes(solution: Solution) -> str:
    sizes = np.bincount(solution.members.labels)
    return f"{sizes.min():,} to {sizes.max():,}"


def _n_stable(solution: Solution) -> str:
    if solution.stability is None:
        return "not checked"
    return f"{list(map(in_words, solution.stability)).count('stable')} of {solution.k}"


def _choices(solutions: Sequence[Solution], analysis: Analysis) -> Iterator[tuple[str, list[str]]]:
    yield "Rows", [f"{len(solution.members.labels):,}" for solution in solutions]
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
    """Yield how well each solution separates the columns that shaped none, on the same rows."""
    present = analysis.as_solution("").members
    positions = [present.shared_rows(solution.members) for solution in solutions]
    rows = reduce(np.intersect1d, (ours for ours, _ in positions))
    labels = [
        solution.members.labels[theirs[np.isin(ours, rows)]]
        for solution, (ours, theirs) in zip(solutions, positions, strict=True)
    ]
    shaped = {name for solution in solutions for name in solution.columns}
    shaped |= {solution.settings.guide or "" for solution in solutions if solution.settings}
    outcomes = analysis.get(stages.selection).outcomes(analysis.get(stages.table))
    names = [name for name in outcomes if name not in {*shaped, analysis.settings.weight}]
    found = {}
    for column in (analysis.column(name).of(rows) for name in names[: columns.MAX_COMPARED]):
        if len(np.unique(column.observed.values)) > 1:
            found[column] = [columns.explained(column, own) for own in labels]
    for column in sorted(found, key=lambda c: -max(found[c]))[: columns.MAX_OUTCOMES]:
        cells = zip(found[column], labels, strict=True)
        words = [f"{share:.0%}{_spread(column, own)}" for share, own in cells]
        yield f"Explained: {column.variable.bare_name}", words


def _spread(column: Reported, labels: np.ndarray) -> str:
    """Return the range of the clusters' rates or means, if the column has just one of those."""
    is_shown = np.bincount(labels, ~column.missing) >= FEWEST_SHOWN
    outcomes = columns.outcomes(column, labels, len(is_shown))
    if len(outcomes) != 1 or is_shown.sum() < 2:
        return ""
    values = np.array(outcomes[0].values)[is_shown]
    low, high = (show(outcomes[0], end) for end in (np.fmin.reduce(values), np.fmax.reduce(values)))
    return f" ({outcomes[0].level or 'mean'} {low} to {high})"
