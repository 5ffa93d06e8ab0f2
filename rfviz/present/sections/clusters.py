"""The clusters one by one: on the map, side by side, and each on a card."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.assess.description.profiles import shares_by_side
from rfviz.assess.stability import DOUBTFUL
from rfviz.assess.typing.questions import Binned, can_be_asked
from rfviz.assess.typing.tool import TYPED_ROWS, telling_question
from rfviz.core.scaling import sample_by_cluster
from rfviz.present.blocks import Bars, Block, Chart, Part, Plot, Shades, Table, Text, quiet
from rfviz.present.document import Document
from rfviz.present.figures import maps
from rfviz.present.figures.style import OTHERS, PLAIN, colour
from rfviz.present.sections.registry import section
from rfviz.present.summary import Card, Summary
from rfviz.present.wording.differences import N_LEADING
from rfviz.present.wording.outcomes import brings, sentence, show
from rfviz.present.wording.typing import condition, record
from rfviz.table.reported import Reported

MAX_SIDE_BY_SIDE = 12  # clusters
N_COMPARED = 11  # figures, on that slide
MAX_OUTCOMES = 2  # on a card
_MOST_DOTS = 1_000
_STANDS_OUT = 0.3  # an effect
_HIGHER = "#FBE0C0"
_LOWER = "#D2E4F4"


@section("map", "report")
def map_of_rows(document: Document) -> Iterator[Part]:
    clustering = document.get(stages.clustering)
    canvas = maps.Canvas.thinned(document.get(stages.main_map), clustering, document.row_names)
    sampled = document.sample_note(canvas.layout.rows)
    how = "The map is drawn by multidimensional scaling (MDS)."
    figure = maps.by_cluster(canvas, document.labels, document.names, 480)
    chart = Chart(maps.with_names(figure, canvas, clustering, document.names, 12))
    title = f"Map of the {document.summary.noun.many}"
    yield Part(title, [chart, quiet(canvas.about, sampled, maps.MEDOIDS, how)])


@section("map", "deck")
def map_slide(document: Document) -> Iterator[Part]:
    layout = document.get(stages.main_map).thinned(document.get(stages.clustering), _MOST_DOTS)
    labels = document.labels[layout.rows]
    dots = {name: layout.coordinates[labels == i, :2] for i, name in enumerate(document.names)}
    noun = document.summary.noun
    about = f"Each dot is one of the {noun.many}, and similar ones lie close together."
    about = f"{about} {document.sample_note(layout.rows)}".rstrip()
    notes = [*document.summary.on("borders", "rival"), "The map is by multidimensional scaling."]
    yield Part(document.summary.sentences["verdict"], [Plot(dots)], about, notes=notes)


@section("overview", "deck")
def side_by_side(document: Document) -> Iterator[Part]:
    summary = document.summary
    if found := document.markers:
        drawn = document.get(stages.labels).of(found.drawn)
        picture = Shades(found.scores, drawn, document.labels[found.rows], summary.names)
        about = f"Each column is one of the {summary.noun.many}, and each row a marker."
        yield Part(summary.differences, [picture], about)
        return
    if summary.k > MAX_SIDE_BY_SIDE:
        return
    figures = {f"Share of {summary.noun.many}": list(map(text.percent, summary.shares))}
    if (amount := summary.amount) and amount.shares_of_total:
        figures[f"Share of {amount.label}"] = list(map(text.percent, amount.shares_of_total))
    for outcome in summary.leading_outcomes[:2]:
        label = outcome.label + ("" if outcome.is_rate else ", mean")
        figures[label] = [show(outcome, value) for value in outcome.values]
    rows = [[title, *cells] for title, cells in figures.items()]
    shades = [["#FFFFFF"] * len(row) for row in rows]
    shaping = document.get(stages.profiles).shaping[: len(summary.typical)]
    telling = dict.fromkeys([*shaping[:N_LEADING], *telling_columns(document)])
    chosen = [name for name in telling if name in shaping]
    for position in sorted(map(shaping.index, chosen[: N_COMPARED - len(figures)])):
        cells = summary.typical.iloc[position]
        row, sign = [summary.typical.index[position], *cells], 1
        column = document.column(shaping[position])
        if cells.nunique() == 1 and not (column.variable.is_nominal or column.variable.bounds):
            row, sign = _beyond_the_median(column, document.labels)
        rows.append(row)
        effects = sign * summary.effects.iloc[position]
        sides = [effects > _STANDS_OUT, effects < -_STANDS_OUT]
        shades.append([PLAIN, *np.select(sides, [_HIGHER, _LOWER], PLAIN)])
    frame = pd.DataFrame(rows, columns=["", *summary.names])
    about = f"Medians or shares. Orange is above the rest; blue below. {summary.weighting}"
    yield Part(summary.differences, [Table(frame, clusters="columns", shades=shades)], about)


def _beyond_the_median(column: Reported, labels: np.ndarray) -> tuple[list[str], int]:
    """Return a row of the shares on the fuller side of a median that all share, and that side."""
    middle = column.median
    sign = 1 if (column.values > middle).sum() >= (column.values < middle).sum() else -1
    hits = sign * column.values > sign * middle
    shares = (shares_by_side(column, labels == i, hits)[0] for i in range(labels.max() + 1))
    side = f"{'above' if sign > 0 else 'below'} {column.variable.show(middle)}"
    return [f"{column.variable.title}: {side}", *map(text.percent, shares)], sign


def telling_columns(document: Document) -> list[str]:
    """Return the columns in use, each cluster's leading traits first, so that all have a mark."""
    profiles = document.get(stages.profiles)
    leading = [traits[i] for i in range(2) for traits in profiles.traits if len(traits) > i]
    return list(dict.fromkeys([*(trait.variable.name for trait in leading), *profiles.shaping]))


