"""The sites, the background and the trends, as sentences and tables for any page or document."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.data.table import date_texts, with_unit
from rfviz.errors import InputError
from rfviz.monitoring import limits, next_round, sites, trends
from rfviz.monitoring.background import CAUTIONS, Baseline
from rfviz.monitoring.places import geojson
from rfviz.monitoring.standards import breaches
from rfviz.pipeline import Analysis, stages
from rfviz.report.csv_text import to_csv

STAGES = (
    stages.samples,
    stages.background,
    stages.trends,
    stages.sites,
    stages.places,
    stages.water_types,
)
_SAME_SIDE = 0.95  # of the samples, for a finer cut to be only a subdivision
METHODS = (
    "Limits come from the results and detection limits as reported, never from filled values. The "
    "UTL 95/95 is the level that, with 95% confidence, 95% of background is under; the UPL "
    "95 is the "
    "level that the next background sample is under with 95% probability. The first of a "
    "lognormal, "
    "gamma and normal model that fits the probability plot is used, by maximum likelihood if there "
    f"are non-detects, unless its limit is over {limits.FAR_ABOVE} times the highest value. "
    "If none "
    f"does, if over half are non-detects, or with over {limits.MOST_FOR_A_MODEL} values, the "
    "limit is "
    "one of the values themselves, with the confidence that it really has. Means and "
    "percentiles are "
    "Kaplan–Meier estimates. Trends are Mann–Kendall tests of at least "
    f"{trends.FEWEST_DATES} dates with Theil–Sen slopes, at a false discovery rate of 5%; results "
    "under a series' highest detection limit are ties."
)
STATUS_MEANING = (
    "Affected: the latest firmly placed sample is outside the background clusters, or there "
    "is free "
    "product. Check: not affected by that measure, but outside a standard, over background by more "
    "than chance explains, or on the border. Each analyte counts by its latest result."
)


@dataclass(frozen=True, eq=False)
class Monitoring:
    analysis: Analysis

    @property
    def noun(self) -> text.Noun:
        visits = self.analysis.get(stages.visits)
        return text.Noun(visits.word) if visits.site else self.analysis.get(stages.noun)

    @property
    def headline(self) -> str:
        judged = self.analysis.get(stages.sites)
        n_affected, of_all = judged.count(sites.AFFECTED), self.noun.count(len(judged.table))
        start = f"{n_affected:,} of the {of_all}" if n_affected else f"None of the {of_all}"
        rest = {sites.CHECK: "need{} checking", sites.TOO_LITTLE: "lack{} the data to tell"}
        more = [
            f"{n:,} {words.format('s' if n == 1 else '')}"
            for status, words in rest.items()
            if (n := judged.count(status))
        ]
        return (
            f"{start} {'are' if n_affected > 1 else 'is'} "
            f"affected{'; ' if more else ''}{text.listing(more)}."
        )

    @property
    def findings(self) -> list[str]:
        parts = [
            self.analysis.get(stages.background).in_words,
            self._product,
            self._in_background,
            self._trends,
        ]
        return list(filter(None, parts))

    @property
    def _product(self) -> str:
        table = self.analysis.get(stages.sites).table
        n_sites = int((table["free_product"] != "").sum()) if "free_product" in table else 0
        return f"Free product has been measured in {self.noun.count(n_sites)}." if n_sites else ""

    @property
    def _in_background(self) -> str:
        table, label = self.background, self.analysis.get(stages.labels)
        over = table[table["outside_standard"] > 0]
        shares = (
            (over["outside_standard"] / over["n"])
            .set_axis(over["analyte"])
            .sort_values(ascending=False)
        )
        listed = text.listing(
            f"{label.bare(n)} in {text.percent(share)}" for n, share in shares.items()
        )
        return (
            f"Background itself is outside a standard: {listed} of its samples." if listed else ""
        )

    @property
    def _trends(self) -> str:
        table = self.analysis.get(stages.trends)
        tested = table[table["trend"] != "too few"]
        if tested.empty:
            return ""
        n_rising, n_falling = (
            tested[tested["trend"] == way]["site"].nunique() for way in ("rising", "falling")
        )
        return (
            f"Of the {self.noun.count(tested['site'].nunique())} with enough dates, "
            f"{n_rising or 'none'} ha{'ve' if n_rising > 1 else 's'} a rising trend and "
            f"{n_falling or 'none'} a falling one."
        )

    @cached_property
    def subdivision(self) -> str:
        """Whether three and four clusters keep the line between background and the rest."""
        clustering, background = (
            self.analysis.get(stages.clustering),
            self.analysis.get(stages.background),
        )
        side = np.isin(clustering.fitted_labels, background.clusters)
        if side.all() or len(side) < 20:
            return ""
        ladder = self.analysis.get(stages.ladder)
        shares = {
            k: pd.crosstab(ladder[k].labels, side).max(axis=1).sum() / len(side)
            for k in (2, 3, 4)
            if k != clustering.n_parts
        }
        listed = text.listing(f"{text.percent(share)} with {k}" for k, share in shares.items())
        holds = min(share for k, share in shares.items() if k > 2) >= _SAME_SIDE
        return (
            f"Other numbers of clusters {'only subdivide' if holds else 'move the line between'} "
            f"background and the rest: the samples that stay on their side are {listed}."
        )

    @cached_property
    def background(self) -> pd.DataFrame:
        return pd.DataFrame(map(self._statistics, self.analysis.get(stages.background).baselines))

    def _statistics(self, baseline: Baseline) -> dict[str, object]:
        column, data, found, settings = (
            baseline.column,
            baseline.data,
            baseline.limits,
            self.analysis.settings,
        )
        enough = 2 * len(data.detected) >= len(data) > 1  # with fewer, a mean is mostly guesswork
        mean, sd = data.mean_and_sd() if enough else (np.nan, np.nan)
        highest, lowest = (
            d.get(column.name, np.nan) for d in (settings.thresholds, settings.lower_thresholds)
        )
        outside = breaches(column, self._background_rows, highest, lowest)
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
            "sites": baseline.n_sites,
            "mean": mean,
            "sd": sd,
            "median": _limited(*data.percentile(0.5)) if len(data) else "",
            "p95": _limited(*data.percentile(0.95)) if len(data) else "",
            "highest": data.detected.max() if len(data.detected) else np.nan,
            "standard": highest,
            "outside_standard": int(outside.sum()),
        }

    @cached_property
    def _background_rows(self) -> np.ndarray:
        labels, clusters = (
            self.analysis.get(stages.clustering).labels,
            self.analysis.get(stages.background).clusters,
        )
        return self.analysis.get(stages.selection).rows[np.isin(labels, clusters)]

    @property
    def background_in_words(self) -> pd.DataFrame:
        baselines, label = (
            self.analysis.get(stages.background).baselines,
            self.analysis.get(stages.labels),
        )
        lines = []
        for baseline, row in zip(baselines, self.background.to_dict("records"), strict=True):
            found, lowest = (
                baseline.limits,
                self.analysis.settings.lower_thresholds.get(row["analyte"], np.nan),
            )
            outside = (
                f" ({text.percent(row['outside_standard'] / row['n'])} outside)"
                if row["outside_standard"]
                else ""
            )
            lines.append(
                {
                    "Analyte": with_unit(label(row["analyte"]), row["unit"]),
                    "n": row["n"],
                    "Detected": text.percent(row["detected"] / row["n"]) if row["n"] else "",
                    "Median": row["median"],
                    "Mean": _shown(row["mean"]),
                    "Highest": _shown(row["highest"]),
                    "UTL": _range(baseline.lower, found.utl, found.is_reporting_limit),
                    "UPL": _range(np.nan, found.upl, found.is_reporting_limit),
                    "Standard": _range(lowest, row["standard"], False) + outside,
                    "Method": found.in_words,
                }
            )
        table = pd.DataFrame(lines)
        return table if table["Standard"].any() else table.drop(columns="Standard")

    @property
    def sites_in_words(self) -> pd.DataFrame:
        table, names = self.analysis.get(stages.sites).table, self.analysis.get(stages.names)
        titles = {
            "site": self.noun.one.capitalize(),
            "status": "Status",
            "cluster": "Latest cluster",
            "date": "Sampled",
            "free_product": "Free product",
            "over_standard": "Outside standard",
            "over_background": "Over background",
            "rising": "Rising",
            "falling": "Falling",
        }
        table = table.assign(
            cluster=[names[n - 1] if n else "" for n in table["cluster"].fillna(0)]
        )
        return table[[c for c in titles if c in table and table[c].any()]].rename(columns=titles)

    @property
    def trends_in_words(self) -> pd.DataFrame:
        """Those that were found, rising first."""
        table, label = self.analysis.get(stages.trends), self.analysis.get(stages.labels)
        table = table[table["trend"].isin(["rising", "falling"])].sort_values(
            ["trend", "site"], ascending=[False, True]
        )
        slopes = [
            f"{_shown(s)} {unit}" if s else "mostly non-detects"
            for s, unit in zip(table["slope"], table["unit"], strict=True)
        ]
        return pd.DataFrame(
            {
                self.noun.one.capitalize(): table["site"],
                "Analyte": table["analyte"].map(label.bare),
                "Trend": table["trend"],
                "Change a year": slopes,
                "Dates": table["n"],
                "q": ["<0.001" if q < 0.001 else f"{q:.3f}" for q in table["q"]],
            }
        )

    @property
    def trends_by_analyte(self) -> pd.DataFrame:
        """How many sites go which way, for a report that names none."""
        table = self.analysis.get(stages.trends).query("trend != 'too few'")
        counts = pd.crosstab(
            table["analyte"].map(self.analysis.get(stages.labels).bare), table["trend"]
        )
        counts = counts.reindex(columns=["rising", "falling", "none"], fill_value=0)
        return counts.set_axis(["Rising", "Falling", "No trend"], axis=1).reset_index(
            names="Analyte"
        )

    def _named(self, positions: np.ndarray) -> dict[str, np.ndarray]:
        samples = self.analysis.get(stages.samples)
        dates = date_texts(samples.days[positions], with_time=False).fill_null("")
        return {
            "site": samples.site_names[samples.sites[positions]],
            "date": dates.to_numpy(zero_copy_only=False),
        }

    @property
    def water_types(self) -> pd.DataFrame | None:
        if not (found := self.analysis.get(stages.water_types)):
            return None
        positions = found.table.index.to_numpy()
        numbers = pd.array(self.analysis.get(stages.sites).labels[positions] + 1, dtype="Int64")
        about = pd.DataFrame(self._named(positions) | {"cluster": numbers}, positions)
        return about.replace({"cluster": {0: None}}).join(found.table)

    @property
    def doubtful_analyses(self) -> pd.DataFrame:
        found, table = self.analysis.get(stages.water_types), self.water_types
        assert found and table is not None
        titles = {
            "site": self.noun.one.capitalize(),
            "date": "Sampled",
            "type": "Type",
            "charge_balance": "Charge balance (%)",
        }
        return table.loc[found.doubtful.index, [c for c in titles if table[c].any()]].rename(
            columns=titles
        )

    @property
    def exceedances(self) -> pd.DataFrame:
        samples, settings = self.analysis.get(stages.samples), self.analysis.settings
        names, dates = self._named(np.arange(len(samples.rows))).values()
        standards = settings.thresholds, settings.lower_thresholds
        columns, background = (
            self.analysis.get(stages.table).by_name,
            self.analysis.get(stages.background),
        )
        return next_round.exceedances(columns, samples.rows, names, dates, background, standards)

    @property
    def methods(self) -> str:
        return " ".join(
            [self.analysis.get(stages.background).in_words, METHODS, CAUTIONS, STATUS_MEANING]
        )


def _shown(value: float) -> str:
    return "" if np.isnan(value) else text.number(float(f"{value:.3g}"))


def _limited(value: float, is_limit: bool) -> str:
    return (
        "ND"
        if np.isnan(value)
        else f"{'<' if is_limit else ''}{value:.4g}"
        if abs(value) < 1e4
        else f"{value:.0f}"
    )


def _range(low: float, high: float, is_limit: bool) -> str:
    if is_limit:
        return _limited(high, is_limit)
    return _shown(high) if np.isnan(low) else f"{_shown(low)} to {_shown(high)}"


def applying(analysis: Analysis, has_background: bool = False) -> list[str]:
    """The files of this module that the analysis can give."""
    if not (analysis.is_monitoring or has_background):
        return []
    visits, names = analysis.get(stages.visits), analysis.get(stages.coordinates)
    places = analysis.get(stages.places) if names else None
    wanted = {
        "trends.csv": visits.repeated and visits.date,
        "sites.geojson": places and places.in_degrees,
    }
    return [name for name in FILES if wanted.get(name, True)]


def sites_geojson(analysis: Analysis) -> bytes:
    places = analysis.get(stages.places)
    if not (places and places.in_degrees):
        raise InputError("GeoJSON needs columns of longitude and latitude.")
    return geojson(places, analysis.get(stages.sites).table)


FILES = {
    "sites.csv": lambda analysis: to_csv(analysis.get(stages.sites).table),
    "background.csv": lambda analysis: to_csv(Monitoring(analysis).background),
    "trends.csv": lambda analysis: to_csv(analysis.get(stages.trends)),
    "sites.geojson": sites_geojson,
}


def next_round_in_words(analysis: Analysis) -> list[str]:
    """Of the new rows."""
    moves, sentences = analysis.get(stages.moves), []
    noun = Monitoring(analysis).noun
    if len(moves):
        moved = moves[moves["moved"]]
        listed = text.listing(
            f"{m.site} ({m.cluster_before} to {m.cluster_now})" for m in moved.itertuples()
        )
        sentences.append(
            f"Of the {noun.count(len(moves))} seen before, {len(moved) or 'none'} changed "
            f"cluster{': ' if listed else ''}{listed}."
        )
    if analysis.is_monitoring:
        found = analysis.get(stages.new_exceedances)
        over = found[found["over_background"].astype(bool)]
        sentences.append(
            f"Over background: {text.count(len(over), 'result')}, in "
            f"{noun.count(over['site'].nunique())}."
        )
        if analysis.settings.thresholds:
            sentences.append(
                f"Outside a standard: {text.count(int(found['outside_standard'].sum()), 'result')}."
            )
    return sentences
