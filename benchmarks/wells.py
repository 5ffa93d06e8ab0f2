"""Which wells are affected: on the Ashtracker workbooks, and on simulated networks.

python -m benchmarks.wells [FOLDER_OF_WORKBOOKS] [--networks N]

The workbooks are the Environmental Integrity Project's, one for each coal plant.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rfviz.analysis.pipeline import Analysis
from rfviz.fields.water import stages
from rfviz.fields.water.choices import with_background_where
from rfviz.fields.water.monitoring.sites import AFFECTED, BACKGROUND, CHECK
from rfviz.table.reading import load
from rfviz.table.selection import MIN_ROWS
from rfviz.table.source import Source

MARKS = ("upgradient", "background")
ANALYTES = (
    *("Boron", "Sulfate", "Chloride", "TDS", "Calcium", "Iron", "Manganese", "Barium", "Fluoride"),
    *("Sodium", "Magnesium", "Arsenic", "Antimony", "Cadmium", "Chromium", "Cobalt", "Copper"),
    *("Lead", "Nickel", "Selenium", "Vanadium", "Zinc"),
)
# On logarithms: the standard deviation between wells, the share of its variance that the analytes
# have in common, and the standard deviation within a well.
POPULATIONS = {
    "alike": (0.0, 0.0, 0.25),
    "alike and noisy": (0.0, 0.0, 0.7),
    "varied": (0.35, 0.0, 0.25),
    "very varied": (0.6, 0.0, 0.25),
    "with a salinity": (0.55, 0.4, 0.25),
}
BEYOND_THE_ASSUMPTION = {"a factor of 2.5 apart": (0.92, 0.0, 0.25)}


def truth(workbook: Path) -> pd.DataFrame:
    """Return, by well, whether it is `marked` and whether it is `raised`, with plain pandas.

    A raised well is unmarked, with a median boron or sulfate over twice the marked wells' highest.
    """
    cells = pd.read_excel(workbook, header=None, engine="calamine")
    top = cells.index[cells.eq("Contaminant").any(axis=1)][0]
    rows = cells.loc[top + 1 :].set_axis(cells.loc[top].astype(str), axis=1)
    well, mark = (
        rows.filter(like=word).iloc[:, 0].astype(str).str.strip()
        for word in ("Well ID", "Designation")
    )
    values = pd.to_numeric(rows["Contaminant Concentration"], errors="coerce")
    marked = mark.str.lower().isin(MARKS).groupby(well).any()
    raised = pd.Series(False, marked.index)
    for name in rows["Contaminant"].dropna().unique():
        if name.startswith(("Boron", "Sulfate")):
            own = values.where(rows["Contaminant"] == name)
            raised |= own.groupby(well).median() > 2 * own[well.map(marked) == 1].max()
    return pd.DataFrame({"marked": marked, "raised": raised & ~marked})


def statuses(analysis: Analysis) -> pd.Series:
    return analysis.get(stages.sites).table.set_index("site")["status"]


def plant(workbook: Path) -> dict[str, object]:
    wells = truth(workbook)
    analysis = Analysis(load(workbook))
    pivot = analysis.get(stages.as_read).suggested_pivot
    analysis = analysis.with_settings(read=replace(analysis.settings.read, pivot=pivot))
    column = next(name for name in analysis.get(stages.table).by_name if "Designation" in name)
    if len(analysis.get(stages.selection).rows) < MIN_ROWS:
        return {"plant": f"{workbook.stem} (refused as too short)", "raised": wells["raised"].sum()}
    # The marks are not clustered on, so leaving them out changes nothing else.
    named = statuses(analysis)
    unnamed = statuses(analysis.with_settings(roles={column: "ignore"}))
    raised = wells.index[wells["raised"]]
    marked = wells.index[wells["marked"]]
    site = analysis.get(stages.visits).site
    held_out = [
        statuses(with_background_where(analysis, {site: tuple(marked.drop(well))}))[well]
        for well in (marked if len(marked) > 2 else ())
    ]
    return {
        "plant": workbook.stem,
        "raised": len(raised),
        "affected, with marks": named.reindex(raised).eq(AFFECTED).sum(),
        "affected, without": unnamed.reindex(raised).eq(AFFECTED).sum(),
        "background, without": unnamed.reindex(raised).eq(BACKGROUND).sum(),
        "upgradient": len(marked),
        "upgradient affected": unnamed.reindex(marked).eq(AFFECTED).sum(),
        "upgradient held out": len(held_out),
        "held out affected": held_out.count(AFFECTED),
        "false all-clears": sum(
            len(raised) and not own.isin([AFFECTED, CHECK]).any() for own in (named, unnamed)
        ),
    }


def network(seed: int, spread: float, shared: float, noise: float) -> pd.DataFrame:
    """Simulate wells that all draw on one population. The first few are marked upgradient."""
    rng = np.random.default_rng(seed)
    n_wells, n_rounds, n_analytes, n_marked = rng.integers([8, 4, 8, 2], [31, 13, 23, 6])
    well, visit = np.divmod(np.arange(n_wells * n_rounds), n_rounds)
    effects = np.sqrt(1 - shared) * rng.normal(size=(n_wells, n_analytes))
    effects += np.sqrt(shared) * rng.normal(size=(n_wells, 1))
    values = np.exp(spread * effects[well] + rng.normal(0, noise, (len(well), n_analytes))).round(3)
    frame = pd.DataFrame(values, columns=[f"{name} (mg/L)" for name in ANALYTES[:n_analytes]])
    for name in frame.columns[11:]:
        frame[name] = frame[name].astype(str).mask(frame[name] < 1, "<1")
    return frame.assign(
        Well=[f"MW-{i + 1}" for i in well],
        Date=pd.Timestamp("2020-01-15") + pd.to_timedelta(91 * visit, "D"),
        Gradient=np.where(well < n_marked, "Upgradient", "Downgradient"),
    )


def false_alarms(n_networks: int) -> pd.DataFrame:
    """Return the share of networks with an affected well, and the share of wells to check."""
    lines = []
    for i, (population, parameters) in enumerate((POPULATIONS | BEYOND_THE_ASSUMPTION).items()):
        for seed in range(i * n_networks, (i + 1) * n_networks):
            frame = network(seed, *parameters)
            analysis = Analysis(Source("wells.csv", frame.to_csv(index=False).encode()))
            for marks, where in (("with marks", None), ("without", dict[str, tuple[str, ...]]())):
                found = statuses(analysis.with_settings(background_where=where))
                lines.append((population, marks, found.eq(AFFECTED).any(), found.eq(CHECK).mean()))
    titles = ["population", "marks", "networks affected", "wells to check"]
    return pd.DataFrame(lines, columns=titles).groupby(titles[:2], sort=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbooks", type=Path, nargs="?")
    parser.add_argument("--networks", type=int, default=100, help="of each population")
    parsed = parser.parse_args()
    if parsed.workbooks:
        workbooks = sorted(parsed.workbooks.glob("*.xlsx"))
        plants = pd.DataFrame(map(plant, workbooks)).set_index("plant")
        plants.loc["all"] = plants.sum()
        print(plants.astype("Int64").to_string(), end="\n\n")
    if parsed.networks:
        print(false_alarms(parsed.networks).round(3).to_string())


if __name__ == "__main__":
    main()