@section("cards", "report")
def cards(document: Document) -> Iterator[Part]:
    yield Part("The clusters", [], look="loose")
    yield from (card_part(document.summary, card) for card in document.summary.clusters)


def card_part(summary: Summary, card: Card) -> Part:
    stability = "" if card.stability is None else card.stability_text
    facts = (card.size_text, stability, card.medoid and f"most central: {card.medoid}")
    rule = [Text(f"{card.rule_text}.", "Rule:", record(card.rule))] if card.rule else []
    blocks = [*_description(summary, card), *rule]
    return Part(card.name, blocks, " · ".join(filter(None, facts)), colour(card.number - 1), "card")


def _description(summary: Summary, card: Card) -> list[Text]:
    traits = [Text(lead=trait.label, aside=trait.detail, look="bullet") for trait in card.traits]
    i = card.number - 1
    outcomes = [Text(f"{sentence(o, i)}.", o.label) for o in summary.outcomes_of(i)[:MAX_OUTCOMES]]
    facts = (traits or [Text("No column sets it apart, or it is too small to tell.")]) + outcomes
    return [Text(card.comment, look="typed"), *facts] if card.comment else facts


@section("cards", "deck")
def card_slides(document: Document) -> Iterator[Part]:
    summary = document.summary
    many = summary.noun.many
    for i, card in enumerate(summary.clusters):
        shares = [
            f"{text.percent(card.share)} of {many}",
            brings(summary.amount, summary.shares, i),
            summary.weight and "weighted",
        ]
        notes = [
            *(f"{text.opening(trait.label)}: {trait.detail}." for trait in card.traits),
            f"It is {card.stability_text} when resampled.",
            card.medoid and f"Most typical: {card.medoid}.",
        ]
        is_weak = card.stability is not None and card.stability < DOUBTFUL
        facts = [summary.noun.count(card.size), "it may not come back in another sample" * is_weak]
        blocks: list[Block] = [x for x in _description(summary, card) if x.look != "bullet"]
        if traits := _traits_as_shares(document, card):
            inside, outside = map(list, zip(*traits.values(), strict=True))
            series = {"This cluster": inside, f"Other {many}": outside}
            blocks += [Bars(f"Share of {many} where…", list(traits), series, [colour(i), OTHERS])]
        title = f"{card.name} ({', '.join(filter(None, shares))})"
        yield Part(title, blocks, " · ".join(filter(None, facts)), colour(i), notes=notes)


def _traits_as_shares(document: Document, card: Card) -> dict[str, tuple[float, float]]:
    """Return a yes-or-no form of each trait, with its share inside the cluster and outside it.

    Traits in different units then fit one chart.
    """
    rows = document.get(stages.selection).rows
    tool = document.get(stages.typing)
    members = document.labels == card.number - 1
    sample = sample_by_cluster(document.labels, TYPED_ROWS, np.random.default_rng(0))
    result = {}
    for trait in card.traits:
        column = tool.table[trait.column]
        shown = document.analysis.column(trait.column)
        if trait.level is not None and shown.variable.is_nominal:
            words = trait.label
            matches = shown.values == trait.level
        elif can_be_asked(column) and (
            asked := telling_question(Binned.of(column, rows[sample]), members[sample])
        ):
            words = condition(tool, *asked)
            matches = asked[0].asked_of(column, rows) == asked[1]
        else:
            continue
        result[words] = shares_by_side(shown, members, matches)
    return result
