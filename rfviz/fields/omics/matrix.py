"""A plain matrix of genes, proteins or metabolites by samples."""

import re
from itertools import compress

import numpy as np
import pandas as pd

from rfviz.fields.omics.features import FEATURE, FEATURE_ID, are_symbols, most_match
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid, trimmed
from rfviz.table.reading.names import name_phrase
from rfviz.table.reading.numbers import parse_numbers
from rfviz.table.reading.row_types import LIMIT_LABEL, UNITS_LABEL
from rfviz.table.reading.transposing import TransposePlan

TOOL = "an omics matrix"
_FEATURE_HEADING = re.compile(
    rf"(# )?({FEATURE}s? ?(id|name|symbol|sequence)?s?|id ref"
    r"|(hugo |hgnc )?symbol|ensembl.*|mi ?rna.*)"
)
_SAMPLE = re.compile(r"GSM\d|[SE]RR\d|TCGA[-.]|.+\.(bam|cel|raw|mzml)$|sample[ _.-]?\d", re.I)
_ABOUT_FEATURES = re.compile(
    r"(\w+ )?(start|end|length|width|chr(om\w*)?|strand|entrez.*|id|index|m ?z|mass|score|mean"
    r"|rt|retention.*|(p|q) ?val\w*|padj|fdr|log ?2? ?f\w+( change)?|total|sum)( min)?"
)
_LABELS = re.compile(r"(hugo |hgnc |external )?((gene|metabolite|compound) ?)?(symbol|name)s?")
_FEWEST_SAMPLES = 4  # with fewer samples or features, the checks below would pass by chance
_FEWEST_FEATURES = 10
_PREVIEW_ROWS = 60
_MOST_SPREAD = 10  # between the samples' typical values: more, and they are different quantities
_NO_SAMPLE = 100_000  # times smaller than the usual intensity
_ALIKE = 0.6  # rank correlation: a gene that is abundant in one sample is so in the others


def turn(grid: Grid, header: int, end: int) -> TransposePlan | None:
    if end - header <= _FEWEST_FEATURES or grid.places.shape[1] <= _FEWEST_SAMPLES:
        return None
    names = grid.row(header)
    preview = np.unique(np.linspace(header + 1, end - 1, _PREVIEW_ROWS).astype(int))
    # A description may come before the features' IDs.
    keys = [j for j in range(3) if _FEATURE_HEADING.fullmatch(name_phrase(names[j]))]
    keys += [j for j in range(3) if most_match(FEATURE_ID, grid.texts(preview, j))]
    key = next((j for j in keys if len(set(grid.texts(preview, j))) > 0.8 * len(preview)), 0)
    ids = grid.texts(preview, key)
    heading = name_phrase(names[key])
    of_features = _FEATURE_HEADING.fullmatch(heading) or most_match(FEATURE_ID, ids)
    of_samples = most_match(_SAMPLE, names[1:])
    may_be_genes = heading in ("", "id", "name") and are_symbols(ids)
    if not (of_features or of_samples or may_be_genes) or len(set(ids)) < 0.8 * len(ids):
        return None

    words = [name_phrase(name) for name in names]
    if any(UNITS_LABEL.fullmatch(name) or LIMIT_LABEL.fullmatch(name) for name in names):
        return None  # a lab's report, whose units and limits a plain transpose keeps
    values = _values(grid, preview, np.arange(len(names)))
    numeric = np.isfinite(values).mean(axis=0) > 0.3
    columns = [
        j for j in np.flatnonzero(numeric) if j > key and not _ABOUT_FEATURES.fullmatch(words[j])
    ]
    if len(columns) < _FEWEST_SAMPLES:
        return None
    sizes = np.nanquantile(np.abs(values[:, columns]), 0.9, axis=0)
    is_sample = sizes > np.median(sizes) / _NO_SAMPLE  # unlike a peptide's charge
    if is_sample.mean() > 0.8 and np.median(sizes) > _NO_SAMPLE:
        columns = list(compress(columns, is_sample))
    low, high = np.quantile(sizes, [0.1, 0.9])
    alike = pd.DataFrame(values[:, columns[:20]]).corr("spearman").median(axis=None) > _ALIKE
    numbered = most_match(re.compile(r".*\d"), [names[j] for j in columns])
    if high > _MOST_SPREAD * low or not (of_samples or alike or (of_features and numbered)):
        return None

    # Rows of words under the header, such as each sample's class, describe the samples.
    top = np.arange(header + 1, min(end, header + 1 + _FEWEST_FEATURES))
    worded = np.isfinite(_values(grid, top, np.array(columns))).mean(axis=1) < 0.1
    described = [r for r in top[worded] if len(set(grid.texts(r, columns))) > 1]
    annotations = [Draft(grid.row(r)[0], grid.at(r, columns)) for r in described]
    rows = np.setdiff1d(np.arange(header + 1, end), described)
    # HTSeq ends with its own counts, such as __no_feature.
    counted = np.array([name.startswith("__") for name in grid.texts(rows, 0)])
    notes = ["Left out the counter's own totals, such as __no_feature."] if counted.any() else []
    label = next((j for j in range(1, len(names)) if _LABELS.fullmatch(words[j])), None)
    samples = {int(j): names[j] for j in columns}
    return TransposePlan(
        TOOL, samples, rows[~counted], key, label, annotations, "" if key else names[0], notes=notes
    )


def _values(grid: Grid, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return parse_numbers(trimmed(grid.at(rows[:, None], columns))).values.reshape(len(rows), -1)
