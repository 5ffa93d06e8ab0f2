"""The opening: what was found, and how large and stable each cluster is."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.present.blocks import Bars, Part, Table, Text, Worksheet, quiet
from rfviz.present.document import Document
from rfviz.present.figures.style import colour
from rfviz.present.sections.registry import section
from rfviz.present.sheets import MAX_TEXT, SHARE, Heading, SheetWriter
from rfviz.present.wording.drivers import all_clear


@section("", "report")
def finding(document: Document) -> Iterator[Part]:
    summary = document.summary
    verdict, *rest = summary.finding
    blocks = [Text(lead=verdict), Text(" ".join(rest)), *map(Text, summary.cautions)]
    yield Part("", [*blocks, quiet(all_clear(document.get(stages.drivers)))], look="finding")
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
    """The chart gives the sizes, and the last slide says how the clusters were checked."""
    summary = document.summary
    who = summary.noun.count(summary.rows_used)
    title = {
        "groups": f"{who} fall into {summary.k} clusters",
        "continuum": f"{who} can be cut into {summary.k} segments",
        "none": f"No structure was found among {who}",
    }.get(summary.verdict or "", f"{who} in {summary.k} guided clusters")
    sentences = [*summary.meaning, *summary.cautions, *document.outputs.on_the_clusters()]
    heading = f"Share of the {summary.noun.many}" + (", weighted" if summary.weight else "")
    bars = Bars(heading, summary.names, {"Share": summary.shares.tolist()}, summary.colours)
    yield Part(
        title, [Text(lead=summary.verdict_sentence), *map(Text, sentences), bars], summary.file
    )


@section("", "workbook")
def first_sheet(document: Document) -> Iterator[Part]:
    yield Part("Clusters", [Worksheet(partial(_sheet, document), waits=True)])


def _sheet(document: Document, writer: SheetWriter, name: str) -> None:
    summary = document.summary
    headings = [
        Heading("Cluster", 8),
        Heading("Name", 34),
        Heading("Rows", 9),
        Heading("Share", 9, SHARE),
        Heading("Stability", 9, "0.00"),
        Heading("Share filled in", 14, SHARE),
        Heading("Medoid", 16),
        Heading("Traits", 62),
        Heading("Rule", 44),
        Heading("Share right", 11, SHARE),
        Heading("Share found", 12, SHARE),
        Heading("Note", 40),
    ]
    rows = [
        (
            *(c.number, c.name, c.size, c.share, c.stability, c.filled_share, c.medoid),
            "\n".join(f"{trait.label} ({trait.detail})" for trait in c.traits),
            *((c.rule.words, c.rule.precision, c.rule.coverage) if c.rule else (None,) * 3),
            c.comment,
        )
        for c in summary.clusters
    ]
    sheet = writer.sheet(name, headings, rows, wrap=True)
    for i, card in enumerate(summary.clusters):
        swatch = {"bg_color": colour(i), "font_color": "white", "bold": True, "align": "center"}
        writer.cell(sheet, i + 1, 0, card.number, valign="top", **swatch)
    remarks = [
        *summary.finding,
        *summary.cautions,
        summary.made_by,
        summary.weighting,
        "On the Rows sheet, shaded cells in italics were missing and have been filled in.",
        *document.get(stages.adjustment).notes,
        *document.get(stages.filling).notes,
    ]
    table = document.get(stages.table)
    if cut := [c.name for c in table.columns if max(map(len, c.levels), default=0) > MAX_TEXT]:
        remarks.append(
            f"Text was cut at Excel's limit of {MAX_TEXT:,} characters in {text.listing(cut)}. "
            "The CSV of the rows has all of it."
        )
    for i, remark in enumerate(filter(None, remarks), summary.k + 2):
        writer.cell(sheet, i, 1, remark)
