"""Simulated wells to try rfviz on."""

import numpy as np
import pandas as pd

from rfviz.table.examples import Example

# analyte: (background median, log spread, loading on salinity, factor in affected wells, limit)
_ANALYTES = {
    "Conductivity (µS/cm)": (520, 0.12, 0.22, 3.2, None),
    "Chloride (mg/L)": (28, 0.25, 0.35, 9, None),
    "Sodium (mg/L)": (31, 0.22, 0.32, 5, None),
    "Calcium (mg/L)": (62, 0.25, 0.18, 1.5, None),
    "Sulphate (mg/L)": (35, 0.40, 0.25, 0.3, None),
    "Nitrate (mg/L)": (6, 0.70, 0.10, 0.15, 0.5),
    "Ammonium (mg/L)": (0.06, 0.70, 0.0, 60, 0.02),
    "Iron (mg/L)": (0.12, 0.80, 0.0, 25, 0.02),
    "Boron (µg/L)": (45, 0.40, 0.20, 8, None),
    "Arsenic (µg/L)": (1.6, 0.65, 0.0, 8, 1.0),
}


def _as_reported(levels: np.ndarray, limit: float | None) -> list[str]:
    return [f"<{limit:g}" if limit and x < limit else f"{float(f'{x:.3g}'):g}" for x in levels]


def groundwater(n_wells: int = 240, n_affected: int = 36, seed: int = 7) -> pd.DataFrame:
    """Simulate a survey in which landfill leachate reaches a minority of wells."""
    rng = np.random.default_rng(seed)
    affected = rng.permutation(n_wells) < n_affected
    dose = affected * rng.uniform(0.75, 1.25, n_wells)
    salinity = rng.normal(size=n_wells)
    survey = pd.DataFrame(
        {
            "Well": [f"MW-{i + 1:03d}" for i in range(n_wells)],
            "Depth (m)": rng.lognormal(np.log(24), 0.45, n_wells).round(1),
            "pH": (rng.normal(7.3, 0.22, n_wells) - 0.6 * dose).round(2),
        }
    )
    for name, (median, spread, loading, factor, limit) in _ANALYTES.items():
        levels = median * factor**dose * np.exp(rng.normal(loading * salinity, spread))
        survey[name] = pd.Series(_as_reported(levels, limit)).mask(rng.random(n_wells) < 0.04)
    # Trace elements are a separate, dearer test, so they go missing together.
    survey.loc[rng.random(n_wells) < 0.12, ["Boron (µg/L)", "Arsenic (µg/L)"]] = None
    return survey.assign(**{"True status": np.where(affected, "affected", "background")})


# analyte: (background median in mg/L, log spread between wells, added at full strength, limit)
_MONITORED = {
    "Ca": (70, 0.15, 60, None),
    "Mg": (14, 0.18, 35, None),
    "Na": (22, 0.25, 330, None),
    "K": (2.5, 0.3, 90, None),
    "Cl": (28, 0.25, 480, None),
    "SO4": (38, 0.3, 0, None),
    "NO3": (9, 0.6, 0, 0.5),
    "NH4": (0.04, 0.5, 25, 0.02),
    "Fe": (0.06, 0.6, 6, 0.02),
    "As": (0.0012, 0.5, 0.02, 0.001),
}


def monitoring(n_wells: int = 48, n_rounds: int = 12, seed: int = 2) -> pd.DataFrame:
    """Simulate a landfill's wells, each quarter, while the leachate moves east. No real place."""
    rng = np.random.default_rng(seed)
    east = rng.uniform(-500, 900, n_wells)
    north = rng.normal(0, 330, n_wells)
    well, visit = np.divmod(np.arange(n_wells * n_rounds), n_rounds)
    reached = (east[well] > 0) & (east[well] < 330 + 35 * visit) & (np.abs(north[well]) < 190)
    strength = reached * rng.uniform(0.4, 1, n_wells)[well] * (0.7 + 0.04 * visit)
    levels = {
        name: (median * rng.lognormal(0, spread, n_wells)[well] + added * strength)
        * rng.lognormal(0, spread / 2, len(well))
        for name, (median, spread, added, _) in _MONITORED.items()
    }
    levels["NO3"] *= np.where(reached, 0.03, 1)
    cations = {"Ca": 20.04, "Mg": 12.15, "Na": 22.99, "K": 39.1}  # mg in a milliequivalent
    anions = {"Cl": -35.45, "SO4": -48.03, "NO3": -62}
    balance = sum(levels[name] / weight for name, weight in (cations | anions).items())
    levels["HCO3"] = 61.02 * np.maximum(balance, 1) * rng.lognormal(0, 0.07, len(well))
    dates = pd.Timestamp("2022-02-15") + pd.to_timedelta(91 * visit, "D")
    ph = rng.normal(7.3, 0.12, n_wells)[well] + rng.normal(0, 0.08, len(well)) - 0.6 * strength
    frame = pd.DataFrame(
        {
            "Well": [f"MW-{i + 1:02d}" for i in well],
            "Date": dates.strftime("%Y-%m-%d"),
            "Longitude": (-30 + east[well] / 78_600).round(5),
            "Latitude": (45 + north[well] / 111_200).round(5),
            "pH": ph.round(2),
        }
    )
    for name, values in levels.items():
        limit = _MONITORED[name][3] if name in _MONITORED else None
        frame[f"{name} (mg/L)"] = _as_reported(values, limit)
    return frame


EXAMPLES = (
    Example(
        "Groundwater survey",
        "240 simulated wells with skewed analytes, blanks and non-detects; 36 are affected.",
        "groundwater_simulated.csv",
        groundwater,
        {"True status": "describe"},
    ),
    Example(
        "Landfill monitoring",
        "48 simulated wells, sampled each quarter for three years, with coordinates and "
        "major ions.",
        "landfill_simulated.csv",
        monitoring,
    ),
)
