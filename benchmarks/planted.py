"""Simulated tables of each field, with a real grouping and one artefact planted over it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

IONS = ["Ca", "Mg", "Na", "K", "Cl", "SO4", "NO3", "HCO3", "Fe", "Mn", "B", "Sr"]
Rng = np.random.Generator


@dataclass(frozen=True)
class Study:
    field: str
    scores: np.ndarray  # (n_rows, n_columns) before they are put on the field's scale
    truth: np.ndarray  # -1 for a row that belongs to no group
    about: dict[str, object]  # further columns
    given: np.ndarray | None = None  # values that replace those on the scale, where not NaN

    def frame(self) -> pd.DataFrame:
        values = self.scores
        n_columns = values.shape[1]
        if self.field == "survey":
            values = np.clip(np.rint(3 + 0.6 * values), 1, 5)
        elif self.field == "general":
            values = (50 + 4 * values).round(1)
        else:
            values = np.exp(3 + 0.25 * values + np.linspace(0, 3, n_columns)).round(2)
        if self.given is not None:
            values = np.where(np.isnan(self.given), values, self.given)
        names = {
            "water": [f"{ion} (mg/L)" for ion in IONS],
            "omics": [f"Metabolite {j + 1}" for j in range(n_columns)],
            "survey": [f"Q{j + 1}" for j in range(n_columns)],
        }.get(self.field, [f"v{j + 1}" for j in range(n_columns)])
        return pd.concat([pd.DataFrame(self.about), pd.DataFrame(values, columns=names)], axis=1)


def clean(field: str, rng: Rng) -> Study:
    """Simulate two or three groups, each of which differs from the others in several columns."""
    n_rows, n_columns = {"omics": (120, 120), "survey": (400, 16)}.get(field, (300, 12))
    k = rng.integers(2, 4)
    n_differing = (0.2 if field == "omics" else 0.6) * n_columns
    pattern = np.resize([1, -1], n_columns) * (np.arange(n_columns) < n_differing)
    centres = np.zeros((k, n_columns))
    while min(np.count_nonzero(a - b) for a, b in combinations(centres, 2)) < n_differing:
        centres = np.array([rng.permutation(pattern) for _ in range(k)])
    truth = rng.choice(k, n_rows, p=rng.dirichlet([15] * k))
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, n_rows), "D")
    about = {"Date": days.strftime("%Y-%m-%d"), "Batch": rng.choice(list("ABC"), n_rows)}
    if field in ("general", "survey"):
        del about["Batch"]
    return Study(field, 1.8 * centres[truth] + rng.normal(size=(n_rows, n_columns)), truth, about)


def _with(study: Study, **columns: object) -> Study:
    return replace(study, about={**study.about, **columns})


def _shifted(study: Study, by: np.ndarray, rng: Rng) -> Study:
    """Move every column by an offset for each value of `by`, which counts from 0."""
    offsets = rng.choice([-1, 1], (by.max() + 1, study.scores.shape[1])) * 2.5
    offsets[1] = -offsets[0]
    offsets *= 0.5 if study.field == "survey" else 1
    return replace(study, scores=study.scores + offsets[by])


def _some(study: Study, share: float, rng: Rng) -> np.ndarray:
    return rng.random(len(study.truth)) < share


def serial_numbers(study: Study, rng: Rng) -> Study:
    n = len(study.truth)
    numbers = np.sort(rng.choice(int(1.1 * n), n, replace=False))
    return _with(study, sno=numbers + 1, entry=numbers + rng.integers(0, 2, n).cumsum() + 4000)


def place_codes(study: Study, rng: Rng) -> Study:
    district = rng.integers(12, size=len(study.truth))
    area = 10**9 * (1 + district // 4) + 10**7 * district
    return _with(
        study,
        Division=[f"V{d // 4}" for d in district],
        Zone=[f"Z{d // 2}" for d in district],
        District=[f"D{chr(65 + d)}" for d in district],
        GEOCODE=area + rng.integers(999, size=len(district)),
    )


def derived_classes(study: Study, rng: Rng) -> Study:
    values = replace(study, about={}).frame().iloc[:, 0]
    cuts = {"class": [0.3, 0.7], "complies": [0.5], "band": [0.2, 0.5, 0.8], "high": [0.6]}
    classes = {
        f"{values.name} {c}": np.array(list("wxyz"))[np.digitize(values, values.quantile(q))]
        for c, q in cuts.items()
    }
    return _with(study, **classes)


def refusal_codes(study: Study, rng: Rng) -> Study:
    refusers = _some(study, 0.06, rng)
    coded = rng.random(study.scores.shape) < np.where(refusers, 0.85, 0.02)[:, None]
    given = np.where(coded, rng.choice([-1, -9, 99]), np.nan)
    return replace(study, given=given, truth=np.where(refusers, -1, study.truth))


def qc_rows(study: Study, rng: Rng) -> Study:
    qc = _some(study, 0.12, rng)
    is_blank = study.field == "water"
    controls = 0.2 * rng.normal(size=study.scores.shape) - 9 * is_blank
    kinds = np.where(qc, "Field blank" if is_blank else "QC", "Sample")
    study = replace(study, scores=np.where(qc[:, None], controls, study.scores))
    return replace(_with(study, **{"Sample type": kinds}), truth=np.where(qc, -1, study.truth))


def overall_level(study: Study, rng: Rng) -> Study:
    spread = 1.6 if study.field == "general" else 5
    if study.field == "general":  # on that scale a level is a factor
        values = (50 + 4 * study.scores) * rng.lognormal(0, spread / 3, (len(study.truth), 1))
        return replace(study, given=values.round(1))
    return replace(study, scores=study.scores + rng.normal(0, spread, (len(study.truth), 1)))


def near_copies(study: Study, rng: Rng) -> Study:
    side = _some(study, 0.5, rng)
    trait = 20 + 8 * side + rng.normal(size=len(side))
    copies = {f"w{j}": (trait + rng.normal(0, 0.3, len(side))).round(2) for j in range(10)}
    return _with(study, **copies)


def missing_block(study: Study, rng: Rng) -> Study:
    lacking = _some(study, 0.35, rng)
    extra = {
        f"w{j}": np.where(lacking, np.nan, rng.lognormal(3, 1, len(lacking)).round(2))
        for j in range(6)
    }
    return _with(study, **extra)


def batches(study: Study, rng: Rng) -> Study:
    batch = rng.integers(3, size=len(study.truth))
    return _with(_shifted(study, batch, rng), Batch=np.array(list("ABC"))[batch])


def dates(study: Study, rng: Rng) -> Study:
    return _shifted(study, (np.asarray(study.about["Date"]) > "2023-12").astype(int), rng)


def row_order(study: Study, rng: Rng) -> Study:
    return _shifted(study, (np.arange(len(study.truth)) > 0.45 * len(study.truth)).astype(int), rng)


def sites(study: Study, rng: Rng) -> Study:
    site = rng.integers(12, size=len(study.truth))
    offsets = rng.normal(0, 4, (12, study.scores.shape[1]))
    return _with(replace(study, scores=study.scores + offsets[site]), Site=[f"S{i}" for i in site])


def same_box(study: Study, rng: Rng) -> Study:
    lazy = _some(study, 0.25, rng)
    given = np.where(lazy[:, None], 5.0, np.nan) * np.ones(study.scores.shape)
    return replace(study, given=given, truth=np.where(lazy, -1, study.truth))


def repeated_rows(study: Study, rng: Rng) -> Study:
    copies = _some(study, 0.35, rng)
    originals = rng.normal(0, 2, (2, study.scores.shape[1]))
    scores = np.where(copies[:, None], originals[rng.integers(2, size=len(copies))], study.scores)
    return replace(study, scores=scores, truth=np.where(copies, -1, study.truth))


Plant = Callable[[Study, Rng], Study]
ALL = ("general", "water", "survey", "omics")
# Each with the fields it is planted in, and the driver to be named if the defaults do not cope.
ARTEFACTS: dict[Plant, tuple[tuple[str, ...], str]] = {
    serial_numbers: (ALL, ""),
    place_codes: (ALL, ""),
    derived_classes: (("general", "water"), ""),
    refusal_codes: (("survey",), ""),
    qc_rows: (("water", "omics"), ""),
    overall_level: (("general", "water", "omics"), "level"),
    near_copies: (("general", "water"), "column"),
    missing_block: (("general", "water"), "missing"),
    batches: (ALL, "batch"),
    dates: (ALL, "date"),
    row_order: (ALL, "row_order"),
    sites: (("general", "omics"), "site"),  # in water, the sites' differences are the finding
    same_box: (("survey",), "answering"),
    repeated_rows: (ALL, "repeats"),
}
