"""The samples by their markers, under strips for the clusters and the described columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz.assess.description.markers import Markers
from rfviz.present.figures import style
from rfviz.table.labels import Labels
from rfviz.table.reported import Reported

MOST_STRIPS, MOST_LEVELS = 4, 6
_ROW_HEIGHT = 13
_SCORES = [(0, "#2166AC"), (0.5, "#F7F7F7"), (1, "#B35806")]
# Unlike the clusters' colours, so that no level is taken for a cluster.
_LEVELS = (
    "#332288",
    "#DDCC77",
    "#882255",
    "#88CCEE",
    "#117733",
    "#BBBBBB",
    "#661100",
    "#EE99AA",
    "#000000",
    "#99DDCC",
    "#AA7744",
    "#6699CC",
)


def marker_heatmap(
    markers: Markers,
    labels: np.ndarray,
    names: Sequence[str],
    label: Labels,
    described: Sequence[Reported],
    row_names: np.ndarray | None,
) -> go.Figure:
    rows, strips = (
        markers.rows,
        [c for c in described if len(c.variable.levels) <= MOST_LEVELS][:MOST_STRIPS],
    )
    hover = (
        {"hoverinfo": "y+z"}
        if row_names is None
        else {
            "hoverinfo": "y+z+text",
            "text": [style.plain_all(row_names[rows], 30)] * len(markers.drawn),
        }
    )
    colorbar = {
        "title": {"text": "Lower to higher", "side": "right"},
        "thickness": 12,
        "len": 0.25,
        "y": 0,
        "yanchor": "bottom",
        "showticklabels": False,
    }
    traces = [
        go.Heatmap(
            z=markers.scores.round(1),
            y0=len(strips) + 1.5,
            dy=1,
            zmin=-2.2,
            zmax=2.2,
            colorscale=_SCORES,
            colorbar=colorbar,
            **hover,
        )
    ]

    def strip(
        line: int,
        values: np.ndarray,
        colours: Sequence[str],
        titles: Sequence[str],
        blended: bool = False,
    ) -> None:
        steps = [((i + end) / len(colours), c) for i, c in enumerate(colours) for end in (0, 1)]
        scale = (
            {"colorscale": list(enumerate(colours))}
            if blended
            else {"colorscale": steps, "zmin": -0.5, "zmax": len(colours) - 0.5}
        )
        traces.append(
            go.Heatmap(
                z=values[None, :],
                y=[line - 0.45, line + 0.45],
                showscale=False,
                hoverinfo="skip",
                **scale,
            )
        )
        traces.extend(
            go.Scatter(
                x=[None],
                y=[None],
                name=style.plain(title, 30),
                mode="markers",
                marker={"color": colour, "symbol": "square", "size": 10},
            )
            for title, colour in zip(titles, colours, strict=True)
        )

    strip(0, labels[rows], [style.colour(i) for i in range(len(names))], names)
    n_used = 0
    for line, column in enumerate(strips, 1):
        variable, values = column.variable, column.values[rows]
        if variable.levels:
            colours = [_LEVELS[(n_used + i) % len(_LEVELS)] for i in range(len(variable.levels))]
            n_used += len(colours)
            strip(line, values, colours, [f"{variable.bare_name}: {x}" for x in variable.levels])
        else:
            ends = [f"{variable.bare_name}: {end}" for end in ("lowest", "highest")]
            strip(
                line,
                pd.Series(values).rank().to_numpy(),
                ["#E6E6E6", "#333333"],
                ends,
                blended=True,
            )
    titles = [
        "Cluster",
        *(column.variable.bare_name for column in strips),
        *label.of(markers.drawn),
    ]
    places = [*range(len(strips) + 1), *(np.arange(len(markers.drawn)) + len(strips) + 1.5)]
    yaxis = {
        **style.named_axis(titles, 24),
        "tickvals": places,
        "range": [places[-1] + 0.5, -0.5],
        "tickfont_size": 10,
    }
    legend = {
        "orientation": "v",
        "x": 1.01,
        "y": 1,
        "yref": "paper",
        "yanchor": "top",
        "itemclick": False,
        "font_size": 11,
    }
    xaxis = {"visible": False, "range": [-0.5, len(rows) - 0.5]}
    return style.figure(
        traces, max(60 + _ROW_HEIGHT * len(titles), 420), xaxis=xaxis, yaxis=yaxis, legend=legend
    )
