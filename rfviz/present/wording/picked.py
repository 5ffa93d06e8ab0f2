"""The rows that the analyst has selected."""

import numpy as np

from rfviz import text
from rfviz.assess.picking import Picked
from rfviz.core.cluster.clustering import Clustering


def selected(picked: Picked, noun: text.Noun) -> str:
    if picked.among.all():
        return f"{noun.count(picked.rows.sum())} selected."
    return f"{picked.rows.sum():,} of the {noun.count(picked.among.sum())} drawn."


def where(picked: Picked, clustering: Clustering) -> str:
    """Say which clusters hold them, the one with most first."""
    inside = picked.counts(clustering.labels)[0]
    order = np.argsort(-inside, kind="stable")[: np.count_nonzero(inside)]
    if len(order) == 1:
        return f"All are in cluster {order[0] + 1}."
    said = [f"Cluster {order[0] + 1} has {inside[order[0]]:,}"]
    said += [f"cluster {i + 1} has {inside[i]:,}" for i in order[1:3]]
    said += [f"the rest have {inside[order[3:]].sum():,}"] * (len(order) > 3)
    return f"{text.listing(said)}."


def split_off(cluster: int, counts: np.ndarray) -> str:
    """Say how a new cluster stands to the picked rows, given `Picked.counts`."""
    inside, outside = counts[:, cluster]
    others = f", and {text.count(outside, 'other')}" if outside else ""
    return (
        f"It has {inside:,} of the {counts[0].sum():,} rows that you selected{others}: its border "
        "is the forests' own."
    )
