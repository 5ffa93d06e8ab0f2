"""Pictures the size of a line of text, as HTML, which is lighter than a Plotly chart for each."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from itertools import cycle

import numpy as np

from rfviz.assess.description.columns import level_totals, shares_of
from rfviz.core.statistics import level_counts
from rfviz.present.figures import style
from rfviz.present.figures.distributions import wants_log
from rfviz.table.questions.question import Picture
from rfviz.table.reported import Reported

N_BINS = 24
MOST_LEVELS = 4  # of a category, so that their names can be read
OUTERMOST = 0.01  # of a side's rows go into the end bin, or they would squeeze the picture


def share_bars(selector: str, shares: np.ndarray) -> str:
    """Return a style that underlines each cluster's element, as far as its share goes."""
    rules = (
        f"{selector.format(i)} {{ --fill: {style.colour(i)}; --share: {share / shares.max():.1%} }}"
        for i, share in enumerate(shares)
    )
    return f"<style>{''.join(rules)}</style>"


def legend(lines: Iterable[str], fills: Sequence[str] = style.PALETTE) -> str:
    keyed = (
        f'<span class="key" style="background:{fill}"></span>{escape(line)}'
        for line, fill in zip(lines, cycle(fills))
    )
    return f'<div class="small">{"<br>".join(keyed)}</div>'


def mirrored(
    column: Reported, sides: np.ndarray, fills: tuple[str, str], row: int | None = None
) -> str:
    """Draw side 0's distribution upwards and side 1's downwards, and mark the value of a `row`."""
    marked = np.arange(len(sides)) == row
    groups = np.where(marked, 2, sides)[sides >= 0]
    column = column.of(sides >= 0)
    is_named = column.variable.is_nominal  # each bar, and not just the ends
    if column.has_levels:
        # Each side counts equally, or a small one's own level would go among the others.
        weights = 1 if column.weights is None else column.weights
        levelled = replace(column, weights=weights / np.bincount(groups)[groups])
        ticks, _, totals = level_totals(
            levelled, groups, 3, MOST_LEVELS if is_named else len(groups)
        )
        is_named = len(ticks) <= MOST_LEVELS
        ticks = ticks if is_named else [ticks[0], ticks[-1]]
        shares = np.nan_to_num(shares_of(totals, 1))
        heights = shares / max(shares[:2].max(initial=0), 1e-9)
    else:
        ticks, totals = _histogram(column, groups)
        heights = totals / np.maximum(totals.max(axis=1, keepdims=True), 1e-9)
    bins = "".join(
        f'<span class="{"marked" * bool(mark)}">{_bar(up, fills[0])}{_bar(down, fills[1])}</span>'
        for up, down, mark in heights.T
    )
    axis = "".join(f"<span>{escape(tick)}</span>" for tick in ticks)
    kind = "levels" if is_named else "ends"
    return f'<div><div class="bins">{bins}</div><div class="ticks {kind}">{axis}</div></div>'


def _bar(height: float, fill: str) -> str:
    least = "1px" if height else "0px"
    return f'<i style="height:max({height / 2:.0%},{least});background:{fill}"></i>'


def _histogram(column: Reported, groups: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the words for the two ends, and each group's weight in each bin."""
    known = column.observed.values
    of_each = [known[groups[~column.missing] == i] for i in np.unique(groups[~column.missing])]
    ends = [np.quantile(x, [OUTERMOST, 1 - OUTERMOST], method="nearest") for x in of_each]
    low, high = np.min(ends), np.max(ends)
    is_log = wants_log(column)
    scale = np.log if is_log else np.arctan if np.isinf(high - low) else np.asarray
    span = scale(high) - scale(low)
    width = span / N_BINS or 1
    # A bin holds a whole number of possible values, or some would have more than others.
    step = 0 if is_log or column.variable.decimals is None else 10.0**-column.variable.decimals
    width = np.ceil(width / step) * step if step else width
    n_bins = min(int((span + step / 2) / width) + 1, N_BINS + 1)
    bins = np.floor((scale(column.values) - scale(low) + step / 2) / width).clip(0, n_bins - 1)
    show = column.variable.show
    ticks = [
        sign * bool(is_beyond and not column.variable.censored_text(end)) + show(end)
        for sign, end, is_beyond in (("≤", low, low > known.min()), ("≥", high, high < known.max()))
    ]
    ticks[1:1] = ["log scale"] * is_log
    return ticks, level_counts(groups, bins, 3, n_bins, column.weights)


def of_question(picture: Picture) -> str:
    """Draw a question's bars, or else its cells."""
    words = "".join(f"<span>{escape(word)}</span>" for word in picture.words)
    drawn = f'<div class="cells">{words}</div>'
    if picture.heights:
        top = max(picture.heights) / 2  # a bar of `mirrored` has half of the room
        bins = "".join(f"<span>{_bar(h / top, style.MAIN)}</span>" for h in picture.heights)
        kind = "levels" if len(picture.words) == len(picture.heights) else "ends"
        drawn = f'<div class="bins whole">{bins}</div><div class="ticks {kind}">{words}</div>'
    return f'<div class="small question">{escape(picture.title)}{drawn}</div>'
