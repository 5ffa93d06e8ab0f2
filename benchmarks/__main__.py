"""Run every benchmark, which takes about an hour and a half on two cores.

python -m benchmarks LABELLED_FOLDER SATELLITE_CSV
"""

import argparse
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("labelled")
parser.add_argument("satellite")
parser.add_argument("--missforest-rscript", default="Rscript", help="an R that has missForest")
parser.add_argument("--ashtracker", help="a folder of its workbooks")
parser.add_argument("--subtypes", help="a folder of matrices and their labels")
parsed = parser.parse_args()

for name, *arguments in (
    ["quality", parsed.labelled],
    ["quality", parsed.labelled, "--steadiness"],
    ["quality", parsed.labelled, "--shortlist"],
    ["ablation", parsed.labelled],
    ["outliers", parsed.labelled],
    ["verdict"],
    ["artefacts"],
    ["claims", *map(str, sorted(Path(parsed.labelled).glob("*.csv")))],
    ["background"],
    ["wells", *filter(None, [parsed.ashtracker])],
    *([["subtypes", parsed.subtypes]] if parsed.subtypes else []),
    ["imputation", parsed.labelled],
    ["new_rows", parsed.labelled],
    ["reading"],
    ["speed", parsed.satellite, "--missforest-rscript", parsed.missforest_rscript],
    ["dashboard", parsed.satellite],
):
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
