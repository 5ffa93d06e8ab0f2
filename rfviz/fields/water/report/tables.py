"""The tables of a study of sites, as data and in words."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.fields.water.monitoring.background import Baseline
from rfviz.fields.water.monitoring.limits import CONFIDENCE, Limits
from rfviz.fields.water.monitoring.sites import AFFECTED, CHECK, Sites
from rfviz.fields.water.monitoring.standards import Standards
from rfviz.fields.water.report.study import Study
from rfviz.table.censoring import breaches
from rfviz.table.table import ABOVE, BELOW, Column

_EXCEEDANCES = ["site", "analyte", "date", "value", "limit", "which_limit", "unit", "remark"]


def result_text(value: float, censored: int = 0, thousands: str = ",") -> str:
    """Return a result or a limit for reading, with the sign of a censored one."""
    if np.isnan(value):
        return {BELOW: "ND", ABOVE: ">LOQ"}.get(censored, "")
    return {BELOW: "<", ABOVE: ">"}.get(censored, "") + text.number(value, thousands)


def _range_text(low: float, high: str) -> str:
    return high if np.isnan(low) else f"{text.number(low)} to {high}"


def limit_text(baseline: Baseline) -> str:
    """Return what results are compared with: the limits, or else the highest result in brackets."""
    data = baseline.data
    if not len(data):
        return "none"
    is_limit = baseline.limits.is_reporting_limit if baseline.has_limit else data.below[-1]
    highest = baseline.limits.utl if baseline.has_limit else data.values[-1]
    words = _range_text(baseline.bounds[1], result_text(highest, BELOW * is_limit))
    return words if baseline.has_limit else f"[{words}]"


def method_text(limits: Limits) -> str:
    """Name the method, with its confidence if that falls short."""
    is_lower = round(limits.confidence, 2) < CONFIDENCE
    return f"{limits.method} ({limits.confidence:.0%} confidence)" if is_lower else limits.method


def standard_text(standards: Standards, name: str) -> str:
    highest, lowest = standards.of(name)
    if np.isnan(highest):
        return "" if np.isnan(lowest) else f"at least {text.number(lowest)}"
    return _range_text(lowest, text.number(highest))


def _percentile_text(baseline: Baseline, share: float) -> str:
    value, is_limit = baseline.data.percentile(share) if len(baseline.data) else (np.nan, False)
    return result_text(value, BELOW * is_limit, thousands="")


def background(study: Study) -> pd.DataFrame:
    n_sites = (~np.isnan(study.sites.background.medians)).sum(axis=0)
    return pd.DataFrame(map(partial(_statistics, study), study.sites.background.baselines, n_sites))


def _statistics(study: Study, baseline: Baseline, n_sites: int) -> dict[str, object]:
    data = baseline.data
    enough = 2 * len(data.detected) >= len(data) > 1  # with fewer, a mean is mostly guesswork
    mean, sd = data.mean_and_sd() if enough else (np.nan, np.nan)
    return {
        "analyte": baseline.column.name,
        "unit": baseline.column.unit,
        "n": len(data),
        "detected": len(data.detected),
        "method": method_text(baseline.limits),
        "utl": baseline.limits.utl,
        "upl": baseline.limits.upl,
        "confidence": round(baseline.limits.confidence, 3),
        "lower_limit": baseline.lower,
        "sites": n_sites,
        "mean": mean,
        "sd": sd,
        "median": _percentile_text(baseline, 0.5),
        "p95": _percentile_text(baseline, 0.95),
        "highest": baseline.highest,
        "standard": study.sites.standards.of(baseline.column.name)[0],
        "outside_standard": baseline.n_outside(study.sites.standards),
        "set_aside": len(baseline.obsolete) + len(baseline.outliers),
        "provisional": study.is_provisional,
    }


def exceedances(study: Study) -> pd.DataFrame:
    """Return a row for each result of the round, and each limit that it is beyond."""
    sites = study.sites
    samples = sites.samples
    parts = []
    for column in samples.columns:
        remarks = np.where(sites.doubted.get(column.name, ~study.is_new), "units in doubt", "")
        for which, limit, beyond in _limits(sites, column):
            if len(rows := np.flatnonzero(beyond & study.is_new)):
                names = samples.site_names[samples.sites[rows]]
                result = (names, column.name, samples.dates(rows), column.values[rows])
                remark = np.where(column.censored[rows] == ABOVE, "at least this", remarks[rows])
                cells = (*result, limit, which, column.unit, remark)
                parts.append(pd.DataFrame(dict(zip(_EXCEEDANCES, cells, strict=True)), rows))
    return (
        pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame(columns=_EXCEEDANCES)
    )


def _limits(sites: Sites, column: Column) -> Iterator[tuple[str, float, np.ndarray]]:
    """Yield the name and value of each limit of a column, and which results are beyond it."""
    highest, lowest = sites.standards.of(column.name)
    yield "standard", highest, breaches(column, slice(None), highest)
    yield "lower standard", lowest, breaches(column, slice(None), np.nan, lowest)
    if baseline := sites.background.by_name.get(column.name):
        kind = "provisional background" if sites.background.choice.is_proposed else "background"
        ends = ("UTL", "lower limit") if baseline.has_limit else ("highest result", "lowest result")
        upper, lower = baseline.bounds
        outside = baseline.outside(column)
        under = column.values < lower
        yield f"{kind} {ends[0]}", upper if upper > -np.inf else np.nan, outside & ~under
        yield f"{kind} {ends[1]}", lower, outside & under


def background_in_words(study: Study) -> pd.DataFrame:
    lines = []
    for baseline in study.baselines.values():
        n = len(baseline.data)
        limits = baseline.limits
        is_censored = limits.model and baseline.data.below.any()
        n_outside = baseline.n_outside(study.sites.standards)
        outside = f" ({n_outside} outside)" if n_outside else ""
        lines.append(
            {
                "Analyte": study.title(baseline.column),
                "Results": n,
                "Detected": text.percent(len(baseline.data.detected) / n) if n else "",
                "Median": _percentile_text(baseline, 0.5),
                "Highest": result_text(baseline.highest),
                "UTL": limit_text(baseline) if baseline.has_limit else "",
                "UPL": result_text(limits.upl, BELOW * limits.upl_is_reporting_limit),
                "Standard": standard_text(study.sites.standards, baseline.column.name) + outside,
                "Confidence": f"{limits.confidence:.0%}" if baseline.has_limit else "",
                "Method": f"{limits.model}, censored" if is_censored else limits.method,
            }
        )
    table = pd.DataFrame(lines)
    return table if table["Standard"].any() else table.drop(columns="Standard")


def reasons(study: Study, most_named: int) -> pd.DataFrame:
    """Return each status and reason, with the sites that have it."""
    groups = study.sites.table.groupby(["status", "reason"], sort=False)
    lines = [(*key, len(rows), study.listing(rows.index, most_named)) for key, rows in groups]
    return pd.DataFrame(lines, columns=["Status", "Why", study.noun.many.capitalize(), "Which"])


def urgent(study: Study) -> pd.DataFrame:
    """Return the sites that are affected or to be checked, with what stands out at each."""
    table = study.sites.table
    lines = []
    for i, site in table[table["status"].isin([AFFECTED, CHECK])].iterrows():
        first, *more = [study.sites.label(c.name) for c in study.most_telling(i)] or [""]
        telling = f"{first} and {len(more):,} more" if more else first
        lines.append((study.names[i], site["status"], telling, site["over_standard"]))
    titles = [study.noun.one.capitalize(), "Status", "Stands out", "Outside a standard"]
    frame = pd.DataFrame(lines, columns=titles)
    return frame.loc[:, frame.astype(bool).any()]


def trends_in_words(study: Study) -> pd.DataFrame:
    """Return the trends that were found, the rising ones first."""
    table = study.sites.trends.rename_axis("position")
    table = table[table["trend"].isin(["rising", "falling"])]
    table = table.sort_values(["trend", "position"], ascending=[False, True], kind="stable")
    slopes = [
        f"{'+' * (slope > 0)}{text.rounded(slope)} {unit}" if abs(slope) > 1e-12 else "not known"
        for slope, unit in zip(table["slope"], table["unit"], strict=True)
    ]
    return pd.DataFrame(
        {
            study.noun.one.capitalize(): study.names[table.index],
            "Analyte": table["analyte"].map(study.sites.label),
            "Trend": table["trend"],
            "Change a year": slopes,
            "Dates": table["n"],
            "p": ["<0.001" if p < 0.001 else f"{p:.3f}" for p in table["p"]],
        }
    )


def doubtful_analyses(study: Study) -> pd.DataFrame:
    assert study.water_types and study.typed_samples is not None
    titles = [study.noun.one.capitalize(), "Sampled", "Type", "Charge balance (%)"]
    table = study.typed_samples[["site", "date", "type", "charge_balance"]].set_axis(titles, axis=1)
    return table.loc[study.water_types.doubtful.index, [t for t in titles if table[t].any()]]
