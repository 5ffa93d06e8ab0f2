"""The proximities of the rows, ordered so that blocks show."""

from collections.abc import Sequence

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
    """Of the proximity, or of the dissimilarity of that `kind`."""
    n_rows = len(result.rows)
    # Most proximities are small, so the scale ends where nearly all of them do.
    ends = np.array([0, max(np.quantile(result.proximity[np.triu_indices(n_rows, 1)], 0.98), 0.01)])
    cells, title, scale = result.proximity, "Proximity", style.BLUES
    if kind:
        cells, title = dissimilarity(cells, kind), "Dissimilarity"
        ends = dissimilarity(ends, kind)[::-1]
        scale = [(1 - position, colour) for position, colour in reversed(scale)]
    ticks = [f"{value:.2f}" for value in (ends[0], ends.mean(), ends[1])]
    if ends[0] > 0 if kind else ends[1] < 1:
        ticks[0 if kind else -1] += " or less" if kind else " or more"
    labels = (
        [str(i) for i in range(n_rows)] if row_names is None else _distinct(row_names[result.rows])
    )
    traces = [
        go.Heatmap(
            z=cells,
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
            hovertemplate=("" if row_names is None else "%{y} and %{x}<br>")
            + title
            + " %{z:.3f}<extra></extra>",
        )
    ]
    strip = {**style.steps(len(names), "z"), "hoverinfo": "skip"}
    traces.append(go.Heatmap(z=result.labels[None, :], x=labels, yaxis="y2", **strip))
    traces.append(go.Heatmap(z=result.labels[:, None], y=labels, xaxis="x2", **strip))
    traces += [
        go.Scatter(
            x=[None],
            y=[None],
            name=style.plain(name, 44),
            mode="markers",
            marker={"color": style.colour(i), "symbol": "square", "size": 11},
        )
        for i, name in enumerate(names)
    ]
    rows = {"type": "category", "visible": False}
    return style.figure(
        traces,
        500,
        xaxis={**rows, "domain": [0.03, 1], "range": [-0.5, n_rows - 0.5]},
        yaxis={**rows, "domain": [0, 0.965], "range": [n_rows - 0.5, -0.5]},
        xaxis2={"domain": [0, 0.022], "visible": False, "fixedrange": True},
        yaxis2={"domain": [0.973, 1], "visible": False, "fixedrange": True},
        legend={"itemclick": False, "itemdoubleclick": False},
    )


def _distinct(names: np.ndarray) -> list[str]:
    """A category axis would draw two rows of one name on top of each other."""
    seen: dict[str, int] = {}
    result = []
    for name in style.plain_all(names, 40):
        seen[name] = seen.get(name, 0) + 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
