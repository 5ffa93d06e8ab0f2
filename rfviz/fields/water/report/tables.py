"""The tables of a study of sites, as data and in words."""

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.fields.water.monitoring.background import Baseline
from rfviz.fields.water.monitoring.standards import Standards
from rfviz.fields.water.report.study import Study
from rfviz.table.table import ABOVE, BELOW


def result_text(value: float, censored: int = 0) -> str:
    """Return a result or a limit for reading, with the sign of a censored one."""
    if np.isnan(value):
        return {BELOW: "ND", ABOVE: ">LOQ"}.get(censored, "")
    return {BELOW: "<", ABOVE: ">"}.get(censored, "") + text.number(value)


def _range_text(low: float, high: str) -> str:
    return high if np.isnan(low) else f"{text.number(low)} to {high}"


def limit_text(baseline: Baseline) -> str:
    """Return what results are compared with: the limits, or else the highest result in brackets."""
    limits, data = baseline.limits, baseline.data
    if baseline.has_limit:
        return _range_text(
            baseline.lower, result_text(limits.utl, BELOW * limits.is_reporting_limit)
        )
    if not len(data):
        return "none"
    return (
        f"[{_range_text(baseline.bounds[1], result_text(data.values[-1], BELOW * data.below[-1]))}]"
    )


def standard_text(standards: Standards, name: str) -> str:
    highest, lowest = standards.of(name)
    if np.isnan(highest):
        return "" if np.isnan(lowest) else f"at least {text.number(lowest)}"
    return _range_text(lowest, text.number(highest))


def _percentile_text(baseline: Baseline, share: float) -> str:
    value, is_limit = baseline.data.percentile(share) if len(baseline.data) else (np.nan, False)
    return result_text(value, BELOW * is_limit).replace(",", "")


def background(study: Study) -> pd.DataFrame:
    found = study.sites.background
    counted = zip(found.baselines, (~np.isnan(found.medians)).sum(axis=0), strict=True)
    return pd.DataFrame(_statistics(study, baseline, n_sites) for baseline, n_sites in counted)


def _statistics(study: Study, baseline: Baseline, n_sites: int) -> dict[str, object]:
    column, data, found = baseline.column, baseline.data, baseline.limits
    enough = 2 * len(data.detected) >= len(data) > 1  # with fewer, a mean is mostly guesswork
    mean, sd = data.mean_and_sd() if enough else (np.nan, np.nan)
    return {
        "analyte": column.name,
        "unit": column.unit,
        "n": len(data),
        "detected": len(data.detected),
        "method": found.in_words,
        "utl": found.utl,
        "upl": found.upl,
        "confidence": round(found.confidence, 3),
        "lower_limit": baseline.lower,
        "sites": n_sites,
        "mean": mean,
        "sd": sd,
        "median": _percentile_text(baseline, 0.5),
        "p95": _percentile_text(baseline, 0.95),
        "highest": baseline.highest,
        "standard": study.sites.standards.of(column.name)[0],
        "outside_standard": baseline.n_outside(study.sites.standards),
        "set_aside": len(baseline.obsolete) + len(baseline.wild),
        "provisional": study.is_provisional,
    }


def background_in_words(study: Study) -> pd.DataFrame:
    lines = []
    for baseline in study.baselines.values():
        n, found = len(baseline.data), baseline.limits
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
                "UPL": result_text(found.upl, BELOW * found.upl_is_reporting_limit),
                "Standard": standard_text(study.sites.standards, baseline.column.name) + outside,
                "Confidence": f"{found.confidence:.0%}" if baseline.has_limit else "",
                "Method": found.method.replace("maximum likelihood", "censored"),
            }
        )
    table = pd.DataFrame(lines)
    return table if table["Standard"].any() else table.drop(columns="Standard")


def reasons(study: Study, most_named: int) -> pd.DataFrame:
    """Return each status and reason, with the sites that have it."""
    groups = study.sites.table.groupby(["status", "reason"], sort=False)
    lines = [(*key, len(own), study.listing(own.index, most_named)) for key, own in groups]
    return pd.DataFrame(lines, columns=["Status", "Why", study.noun.many.capitalize(), "Which"])


def free_product(study: Study) -> pd.DataFrame:
    words = study.sites.table.get("free_product", pd.Series(dtype=str, index=pd.RangeIndex(0)))
    own = words[words != ""]
    return pd.DataFrame({study.noun.one.capitalize(): study.names[own.index], "Thickness": own})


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
    found, table = study.water_types, study.typed_samples
    assert found and table is not None
    titles = {
        "site": study.noun.one.capitalize(),
        "date": "Sampled",
        "type": "Type",
        "charge_balance": "Charge balance (%)",
    }
    filled = [name for name in titles if table[name].any()]
    return table.loc[found.doubtful.index, filled].rename(columns=titles)
