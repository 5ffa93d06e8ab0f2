"""Survival by cluster."""

from collections.abc import Iterator

import numpy as np

from rfviz.analysis import stages
from rfviz.present.blocks import Block, Chart, Part, Plot, Table, quiet
from rfviz.present.document import Document
from rfviz.present.figures.survival import drawn_steps, survival_curves, ticks
from rfviz.present.sections.registry import section
from rfviz.present.wording import survival as wording


@section("outcomes", "report", "deck")
def curves(document: Document) -> Iterator[Part]:
    if not (found := document.survival):
        if document.medium == "report" and document.get(stages.survival_curves):
            why = "The curves are left out, since a very small cluster's would give its rows away."
            yield Part("Survival", [quiet(why)])
        return
    label = document.get(stages.labels)
    names = document.names
    about = wording.about(found, label, document.analysis.settings.weight)
    time = label(found.of.pair.time)
    medians = wording.medians(found, names)
    if document.medium != "deck":
        blocks: list[Block] = [
            Chart(survival_curves(found, names, time)),
            Table.by_cluster(medians),
            quiet(about),
        ]
        yield Part(wording.finding(found).removesuffix("."), blocks)
        return
    marks = ticks(found)
    lines = {name: np.column_stack(drawn_steps(found, i)) for i, name in enumerate(names)}
    plot = Plot(lines, (time, "Without the event"), marks, found.at_risk_at(marks))
    notes = [f"{name}: median {row['Median']}." for name, row in medians.iterrows()]
    yield Part(wording.finding(found), [plot], about, notes=notes)


@section("", "workbook")
def sheet(document: Document) -> Iterator[Part]:
    if found := document.survival:
        yield Part("Survival", [Table(found.table)])
