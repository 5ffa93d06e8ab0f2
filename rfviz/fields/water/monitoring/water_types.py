"""Each sample's water type, and the charge balance that shows whether its analysis adds up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.fields.water import ions
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.preparation.shares import Term

DOUBTFUL = 10  # percent of charge balance error


@dataclass(frozen=True, eq=False)
class WaterTypes:
    table: pd.DataFrame  # indexed by position among the samples that have all the major ions
    assumed: str  # a sentence on the units and bases that the file does not give

    @property
    def doubtful(self) -> pd.DataFrame:
        errors = self.table["charge_balance"].abs().sort_values(ascending=False)
        return self.table.loc[errors.index[errors > DOUBTFUL]]

    @property
    def finding(self) -> str:
        shares = self.table["type"].value_counts(normalize=True).head(3)
        listed = text.listing(f"{name} ({text.percent(share)})" for name, share in shares.items())
        return (
            f"The commonest water type{'s are' if len(shares) > 1 else ' is'} {listed}. "
            f"The charge balance is off by more than {DOUBTFUL}%, which marks a doubtful analysis, "
            f"in {len(self.doubtful) or 'none'} of the {len(self.table):,}.{self.assumed}"
        )


def find_water_types(samples: Samples) -> WaterTypes | None:
    """Return the water types, or None if no sample has all the major ions."""
    if not (major := ions.find_ions(samples.analytes)):
        return None
    columns = {column.name: column for column in samples.analytes}
    positive, negative = ions.compositions(major)
    percentages = positive.percentages(columns) | negative.percentages(columns)
    shares = pd.DataFrame(percentages).rename(columns=ions.SHARES).dropna()
    if shares.empty:
        return None
    cations, anions = (sum(side.amounts(columns).values()) for side in (positive, negative))
    if nitrate := major.get("no3"):
        anions += Term(nitrate.column, nitrate.factor, is_major=False).amounts(columns)
    cations, anions = (np.asarray(total)[shares.index] for total in (cations, anions))
    cation, anion = (
        shares[list(side)].idxmax(axis=1).where(shares[list(side)].max(axis=1) > 50, "mixed")
        for side in (ions.CATIONS, ions.ANIONS)
    )
    types = (cation + "-" + anion).replace("mixed-mixed", "mixed")
    balance = np.round(100 * (cations - anions) / (cations + anions), 1)
    result = pd.DataFrame({"type": types, "charge_balance": balance}).join(shares.round(1))
    by_assumption: dict[str, list[str]] = {}
    for ion in major.values():
        by_assumption.setdefault(ion.assumed, []).append(ion.column)
    assumed = [f"{text.listing(names, 9)} {how}" for how, names in by_assumption.items() if how]
    return WaterTypes(result, f" Taken to be given: {'; '.join(assumed)}." if assumed else "")
