"""The real confidence of the UTL in simulation, and agreement with R's EnvStats.

python -m benchmarks.background [--rscript PATH]
"""

import argparse
import io
import subprocess
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from rfviz.fields.water.monitoring import limits
from rfviz.fields.water.monitoring.censored import Censored
from rfviz.fields.water.monitoring.trends import mann_kendall

POPULATIONS = {
    "normal": stats.norm(10, 2),
    "lognormal 0.5": stats.lognorm(0.5),
    "lognormal 1": stats.lognorm(1),
    "lognormal 1.5": stats.lognorm(1.5),
    "gamma 1": stats.gamma(1),
    "gamma 3": stats.gamma(3),
}
PROMISED = 0.9
R_CODE = """
suppressMessages(library(EnvStats))
for (d in split(all <- read.csv(file("stdin")), all$case)) {
  x <- d$x; below <- d$below == 1
  if (any(below)) {
    utl <- tolIntLnormCensored(x, below, ti.type = "upper")$interval$limits[2]
    upl <- NA; moments <- enparCensored(x, below, restricted = FALSE)$parameters[1:2]
  } else {
    utl <- tolIntLnorm(x, ti.type = "upper")$interval$limits[2]
    upl <- predIntLnorm(x, pi.type = "upper")$interval$limits[2]; moments <- c(mean(x), sd(x))
  }
  trend <- kendallTrendTest(x)
  cat(sprintf("%.12g", c(utl, upl, moments, trend$p.value, trend$estimate["slope"])), "\\n")
}
"""


def coverage(n_trials: int) -> pd.DataFrame:
    """Return how often the UTL covers 95%, apart for limits that promise 90% and for the rest."""
    rng = np.random.default_rng(0)
    lines = []
    for name, share, n in product(POPULATIONS, (0, 0.2, 0.4, 0.7), (10, 20, 50, 100, 300)):
        population = POPULATIONS[name]
        limit, target = population.ppf([share, limits.COVERAGE])
        for values in population.rvs((n_trials, n), random_state=rng):
            found = limits.upper_limits(Censored.of(np.maximum(values, limit), values < limit))
            lines.append((name, share, n, found.confidence, found.utl >= target))
    trials = pd.DataFrame(lines, columns=["population", "non-detects", "n", "stated", "covers"])
    trials["promised"] = trials["stated"] >= PROMISED
    by_setting = trials.groupby(["promised", "population", "non-detects", "n"])
    return by_setting.agg(
        trials=("covers", "size"), stated=("stated", "mean"), real=("covers", "mean")
    )


def against_r(rscript: str) -> pd.Series:
    """Return the greatest relative difference from EnvStats over 60 simulated samples."""
    rng = np.random.default_rng(0)
    cases = []
    ours = []
    for case in range(60):
        values = rng.lognormal(1, 1, rng.integers(15, 120)).round(2) + 0.01
        limit = rng.choice([0.7, 1.5], len(values)) * (case % 2)
        below = values < limit
        values = np.maximum(values, limit)
        cases.append(pd.DataFrame({"case": case, "x": values, "below": below.astype(int)}))
        data = Censored.of(values, below)
        found = limits.by_model(data, "lognormal")
        trend = mann_kendall(365.25 * np.arange(len(values))[None], values[None], values[None])
        assert found
        ours.append((found.utl, found.upl, *data.mean_and_sd(), trend.p[0], trend.slope[0]))
    table = pd.concat(cases).to_csv(index=False)
    done = subprocess.run(
        [rscript, "-e", R_CODE], input=table, capture_output=True, text=True, check=True
    )
    names = ["UTL", "UPL", "mean", "SD", "p", "slope"]
    theirs = pd.read_csv(io.StringIO(done.stdout), sep=r"\s+", names=names)
    return ((theirs - np.array(ours)).abs() / theirs.abs().clip(lower=1e-9)).max()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--rscript", help="an R that has EnvStats")
    parsed = parser.parse_args()
    found = coverage(parsed.trials)
    found = found[found["trials"] >= parsed.trials / 5]
    for promised, own in found.groupby("promised"):
        print(f"Stated as {'at least' if promised else 'under'} 90%: {len(own)} settings")
        print(own[["stated", "real"]].describe().loc[["min", "50%", "max"]].round(3).to_string())
        short = own["real"] < (PROMISED if promised else own["stated"] - 0.05)
        print(own[short].round(3).to_string() if short.any() else "None falls short.", end="\n\n")
    if parsed.rscript:
        print(against_r(parsed.rscript).to_string())


if __name__ == "__main__":
    main()
