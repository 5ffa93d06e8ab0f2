"""The proximities of the rows, ordered so that blocks show."""

from collections.abc import Iterable, Sequence

import numpy as np
import plotly.graph_objects as go

from rfviz.core.forest.proximity import dissimilarity
from rfviz.core.maps.heatmap import Heatmap
from rfviz.core.params import Dissimilarity
from rfviz.present.figures import style


def heatmap(
    result: Heatmap,
    row_names: np.ndarray | None,
    names: Sequence[str],
    kind: Dissimilarity | None = None,
) -> go.Figure:
    """Draw the proximity matrix or, given a `kind`, that dissimilarity, edged with the clusters."""
    n_rows = len(result.rows)
    # Most proximities are small, so the scale ends where nearly all of them do.
    ends = np.array([0, max(np.quantile(result.proximity[np.triu_indices(n_rows, 1)], 0.98), 0.01)])
    title = "Dissimilarity" if kind else "Proximity"
    scale = style.BLUES
    if kind:
        ends = dissimilarity(ends, kind)[::-1]
        scale = [(1 - position, colour) for position, colour in reversed(scale)]
    ticks = [f"{value:.2f}" for value in (ends[0], ends.mean(), ends[1])]
    if ends[0] > 0 if kind else ends[1] < 1:
        ticks[0 if kind else -1] += " or less" if kind else " or more"
    labels = _distinct(range(n_rows) if row_names is None else row_names[result.rows])
    pair = "" if row_names is None else "%{y} and %{x}<br>"
    matrix = go.Heatmap(
        z=dissimilarity(result.proximity, kind) if kind else result.proximity,
        x=labels,
        y=labels,
        zmin=ends[0],
        zmax=ends[1],
        colorscale=scale,
        colorbar={
            "title": {"text": title, "side": "top"},
            "orientation": "h",  # beside the cells, it would leave a phone little room
            "thickness": 10,
            "len": 210,
            "lenmode": "pixels",
            "x": 0.03,
            "xanchor": "left",
            "y": 1,
            "yanchor": "bottom",
            "ticktext": ticks,
            "tickvals": [ends[0], ends.mean(), ends[1]],
        },
        hovertemplate=pair + title + " %{z:.3f}<extra></extra>",
    )
    colours = style.colours(len(names))
    strip = {**style.discrete_scale(colours), "showscale": False, "hoverinfo": "skip"}
    traces = [
        matrix,
        go.Heatmap(z=result.labels[None, :], x=labels, yaxis="y2", **strip),
        go.Heatmap(z=result.labels[:, None], y=labels, xaxis="x2", **strip),
        *style.legend_keys(style.plain_all(names, 44), colours, 11),
    ]
    rows = {"type": "category", "visible": False}
    return style.figure(
        traces,
        500,
        xaxis={**rows, "domain": [0.03, 1], "range": [-0.5, n_rows - 0.5]},
        yaxis={**rows, "domain": [0, 0.965], "range": [n_rows - 0.5, -0.5]},
        xaxis2={**style.FIXED_AXIS, "domain": [0, 0.022]},
        yaxis2={**style.FIXED_AXIS, "domain": [0.973, 1]},
        legend={"itemclick": False, "itemdoubleclick": False},
    )


def _distinct(names: Iterable[object]) -> list[str]:
    """Number the repeats of a name, which a category axis would draw on top of each other."""
    seen: dict[str, int] = {}
    result = []
    for name in style.plain_all(names, 40):
        seen[name] = seen.get(name, 0) + 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
