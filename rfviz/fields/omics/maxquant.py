"""MaxQuant's proteinGroups.txt: a row for each protein, and several columns for each sample."""

import re

import numpy as np

from rfviz.table.reading.grid import Grid
from rfviz.table.reading.transposing import TransposePlan
from rfviz.text import count, letters

TOOL = "MaxQuant"
# The best quantity that the file has comes first.
_QUANTITIES = ("LFQ intensity", "Reporter intensity corrected", "Reporter intensity", "Intensity")
_MARKS = ("reverse", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")


def turn(grid: Grid, header: int, end: int) -> TransposePlan | None:
    names = grid.row(header)
    position = {letters(name): j for j, name in enumerate(names)}
    ids = position.get("proteinids", position.get("majorityproteinids"))
    if ids is None:
        return None
    for quantity in _QUANTITIES:
        start = re.compile(quantity.replace(" ", "[ ._]") + "[ ._]+(?!count)(.+)", re.I)
        if samples := {j: match[1] for j, name in enumerate(names) if (match := start.match(name))}:
            break
    else:
        return None
    # With several experiments, a channel's bare number is its total over them.
    if quantity.startswith("Reporter"):
        samples = {j: name for j, name in samples.items() if not name.isdecimal()} or samples

    body = slice(header + 1, end)
    unreal = np.array([name.startswith(("REV__", "CON__")) for name in grid.texts(body, ids)], bool)
    for mark in position.keys() & set(_MARKS):
        unreal |= np.array(grid.texts(body, position[mark])) == "+"
    notes = [f"The samples are the {quantity} columns. A 0 there is a non-detect."]
    if unreal.any():
        notes.append(
            f"Left out {count(int(unreal.sum()), 'protein')} marked as a decoy, as a contaminant "
            "or as identified only by a site."
        )
    rows = np.flatnonzero(~unreal) + header + 1
    genes = position.get("genenames")
    return TransposePlan(TOOL, samples, rows, ids, genes, zero_is_undetected=True, notes=notes)
