"""Survival by cluster."""

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.description.survival import Curves
from rfviz.core.statistics import LEVEL
from rfviz.present.wording import p_value
from rfviz.table.labels import Labels


def finding(curves: Curves) -> str:
    if np.isnan(p := curves.log_rank_p):
        return "There are too few events to compare the clusters' survival."
    what = (
        "Survival differs between the clusters"
        if p < LEVEL
        else "The differences in survival could be chance"
    )
    return f"{what} (log-rank {p_value(p)})."


def about(curves: Curves, label: Labels, weight: str | None) -> str:
    of = curves.of
    n_lacking = int(np.isnan(of.times).sum())
    lacking = f" Left out: {text.count(n_lacking, 'row')} without a time or a status."
    once = " Of one individual's rows, only the first counts." * bool(of.repeats.any())
    return (
        f"The event is {label(of.pair.event)} = {' or '.join(of.marks)}; the other rows are "
        f"censored.{lacking * bool(n_lacking)}{once}{' Not weighted.' * bool(weight)}"
    )


def medians(curves: Curves, names: list[str]) -> pd.DataFrame:
    table = curves.table

    def shown(column: str) -> list[str]:
        return ["not reached" if np.isnan(x) else text.number(x) for x in table[column]]

    intervals = [f"{low} to {high}" for low, high in zip(shown("low"), shown("high"), strict=True)]
    figures = {"Followed": table["n"].tolist(), "Events": table["events"].tolist()}
    intervals = [interval.replace("not reached to not reached", "") for interval in intervals]
    return pd.DataFrame({**figures, "Median": shown("median"), "95% interval": intervals}, names)
