"""The opening: what was found, and how large and stable each cluster is."""

from collections.abc import Iterator

import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.assess.stability import DOUBTFUL
from rfviz.present.blocks import Bars, Part, Table, Text, quiet
from rfviz.present.document import Document
from rfviz.present.sections.registry import section


@section("", "report")
def finding(document: Document) -> Iterator[Part]:
    summary = document.summary
    # The methods describe the borders.
    verdict, *rest = summary.on(*(topic for topic in summary.sentences if topic != "borders"))
    blocks = [Text(lead=verdict), Text(" ".join(rest)), *map(Text, summary.cautions)]
    yield Part("", blocks, look="finding")
    figures = {
        summary.noun.many.capitalize(): [f"{card.size:,}" for card in summary.clusters],
        "Share": [text.percent(card.share) for card in summary.clusters],
        "Stability": [card.stability_text for card in summary.clusters],
        "Values filled in": [text.percent(card.filled_share) for card in summary.clusters],
    }
    about = (
        "Stability runs from 0 to 1: how much of the cluster is found again when the analysis is "
        f"repeated on part of the {summary.noun.many}."
    )
    sizes = Table.by_cluster(pd.DataFrame(figures, summary.names))
    yield Part("", [sizes, quiet(about, summary.weighting)])


@section("", "deck")
def first_slide(document: Document) -> Iterator[Part]:
    """Give the leading finding with its cautions, beside the sizes."""
    summary = document.summary
    who = summary.noun.count(summary.rows_used)
    title = {
        "groups": f"{who} were divided into {summary.k} clusters",
        "continuum": f"{who} can be cut into {summary.k} segments",
        "none": f"No structure was found among {who}",
    }.get(document.get(stages.verdict).verdict or "", f"{who} in {summary.k} guided clusters")
    lead = summary.on("survival", "amount", "outcome", "columns")[0]
    cautions = [words for words in summary.cautions if words not in summary.open_questions]
    rest = [*cautions, *document.outputs.on_the_clusters()]
    weak = [card.stability is not None and card.stability < DOUBTFUL for card in summary.clusters]
    if any(weak):
        which = "These" if all(weak) else "Some"
        rest.append(f"{which} clusters may not come back in another sample.")
    heading = f"Share of the {summary.noun.many}" + (", weighted" if summary.weight else "")
    bars = Bars(heading, summary.names, {"Share": summary.shares.tolist()})
    yield Part(title, [Text(lead=lead), *map(Text, rest), bars], summary.file)
