"""The PowerPoint deck. Each slide's title is its finding."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
from pptx import Presentation
from pptx.util import Inches

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions
from rfviz.assess.description.columns import Outcome
from rfviz.assess.typing.questions import Binned, can_be_asked
from rfviz.assess.typing.tool import TYPED_ROWS, telling_question
from rfviz.core.scaling import sample_by_cluster
from rfviz.fields.water.figures.sites import STATUS_LOOKS
from rfviz.fields.water.report import Study, caveats, findings
from rfviz.present import contents, slides
from rfviz.present.figures.style import colour
from rfviz.present.figures.typing import outline
from rfviz.present.slides import Run, bars, new_slide, paragraphs
from rfviz.present.summary import Card, Summary
from rfviz.present.typing import preparation

MAX_OUTCOME_SLIDES = 3
MAX_SIDE_BY_SIDE, N_COMPARED = 12, 9  # clusters, and figures
_STANDS_OUT = 0.3  # an effect
_PLAIN, _HIGHER, _LOWER = "#F6F8FA", "#FBE0C0", "#D2E4F4"


def deck_pptx(analysis: Analysis) -> bytes:
    summary, sections = contents.shareable(analysis), analysis.settings.report.sections
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(slides.WIDTH), Inches(7.5)
    deck.core_properties.title = slides.clean(contents.title(analysis))[:250]
    for field in ("author", "last_modified_by", "comments"):  # the library's template fills these
        setattr(deck.core_properties, field, "")
    if analysis.is_monitoring:
        _sites(deck, Study(analysis, named=analysis.settings.report.single_rows), summary.file)
    _opening(deck, analysis, summary)
    if "overview" in sections and summary.k <= MAX_SIDE_BY_SIDE:
        _side_by_side(deck, analysis, summary)
    for card in summary.clusters if "cards" in sections else ():
        _cluster(deck, analysis, summary, card)
    for outcome in summary.leading_outcomes[:MAX_OUTCOME_SLIDES]:
        _outcome(deck, summary, outcome)
    if "typing" in sections and analysis.get(stages.typing).root.branches:
        _typing(deck, analysis, summary)
    if "methods" in sections:
        _methods(deck, analysis, summary)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _colours(summary: Summary) -> list[str]:
    return [colour(i) for i in range(summary.k)]


def _first_slide(
    deck: Any, options: ReportOptions, finding: str, file: str, sentences: list[str]
) -> Any:
    slide = new_slide(
        deck, options.title or finding, f"{finding} · {file}" if options.title else file
    )
    typed = [("", line) for line in options.summary.splitlines() if line.strip()]
    paragraphs(slide, [*typed, (sentences[0], ""), *(("", sentence) for sentence in sentences[1:])])
    return slide


def _sites(deck: Any, study: Study, file: str) -> None:
    sentences = [*findings.findings(study), *caveats.doubts(study)]
    finding = findings.headline(study).removesuffix(".")
    slide = _first_slide(deck, study.analysis.settings.report, finding, file, sentences)
    counts = {status: n for status in STATUS_LOOKS if (n := study.sites.count(status))}
    colours, title = [STATUS_LOOKS[status][0] for status in counts], study.noun.many.capitalize()
    bars(slide, title, list(counts), {title: list(counts.values())}, colours, "0")


def _opening(deck: Any, analysis: Analysis, summary: Summary) -> None:
    options, who = analysis.settings.report, summary.noun.count(summary.rows_used)
    finding = {
        "groups": f"{who} fall into {summary.k} clusters",
        "continuum": f"{who} can be cut into {summary.k} segments",
        "none": f"No structure was found among {who}",
    }.get(summary.verdict or "", f"{who} in {summary.k} guided clusters")
    sentences = summary.finding + contents.cautions(analysis)
    if analysis.is_monitoring:  # its own first slide has the analyst's title and summary
        options = replace(options, title="", summary="")
        sentences += findings.cluster_check(Study(analysis, named=options.single_rows))
    # The chart gives the sizes, and the last slide says how the clusters were checked.
    checks = (
        summary.size_sentence,
        summary.choice_sentence,
        summary.borders,
        summary.stability_sentence,
    )
    sentences = [sentence for sentence in sentences if sentence not in checks]
    slide = _first_slide(deck, options, finding, summary.file, sentences)
    title = f"Share of the {summary.noun.many}" + (", weighted" if summary.weight else "")
    bars(slide, title, summary.names, {"Share": summary.shares.tolist()}, _colours(summary))


def _side_by_side(deck: Any, analysis: Analysis, summary: Summary) -> None:
    about = (
        "Medians or commonest answers. Orange is higher or more usual than in the others; blue "
        "is lower."
    )
    slide = new_slide(deck, summary.differences.removesuffix("."), f"{about} {summary.weighting}")
    figures = {f"Share of {summary.noun.many}": list(map(text.percent, summary.shares))}
    if summary.amount and summary.amount.shares_of_total:
        figures[f"Share of {summary.amount.label}"] = list(
            map(text.percent, summary.amount.shares_of_total)
        )
    for outcome in summary.leading_outcomes[:2]:
        figures[outcome.label + ("" if outcome.is_rate else ", mean")] = list(
            map(outcome.show, outcome.values)
        )
    rows = [["", *summary.names], *([title, *cells] for title, cells in figures.items())]
    shades = [["#FFFFFF"] * len(row) for row in rows]
    # Each cluster's own leading traits first, so that none is left without its mark.
    shaping, profiles = (
        analysis.get(stages.profiles).shaping[: len(summary.typical)],
        analysis.get(stages.profiles),
    )
    leading = [traits[i].column for i in range(2) for traits in profiles.traits if len(traits) > i]
    chosen = list(dict.fromkeys([*(name for name in leading if name in shaping), *shaping]))
    for position in sorted(map(shaping.index, chosen[: N_COMPARED + 2 - len(figures)])):
        rows.append([summary.typical.index[position], *summary.typical.iloc[position]])
        effects = summary.effects.iloc[position]
        shades.append(
            [
                _PLAIN,
                *np.select(
                    [effects > _STANDS_OUT, effects < -_STANDS_OUT], [_HIGHER, _LOWER], _PLAIN
                ),
            ]
        )
    slides.grid(slide, rows, shades)


def _cluster(deck: Any, analysis: Analysis, summary: Summary, card: Card) -> None:
    i, weighted = card.number - 1, "weighted" if summary.weight else ""
    shares = [f"{text.percent(card.share)} of {summary.noun.many}", summary.brings(i), weighted]
    title = f"{card.name} ({', '.join(filter(None, shares))})"
    facts = [
        summary.noun.count(card.size),
        f"{card.stability_text} when resampled",
        card.medoid and f"most typical: {card.medoid}",
    ]
    slide = new_slide(
        deck,
        title,
        " · ".join(filter(None, [*facts, summary.weight and f"weighted by {summary.weight}"])),
        colour(i),
    )
    lines: list[Run] = [("", card.comment)] if card.comment else []
    lines += [(trait.label, trait.detail) for trait in card.traits]
    lines += summary.outcomes_of(card)
    paragraphs(slide, lines or [("", "Too few, or too little difference, to describe.")])
    if traits := _traits_as_shares(analysis, card):
        own, others = (list(side) for side in zip(*traits.values(), strict=True))
        series = {"This cluster": own, f"Other {summary.noun.many}": others}
        bars(
            slide,
            f"Share of {summary.noun.many} where…",
            list(traits),
            series,
            [colour(i), slides.OTHERS],
        )


def _traits_as_shares(analysis: Analysis, card: Card) -> dict[str, tuple[float, float]]:
    """A yes-or-no form of each, so that traits in different units fit one chart."""
    rows, labels = analysis.get(stages.selection).rows, analysis.get(stages.clustering).labels
    members, tool, result = labels == card.number - 1, analysis.get(stages.typing), {}
    sample = sample_by_cluster(labels, TYPED_ROWS, np.random.default_rng(0))
    for trait in card.traits:
        column, shown = tool.table[trait.column], analysis.column(trait.column)
        if trait.level is not None and shown.variable.is_nominal:
            words, matches = trait.label, shown.values == trait.level
        elif can_be_asked(column) and (
            found := telling_question(Binned.of(column, rows[sample]), members[sample])
        ):
            words, matches = tool.words(*found), found[0].asked_of(column, rows) == found[1]
        else:
            continue
        own, others = (shown.of(side).share(matches[side]) for side in (members, ~members))
        result[words] = own, others
    return result


def _outcome(deck: Any, summary: Summary, outcome: Outcome) -> None:
    low, high = int(np.nanargmin(outcome.values)), int(np.nanargmax(outcome.values))
    what = f"“{outcome.label}”" if outcome.is_rate else f"Mean {outcome.label}"
    title = (
        f"{what} runs from {outcome.show(outcome.values[low])} in cluster {low + 1} to "
        f"{outcome.show(outcome.values[high])} in cluster {high + 1}"
    )
    about = "This column did not shape the clusters, and differs by more than chance explains."
    about += f" Weighted by {summary.weight}." if summary.weight else ""
    about += f" Missing for {summary.noun.count(outcome.n_missing)}." if outcome.n_missing else ""
    slide = new_slide(deck, title, about)
    paragraphs(slide, [(name, outcome.sentence(i)) for i, name in enumerate(summary.names)])
    heading, form = ("Share of the cluster", "0%") if outcome.is_rate else ("Mean", "General")
    values = [
        v if outcome.is_rate else float(outcome.show(v).replace(",", "") or "nan")
        for v in outcome.values
    ]
    bars(slide, heading, summary.names, {heading: values}, _colours(summary), form)


def _typing(deck: Any, analysis: Analysis, summary: Summary) -> None:
    tool, left = analysis.get(stages.typing), 9.3
    slide = new_slide(deck, tool.finding(summary.noun), "Start at the top, and follow the answers.")
    slides.tree(slide, outline(tool, summary.names), left)
    found = [
        f"Cluster {i + 1}: {text.percent(row[i] / row.sum())}"
        for i, row in enumerate(tool.confusion)
        if row.any()
    ]
    notes = [
        ("Placed right", ", ".join(words.replace(" ", "\u00a0") for words in found)),
        ("How to read that", tool.about),
        ("Before using it", preparation(analysis)),
    ]
    paragraphs(slide, notes, slides.WIDTH - left - slides.MARGIN, left)


def _methods(deck: Any, analysis: Analysis, summary: Summary) -> None:
    slide = new_slide(
        deck,
        summary.stability_sentence.removesuffix("."),
        "How the clusters were found. The report has the full methods.",
    )
    methods, forest = (
        contents.methods(analysis, contents.withheld(analysis)),
        analysis.get(stages.forest),
    )
    method = (
        f"Random forests measured how alike the {summary.noun.many} are in "
        f"{text.count(forest.data.n_columns, 'column')}, and PAM made the clusters. "
        f"{summary.made_by}"
    )
    number = " ".join(
        filter(
            None,
            [
                f"The suggested number was {summary.suggested_k}.",
                summary.choice_sentence if summary.other_ks else "",
            ],
        )
    )
    lines = [
        ("Who", methods["Rows"]),
        (
            "Method",
            " ".join(
                [
                    method,
                    *analysis.get(stages.adjustment).notes,
                    *analysis.get(stages.filling).by_the_imputer,
                ]
            ),
        ),
        ("Are there groups?", f"{summary.verdict_sentence} {methods['Verdict']} {number}"),
        ("Do they hold?", methods["Stability"]),
    ]
    paragraphs(slide, lines, slides.FULL_WIDTH)
